//! `learnable evaluate`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use learnable_workflow::{Confusion, Quality, TestSet};
use serde_json::{Value, json};

use crate::files::Kind;
use crate::input::{Format, Picks, Source};
use crate::progress::Bar;
use crate::score::{self, MOST_SHOWN};
use crate::wording::tell;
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
        TestSet::check(&model)?;
        let rows = self.format.new_rows(model.inputs(), &self.data, &self.picks.aside())?;
        let rows = self.format.labelled(rows, self.labels.as_ref())?;
        let test = TestSet::for_model(&model, &rows, &mut tell)?;
        drop(rows);
        if self.plot.is_some() {
            score::require_picture(&test, model.as_labeller().map(|(_, classes)| classes))?;
        }
        let bar = Bar::new("Predicting");
        let scored = test.score(&model, &mut |notice| bar.suspend(|| tell(notice)))?;
        drop(bar);
        charts::save(self.plot.as_ref(), || Ok(score::picture(&scored)))?;

        let confusion = match &scored.quality {
            Quality::Classes { confusion, .. } => Some(confusion),
            Quality::Numbers { .. } => None,
        };
        if global.json {
            let mut report = serde_json::to_value(&scored)?;
            if let Some(confusion) = confusion {
                report["confusion"] = nested(confusion);
            }
            output::json(&report)?;
        } else {
            output::pairs(score::lines(&scored))?;
            confusion.map_or(Ok(()), print)?;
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

fn print(Confusion { names, n_classes, counts, .. }: &Confusion) -> Result<()> {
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
