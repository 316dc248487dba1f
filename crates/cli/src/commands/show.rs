//! `learnable show`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use learnable_core::{Column, listed};
use learnable_workflow::Treatment;
use serde::Serialize;

use crate::description::Description;
use crate::output::Lines;
use crate::{Global, Outcome, certificate, files, leaderboard, learned, output};

/// What was learned about more features would take too much memory to name.
const MOST_NAMED: usize = 1 << 22;

#[derive(Args)]
#[command(after_help = "Example:\n  learnable show digits.model")]
pub(crate) struct Show {
    /// A model that `fit --out` or `--save` saved
    file: PathBuf,
}

#[derive(Serialize)]
struct Shown<'a> {
    #[serde(flatten)]
    description: Description<'a>,
    /// Those that a table must have, to be predicted.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    columns: Vec<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    kinds: Vec<Treatment>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    steps: Vec<&'a str>,
    /// Whoever has the file can read these.
    #[serde(skip_serializing_if = "Option::is_none")]
    training_rows_held: Option<usize>,
    #[serde(flatten)]
    learned: Option<serde_json::Map<String, serde_json::Value>>,
}

impl Shown<'_> {
    fn lines(&self) -> Lines {
        let steps = (!self.steps.is_empty()).then(|| ("steps", listed(&self.steps)));
        let held = self.training_rows_held.map(|rows| {
            ("holds", format!("{}, which predictions need", output::counted(rows, "training row")))
        });
        [
            self.description.inputs(),
            Vec::from_iter(steps.into_iter().chain(held)),
            self.description.outcome(),
        ]
        .concat()
    }
}

impl Show {
    pub(crate) fn run(self, global: &Global) -> Result<Outcome> {
        let model = files::load(&self.file)?;
        let description = Description::of(&model);
        let schema = model.inputs().schema();
        let columns = schema.iter().flat_map(|schema| schema.columns()).map(Column::name);
        let steps = model.steps().iter().map(|step| step.name());
        let training_rows_held = Some(model.summary().kept_rows).filter(|&rows| rows > 0);
        let table = (model.inputs().n_features() <= MOST_NAMED).then(|| model.learned()).flatten();
        let shown = Shown {
            description,
            columns: columns.collect(),
            kinds: model.treatments(),
            steps: steps.collect(),
            training_rows_held,
            learned: table.as_ref().filter(|_| global.json).map(learned::json),
        };
        if global.json {
            output::json(&shown)?;
        } else {
            output::pairs(shown.lines())?;
            model.leaderboard().map_or(Ok(()), leaderboard::print)?;
            model.certificate().map_or(Ok(()), certificate::print)?;
            table.as_ref().map_or(Ok(()), learned::print)?;
            learned::print_branches(&model)?;
            learned::print_states(&model)?;
        }
        Ok(Outcome::Done)
    }
}
