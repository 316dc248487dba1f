//! `learnable certify`.

use anyhow::{Result, ensure};
use clap::{ArgGroup, Args};
use learnable_workflow::{Audit, Audited, HoldOut};
use serde_json::json;

use crate::input::{Format, Source};
use crate::{Global, Outcome, certificate, output, wording};

const EXAMPLES: &str = "\
Examples:
  learnable certify scored.csv --target truth --predicted guess
  learnable certify unseen.csv --predictions predicted.csv --group patient";

#[derive(Args)]
#[command(after_help = EXAMPLES, group = ArgGroup::new("answers").required(true))]
pub(crate) struct Certify {
    /// A table with the true classes of rows that the model never saw
    data: Source,
    /// The column of true classes [default: the last that has no other use]
    #[arg(long, value_name = "COLUMN")]
    target: Option<String>,
    /// The column of predicted classes
    #[arg(long, value_name = "COLUMN", group = "answers")]
    predicted: Option<String>,
    /// A file with the predicted class of each row, in its only column or in `prediction`
    #[arg(long, value_name = "FILE", group = "answers")]
    predictions: Option<Source>,
    /// The column that marks rows which belong together, such as one patient's
    #[arg(long, value_name = "COLUMN")]
    group: Option<String>,
    /// Takes the true classes as they are written, so that `1.10` is not `1.1`
    #[arg(long, value_name = "COLUMN")]
    categorical: Vec<String>,
    /// The chance that the certificate is false
    #[arg(long, value_name = "D", default_value_t = 0.05)]
    delta: f64,
    #[command(flatten)]
    format: Format,
}

impl Certify {
    pub(crate) fn run(self, global: &Global) -> Result<Outcome> {
        let is_piped = |source: &Source| *source == Source::StandardInput;
        ensure!(
            !(is_piped(&self.data) && self.predictions.as_ref().is_some_and(is_piped)),
            "only one file can come from standard input"
        );
        let mut audit = Audit::default();
        (audit.target, audit.predicted, audit.group) = (self.target, self.predicted, self.group);
        (audit.categorical, audit.method) = (self.categorical, HoldOut::new().delta(self.delta));
        let reader = self.format.reader(&self.data);
        let frame = self.data.in_parts(&reader, |parts| Ok(audit.read_parts(parts)?))?;
        let read = |file: &Source| {
            let (predictions, notes) = match file.path() {
                Some(path) => self.format.reader(file).predictions_at(path, &frame),
                None => {
                    self.format.reader(file).predictions(file.open()?, &file.to_string(), &frame)
                }
            }?;
            notes.iter().for_each(output::note);
            anyhow::Ok(predictions)
        };
        let predictions = self.predictions.as_ref().map(read).transpose()?;
        let Audited { certificate: proof, target, rows, .. } =
            audit.certify(&frame, predictions.as_ref(), &mut wording::tell)?;
        match global.json {
            true => {
                output::json(&json!({ "rows": rows, "certificate": certificate::Json::of(&proof) }))
            }
            false => {
                output::pairs([("target", output::shortened(&target))])?;
                certificate::print(&proof)
            }
        }?;
        Ok(Outcome::Done)
    }
}
