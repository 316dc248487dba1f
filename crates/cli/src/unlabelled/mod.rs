//! What `cluster`, `embed`, `propagate` and `sequence` share: they fit a model with few targets or
//! none, and print something for each row.

mod destination;
mod per_row;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use clap::Args;
use learnable_core::Target;
use learnable_core::prelude::{Features, Sample, Transform, Unsupervised};
use learnable_model::internal::Scope;
use learnable_model::{AnyTransform, Chain, Inputs, Model, Prepared};

pub(crate) use destination::{Destination, Fitted};
pub(crate) use per_row::PerRow;

use crate::input::{Format, Needs, Source, Training, TrainingPicks};
use crate::picture::Colours;
use crate::prepare::{Preparation, Scale};
use crate::progress::Bar;
use crate::{Global, Outcome};

/// The arguments of `cluster`, `embed` and `propagate`, after the method.
#[derive(Args)]
#[command(mut_arg("target", |arg| arg.help("A column that is no feature, such as a known class")))]
pub(crate) struct Job {
    /// CSV, TSV, ARFF, LIBSVM, .npy or IDX, gzipped or not; `-` for standard input; or builtin:NAME
    data: Source,
    /// Changes a setting; repeatable. `learnable models METHOD` lists them
    #[arg(long, value_name = "NAME=VALUE")]
    pub(crate) set: Vec<String>,
    /// Scales the features; `auto` standardises tables for the methods that need it
    #[arg(long, default_value = "auto")]
    scale: Scale,
    #[command(flatten)]
    destination: Destination,
    /// Draws the rows, coloured by --target or else by what was found
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    picks: TrainingPicks,
    #[command(flatten)]
    format: Format,
}

impl Job {
    /// `finish` gets the fitted pipeline, and the training rows as its last stage saw them.
    pub(crate) fn run<U: Unsupervised>(
        &self,
        method: &U,
        needs_scaling: bool,
        global: &Global,
        finish: impl FnOnce(Inputs, Prepared<U::Model>, &Features) -> Result<(Model, PerRow)>,
    ) -> Result<Outcome> {
        let training = self.read(Training::read, Needs::Feature, global)?;
        let targets = training.targets.as_ref().filter(|_| self.plot.is_some());
        let colours = targets.map(Colours::by_target).transpose()?;
        let fit = |inputs, steps, sample: &Sample<()>, context: &_| {
            finish(
                inputs,
                Prepared::new(steps, method.fit_with(sample, context)?),
                sample.features(),
            )
        };
        let nothing = vec![(); training.features.n_rows()];
        self.fit(training, nothing, needs_scaling, colours, global, fit)
    }

    /// Checks the files that will be written, and reads the rows by `read`.
    pub(crate) fn read<Y>(
        &self,
        read: fn(&Source, &TrainingPicks, &Format, Needs) -> Result<Training<Y>>,
        needs: Needs,
        global: &Global,
    ) -> Result<Training<Y>> {
        let sources = [Some(&self.data), self.picks.labels.as_ref()];
        self.destination.check(&sources, self.plot.as_deref(), global)?;
        let mut training = read(&self.data, &self.picks, &self.format, needs)?;
        training.leave_out_empty_columns()?;
        Ok(training)
    }

    /// Prepares the rows, lets `fit` fit them behind those steps, and delivers the result.
    pub(crate) fn fit<T: Target, Y>(
        &self,
        training: Training<Y>,
        targets: Vec<T>,
        needs_scaling: bool,
        by_target: Option<Colours>,
        global: &Global,
        fit: impl FnOnce(
            Inputs,
            Chain<AnyTransform>,
            &Sample<T>,
            &learnable_core::Context,
        ) -> Result<(Model, PerRow)>,
    ) -> Result<Outcome> {
        let preparation = Preparation::for_numbers(self.scale, needs_scaling, &training);
        let sample = training.sample(targets)?;
        let Training { inputs, left_out, .. } = training;
        let scope = Scope::of(&sample, &inputs)?;
        let (inputs, sample) = (scope.inputs(inputs)?, scope.narrow(&sample)?);

        let (bar, start) = (Bar::new("Fitting"), Instant::now());
        let context = global.context(&bar);
        let steps = preparation.steps().fit_with(&sample.without_targets(), &context)?;
        let prepared = sample.with_features(steps.transform(sample.features())?)?;
        let (model, rows) = fit(inputs, steps, &prepared, &context)?;
        let seconds = start.elapsed().as_secs_f64();
        drop(bar);
        // Targets that nobody asked for must not hide the clusters.
        let is_shown = self.picks.names_targets() || matches!(rows, PerRow::Coordinates(_));
        let picture = self
            .plot
            .as_ref()
            .map(|path| (path, rows.picture(prepared.features(), by_target.filter(|_| is_shown))));
        let rows = rows.with_empty_rows(&left_out, &model)?;
        let fitted = Fitted { model, rows, preparation: Some(preparation), seconds };
        let outcome = self.destination.deliver(&fitted, global)?;
        if let Some((path, picture)) = picture {
            picture?.save(fitted.model.name(), path, global.seed)?;
        }
        Ok(outcome)
    }
}
