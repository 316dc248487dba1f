//! What `fit` and `tune` print.

use anyhow::Result;
use learnable_workflow::{Model, Outcome, Preparation, Score, Task, Treatment};
use serde::Serialize;

use super::results::Results;
use crate::description::Description;
use crate::{certificate, leaderboard, output, prepare, score};

#[derive(Serialize)]
pub(super) struct Summary<'a> {
    #[serde(flatten)]
    description: Description<'a>,
    task: Option<Task>,
    rows: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    columns: Vec<Treatment>,
    #[serde(flatten)]
    preparation: &'a Preparation,
    fit_seconds: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) tuning: Option<Results<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) test: Option<Score>,
}

impl<'a> Summary<'a> {
    pub(super) fn new(
        outcome: &'a Outcome,
        set: &[String],
        fit_seconds: f64,
        test: Option<Score>,
    ) -> Self {
        Self {
            description: Description::of(&outcome.model),
            task: outcome.task,
            rows: outcome.rows,
            columns: outcome.model.treatments(),
            preparation: &outcome.preparation,
            fit_seconds,
            tuning: outcome.tuning.as_ref().map(|tuning| Results::of(tuning, set)),
            test,
        }
    }

    pub(super) fn print(&self, model: &Model) -> Result<()> {
        self.tuning.as_ref().map_or(Ok(()), Results::print)?;
        let mut lines = self.description.inputs();
        lines.insert(1, ("rows", self.rows.to_string()));
        lines.extend(prepare::lines(self.preparation));
        lines.extend(self.tuning.iter().flat_map(Results::lines));
        lines.extend(self.description.outcome());
        lines.push(("fit time", format!("{:.3} s", self.fit_seconds)));
        lines.extend(self.test.iter().flat_map(score::lines));
        output::pairs(lines)?;
        model.leaderboard().map_or(Ok(()), leaderboard::print)?;
        self.test.as_ref().map_or(Ok(()), score::print_tables)?;
        model.certificate().map_or(Ok(()), certificate::print)
    }
}
