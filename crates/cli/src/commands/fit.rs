//! `learnable fit`.

use anyhow::Result;
use clap::Args;

use crate::training::Job;
use crate::{Global, Outcome};

const EXAMPLES: &str = "\
Examples:
  learnable fit auto train.csv --target outcome --certify --budget 60 --out best.model
  learnable fit svm builtin:digits --set c=10 --certify --out digits.model
  learnable fit logistic train.csv --target outcome --drop id --test test.csv
  learnable fit svm x.npy --labels y.npy --set kernel=poly --set degree=4 --json";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Fit {
    #[command(flatten)]
    job: Job,
}

impl Fit {
    pub(crate) fn run(self, global: &Global) -> Result<Outcome> {
        self.job.run(None, global)
    }
}
