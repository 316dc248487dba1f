//! `learnable monitor`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;
use learnable_workflow::{
    Alarm, Aside, Batch, ErrorRate, MonitorOptions, MonitorStatus, Predicted, TestSet,
};

use crate::input::{CountingOptions, Format, Picks, Source};
use crate::training::Task;
use crate::wording::tell;
use crate::{Global, Outcome, files, output};

const USAGE: &str = "\
learnable monitor [OPTIONS] <MODEL> <DATA> --state <FILE>
       learnable monitor [OPTIONS] <DATA> --predicted <COLUMN> --state <FILE>";

const EXAMPLES: &str = "\
The exit status is 1 on an alarm, which stays until the state is removed, and 2 on an error.

Examples:
  learnable monitor churn.model monday.csv --state churn.state
  learnable monitor log.csv --predicted guess --score p --target truth --error 0.1 --state log.state";

#[derive(Args)]
#[command(override_usage = USAGE, after_help = EXAMPLES)]
pub(crate) struct Monitor {
    /// A saved model and the next rows, with or without targets; or only the rows
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Where the monitor keeps what it has seen. The first run makes it
    #[arg(long, value_name = "FILE")]
    state: PathBuf,
    /// The error or miss rate that is allowed [default: the certificate's bound; without one, errors
    /// must not grow]
    #[arg(long, value_name = "P")]
    error: Option<f64>,
    /// The chance of ever raising a false alarm, beside that of a false certificate [default: 0.01]
    #[arg(long, value_name = "D")]
    delta: Option<f64>,
    /// The column with another program's predictions. Its rows have targets only with --target
    #[arg(long, value_name = "COLUMN")]
    predicted: Option<String>,
    /// The column with that program's confidence, by which rows without targets are watched
    #[arg(long, value_name = "COLUMN", requires = "predicted")]
    score: Option<String>,
    /// Whether its predictions are classes or numbers [default: classes]
    #[arg(long, requires = "predicted")]
    task: Option<Task>,
    /// A column that tells rows apart which are otherwise equal
    #[arg(long, value_name = "COLUMN")]
    id: Option<String>,
    /// A file with the target of each row, as .npy and IDX features need
    #[arg(long, value_name = "FILE", conflicts_with = "predicted")]
    labels: Option<Source>,
    #[command(flatten)]
    counting: CountingOptions,
    #[command(flatten)]
    picks: Picks,
    #[command(flatten)]
    format: Format,
}

impl Monitor {
    pub(crate) fn run(self, global: &Global) -> Result<Outcome> {
        let mut options = MonitorOptions::default();
        (options.error, options.delta) = (self.error, self.delta);
        (options.counting, options.id) = (self.counting.counting(), self.id.clone());
        let (aside, context) =
            (Aside { keep: options.columns(), ..self.picks.aside() }, global.seeded());
        let source = |data: &PathBuf| Source::from(data.clone().into_os_string());
        files::check(
            &[("--state", files::Kind::State, Some(&self.state))],
            self.files.iter().map(|it| Some(it.as_path())),
        )?;
        let batch = match (&self.files[..], &self.predicted) {
            ([model, data], None) => {
                let model = files::load(model)?;
                TestSet::check(&model)?;
                let frame = self.format.later_rows(&model, &source(data), &aside)?;
                let frame = self.format.labelled(frame, self.labels.as_ref())?;
                Batch::of_model(&model, &frame, &options, &context, &mut tell)?
            }
            ([data], Some(column)) => {
                let frame = self.format.predictions(&source(data), &aside.keep)?;
                let mut predicted = Predicted::new(column);
                (predicted.target, predicted.task) = (aside.target, self.task.map(Into::into));
                Batch::of_predictions(
                    &frame,
                    &predicted,
                    self.score.as_deref(),
                    &options,
                    &context,
                    &mut tell,
                )?
            }
            _ => bail!("give a model and the rows, or only the rows with --predicted"),
        };
        let status =
            learnable_workflow::Monitor::take_at(&self.state, &batch, &context, &mut tell)?;
        match global.json {
            true => output::json(&status),
            false => output::pairs(lines(&status)),
        }?;
        Ok(if status.alarm { Outcome::Failed } else { Outcome::Done })
    }
}

fn lines(status: &MonitorStatus) -> output::Lines {
    let percent = |share: f64| format!("{:.2}%", 100.0 * share);
    let alarm = match status.cause.zip(status.alarm_rows) {
        None => "no".into(),
        Some((cause, rows)) => {
            let cause = match cause {
                Alarm::Error => "the error is above its limit",
                Alarm::Required => "the rate that its threshold guarantees is not kept",
                Alarm::Loss => "the errors have grown",
                _ => "the model's outputs have shifted, which may or may not do harm",
            };
            format!("YES, within the first {}: {cause}", output::counted(rows, "row"))
        }
    };
    let limit =
        status.limit.map_or("none, so errors are held against the first ones".into(), percent);
    let mut lines = vec![
        ("alarm", alarm),
        ("rows", format!("{}, {} with a target", status.rows, status.labelled_rows)),
        ("limit", limit),
    ];
    lines.extend(status.error.map(|ErrorRate { rows, mistakes, lower, upper, .. }| {
        let [share, lower, upper] = [mistakes as f64 / rows as f64, lower, upper].map(percent);
        let range = format!("if the true rate is steady, it is from {lower} to {upper}");
        ("error", format!("{share} ({mistakes} of {rows}); {range}"))
    }));
    let chance = output::percent_exactly(status.false_alarm_chance);
    lines.push(("false alarms", format!("a chance of at most {chance}, however long it runs")));
    lines
}
