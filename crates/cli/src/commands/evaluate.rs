//! `learnable evaluate`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use serde_json::{Value, json};

use crate::files::Kind;
use crate::input::{Format, Picks, Rows, Source};
use crate::progress::Bar;
use crate::score::{Confusion, MOST_SHOWN, TestSet};
use crate::{Global, Outcome, charts, files, output};

#[derive(Args)]
#[command(after_help = "Example:\n  learnable evaluate digits.model test.csv")]
pub(crate) struct Evaluate {
    /// A model that `fit --out` saved
    file: PathBuf,
    /// Rows with their targets
    data: Source,
    /// A file with the target of each row, as .npy and IDX features need
    #[arg(long, value_name = "FILE", alias = "test-labels")]
    labels: Option<Source>,
    /// Draws the confusion matrix, or the predictions against the truth
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    picks: Picks,
    #[command(flatten)]
    format: Format,
}

impl Evaluate {
    pub(crate) fn run(self, global: &Global) -> Result<Outcome> {
        let labels = self.labels.as_ref().and_then(Source::path);
        let inputs = [Some(self.file.as_path()), self.data.path(), labels];
        files::check(&[("--plot", Kind::Picture, self.plot.as_deref())], inputs)?;
        let model = files::load(&self.file)?;
        let has_targets = model.as_labeller().is_some() || model.as_regressor().is_some();
        ensure!(
            has_targets,
            "{} learned without targets, so has no score; use `predict`",
            model.name()
        );
        let rows = Rows::like(model.inputs(), &self.data, &self.picks, &self.format)?;
        let labelled = rows.labelled(self.labels.as_ref(), "--labels", &self.format)?;
        let classes = model.as_labeller().map(|(_, classes)| classes);
        let test = TestSet::new(labelled, classes)?;
        if self.plot.is_some() {
            test.require_picture(classes)?;
        }
        let bar = Bar::new("Predicting");
        let score = test.score(&model)?;
        drop(bar);
        charts::save(self.plot.as_ref(), || score.picture())?;

        if global.json {
            let mut report = serde_json::to_value(&score)?;
            if let Some(confusion) = score.confusion() {
                report["confusion"] = nested(confusion);
            }
            output::json(&report)?;
        } else {
            output::pairs(score.lines())?;
            score.confusion().map_or(Ok(()), print)?;
        }
        Ok(Outcome::Done)
    }
}

fn nested(Confusion { names, counts, .. }: &Confusion) -> Value {
    let mut nested = json!({});
    for (truth, predicted, count) in counts.cells() {
        nested[&names[truth]][&names[predicted]] = count.into();
    }
    nested
}

fn print(Confusion { names, n_classes, counts }: &Confusion) -> Result<()> {
    if names.len() > MOST_SHOWN {
        output::note(format_args!("{} labels are too many for a matrix; see --json", names.len()));
        return Ok(());
    }
    let names = Vec::from_iter(names.iter().map(|name| output::shortened(name)));
    let header = ["true \\ predicted".to_owned()].into_iter().chain(names[..*n_classes].to_vec());
    let row = |(truth, name): (usize, &String)| {
        let count = |predicted| counts.count(truth, predicted).to_string();
        [name.clone()].into_iter().chain((0..*n_classes).map(count)).collect()
    };
    let mut rows: Vec<Vec<String>> = vec![header.collect()];
    rows.extend(names.iter().enumerate().map(row));
    output::line("")?;
    output::table(&rows)
}
