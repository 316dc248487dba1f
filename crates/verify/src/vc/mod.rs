//! Shattering, growth and sample sizes.

mod confidence;
mod sample_sizes;
mod shattering;

use crate::frame::Topic;

pub(crate) const TOPIC: Topic = Topic {
    title: "VC theory",
    experiments: &[shattering::EXPERIMENT, sample_sizes::EXPERIMENT, confidence::EXPERIMENT],
};
