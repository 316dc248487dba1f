//! The methods of `learnable-certify` from end to end. Each control is a way to void a certificate.

mod any_learner;
mod label_sets;
mod separators;
mod tables;
mod trials;
mod voiding;
mod votes;

use crate::frame::Topic;

pub(crate) const TOPIC: Topic = Topic {
    title: "Certified models",
    experiments: &[
        any_learner::EXPERIMENT,
        label_sets::EXPERIMENT,
        separators::EXPERIMENT,
        votes::EXPERIMENT,
        tables::EXPERIMENT,
    ],
};
