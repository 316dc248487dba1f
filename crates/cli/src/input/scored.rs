//! A saved model, and the rows to score it on.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use learnable_workflow::{
    Aside, Error, Frame, Inputs, Model, Notify, Refusal, TestSet, positive_class,
};

use super::{Format, Picks, Source};
use crate::files;

#[derive(Args)]
pub(crate) struct ScoredRows {
    /// A model that `fit --out` saved
    file: PathBuf,
    /// Rows with their targets
    data: Source,
    /// A file with the target of each row, as .npy and IDX features need
    #[arg(long, value_name = "FILE", alias = "test-labels")]
    labels: Option<Source>,
    /// The class to find [default: as in training, where it is the rarer of two]
    #[arg(long, value_name = "CLASS", allow_hyphen_values = true)]
    positive: Option<String>,
    /// Also scores each level, range or period of any column; repeatable
    #[arg(long, value_name = "COLUMN")]
    by: Vec<String>,
    #[command(flatten)]
    picks: Picks,
    #[command(flatten)]
    format: Format,
}

impl ScoredRows {
    /// The files that no output may replace.
    pub(crate) fn paths(&self) -> [Option<&Path>; 3] {
        [Some(&self.file), self.data.path(), self.labels.as_ref().and_then(Source::path)]
    }

    pub(crate) fn read(&self, notify: Notify<'_>) -> Result<(Model, TestSet)> {
        let model = files::load(&self.file)?;
        TestSet::check(&model)?;
        positive_class(&model, self.positive.as_deref(), &[])?;
        let group = model.certificate().and_then(|it| it.group());
        let rows =
            self.format.rows_by(model.inputs(), &self.data, self.picks.aside(), &self.by, group)?;
        let rows = self.format.labelled(rows, self.labels.as_ref())?;
        let test = by_kept_columns(TestSet::for_model(&model, &rows, notify)?, &rows, &self.by)?;
        Ok((model, self.positive.iter().fold(test, TestSet::positive)))
    }
}

impl Format {
    /// As [`new_rows`](Self::new_rows), keeping the columns of `--by`, and any `group`.
    pub(crate) fn rows_by(
        &self,
        inputs: &Inputs,
        source: &Source,
        aside: Aside,
        by: &[String],
        group: Option<&str>,
    ) -> Result<Frame> {
        let (reader, aside) =
            (inputs.reader(self.reader(source)), Aside { keep: by.into(), ..aside });
        source
            .in_parts(&reader, |parts| Ok(inputs.frame_with_group(parts, &aside, group)?))
            .map_err(|error| match error.downcast_ref().and_then(Refusal::of) {
                Some(Refusal::NotATable { source, option: "keep" }) => {
                    Error::from(Refusal::NotATable { source: source.clone(), option: "by" }).into()
                }
                _ => error,
            })
    }
}

/// `test`, divided `by` columns that its `rows` [keep](Format::rows_by).
pub(crate) fn by_kept_columns(test: TestSet, rows: &Frame, by: &[String]) -> Result<TestSet> {
    // The certificate's group may be kept after them.
    let asked = rows.kept().iter().take(std::collections::BTreeSet::from_iter(by).len());
    Ok(asked.into_iter().try_fold(test, |test, column| test.by(rows, column.name()))?)
}
