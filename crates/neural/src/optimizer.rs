//! From a gradient to a change of the parameters.

use learnable_core::prelude::*;
use learnable_core::setting;
use learnable_core::setting::SettingType;
use learnable_linalg::vector::vectorized;
use serde::{Deserialize, Serialize};

use crate::float::Float;

/// Kingma and Ba's β₁, β₂ and ε.
const ADAM: (f64, f64, f64) = (0.9, 0.999, 1e-8);

/// The rule that moves a parameter w, given its gradient g and the learning rate η.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, SettingType)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Solver {
    /// Descent with momentum μ (Rumelhart, Hinton and Williams, 1986): v ← μv + g, w ← w − ηv.
    Sgd,
    /// Adam (Kingma and Ba, 2015), with β₁ = 0.9, β₂ = 0.999 and ε = 1e-8.
    Adam,
}

/// A [`Solver`] with its settings, for a [`Trainer`](crate::Trainer).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Optimizer {
    pub(crate) solver: Solver,
    pub(crate) learning_rate: f64,
    pub(crate) momentum: f64,
    pub(crate) is_nesterovs: bool,
}

impl Optimizer {
    /// Plain gradient descent.
    pub fn descent(learning_rate: f64) -> Self {
        Self { solver: Solver::Sgd, learning_rate, momentum: 0.0, is_nesterovs: false }
    }

    /// Descent that keeps the share `momentum`, from 0 to below 1, of its last step.
    pub fn momentum(learning_rate: f64, momentum: f64) -> Self {
        Self { solver: Solver::Sgd, learning_rate, momentum, is_nesterovs: false }
    }

    /// Adam.
    pub fn adam(learning_rate: f64) -> Self {
        Self { solver: Solver::Adam, learning_rate, momentum: 0.0, is_nesterovs: false }
    }

    pub(crate) fn checked(self) -> Result<Self> {
        setting::positive("learning_rate", self.learning_rate)?;
        if !(0.0..1.0).contains(&self.momentum) {
            return Err(Error::setting("momentum", self.momentum, "at least 0 and below 1"));
        }
        Ok(self)
    }

    /// Takes step number `count`, from 1, at `pace` times the learning rate.
    ///
    /// `means` and `squares` are the running averages that go with the parameters.
    pub(crate) fn step<T: Float>(
        &self,
        count: usize,
        pace: f64,
        gradient: &[T],
        [parameters, means, squares]: [&mut [T]; 3],
    ) {
        let rate = pace * self.learning_rate;
        let slots = parameters.iter_mut().zip(gradient).zip(means);
        match self.solver {
            Solver::Sgd => {
                let [rate, momentum] = [rate, self.momentum].map(T::nearest);
                vectorized(
                    #[inline(always)]
                    |_| {
                        for ((parameter, &slope), velocity) in slots {
                            *velocity = (momentum * *velocity + slope).flushed();
                            let ahead = momentum * *velocity + slope;
                            *parameter -= rate * if self.is_nesterovs { ahead } else { *velocity };
                        }
                    },
                );
            }
            Solver::Adam => {
                // The averages start at zero; these factors take that bias out.
                let filled = |decay: f64| 1.0 - decay.powf(count as f64);
                let spread = filled(ADAM.1).sqrt();
                let [rate, epsilon, mean_share, square_share] =
                    [rate * spread / filled(ADAM.0), ADAM.2 * spread, 1.0 - ADAM.0, 1.0 - ADAM.1]
                        .map(T::nearest);
                let least_square = T::TINY * T::TINY;
                vectorized(
                    #[inline(always)]
                    |_| {
                        for (((parameter, &slope), mean), square) in slots.zip(squares) {
                            let slope = slope.flushed();
                            // Reading back what was just stored would stall the loop.
                            let (m, s, weight) = (*mean, *square, *parameter);
                            let m = (m + mean_share * (slope - m)).flushed();
                            let s = s + square_share * (slope * slope + least_square - s);
                            (*mean, *square) = (m, s);
                            *parameter = weight - rate * m / (s.sqrt() + epsilon);
                        }
                    },
                );
            }
        }
    }

    /// `when` completes "training diverged".
    pub(crate) fn diverged(&self, when: &str) -> Error {
        Error::numerical(format!(
            "training diverged {when}: the learning rate is too high; \
             lower `learning_rate` from {}, or scale the inputs",
            self.learning_rate
        ))
    }
}
