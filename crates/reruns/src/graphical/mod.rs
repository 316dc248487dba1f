//! Chapter 8: graphical models.

mod chains;
mod chest_clinic;
mod junction_tree;
mod ldpc;
mod loopy;
mod turbo;
mod variational;

use crate::frame::Chapter;

pub(crate) const CHAPTER: Chapter = Chapter {
    number: 8,
    title: "Graphical models",
    reruns: &[
        chest_clinic::RERUN,
        loopy::RERUN,
        junction_tree::RERUN,
        chains::RERUN,
        ldpc::RERUN,
        turbo::RERUN,
        variational::RERUN,
    ],
};

/// The largest difference between two lists of numbers, or NaN if there is one.
pub(crate) fn largest_gap<'a>(
    a: impl IntoIterator<Item = &'a f64>,
    b: impl IntoIterator<Item = &'a f64>,
) -> f64 {
    a.into_iter().zip(b).map(|(a, b)| (a - b).abs()).max_by(f64::total_cmp).unwrap_or(f64::NAN)
}
