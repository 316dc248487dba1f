//! `learnable evaluate`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use learnable_workflow::{Confusion, Quality};
use serde_json::{Value, json};

use crate::files::Kind;
use crate::input::ScoredRows;
use crate::progress::Bar;
use crate::score::{self, MOST_SHOWN};
use crate::wording::tell;
use crate::{Global, Outcome, charts, files, output};

#[derive(Args)]
#[command(after_help = "Example:\n  learnable evaluate digits.model test.csv --by writer")]
pub(crate) struct Evaluate {
    /// Draws the confusion matrix, or the predictions against the truth
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    scored: ScoredRows,
}

impl Evaluate {
    pub(crate) fn run(self, global: &Global) -> Result<Outcome> {
        files::check(&[("--plot", Kind::Picture, self.plot.as_deref())], self.scored.paths())?;
        let (model, test) = self.scored.read(&mut tell)?;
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
            score::print_tables(&scored)?;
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
