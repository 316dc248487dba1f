//! What an agent acts in.

use learnable_core::Random;
use learnable_core::prelude::*;

/// A world with numbered actions, which is played in episodes.
///
/// Take all chance from the generator that is handed in, so that a seed fixes the result.
pub trait Environment {
    /// What the agent sees.
    type State;

    /// The number of actions, which is the same in every state.
    fn n_actions(&self) -> usize;

    /// Begins an episode.
    fn reset(&mut self, random: &mut Random) -> Self::State;

    /// Takes one of the actions.
    fn step(&mut self, action: usize, random: &mut Random) -> Result<Step<Self::State>>;
}

/// An environment whose states are numbered from 0.
pub trait Tabular: Environment<State = usize> {
    /// The number of states.
    fn n_states(&self) -> usize;
}

/// What an action led to.
///
/// As in Gymnasium, an episode can end in two ways. After *termination* no reward is to come. After
/// *truncation*, as by a time limit, the world would have gone on, so learners still count on the
/// value of `state`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Step<S> {
    /// The next state.
    pub state: S,
    /// The reward.
    pub reward: f64,
    /// Whether the task itself has ended.
    pub terminated: bool,
    /// Whether the episode was cut short.
    pub truncated: bool,
}

impl<S> Step<S> {
    /// A step after which the episode goes on.
    pub fn new(state: S, reward: f64) -> Self {
        Self { state, reward, terminated: false, truncated: false }
    }

    /// Says whether the task has ended.
    #[must_use]
    pub fn terminated(self, terminated: bool) -> Self {
        Self { terminated, ..self }
    }

    /// Says whether the episode is cut short.
    #[must_use]
    pub fn truncated(self, truncated: bool) -> Self {
        Self { truncated, ..self }
    }
}

/// Takes a step, and checks what the policy and the environment gave.
#[inline]
pub(crate) fn checked_step<E: Environment>(
    environment: &mut E,
    action: usize,
    random: &mut Random,
) -> Result<Step<E::State>> {
    require_action(action, environment.n_actions())?;
    match environment.step(action, random)? {
        step if step.reward.is_finite() => Ok(step),
        step => Err(Error::data(format!(
            "action {action} gave the reward {}; rewards must be finite",
            step.reward
        ))),
    }
}

#[inline]
pub(crate) fn require_action(action: usize, n_actions: usize) -> Result<()> {
    if action < n_actions {
        Ok(())
    } else {
        Err(Error::data(format!("there is no action {action} among {n_actions}")))
    }
}

#[inline]
pub(crate) fn require_state(state: usize, n_states: usize) -> Result<usize> {
    if state < n_states {
        Ok(state)
    } else {
        Err(Error::data(format!("there is no state {state} among {n_states}")))
    }
}

/// An environment whose episodes are truncated after some steps.
#[derive(Clone, Debug)]
pub struct TimeLimit<E> {
    environment: E,
    most_steps: usize,
    steps: usize,
}

impl<E> TimeLimit<E> {
    /// Truncates the episodes of `environment` at `most_steps`.
    pub fn new(environment: E, most_steps: usize) -> Self {
        Self { environment, most_steps, steps: 0 }
    }
}

impl<E: Environment> Environment for TimeLimit<E> {
    type State = E::State;

    fn n_actions(&self) -> usize {
        self.environment.n_actions()
    }

    fn reset(&mut self, random: &mut Random) -> E::State {
        self.steps = 0;
        self.environment.reset(random)
    }

    fn step(&mut self, action: usize, random: &mut Random) -> Result<Step<E::State>> {
        let step = self.environment.step(action, random)?;
        self.steps += 1;
        Ok(Step { truncated: step.truncated || self.steps >= self.most_steps, ..step })
    }
}

impl<E: Tabular> Tabular for TimeLimit<E> {
    fn n_states(&self) -> usize {
        self.environment.n_states()
    }
}
