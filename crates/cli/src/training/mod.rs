//! What `fit` and `tune` share: from the options to a saved, scored and certified model.

mod certifying;
mod summary;
mod tuning;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::Args;
use learnable_core::{Classes, Features, Row};
use learnable_model::{AnyLearner, Inputs, Plan, Trained};

pub(crate) use tuning::Tuning;

use crate::commands::models;
use crate::description::Description;
use crate::files::Kind;
use crate::input::{Format, Needs, Picks, Rows, Source, Training, TrainingPicks};
use crate::prepare::{Preparation, Scale};
use crate::progress::Bar;
use crate::score::TestSet;
use crate::task::{self, Task};
use crate::{Global, Outcome, charts, files, output, settings};
use certifying::Certifying;
use summary::Summary;

#[derive(Args)]
pub(crate) struct Job {
    /// What to fit; `learnable models` lists the choices
    model: String,
    /// CSV, TSV, ARFF, LIBSVM, .npy or IDX, gzipped or not; `-` for standard input; or builtin:NAME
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
    /// Draws the tuning curve, or else the tree, or else how the model does on --test
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// For models that do both [default: what the target looks like]
    #[arg(long)]
    task: Option<Task>,
    /// Scales the features; `auto` standardises tables for the models that need it
    #[arg(long, default_value = "auto")]
    scale: Scale,
    #[command(flatten)]
    certifying: Certifying,
    #[command(flatten)]
    picks: TrainingPicks,
    #[command(flatten)]
    format: Format,
}

impl Job {
    pub(crate) fn run(&self, tuning: Option<&Tuning>, global: &Global) -> Result<Outcome> {
        let learner = self.learner()?;
        let grid = tuning.map(|tuning| tuning.grid(&learner, global)).transpose()?;
        self.check_files()?;
        let is_tree = matches!(learner, AnyLearner::Tree(_) | AnyLearner::ObliqueTree(_));
        let has_picture = is_tree || grid.is_some() || self.test.is_some();
        ensure!(
            has_picture || self.plot.is_none(),
            "--plot draws how this model does on --test, so give that"
        );

        ensure!(
            self.plot.is_none() || grid.is_none() || !self.certifying.chooses_winner(),
            "--plot has no curve to draw, since grid-union cross-validates nothing"
        );
        let draws_score = self.plot.is_some() && !is_tree && grid.is_none();

        let needs = Needs::Target { are_classes: self.task == Some(Task::Classify) };
        let mut training = Training::read_labelled(&self.data, &self.picks, &self.format, needs)?;
        if !self.certifying.scores_every_row() {
            training.leave_out_empty_columns()?;
        }
        let mut scale = self.scale;
        if grid.as_ref().map_or(is_precomputed(&learner), |it| it.learners().any(is_precomputed)) {
            self.make_kernel_matrix(&mut training)?;
            scale = Scale::None;
        }
        let (inputs, rows) = (training.inputs.clone(), training.features.n_rows());
        let trained_on =
            self.certifying.trained_on(&training.sample(vec![(); rows])?, global.seed)?;
        training.require_kinds_from(&trained_on)?;
        let choose = || Task::choose(&learner, &training.targets, &trained_on);
        let task = self.task.map_or_else(choose, Ok)?;
        let preparation = Preparation::new(scale, &learner, &training);
        let label =
            format!("{} {}", if grid.is_some() { "Tuning" } else { "Fitting" }, learner.name());
        let mut plan = match &grid {
            Some(grid) => grid.plan(&preparation, task),
            None => Plan::new(preparation.recipe(learner)),
        };
        if let Some(certifier) = self.certifying.certifier(task, &inputs, &self.format)? {
            plan = plan.certifier(certifier);
        }

        // The test rows are read first, so that a fault in them costs no long fit.
        let (test, (trained, fit_seconds));
        match task {
            Task::Classify => {
                let (classes, labels) = task::classes(&training.targets)?;
                let sample = training.sample(labels)?;
                drop(training);
                test = self.test_set(&inputs, Some(&classes))?;
                test.iter()
                    .filter(|_| draws_score)
                    .try_for_each(|it| it.require_picture(Some(&classes)))?;
                (trained, fit_seconds) = timed(label, global, |context| {
                    plan.classify(inputs, classes, &sample, context)
                })?;
            }
            Task::Regress => {
                let numbers = training.targets.numbers().context("regression needs numbers")?;
                let sample = training.sample(numbers.into_iter().flatten().collect())?;
                drop(training);
                test = self.test_set(&inputs, None)?;
                (trained, fit_seconds) =
                    timed(label, global, |context| plan.regress(inputs, &sample, context))?;
            }
        }
        let model = &trained.model;
        if let Some(out) = &self.out {
            model.save(out)?;
        }
        model.summary().shortfall().into_iter().for_each(output::warning);
        let test = test.map(|test| {
            let _bar = Bar::new("Predicting");
            test.score(model).context("cannot predict --test")
        });
        let summary = Summary {
            description: Description::of(model),
            task,
            rows,
            preparation,
            fit_seconds,
            tuning: grid.as_ref().map(|grid| grid.results(&trained, task)),
            test: test.transpose()?,
        };
        charts::save(self.plot.as_ref(), || match (&summary.tuning, &summary.test) {
            (Some(results), _) => results.picture(),
            (None, Some(score)) if !is_tree => score.picture(),
            _ => charts::tree(model),
        })?;
        if global.json { output::json(&summary) } else { summary.print(model) }?;
        Ok(Outcome::Done)
    }

    fn learner(&self) -> Result<AnyLearner> {
        settings::apply(
            models::named(&self.model, AnyLearner::named)?,
            &self.set,
            |it, name, value| it.set(name, value),
        )
    }

    fn check_files(&self) -> Result<()> {
        let others =
            [&self.test, &self.test_labels, &self.picks.labels, &self.certifying.unlabelled];
        let sources = || others.into_iter().flatten().chain([&self.data]);
        let piped = sources().filter(|source| matches!(source, Source::StandardInput));
        ensure!(piped.count() <= 1, "only one file can come from standard input");
        ensure!(
            self.certifying.unlabelled.as_ref() != Some(&self.data),
            "--unlabelled needs other rows than those that are trained on"
        );
        files::check(
            &[
                ("--out", Kind::Model, self.out.as_deref()),
                ("--plot", Kind::Picture, self.plot.as_deref()),
            ],
            sources().map(Source::path),
        )
    }

    /// Takes the features for a precomputed kernel, of which the folds then cut both axes.
    fn make_kernel_matrix(&self, training: &mut Training) -> Result<()> {
        let rows = training.features.n_rows();
        // LIBSVM's own form has each row's number at the index 0.
        let is_numbered = |(row, number): (Row<'_>, u32)| row.get(0) == f64::from(number);
        if training.inputs == Inputs::sparse(0..rows + 1)
            && training.features.cells().iter().zip(1..).all(is_numbered)
        {
            training.features = training.features.select_columns(&Vec::from_iter(1..=rows))?;
            training.inputs = Inputs::sparse(1..rows + 1);
        }
        let columns = training.features.n_features();
        ensure!(
            rows == columns,
            "a precomputed kernel needs one column for each row, but {} has {rows} rows and \
             {columns} features",
            self.data
        );
        ensure!(
            matches!(self.scale, Scale::Auto | Scale::None),
            "--scale would turn a precomputed kernel into something else; leave it out"
        );
        ensure!(
            !self.certifying.is_asked(),
            "--certify cannot divide the rows of a precomputed kernel; fit on a \
             part of the matrix, and give the predictions for the rest to `learnable certify`"
        );
        training.features = Features::gram(training.features.to_dense()?)?;
        Ok(())
    }

    fn test_set(&self, inputs: &Inputs, classes: Option<&Classes>) -> Result<Option<TestSet>> {
        let Some(source) = &self.test else { return Ok(None) };
        let rows = Rows::like(inputs, source, &Picks::default(), &self.format)?;
        let labelled = rows.labelled(self.test_labels.as_ref(), "--test-labels", &self.format)?;
        TestSet::new(labelled, classes).map(Some)
    }
}

fn is_precomputed(learner: &AnyLearner) -> bool {
    learnable_core::Estimator::tags(learner).pairwise
}

/// What `train` gives under a progress bar, and its seconds.
fn timed(
    label: String,
    global: &Global,
    train: impl FnOnce(&learnable_core::Context) -> learnable_core::Result<Trained>,
) -> Result<(Trained, f64)> {
    let (bar, start) = (Bar::new(label), Instant::now());
    Ok((train(&global.context(&bar))?, start.elapsed().as_secs_f64()))
}
