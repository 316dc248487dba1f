//! The estimates of naive Bayes, from rows that may belong to several classes.

use learnable_core::prelude::*;
use learnable_core::{ColumnNames, Row, Rows};
use ndarray::{Axis, Zip};

use super::Law;

/// A variance below this share of the squared mean may be no more than rounding.
const FAINT: f64 = 1e-13;

pub(super) struct Shares<'a> {
    rows: Rows<'a>,
    pub(super) columns: ColumnNames,
    /// A row, a class, and the row's positive weight in it.
    shares: Vec<(usize, usize, f64)>,
    totals: Array1<f64>,
}

impl<'a> Shares<'a> {
    pub(super) fn new(
        features: &'a Features,
        n_classes: usize,
        shares: impl Iterator<Item = (usize, usize, f64)>,
        context: &Context,
    ) -> Result<Self> {
        // The model's tables, and those that fitting or predicting derives from them.
        let shape = (features.n_features(), 5 * n_classes);
        context.allow_table(shape, "naive Bayes", "use fewer features or classes")?;
        let shares: Vec<_> = shares.filter(|share| share.2 > 0.0).collect();
        let mut totals = Array1::zeros(n_classes);
        shares.iter().for_each(|&(_, class, weight)| totals[class] += weight);
        Ok(Self { rows: features.rows()?, columns: ColumnNames::of(features), shares, totals })
    }

    pub(super) fn priors(&self) -> Array1<f64> {
        &self.totals / self.totals.sum()
    }

    /// Features × classes: the weighted sums of `term` over the stored values.
    fn sums(&self, term: impl Fn((usize, usize), f64) -> f64) -> Array2<f64> {
        let mut sums = Array2::zeros((self.rows.n_features(), self.totals.len()));
        for &(row, class, weight) in &self.shares {
            self.rows.row(row).entries().for_each(|(column, value)| {
                sums[(column, class)] += weight * term((column, class), value);
            });
        }
        sums
    }

    pub(super) fn gaussian(&self, smoothing: f64) -> Law {
        let totals = self.totals.mapv(|total| if total > 0.0 { total } else { 1.0 });
        let means = self.sums(|_, value| value) / &totals;
        let unstored = &self.totals - self.sums(|_, _| 1.0);
        let squares = self.sums(|cell, value| (value - means[cell]).powi(2));
        let variances = (squares + unstored * &means * &means) / &totals;

        let (priors, mut constant, mut largest) = (self.priors(), Vec::new(), 0.0);
        for (column, (means, variances)) in
            means.outer_iter().zip(variances.outer_iter()).enumerate()
        {
            let mean = means.dot(&priors);
            let classes = Zip::from(means).and(variances).and(&priors);
            let variance =
                classes.fold(0.0, |sum, m, v, prior| sum + prior * (v + (m - mean).powi(2)));
            // The sums have rounding errors of their own, so the values decide.
            let is_constant =
                variance == 0.0 || (variance < FAINT * mean * mean && self.is_constant(column));
            constant.push(is_constant);
            largest = if is_constant { largest } else { variance.max(largest) };
        }
        let floor = smoothing * if largest > 0.0 { largest } else { 1.0 };
        let floors = self.totals.mapv(|total| if total > 0.0 { floor } else { 1.0 });
        Law::Gaussian { means, variances: variances + floors, constant }
    }

    fn is_constant(&self, column: usize) -> bool {
        let values = self.shares.iter().map(|share| self.rows.row(share.0).get(column));
        let least = values.clone().fold(f64::INFINITY, f64::min);
        self.rows.is_constant(least, values.fold(least, f64::max))
    }

    pub(super) fn multinomial(&self, alpha: f64) -> Result<Law> {
        self.shares.iter().try_for_each(|&(row, ..)| require_counts(row, self.rows.row(row)))?;
        let counts = self.sums(|_, value| value) + alpha;
        let log_totals = counts.sum_axis(Axis(0)).ln();
        Ok(Law::Multinomial { log_chances: counts.mapv_into(f64::ln) - log_totals })
    }

    pub(super) fn bernoulli(&self, alpha: f64, threshold: f64) -> Law {
        let unlike_zero = self.sums(|_, value| f64::from((value > threshold) != (0.0 > threshold)));
        let like_zero = &self.totals - &unlike_zero;
        let log_odds =
            (unlike_zero + alpha).mapv_into(f64::ln) - (like_zero + alpha).mapv_into(f64::ln);
        Law::Bernoulli { log_odds: if threshold < 0.0 { -log_odds } else { log_odds }, threshold }
    }
}

pub(super) fn require_counts(index: usize, row: Row<'_>) -> Result<()> {
    match row.entries().find(|&(_, value)| value < 0.0) {
        None => Ok(()),
        Some((column, value)) => Err(Error::data(format!(
            "row {index}, column {column} is {value}, but multinomial features are counts; \
             use the `gaussian` distribution, or do not standardise them"
        ))),
    }
}
