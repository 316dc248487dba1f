//! `learnable show`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use crate::description::Description;
use crate::{Global, Outcome, certificate, files, output};

#[derive(Args)]
#[command(after_help = "Example:\n  learnable show digits.model")]
pub(crate) struct Show {
    /// A model that `fit --out` saved
    file: PathBuf,
}

impl Show {
    pub(crate) fn run(self, global: &Global) -> Result<Outcome> {
        let model = files::load(&self.file)?;
        let description = Description::of(&model);
        if global.json {
            output::json(&description)?;
        } else {
            output::pairs([description.inputs(), description.outcome()].concat())?;
            model.certificate().map_or(Ok(()), certificate::print)?;
        }
        Ok(Outcome::Done)
    }
}
