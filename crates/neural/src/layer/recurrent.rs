//! Units that read their own last outputs, and backpropagation through time (Werbos, 1990).
//!
//! Within this layer a matrix has a row for each unit and a column for each sequence of the batch.
//! So even a single unit fills the vector registers.

use learnable_core::setting::SettingType;
use learnable_core::{Result, setting};
use learnable_linalg::add_product;
use serde::{Deserialize, Serialize};

use super::{Flow, Shape, Sizes, Slopes, count, lstm};
use crate::Activation;
use crate::float::{Float, matrix, matrix_mut, sized, zeroed};

/// What a recurrent unit computes from the input x and the layer's last outputs h.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, SettingType)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Cell {
    /// h ← f(Wx + Uh + b), for an [activation](Recurrent::activation) f.
    Plain,
    /// Hochreiter and Schmidhuber (1997): s ← s + i·g and h ← o·tanh s. The candidate g is a tanh
    /// unit, and the input and output gates i and o are logistic units. Errors pass back through s
    /// unchanged: the constant error carousel.
    #[serde(rename = "lstm-1997")]
    Lstm1997,
    /// With the forget gate f of Gers, Schmidhuber and Cummins (2000): s ← f·s + i·g.
    Lstm,
}

/// A [`Layer`](crate::Layer) that reads the lines of its input as the steps of a sequence.
///
/// Its gradient is found by backpropagation through time (Werbos, 1990).
///
/// Outputs and states start at 0. The weight matrix has a row for each value of a step, then one for
/// each unit. An LSTM's columns and biases are those of all the units' g, then i, o and f.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recurrent {
    pub(crate) cell: Cell,
    units: usize,
    activation: Activation,
    every_step: bool,
    truncated: bool,
    input_gate_bias: f64,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct RecurrentScratch<T> {
    /// For each step and one more: the inputs, the outputs of the step before, and a row of ones.
    joined: Vec<T>,
    gates: Vec<T>,
    /// From before the first step to after the last.
    pub(crate) states: Vec<T>,
    squashed: Vec<T>,
    deltas: Vec<T>,
    by_joined: Vec<T>,
    by_state: Vec<T>,
}

impl Recurrent {
    /// So many units of one kind. The layer gives their outputs after the last step.
    pub fn new(cell: Cell, units: usize) -> Self {
        Self {
            cell,
            units,
            activation: Activation::Tanh,
            every_step: false,
            truncated: false,
            input_gate_bias: 0.0,
        }
    }

    /// The function of [plain](Cell::Plain) units: tanh by default.
    #[must_use]
    pub fn activation(self, activation: Activation) -> Self {
        Self { activation, ..self }
    }

    /// Whether the layer gives the whole sequence of outputs, for another recurrent layer or for
    /// targets at every step. A [`Convolution`](crate::Convolution) of size 1 reads out each step.
    #[must_use]
    pub fn every_step(self, every_step: bool) -> Self {
        Self { every_step, ..self }
    }

    /// Whether errors go back in time through the cells' states alone, as in the 1997 paper, and not
    /// through h. For plain units that leaves Elman's rule. By default the gradient is exact.
    #[must_use]
    pub fn truncated(self, truncated: bool) -> Self {
        Self { truncated, ..self }
    }

    /// What a [`Start`](crate::Start) adds to the input gates' biases: 0 by default. A negative value
    /// keeps the state from drifting. To the forget gates' it adds 1, so that they begin open.
    #[must_use]
    pub fn input_gate_bias(self, input_gate_bias: f64) -> Self {
        Self { input_gate_bias, ..self }
    }

    pub(crate) fn plain_activation(&self) -> Option<Activation> {
        (self.cell == Cell::Plain).then_some(self.activation)
    }

    pub(crate) fn offset_gates(&self, biases: &mut [f64]) {
        for (gate, offset) in [(lstm::INPUT_GATE, self.input_gate_bias), (lstm::FORGET_GATE, 1.0)] {
            biases
                .iter_mut()
                .skip(gate * self.units)
                .take(self.units)
                .for_each(|bias| *bias += offset);
        }
    }

    pub(super) fn sizes(&self, input: Shape) -> Result<Sizes> {
        setting::finite("input_gate_bias", self.input_gate_bias)?;
        let gates = match self.cell {
            Cell::Plain => 1,
            Cell::Lstm1997 => 3,
            Cell::Lstm => 4,
        };
        count("units", &[input.height, gates, self.units])?;
        let weights = (input.line() + self.units, gates * self.units);
        count("weights", &[weights.0, weights.1])?;
        let output = Shape::sequence(if self.every_step { input.height } else { 1 }, self.units);
        Ok(Sizes { input, output, weights, biases: weights.1, uses: input.height })
    }

    pub(super) fn forward<T: Float>(
        &self,
        flow: &Flow<'_, T>,
        outputs: &mut [T],
        scratch: &mut RecurrentScratch<T>,
    ) {
        let at = BlockLengths::of(flow, self.units);
        let joined = sized(&mut scratch.joined, (at.steps + 1) * at.joined);
        for (step, joined) in joined.chunks_exact_mut(at.joined).take(at.steps).enumerate() {
            at.for_each_cell(at.width, at.steps, step, |row, column| {
                joined[column] = flow.inputs[row]
            });
            joined[at.inputs + at.state..].fill(T::one());
        }
        joined[at.inputs..][..at.state].fill(T::zero());
        let gates = zeroed(&mut scratch.gates, at.steps * at.gates);
        if self.cell != Cell::Plain {
            sized(&mut scratch.states, (at.steps + 1) * at.state)[..at.state].fill(T::zero());
            sized(&mut scratch.squashed, at.steps * at.state);
        }

        let weights = matrix(flow.parameters, at.parameters).reversed_axes();
        for (step, gates) in gates.chunks_exact_mut(at.gates).enumerate() {
            let (now, next) = joined[step * at.joined..].split_at_mut(at.joined);
            let now = matrix(now, (at.parameters.0, at.batch));
            add_product(matrix_mut(gates, (at.parameters.1, at.batch)), weights, now);
            let next = &mut next[at.inputs..][..at.state];
            if self.cell == Cell::Plain {
                self.activation.apply(gates);
                next.copy_from_slice(gates);
            } else {
                let (before, after) = scratch.states[step * at.state..].split_at_mut(at.state);
                let squashed = &mut scratch.squashed[step * at.state..][..at.state];
                lstm::forward(gates, before, [&mut after[..at.state], squashed, next]);
            }
            if let Some(shown) = at.shown(step) {
                at.for_each_cell(self.units, at.steps_shown, shown, |row, column| {
                    outputs[row] = next[column]
                });
            }
        }
    }

    pub(super) fn backward<T: Float>(
        &self,
        flow: &Flow<'_, T>,
        mut slopes: Slopes<'_, T>,
        scratch: &mut RecurrentScratch<T>,
    ) {
        let at = BlockLengths::of(flow, self.units);
        let weights = matrix(flow.parameters, flow.sizes.weights);
        let mut by_parameters = matrix_mut(slopes.by_parameters, at.parameters);
        let by_joined = zeroed(&mut scratch.by_joined, at.inputs + at.state);
        let by_state = zeroed(&mut scratch.by_state, at.state);
        let deltas = sized(&mut scratch.deltas, at.gates);

        for (step, gates) in scratch.gates.chunks_exact(at.gates).enumerate().rev() {
            let by_outputs = &mut by_joined[at.inputs..];
            if self.truncated {
                by_outputs.fill(T::zero());
            }
            if let Some(shown) = at.shown(step) {
                let given = &*slopes.by_outputs;
                at.for_each_cell(self.units, at.steps_shown, shown, |row, column| {
                    by_outputs[column] += given[row]
                });
            }
            if self.cell == Cell::Plain {
                deltas.copy_from_slice(by_outputs);
                self.activation.pass_back(gates, deltas);
            } else {
                let (before, squashed) =
                    (&scratch.states[step * at.state..], &scratch.squashed[step * at.state..]);
                lstm::backward([gates, before, squashed, by_outputs], by_state, deltas);
            }

            let deltas = matrix(deltas, (at.parameters.1, at.batch));
            let joined = matrix(&scratch.joined[step * at.joined..], (at.parameters.0, at.batch));
            add_product(by_parameters.view_mut(), joined, deltas.t());
            by_joined.fill(T::zero());
            add_product(matrix_mut(by_joined, (weights.nrows(), at.batch)), weights, deltas);
            if let Some(by_inputs) = &mut slopes.by_inputs {
                at.for_each_cell(at.width, at.steps, step, |row, column| {
                    by_inputs[row] = by_joined[column]
                });
            }
        }
    }
}

/// The lengths of one step's blocks, for the whole batch.
struct BlockLengths {
    batch: usize,
    steps: usize,
    steps_shown: usize,
    /// The inputs of one sequence at one step.
    width: usize,
    /// The shape of the weights, with the biases as a last row.
    parameters: (usize, usize),
    inputs: usize,
    state: usize,
    joined: usize,
    gates: usize,
}

impl BlockLengths {
    fn of<T>(flow: &Flow<'_, T>, units: usize) -> Self {
        let (batch, Sizes { input, output, weights, .. }) = (flow.n_rows, *flow.sizes);
        Self {
            batch,
            steps: input.height,
            steps_shown: output.height,
            width: input.line(),
            parameters: (weights.0 + 1, weights.1),
            inputs: input.line() * batch,
            state: units * batch,
            joined: (weights.0 + 1) * batch,
            gates: weights.1 * batch,
        }
    }

    /// The place of `step` among those that the layer gives, which are the last.
    fn shown(&self, step: usize) -> Option<usize> {
        (step + self.steps_shown).checked_sub(self.steps)
    }

    /// For each of the `width` values of `step` in each sequence, calls `visit` with its place in a
    /// batch of rows that have so many `steps`, and with its place in this layer's block.
    #[inline(always)]
    fn for_each_cell(
        &self,
        width: usize,
        steps: usize,
        step: usize,
        mut visit: impl FnMut(usize, usize),
    ) {
        for value in 0..width {
            for sequence in 0..self.batch {
                visit((sequence * steps + step) * width + value, value * self.batch + sequence);
            }
        }
    }
}
