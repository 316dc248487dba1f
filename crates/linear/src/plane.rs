//! What the linear regressors share.

use learnable_core::prelude::*;
use learnable_core::{ColumnNames, Learned};
use ndarray::{ArrayView1, Axis};
use serde::{Deserialize, Serialize};

use crate::affine::Affine;

/// An affine map with one output.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Affine")]
pub(crate) struct Plane(Affine);

impl TryFrom<Affine> for Plane {
    type Error = Error;

    fn try_from(map: Affine) -> Result<Self> {
        if map.n_outputs() == 1 {
            Ok(Self(map))
        } else {
            Err(Error::damaged("it has several outputs"))
        }
    }
}

impl Plane {
    pub(crate) fn new(weights: Array1<f64>, intercept: f64, names: ColumnNames) -> Result<Self> {
        Affine::new(weights.insert_axis(Axis(0)), array![intercept], names).map(Self)
    }

    pub(crate) fn map(&self) -> &Affine {
        &self.0
    }

    pub(crate) fn weights(&self) -> ArrayView1<'_, f64> {
        self.0.weights().index_axis_move(Axis(0), 0)
    }

    pub(crate) fn intercept(&self) -> f64 {
        self.0.intercepts()[0]
    }

    pub(crate) fn coefficients(&self) -> Learned {
        self.0.coefficients()
    }

    pub(crate) fn predict(&self, features: &Features) -> Result<Vec<f64>> {
        Ok(self.0.apply(features)?.into_iter().collect())
    }
}

/// Makes a regressor of a model with the field `plane`.
macro_rules! linear_regressor {
    ($model:ty) => {
        impl $model {
            /// One weight for each feature.
            pub fn weights(&self) -> ndarray::ArrayView1<'_, f64> {
                self.plane.weights()
            }

            /// The prediction at the origin.
            pub fn intercept(&self) -> f64 {
                self.plane.intercept()
            }
        }

        impl Regressor for $model {
            fn predict(&self, features: &Features) -> Result<Vec<f64>> {
                self.plane.predict(features)
            }
        }
    };
}

pub(crate) use linear_regressor;
