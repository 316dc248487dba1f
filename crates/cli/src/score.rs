//! Scores a model on rows whose targets are known.

use std::collections::BTreeSet;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use learnable_core::{Classes, Features, Regressor, listed};
use learnable_model::Model;
use learnable_report::{Plot, drawing};
use learnable_selection::metrics;
use serde::Serialize;

use crate::input::{Rows, Source, Targets, warn_of_new_levels};
use crate::output::{self, Lines, rounded};

/// With more classes, a confusion matrix fits no screen.
pub(crate) const MOST_SHOWN: usize = 50;

/// Rows and their true targets.
pub(crate) struct TestSet {
    features: Features,
    truth: Truth,
    source: Source,
}

enum Truth {
    Labels(Vec<String>),
    Numbers(Vec<f64>),
}

#[derive(Serialize)]
pub(crate) struct Score {
    rows: usize,
    #[serde(flatten)]
    quality: Quality,
    predict_seconds: f64,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Quality {
    Classes {
        error: f64,
        mistakes: usize,
        balanced_accuracy: f64,
        macro_f1: f64,
        #[serde(skip)]
        confusion: Confusion,
    },
    Numbers {
        rmse: f64,
        mae: f64,
        #[serde(skip_serializing_if = "Option::is_none")]
        r_squared: Option<f64>,
        /// The true and the predicted values.
        #[serde(skip)]
        points: [Vec<f64>; 2],
    },
}

/// How often each true class was predicted as each class.
pub(crate) struct Confusion {
    /// The first `n_classes` can be predicted.
    pub(crate) names: Vec<String>,
    pub(crate) n_classes: usize,
    pub(crate) counts: metrics::Confusion,
}

impl TestSet {
    /// The rows that have a target. `classes` are those of training, if the model classifies.
    pub(crate) fn new((rows, targets): (Rows, Targets), classes: Option<&Classes>) -> Result<Self> {
        let source = rows.source().clone();
        let Some(classes) = classes else {
            let (features, numbers) = rows.with_known(&targets, targets.numbers()?)?;
            return Ok(Self { features, truth: Truth::Numbers(numbers), source });
        };
        let (features, given) = rows.with_known(&targets, targets.labels_like(classes)?)?;
        ensure!(
            classes.labels(&given).iter().any(Option::is_some),
            "{source}: no label is one that training saw; the file has {}, and the model {}",
            listed(BTreeSet::from_iter(&given)),
            listed(classes.names())
        );
        Ok(Self { features, truth: Truth::Labels(given), source })
    }

    /// Refuses, before any long work, rows whose score will be too large to draw.
    pub(crate) fn require_picture(&self, classes: Option<&Classes>) -> Result<()> {
        if let (Truth::Labels(given), Some(classes)) = (&self.truth, classes) {
            let (_, names) = encode(given, classes);
            ensure!(names.len() <= MOST_SHOWN, "--plot shows at most {MOST_SHOWN} classes");
        }
        Ok(())
    }

    pub(crate) fn score(self, model: &Model) -> Result<Score> {
        warn_of_new_levels(&self.features, model.inputs(), &self.source);
        let start = Instant::now();
        let (quality, elapsed) = match self.truth {
            Truth::Labels(given) => {
                let (classifier, classes) = model.as_labeller().context("this is no classifier")?;
                let predicted = classifier.predict(&self.features)?;
                let elapsed = start.elapsed();
                let (labels, names) = encode(&given, classes);
                warn_of_strangers(&labels, &names, classes, &self.source);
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
                let regressor = model.as_regressor().context("this is no regressor")?;
                let predicted = regressor.predict(&self.features)?;
                let elapsed = start.elapsed();
                let quality = Quality::Numbers {
                    rmse: metrics::root_mean_squared_error(&truth, &predicted)?,
                    mae: metrics::mean_absolute_error(&truth, &predicted)?,
                    r_squared: metrics::r_squared(&truth, &predicted).ok(),
                    points: [truth, predicted],
                };
                (quality, elapsed)
            }
        };
        Ok(Score { rows: self.features.n_rows(), quality, predict_seconds: elapsed.as_secs_f64() })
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

fn warn_of_strangers(labels: &[usize], names: &[String], classes: &Classes, source: &Source) {
    let strangers = labels.iter().filter(|&&label| label >= classes.len()).count();
    if strangers > 0 {
        let (found, known) = (listed(&names[classes.len()..]), listed(classes.names()));
        output::warning(format_args!(
            "{source}: training never saw {found}, only {known}; {strangers} of {} rows count as \
             wrong for it",
            labels.len()
        ));
    }
}

impl Score {
    pub(crate) fn confusion(&self) -> Option<&Confusion> {
        match &self.quality {
            Quality::Classes { confusion, .. } => Some(confusion),
            Quality::Numbers { .. } => None,
        }
    }

    /// The confusion matrix, or the predictions against the truth, as SVG.
    pub(crate) fn picture(&self) -> Result<String> {
        const MOST_POINTS: usize = 5000;
        match &self.quality {
            Quality::Classes { confusion: Confusion { names, n_classes, counts }, .. } => {
                let (title, count) =
                    ("True classes in rows, predicted in columns", |a, b| counts.count(a, b));
                Ok(drawing::matrix(title, names, &names[..*n_classes], count))
            }
            Quality::Numbers { points, .. } => {
                let step = self.rows.div_ceil(MOST_POINTS);
                let [x, y] =
                    points.each_ref().map(|all| Vec::from_iter(all.iter().copied().step_by(step)));
                let ends = [f64::min, f64::max].map(|pick| x.iter().copied().fold(x[0], pick));
                Ok(Plot::new("Test rows", "true", "predicted")
                    .points("", x, y)
                    .dashed("", ends, ends)
                    .svg())
            }
        }
    }

    /// The lines of a summary.
    pub(crate) fn lines(&self) -> Lines {
        let mut lines = vec![("test rows", self.rows.to_string())];
        match self.quality {
            Quality::Classes { error, mistakes, .. } => {
                lines.push(("test error", format!("{:.2}% ({mistakes} wrong)", 100.0 * error)));
            }
            Quality::Numbers { rmse, mae, r_squared, .. } => {
                lines.extend([("test RMSE", rounded(rmse)), ("test MAE", rounded(mae))]);
                lines.extend(r_squared.map(|share| ("test R²", rounded(share))));
            }
        }
        lines.push(("predict time", format!("{:.3} s", self.predict_seconds)));
        lines
    }
}
