//! How clearly a vote is won.

use learnable_core::best_classes;
use learnable_core::ndarray::ArrayView1;
use learnable_core::prelude::*;

use super::Vote;
use crate::trainer::{mean, shares};

/// The moments of a vote's margins on some rows, and Breiman's bound from them (2001).
///
/// A member's *raw margin* is 1 if it votes for the true class, −1 if it votes for the wrong class
/// that gets the most votes, and 0 otherwise. Their weighted mean is the vote's margin.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct StrengthCorrelation {
    /// s, the mean margin.
    pub strength: f64,
    /// The variance of the margins.
    pub variance: f64,
    /// Breiman's ρ: that variance over the square of the members' mean raw-margin deviation.
    pub correlation: f64,
    /// The mean Pearson correlation of raw margins, over distinct members whose raw margins vary.
    pub pairwise_correlation: f64,
    /// ρ(1 − s²)/s², or ∞ unless s > 0. It bounds the error *on these rows*, and is no certificate.
    pub bound: f64,
}

impl<M: Classifier> Vote<M> {
    /// For each row, the true class's share of the vote less the largest other share (Schapire,
    /// Freund, Bartlett and Lee, 1998).
    ///
    /// # Errors
    /// If a member refuses the rows, or a label is not one of the vote's classes.
    pub fn margins(&self, sample: &Sample<usize>) -> Result<Vec<f64>> {
        self.require_known_labels(sample)?;
        Ok(margins(&self.scores(sample.features())?, 1.0, sample.targets()))
    }

    /// The [margins](Vote::margins) of the first member alone, of the first two, and so on.
    ///
    /// # Errors
    /// As [`Vote::margins`].
    pub fn staged_margins(&self, sample: &Sample<usize>) -> Result<Vec<Vec<f64>>> {
        self.require_known_labels(sample)?;
        let mut stages = Vec::new();
        self.tally(sample.features(), |votes, cast| {
            stages.push(margins(votes, cast, sample.targets()))
        })?;
        Ok(stages)
    }

    /// The weighted error rate of the first member alone, of the first two, and so on.
    ///
    /// # Errors
    /// If a member refuses the rows.
    pub fn staged_errors(&self, sample: &Sample<usize>) -> Result<Vec<f64>> {
        let (mut errors, shares) = (Vec::new(), shares(sample));
        self.tally(sample.features(), |votes, _| {
            let winners = best_classes(votes.view());
            errors.push(mean(&shares, |row| f64::from(winners[row] != sample.targets()[row])));
        })?;
        Ok(errors)
    }

    /// Breiman's strength and correlation. Use rows that no member was fitted on.
    ///
    /// # Errors
    /// As [`Vote::margins`].
    pub fn strength_correlation(&self, sample: &Sample<usize>) -> Result<StrengthCorrelation> {
        self.require_known_labels(sample)?;
        let (truth, shares, total) = (sample.targets(), shares(sample), self.total_weight());
        // The theorem is about members that each predict one class.
        let mut votes = Array2::zeros((truth.len(), self.n_classes()));
        self.for_each_ballot(sample.features(), |member, labels| {
            labels
                .iter()
                .enumerate()
                .for_each(|(row, &it)| votes[(row, it)] += self.weights[member]);
        })?;
        votes /= total;
        let rivals: Vec<_> = votes.outer_iter().zip(truth).map(|(row, &y)| rival(row, y)).collect();
        let moments = |values: &[f64]| {
            let centre = mean(&shares, |row| values[row]);
            (centre, mean(&shares, |row| (values[row] - centre).powi(2)))
        };

        // Summing standardised raw margins gives every pair's correlation in one pass.
        let mut standardised = vec![0.0; truth.len()];
        let (mut mean_deviation, mut varying, mut self_pairs) = (0.0, 0.0, 0.0);
        self.for_each_ballot(sample.features(), |member, labels| {
            let raw = |row: usize| {
                f64::from(labels[row] == truth[row]) - f64::from(Some(labels[row]) == rivals[row])
            };
            let raw: Vec<_> = (0..truth.len()).map(raw).collect();
            let ((centre, variance), say) = (moments(&raw), self.weights[member] / total);
            if variance > f64::EPSILON {
                let deviation = variance.sqrt();
                standardised
                    .iter_mut()
                    .zip(raw)
                    .for_each(|(sum, r)| *sum += say * (r - centre) / deviation);
                mean_deviation += say * deviation;
                varying += say;
                self_pairs += say * say;
            }
        })?;

        let ratio = |above: f64, below: f64| if below > 0.0 { above / below } else { 0.0 };
        let (strength, variance) = moments(&margins(&votes, 1.0, truth));
        let correlation = ratio(variance, mean_deviation * mean_deviation);
        let all_pairs = mean(&shares, |row| standardised[row].powi(2));
        Ok(StrengthCorrelation {
            strength,
            variance,
            correlation,
            pairwise_correlation: ratio(all_pairs - self_pairs, varying * varying - self_pairs),
            bound: if strength > 0.0 {
                correlation * (strength.powi(-2) - 1.0)
            } else {
                f64::INFINITY
            },
        })
    }

    fn require_known_labels(&self, sample: &Sample<usize>) -> Result<()> {
        let n_classes = self.n_classes();
        match sample.targets().iter().position(|&label| label >= n_classes) {
            Some(row) => Err(Error::data(format!(
                "the label of row {row} is not one of the vote's {n_classes} classes"
            ))),
            None => Ok(()),
        }
    }
}

/// The wrong class with the most votes. Ties go to the lowest.
fn rival(votes: ArrayView1<'_, f64>, truth: usize) -> Option<usize> {
    (0..votes.len())
        .rev()
        .filter(|&class| class != truth)
        .max_by(|&a, &b| votes[a].total_cmp(&votes[b]))
}

fn margins(votes: &Array2<f64>, cast: f64, truth: &[usize]) -> Vec<f64> {
    let margin = |(votes, &truth): (ArrayView1<'_, f64>, &usize)| {
        let lead = votes[truth] - rival(votes, truth).map_or(0.0, |class| votes[class]);
        if cast > 0.0 { lead / cast } else { 0.0 }
    };
    votes.outer_iter().zip(truth).map(margin).collect()
}
