//! Real-time recurrent learning (Williams and Zipser, 1989).

use learnable_core::prelude::*;
use learnable_core::setting;
use learnable_linalg::add_product;

use super::Network;
use crate::float::{matrix, matrix_mut};
use crate::layer::Kind;
use crate::{Activation, Optimizer};

/// Follows an endless sequence with one layer of plain recurrent units, and knows the gradient at
/// every step without looking back.
///
/// It carries forward pₖ = ∂hₖ/∂w for each unit k and parameter w. For n units that takes O(n³)
/// memory and O(n⁴) time a step, where backpropagation through time takes O(n²) but must keep the
/// whole sequence. A step's error is ½ Σ (h − t)², over the units that have a target then.
///
/// ```
/// # use learnable_core::prelude::*;
/// use learnable_neural::{Cell, Network, Recurrent, Rtrl, Shape, Start};
///
/// let network = Network::new(Shape::sequence(1, 1), [Recurrent::new(Cell::Plain, 3).into()])?;
/// let context = Context::new();
/// let mut online = Rtrl::new(network.randomized(Start::normal(0.5), &context)?, &context)?;
/// let (mut before, mut error) = (0.0, f64::NAN);
/// for step in 0..5000 {
///     // Unit 0 is to repeat the input a step later.
///     let input = 0.4 * f64::from(step * step).sin();
///     error = online.step(&[input], &[Some(before), None, None])?;
///     online.learn(0.2)?;
///     before = input;
/// }
/// assert!(error < 1e-3);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Rtrl {
    network: Network,
    activation: Activation,
    /// The inputs, the units' outputs, and the 1 that feeds the biases.
    signals: Vec<f64>,
    net_inputs: Vec<f64>,
    /// A row for each unit, and a column for each parameter.
    sensitivities: Array2<f64>,
    next: Array2<f64>,
    gradient: Vec<f64>,
    work: usize,
}

impl Rtrl {
    /// Starts a sequence, with all outputs at 0. The steps in the network's input shape do not matter.
    ///
    /// # Errors
    /// Unless the network is one [`Recurrent`](crate::Recurrent) layer of plain units with a slope,
    /// whose sensitivities fit the memory budget.
    pub fn new(network: Network, context: &Context) -> Result<Self> {
        let activation = match &network.architecture.layers[..] {
            [only] if matches!(only.layer.0, Kind::Recurrent(_)) => only.layer.activation(),
            _ => None,
        };
        let activation = activation.ok_or_else(|| {
            Error::unsupported(
                "RTRL needs a single layer of plain recurrent units; use a `Trainer`",
            )
        })?;
        network.architecture.require_slopes()?;
        let ((n_signals, n_units), n_parameters) =
            (network.weights(0).dim(), network.parameters.len());
        context.allow_table((2 * n_units, n_parameters), "RTRL", "use a `Trainer`")?;
        let mut signals = vec![0.0; n_signals];
        signals.push(1.0);
        let zeros = || Array2::zeros((n_units, n_parameters));
        let (net_inputs, gradient) = (vec![0.0; n_units], vec![0.0; n_parameters]);
        Ok(Self {
            network,
            activation,
            signals,
            net_inputs,
            sensitivities: zeros(),
            next: zeros(),
            gradient,
            work: 0,
        })
    }

    /// Reads one step's `inputs`, and gives the error against `targets`, one for each unit.
    ///
    /// # Errors
    /// If a length is wrong, a value is not finite, or the numbers overflow. The step is then not taken.
    pub fn step(&mut self, inputs: &[f64], targets: &[Option<f64>]) -> Result<f64> {
        let (n_inputs, n_units) = (self.network.input().line(), self.net_inputs.len());
        if (inputs.len(), targets.len()) != (n_inputs, n_units)
            || !inputs.iter().chain(targets.iter().flatten()).all(|value| value.is_finite())
        {
            return Err(Error::data(format!(
                "a step needs {n_inputs} finite inputs, and a finite target or none for each of {n_units} units"
            )));
        }
        self.signals[..n_inputs].copy_from_slice(inputs);
        let weights = matrix(&self.network.parameters, (self.signals.len(), n_units));
        self.net_inputs.fill(0.0);
        add_product(
            matrix_mut(&mut self.net_inputs, (1, n_units)),
            matrix(&self.signals, (1, weights.nrows())),
            weights,
        );
        self.activation.apply(&mut self.net_inputs);
        let outputs = &self.net_inputs;

        // pₖ ← f′(aₖ) (Σₗ wₖₗ pₗ + the signal that w carries, if w leads to k).
        let feedback = matrix(&self.network.parameters[n_inputs * n_units..], (n_units, n_units));
        self.next.fill(0.0);
        add_product(self.next.view_mut(), feedback.t(), self.sensitivities.view());
        self.work += weights.len() + (n_units + 1) * self.next.len();
        self.gradient.fill(0.0);
        let mut error = 0.0;
        for (unit, mut row) in self.next.rows_mut().into_iter().enumerate() {
            row.iter_mut()
                .skip(unit)
                .step_by(n_units)
                .zip(&self.signals)
                .for_each(|(p, signal)| *p += signal);
            row *= self.activation.slope(outputs[unit]);
            if let Some(miss) = targets[unit].map(|target| outputs[unit] - target) {
                error += 0.5 * miss * miss;
                self.gradient.iter_mut().zip(&row).for_each(|(slope, p)| *slope += miss * p);
                self.work += row.len();
            }
        }
        if !self
            .next
            .iter()
            .chain(outputs)
            .chain(&self.gradient)
            .chain([&error])
            .all(|value| value.is_finite())
        {
            self.gradient.fill(0.0);
            return Err(Error::numerical(
                "the units' outputs or their derivatives overflow; use smaller weights or a lower `learning_rate`",
            ));
        }
        std::mem::swap(&mut self.sensitivities, &mut self.next);
        self.signals[n_inputs..][..n_units].copy_from_slice(outputs);
        Ok(error)
    }

    /// Moves the parameters against the last step's gradient, as the sequence goes on.
    ///
    /// # Errors
    /// If `learning_rate` is not positive, or so high that a parameter would overflow.
    pub fn learn(&mut self, learning_rate: f64) -> Result<()> {
        let rate = setting::positive("learning_rate", learning_rate)?;
        let parameters = &mut self.network.parameters;
        if !parameters.iter().zip(&self.gradient).all(|(w, slope)| (w - rate * slope).is_finite()) {
            return Err(Optimizer::descent(rate).diverged("in RTRL"));
        }
        parameters.iter_mut().zip(&self.gradient).for_each(|(w, slope)| *w -= rate * slope);
        Ok(())
    }

    /// The derivatives of the last step's error. Their sum over the steps is the sequence's gradient.
    pub fn gradient(&self) -> &[f64] {
        &self.gradient
    }

    /// The units' outputs after the last step.
    pub fn outputs(&self) -> &[f64] {
        &self.signals[self.network.input().line()..self.signals.len() - 1]
    }

    /// The network as it stands.
    pub fn network(&self) -> &Network {
        &self.network
    }

    /// How many derivatives are carried from step to step.
    pub fn storage(&self) -> usize {
        self.sensitivities.len()
    }

    /// The multiply-adds of all steps so far.
    pub fn work(&self) -> usize {
        self.work
    }
}
