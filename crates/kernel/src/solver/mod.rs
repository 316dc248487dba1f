//! The one dual solver. It minimises
//!
//! ```text
//! ½ βᵀKβ − tᵀβ + ε‖β‖₁    subject to    lower ≤ β ≤ upper,  and Σβ = 0 if there is a bias.
//! ```
//!
//! Classification has tᵢ = yᵢ = ±1, ε = 0 and βᵢ = yᵢαᵢ between 0 and yᵢCᵢ. Regression has the
//! targets as t, and βᵢ = αᵢ − αᵢ* between ±Cᵢ.
//!
//! A round puts the worst violators of the optimality conditions in a [`working_set`] of some
//! hundreds, solves that small problem by [`smo`] on its stored kernel block, and passes the
//! changes on to all other rows in one blocked product, through the [`cache`]. A long run also
//! shrinks: it solves the rows that are not yet settled as a problem of their own. [`descent`] is
//! that outer loop, [`blur`] mends what `f32` has left too coarse, and [`batch`] runs many problems
//! side by side.

mod batch;
mod blur;
mod cache;
mod descent;
mod machine;
mod options;
mod problem;
mod smo;
mod working_set;

pub(crate) use batch::solve_each;
pub(crate) use blur::precision_for;
pub use machine::Machine;
pub(crate) use machine::with_duals;
pub(crate) use options::Options;
pub(crate) use problem::{Problem, Variable};
