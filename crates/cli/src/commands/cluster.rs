//! `learnable cluster`.

use anyhow::Result;
use clap::Args;
use learnable_workflow::{AnyClusterer, Workflow};

use super::models;
use crate::unlabelled::Job;
use crate::{Global, Outcome, settings};

#[derive(Args)]
#[command(after_help = "Examples:
  learnable cluster kmeans customers.csv --set n_clusters=auto --out clusters.csv
  learnable cluster gmm builtin:iris --set n_clusters=3 --proba --save iris.model")]
pub(crate) struct Cluster {
    /// How to group, such as kmeans, gmm or spectral; `learnable models` lists the choices
    method: String,
    /// Adds a column with the probability of each cluster
    #[arg(long)]
    proba: bool,
    #[command(flatten)]
    job: Job,
}

impl Cluster {
    pub(super) fn run(self, global: &Global) -> Result<Outcome> {
        let named = models::named(&self.method, AnyClusterer::named)?;
        let method = settings::apply(named.name(), named, &self.job.set)?;
        self.job.run(Workflow::cluster(method).probabilities(self.proba), global)
    }
}
