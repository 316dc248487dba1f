//! Boosting, bagging and forests.

mod averaging;
mod capacity;
mod rounds;
mod stumps;

use crate::frame::Topic;

pub(crate) const TOPIC: Topic = Topic {
    title: "Boosting, bagging and forests",
    experiments: &[
        rounds::EXPERIMENT,
        stumps::EXPERIMENT,
        capacity::EXPERIMENT,
        averaging::EXPERIMENT,
    ],
};
