//! A batch's way up through the layers, and its error's way back.

use super::Architecture;
use super::architecture::Placed;
use crate::Loss;
use crate::float::{Float, sized, zeroed};
use crate::layer::{Flow, LayerScratch, Slopes};

/// Rows of inputs and of targets, as wide as the network's.
pub(crate) struct Batch<'a, T> {
    pub(crate) inputs: &'a [T],
    pub(crate) targets: &'a [T],
    pub(crate) weights: Option<&'a [f64]>,
}

/// The buffers of backpropagation. After the first batch, nothing is allocated.
#[derive(Clone, Debug, Default)]
pub(crate) struct Pass<T> {
    outputs: Vec<Vec<T>>,
    scratches: Vec<LayerScratch<T>>,
    /// The derivatives by the outputs of the layer at hand, and by its inputs.
    errors: Vec<T>,
    errors_below: Vec<T>,
}

impl<T: Float> Pass<T> {
    /// Runs the layers up to number `last`, and gives its outputs.
    pub(crate) fn forward(
        &mut self,
        architecture: &Architecture,
        parameters: &[T],
        inputs: &[T],
        last: usize,
    ) -> &[T] {
        self.outputs.resize_with(architecture.layers.len(), Vec::new);
        self.scratches.resize_with(architecture.layers.len(), LayerScratch::default);
        let mut below = inputs;
        for (placed, (outputs, scratch)) in architecture.layers[..=last]
            .iter()
            .zip(self.outputs.iter_mut().zip(&mut self.scratches))
        {
            let flow = flow(placed, parameters, below);
            placed.layer.forward(
                &flow,
                sized(outputs, flow.n_rows * placed.sizes.output.n_values()),
                scratch,
            );
            below = outputs;
        }
        &self.outputs[last]
    }

    /// The summed error.
    pub(crate) fn error(
        &mut self,
        architecture: &Architecture,
        parameters: &[T],
        loss: Loss,
        batch: &Batch<'_, T>,
    ) -> f64 {
        let (top, width) = (architecture.layers.len() - 1, architecture.output().n_values());
        self.forward(architecture, parameters, batch.inputs, top);
        let pairs = self.outputs[top].chunks_exact(width).zip(batch.targets.chunks_exact(width));
        let rows = pairs.zip(sized(&mut self.errors, batch.targets.len()).chunks_exact_mut(width));
        let weight = |row: usize| batch.weights.map_or(1.0, |weights| weights[row]);
        rows.enumerate()
            .map(|(row, ((z, t), errors))| loss.differentiate(z, t, weight(row), errors))
            .sum()
    }

    /// The summed error. Overwrites `gradient` with its derivatives.
    pub(crate) fn differentiate(
        &mut self,
        architecture: &Architecture,
        parameters: &[T],
        loss: Loss,
        batch: &Batch<'_, T>,
        gradient: &mut [T],
    ) -> f64 {
        let error = self.error(architecture, parameters, loss, batch);
        gradient.fill(T::zero());
        self.backward(architecture, parameters, batch.inputs, gradient, false);
        error
    }

    /// The derivatives of one output by the inputs, row by row.
    pub(crate) fn sensitivities(
        &mut self,
        architecture: &Architecture,
        parameters: &[T],
        inputs: &[T],
        output: usize,
    ) -> &[T] {
        let length =
            self.forward(architecture, parameters, inputs, architecture.layers.len() - 1).len();
        let rows =
            zeroed(&mut self.errors, length).chunks_exact_mut(architecture.output().n_values());
        rows.for_each(|errors| errors[output] = T::one());
        self.backward(
            architecture,
            parameters,
            inputs,
            &mut vec![T::zero(); parameters.len()],
            true,
        );
        &self.errors
    }

    /// The `length` states of an LSTM layer after its last step, unit by unit.
    pub(crate) fn last_states(&self, layer: usize, length: usize) -> &[T] {
        let states = &self.scratches[layer].recurrent.states;
        &states[states.len() - length..]
    }

    /// What the last forward pass left in a layer.
    pub(crate) fn outputs(&self, layer: usize) -> &[T] {
        &self.outputs[layer]
    }

    /// Carries `errors` from the outputs down, to the first layer or on to the inputs.
    fn backward(
        &mut self,
        architecture: &Architecture,
        parameters: &[T],
        inputs: &[T],
        gradient: &mut [T],
        reaches_inputs: bool,
    ) {
        for (at, placed) in architecture.layers.iter().enumerate().rev() {
            let below = if at == 0 { inputs } else { &self.outputs[at - 1] };
            let slopes = Slopes {
                by_outputs: &mut self.errors,
                by_parameters: &mut gradient[placed.span.clone()],
                by_inputs: (at > 0 || reaches_inputs)
                    .then(|| zeroed(&mut self.errors_below, below.len())),
            };
            placed.layer.backward(
                &flow(placed, parameters, below),
                &self.outputs[at],
                slopes,
                &mut self.scratches[at],
            );
            std::mem::swap(&mut self.errors, &mut self.errors_below);
        }
    }
}

fn flow<'a, T>(placed: &'a Placed, parameters: &'a [T], inputs: &'a [T]) -> Flow<'a, T> {
    let n_rows = inputs.len() / placed.sizes.input.n_values();
    Flow { sizes: &placed.sizes, n_rows, parameters: &parameters[placed.span.clone()], inputs }
}
