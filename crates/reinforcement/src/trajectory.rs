//! The record of an episode.

use learnable_core::Random;
use learnable_core::prelude::*;

use crate::environment::checked_step;
use crate::{Environment, Step};

/// The states, actions and rewards of one episode, or of a part of one.
#[derive(Clone, Debug, PartialEq)]
pub struct Trajectory<S> {
    start: S,
    steps: Vec<(usize, Step<S>)>,
}

impl<S> Trajectory<S> {
    /// No step yet.
    pub fn new(start: S) -> Self {
        Self { start, steps: Vec::new() }
    }

    /// Adds an action and what it led to.
    #[must_use]
    pub fn then(mut self, action: usize, step: Step<S>) -> Self {
        self.steps.push((action, step));
        self
    }

    /// Each state in which an action was taken, that action, and what it led to.
    pub fn transitions(
        &self,
    ) -> impl DoubleEndedIterator<Item = (&S, usize, &Step<S>)> + ExactSizeIterator {
        self.steps.iter().enumerate().map(|(at, (action, step))| {
            (
                at.checked_sub(1).map_or(&self.start, |before| &self.steps[before].1.state),
                *action,
                step,
            )
        })
    }

    /// The sum of the rewards, without discount.
    pub fn total_reward(&self) -> f64 {
        self.steps.iter().map(|(_, step)| step.reward).sum()
    }

    /// The same episode with each state described otherwise, as by a vector of features.
    pub fn map<T>(&self, mut describe: impl FnMut(&S) -> T) -> Trajectory<T> {
        let start = describe(&self.start);
        let steps = self.steps.iter().map(
            |&(action, Step { ref state, reward, terminated, truncated })| {
                (action, Step { state: describe(state), reward, terminated, truncated })
            },
        );
        Trajectory { start, steps: steps.collect() }
    }
}

/// Plays one episode by `policy`, and truncates it at `most_steps`.
///
/// # Errors
/// If the policy names no action, a reward is not finite, or the environment fails.
pub fn play<E: Environment>(
    environment: &mut E,
    mut policy: impl FnMut(&E::State, &mut Random) -> usize,
    most_steps: usize,
    random: &mut Random,
) -> Result<Trajectory<E::State>> {
    let mut episode = Trajectory::new(environment.reset(random));
    for taken in 1..=most_steps {
        let action =
            policy(episode.steps.last().map_or(&episode.start, |(_, step)| &step.state), random);
        let mut step = checked_step(environment, action, random)?;
        step.truncated |= taken == most_steps;
        let has_ended = step.terminated || step.truncated;
        episode = episode.then(action, step);
        if has_ended {
            break;
        }
    }
    Ok(episode)
}
