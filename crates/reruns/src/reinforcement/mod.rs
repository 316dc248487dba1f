//! Chapter 12: reinforcement learning.

mod batch;
mod chain;
mod identities;
mod online;
mod walks;

use crate::frame::Chapter;

pub(crate) const CHAPTER: Chapter = Chapter {
    number: 12,
    title: "Reinforcement learning",
    reruns: &[batch::RERUN, online::RERUN, chain::RERUN, identities::RERUN],
};
