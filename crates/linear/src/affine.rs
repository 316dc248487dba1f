//! The map x ↦ Wx + b that every model here is made of.

use std::borrow::Cow;

use learnable_core::prelude::*;
use learnable_core::program::{Builder, Table, Value};
use learnable_core::{ColumnNames, Learned, Target};
use learnable_linalg::rows_product;
use learnable_linalg::running::affine;
use ndarray::{ArrayView1, ArrayView2};
use serde::{Deserialize, Serialize};

/// At least one output, at least one input, and only finite numbers.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Parts")]
pub(crate) struct Affine(Parts);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Parts {
    #[serde(with = "learnable_core::packed")]
    weights: Array2<f64>,
    intercepts: Array1<f64>,
    #[serde(default)]
    names: ColumnNames,
}

impl TryFrom<Parts> for Affine {
    type Error = Error;

    fn try_from(parts: Parts) -> Result<Self> {
        if parts.weights.is_empty() || parts.weights.nrows() != parts.intercepts.len() {
            return Err(Error::damaged("its weights and intercepts do not match"));
        }
        if !parts.weights.iter().chain(&parts.intercepts).all(|value| value.is_finite()) {
            return Err(Error::numerical("the model's weights are not finite; scale the data"));
        }
        Ok(Self(parts))
    }
}

impl Affine {
    /// `weights` has a row for each output.
    pub(crate) fn new(
        weights: Array2<f64>,
        intercepts: Array1<f64>,
        names: ColumnNames,
    ) -> Result<Self> {
        Parts { weights, intercepts, names }.try_into()
    }

    pub(crate) fn weights(&self) -> ArrayView2<'_, f64> {
        self.0.weights.view()
    }

    pub(crate) fn coefficients(&self) -> Learned {
        let (weights, intercepts) = (self.weights().to_owned(), self.intercepts().to_owned());
        Learned::Coefficients { weights, intercepts }
    }

    pub(crate) fn intercepts(&self) -> ArrayView1<'_, f64> {
        self.0.intercepts.view()
    }

    pub(crate) fn n_outputs(&self) -> usize {
        self.0.weights.nrows()
    }

    pub(crate) fn n_features(&self) -> usize {
        self.0.weights.ncols()
    }

    /// `features` as the columns of training.
    pub(crate) fn arrange<'a>(&self, features: &'a Features) -> Result<Cow<'a, Features>> {
        self.0.names.arrange(features, self.n_features())
    }

    /// `sample` with the columns of training, for a fit that goes on from this map.
    pub(crate) fn continued<T: Target>(&self, sample: &Sample<T>) -> Result<Sample<T>> {
        let features = self.arrange(sample.features())?;
        // A prediction may leave out a column that training lacked, but a fit must not.
        sample.features().require_width(self.n_features())?;
        sample.with_features(&*features)
    }

    /// A column for each of `outputs`: its weights, then its intercept.
    pub(crate) fn columns(&self, outputs: &[usize]) -> Array2<f64> {
        let Parts { weights, intercepts, .. } = &self.0;
        Array2::from_shape_fn((self.n_features() + 1, outputs.len()), |(feature, place)| {
            *weights.get((outputs[place], feature)).unwrap_or(&intercepts[outputs[place]])
        })
    }

    /// [`apply`](Self::apply), in a program.
    pub(crate) fn lower(&self, builder: &mut Builder, rows: &Table) -> Result<Value> {
        let rows = self.0.names.arrange_table(rows, self.n_features())?;
        affine(builder, &rows, self.0.weights.t(), self.0.intercepts.iter().copied())
    }

    /// A rows × outputs matrix of finite values.
    pub(crate) fn apply(&self, features: &Features) -> Result<Array2<f64>> {
        let features = self.arrange(features)?;
        let values = rows_product(features.rows()?, self.0.weights.t())? + &self.0.intercepts;
        match values.iter().position(|value| !value.is_finite()) {
            None => Ok(values),
            Some(place) => Err(too_large(place / self.n_outputs())),
        }
    }
}

pub(crate) fn too_large(row: usize) -> Error {
    Error::numerical(format!("row {row} is so large that its score overflows; scale the features"))
}
