//! Pass rules. Each gives both its words and its judgement, so the two cannot drift apart.

use std::fmt;

use crate::figures::{in_full, list};

#[derive(Clone, Debug)]
pub(crate) enum Rule {
    Equals(Vec<f64>),
    Within { tolerance: f64, of: Vec<f64> },
    WithinPercent { percent: f64, of: Vec<f64> },
    Above(f64),
    AtLeast(f64),
    Below(f64),
    AtMost(f64),
    Rises,
    Falls,
    Stated { words: String, holds: bool },
}

impl Rule {
    /// `None` if the rule does not apply to this many figures.
    pub(crate) fn judge(&self, measured: &[f64]) -> Option<bool> {
        let each = |holds: &dyn Fn(f64) -> bool| {
            (!measured.is_empty()).then(|| measured.iter().all(|&figure| holds(figure)))
        };
        let near = |targets: &[f64], allowed: &dyn Fn(f64) -> f64| {
            // 4.9 − 4.7 exceeds 0.2 in binary, which must not decide a verdict.
            let close = |(a, &b): (&f64, &f64)| (a - b).abs() <= allowed(b) * (1.0 + 1e-9);
            let comparable = !measured.is_empty() && measured.len() == targets.len();
            comparable.then(|| measured.iter().zip(targets).all(close))
        };
        let steps = |holds: fn(&f64, &f64) -> bool| {
            (measured.len() > 1).then(|| measured.is_sorted_by(holds))
        };
        match self {
            Self::Equals(targets) => near(targets, &|_| 0.0),
            Self::Within { tolerance, of } => near(of, &|_| *tolerance),
            Self::WithinPercent { percent, of } => near(of, &|to| to.abs() * percent / 100.0),
            Self::Above(limit) => each(&|figure| figure > *limit),
            Self::AtLeast(limit) => each(&|figure| figure >= *limit),
            Self::Below(limit) => each(&|figure| figure < *limit),
            Self::AtMost(limit) => each(&|figure| figure <= *limit),
            Self::Rises => steps(f64::lt),
            Self::Falls => steps(f64::gt),
            Self::Stated { holds, .. } => Some(*holds),
        }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Equals(targets) => write!(f, "exactly {}", list(targets, in_full)),
            Self::Within { tolerance, of } => {
                write!(f, "within {} of {}", in_full(*tolerance), list(of, in_full))
            }
            Self::WithinPercent { percent, of } => {
                write!(f, "within {}% of {}", in_full(*percent), list(of, in_full))
            }
            Self::Above(limit) => write!(f, "above {}", in_full(*limit)),
            Self::AtLeast(limit) => write!(f, "at least {}", in_full(*limit)),
            Self::Below(limit) => write!(f, "below {}", in_full(*limit)),
            Self::AtMost(limit) => write!(f, "at most {}", in_full(*limit)),
            Self::Rises => f.write_str("rises at every step"),
            Self::Falls => f.write_str("falls at every step"),
            Self::Stated { words, .. } => f.write_str(words),
        }
    }
}
