//! Intervals round a regressor's predictions.

use learnable_core::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Spread, accessors, stored_reach};

/// A regressor that answers with intervals.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PredictionIntervals<M> {
    pub(super) model: M,
    #[serde(deserialize_with = "stored_reach")]
    pub(super) reach: f64,
    #[serde(default)]
    pub(super) spread: Spread,
}

impl<M> PredictionIntervals<M> {
    /// How the width varies from row to row.
    pub fn spread(&self) -> &Spread {
        &self.spread
    }
}

impl<M: Regressor> PredictionIntervals<M> {
    /// The lower and upper end for each row, both included.
    pub fn predict(&self, features: &Features) -> Result<Vec<(f64, f64)>> {
        self.spread.intervals(features, &self.model.predict(features)?, self.reach)
    }
}

accessors!(
    PredictionIntervals,
    "Half of an interval's width, in units of its row's spread; perhaps infinite."
);
