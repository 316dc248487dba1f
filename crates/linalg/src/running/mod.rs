//! The operators of a [program](learnable_core::program) that need vector instructions.

mod affine;
mod curve;

pub use affine::affine;
pub use curve::Curve;
