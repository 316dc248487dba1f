//! `learnable predict`.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::Args;
use learnable_certify::labels_within;
use learnable_core::prelude::{Array2, Classes, Classifier, Features, Probabilities, Regressor};
use learnable_core::{Scores, Transform, best_classes};
use learnable_model::Model;
use serde_json::json;

use crate::files::Kind;
use crate::input::{Format, Picks, Rows, Sequences, Source};
use crate::progress::Bar;
use crate::unlabelled::PerRow;
use crate::{Global, Outcome, files, output};

#[derive(Args)]
#[command(after_help = "Example:\n  learnable predict digits.model new.csv --out predicted.csv")]
pub(crate) struct Predict {
    /// A model that `fit --out` or `--save` saved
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
    Labels {
        classes: &'a Classes,
        labels: Vec<usize>,
        sets: Option<Vec<Vec<usize>>>,
        probabilities: Option<Array2<f64>>,
    },
    /// With the radius of their conformal intervals.
    Numbers(Vec<f64>, Option<f64>),
    Unlabelled(PerRow),
}

impl Predict {
    pub(crate) fn run(self, global: &Global) -> Result<Outcome> {
        let out = files::for_rows(self.out.as_deref(), global.json)?;
        files::check(&[("--out", Kind::Text, out)], [Some(self.file.as_path()), self.data.path()])?;
        let model = files::load(&self.file)?;
        let (rows, seconds) = match out {
            Some(out) => files::write(out, |file| self.stream(&model, file.is_terminal(), file))?,
            None if global.json => self.stream(&model, false, io::sink())?,
            None => match self.stream(&model, io::stdout().is_terminal(), io::stdout().lock()) {
                Err(error) if is_closed_pipe(&error) => return Ok(Outcome::Done),
                outcome => outcome?,
            },
        };
        if global.json {
            let name = model.name();
            output::json(&json!({ "model": name, "rows": rows, "predict_seconds": seconds }))?;
        }
        Ok(Outcome::Done)
    }

    /// Writes each part's predictions before it reads the next. Gives the rows and the seconds.
    fn stream(&self, model: &Model, is_terminal: bool, out: impl Write) -> Result<(usize, f64)> {
        let (mut csv, mut rows, mut seconds) = (output::Csv::new(out, is_terminal), 0, 0.0);
        if let Some((hmm, symbols)) = model.as_hmm() {
            ensure!(!self.proba, "--proba needs classes or clusters, but this model finds states");
            let sequences = Sequences::like(symbols, &self.data, self.format.encoding.as_deref())?;
            let (start, states) = (Instant::now(), PerRow::States(sequences.decode(hmm)?));
            (rows, seconds) = (states.len(), start.elapsed().as_secs_f64());
            states.write(&mut csv)?;
        } else {
            Rows::for_each_part(
                model.inputs(),
                &self.data,
                &self.picks,
                &self.format,
                |features| {
                    let (bar, start) =
                        (Bar::new(format!("Predicting from row {}", rows + 1)), Instant::now());
                    let predictions = self.predict(model, features)?;
                    (rows, seconds) =
                        (rows + features.n_rows(), seconds + start.elapsed().as_secs_f64());
                    drop(bar);
                    Ok(predictions.write(&mut csv)?)
                },
            )?;
        }
        csv.finish()?;
        Ok((rows, seconds))
    }

    fn predict<'a>(&self, model: &'a Model, features: &Features) -> Result<Predictions<'a>> {
        if let Some(regressor) = model.as_regressor() {
            ensure!(!self.proba, "--proba needs a classifier, but this model predicts numbers");
            return Ok(Predictions::Numbers(regressor.predict(features)?, model.conformal_reach()));
        }
        if let Some(clustering) = model.as_clustering() {
            let shares = self.proba.then(|| clustering.probabilities(features)).transpose()?;
            return Ok(Predictions::Unlabelled(PerRow::Clusters(
                clustering.predict(features)?,
                shares,
            )));
        }
        if let Some(embedding) = model.as_embedding() {
            ensure!(!self.proba, "--proba needs classes or clusters, but this model maps rows");
            return Ok(Predictions::Unlabelled(PerRow::Coordinates(
                embedding.transform(features)?.to_dense()?,
            )));
        }
        let (classifier, classes) = model.as_labeller().context("this model does not predict")?;
        let probabilities = self.proba.then(|| classifier.probabilities(features)).transpose()?;
        let labels = match &probabilities {
            Some(probabilities) => best_classes(probabilities.view()),
            None => classifier.predict(features)?,
        };
        let sets =
            model.as_classifier().zip(model.conformal_reach()).map(|((classifier, _), reach)| {
                classifier.scores(features).map(|scores| labels_within(scores.view(), reach))
            });
        Ok(Predictions::Labels { classes, labels, sets: sets.transpose()?, probabilities })
    }
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}

impl Predictions<'_> {
    fn write(&self, csv: &mut output::Csv<impl Write>) -> io::Result<()> {
        match self {
            Self::Unlabelled(rows) => rows.write(csv)?,
            Self::Numbers(numbers, radius) => {
                let ends = radius.iter().flat_map(|_| ["lower", "upper"]);
                csv.header(["prediction"].into_iter().chain(ends))?;
                for &number in numbers {
                    let ends = radius.iter().flat_map(|radius| [number - radius, number + radius]);
                    csv.row([""; 0], [number].into_iter().chain(ends))?;
                }
            }
            Self::Labels { classes, labels, sets, probabilities } => {
                let shown = probabilities.iter().flat_map(|_| classes.names());
                let columns =
                    sets.iter().map(|_| "set".into()).chain(shown.map(|name| format!("p_{name}")));
                csv.header(["prediction".into()].into_iter().chain(columns))?;
                let spell = |labels: &[usize]| {
                    Vec::from_iter(labels.iter().flat_map(|&it| classes.name(it))).join("|")
                };
                for (row, &label) in labels.iter().enumerate() {
                    let set = sets.iter().map(|sets| spell(&sets[row]));
                    let shares = probabilities.iter().flat_map(|table| table.row(row));
                    csv.row([spell(&[label])].into_iter().chain(set), shares.copied())?;
                }
            }
        }
        Ok(())
    }
}
