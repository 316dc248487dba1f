//! The losses of gradient boosting. Each has the gradient "expected minus observed".

use learnable_core::softmax;

/// A row has one score, or under softmax one for each class. A class's target is its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Loss {
    Squared,
    Logistic,
    Softmax,
}

impl Loss {
    pub(super) fn for_classes(n_present: usize) -> Self {
        if n_present == 2 { Self::Logistic } else { Self::Softmax }
    }

    /// The most that one tree may move a score.
    ///
    /// A Newton step trusts the curvature where it starts. For a class of probability p it is about
    /// 1/p long, and along it the curvature grows by orders of magnitude. Within this limit, a round
    /// at a rate of up to 0.1 always lowers the loss, whatever the number of classes.
    pub(super) fn longest_step(self) -> f64 {
        if self == Self::Squared { f64::INFINITY } else { 2.0 }
    }

    /// Turns a row's scores into the mean, or the probabilities, that they stand for.
    #[inline]
    pub(super) fn expect(self, scores: &mut [f64]) {
        match self {
            Self::Squared => {}
            Self::Logistic => scores[0] = 1.0 / (1.0 + (-scores[0]).exp()),
            Self::Softmax => _ = softmax(scores),
        }
    }

    /// The same for `n_rows` rows at once, whose scores come output by output.
    pub(super) fn expect_by_output(self, scores: &mut [f64], n_rows: usize) {
        if self != Self::Softmax {
            return scores.chunks_mut(1).for_each(|row| self.expect(row));
        }
        let (mut tops, mut totals) = (vec![f64::NEG_INFINITY; n_rows], vec![0.0; n_rows]);
        for run in scores.chunks(n_rows) {
            tops.iter_mut().zip(run).for_each(|(top, &score)| *top = top.max(score));
        }
        for run in scores.chunks_mut(n_rows) {
            run.iter_mut().zip(&tops).for_each(|(score, top)| *score = (*score - top).exp());
            totals.iter_mut().zip(run).for_each(|(total, score)| *total += *score);
        }
        for run in scores.chunks_mut(n_rows) {
            run.iter_mut().zip(&totals).for_each(|(score, total)| *score /= total);
        }
    }

    /// The gradient and the Hessian's diagonal, for score number `output`.
    #[inline]
    pub(super) fn derivatives(self, expected: f64, target: f64, output: usize) -> [f64; 2] {
        match self {
            Self::Squared => [expected - target, 1.0],
            Self::Logistic => [expected - target, expected * (1.0 - expected)],
            Self::Softmax => {
                [expected - f64::from(target == output as f64), expected * (1.0 - expected)]
            }
        }
    }

    /// The weighted sum of the loss of some rows, whose `expected` values come output by output.
    pub(super) fn total(self, expected: &[f64], targets: &[f64], weights: &[f64]) -> f64 {
        let rows = expected.iter().zip(targets);
        match self {
            Self::Squared => rows.zip(weights).map(|((f, y), w)| w * (f - y).powi(2) / 2.0).sum(),
            Self::Logistic => surprise(rows.map(|(p, y)| 1.0 - (p - y).abs()), weights),
            Self::Softmax => {
                let chance = |(row, &y): (usize, &f64)| expected[y as usize * targets.len() + row];
                surprise(targets.iter().enumerate().map(chance), weights)
            }
        }
    }

    /// Half the squared error, or the negative log-likelihood.
    pub(super) fn value(self, expected: &[f64], target: f64) -> f64 {
        let likelihood = match self {
            Self::Squared => return (expected[0] - target).powi(2) / 2.0,
            Self::Logistic => 1.0 - (expected[0] - target).abs(),
            Self::Softmax => expected[target as usize],
        };
        -likelihood.max(f64::EPSILON).ln()
    }
}

/// −Σ w ln p. Chances of equal weight are multiplied first, which saves most of the logarithms.
fn surprise(chances: impl Iterator<Item = f64>, weights: &[f64]) -> f64 {
    // The product of two of these does not underflow.
    const LEAST: f64 = 1e-150;
    let (mut total, mut product, mut shared) = (0.0, 1.0_f64, 0.0);
    for (chance, &weight) in chances.zip(weights) {
        if weight != shared || product < LEAST {
            (total, product, shared) = (total - shared * product.ln(), 1.0, weight);
        }
        product *= chance.max(LEAST);
    }
    total - shared * product.ln()
}
