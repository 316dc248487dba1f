//! What [`Auto`](crate::Auto) fits.

use learnable_core::prelude::*;
use learnable_core::program::{Builder, Outcome, Table};
use learnable_core::{Summary, best_classes, softmax};
use serde::{Deserialize, Serialize};

use crate::Leaderboard;
use crate::blend::Blend;
use crate::engine::{Baseline, other_classes};

/// An [`Auto`](crate::Auto) fitted to classes. Its probabilities are calibrated on held-out rows.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct AutoClassifier(pub(crate) Blend);

/// An [`Auto`](crate::Auto) fitted to numbers. If no target was negative, no prediction is.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct AutoRegressor(pub(crate) Blend);

impl AutoClassifier {
    /// How each member fared.
    pub fn leaderboard(&self) -> &Leaderboard {
        &self.0.leaderboard
    }
}

impl AutoRegressor {
    /// How each member fared.
    pub fn leaderboard(&self) -> &Leaderboard {
        &self.0.leaderboard
    }
}

impl Classifier for AutoClassifier {
    fn n_classes(&self) -> usize {
        self.0.baseline.n_outputs()
    }

    fn predict(&self, features: &Features) -> Result<Vec<usize>> {
        Ok(best_classes(self.probabilities(features)?.view()))
    }
}

impl Probabilities for AutoClassifier {
    fn probabilities(&self, features: &Features) -> Result<Array2<f64>> {
        let Baseline::Shares(shares) = &self.0.baseline else {
            return Err(Error::damaged("its blend has no classes"));
        };
        let mut logits = self.0.outputs(features)?;
        let all = logits.as_slice_mut().expect("a new array");
        all.chunks_mut(shares.len()).for_each(|row| _ = softmax(row));
        Ok(logits)
    }
}

impl Scores for AutoClassifier {
    fn scores(&self, features: &Features) -> Result<Array2<f64>> {
        self.probabilities(features)
    }
}

impl Fitted for AutoClassifier {
    fn summary(&self) -> Summary {
        self.0.summary()
    }

    fn as_probabilities(&self) -> Option<&dyn Probabilities> {
        Some(self)
    }

    fn lower(&self, builder: &mut Builder, rows: &Table) -> Result<Outcome> {
        let logits = self.0.lower(builder, rows)?;
        let probabilities = builder.softmax(logits);
        Ok(Outcome::Classes { scores: probabilities, probabilities: Some(probabilities) })
    }
}

impl Regressor for AutoRegressor {
    fn predict(&self, features: &Features) -> Result<Vec<f64>> {
        Ok(self.0.outputs(features)?.column(0).to_vec())
    }
}

impl Fitted for AutoRegressor {
    fn summary(&self) -> Summary {
        self.0.summary()
    }

    fn lower(&self, builder: &mut Builder, rows: &Table) -> Result<Outcome> {
        let number = self.0.lower(builder, rows)?;
        (number.width() == 1).then_some(Outcome::Number(number)).ok_or_else(other_classes)
    }
}
