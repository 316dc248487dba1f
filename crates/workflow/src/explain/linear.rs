//! The exact shares of a linear model: wⱼ (xⱼ − meanⱼ), summed over each column's features.

use learnable_core::prelude::*;
use learnable_core::{ScoreKind, Shares};

pub(super) struct Linear {
    /// A row for each class, or just one for a number or for the second of two classes.
    pub(super) weights: Array2<f64>,
    pub(super) intercepts: Array1<f64>,
    /// One row. `None` is the origin.
    pub(super) mean: Option<Features>,
}

impl Linear {
    pub(super) fn score_kind(&self, is_classifier: bool, has_probabilities: bool) -> ScoreKind {
        match (is_classifier, has_probabilities, self.weights.nrows()) {
            (false, ..) => ScoreKind::Number,
            (true, false, _) => ScoreKind::Margin,
            (true, true, 1) => ScoreKind::LogOdds,
            (true, true, _) => ScoreKind::Logit,
        }
    }

    /// As [`Shapley::shares`](learnable_core::Shapley::shares). A regressor has no `class`.
    pub(super) fn shares(
        &self,
        features: &Features,
        class: Option<usize>,
        sources: &[usize],
        n_columns: usize,
    ) -> Result<Shares> {
        let (output, sign) = match class {
            Some(class) if self.weights.nrows() > 1 => (class, 1.0),
            Some(0) => (0, -1.0),
            _ => (0, 1.0),
        };
        let weights = &self.weights.row(output) * sign;
        features.require_width(weights.len())?;
        let mut at_mean = Array1::<f64>::zeros(n_columns);
        if let Some(mean) = &self.mean {
            mean.require_width(weights.len())?;
            for (feature, value) in mean.rows()?.iter().take(1).flat_map(|row| row.entries()) {
                at_mean[sources[feature]] += weights[feature] * value;
            }
        }
        let mut columns = Array2::zeros((features.n_rows(), n_columns));
        for (row, mut shares) in features.rows()?.iter().zip(columns.rows_mut()) {
            row.entries().for_each(|(at, value)| shares[sources[at]] += weights[at] * value);
            shares -= &at_mean;
        }
        Ok(Shares { base: sign * self.intercepts[output] + at_mean.sum(), columns })
    }
}
