//! A policy as a table.

use learnable_core::ndarray::ArrayView2;
use learnable_core::prelude::*;

use crate::environment::require_action;
use crate::{Mdp, ROUNDING};

/// The probability of each action in each state.
#[derive(Clone, Debug, PartialEq)]
pub struct Policy(Array2<f64>);

impl Policy {
    /// A row for each state, and a column for each action.
    ///
    /// # Errors
    /// If a row has a negative entry, or does not sum to 1.
    pub fn new(probabilities: Array2<f64>) -> Result<Self> {
        for (state, row) in probabilities.outer_iter().enumerate() {
            if !(row.iter().all(|&p| p >= 0.0) && (row.sum() - 1.0).abs() <= ROUNDING) {
                return Err(Error::data(format!(
                    "in state {state}, the policy's probabilities {row} are negative or do not sum to 1"
                )));
            }
        }
        Ok(Self(probabilities))
    }

    /// Every action of `mdp` alike.
    pub fn uniform(mdp: &Mdp) -> Self {
        Self(Array2::from_elem((mdp.n_states(), mdp.n_actions()), 1.0 / mdp.n_actions() as f64))
    }

    /// One action for each state, out of those of `mdp`.
    ///
    /// # Errors
    /// If an action does not exist.
    pub fn deterministic(mdp: &Mdp, actions: &[usize]) -> Result<Self> {
        actions.iter().try_for_each(|&action| require_action(action, mdp.n_actions()))?;
        let shape = (actions.len(), mdp.n_actions());
        Ok(Self(Array2::from_shape_fn(shape, |(state, action)| {
            f64::from(actions[state] == action)
        })))
    }

    /// The table.
    pub fn probabilities(&self) -> ArrayView2<'_, f64> {
        self.0.view()
    }
}
