//! How a rerun is declared, and what it is given.
//!
//! A chapter's `mod.rs` has a constant `CHAPTER`, which `CHAPTERS` lists. Each of its files has a
//! constant `RERUN` and the function that measures. `tests.rs` beside this file has small examples.

use learnable_core::Context;
use learnable_data::{DataFolder, LargeSet};
use learnable_report::{Claim, Findings, Skip};

#[derive(Debug)]
pub(crate) struct Chapter {
    pub(crate) number: u32,
    pub(crate) title: &'static str,
    pub(crate) reruns: &'static [Rerun],
}

#[derive(Debug)]
pub(crate) struct Rerun {
    pub(crate) id: &'static str,
    pub(crate) title: &'static str,
    /// The original paper's authors and year.
    pub(crate) source: &'static str,
    /// What the paper claimed, in a few sentences.
    pub(crate) summary: &'static str,
    /// The data and the settings, in a few sentences.
    pub(crate) protocol: &'static str,
    /// The large sets that it reads. Without them it is skipped.
    pub(crate) data: &'static [LargeSet],
    /// The ids of its claims, in order. They are listed as skipped if it cannot run, and it fails
    /// if it returns any others, so that no claim goes missing unseen.
    pub(crate) claims: &'static [&'static str],
    pub(crate) measure: fn(&Run) -> anyhow::Result<Findings>,
}

/// The circumstances of one rerun.
#[derive(Debug)]
pub(crate) struct Run {
    /// Its seed depends on the run's and on the rerun's id, so not on which others were chosen.
    /// Take a `child` for each draw or fit, and `report` the steps of long loops.
    pub(crate) context: Context,
    pub(crate) data: DataFolder,
    /// Whether to run the longest protocols too. If not, return their claims through
    /// [`Run::skip_as_slow`].
    pub(crate) slow: bool,
    pub(super) slow_command: String,
}

impl Run {
    /// Marks `claim` as skipped, with the command that measures it.
    pub(crate) fn skip_as_slow(&self, claim: Claim) -> Claim {
        claim.skipped(Skip::new("The longest protocols run only on request.", &self.slow_command))
    }
}
