//! The options that say how later rows count.

use clap::Args;
use learnable_workflow::Counting;

#[derive(Args)]
#[command(next_help_heading = "Columns (by name, or by number from 1)")]
pub(crate) struct CountingOptions {
    /// The column that marks rows which belong together, or `none` if the rows are independent
    /// whatever repeats [default: the certificate's]
    #[arg(long, value_name = "COLUMN")]
    group: Option<String>,
    /// The column of row weights
    #[arg(long, value_name = "COLUMN")]
    weights: Option<String>,
}

impl CountingOptions {
    pub(crate) fn counting(&self) -> Counting {
        let mut counting = Counting::default();
        (counting.group, counting.weights) = (self.group.clone(), self.weights.clone());
        counting
    }
}
