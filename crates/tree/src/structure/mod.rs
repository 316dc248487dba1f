//! The nodes of a fitted tree, in flat arrays: nothing here recurses.
//!
//! A tree keeps the [`steps`] that predictions walk, and all else [`folded`] into a few bytes a node. It
//! is [`unfolded`] while it grows, and when its nodes are looked at.

mod folded;
mod node;
mod steps;
mod stored;
mod test;
mod unfolded;

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use learnable_core::Schema;
use learnable_core::prelude::*;

pub use node::Node;
pub(crate) use steps::{Listed, Question, Step, Steps, tests};
pub use stored::members;
pub(crate) use test::Split;
pub use test::Test;
pub(crate) use unfolded::{Summary, Unfolded};

use crate::columns::{Aligned, Columns, unite};
use crate::grove::map_leaves;
use crate::importance::importance_shares;

/// The nodes and tests of a fitted tree.
///
/// It takes some 25 bytes a node, which clones share. Once it has shown a [`Node`], it keeps some 100
/// more, which a clone does not.
#[derive(Clone, Debug, PartialEq)]
pub struct Structure {
    columns: Columns,
    /// The number of classes, or 1 in regression.
    n_outputs: usize,
    steps: Arc<Steps>,
    folded: Arc<[u8]>,
    viewed: Viewed,
}

/// What [`Node`]s refer to. It follows from the rest of a tree.
#[derive(Debug, Default)]
struct Viewed(OnceLock<Box<Unfolded>>);

impl Clone for Viewed {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl PartialEq for Viewed {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Structure {
    /// The number of columns in training.
    pub fn n_features(&self) -> usize {
        self.columns.n_features()
    }

    /// Their names, if training was on a table, and the levels that predictions need. A column
    /// that no test reads has none, and one with many has only those that tests list. The members
    /// of an ensemble share one schema.
    pub fn schema(&self) -> Option<&Schema> {
        self.columns.schema()
    }

    /// The first node.
    #[inline]
    pub fn root(&self) -> Node<'_> {
        self.viewed().root()
    }

    /// Every node, by index.
    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = Node<'_>> + ExactSizeIterator {
        self.viewed().nodes()
    }

    /// The number of leaves.
    pub fn n_leaves(&self) -> usize {
        self.steps.n_leaves()
    }

    /// Whether some test is a hyperplane.
    pub fn is_oblique(&self) -> bool {
        self.steps.is_oblique()
    }

    /// The most tests on the way to any leaf.
    pub fn depth(&self) -> usize {
        self.steps.depth()
    }

    /// The leaf that each row reaches. Columns and levels are matched with those of training by
    /// name. A level that training never saw is no missing cell: it goes right at every test.
    ///
    /// # Errors
    /// If a column is absent, or is categorical on one side and numeric on the other. A tree with
    /// hyperplanes also refuses missing cells.
    pub fn leaves(&self, features: &Features) -> Result<Vec<Node<'_>>> {
        let leaves = self.map_leaves(&self.columns.align(features)?, |leaf| leaf)?;
        let tree = self.viewed();
        Ok(leaves.into_iter().map(|leaf| tree.at(leaf)).collect())
    }

    /// What `answer` makes of the index of the leaf that each row reaches.
    pub(crate) fn map_leaves<T: Clone + Default + Send>(
        &self,
        rows: &Aligned,
        answer: impl Fn(usize) -> T + Sync,
    ) -> Result<Vec<T>> {
        self.accept(rows)?;
        Ok(map_leaves(&self.steps, rows, answer))
    }

    /// The nodes that row number `row` passes, from the root to its leaf.
    ///
    /// # Errors
    /// If there is no such row, or as [`Structure::leaves`].
    pub fn decision_path(&self, features: &Features, row: usize) -> Result<Vec<Node<'_>>> {
        let alone = self.columns.align(&features.select(&[row])?)?;
        self.accept(&alone)?;
        let row = alone.row(0);
        Ok(std::iter::successors(Some(self.root()), |node| node.child(|j| row.get(j))).collect())
    }

    /// Each column's share of the decrease in impurity. They sum to 1, unless nothing was gained.
    ///
    /// A hyperplane's decrease is shared out by the size of its weights, which means something only
    /// for standardised features. The measure favours columns with many distinct values.
    pub fn feature_importances(&self) -> Vec<f64> {
        let mut decreases = vec![0.0; self.columns.n_features()];
        self.add_decreases(&mut decreases, |root| root.weight());
        importance_shares(decreases)
    }

    /// Adds each column's decrease in weighted impurity, with weights in multiples of the `unit` that
    /// the root has.
    pub(crate) fn add_decreases(&self, decreases: &mut [f64], unit: impl Fn(Node<'_>) -> f64) {
        let tree = self.unfolded();
        let unit = unit(tree.root());
        let cost = |node: Node<'_>| node.weight() / unit * node.impurity();
        for (node, left, right) in tree.families() {
            let decrease = (cost(node) - cost(left) - cost(right)).max(0.0);
            if let Some(Split::Hyperplane { weights, .. }) = node.split() {
                let size: f64 = weights.iter().map(|weight| weight.abs()).sum();
                decreases
                    .iter_mut()
                    .zip(weights)
                    .for_each(|(d, w)| *d += decrease * w.abs() / size);
            } else if let Some(column) = node.split().and_then(Split::column) {
                decreases[column] += decrease;
            }
        }
    }

    pub(crate) fn accept(&self, rows: &Aligned) -> Result<()> {
        if self.is_oblique() { rows.require_numbers() } else { Ok(()) }
    }

    pub(crate) fn columns(&self) -> &Columns {
        &self.columns
    }

    /// `columns` must be as many as its own.
    pub(crate) fn set_columns(&mut self, columns: Columns) {
        self.columns = columns;
        self.viewed = Viewed::default();
    }

    /// The same tree, with only the levels that it needs.
    pub(crate) fn without_spare_levels(mut self) -> Self {
        unite(&self.columns.clone(), [&mut self]);
        self
    }

    /// Replaces each level that a test lists by those that `numbers` gives for its column and it.
    pub(crate) fn relist<I: IntoIterator<Item = u32>>(
        &mut self,
        numbers: impl Fn(usize, u32) -> I,
    ) {
        if !self.steps.has_levels() {
            return;
        }
        self.steps = Arc::new(self.steps.relisted(|column, listed| {
            let mut new = Vec::new();
            listed.for_each(|level| new.extend(numbers(column, level)));
            new.sort_unstable();
            new.dedup();
            new
        }));
        self.viewed = Viewed::default();
    }

    pub(crate) fn n_outputs(&self) -> usize {
        self.n_outputs
    }

    pub(crate) fn steps(&self) -> &Arc<Steps> {
        &self.steps
    }

    /// A tree without nodes, to be grown and [finished](Unfolded::finished).
    pub(crate) fn empty(columns: Columns, n_outputs: usize) -> Unfolded {
        Unfolded::empty(columns, n_outputs)
    }

    /// Its nodes, which are not kept unless they already are.
    pub(crate) fn unfolded(&self) -> Cow<'_, Unfolded> {
        self.viewed.0.get().map_or_else(|| Cow::Owned(self.unfold()), |it| Cow::Borrowed(&**it))
    }

    #[inline]
    fn viewed(&self) -> &Unfolded {
        self.viewed.0.get_or_init(|| Box::new(self.unfold()))
    }

    fn unfold(&self) -> Unfolded {
        folded::unfold(&self.steps, &self.folded, Self::empty(self.columns.clone(), self.n_outputs))
    }
}
