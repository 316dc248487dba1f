//! The options that say what a table's columns are for.

use clap::Args;
use learnable_workflow::{Aside, Columns};

use super::Source;

#[derive(Args)]
#[command(next_help_heading = "Columns (by name, or by number from 1)")]
pub(crate) struct Picks {
    /// The column to predict [default: the last, or the saved model's]
    #[arg(long, value_name = "COLUMN")]
    target: Option<String>,
    /// Ignores a column; repeatable
    #[arg(long, value_name = "COLUMN")]
    drop: Vec<String>,
}

impl Picks {
    pub(crate) fn aside(&self) -> Aside {
        Aside { target: self.target.clone(), drop: self.drop.clone(), keep: Vec::new() }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Columns (by name, or by number from 1)")]
pub(crate) struct Keep {
    /// Copies a column to the output as it is written, such as an identifier; repeatable
    #[arg(long, value_name = "COLUMN")]
    keep: Vec<String>,
}

impl Keep {
    /// `aside`, with these columns kept.
    pub(crate) fn beside(&self, aside: Aside) -> Aside {
        Aside { keep: self.keep.clone(), ..aside }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Columns (by name, or by number from 1)")]
pub(crate) struct TrainingPicks {
    #[command(flatten)]
    picks: Picks,
    /// The column of row weights
    #[arg(long, value_name = "COLUMN")]
    weights: Option<String>,
    /// The column that marks rows which belong together, such as one patient's
    #[arg(long, value_name = "COLUMN")]
    group: Option<String>,
    /// Takes a column's values for categories, even if they are numbers; repeatable
    #[arg(long, value_name = "COLUMN")]
    categorical: Vec<String>,
    /// A file with the target of each row, as .npy and IDX features need
    #[arg(long, value_name = "FILE", conflicts_with = "target")]
    pub(crate) labels: Option<Source>,
}

impl TrainingPicks {
    /// Whether the user said which the targets are.
    pub(crate) fn names_targets(&self) -> bool {
        self.picks.target.is_some() || self.labels.is_some()
    }

    /// Those of `source`. A built-in set always ends in its target.
    pub(crate) fn columns(&self, source: &Source) -> Columns {
        let mut columns = Columns::default();
        columns.aside = self.picks.aside();
        columns.weights.clone_from(&self.weights);
        columns.group.clone_from(&self.group);
        columns.categorical.clone_from(&self.categorical);
        columns.last_is_target = match self.labels {
            Some(_) => Some(false),
            None => source.is_builtin().then_some(true),
        };
        columns
    }
}
