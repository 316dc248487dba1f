//! The subcommands, one in each file.

mod evaluate;
mod evidence;
mod fit;
mod models;
mod predict;
mod reruns;

use anyhow::Result;
use clap::Subcommand;

use crate::{Global, Outcome};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Trains a model
    Fit(fit::Fit),
    /// Applies a saved model, and writes CSV
    Predict(predict::Predict),
    /// Scores a saved model
    Evaluate(evaluate::Evaluate),
    /// Lists the models, or one model's settings
    Models(models::Models),
    /// Runs the classic experiments again, and judges their claims
    Reruns(reruns::Reruns),
}

impl Command {
    pub(crate) fn run(self, global: &Global) -> Result<Outcome> {
        match self {
            Self::Fit(command) => command.run(global),
            Self::Predict(command) => command.run(global),
            Self::Evaluate(command) => command.run(global),
            Self::Models(command) => command.run(global),
            Self::Reruns(command) => command.run(global),
        }
    }
}
