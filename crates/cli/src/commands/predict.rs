//! `learnable predict`.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::Args;
use learnable_workflow::Model;
use serde_json::json;

use crate::answers::{self, PerRow};
use crate::files::Kind;
use crate::input::{self, Format, Picks, Source};
use crate::progress::Bar;
use crate::{Global, Outcome, files, output, wording};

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
            let sequences =
                input::sequences(&self.data, self.format.encoding.as_deref(), Some(symbols))?;
            let (start, states) =
                (Instant::now(), PerRow::States(answers::states(hmm, &sequences)?));
            (rows, seconds) = (states.len(), start.elapsed().as_secs_f64());
            states.write(&mut csv)?;
        } else {
            let predict = if self.proba { Model::predict_probabilities } else { Model::predict };
            self.format.for_each_part(model.inputs(), &self.data, &self.picks.aside(), |part| {
                let (bar, start) =
                    (Bar::new(format!("Predicting from row {}", rows + 1)), Instant::now());
                let predictions = predict(model, &part)?;
                (rows, seconds) = (rows + part.n_rows(), seconds + start.elapsed().as_secs_f64());
                drop(bar);
                predictions.notices.into_iter().for_each(wording::tell);
                Ok(PerRow::Answers(predictions.answers).write(&mut csv)?)
            })?;
        }
        csv.finish()?;
        Ok((rows, seconds))
    }
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}
