//! Inputs with the outputs that they should give.

use learnable_core::ndarray::AsArray;
use learnable_core::ndarray::Ix2;
use learnable_core::prelude::*;

use super::{Architecture, Batch};

/// Rows of inputs, each with a row of targets for a [`Network`](crate::Network)'s outputs.
#[derive(Clone, Debug, PartialEq)]
pub struct Patterns {
    n_rows: usize,
    inputs: Vec<f64>,
    targets: Vec<f64>,
}

impl Patterns {
    /// Copies two arrays or views, of any layout.
    ///
    /// # Errors
    /// If they have no rows or not the same number, or a value is not finite.
    pub fn new<'a>(
        inputs: impl AsArray<'a, f64, Ix2>,
        targets: impl AsArray<'a, f64, Ix2>,
    ) -> Result<Self> {
        let (inputs, targets) = (inputs.into(), targets.into());
        let n_rows = inputs.nrows();
        if n_rows == 0 || targets.nrows() != n_rows {
            return Err(Error::data(format!(
                "there are {n_rows} rows of inputs and {} of targets, but must be the same number, from 1",
                targets.nrows()
            )));
        }
        let [inputs, targets] = [("inputs", inputs), ("targets", targets)].map(|(name, view)| {
            let values = view.as_standard_layout().into_owned().into_raw_vec_and_offset().0;
            // No early exit, so that the loop vectorises.
            if values.iter().fold(true, |finite, value| finite & value.is_finite()) {
                return Ok(values);
            }
            let row = values.iter().take_while(|value| value.is_finite()).count() / view.ncols();
            Err(Error::data(format!("row {row} of the {name} has a value that is not finite")))
        });
        Ok(Self { n_rows, inputs: inputs?, targets: targets? })
    }

    /// The number of patterns.
    pub fn n_rows(&self) -> usize {
        self.n_rows
    }

    pub(crate) fn batch_for(&self, architecture: &Architecture) -> Result<Batch<'_, f64>> {
        for (name, values, shape) in [
            ("inputs", &self.inputs, architecture.input()),
            ("outputs", &self.targets, architecture.output()),
        ] {
            if values.len() != self.n_rows * shape.n_values() {
                let (expected, found) = (shape.n_values(), values.len() / self.n_rows);
                return Err(Error::data(format!(
                    "the network has {expected} {name}, but a pattern has {found}"
                )));
            }
        }
        Ok(Batch { inputs: &self.inputs, targets: &self.targets, weights: None })
    }
}
