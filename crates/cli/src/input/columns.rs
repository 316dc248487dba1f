//! The options that say what a table's columns are for.

use anyhow::{Result, bail, ensure};
use clap::Args;
use learnable_core::{Column, Features, Schema, Writing, quoted};
use learnable_data::read::Table;
use learnable_model::{Layout, Role};

use super::Source;

#[derive(Args, Default)]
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
    pub(super) fn target(&self, table: &Table) -> Result<Option<usize>> {
        position(table, self.target.as_deref())
    }

    pub(super) fn dropped(&self, table: &Table) -> Result<Vec<usize>> {
        self.drop.iter().map(|column| Ok(table.position(column)?)).collect()
    }

    pub(super) fn require_none(&self, source: &Source) -> Result<()> {
        refuse("--target", self.target.is_some(), source)?;
        refuse("--drop", !self.drop.is_empty(), source)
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

/// Columns of a training table, by index.
pub(super) struct Chosen {
    pub(super) features: Vec<usize>,
    pub(super) target: Option<usize>,
    pub(super) weights: Option<usize>,
    pub(super) group: Option<usize>,
}

impl TrainingPicks {
    /// Whether the user said which the targets are.
    pub(crate) fn names_targets(&self) -> bool {
        self.picks.target.is_some() || self.labels.is_some()
    }

    pub(super) fn choose(&self, table: &mut Table, ends_in_target: bool) -> Result<Chosen> {
        for column in &self.categorical {
            table.set_categorical(table.position(column)?);
        }
        let weights = position(table, self.weights.as_deref())?;
        let group = position(table, self.group.as_deref())?;
        let mut others = self.picks.dropped(table)?;
        others.extend(weights.into_iter().chain(group));

        let mut features = table.data_columns().to_vec();
        features.retain(|column| !others.contains(column));
        let target = match self.picks.target(table)? {
            Some(target) if others.contains(&target) => bail!(
                "the target {} is also named by --drop, --weights or --group",
                quoted(&table.names()[target])
            ),
            None if ends_in_target && self.labels.is_none() => features.last().copied(),
            target => target,
        };
        features.retain(|&column| Some(column) != target);
        ensure!(
            !features.is_empty(),
            "no column is left to predict from; if the file has more than {}, give --delimiter",
            table.data_columns().len()
        );
        Ok(Chosen { features, target, weights, group })
    }

    pub(super) fn require_none(&self, source: &Source) -> Result<()> {
        self.picks.require_none(source)?;
        refuse("--categorical", !self.categorical.is_empty(), source)?;
        refuse("--weights", self.weights.is_some(), source)?;
        refuse("--group", self.group.is_some(), source)
    }
}

impl Chosen {
    /// The columns that are needed and are no features.
    pub(super) fn rest(&self) -> Vec<usize> {
        [self.target, self.weights, self.group].into_iter().flatten().collect()
    }

    /// The place of `column` among the [`rest`](Self::rest).
    pub(super) fn among_rest(&self, column: Option<usize>) -> Option<usize> {
        self.rest().into_iter().position(|own| Some(own) == column)
    }

    /// The names of the `features` that only their cells make categorical.
    pub(super) fn undeclared(&self, table: &Table, features: &Features) -> Vec<String> {
        let guessed = self.features.iter().zip(columns_of(features)).filter(|&(&at, column)| {
            column.levels().is_some() && !table.is_declared_categorical(at)
        });
        guessed.map(|(_, column)| column.name().into()).collect()
    }

    /// `features` are those of the chosen columns.
    pub(super) fn layout(
        &self,
        table: &Table,
        features: &Features,
        writing: Writing,
    ) -> Result<Layout> {
        let read = columns_of(features);
        let describe = |&column: &usize| match self.features.binary_search(&column) {
            Ok(place) => (read[place].clone(), Role::Feature),
            Err(_) => {
                let role = if self.target == Some(column) { Role::Target } else { Role::Other };
                (Column::numeric(&table.names()[column]), role)
            }
        };
        Ok(Layout::new(table.data_columns().iter().map(describe), table.has_header())?
            .written(writing))
    }
}

fn columns_of(features: &Features) -> &[Column] {
    features.schema().map_or(&[], Schema::columns)
}

fn position(table: &Table, column: Option<&str>) -> Result<Option<usize>> {
    Ok(column.map(|column| table.position(column)).transpose()?)
}

fn refuse(option: &str, is_given: bool, source: &Source) -> Result<()> {
    ensure!(!is_given, "{option} names a column of a table, but {source} is not a table");
    Ok(())
}
