//! When kernel values are computed in `f32`.

use learnable_core::{Error, Features, Result, Storage};
use serde::{Deserialize, Serialize};

/// With fewer values than this, `f32` saves no time worth its digits.
const WORTH_SINGLE: usize = 1 << 12;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Precision {
    Single,
    Double,
    /// `f32`, but `f64` for rows whose |K(x, x)| is above this.
    SingleUpTo(f64),
}

impl Precision {
    pub(crate) fn for_training(features: &Features) -> Self {
        let is_large = features.n_rows().saturating_mul(features.n_features()) >= WORTH_SINGLE;
        if is_large { Self::Single.for_rows(features) } else { Self::Double }
    }

    /// This precision, unless `features` have more digits.
    pub(crate) fn for_rows(self, features: &Features) -> Self {
        if features.storage() == Storage::F32 { self } else { Self::Double }
    }

    /// Does the work in this precision, and again in `f64` if `f32` overflows or is too coarse.
    pub(crate) fn run<R>(
        self,
        single: impl FnOnce() -> Result<R>,
        double: impl FnOnce() -> Result<R>,
    ) -> Result<(R, Self)> {
        match (self != Self::Double).then(single) {
            None | Some(Err(Error::Numerical(_))) => Ok((double()?, Self::Double)),
            Some(outcome) => Ok((outcome?, self)),
        }
    }
}
