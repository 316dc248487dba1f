//! `learnable compare`.

use std::io::Read;
use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;
use learnable_workflow::{Aside, Comparison, Frame, Loss, Model, Paired, Predicted, Side, TestSet};

use crate::input::{CountingOptions, Format, Picks, Source};
use crate::training::Task;
use crate::wording::tell;
use crate::{Global, Outcome, files, output};

const USAGE: &str = "\
learnable compare [OPTIONS] <OLD> <NEW> <DATA>
       learnable compare [OPTIONS] <DATA> --old-predicted <COLUMN> --new-predicted <COLUMN>";

const EXAMPLES: &str = "\
Examples:
  learnable compare last-year.model retrained.model unseen.csv
  learnable compare scored.csv --target truth --old-predicted v1 --new-predicted v2";

#[derive(Args)]
#[command(override_usage = USAGE, after_help = EXAMPLES)]
pub(crate) struct Compare {
    /// Two saved models, and rows with targets that neither was trained on; or only the rows
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// The column with another program's old predictions
    #[arg(long, value_name = "COLUMN", requires = "new_predicted")]
    old_predicted: Option<String>,
    /// The column with its new ones
    #[arg(long, value_name = "COLUMN", requires = "old_predicted")]
    new_predicted: Option<String>,
    /// Whether those are classes or numbers [default: classes]
    #[arg(long, requires = "old_predicted")]
    task: Option<Task>,
    /// A file with the target of each row, as .npy and IDX features need
    #[arg(long, value_name = "FILE", conflicts_with = "old_predicted")]
    labels: Option<Source>,
    /// The chance that the verdict or a bound is false
    #[arg(long, value_name = "D", default_value_t = 0.05)]
    delta: f64,
    #[command(flatten)]
    counting: CountingOptions,
    #[command(flatten)]
    picks: Picks,
    #[command(flatten)]
    format: Format,
}

impl Compare {
    pub(crate) fn run(self, global: &Global) -> Result<Outcome> {
        let mut compare = learnable_workflow::Compare::default();
        (compare.delta, compare.counting) = (self.delta, self.counting.counting());
        let aside = Aside { keep: compare.counting.columns(), ..self.picks.aside() };
        let source = |data: &PathBuf| Source::from(data.clone().into_os_string());
        let comparison = match (
            &self.files[..],
            self.old_predicted.as_ref().zip(self.new_predicted.as_ref()),
        ) {
            ([old, new, data], None) => {
                let models = [files::load(old)?, files::load(new)?];
                models.iter().try_for_each(TestSet::check)?;
                let frames = self.read_for_each(&models, &source(data), &aside)?;
                compare.models(
                    [0, 1].map(|at| (&models[at], &frames[at])),
                    &global.seeded(),
                    &mut tell,
                )?
            }
            ([data], Some((old, new))) => {
                let frame = self.format.predictions(&source(data), &aside.keep)?;
                let mut old = Predicted::new(old);
                (old.target, old.task) = (aside.target, self.task.map(Into::into));
                compare.predictions(&frame, &old, new, &global.seeded(), &mut tell)?
            }
            _ => bail!(
                "give two models and the rows, or only the rows with --old-predicted and --new-predicted"
            ),
        };
        match global.json {
            true => output::json(&comparison),
            false => output::pairs(lines(&comparison)),
        }?;
        Ok(Outcome::Done)
    }

    /// Each model reads the rows in its own way. A pipe can be read only once, so it is held.
    fn read_for_each(
        &self,
        models: &[Model; 2],
        data: &Source,
        aside: &Aside,
    ) -> Result<[Frame; 2]> {
        let mut held = Vec::new();
        let is_stored = data.path().is_some_and(|path| path.is_file() || path.is_dir());
        if !is_stored {
            data.open()?.read_to_end(&mut held)?;
        }
        let read = |model: &Model, tells: bool| {
            let reader = model.inputs().reader(self.format.reader(data));
            let take = |parts: &mut learnable_data::read::Parts<'_>| {
                let frame = model.frame(parts, aside);
                parts.notes().iter().filter(|_| tells).for_each(output::note);
                anyhow::Ok(frame?)
            };
            match data.path().filter(|_| is_stored) {
                Some(path) => reader.with_parts(path, take),
                None => take(&mut reader.parts(&held[..], &data.to_string())?),
            }
        };
        let old = self.format.labelled(read(&models[0], true)?, self.labels.as_ref())?;
        let new = read(&models[1], false)?;
        let new = match old.targets() {
            Some(targets) => new.with_targets(targets.clone())?,
            None => new,
        };
        Ok([old, new])
    }
}

fn lines(Comparison { paired, loss, group, training_rows, .. }: &Comparison) -> output::Lines {
    let &Paired {
        better, difference, bound, lower_bound, old, new, delta, rows, independent, ..
    } = paired;
    let is_error = *loss == Loss::Error;
    let level =
        |it: f64| if is_error { format!("{:.2}%", 100.0 * it) } else { output::rounded(it) };
    // Bounds are rounded outwards, to hundredths of a point or to three digits.
    let gap = |it: f64, round: fn(f64) -> f64| {
        let shown = if is_error { 100.0 * it } else { it };
        let decimals = if is_error || it == 0.0 {
            2.0
        } else {
            (2.0 - it.abs().log10().floor()).clamp(0.0, 300.0)
        };
        let shown = round(shown * 10f64.powf(decimals)) / 10f64.powf(decimals) + 0.0;
        format!("{shown:.*}{}", decimals as usize, if is_error { " points" } else { "" })
    };
    let by = |margin: f64| match margin > 0.0 {
        true => format!("by at least {}", gap(margin, f64::floor)),
        false => "though by no proven margin".into(),
    };
    let verdict = match better {
        _ if !training_rows.is_empty() => "nothing is proven on a model's training rows".into(),
        Some(Side::New) => format!("new, {}", by(-bound)),
        Some(Side::Old) => format!("old, {}", by(lower_bound)),
        None => format!(
            "neither is proven to be; the new one is at most {} worse",
            gap(bound, f64::ceil)
        ),
    };
    let counted = match group {
        Some(column) => format!(
            "{rows}, in {} by {}",
            output::counted(independent, "group"),
            output::shortened(column)
        ),
        None => rows.to_string(),
    };
    let mut lines = vec![
        ("rows", counted),
        (if is_error { "old error" } else { "old MAE" }, level(old)),
        (if is_error { "new error" } else { "new MAE" }, level(new)),
        ("new less old", gap(difference, f64::round)),
    ];
    if training_rows.is_empty() {
        let (least, most) = (gap(lower_bound, f64::floor), gap(bound, f64::ceil));
        let confidence = output::percent_exactly(1.0 - delta);
        lines
            .push(("on new rows", format!("from {least} to {most}, with {confidence} confidence")));
    }
    lines.push(("better", verdict));
    let limits = [
        paired.largest_gap.map(|it| (it, "the predictions for a new row differ by no more than")),
        paired.largest_weight.map(|it| (it, "no new row or group has more weight or rows than")),
    ];
    for (limit, words) in limits.into_iter().flatten().filter(|_| training_rows.is_empty()) {
        lines.push(("it holds if", format!("{words} {}, the most seen", output::rounded(limit))));
    }
    lines
}
