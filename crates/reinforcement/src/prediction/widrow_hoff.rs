//! The Widrow-Hoff rule.

use learnable_core::ndarray::aview1;
use learnable_core::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Episode, LinearValues, value_after, width};

/// Settings for the Widrow-Hoff rule (1960). After each episode it moves each linear prediction
/// towards the return that followed, in O(d) time a step for d features.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Settings)]
#[serde(default, deny_unknown_fields)]
pub struct WidrowHoff {
    /// The step size.
    #[setting(default = 0.1, domain = Positive)]
    alpha: f64,
    /// The discount γ.
    #[setting(default = 1.0, domain = Probability)]
    discount: f64,
}

impl WidrowHoff {
    /// Learns from `episodes`, starting at 0. An episode that did not terminate is completed by the
    /// prediction for its last state.
    ///
    /// # Errors
    /// As [`Td::fit`](crate::Td::fit).
    pub fn fit(&self, episodes: &[Episode]) -> Result<LinearValues> {
        self.resume(LinearValues::new(vec![0.0; width(episodes)?]), episodes)
    }

    /// The same, from weights that were learned before.
    pub fn resume(&self, start: LinearValues, episodes: &[Episode]) -> Result<LinearValues> {
        self.check_domains()?;
        let (alpha, discount) = (self.alpha, self.discount);
        let mut weights = start.fitting(episodes)?;
        for episode in episodes {
            let (held, mut later) = (weights.clone(), None);
            for (state, _, step) in episode.transitions().rev() {
                let outcome =
                    step.reward + discount * later.unwrap_or_else(|| value_after(step, &held));
                weights.scaled_add(alpha * (outcome - aview1(state).dot(&held)), &aview1(state));
                later = Some(outcome);
            }
        }
        LinearValues::checked(weights, 1, true)
    }
}
