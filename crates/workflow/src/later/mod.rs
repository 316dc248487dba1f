//! What becomes of a model on later rows: how it compares with another, and whether it still holds.

mod compare;
pub(crate) mod difference;
mod monitor;
mod predicted;
mod rows;
pub(crate) mod units;

pub use compare::{Compare, Comparison, Loss};
pub use difference::{Paired, Side};
pub use monitor::{Alarm, Batch, ErrorRate, Monitor, MonitorOptions, MonitorStatus};
pub use predicted::Predicted;
pub use units::Counting;
