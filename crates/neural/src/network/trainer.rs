//! Training one step at a time.

use learnable_core::Result;

use super::{Network, Pass, Patterns};
use crate::{Loss, Optimizer};

/// Moves a [`Network`] down its error, on whatever patterns each step is given.
///
/// It works on the calling thread and allocates nothing after its first step, so it suits many small
/// networks side by side. For a data set, [`Mlp`](crate::Mlp) and its kin use every core.
///
/// ```
/// # use learnable_core::prelude::*;
/// use learnable_neural::{Activation, Layer, Loss, Network, Optimizer, Patterns, Shape, Trainer};
///
/// let line = Patterns::new(&array![[0.0], [1.0]], &array![[1.0], [3.0]])?;
/// let network = Network::new(Shape::flat(1), [Layer::dense(1, Activation::Identity)])?;
/// let mut trainer = Trainer::new(network, Loss::Squared, Optimizer::momentum(0.2, 0.5))?;
/// for _ in 0..200 {
///     trainer.step(&line)?;
/// }
/// assert!((trainer.network().weights(0)[(0, 0)] - 2.0).abs() < 1e-9);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Trainer {
    network: Network,
    loss: Loss,
    optimizer: Optimizer,
    is_averaged: bool,
    steps: usize,
    pass: Pass<f64>,
    gradient: Vec<f64>,
    means: Vec<f64>,
    squares: Vec<f64>,
    /// A step's result, until it is known to be finite.
    trial: Vec<f64>,
}

impl Trainer {
    /// Prepares to lower the error that is summed over each step's patterns.
    ///
    /// # Errors
    /// If a setting of the optimizer is outside its domain, or the network has threshold units.
    pub fn new(network: Network, loss: Loss, optimizer: Optimizer) -> Result<Self> {
        network.architecture.require_slopes()?;
        let [gradient, means, squares, trial] =
            [(); 4].map(|()| vec![0.0; network.parameters.len()]);
        let (optimizer, pass) = (optimizer.checked()?, Pass::default());
        Ok(Self {
            network,
            loss,
            optimizer,
            is_averaged: false,
            steps: 0,
            pass,
            gradient,
            means,
            squares,
            trial,
        })
    }

    /// Whether to take the mean error of a step's patterns, and not their sum.
    #[must_use]
    pub fn averaged(self, is_averaged: bool) -> Self {
        Self { is_averaged, ..self }
    }

    /// Takes one step, and gives the error before it.
    ///
    /// # Errors
    /// If the patterns do not fit the network, or the numbers overflow because the learning rate is
    /// too high. The network then keeps its last finite parameters, and the optimizer starts anew.
    pub fn step(&mut self, patterns: &Patterns) -> Result<f64> {
        let Network { architecture, parameters } = &mut self.network;
        let batch = patterns.batch_for(architecture)?;
        let mut error = self.pass.differentiate(
            architecture,
            parameters,
            self.loss,
            &batch,
            &mut self.gradient,
        );
        if self.is_averaged {
            let count = patterns.n_rows() as f64;
            self.gradient.iter_mut().chain([&mut error]).for_each(|sum| *sum /= count);
        }
        self.steps += 1;
        self.trial.copy_from_slice(parameters);
        self.optimizer.step(
            self.steps,
            1.0,
            &self.gradient,
            [&mut self.trial, &mut self.means, &mut self.squares],
        );
        if !self.trial.iter().chain(&self.squares).chain([&error]).all(|value| value.is_finite()) {
            self.means.fill(0.0);
            self.squares.fill(0.0);
            let step = std::mem::take(&mut self.steps);
            return Err(self.optimizer.diverged(&format!("at step {step}")));
        }
        std::mem::swap(parameters, &mut self.trial);
        Ok(error)
    }

    /// The network as it stands.
    pub fn network(&self) -> &Network {
        &self.network
    }

    /// Ends the training.
    pub fn into_network(self) -> Network {
        self.network
    }
}
