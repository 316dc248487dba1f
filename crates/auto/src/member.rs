//! The portfolio, and which rows each of its members suits.

use learnable_core::Storage;
use learnable_core::prelude::*;
use learnable_core::setting::SettingType;
use serde::{Deserialize, Serialize};

use crate::goal::Rows;
use crate::shaping::n_pieces;

/// Sparse rows that are wider than this are never made dense.
const NARROW: usize = 1000;
/// Wider sparse rows are boosted only up to so many features times trees in a round.
const MOST_BOOSTED: usize = 20_000;
/// On more rows a booster compares no settings, and a second one would cost more than it gains.
pub(crate) const MOST_RACED_ROWS: usize = 100_000;
/// The most cells that a member other than a booster is trained on.
const MOST_CELLS: usize = 20_000_000;

/// A kind of model that [`Auto`](crate::Auto) tries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, SettingType)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Member {
    /// Logistic or ridge regression.
    Linear,
    /// Gradient boosting with its defaults.
    Boosting,
    /// A sum of one broken line for each column.
    Additive,
    /// Kernel ridge regression, with a learned scale for each column.
    Kernel,
    /// Extremely randomised trees.
    ExtraTrees,
    /// Feed-forward networks.
    Network,
    /// Gradient boosting of best-first trees that try every threshold, on few columns each.
    PlainBoosting,
}

impl Member {
    /// All of them, in the order in which they are tried: under a budget, the last are left out.
    pub const ALL: [Self; 7] = [
        Self::Linear,
        Self::Boosting,
        Self::Additive,
        Self::PlainBoosting,
        Self::Kernel,
        Self::Network,
        Self::ExtraTrees,
    ];

    /// Its name in settings and on a leaderboard.
    pub fn name(self) -> &'static str {
        match self {
            Self::Linear => "linear",
            Self::Boosting => "boosting",
            Self::Additive => "additive",
            Self::Kernel => "kernel",
            Self::ExtraTrees => "extra-trees",
            Self::Network => "network",
            Self::PlainBoosting => "plain-boosting",
        }
    }

    pub(crate) fn is_booster(self) -> bool {
        matches!(self, Self::Boosting | Self::PlainBoosting)
    }

    pub(crate) fn is_of_trees(self) -> bool {
        self.is_booster() || self == Self::ExtraTrees
    }

    /// Why it is not tried on these training rows, if it is not.
    pub(crate) fn objection(self, rows: &Rows) -> Option<&'static str> {
        let features = rows.features();
        let trees_a_round = if rows.n_outputs() == 2 { 1 } else { rows.n_outputs() };
        match self {
            Self::Linear => None,
            Self::Boosting if features.n_features() * trees_a_round <= MOST_BOOSTED => None,
            Self::PlainBoosting if features.n_rows() > MOST_RACED_ROWS => Some("too many rows"),
            _ if is_wide(features) => Some("too many sparse features"),
            Self::Additive if n_pieces(features) < 2 => Some("too many columns"),
            _ => None,
        }
    }

    /// Of more rows it is given a sample, since its cost would outgrow its gain.
    pub(crate) fn most_rows(self, features: &Features) -> usize {
        let most = match self {
            _ if self.is_booster() || is_wide(features) => return usize::MAX,
            Self::Linear => 200_000,
            Self::Additive | Self::Network => 100_000,
            _ => 40_000,
        };
        most.min(MOST_CELLS / features.n_features()).max(2000)
    }

    /// How many models of different seeds are averaged in the end.
    pub(crate) fn copies(self) -> usize {
        match self {
            Self::Network | Self::ExtraTrees => 3,
            _ => 1,
        }
    }
}

pub(crate) fn is_wide(features: &Features) -> bool {
    features.storage() == Storage::Sparse && features.n_features() > NARROW
}
