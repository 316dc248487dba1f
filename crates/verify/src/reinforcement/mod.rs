//! Reinforcement learning.

mod convergence;
mod horizons;

use crate::frame::Topic;

pub(crate) const TOPIC: Topic = Topic {
    title: "Reinforcement learning",
    experiments: &[convergence::EXPERIMENT, horizons::EXPERIMENT],
};
