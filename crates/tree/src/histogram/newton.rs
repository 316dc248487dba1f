//! The settings of one tree of gradient boosting, and the tree that they give.

use serde::{Deserialize, Serialize};

use super::bins::Bins;
use crate::Structure;

/// Settings for one Newton step in the space of trees. The default is a full step without limits.
#[derive(Clone, Debug, PartialEq)]
pub struct Newton {
    /// The share of the Newton step that is taken.
    pub learning_rate: f64,
    /// The most leaves.
    pub max_leaf_nodes: usize,
    /// The most tests on the way to a leaf.
    pub max_depth: usize,
    /// The fewest drawn rows in a leaf.
    pub min_samples_leaf: usize,
    /// The penalty λ on the squares of the leaves' values.
    pub l2_regularization: f64,
    /// The most that a leaf adds to a score, or takes from it.
    pub longest_step: f64,
    /// The share of the rows that are drawn to choose the splits. All rows give the leaves' values.
    pub row_share: f64,
    /// The share of the columns that are drawn for the tree.
    pub column_share: f64,
    /// How many thresholds a node tries in a column, evenly spaced from a random start, if not all.
    pub n_thresholds: Option<usize>,
    /// Whether all nodes at one depth make the same test.
    pub is_symmetric: bool,
    /// For each column, or for none.
    pub slopes: Vec<Slope>,
}

impl Default for Newton {
    fn default() -> Self {
        Self {
            learning_rate: 1.0,
            max_leaf_nodes: usize::MAX,
            max_depth: usize::MAX,
            min_samples_leaf: 1,
            l2_regularization: 0.0,
            longest_step: f64::INFINITY,
            row_share: 1.0,
            column_share: 1.0,
            n_thresholds: None,
            is_symmetric: false,
            slopes: Vec::new(),
        }
    }
}

impl Newton {
    pub(super) fn slope(&self, bins: &Bins) -> Slope {
        self.slopes.get(bins.column as usize).copied().unwrap_or(Slope::Free)
    }
}

/// How a score may change as one number grows and all other cells stay.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slope {
    /// In any way.
    Free,
    /// It never falls.
    Rising,
    /// It never rises.
    Falling,
}

impl Slope {
    pub(super) fn allows(self, [left, right]: [f64; 2]) -> bool {
        match self {
            Self::Free => true,
            Self::Rising => left < right,
            Self::Falling => left > right,
        }
    }

    /// The ranges that all steps below two children must keep to, if they would take `steps` and
    /// their parent has this range.
    pub(super) fn part(self, [least, most]: [f64; 2], steps: [f64; 2]) -> [[f64; 2]; 2] {
        let middle = steps[0].clamp(least, most).midpoint(steps[1].clamp(least, most));
        match self {
            Self::Free => [[least, most]; 2],
            Self::Rising => [[least, middle], [middle, most]],
            Self::Falling => [[middle, most], [least, middle]],
        }
    }
}

/// A tree whose leaves hold steps to add to a score.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct NewtonTree(pub(crate) Structure);

impl NewtonTree {
    /// The number of columns that it was grown on.
    pub fn n_features(&self) -> usize {
        self.0.n_features()
    }

    /// Adds the gain of each split to the entry of its column.
    ///
    /// # Panics
    /// If `gains` is too short, as indexing does.
    pub fn add_gains(&self, gains: &mut [f64]) {
        self.0.add_decreases(gains, |_| 1.0);
    }
}
