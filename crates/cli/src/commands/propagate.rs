//! `learnable propagate`.

use anyhow::{Result, ensure};
use clap::Args;
use learnable_core::{Classes, Learner};
use learnable_model::{AnyPropagator, Model, Prepared};

use super::models;
use crate::input::{Needs, Training, warn_of_twins};
use crate::unlabelled::{Job, PerRow};
use crate::{Global, Outcome, output, settings};

const TARGET: &str = "The column of labels, empty where unknown [default: the last]";

#[derive(Args)]
#[command(after_help = "Examples:
  learnable propagate harmonic samples.csv --target species --plot species.svg
  learnable propagate lgc x.npy --labels y.npy --set alpha=0.9 --save digits.model

A label is unknown if it is empty, ?, NA or NaN, or if none is, -1. Given labels are printed as they are.")]
#[command(mut_arg("target", |arg| arg.help(TARGET)))]
pub(crate) struct Propagate {
    /// How to spread the labels: harmonic, lgc, rmgt or nb-em
    method: String,
    #[command(flatten)]
    job: Job,
}

impl Propagate {
    pub(super) fn run(self, global: &Global) -> Result<Outcome> {
        let named = models::named(&self.method, AnyPropagator::named)?;
        let method = settings::apply(named, &self.job.set, |it, name, value| it.set(name, value))?;
        let training = self.job.read(Training::read_labelled, Needs::FeatureOrLabel, global)?;
        let (classes, given) = without_minus_one(training.targets.classes()?);
        ensure!(
            classes.len() > 1,
            "the labels name {} of the two or more classes that are needed; label a row of each, \
             or name another column with --target",
            classes.len()
        );
        warn_of_twins(classes.names(), "the labels");
        if !given.contains(&None) {
            output::warning(
                "every row has a label, so there is nothing to spread; leave the unknown ones empty",
            );
        }
        let fit = |inputs, steps, sample: &_, context: &_| {
            let model = method.fit_with(sample, context)?;
            let found = model.of_training_rows(sample.features())?;
            let labels = given.iter().zip(found).map(|(given, found)| given.or(found)).collect();
            let model = Model::propagation(inputs, Prepared::new(steps, model), classes.clone())?;
            Ok((model, PerRow::Labels(labels, classes)))
        };
        self.job.fit(training, given.clone(), method.needs_scaling(), None, global, fit)
    }
}

/// scikit-learn marks an unknown label as −1. That is meant if nothing else is unknown, and −1 is
/// the only negative one of three or more classes.
fn without_minus_one(
    (classes, given): (Classes, Vec<Option<usize>>),
) -> (Classes, Vec<Option<usize>>) {
    match classes.names() {
        [first, others @ ..] if first == "-1" && others.len() > 1 && !given.contains(&None) => {
            output::note("taking the label −1 for unknown, since no other row lacks one");
            let known = given.into_iter().map(|label| label?.checked_sub(1));
            (Classes::as_written(others), known.collect())
        }
        _ => (classes, given),
    }
}
