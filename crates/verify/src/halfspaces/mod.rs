//! Linear classifiers, least squares and their losses.

mod losses;
mod normal_equations;
mod perceptron;
mod separation;

use crate::frame::Topic;

pub(crate) const TOPIC: Topic = Topic {
    title: "Halfspaces and losses",
    experiments: &[
        separation::EXPERIMENT,
        perceptron::EXPERIMENT,
        normal_equations::EXPERIMENT,
        losses::EXPERIMENT,
    ],
};
