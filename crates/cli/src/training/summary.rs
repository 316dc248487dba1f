//! What `fit` and `tune` print.

use anyhow::Result;
use learnable_model::Model;
use serde::Serialize;

use super::tuning::Results;
use crate::description::Description;
use crate::prepare::Preparation;
use crate::score::Score;
use crate::task::Task;
use crate::{certificate, output};

#[derive(Serialize)]
pub(super) struct Summary<'a> {
    #[serde(flatten)]
    pub(super) description: Description<'a>,
    pub(super) task: Task,
    pub(super) rows: usize,
    #[serde(flatten)]
    pub(super) preparation: Preparation,
    pub(super) fit_seconds: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) tuning: Option<Results<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) test: Option<Score>,
}

impl Summary<'_> {
    pub(super) fn print(&self, model: &Model) -> Result<()> {
        self.tuning.as_ref().map_or(Ok(()), Results::print)?;
        let mut lines = self.description.inputs();
        lines.insert(1, ("rows", self.rows.to_string()));
        lines.extend(self.preparation.lines());
        lines.extend(self.tuning.as_ref().and_then(Results::line));
        lines.extend(self.description.outcome());
        lines.push(("fit time", format!("{:.3} s", self.fit_seconds)));
        lines.extend(self.test.iter().flat_map(Score::lines));
        output::pairs(lines)?;
        model.certificate().map_or(Ok(()), certificate::print)
    }
}
