//! Chapter 6: VC theory.

mod confidence;
mod sample_bound;
mod shattering;
mod srm;

use crate::frame::Chapter;

pub(crate) const CHAPTER: Chapter = Chapter {
    number: 6,
    title: "VC theory",
    reruns: &[shattering::RERUN, confidence::RERUN, sample_bound::RERUN, srm::RERUN],
};
