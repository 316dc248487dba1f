//! Support vector machines and their kernels.

mod leave_one_out;
mod margin;
mod mercer;
mod optimality;

use crate::frame::Topic;

pub(crate) const TOPIC: Topic = Topic {
    title: "Support vector machines",
    experiments: &[
        optimality::EXPERIMENT,
        mercer::EXPERIMENT,
        margin::EXPERIMENT,
        leave_one_out::EXPERIMENT,
    ],
};
