//! What has been observed.

use std::collections::BTreeMap;

use learnable_core::{Error, Result};

/// The states of some variables, by their numbers. [`FactorGraph::evidence`] makes one from names.
///
/// [`FactorGraph::evidence`]: crate::FactorGraph::evidence
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Evidence(BTreeMap<usize, usize>);

impl Evidence {
    /// Nothing observed.
    pub fn none() -> Self {
        Self::default()
    }

    /// From pairs of a variable and its state.
    ///
    /// # Errors
    /// If a variable has two different states.
    pub fn new(observations: impl IntoIterator<Item = (usize, usize)>) -> Result<Self> {
        let mut states = BTreeMap::new();
        for (variable, state) in observations {
            if states.insert(variable, state).is_some_and(|before| before != state) {
                return Err(Error::data(format!(
                    "the evidence gives variable {variable} two states"
                )));
            }
        }
        Ok(Self(states))
    }

    /// The state of `variable`, if it was observed.
    pub fn state(&self, variable: usize) -> Option<usize> {
        self.0.get(&variable).copied()
    }

    /// Each observed variable with its state, ascending.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (usize, usize)> {
        self.0.iter().map(|(&variable, &state)| (variable, state))
    }
}
