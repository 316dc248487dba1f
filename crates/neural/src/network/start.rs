//! The random parameters that training starts from.

use learnable_core::prelude::*;
use learnable_core::rand::RngExt;
use learnable_core::setting;
use rand_distr::StandardNormal;

use super::Network;
use crate::Activation;
use crate::layer::Kind;

/// How [`Network::randomized`] draws the parameters. Each is normal with mean 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Start {
    /// `None` scales by the fan-in.
    weights: Option<f64>,
    biases: f64,
}

impl Start {
    /// Weights that keep the size of a signal from layer to layer, and biases of 0.
    ///
    /// A unit with n inputs gets the variance 1/n (LeCun et al., 1998), or 2/n if the network has
    /// rectifiers, which pass half of their signal (He et al., 2015).
    pub fn scaled() -> Self {
        Self { weights: None, biases: 0.0 }
    }

    /// Weights with this standard deviation, and biases of 0.
    pub fn normal(deviation: f64) -> Self {
        Self { weights: Some(deviation), biases: 0.0 }
    }

    /// Draws the biases too, with this standard deviation.
    #[must_use]
    pub fn biases(self, deviation: f64) -> Self {
        Self { biases: deviation, ..self }
    }
}

impl Network {
    /// The same layers with random parameters.
    ///
    /// # Errors
    /// If a deviation is negative or not finite.
    pub fn randomized(mut self, start: Start, context: &Context) -> Result<Self> {
        setting::non_negative("deviation", start.weights.unwrap_or(0.0))?;
        setting::non_negative("deviation", start.biases)?;
        let gain = if self.architecture.uses(Activation::Relu) { 2.0 } else { 1.0 };
        let mut random = context.random();
        for placed in &self.architecture.layers {
            let weights = start.weights.unwrap_or((gain / placed.sizes.weights.0 as f64).sqrt());
            for (span, deviation) in [(placed.weights(), weights), (placed.biases(), start.biases)]
            {
                self.parameters[span]
                    .fill_with(|| deviation * random.sample::<f64, _>(StandardNormal));
            }
            if let Kind::Recurrent(layer) = &placed.layer.0 {
                layer.offset_gates(&mut self.parameters[placed.biases()]);
            }
        }
        Ok(self)
    }
}
