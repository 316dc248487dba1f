//! How far predictions are from the truth. Everything takes the truth first.

mod confusion;
mod roc;

pub use confusion::Confusion;
pub use learnable_core::metrics::*;
use learnable_core::{Error, Result};
pub use roc::{Roc, RocPoint};

/// Keeps one confident mistake from making a mean infinite.
pub(crate) const LEAST_PROBABILITY: f64 = f64::EPSILON;

/// One row's log loss, from the `probability` of its true class, which is kept above 2⁻⁵².
pub fn surprise(probability: f64) -> f64 {
    0.0 - probability.max(LEAST_PROBABILITY).ln()
}

pub(crate) fn require_pairs(rows: usize, outputs: usize) -> Result<()> {
    if rows > 0 && rows == outputs {
        return Ok(());
    }
    Err(Error::data(format!(
        "a metric needs one output for each of one or more rows, but got {outputs} for {rows}"
    )))
}
