//! The exact Shapley values of forests and votes of trees.

use std::iter::repeat;

use learnable_core::prelude::*;
use learnable_core::{ScoreKind, Shapley, Shares};
use learnable_tree::internal::{Cover, Member, Reading, Term, tree_shares};
use learnable_tree::{TreeClassifier, TreeRegressor};

use crate::{AdaBoosted, Bagged, ForestClassifier, ForestRegressor, Vote};

/// Whether the trees have the same features, and test one at a time.
pub(crate) fn have_shares(trees: &[impl Member]) -> bool {
    trees
        .iter()
        .all(|tree| !tree.nodes().is_oblique() && tree.columns().is_like(trees[0].columns()))
}

/// The shares of the weighted mean of the trees' readings.
fn mean_shares<M: Member>(
    trees: Vec<(&M, f64)>,
    (reading, cover): (Reading, Cover),
    features: &Features,
    sources: &[usize],
    n_columns: usize,
) -> Result<Shares> {
    let total: f64 = trees.iter().map(|(_, weight)| weight).sum();
    let mut sum = Shares { base: 0.0, columns: Array2::zeros((features.n_rows(), n_columns)) };
    // Trees that were fitted apart may number their levels differently.
    for alike in trees.chunk_by(|a, b| a.0.columns() == b.0.columns()) {
        let columns = alike[0].0.columns();
        if !columns.is_like(trees[0].0.columns()) {
            return Err(Error::unsupported("the trees were fitted on different columns"));
        }
        let terms = Vec::from_iter(alike.iter().map(|(tree, weight)| Term {
            tree: tree.nodes(),
            reading,
            weight: weight / total,
            cover,
        }));
        let part = tree_shares(&terms, &columns.align(features)?, sources, n_columns)?;
        sum = Shares { base: sum.base + part.base, columns: sum.columns + part.columns };
    }
    Ok(sum)
}

fn weighted<M>(vote: &Vote<M>) -> impl Iterator<Item = (&M, f64)> {
    vote.members().iter().zip(vote.weights().iter().copied())
}

macro_rules! shapley {
    ($($model:ty: $kind:ident, |$it:ident| $trees:expr, $reading:expr, $cover:ident;)*) => {$(
        impl Shapley for $model {
            fn score_kind(&self) -> ScoreKind {
                ScoreKind::$kind
            }

            fn shares(
                &self,
                features: &Features,
                class: usize,
                sources: &[usize],
                n_columns: usize,
            ) -> Result<Shares> {
                let ($it, read) = (self, ($reading(class), Cover::$cover));
                mean_shares($trees.collect(), read, features, sources, n_columns)
            }
        }
    )*};
}

shapley! {
    ForestClassifier: Probability, |it| it.trees().iter().zip(repeat(1.0)), Reading::Share, Weight;
    ForestRegressor: Number, |it| it.trees().iter().zip(repeat(1.0)), |_| Reading::Value, Weight;
    Vote<TreeClassifier>: Probability, |it| weighted(it), Reading::Vote, Weight;
    Bagged<TreeClassifier>: Probability, |it| weighted(it.vote()), Reading::Vote, Weight;
    Bagged<TreeRegressor>: Number, |it| weighted(it.vote()), |_| Reading::Value, Weight;
    AdaBoosted<TreeClassifier>: Probability, |it| weighted(it.vote()), Reading::Vote, Rows;
}
