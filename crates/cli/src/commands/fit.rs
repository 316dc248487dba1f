//! `learnable fit`.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::Args;
use learnable_core::{Classes, Learner, Sample, Target};
use learnable_model::{AnyLearner, AnyStep, Chain, Figure, Inputs, Model, Prepared};
use learnable_selection::Pipeline;
use serde::{Serialize, Serializer};

use crate::input::{Format, Picks, Rows, Source, Training, TrainingPicks};
use crate::output::{self, listed, rounded};
use crate::prepare::{Preparation, Scale};
use crate::progress::Bar;
use crate::score::{Score, TestSet};
use crate::task::{self, Task};
use crate::{Global, Outcome, files};

const EXAMPLES: &str = "\
Examples:
  learnable fit svm builtin:digits --set c=10 --out digits.model
  learnable fit logistic train.csv --target outcome --drop id --test test.csv
  learnable fit svm x.npy --labels y.npy --set kernel=poly --set degree=4 --json";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Fit {
    /// What to fit; `learnable models` lists the choices
    model: String,
    /// CSV, TSV, LIBSVM, .npy or IDX, gzipped or not; `-` for standard input; or builtin:NAME
    data: Source,
    /// Changes a setting; repeatable. `learnable models MODEL` lists them
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<String>,
    /// Scores the model on these rows
    #[arg(long, value_name = "DATA")]
    test: Option<Source>,
    /// A file with the target of each row of --test
    #[arg(long, value_name = "FILE", requires = "test")]
    test_labels: Option<Source>,
    /// Saves the model
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// For models that do both [default: what the target looks like]
    #[arg(long)]
    task: Option<Task>,
    /// Scales the features; `auto` standardises tables for the models that need it
    #[arg(long, default_value = "auto")]
    scale: Scale,
    #[command(flatten)]
    picks: TrainingPicks,
    #[command(flatten)]
    format: Format,
}

type Recipe = Pipeline<Chain<AnyStep>, AnyLearner>;

impl Fit {
    pub(crate) fn run(self, global: &Global) -> Result<Outcome> {
        let learner = self.learner()?;
        let others = [&self.test, &self.test_labels, &self.picks.labels].map(Option::as_ref);
        let sources = || others.into_iter().flatten().chain([&self.data]);
        let piped = sources().filter(|source| matches!(source, Source::StandardInput));
        ensure!(piped.count() <= 1, "only one file can come from standard input");
        files::check_out(self.out.as_deref(), sources().map(Source::path))?;

        let training = Training::read(&self.data, &self.picks, &self.format)?;
        let (inputs, target) = (training.inputs.clone(), training.targets.name().map(String::from));
        let task = self.task.map_or_else(|| Task::choose(&learner, &training.targets), Ok)?;
        let preparation = Preparation::new(self.scale, &learner, &training);
        let recipe = Pipeline::new(preparation.steps(), learner);

        // The test rows are read first, so that a fault in them costs no long fit.
        let (model, cost, test) = match task {
            Task::Classify => {
                let (classes, labels) = task::classes(&training.targets)?;
                let sample = training.into_sample(labels)?;
                let test = self.test_set(&inputs, Some(&classes))?;
                let (pipeline, cost) = fit(&recipe, sample, global)?;
                (Model::classifier(inputs, pipeline, classes)?, cost, test)
            }
            Task::Regress => {
                let numbers = training.targets.numbers().context("regression needs numbers")?;
                let sample = training.into_sample(numbers)?;
                let test = self.test_set(&inputs, None)?;
                let (pipeline, cost) = fit(&recipe, sample, global)?;
                (Model::regressor(inputs, pipeline)?, cost, test)
            }
        };
        if let Some(out) = &self.out {
            model.save(out).with_context(|| format!("cannot save {}", out.display()))?;
        }

        let summary = model.summary();
        if !summary.converged {
            output::warning("the fit stopped before it converged; see the setting `max_iter`");
        }
        let test = test.map(|test| {
            let _bar = Bar::new("Predicting");
            test.score(&model).context("cannot predict --test")
        });
        let report = Report {
            model: model.name(),
            task,
            rows: cost.rows,
            features: model.inputs().n_features(),
            target,
            classes: model.as_classifier().map(|(_, classes)| classes.names()),
            preparation,
            converged: summary.converged,
            fit_seconds: cost.seconds,
            details: summary.details,
            test: test.transpose()?,
        };
        if global.json { output::json(&report) } else { output::table(&report.lines()) }?;
        Ok(Outcome::Done)
    }

    fn learner(&self) -> Result<AnyLearner> {
        self.set.iter().try_fold(AnyLearner::named(&self.model)?, |learner, setting| {
            let malformed = || format!("--set takes NAME=VALUE, such as c=10, but got `{setting}`");
            let (name, value) = setting.split_once('=').with_context(malformed)?;
            Ok(learner.set(name, value)?)
        })
    }

    fn test_set(&self, inputs: &Inputs, classes: Option<&Classes>) -> Result<Option<TestSet>> {
        let Some(source) = &self.test else { return Ok(None) };
        let rows = Rows::like(inputs, source, &Picks::default(), &self.format)?;
        let labelled = rows.labelled(self.test_labels.as_ref(), "--test-labels", &self.format)?;
        TestSet::new(labelled, classes, source).map(Some)
    }
}

struct Cost {
    rows: usize,
    seconds: f64,
}

fn fit<T: Target, M>(
    recipe: &Recipe,
    sample: Sample<T>,
    global: &Global,
) -> Result<(Prepared<M>, Cost)>
where
    AnyLearner: Learner<T, Model = M>,
{
    let bar = Bar::new(format!("Fitting {}", recipe.learner().name()));
    let start = Instant::now();
    let pipeline = recipe.fit_with(&sample, &global.context(&bar))?;
    Ok((pipeline, Cost { rows: sample.n_rows(), seconds: start.elapsed().as_secs_f64() }))
}

#[derive(Serialize)]
struct Report<'a> {
    model: &'a str,
    task: Task,
    rows: usize,
    features: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    target: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    classes: Option<&'a [String]>,
    #[serde(flatten)]
    preparation: Preparation,
    converged: bool,
    fit_seconds: f64,
    #[serde(serialize_with = "as_map")]
    details: Vec<(&'static str, Figure)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    test: Option<Score>,
}

fn as_map<S: Serializer>(pairs: &[(&str, Figure)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().copied())
}

impl Report<'_> {
    fn lines(&self) -> Vec<[String; 2]> {
        let mut lines = vec![
            ("model", self.model.into()),
            ("rows", self.rows.to_string()),
            ("features", self.features.to_string()),
        ];
        lines.extend(self.target.clone().map(|name| ("target", name)));
        lines.extend(self.classes.map(|names| ("classes", listed(names))));
        lines.extend(self.preparation.lines());
        lines.push(("converged", if self.converged { "yes" } else { "no" }.into()));
        lines.extend(self.details.iter().map(|&(name, figure)| match figure {
            Figure::Real(number) => (name, rounded(number)),
            other => (name, serde_json::json!(other).to_string()),
        }));
        lines.push(("fit time", format!("{:.3} s", self.fit_seconds)));
        let lines = lines.into_iter().map(|(name, value)| [name.replace('_', " "), value]);
        lines.chain(self.test.iter().flat_map(Score::lines)).collect()
    }
}
