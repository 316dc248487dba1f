//! What is proven of a model on later rows.

mod alarms;
mod pairs;

use crate::frame::Topic;

pub(crate) const TOPIC: Topic = Topic {
    title: "Comparing and monitoring",
    experiments: &[pairs::EXPERIMENT, alarms::EXPERIMENT],
};
