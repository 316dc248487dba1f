//! Sutton's five-state random walk, which three reruns share.

use learnable_core::prelude::*;
use learnable_reinforcement::environments::random_walk;
use learnable_reinforcement::{LinearValues, Td, Trajectory, play};

pub(super) const STATES: usize = 5;

/// A walk this long has a chance of 10⁻⁶².
const MOST_STEPS: usize = 1000;

pub(super) fn walks(count: usize, context: &Context) -> Result<Vec<Trajectory<usize>>> {
    let (mut walk, mut random) = (random_walk(STATES)?, context.random());
    (0..count).map(|_| play(&mut walk, |_, _| 0, MOST_STEPS, &mut random)).collect()
}

pub(super) fn one_hot(walks: &[Trajectory<usize>]) -> Vec<Trajectory<Vec<f64>>> {
    let features = |&state: &usize| (0..STATES).map(|at| f64::from(at == state)).collect();
    walks.iter().map(|walk| walk.map(features)).collect()
}

pub(super) fn td(lambda: f64, alpha: f64) -> Td {
    Td::new().lambda(lambda).alpha(alpha).initial_weight(0.5)
}

/// The chance of leaving on the right.
pub(super) fn ideal() -> Array1<f64> {
    Array1::from_shape_fn(STATES, |state| (state + 1) as f64 / (STATES + 1) as f64)
}

pub(super) fn error(values: &LinearValues) -> f64 {
    ((ideal() - values.weights()).pow2().sum() / STATES as f64).sqrt()
}
