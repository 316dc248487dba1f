//! What all experiments share: how one is declared, judged, chosen and run.

mod experiment;
pub(crate) mod judge;
mod runner;
#[cfg(test)]
mod tests;

pub(crate) use experiment::{Experiment, Run, Topic};
pub use runner::Verification;

/// The names that nearly every experiment needs.
pub(crate) mod prelude {
    pub(crate) use anyhow::{Result, ensure};
    pub(crate) use learnable_bounds as bounds;
    pub(crate) use learnable_core::prelude::*;
    pub(crate) use learnable_core::rand::RngExt;
    pub(crate) use learnable_report::{Check, Comparison, Findings, Plot};

    pub(crate) use super::experiment::{each, growth_plot};
    pub(crate) use super::judge::{self, Case, DELTA};
    pub(crate) use super::{Experiment, Run};
}
