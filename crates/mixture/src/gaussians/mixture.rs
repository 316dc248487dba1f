//! A weighted sum of normal distributions, and its E-step.

use learnable_core::prelude::*;
use learnable_core::{ColumnNames, best_classes};
use learnable_linalg::pairwise::{Strip, TILE};
use learnable_linalg::vector::{Arithmetic, vectorized};
use serde::{Deserialize, Serialize};

use super::tile::Tile;
use super::{Gaussians, Moments, Tiles};

/// Normal components with weights. It predicts each row's most probable component.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Parts")]
pub struct Mixture(Parts);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Parts {
    log_weights: Array1<f64>,
    components: Gaussians,
}

impl TryFrom<Parts> for Mixture {
    type Error = Error;

    fn try_from(parts: Parts) -> Result<Self> {
        let fits = parts.log_weights.len() == parts.components.n_components();
        if fits && parts.log_weights.iter().all(|weight| weight.is_finite()) {
            return Ok(Self(parts));
        }
        Err(Error::data("each component of a mixture needs one positive weight"))
    }
}

impl Mixture {
    /// Mixes `components` in proportion to `weights`.
    ///
    /// # Errors
    /// Unless there is one positive weight for each component.
    pub fn new(weights: &[f64], components: Gaussians) -> Result<Self> {
        let total = weights.iter().sum::<f64>().ln();
        Self::from_logs(weights.iter().map(|weight| weight.ln() - total).collect(), components)
    }

    /// The weights need not sum to 1.
    pub(crate) fn from_logs(log_weights: Array1<f64>, components: Gaussians) -> Result<Self> {
        Parts { log_weights, components }.try_into()
    }

    /// The same mixture, which finds its features in a table by the names of `sample`'s.
    pub(crate) fn fitted_on(self, sample: &Sample<()>) -> Self {
        let components = self.0.components.over(ColumnNames::of(sample.features()));
        Self(Parts { components, ..self.0 })
    }

    /// Each component's share.
    pub fn weights(&self) -> Array1<f64> {
        self.0.log_weights.exp()
    }

    /// The components.
    pub fn components(&self) -> &Gaussians {
        &self.0.components
    }

    /// The log-density at each row.
    ///
    /// # Errors
    /// If the rows have another width.
    pub fn log_densities(&self, features: &Features) -> Result<Vec<f64>> {
        Ok(self.posterior(features)?.1)
    }

    fn log_joint(&self, features: &Features) -> Result<Array2<f64>> {
        Ok(self.0.components.log_densities(features)? + &self.0.log_weights)
    }

    fn posterior(&self, features: &Features) -> Result<(Array2<f64>, Vec<f64>)> {
        let mut table = self.log_joint(features)?;
        let rows = table.outer_iter_mut().map(|row| row.into_slice().expect("row-major"));
        let log_densities = rows.map(learnable_core::softmax).collect();
        Ok((table, log_densities))
    }

    /// The E-step: the moments of each component's share of the rows, and the log-likelihood.
    pub(crate) fn expect(&self, tiles: &Tiles) -> (Moments, f64) {
        tiles.moments(self.0.components.means(), &|_, tile, scratch, shares| {
            vectorized(
                #[inline(always)]
                |arithmetic| {
                    self.0.components.measure(arithmetic, &tile.columns, scratch, shares);
                    self.share_out(arithmetic, tile, shares)
                },
            )
        })
    }

    /// Turns log-densities into weighted responsibilities, and returns the tile's log-likelihood.
    #[inline(always)]
    fn share_out(&self, arithmetic: Arithmetic, tile: &Tile, strips: &mut [Strip<f64>]) -> f64 {
        let (mut tops, mut sums) = ([f64::MIN; TILE], [0.0; TILE]);
        for (strip, log_weight) in strips.iter_mut().zip(&self.0.log_weights) {
            for (value, top) in strip.iter_mut().zip(&mut tops) {
                *value += log_weight;
                *top = if *value > *top { *value } else { *top };
            }
        }
        for strip in strips.iter_mut() {
            for lane in 0..TILE {
                strip[lane] = arithmetic.decay(strip[lane] - tops[lane]);
                sums[lane] += strip[lane];
            }
        }
        let mut scales = *tile.weights;
        scales.iter_mut().zip(&sums).for_each(|(scale, sum)| *scale /= sum);
        for strip in strips {
            strip.iter_mut().zip(&scales).for_each(|(value, scale)| *value *= scale);
        }
        (0..TILE).map(|lane| tile.weights[lane] * (tops[lane] + sums[lane].ln())).sum()
    }
}

impl Classifier for Mixture {
    fn n_classes(&self) -> usize {
        self.0.log_weights.len()
    }

    fn predict(&self, features: &Features) -> Result<Vec<usize>> {
        Ok(best_classes(self.log_joint(features)?.view()))
    }
}

impl Probabilities for Mixture {
    fn probabilities(&self, features: &Features) -> Result<Array2<f64>> {
        Ok(self.posterior(features)?.0)
    }
}

/// Lets a fitted model with a field `mixture` predict by it, and transform rows into their
/// probabilities.
macro_rules! predicts_by_its_mixture {
    ($model:ty) => {
        impl Classifier for $model {
            fn n_classes(&self) -> usize {
                self.mixture.n_classes()
            }

            fn predict(&self, features: &Features) -> Result<Vec<usize>> {
                self.mixture.predict(features)
            }
        }

        impl Probabilities for $model {
            fn probabilities(&self, features: &Features) -> Result<Array2<f64>> {
                self.mixture.probabilities(features)
            }
        }

        impl Transform for $model {
            fn transform(&self, features: &Features) -> Result<Features> {
                Features::new(self.probabilities(features)?)
            }
        }
    };
}

pub(crate) use predicts_by_its_mixture;
