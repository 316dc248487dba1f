//! What forests of both kinds do with their trees and bags.

use std::sync::Arc;

use learnable_core::prelude::*;
use learnable_core::rand::seq::SliceRandom;
use learnable_tree::internal::{Casting, Grove, Member, unite};
use learnable_tree::{Node, Test};
use rayon::prelude::*;

use crate::Bag;
use crate::prepared::Prepared;
use crate::resuming::{Digest, DrawnFrom, require_columns};
use crate::shown::importances;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Trees<M> {
    pub(super) trees: Vec<M>,
    pub(super) bags: Vec<Bag>,
    pub(super) oob_error: Option<f64>,
    pub(super) drawn_from: DrawnFrom,
    pub(super) stopped: bool,
    pub(super) grove: Prepared<Arc<Grove>>,
}

impl<M: Member> Trees<M> {
    pub(super) fn merge(parts: impl IntoIterator<Item = Self>) -> Result<Self> {
        let mut parts = parts.into_iter().filter(|part| !part.trees.is_empty());
        let mut all = parts.next().ok_or_else(|| Error::data("there is no forest to merge"))?;
        let (columns, n_outputs) = (all.trees[0].columns().clone(), all.trees[0].n_outputs());
        for part in parts {
            if !columns.is_like(part.trees[0].columns()) || n_outputs != part.trees[0].n_outputs() {
                return Err(Error::data(
                    "forests can be merged only if they have the same columns in the same order, \
                     and the same classes",
                ));
            }
            all.trees.extend(part.trees);
            all.bags.extend(part.bags);
            all.drawn_from = all.drawn_from.and(part.drawn_from);
            all.stopped |= part.stopped;
        }
        unite(&columns, all.trees.iter_mut().map(M::nodes_mut));
        Ok(Self { oob_error: None, grove: Prepared::default(), ..all })
    }

    pub(super) fn require_columns(&self, features: &Features) -> Result<()> {
        let columns = self.trees[0].columns();
        let fitted = Digest::of_schema(columns.n_features(), columns.schema());
        require_columns(Some(fitted), features, || columns.align(features))
    }

    /// The mean of the trees. A forest always asks for the same `casting`.
    pub(super) fn grove(&self, casting: Casting) -> &Arc<Grove> {
        self.grove.get(|| {
            let (first, trees) = (&self.trees[0], self.trees.iter().map(|it| (it.nodes(), 1.0)));
            let width = if casting == Casting::Number { 1 } else { first.n_outputs() };
            let sum = Grove::new(first.columns(), trees, casting, vec![0.0; width]);
            Arc::new(sum.over(self.trees.len() as f64))
        })
    }

    /// For each training row, the sum of the trees that never saw it.
    pub(super) fn out_of_bag(&self, casting: Casting, rows: &Features) -> Result<Array2<f64>> {
        let bags = &self.bags;
        self.grove(casting).sums_where(rows, &|tree, row| !bags[tree].contains(row))
    }

    pub(super) fn feature_importances(&self) -> Vec<f64> {
        importances(self.trees.iter().map(|tree| (tree.nodes(), 1.0)))
    }

    pub(super) fn permutation_importances<T: Send + Sync>(
        &self,
        training: &Sample<T>,
        context: &Context,
        loss: impl Fn(Node<'_>, &T) -> f64 + Sync,
    ) -> Result<Vec<f64>> {
        if self.drawn_from == DrawnFrom::Mixed {
            return Err(Error::data(
                "permutation importance needs a forest whose trees were all drawn from one \
                 sample, but this one was merged or resumed on other rows",
            ));
        }
        if let Some(bag) = self.bags.iter().find(|bag| bag.n_rows() != training.n_rows()) {
            return Err(Error::data(format!(
                "permutation importance needs the forest's {} training rows, not these {}",
                bag.n_rows(),
                training.n_rows()
            )));
        }
        let leaves_out = |bag: &Bag| bag.left_out().any(|row| training.weight(row) > 0.0);
        if !self.bags.iter().any(leaves_out) {
            return Err(Error::data(
                "permutation importance needs rows that some tree never saw, but each has all; \
                 extra trees leave rows out only with `bootstrap`",
            ));
        }
        let columns = self.trees[0].columns();
        let rows = columns.align(training.features())?;
        let rises_of = |(index, (tree, bag)): (usize, (&M, &Bag))| {
            let unseen: Vec<_> = bag.left_out().filter(|&row| training.weight(row) > 0.0).collect();
            let total: f64 = unseen.iter().map(|&row| training.weight(row)).sum();
            let mut donors = unseen.clone();
            donors.shuffle(&mut context.child(index).random());

            // A clone forgets its unfolded nodes again.
            let tree = tree.nodes().clone();
            let (mut rises, mut met) = (Array1::zeros(columns.n_features()), Vec::new());
            for (&at, &donor) in unseen.iter().zip(&donors) {
                let (row, donor, target) = (rows.row(at), rows.row(donor), &training.targets()[at]);
                let root = tree.root();
                let before = loss(root.leaf(|j| row.get(j)), target);
                // Only a column on the row's path can change its leaf, and only from its first test on.
                met.clear();
                for node in std::iter::successors(Some(root), |node| node.child(|j| row.get(j))) {
                    if let Some(column) =
                        node.test().and_then(Test::column).filter(|c| !met.contains(c))
                    {
                        met.push(column);
                        let leaf =
                            node.leaf(|j| if j == column { donor.get(j) } else { row.get(j) });
                        rises[column] +=
                            training.weight(at) / total * (loss(leaf, target) - before);
                    }
                }
            }
            rises
        };
        let each: Vec<_> =
            self.trees.par_iter().zip(&self.bags).enumerate().map(rises_of).collect();
        let sums = each.into_iter().reduce(|sums, more| sums + more).unwrap_or_default();
        Ok((sums / self.trees.len() as f64).to_vec())
    }
}
