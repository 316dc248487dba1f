//! A decision process as an environment.

use learnable_core::Random;
use learnable_core::prelude::*;
use learnable_core::rand::RngExt;

use crate::environment::{require_action, require_state};
use crate::{Environment, Mdp, Step, Tabular};

/// Plays an [`Mdp`] by drawing its outcomes. A step that terminates stays in its state.
#[derive(Clone, Debug)]
pub struct Simulation {
    mdp: Mdp,
    start: usize,
    state: usize,
}

impl Simulation {
    /// Every episode begins in `start`.
    ///
    /// # Errors
    /// If there is no such state.
    pub fn new(mdp: Mdp, start: usize) -> Result<Self> {
        Ok(Self { state: require_state(start, mdp.n_states())?, mdp, start })
    }

    /// The process, for planning.
    pub fn mdp(&self) -> &Mdp {
        &self.mdp
    }
}

impl Environment for Simulation {
    type State = usize;

    fn n_actions(&self) -> usize {
        self.mdp.n_actions()
    }

    fn reset(&mut self, _: &mut Random) -> usize {
        self.state = self.start;
        self.state
    }

    #[inline]
    fn step(&mut self, action: usize, random: &mut Random) -> Result<Step<usize>> {
        require_action(action, self.n_actions())?;
        let (outcomes, mut left) = (self.mdp.outcomes(self.state, action), random.random::<f64>());
        let drawn = outcomes.iter().find(|outcome| {
            left -= outcome.probability();
            left < 0.0
        });
        let outcome = *drawn.unwrap_or(&outcomes[outcomes.len() - 1]);
        self.state = outcome.next().unwrap_or(self.state);
        Ok(Step::new(self.state, outcome.reward()).terminated(outcome.next().is_none()))
    }
}

impl Tabular for Simulation {
    fn n_states(&self) -> usize {
        self.mdp.n_states()
    }
}
