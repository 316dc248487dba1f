//! The cart and pole of Barto, Sutton and Anderson (1983), without friction.

use learnable_core::Random;
use learnable_core::prelude::*;
use learnable_core::rand::RngExt;

use crate::environment::require_action;
use crate::{Environment, Step};

const GRAVITY: f64 = 9.8;
const POLE_MASS: f64 = 0.1;
const TOTAL_MASS: f64 = 1.1;
const HALF_LENGTH: f64 = 0.5;
const FORCE: f64 = 10.0;
const SECONDS: f64 = 0.02;
const MOST_STEPS: usize = 500;

/// A pole to be balanced by pushing its cart left (0) or right (1), as in Gymnasium's `CartPole-v1`.
///
/// The state is the cart's position and velocity, then the pole's angle and angular velocity. Each
/// step pays 1. An episode terminates beyond 2.4 m or 12°, and is truncated after 500 steps.
#[derive(Clone, Debug, Default)]
pub struct CartPole {
    state: [f64; 4],
    steps: usize,
}

impl CartPole {
    /// At rest and upright, until it is reset.
    pub fn new() -> Self {
        Self::default()
    }
}

impl Environment for CartPole {
    type State = [f64; 4];

    fn n_actions(&self) -> usize {
        2
    }

    fn reset(&mut self, random: &mut Random) -> [f64; 4] {
        *self = Self { state: [(); 4].map(|()| random.random_range(-0.05..0.05)), steps: 0 };
        self.state
    }

    fn step(&mut self, action: usize, _: &mut Random) -> Result<Step<[f64; 4]>> {
        require_action(action, 2)?;
        let [_, velocity, angle, spin] = self.state;
        let (sin, cos) = angle.sin_cos();
        let push =
            ([-FORCE, FORCE][action] + POLE_MASS * HALF_LENGTH * spin * spin * sin) / TOTAL_MASS;
        let swing = (GRAVITY * sin - cos * push)
            / (HALF_LENGTH * (4.0 / 3.0 - POLE_MASS * cos * cos / TOTAL_MASS));
        let rates =
            [velocity, push - POLE_MASS * HALF_LENGTH * swing * cos / TOTAL_MASS, spin, swing];
        self.state.iter_mut().zip(rates).for_each(|(x, rate)| *x += SECONDS * rate);
        self.steps += 1;

        let has_fallen = self.state[0].abs() > 2.4 || self.state[2].abs() > 12f64.to_radians();
        Ok(Step::new(self.state, 1.0).terminated(has_fallen).truncated(self.steps >= MOST_STEPS))
    }
}
