//! The bounds that are tight enough to certify a model.

mod betting;
mod coin;
mod conformal;
mod pick;
mod posterior;
mod rankings;
mod top;
mod transfer;

use crate::frame::Topic;

pub(crate) const TOPIC: Topic = Topic {
    title: "Hold-out, compression and PAC-Bayes",
    experiments: &[
        coin::EXPERIMENT,
        pick::EXPERIMENT,
        conformal::EXPERIMENT,
        rankings::EXPERIMENT,
        betting::EXPERIMENT,
        transfer::EXPERIMENT,
        top::EXPERIMENT,
        posterior::EXPERIMENT,
    ],
};
