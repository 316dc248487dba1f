//! Rademacher complexity, and the uniform bounds that follow from it.

mod calculus;
mod concentration;
mod uniform;

use crate::frame::Topic;

pub(crate) const TOPIC: Topic = Topic {
    title: "Rademacher complexity",
    experiments: &[calculus::EXPERIMENT, concentration::EXPERIMENT, uniform::EXPERIMENT],
};
