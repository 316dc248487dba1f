//! Products, solves, eigenproblems and tuned pairwise blocks.

mod dense;

pub use dense::*;
