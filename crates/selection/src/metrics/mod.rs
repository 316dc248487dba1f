//! How far predictions are from the truth. Everything takes the truth first.

mod confusion;
mod roc;

pub use confusion::Confusion;
pub use learnable_core::metrics::*;
use learnable_core::{Error, Result};
pub use roc::{Roc, RocPoint};

pub(crate) fn require_pairs(rows: usize, outputs: usize) -> Result<()> {
    if rows > 0 && rows == outputs {
        return Ok(());
    }
    Err(Error::data(format!(
        "a metric needs one output for each of one or more rows, but got {outputs} for {rows}"
    )))
}
