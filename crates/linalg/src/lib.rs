//! The numerical ground of learnable, and the only crate that calls LAPACK, faer or vector
//! instructions.
//!
//! - Dense products, solves and decompositions run on the embedded faer. With the feature
//!   `openblas`, products, [`svd`] and [`symmetric_eigen`] run on the system's OpenBLAS.
//! - [`Lanczos`] finds a few eigenpairs of a large matrix, and [`solve_sparse`] solves a sparse one.
//! - [`Em`] fits any [`LatentModel`].
//! - L-BFGS, and the blocked kernels and vector loops beneath the learners, serve learnable's own
//!   crates. They are hidden from these docs, and may change in any release.
//!
//! No result depends on the number of threads.
//!
//! ```
//! use learnable_core::prelude::*;
//!
//! let a = array![[2.0, 0.0], [1.0, 1.0]];
//! let x = learnable_linalg::solve(a.view(), array![[4.0], [5.0]].view())?;
//! assert_eq!(learnable_linalg::product(a.view(), x.view())?, array![[4.0], [5.0]]);
//! # Ok::<(), Error>(())
//! ```

mod dense;
mod em;
mod lanczos;
#[doc(hidden)]
pub mod lbfgs;
#[doc(hidden)]
pub mod pairwise;
#[doc(hidden)]
pub mod running;
mod sparse;
mod tasks;
#[doc(hidden)]
pub mod vector;

pub use dense::*;
pub use em::{Em, EmHistory, LatentModel};
pub use lanczos::{Lanczos, PartialEigen};
pub use learnable_core::{self, prelude};
pub use sparse::{solve_sparse, sparse_gram, sparse_product};
#[doc(hidden)]
pub use tasks::InTasks;
