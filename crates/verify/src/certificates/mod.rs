//! The bounds that are tight enough to certify a model.

mod coin;
mod conformal;
mod pick;
mod posterior;
mod top;
mod transfer;

use crate::frame::Topic;

pub(crate) const TOPIC: Topic = Topic {
    title: "Hold-out, compression and PAC-Bayes",
    experiments: &[
        coin::EXPERIMENT,
        pick::EXPERIMENT,
        conformal::EXPERIMENT,
        transfer::EXPERIMENT,
        top::EXPERIMENT,
        posterior::EXPERIMENT,
    ],
};
