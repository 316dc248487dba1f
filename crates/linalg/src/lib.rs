//! The numerical ground of learnable, and the only crate that names BLAS, faer or vector
//! instructions.
//!
//! - The crate's root has products, solves and decompositions. They run on the embedded faer, or
//!   on the system's OpenBLAS with the feature `openblas`.
//! - [`pairwise`] computes blocks of dot products, distances and kernel values between rows.
//! - [`vector`] has the loops of the dual solver, and chooses instructions at run time.
//!
//! No result depends on the number of threads.

mod dense;
pub mod pairwise;
pub mod vector;

pub use dense::*;
