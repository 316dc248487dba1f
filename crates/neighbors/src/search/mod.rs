//! The two searches, and what makes their answers equal: one distance and one order.

mod best;
mod blocked;
mod distance;
mod sieve;
mod sketch;
mod tree;

pub(crate) use best::Found;
pub(crate) use blocked::Blocked;
pub(crate) use tree::KdTree;
