//! The measures by which splits are compared.

use learnable_core::prelude::*;
use learnable_core::setting::SettingType;
use serde::{Deserialize, Serialize};

/// What a split is chosen to maximise. Below, p holds the classes' shares of a node's weight.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, SettingType)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Criterion {
    /// CART's decrease of 1 − Σp² (Breiman, Friedman, Olshen and Stone, 1984).
    Gini,
    /// The decrease of −Σp log₂p: ID3's information gain (Quinlan, 1986).
    #[doc(alias = "ID3")]
    Entropy,
    /// Information gain over the entropy of the branches' weights. As in C4.5, each column's
    /// threshold is chosen by gain, and only columns of at least average gain compete by ratio.
    #[doc(alias = "C4.5")]
    #[serde(alias = "gain_ratio")]
    GainRatio,
    /// p_L·p_R·(Σ|p(j|L) − p(j|R)|)²/4, which favours splits into two even groups of classes.
    /// Nodes report their Gini impurity.
    Twoing,
    /// The decrease of the targets' variance, for regression.
    #[serde(alias = "squared_error")]
    SquaredError,
}

impl Criterion {
    /// The score of a split, from the weight of each class in each of its branches.
    ///
    /// ```
    /// use learnable_tree::Criterion;
    ///
    /// let one_bit = Criterion::Entropy.gain(&[[4.0, 0.0], [0.0, 4.0]])?;
    /// assert_eq!(one_bit, 1.0);
    /// # Ok::<(), learnable_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// Unless there are two or more branches (exactly two for twoing) of equal length and positive
    /// weight. Squared error does not apply to classes.
    pub fn gain(self, branches: &[impl AsRef<[f64]>]) -> Result<f64> {
        self.require_classification()?;
        let branches: Vec<&[f64]> = branches.iter().map(AsRef::as_ref).collect();
        let weights: Vec<f64> = branches.iter().map(|branch| branch.iter().sum()).collect();
        let total: f64 = weights.iter().sum();
        let sound = |branch: &&[f64]| {
            branch.len() == branches[0].len() && branch.iter().all(|&weight| weight >= 0.0)
        };
        if branches.len() < 2
            || !branches.iter().all(sound)
            || !total.is_finite()
            || weights.contains(&0.0)
        {
            return Err(Error::data(
                "a split needs two or more branches with a weight for each class, \
                 none negative and not all zero",
            ));
        }
        let share = |branch: usize, class: usize| branches[branch][class] / weights[branch];
        let classes = || 0..branches[0].len();
        if self == Self::Twoing {
            let [left, right] = weights[..] else {
                return Err(Error::data("twoing compares exactly two branches"));
            };
            let distance: f64 = classes().map(|j| (share(0, j) - share(1, j)).abs()).sum();
            return Ok((left / total) * (right / total) * distance * distance / 4.0);
        }
        let pooled =
            classes().map(|j| branches.iter().map(|branch| branch[j]).sum::<f64>() / total);
        let remaining = weights.iter().enumerate().map(|(branch, weight)| {
            weight / total * self.impurity(classes().map(|j| share(branch, j)))
        });
        let decrease = self.impurity(pooled) - remaining.sum::<f64>();
        Ok(match self {
            Self::GainRatio => decrease / entropy(weights.iter().map(|weight| weight / total)),
            _ => decrease,
        })
    }

    pub(crate) fn impurity(self, shares: impl Iterator<Item = f64>) -> f64 {
        match self {
            Self::Entropy | Self::GainRatio => entropy(shares),
            _ => shares.map(|share| share * (1.0 - share)).sum(),
        }
    }

    pub(crate) fn require_classification(self) -> Result<Self> {
        if self == Self::SquaredError {
            let expected = "gini, entropy, gain-ratio or twoing for classification";
            return Err(Error::setting("criterion", "squared-error", expected));
        }
        Ok(self)
    }
}

/// −Σp log₂p, where shares that rounding has left at or below zero count as zero.
pub(crate) fn entropy(shares: impl IntoIterator<Item = f64>) -> f64 {
    shares.into_iter().filter(|&p| p > 0.0).fold(0.0, |sum, p| sum - p * p.log2())
}
