//! When a search ends, and why.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The limits of a search. It ends at the first that it meets, and always has a cap.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Budget {
    pub(crate) evaluations: Option<usize>,
    pub(crate) generations: Option<usize>,
    pub(crate) target: Option<f64>,
    pub(crate) patience: Option<usize>,
}

impl Budget {
    /// At most this many evaluations. A generation that would exceed them is not begun.
    pub fn evaluations(most: usize) -> Self {
        Self { evaluations: Some(most), generations: None, target: None, patience: None }
    }

    /// At most this many generations, counting the first, random one.
    pub fn generations(most: usize) -> Self {
        Self { evaluations: None, generations: Some(most), target: None, patience: None }
    }

    /// Also ends once some value is this low.
    #[must_use]
    pub fn target(self, value: f64) -> Self {
        Self { target: Some(value), ..self }
    }

    /// Also ends after this many generations without a new best.
    #[must_use]
    pub fn patience(self, generations: usize) -> Self {
        Self { patience: Some(generations), ..self }
    }
}

/// Why a search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Stop {
    /// A value reached the target.
    Target,
    /// The evaluations are used up.
    Evaluations,
    /// The generations are used up.
    Generations,
    /// The best value stood still for too long.
    Stalled,
    /// The steps have become too small to tell candidates apart.
    Converged,
    /// The steps have overflowed; the function may have no minimum.
    Diverged,
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Target => "reached the target",
            Self::Evaluations => "used up its evaluations",
            Self::Generations => "used up its generations",
            Self::Stalled => "stopped improving",
            Self::Converged => "converged",
            Self::Diverged => "diverged",
        })
    }
}
