//! `learnable certify`.

use anyhow::{Result, ensure};
use clap::{ArgGroup, Args};
use learnable_core::quoted;
use learnable_workflow::{Audit, Audited, Requirement};
use serde_json::{Value, json};

use crate::input::{Format, Source, group_or_none, time_or_none};
use crate::training::Task;
use crate::{Global, Outcome, certificate, output, wording};

const EXAMPLES: &str = "\
Examples:
  learnable certify scored.csv --target truth --predicted guess
  learnable certify unseen.csv --predictions predicted.csv --group patient
  learnable certify scored.csv --target truth --score chance --require recall=0.9";

#[derive(Args)]
#[command(after_help = EXAMPLES, group = ArgGroup::new("answers"))]
pub(crate) struct Certify {
    /// A table with the targets of rows that the model never saw. Columns `p_CLASS` are probabilities
    data: Source,
    /// The column of true classes or numbers [default: the last that has no other use]
    #[arg(long, value_name = "COLUMN")]
    target: Option<String>,
    /// The column of predictions
    #[arg(long, value_name = "COLUMN", group = "answers")]
    predicted: Option<String>,
    /// A file with the prediction for each row, in its only column or in `prediction`
    #[arg(long, value_name = "FILE", group = "answers")]
    predictions: Option<Source>,
    /// Of two classes, the column with the probability or the score of the one to find
    #[arg(long, value_name = "COLUMN")]
    score: Option<String>,
    /// The class to find [default: the rarer of two]
    #[arg(long, value_name = "CLASS", allow_hyphen_values = true)]
    positive: Option<String>,
    /// Finds the threshold that guarantees recall=0.9, precision=0.8, false-alarms=0.01 or, by
    /// abstaining, error=0.02
    #[arg(long, value_name = "RATE=LEVEL")]
    require: Option<Requirement>,
    /// The column with the lower end of the model's own intervals
    #[arg(long, value_name = "COLUMN", requires = "upper")]
    lower: Option<String>,
    /// The column with their upper end
    #[arg(long, value_name = "COLUMN", requires = "lower")]
    upper: Option<String>,
    /// How often intervals may miss, on average [default: 0.1]; for classes, it asks for sets
    #[arg(long, value_name = "RATE")]
    miss_rate: Option<f64>,
    /// [default: what the columns look like]
    #[arg(long)]
    task: Option<Task>,
    /// Also bounds each level, range or period of a column; repeatable
    #[arg(long, value_name = "COLUMN")]
    by: Vec<String>,
    /// The column that marks rows which belong together, such as one patient's, or `none`
    /// [default: a column that behaves so]
    #[arg(long, value_name = "COLUMN")]
    group: Option<String>,
    /// The column of row weights
    #[arg(long, value_name = "COLUMN")]
    weights: Option<String>,
    /// The column that orders the rows, or `none` [default: a date by which the file is sorted]
    #[arg(long, value_name = "COLUMN")]
    time: Option<String>,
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
        (audit.target, audit.predicted, audit.score) = (self.target, self.predicted, self.score);
        (audit.ends, audit.weights, audit.by) = (self.lower.zip(self.upper), self.weights, self.by);
        (audit.group, audit.time) =
            (group_or_none(self.group.as_deref()), time_or_none(self.time.as_deref()));
        (audit.categorical, audit.task) = (self.categorical, self.task.map(Into::into));
        (audit.positive, audit.requirement) = (self.positive, self.require);
        (audit.miss_rate, audit.delta) = (self.miss_rate, Some(self.delta));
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
        let audited = audit.certify_with(
            &frame,
            predictions.as_ref(),
            &global.seeded(),
            &mut wording::tell,
        )?;
        if global.json {
            output::json(&report(&audited))
        } else {
            print(&audited, audit.ends.is_some())
        }?;
        Ok(Outcome::Done)
    }
}

fn report(Audited { certificate, rows, widening, set_shares, .. }: &Audited) -> Value {
    let mut report = json!({ "rows": rows, "certificate": certificate.to_json() });
    if let Some(widening) = widening {
        report["widening"] = json!(widening);
    }
    set_shares.iter().for_each(|(class, share)| report["set_shares"][class] = json!(share));
    report
}

fn print(audited: &Audited, has_ends: bool) -> Result<()> {
    let mut lines = vec![("target", output::shortened(&audited.target))];
    lines.extend(audited.widening.map(|by| match has_ends {
        true => ("intervals", format!("move both ends outwards by {}", output::rounded(by))),
        false => ("intervals", format!("the prediction ± {}", output::rounded(by))),
    }));
    lines.extend(audited.set_shares.iter().map(|(class, share)| {
        let (class, share) = (quoted(class), output::rounded(*share));
        ("in a set", format!("{class}, from {share} times the row's top probability"))
    }));
    output::pairs(lines)?;
    certificate::print(&audited.certificate)
}
