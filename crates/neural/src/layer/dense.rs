//! Fully connected units: Z = f(XW + b), for a batch X.

use learnable_core::Result;
use learnable_linalg::add_product;
use serde::{Deserialize, Serialize};

use super::{Flow, Shape, Sizes, Slopes, count};
use crate::Activation;
use crate::float::{Float, add_rows, matrix, matrix_mut};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Dense {
    pub(super) units: usize,
    pub(crate) activation: Activation,
}

impl Dense {
    pub(super) fn sizes(&self, input: Shape) -> Result<Sizes> {
        let output = Shape::flat(self.units).checked()?;
        count("weights", &[input.n_values(), self.units])?;
        Ok(Sizes {
            input,
            output,
            weights: (input.n_values(), self.units),
            biases: self.units,
            uses: 1,
        })
    }

    pub(super) fn forward<T: Float>(&self, flow: &Flow<'_, T>, outputs: &mut [T]) {
        let (weights, biases) = flow.parameters.split_at(flow.sizes.n_weights());
        outputs.chunks_exact_mut(self.units).for_each(|row| row.copy_from_slice(biases));
        add_product(
            matrix_mut(outputs, (flow.n_rows, self.units)),
            matrix(flow.inputs, (flow.n_rows, flow.sizes.weights.0)),
            matrix(weights, flow.sizes.weights),
        );
        self.activation.apply(outputs);
    }

    pub(super) fn backward<T: Float>(
        &self,
        flow: &Flow<'_, T>,
        outputs: &[T],
        slopes: Slopes<'_, T>,
    ) {
        let (shape, batch) = (flow.sizes.weights, (flow.n_rows, flow.sizes.weights.0));
        self.activation.pass_back(outputs, slopes.by_outputs);
        let deltas = matrix(slopes.by_outputs, (flow.n_rows, self.units));
        let (by_weights, by_biases) = slopes.by_parameters.split_at_mut(flow.sizes.n_weights());
        add_product(matrix_mut(by_weights, shape), matrix(flow.inputs, batch).t(), deltas);
        add_rows(by_biases, slopes.by_outputs);
        if let Some(by_inputs) = slopes.by_inputs {
            add_product(matrix_mut(by_inputs, batch), deltas, matrix(flow.parameters, shape).t());
        }
    }
}
