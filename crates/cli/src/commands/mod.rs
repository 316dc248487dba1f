//! The subcommands, one in each file.

use anyhow::Result;
use clap::Subcommand;

use crate::{Global, Outcome};

#[derive(Subcommand)]
pub(crate) enum Command {}

impl Command {
    pub(crate) fn run(self, global: &Global) -> Result<Outcome> {
        match self {}
    }
}
