//! The exact Shapley values of gradient boosting.

use learnable_core::prelude::*;
use learnable_core::{ScoreKind, Shapley, Shares};
use learnable_tree::internal::{Cover, Member, Reading, Term, tree_shares};

use super::model::{GradientBoostedClassifier, GradientBoostedRegressor, Link, Sum};

impl Sum {
    /// Those of one output, times `weight`.
    fn shares(
        &self,
        (output, weight): (usize, f64),
        features: &Features,
        sources: &[usize],
        n_columns: usize,
    ) -> Result<Shares> {
        let (reading, cover) = (Reading::Value, Cover::Rows);
        let trees = self.rounds().map(|round| round[output].nodes());
        let terms = Vec::from_iter(trees.map(|tree| Term { tree, reading, weight, cover }));
        let shares = tree_shares(&terms, &self.columns.align(features)?, sources, n_columns)?;
        Ok(Shares { base: shares.base + weight * self.start[output], ..shares })
    }
}

impl Shapley for GradientBoostedRegressor {
    fn score_kind(&self) -> ScoreKind {
        ScoreKind::Number
    }

    fn shares(
        &self,
        features: &Features,
        _: usize,
        sources: &[usize],
        n_columns: usize,
    ) -> Result<Shares> {
        let Shares { base, mut columns } =
            self.sum.shares((0, 1.0), features, sources, n_columns)?;
        // Those of the sum are stretched alike, so that they add up to the prediction.
        for mut row in columns.rows_mut() {
            let rise = row.sum();
            let stretch = match self.link {
                Link::Log if rise == 0.0 => base.exp(),
                Link::Log => base.exp() * rise.exp_m1() / rise,
                Link::FromZero if rise != 0.0 && base.min(base + rise) < 0.0 => {
                    (self.link.of(base + rise) - self.link.of(base)) / rise
                }
                _ => continue,
            };
            row *= stretch;
        }
        Ok(Shares { base: self.link.of(base), columns })
    }
}

impl Shapley for GradientBoostedClassifier {
    fn score_kind(&self) -> ScoreKind {
        if self.sum.start.len() < self.classes.len() {
            ScoreKind::LogOdds
        } else {
            ScoreKind::Logit
        }
    }

    fn shares(
        &self,
        features: &Features,
        class: usize,
        sources: &[usize],
        n_columns: usize,
    ) -> Result<Shares> {
        let absent = |_| Error::data(format!("training had no row of class {class}"));
        let output = match (self.classes.binary_search(&class).map_err(absent)?, self.score_kind())
        {
            // Of two classes only the second has an output, its log odds.
            (place, ScoreKind::LogOdds) => (0, if place == 0 { -1.0 } else { 1.0 }),
            (place, _) => (place, 1.0),
        };
        self.sum.shares(output, features, sources, n_columns)
    }
}
