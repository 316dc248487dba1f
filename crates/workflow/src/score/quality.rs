//! The figures of some rows, beside those of the best constant for the same rows.

use std::sync::Arc;

use learnable_core::prelude::*;
use learnable_selection::metrics;
use serde::Serialize;

use super::outputs::{Labelled, Measured, Outputs};
use crate::training::picked;

/// The figures of a [`Score`](super::Score) or a [`Segment`](super::Segment). Each row counts once.
/// A figure that the model or the rows leave undefined is `None`, and absent from the serde form.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
#[expect(clippy::large_enum_variant, reason = "all the scores of one model are of one variant")]
pub enum Quality {
    /// Those of a classifier. A row of a class that training never saw counts as wrong.
    #[non_exhaustive]
    Classes {
        /// The share of the rows that are wrong.
        error: f64,
        /// The error of always answering the commonest class of these rows.
        baseline: f64,
        /// That class.
        baseline_class: String,
        /// The number of rows that are wrong.
        mistakes: usize,
        /// The mean of the classes' recalls.
        balanced_accuracy: f64,
        /// The mean of the classes' F₁.
        macro_f1: f64,
        /// The class to find, as [`positive_class`](crate::positive_class) chose it.
        #[serde(skip_serializing_if = "Option::is_none")]
        positive: Option<String>,
        /// How good the probabilities are, if the model has any.
        #[serde(flatten)]
        likelihood: Option<Likelihood>,
        /// How well the model ranks the rows, unless all are of one class.
        #[serde(flatten)]
        ranking: Option<Ranking>,
        /// Of conformal sets.
        #[serde(flatten)]
        coverage: Option<Coverage>,
        /// Of a model that abstains. The other figures take its best guess for every row.
        #[serde(flatten)]
        answering: Option<Answering>,
        /// Each class that has rows or was predicted, and the class to find.
        per_class: Vec<ClassScore>,
        /// Which class was taken for which.
        #[serde(skip)]
        confusion: Confusion,
    },
    /// Those of a regressor.
    #[non_exhaustive]
    Numbers {
        /// The root of the mean squared error.
        rmse: f64,
        /// The RMSE of always answering the mean of these rows.
        baseline: f64,
        /// The mean absolute error.
        mae: f64,
        /// The MAE of always answering their median.
        baseline_mae: f64,
        /// The mean prediction less the mean target.
        bias: f64,
        /// The share of the variance that is explained, if the targets vary.
        #[serde(skip_serializing_if = "Option::is_none")]
        r_squared: Option<f64>,
        /// Of conformal intervals.
        #[serde(flatten)]
        coverage: Option<Coverage>,
    },
}

/// How much probability the true classes got.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Likelihood {
    /// The mean of −ln(the true class's probability), with probabilities kept above 2⁻⁵².
    pub log_loss: f64,
    /// That of always answering the classes' shares of these rows.
    pub baseline_log_loss: f64,
}

/// How well the class to find is ranked above the rest. Without such a class, each figure is the
/// mean over the model's classes that have rows. Scores stand in for absent probabilities.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Ranking {
    /// The chance that a row of the class outranks another row, with a tie counted as half.
    pub auc: f64,
    /// The mean, over the rows of the class, of the precision at each one's score.
    pub average_precision: f64,
    /// That of a constant, which is the class's share of the rows.
    pub baseline_average_precision: f64,
}

/// How conformal sets or intervals fared.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Coverage {
    /// The share of them that miss the truth.
    pub miss_rate: f64,
    /// The mean number of classes in a set, or the mean width of an interval, which may be infinite.
    pub mean_size: f64,
}

/// How a model that abstains fared.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Answering {
    /// The share of the rows that get an answer.
    pub answered: f64,
    /// The share of those that are wrong, or `null` in the serde form if there are none.
    pub answered_error: Option<f64>,
}

/// How one class fared.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ClassScore {
    /// The class.
    pub name: String,
    /// How many rows belong to it.
    pub rows: usize,
    /// How many rows were predicted as it.
    pub predicted: usize,
    /// How many rows are both.
    pub found: usize,
    /// `found` over `predicted`. It is `null` in the serde form if no row was predicted so.
    pub precision: Option<f64>,
    /// `found` over `rows`, or `null` if it has none.
    pub recall: Option<f64>,
}

/// How often each true class was predicted as each class.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Confusion {
    /// The model's classes, and then those that training never saw.
    pub names: Arc<[String]>,
    /// How many of them are the model's, and so can be predicted.
    pub n_classes: usize,
    /// By the places of the true and of the predicted class among the names.
    pub counts: metrics::Confusion,
}

impl Quality {
    /// The error rate or the RMSE, and then the best constant's.
    pub fn loss_and_baseline(&self) -> (f64, f64) {
        match *self {
            Self::Classes { error: loss, baseline, .. }
            | Self::Numbers { rmse: loss, baseline, .. } => (loss, baseline),
        }
    }

    /// How the class to find fared, if there is one.
    pub fn of_positive(&self) -> Option<&ClassScore> {
        let Self::Classes { positive: Some(name), per_class, .. } = self else { return None };
        per_class.iter().find(|class| class.name == *name)
    }

    /// Of `rows`, of which there must be one.
    pub(crate) fn of(outputs: &Outputs, rows: &[usize]) -> Result<Self> {
        match outputs {
            Outputs::Classes(outputs) => Self::of_classes(outputs, rows),
            Outputs::Numbers(outputs) => Self::of_numbers(outputs, rows),
        }
    }

    fn of_classes(outputs: &Labelled, rows: &[usize]) -> Result<Self> {
        let Labelled { names, n_classes, positive, .. } = outputs;
        let (truth, predicted) = (picked(&outputs.truth, rows), picked(&outputs.predicted, rows));
        let counts = metrics::Confusion::new(&truth, &predicted)?;
        let share = |class| counts.actual(class) as f64 / rows.len() as f64;
        let present = Vec::from_iter(counts.classes().filter(|&class| share(class) > 0.0));
        let commonest = present.iter().copied().rev().max_by_key(|&it| counts.actual(it));
        let commonest = commonest.unwrap_or_default();

        let likelihood = outputs.probabilities().map(|all| {
            let own = |&row: &usize| all.get((row, outputs.truth[row])).copied().unwrap_or(0.0);
            let entropy = present.iter().map(|&it| share(it) * metrics::surprise(share(it)));
            Likelihood {
                log_loss: mean(rows.iter().map(own).map(metrics::surprise)),
                baseline_log_loss: entropy.sum(),
            }
        });
        let ranked = positive.as_ref().map_or(&present[..], std::slice::from_ref);
        let areas = Vec::from_iter(ranked.iter().filter_map(|&class| {
            outputs.roc(class, rows).map(|roc| [roc.area(), roc.average_precision(), share(class)])
        }));
        let ranking = (!areas.is_empty()).then(|| {
            let [auc, average_precision, baseline_average_precision] =
                [0, 1, 2].map(|figure| mean(areas.iter().map(|all| all[figure])));
            Ranking { auc, average_precision, baseline_average_precision }
        });
        let coverage = outputs.sets.as_ref().map(|sets| Coverage {
            miss_rate: mean(rows.iter().map(|&row| f64::from(!sets[row].0))),
            mean_size: mean(rows.iter().map(|&row| sets[row].1 as f64)),
        });
        let answering = outputs.is_answered.as_ref().map(|is_answered| {
            let given = Vec::from_iter(rows.iter().copied().filter(|&row| is_answered[row]));
            let wrong =
                given.iter().map(|&row| f64::from(outputs.predicted[row] != outputs.truth[row]));
            Answering {
                answered: given.len() as f64 / rows.len() as f64,
                answered_error: (!given.is_empty()).then(|| mean(wrong)),
            }
        });
        let listed = std::collections::BTreeSet::from_iter(counts.classes().chain(*positive));
        let per_class = listed.into_iter().map(|class| ClassScore {
            name: names[class].clone(),
            rows: counts.actual(class),
            predicted: counts.predicted(class),
            found: counts.count(class, class),
            precision: counts.precision(class),
            recall: counts.recall(class),
        });
        Ok(Self::Classes {
            error: metrics::error_rate(&truth, &predicted)?,
            baseline: (rows.len() - counts.actual(commonest)) as f64 / rows.len() as f64,
            baseline_class: names[commonest].clone(),
            mistakes: metrics::mistakes(&truth, &predicted)?,
            balanced_accuracy: counts.balanced_accuracy(),
            macro_f1: counts.macro_f1(),
            positive: positive.map(|class| names[class].clone()),
            likelihood,
            ranking,
            coverage,
            answering,
            per_class: per_class.collect(),
            confusion: Confusion { names: names.clone(), n_classes: *n_classes, counts },
        })
    }

    fn of_numbers(outputs: &Measured, rows: &[usize]) -> Result<Self> {
        let (truth, predicted) = (picked(&outputs.truth, rows), picked(&outputs.predicted, rows));
        let pairs = || truth.iter().zip(&predicted);
        let (rmse, always) =
            (metrics::root_mean_squared_error(&truth, &predicted)?, |it| vec![it; rows.len()]);
        let median = *truth.clone().select_nth_unstable_by(rows.len() / 2, f64::total_cmp).1;
        // Measured from the median, the mean of equal targets is exactly their value.
        let centre = median + mean(truth.iter().map(|target| target - median));
        let coverage =
            outputs.intervals.as_ref().map(|ends| Coverage {
                miss_rate: mean(rows.iter().map(|&row| {
                    f64::from(!(ends[row].0..=ends[row].1).contains(&outputs.truth[row]))
                })),
                mean_size: mean(rows.iter().map(|&row| ends[row].1 - ends[row].0)),
            });
        Ok(Self::Numbers {
            rmse,
            baseline: metrics::root_mean_squared_error(&truth, &always(centre))?,
            mae: metrics::mean_absolute_error(&truth, &predicted)?,
            baseline_mae: metrics::mean_absolute_error(&truth, &always(median))?,
            bias: mean(pairs().map(|(target, predicted)| predicted - target)),
            r_squared: metrics::r_squared(&truth, &predicted).ok(),
            coverage,
        })
    }
}

pub(crate) fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}
