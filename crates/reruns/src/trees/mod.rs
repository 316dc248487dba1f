//! Chapter 10: decision trees.

mod cancer;
mod criteria;
mod diagonal;
mod wdbc;

use learnable_core::prelude::*;
use learnable_selection::StandardScaler;
use learnable_tree::{ObliqueMethod, ObliqueTree, TreeClassifier};

use crate::frame::Chapter;

pub(crate) const CHAPTER: Chapter = Chapter {
    number: 10,
    title: "Decision trees",
    reruns: &[wdbc::RERUN, diagonal::RERUN, cancer::RERUN, criteria::RERUN],
};

/// The book's oblique tree.
fn logistic_tree() -> ObliqueTree {
    ObliqueTree::new().method(ObliqueMethod::Logistic).max_depth(6)
}

fn leaves(tree: &TreeClassifier) -> f64 {
    tree.structure().n_leaves() as f64
}

/// Both sides, standardised by the training side.
fn standardised(train: &Sample<usize>, test: &Sample<usize>) -> Result<[Sample<usize>; 2]> {
    let scaling = StandardScaler::new().fit(train.features())?;
    let scaled = |side: &Sample<usize>| side.with_features(scaling.transform(side.features())?);
    Ok([scaled(train)?, scaled(test)?])
}
