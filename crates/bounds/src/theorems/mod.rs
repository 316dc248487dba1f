//! The theorems, one file for each topic.

pub(crate) mod betting;
pub(crate) mod compression;
pub(crate) mod convexity;
pub(crate) mod decisions;
pub(crate) mod ensembles;
pub(crate) mod halfspaces;
pub(crate) mod hold_out;
pub(crate) mod monitoring;
pub(crate) mod neighbors;
pub(crate) mod pac_bayes;
pub(crate) mod rademacher;
pub(crate) mod reinforcement;
pub(crate) mod svm;
pub(crate) mod vc;

pub(crate) static TOPICS: &[&[crate::Bound]] = &[
    hold_out::BOUNDS,
    decisions::BOUNDS,
    betting::BOUNDS,
    monitoring::BOUNDS,
    compression::BOUNDS,
    pac_bayes::BOUNDS,
    halfspaces::BOUNDS,
    vc::BOUNDS,
    rademacher::BOUNDS,
    convexity::BOUNDS,
    svm::BOUNDS,
    neighbors::BOUNDS,
    ensembles::BOUNDS,
    reinforcement::BOUNDS,
];
