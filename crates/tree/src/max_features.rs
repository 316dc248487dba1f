//! The `max_features` setting.

use learnable_core::prelude::*;
use serde::{Deserialize, Serialize};

/// How many of the d columns each node draws at random to choose its split from.
///
/// If none of them can split the node, it goes on drawing until one can. The serde form is
/// `"all"`, `"sqrt"`, `"log2"`, a whole number for a count, or a fraction for a share.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", expecting = "`all`, `sqrt`, `log2`, a count or a fraction")]
#[non_exhaustive]
pub enum MaxFeatures {
    /// Every column.
    #[default]
    All,
    /// ⌊√d⌋.
    Sqrt,
    /// ⌊log₂d⌋, and at least one.
    Log2,
    /// This many, or all if there are fewer.
    #[serde(untagged)]
    Count(usize),
    /// This share of them, rounded down, and at least one.
    #[serde(untagged)]
    Share(f64),
}

impl From<usize> for MaxFeatures {
    fn from(count: usize) -> Self {
        Self::Count(count)
    }
}

impl MaxFeatures {
    pub(crate) fn among(self, n_features: usize) -> Result<usize> {
        let count = match self {
            Self::All => n_features,
            Self::Sqrt => n_features.isqrt(),
            Self::Log2 => n_features.ilog2() as usize,
            Self::Count(count) => learnable_core::setting::at_least("max_features", count, 1)?,
            Self::Share(share) if share > 0.0 && share <= 1.0 => {
                (share * n_features as f64) as usize
            }
            Self::Share(share) => {
                return Err(Error::setting("max_features", share, "a count, or a share in (0, 1]"));
            }
        };
        Ok(count.clamp(1, n_features))
    }
}
