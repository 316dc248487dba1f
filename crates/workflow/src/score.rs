//! Scores a model on rows whose targets are known.

use std::collections::BTreeSet;
use std::time::Instant;

use learnable_core::listed;
use learnable_core::prelude::*;
use learnable_data::Frame;
use learnable_model::{Inputs, Model, Notice, Refusal};
use learnable_selection::metrics;
use serde::Serialize;

use crate::training::some_rows;
use crate::{Job, Notify, doubts};

/// The rows of a frame that have a target, and those targets.
#[derive(Clone, Debug)]
pub struct TestSet {
    source: String,
    features: Features,
    truth: Truth,
}

#[derive(Clone, Debug)]
enum Truth {
    Labels(Vec<String>),
    Numbers(Vec<f64>),
}

/// How well a model predicted some rows.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Score {
    /// How many rows had a target.
    pub rows: usize,
    /// The figures.
    #[serde(flatten)]
    pub quality: Quality,
    /// How long the predictions took.
    pub predict_seconds: f64,
}

/// The figures of a [`Score`].
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Quality {
    /// Those of a classifier. A row of a class that training never saw counts as wrong.
    #[non_exhaustive]
    Classes {
        /// The share of the rows that are wrong.
        error: f64,
        /// Their number.
        mistakes: usize,
        /// The mean of the classes' recalls.
        balanced_accuracy: f64,
        /// The mean of the classes' F₁.
        macro_f1: f64,
        /// Which class was taken for which.
        #[serde(skip)]
        confusion: Confusion,
    },
    /// Those of a regressor.
    #[non_exhaustive]
    Numbers {
        /// The root of the mean squared error.
        rmse: f64,
        /// The mean absolute error.
        mae: f64,
        /// The share of the variance that is explained, if the targets vary.
        #[serde(skip_serializing_if = "Option::is_none")]
        r_squared: Option<f64>,
        /// Each row's target.
        #[serde(skip)]
        truth: Vec<f64>,
        /// Each row's prediction.
        #[serde(skip)]
        predicted: Vec<f64>,
    },
}

/// How often each true class was predicted as each class.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Confusion {
    /// The model's classes, and then those that training never saw.
    pub names: Vec<String>,
    /// How many of them are the model's, and so can be predicted.
    pub n_classes: usize,
    /// By the places of the true and of the predicted class among the names.
    pub counts: metrics::Confusion,
}

impl Score {
    /// Scores `model` on `frame`, and gives the notices too.
    ///
    /// # Errors
    /// As [`TestSet::for_model`].
    pub fn of(model: &Model, frame: &Frame) -> Result<(Self, Vec<Notice>)> {
        let mut notices = Vec::from_iter(frame.notes().iter().cloned().map(Notice::Reading));
        let notify = &mut |notice| notices.push(notice);
        let score = TestSet::for_model(model, frame, notify)?.score(model, notify)?;
        Ok((score, notices))
    }
}

impl TestSet {
    /// The rows of `frame` for `model`. The targets are the frame's own, or else in the column that
    /// had them in training.
    ///
    /// # Errors
    /// If the model learned without targets, the frame has none or none of the model's classes, or
    /// as [`Inputs::rows`].
    pub fn for_model(model: &Model, frame: &Frame, notify: Notify<'_>) -> Result<Self> {
        Self::check(model)?;
        Self::new(model.inputs(), model.as_labeller().map(|(_, classes)| classes), frame, notify)
    }

    /// The same for the model that `job` will fit.
    pub fn for_job(job: &Job, frame: &Frame, notify: Notify<'_>) -> Result<Self> {
        Self::new(job.inputs(), job.classes(), frame, notify)
    }

    /// Whether `model` can be scored at all.
    ///
    /// # Errors
    /// If it learned without targets.
    pub fn check(model: &Model) -> Result<()> {
        match model.as_labeller().is_some() || model.as_regressor().is_some() {
            true => Ok(()),
            false => Err(Error::unsupported(format!(
                "{} learned without targets, so has no score; use `predict`",
                model.name()
            ))),
        }
    }

    fn new(
        inputs: &Inputs,
        classes: Option<&Classes>,
        frame: &Frame,
        notify: Notify<'_>,
    ) -> Result<Self> {
        let (rows, source) = (inputs.rows(frame, notify)?, frame.source().to_owned());
        let targets = rows.targets.ok_or_else(|| Refusal::NoTargets { source: source.clone() })?;
        let mut with_target = |is_known: &dyn Fn(usize) -> bool| {
            some_rows(&rows.features, &doubts::rows_with_target(frame, &targets, is_known, notify)?)
        };
        let Some(classes) = classes else {
            let numbers = targets.numbers()?;
            let features = with_target(&|row| numbers[row].is_some())?;
            let truth = Truth::Numbers(numbers.into_iter().flatten().collect());
            return Ok(Self { source, features, truth });
        };
        let names = targets.labels(classes.names())?;
        let features = with_target(&|row| names[row].is_some())?;
        let given = Vec::from_iter(names.into_iter().flatten());
        if classes.labels(&given).iter().all(Option::is_none) {
            return Err(Error::data(format!(
                "{source}: no label is one that training saw; the file has {}, and the model {}",
                listed(BTreeSet::from_iter(&given)),
                listed(classes.names())
            )));
        }
        Ok(Self { source, features, truth: Truth::Labels(given) })
    }

    /// How many [names](Confusion::names) a model of these `classes` will have in its score.
    pub fn n_labels(&self, classes: &Classes) -> usize {
        if let Truth::Labels(given) = &self.truth { encode(given, classes).1.len() } else { 0 }
    }

    /// Predicts the rows, and compares.
    ///
    /// # Errors
    /// If `model` is not the one that the set was made for.
    pub fn score(self, model: &Model, notify: Notify<'_>) -> Result<Score> {
        let Self { source, features, truth } = self;
        model.inputs().unseen_levels(&features, &source).into_iter().for_each(&mut *notify);
        let other_task = || Error::unsupported("these rows are for a model of another task");
        let start = Instant::now();
        let (quality, elapsed) = match truth {
            Truth::Labels(given) => {
                let (classifier, classes) = model.as_labeller().ok_or_else(other_task)?;
                let (predicted, elapsed) = (classifier.predict(&features)?, start.elapsed());
                let (labels, names) = encode(&given, classes);
                let (known, unseen) = names.split_at(classes.len());
                if let wrong @ 1.. = labels.iter().filter(|&&label| label >= known.len()).count() {
                    let (classes, known, scored) = (unseen.into(), known.into(), labels.len());
                    notify(Notice::UnseenClasses { source, classes, known, wrong, scored });
                }
                let counts = metrics::Confusion::new(&labels, &predicted)?;
                let quality = Quality::Classes {
                    error: metrics::error_rate(&labels, &predicted)?,
                    mistakes: metrics::mistakes(&labels, &predicted)?,
                    balanced_accuracy: counts.balanced_accuracy(),
                    macro_f1: counts.macro_f1(),
                    confusion: Confusion { names, n_classes: classes.len(), counts },
                };
                (quality, elapsed)
            }
            Truth::Numbers(truth) => {
                let regressor = model.as_regressor().ok_or_else(other_task)?;
                let (predicted, elapsed) = (regressor.predict(&features)?, start.elapsed());
                let quality = Quality::Numbers {
                    rmse: metrics::root_mean_squared_error(&truth, &predicted)?,
                    mae: metrics::mean_absolute_error(&truth, &predicted)?,
                    r_squared: metrics::r_squared(&truth, &predicted).ok(),
                    truth,
                    predicted,
                };
                (quality, elapsed)
            }
        };
        Ok(Score { rows: features.n_rows(), quality, predict_seconds: elapsed.as_secs_f64() })
    }
}

/// The label of each of `given`, and their names: the model's classes, and then those that training
/// never saw.
fn encode(given: &[String], classes: &Classes) -> (Vec<usize>, Vec<String>) {
    let known = classes.labels(given);
    let strangers = given.iter().zip(&known).filter(|(_, label)| label.is_none());
    let unseen = Vec::from_iter(BTreeSet::from_iter(strangers.map(|(name, _)| name)));
    let label = |(name, known): (&String, Option<usize>)| {
        known.unwrap_or_else(|| classes.len() + unseen.partition_point(|other| *other < name))
    };
    let labels = given.iter().zip(known).map(label).collect();
    (labels, classes.names().iter().chain(unseen).cloned().collect())
}
