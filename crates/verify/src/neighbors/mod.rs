//! Nearest neighbours, and the limits that they share with every rule.

mod lemmas;
mod no_free_lunch;
mod risk;

use crate::frame::Topic;

pub(crate) const TOPIC: Topic = Topic {
    title: "Nearest neighbours",
    experiments: &[lemmas::EXPERIMENT, risk::EXPERIMENT, no_free_lunch::EXPERIMENT],
};
