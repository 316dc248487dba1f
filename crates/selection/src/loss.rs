//! What cross-validation and searches minimise: a model's mean loss on a sample, under its weights.
//!
//! Any function or closure of the same shape is a [`Loss`] too.

use learnable_core::prelude::*;

use crate::metrics::{LEAST_PROBABILITY, Roc, surprise};

/// How badly a model `M` does on rows with targets `T`. Less is better.
pub trait Loss<M, T>: Fn(&M, &Sample<T>) -> Result<f64> + Send + Sync {}

impl<M, T, F: Fn(&M, &Sample<T>) -> Result<f64> + Send + Sync> Loss<M, T> for F {}

/// The share of rows that are predicted wrongly.
pub fn error_rate<M: Classifier>(model: &M, sample: &Sample<usize>) -> Result<f64> {
    let predicted = model.predict(sample.features())?;
    mean(sample, &predicted, |truth, predicted| f64::from(truth != predicted))
}

/// The mean of the classes' error rates, so that a rare class counts as much as a common one.
pub fn balanced_error<M: Classifier>(model: &M, sample: &Sample<usize>) -> Result<f64> {
    let totals = sample.class_totals();
    let share = |(row, &label): (usize, &usize)| match sample.weight(row) {
        0.0 => 0.0,
        weight => weight / totals[label],
    };
    let shares = sample.targets().iter().enumerate().map(share).collect();
    error_rate(model, &sample.clone().with_weights(shares)?)
}

/// The mean of −ln(the true class's probability), with probabilities kept above 2⁻⁵².
pub fn log_loss<M: Probabilities>(model: &M, sample: &Sample<usize>) -> Result<f64> {
    mean(sample, &true_shares(model, sample)?, |_, &share| surprise(share))
}

/// [`log_loss`], unless the model rules out some row's true class, as a pure leaf or a few
/// neighbours do. The true loss is then infinite, and any floor would decide the comparison. So each
/// probability p of K classes becomes (1 − ε)p + ε/K, at the ε that gives the least loss.
///
/// A model that is always certain thus has a loss that rises with its error rate.
pub fn blended_log_loss<M: Probabilities>(model: &M, sample: &Sample<usize>) -> Result<f64> {
    const HALVINGS: usize = 40;
    let (shares, even) = (true_shares(model, sample)?, 1.0 / model.n_classes() as f64);
    let blend = |share: f64, part: f64| share + part * (even - share);
    let mut part = 0.0;
    if mean(sample, &shares, |_, &share| f64::from(share < LEAST_PROBABILITY))? > 0.0 {
        // The loss is convex in ε, so its slope changes sign once.
        let (mut low, mut high) = (0.0_f64, 1.0);
        for _ in 0..HALVINGS {
            part = low.midpoint(high);
            let slope = mean(sample, &shares, |_, &share| (share - even) / blend(share, part))?;
            *if slope < 0.0 { &mut low } else { &mut high } = part;
        }
    }
    mean(sample, &shares, |_, &share| surprise(blend(share, part)))
}

/// The probability that `model` gives to each row's own class.
fn true_shares(model: &dyn Probabilities, sample: &Sample<usize>) -> Result<Vec<f64>> {
    let probabilities = model.probabilities(sample.features())?;
    crate::metrics::require_pairs(sample.n_rows(), probabilities.nrows())?;
    let rows = sample.targets().iter().enumerate();
    Ok(rows.map(|(row, &truth)| probabilities.get((row, truth)).copied().unwrap_or(0.0)).collect())
}

/// The area above the ROC curve of class 1, which is 1 − AUC. Row weights are refused.
pub fn ranking_error<M: Scores>(model: &M, sample: &Sample<usize>) -> Result<f64> {
    sample.refuse_weights("the ROC curve")?;
    let scores = model.scores(sample.features())?;
    if scores.ncols() != 2 {
        return Err(Error::unsupported("the ROC curve needs exactly two classes"));
    }
    let is_positive: Vec<_> = sample.targets().iter().map(|&label| label == 1).collect();
    Ok(1.0 - Roc::new(&is_positive, &(&scores.column(1) - &scores.column(0)).to_vec())?.area())
}

/// The mean of the squared differences.
pub fn squared_error<M: Regressor>(model: &M, sample: &Sample<f64>) -> Result<f64> {
    mean(sample, &model.predict(sample.features())?, |truth, value| (truth - value).powi(2))
}

/// The mean of the absolute differences.
pub fn absolute_error<M: Regressor>(model: &M, sample: &Sample<f64>) -> Result<f64> {
    mean(sample, &model.predict(sample.features())?, |truth, value| (truth - value).abs())
}

fn mean<T, P>(sample: &Sample<T>, outputs: &[P], loss: impl Fn(&T, &P) -> f64) -> Result<f64> {
    crate::metrics::require_pairs(sample.n_rows(), outputs.len())?;
    let (mut sum, mut total) = (0.0, 0.0);
    for row in (0..outputs.len()).filter(|&row| sample.weight(row) > 0.0) {
        sum += sample.weight(row) * loss(&sample.targets()[row], &outputs[row]);
        total += sample.weight(row);
    }
    Ok(sum / total)
}
