//! `learnable tune`.

use anyhow::Result;
use clap::Args;

use crate::training::{Job, Tuning};
use crate::{Global, Outcome};

const EXAMPLES: &str = "\
Examples:
  learnable tune svm builtin:wdbc
  learnable tune forest train.csv --set n_estimators=300 --candidates 10 --test test.csv
  learnable tune svm builtin:wdbc --grid c=1,10,100 --grid gamma=0.01,0.1
  learnable tune logistic train.csv --grid c=0.01,1,100 --metric log-loss --certify --out m";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Tune {
    #[command(flatten)]
    job: Job,
    #[command(flatten)]
    tuning: Tuning,
}

impl Tune {
    pub(crate) fn run(self, global: &Global) -> Result<Outcome> {
        self.job.run(Some(&self.tuning), global)
    }
}
