//! The Tweedie laws, whose variance is φμᵖ, as losses of the score η = ln μ.

use learnable_core::prelude::*;
use learnable_core::setting::SettingType;
use serde::{Deserialize, Serialize};

/// The law of a target, given its mean μ.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, SettingType)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Family {
    /// Counts, or any targets from 0 up. The variance is μ.
    #[default]
    Poisson,
    /// Amounts above 0, whose deviation is in proportion to μ.
    Gamma,
    /// Amounts that are often 0. The variance is in proportion to μ to the `power`.
    Tweedie,
}

/// p, from 1 to 2.
#[derive(Clone, Copy)]
pub(super) struct Power(pub(super) f64);

/// A row's loss and its derivatives by the score.
pub(super) struct Terms {
    /// Half the deviance, but for a term of the target alone.
    pub(super) loss: f64,
    pub(super) slope: f64,
    pub(super) curvature: f64,
    /// The curvature's mean over targets, μ²⁻ᵖ.
    pub(super) information: f64,
    /// What the slope is less than that: the target times μ¹⁻ᵖ.
    pub(super) falling: f64,
}

impl Power {
    #[inline]
    pub(super) fn terms(self, target: f64, score: f64) -> Terms {
        let p = self.0;
        let rising = if p == 2.0 { 1.0 } else { ((2.0 - p) * score).exp() };
        let falling =
            target * if p == 1.0 || target == 0.0 { 1.0 } else { ((1.0 - p) * score).exp() };
        let loss = if p == 2.0 { score } else { rising / (2.0 - p) }
            + if p == 1.0 { -target * score } else { falling / (p - 1.0) };
        let curvature = (2.0 - p) * rising + (p - 1.0) * falling;
        Terms { loss, slope: rising - falling, curvature, information: rising, falling }
    }

    /// Twice the `loss`'s excess over that of a mean equal to the target.
    pub(super) fn deviance(self, target: f64, loss: f64) -> f64 {
        let least = if target == 0.0 { 0.0 } else { self.terms(target, target.ln()).loss };
        2.0 * (loss - least).max(0.0)
    }

    pub(super) fn require_possible(self, sample: &Sample<f64>) -> Result<()> {
        let mut counted = sample.targets().iter().zip(0..).filter(|it| sample.weight(it.1) > 0.0);
        let impossible = counted.clone().find(|it| *it.0 < 0.0 || (*it.0 == 0.0 && self.0 == 2.0));
        match impossible {
            Some((&0.0, row)) => Err(Error::data(format!(
                "the target of row {row} is 0, but gamma targets are above 0; for amounts that may \
                 be 0, use the family `tweedie` with a `power` below 2"
            ))),
            Some((target, row)) => Err(Error::data(format!(
                "the target of row {row} is {target}, but this model is for counts and amounts, \
                 which are not negative; use ridge regression or the lasso"
            ))),
            None if counted.all(|it| *it.0 == 0.0) => {
                Err(Error::data("every target is 0, and a mean of 0 has no logarithm to fit"))
            }
            None => Ok(()),
        }
    }
}
