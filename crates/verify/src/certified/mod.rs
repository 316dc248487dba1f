//! The methods of `learnable-certify` from end to end. Each control is a way to void a certificate.

mod any_learner;
mod classes;
mod copies;
mod drift;
mod label_sets;
mod requirements;
mod separators;
mod spread;
mod tables;
mod trials;
mod voiding;
mod votes;
mod weights;

use crate::frame::Topic;

pub(crate) const TOPIC: Topic = Topic {
    title: "Certified models",
    experiments: &[
        any_learner::EXPERIMENT,
        label_sets::EXPERIMENT,
        separators::EXPERIMENT,
        votes::EXPERIMENT,
        tables::EXPERIMENT,
        classes::EXPERIMENT,
        requirements::EXPERIMENT,
        spread::EXPERIMENT,
        weights::EXPERIMENT,
        copies::EXPERIMENT,
        drift::EXPERIMENT,
    ],
};
