//! The grid of `tune`, and how each of its points fared.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use learnable_core::setting::Settings;
use learnable_model::{AnyLearner, Metric, Plan, Trained};
use learnable_report::{Plot, drawing};
use learnable_selection::{Candidates, CrossValidation};
use serde::Serialize;
use serde_json::{Map, Value};

use crate::Global;
use crate::output::{self, rounded};
use crate::prepare::Preparation;
use crate::task::Task;

const MOST_POINTS: usize = 100_000;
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
    /// What to minimise [default: error, or rmse in regression]
    #[arg(long, value_name = "NAME", value_parser = metric())]
    metric: Option<Metric>,
}

fn metric() -> impl TypedValueParser<Value = Metric> {
    let all = || Metric::ALL.iter().copied();
    let named = move |name: String| all().find(|it| it.name() == name).ok_or("no such metric");
    PossibleValuesParser::new(all().map(Metric::name)).try_map(named)
}

/// The settings to try, each with the values that were typed for it.
pub(super) struct Grid<'a> {
    tuning: &'a Tuning,
    /// As the learner spells them.
    names: Vec<String>,
    points: Vec<(Vec<&'a str>, AnyLearner)>,
}

impl Tuning {
    pub(super) fn grid(&self, base: &AnyLearner, global: &Global) -> Result<Grid<'_>> {
        let (mut names, mut points) = (Vec::new(), Candidates::grid(Vec::new()));
        for axis in &self.grid {
            let malformed =
                || format!("--grid takes NAME=VALUES, such as c=1,10, but got `{axis}`");
            let (name, values) = axis.split_once('=').with_context(malformed)?;
            let (name, values) = (name.trim(), split_values(values));
            ensure!(!values.is_empty(), malformed());
            base.clone().set(name, values[0])?;
            let name = base.setting(name)?.name.to_owned();
            ensure!(
                !names.contains(&name),
                "--grid names `{name}` twice; list its values together"
            );
            ensure!(
                points.len() * values.len() <= MOST_POINTS,
                "a grid has at most {MOST_POINTS} points"
            );
            names.push(name);
            points = points.vary(values, |point, value| [point, vec![value]].concat());
        }
        if let Some(count) = self.random {
            points = points.thinned(count.get(), &learnable_core::Context::new().seed(global.seed));
        }
        let settle = |values: &Vec<_>| {
            let mut settings = names.iter().zip(values);
            let learner = settings
                .try_fold(base.clone(), |it, (name, value): (&String, &&str)| {
                    it.set(name, *value)
                })?;
            Ok((values.clone(), learner))
        };
        let points = points.iter().map(settle).collect::<Result<_>>()?;
        Ok(Grid { tuning: self, names, points })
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

impl Grid<'_> {
    fn metric(&self, task: Task) -> Metric {
        self.tuning.metric.unwrap_or(if task == Task::Regress {
            Metric::Rmse
        } else {
            Metric::Error
        })
    }

    pub(super) fn learners(&self) -> impl Iterator<Item = &AnyLearner> {
        self.points.iter().map(|(_, learner)| learner)
    }

    pub(super) fn plan(&self, preparation: &Preparation, task: Task) -> Plan {
        let recipes = self.points.iter().map(|(_, learner)| preparation.recipe(learner.clone()));
        let validation = CrossValidation::new().folds(self.tuning.folds);
        Plan::search(recipes.collect(), validation).metric(self.metric(task))
    }

    pub(super) fn results(&self, trained: &Trained, task: Task) -> Results<'_> {
        let settings = |place: usize| {
            let typed = |text: &str| text.parse().unwrap_or_else(|_| Value::from(text));
            let pairs = self.names.iter().zip(&self.points[place].0);
            pairs.map(|(name, value)| (name.clone(), typed(value))).collect()
        };
        let candidates = trained.losses.iter().enumerate().map(|(place, losses)| Candidate {
            values: &self.points[place].0,
            settings: settings(place),
            loss: losses.mean(),
            deviation: losses.deviation(),
        });
        Results {
            names: &self.names,
            best_values: &self.points[trained.best_index].0,
            metric: self.metric(task).name(),
            folds: trained.losses.first().map(|losses| losses.folds().len()),
            best: settings(trained.best_index),
            candidates: candidates.collect(),
        }
    }
}

#[derive(Serialize)]
pub(super) struct Results<'a> {
    #[serde(skip)]
    names: &'a [String],
    #[serde(skip)]
    best_values: &'a [&'a str],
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
    values: &'a [&'a str],
    settings: Map<String, Value>,
    loss: f64,
    deviation: f64,
}

impl Results<'_> {
    /// Prints the candidates, best first.
    pub(super) fn print(&self) -> Result<()> {
        let Some(folds) = self.folds else { return Ok(()) };
        let row = |texts: &[&str], figures: [String; 2]| -> Vec<String> {
            texts.iter().map(|&text| text.into()).chain(figures).collect()
        };
        let mut ranked = Vec::from_iter(&self.candidates);
        ranked.sort_by(|a, b| a.loss.total_cmp(&b.loss));
        let mut rows = vec![row(
            &Vec::from_iter(self.names.iter().map(String::as_str)),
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
    fn spelled(&self, values: &[&str], first: usize) -> String {
        let pairs = self.names.iter().zip(values).skip(first);
        Vec::from_iter(pairs.map(|(name, value)| format!("{name}={value}"))).join(" ")
    }

    /// The winner's line in the summary.
    pub(super) fn line(&self) -> Option<(&'static str, String)> {
        (!self.names.is_empty()).then(|| ("best", self.spelled(self.best_values, 0)))
    }
}
