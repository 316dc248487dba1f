//! `learnable predict`.

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::Args;
use learnable_core::best_classes;
use learnable_core::prelude::{Array2, Classes, Classifier, Features, Probabilities, Regressor};
use learnable_model::Model;
use serde_json::json;

use crate::input::{Format, Picks, Rows, Source};
use crate::progress::Bar;
use crate::{Global, Outcome, files, output};

#[derive(Args)]
#[command(after_help = "Example:\n  learnable predict digits.model new.csv --out predicted.csv")]
pub(crate) struct Predict {
    /// A model that `fit --out` saved
    file: PathBuf,
    /// The rows to predict
    data: Source,
    /// Adds a column with the probability of each class
    #[arg(long)]
    proba: bool,
    /// Writes the CSV here, and not to standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    picks: Picks,
    #[command(flatten)]
    format: Format,
}

enum Predictions<'a> {
    Labels { classes: &'a Classes, labels: Vec<usize>, probabilities: Option<Array2<f64>> },
    Numbers(Vec<f64>),
}

impl Predict {
    pub(crate) fn run(self, global: &Global) -> Result<Outcome> {
        files::check_out(self.out.as_deref(), [Some(self.file.as_path()), self.data.path()])?;
        let model = files::load(&self.file)?;
        let features = Rows::like(model.inputs(), &self.data, &self.picks, &self.format)?.features;
        let start = Instant::now();
        let predictions = self.predict(&model, &features)?;
        let seconds = start.elapsed().as_secs_f64();

        match &self.out {
            Some(out) => File::create(out)
                .and_then(|file| predictions.write(file))
                .with_context(|| format!("cannot write {}", out.display()))?,
            None if global.json => {}
            None => output::to_stdout(|out| predictions.write(out))?,
        }
        if global.json {
            let (name, rows) = (model.name(), features.n_rows());
            output::json(&json!({ "model": name, "rows": rows, "predict_seconds": seconds }))?;
        }
        Ok(Outcome::Done)
    }

    fn predict<'a>(&self, model: &'a Model, features: &Features) -> Result<Predictions<'a>> {
        let _bar = Bar::new("Predicting");
        if let Some(regressor) = model.as_regressor() {
            ensure!(!self.proba, "--proba needs a classifier, but this model predicts numbers");
            return Ok(Predictions::Numbers(regressor.predict(features)?));
        }
        let (classifier, classes) = model.as_classifier().context("this model does not predict")?;
        let probabilities = self.proba.then(|| classifier.probabilities(features)).transpose()?;
        let labels = match &probabilities {
            Some(probabilities) => best_classes(probabilities.view()),
            None => classifier.predict(features)?,
        };
        Ok(Predictions::Labels { classes, labels, probabilities })
    }
}

impl Predictions<'_> {
    fn write(&self, out: impl Write) -> io::Result<()> {
        let mut csv = output::Csv::new(out);
        match self {
            Self::Numbers(numbers) => {
                csv.row(["prediction"], [])?;
                numbers.iter().try_for_each(|&number| csv.row([""; 0], [number]))?;
            }
            Self::Labels { classes, labels, probabilities } => {
                let shown = probabilities.iter().flat_map(|_| classes.names());
                let columns = shown.map(|name| format!("p_{name}"));
                csv.row(["prediction".into()].into_iter().chain(columns), [])?;
                for (row, &label) in labels.iter().enumerate() {
                    let shares = probabilities.iter().flat_map(|table| table.row(row));
                    csv.row(classes.name(label), shares.copied())?;
                }
            }
        }
        csv.finish()
    }
}
