//! The grid of `tune`, and how each of its points fared.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use learnable_report::{Plot, drawing};
use learnable_workflow::{self as workflow, AnyLearner, Grid, Metric};
use serde::Serialize;
use serde_json::{Map, Value};

use crate::output::{self, rounded};

const MOST_SHOWN: usize = 20;

#[derive(Args)]
#[command(next_help_heading = "Tuning")]
pub(crate) struct Tuning {
    /// Tries each value of a setting; repeatable. Without it, the model is only cross-validated
    #[arg(long, value_name = "NAME=VALUE,VALUE")]
    grid: Vec<String>,
    /// Tries only so many points of the grid, drawn at random
    #[arg(long, value_name = "N")]
    random: Option<std::num::NonZeroUsize>,
    /// The number of folds
    #[arg(long, value_name = "K", default_value_t = 5)]
    folds: usize,
    /// What to minimise [default: log-loss if the model has probabilities, or else error; rmse in regression]
    #[arg(long, value_name = "NAME", value_parser = metric())]
    metric: Option<Metric>,
}

fn metric() -> impl TypedValueParser<Value = Metric> {
    let all = || Metric::ALL.iter().copied();
    let named = move |name: String| all().find(|it| it.name() == name).ok_or("no such metric");
    PossibleValuesParser::new(all().map(Metric::name)).try_map(named)
}

impl Tuning {
    pub(super) fn grid(&self, base: &AnyLearner) -> Result<Grid> {
        let mut grid = Grid::new().folds(self.folds);
        for axis in &self.grid {
            let malformed =
                || format!("--grid takes NAME=VALUES, such as c=1,10, but got `{axis}`");
            let (name, values) = axis.split_once('=').with_context(malformed)?;
            let values = split_values(values);
            ensure!(!values.is_empty(), malformed());
            grid = grid.vary(name.trim(), values);
        }
        grid.check(base)?;
        let grid = self.metric.into_iter().fold(grid, Grid::metric);
        Ok(self.random.into_iter().fold(grid, |grid, count| grid.random(count.get())))
    }
}

/// Commas inside brackets belong to one value, as in `hidden=[20,10],[50]`.
fn split_values(text: &str) -> Vec<&str> {
    let mut depth = 0;
    let is_between = |c: char| {
        depth += i32::from(c == '[') - i32::from(c == ']');
        c == ',' && depth == 0
    };
    text.split(is_between).map(str::trim).filter(|value| !value.is_empty()).collect()
}

#[derive(Serialize)]
pub(super) struct Results<'a> {
    #[serde(skip)]
    names: &'a [String],
    #[serde(skip)]
    best_values: &'a [String],
    metric: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    folds: Option<usize>,
    best: Map<String, Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    candidates: Vec<Candidate<'a>>,
}

#[derive(Serialize)]
struct Candidate<'a> {
    #[serde(skip)]
    values: &'a [String],
    settings: Map<String, Value>,
    loss: f64,
    deviation: f64,
}

impl<'a> Results<'a> {
    pub(super) fn of(tuning: &'a workflow::Tuning) -> Self {
        let settings = |values: &[String]| {
            let typed = |text: &str| text.parse().unwrap_or_else(|_| Value::from(text));
            let pairs = tuning.names.iter().zip(values);
            pairs.map(|(name, value)| (name.clone(), typed(value))).collect()
        };
        let candidates =
            tuning.points.iter().zip(&tuning.losses).map(|(values, losses)| Candidate {
                values,
                settings: settings(values),
                loss: losses.mean(),
                deviation: losses.deviation(),
            });
        Self {
            names: &tuning.names,
            best_values: &tuning.points[tuning.best],
            metric: tuning.metric.name(),
            folds: tuning.losses.first().map(|losses| losses.folds().len()),
            best: settings(&tuning.points[tuning.best]),
            candidates: candidates.collect(),
        }
    }

    /// Prints the candidates, best first.
    pub(super) fn print(&self) -> Result<()> {
        let Some(folds) = self.folds else { return Ok(()) };
        let row = |texts: &[String], figures: [String; 2]| -> Vec<String> {
            texts.iter().cloned().chain(figures).collect()
        };
        let mut ranked = Vec::from_iter(&self.candidates);
        ranked.sort_by(|a, b| a.loss.total_cmp(&b.loss));
        let mut rows = vec![row(
            self.names,
            [format!("{} in {folds} folds", self.metric), "deviation".into()],
        )];
        let shown = ranked.iter().take(MOST_SHOWN);
        rows.extend(shown.map(|it| row(it.values, [it.loss, it.deviation].map(rounded))));
        output::table(&rows)?;
        match ranked.len().saturating_sub(MOST_SHOWN) {
            0 => output::line(""),
            more => output::line(format_args!("and {more} more; --json has all\n")),
        }
    }

    /// The loss along the first axis if that has numbers, with a line for each point of the others.
    pub(super) fn picture(&self) -> Result<String> {
        const MOST_LINES: usize = 10;
        let title = format!("Cross-validated {}", self.metric);
        let mut curves = BTreeMap::<String, Vec<(f64, f64)>>::new();
        for it in &self.candidates {
            let x = it.values.first().and_then(|x| x.parse::<f64>().ok()).filter(|x| x.is_finite());
            curves
                .entry(self.spelled(it.values, 1))
                .or_default()
                .push((x.unwrap_or(f64::NAN), it.loss));
        }
        let xs = || curves.values().flatten().map(|point| point.0);
        if curves.len() > MOST_LINES || xs().any(f64::is_nan) {
            let mut bars = Vec::from_iter(
                self.candidates.iter().map(|it| (self.spelled(it.values, 0), it.loss)),
            );
            bars.sort_by(|a, b| a.1.total_cmp(&b.1));
            return Ok(drawing::bars(&title, &bars[..bars.len().min(MOST_SHOWN)]));
        }
        let (least, most) = (xs().fold(f64::MAX, f64::min), xs().fold(f64::MIN, f64::max));
        let mut plot = Plot::new(title, &self.names[0], self.metric);
        if least > 0.0 && most >= 50.0 * least {
            plot = plot.log_x();
        }
        for (name, mut points) in curves {
            points.sort_by(|a, b| a.0.total_cmp(&b.0));
            let (x, y): (Vec<_>, Vec<_>) = points.into_iter().unzip();
            plot = plot.line(name, x, y);
        }
        Ok(plot.svg())
    }

    /// `values` with their names, from axis `first` on.
    fn spelled(&self, values: &[String], first: usize) -> String {
        let pairs = self.names.iter().zip(values).skip(first);
        Vec::from_iter(pairs.map(|(name, value)| format!("{name}={value}"))).join(" ")
    }

    /// The winner's line in the summary.
    pub(super) fn line(&self) -> Option<(&'static str, String)> {
        (!self.names.is_empty()).then(|| ("best", self.spelled(self.best_values, 0)))
    }
}
