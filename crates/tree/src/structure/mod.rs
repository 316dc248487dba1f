//! The nodes of a fitted tree, in flat arrays: nothing here recurses.

mod batch;
mod node;
mod sieve;
mod stored;
mod test;

use learnable_core::Schema;
use learnable_core::prelude::*;

use batch::Step;
pub use batch::{Batch, for_each_part};
pub use node::Node;
pub use sieve::Sieve;
pub use stored::members;
pub(crate) use test::Split;
pub use test::Test;

use crate::columns::{Aligned, Columns, unite};
use crate::importance::importance_shares;

/// Fewer rows than this are not worth a thread.
const ROWS_PER_TASK: usize = 4096;

/// With so few leaves, a walk is too short to gain from a [`Batch`].
const FEW_LEAVES: usize = 4;

/// The nodes and tests of a fitted tree.
#[derive(Clone, Debug, PartialEq)]
pub struct Structure {
    columns: Columns,
    /// The number of classes, or 1 in regression.
    n_outputs: usize,
    forks: Vec<Option<Fork>>,
    summaries: Vec<Summary>,
    /// Each node's classes with their shares, or its mean target.
    outputs: Vec<(u32, f64)>,
    output_starts: Vec<usize>,
    is_oblique: bool,
    /// The forks again, packed for a [`Batch`], if all test thresholds.
    steps: Option<Box<[Step]>>,
}

#[derive(Clone, Debug, PartialEq)]
struct Fork {
    test: Split,
    /// The right child follows it.
    left: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Summary {
    pub(crate) rows: u32,
    pub(crate) weight: f64,
    pub(crate) impurity: f64,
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
        self.at(0)
    }

    /// Every node, by index.
    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = Node<'_>> + ExactSizeIterator {
        (0..self.forks.len()).map(|index| self.at(index))
    }

    /// The number of leaves.
    pub fn n_leaves(&self) -> usize {
        self.forks.len().div_ceil(2)
    }

    /// Whether some test is a hyperplane.
    pub fn is_oblique(&self) -> bool {
        self.is_oblique
    }

    /// The most tests on the way to any leaf.
    pub fn depth(&self) -> usize {
        let mut depths = vec![0; self.forks.len()];
        for (node, left, right) in self.families() {
            depths[left.index()] = depths[node.index()] + 1;
            depths[right.index()] = depths[node.index()] + 1;
        }
        depths.into_iter().max().unwrap_or(0)
    }

    /// The leaf that each row reaches. Columns and levels are matched with those of training by
    /// name. A level that training never saw is no missing cell: it goes right at every test.
    ///
    /// # Errors
    /// If a column is absent, or is categorical on one side and numeric on the other. A tree with
    /// hyperplanes also refuses missing cells.
    pub fn leaves(&self, features: &Features) -> Result<Vec<Node<'_>>> {
        self.leaves_of(&self.columns.align(features)?)
    }

    pub(crate) fn leaves_of(&self, rows: &Aligned) -> Result<Vec<Node<'_>>> {
        self.accept(rows)?;
        let mut leaves = vec![self.root(); rows.n_rows()];
        for_each_part(&mut leaves, 1, ROWS_PER_TASK, |task, leaves| {
            for (leaves, first) in leaves.chunks_mut(Batch::ROWS).zip(task.step_by(Batch::ROWS)) {
                if self.n_leaves() <= FEW_LEAVES {
                    for (slot, row) in leaves.iter_mut().zip((first..).map(|at| rows.row(at))) {
                        *slot = self.root().leaf(|column| row.get(column));
                    }
                } else {
                    let mut batch = Batch::new(rows, first..first + leaves.len());
                    leaves.iter_mut().zip(batch.leaves(self)).for_each(|(slot, leaf)| *slot = leaf);
                }
            }
        });
        Ok(leaves)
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
        self.add_decreases(&mut decreases, self.root().weight());
        importance_shares(decreases)
    }

    /// Adds each column's decrease in weighted impurity, with weights in multiples of `unit`.
    pub(crate) fn add_decreases(&self, decreases: &mut [f64], unit: f64) {
        let cost = |node: Node<'_>| node.weight() / unit * node.impurity();
        for (node, left, right) in self.families() {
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

    /// Each inner node with its children, parents first.
    pub(crate) fn families(
        &self,
    ) -> impl DoubleEndedIterator<Item = (Node<'_>, Node<'_>, Node<'_>)> {
        self.nodes().filter_map(|node| node.children().map(|(left, right)| (node, left, right)))
    }

    pub(crate) fn accept(&self, rows: &Aligned) -> Result<()> {
        if self.is_oblique { rows.require_numbers() } else { Ok(()) }
    }

    pub(crate) fn columns(&self) -> &Columns {
        &self.columns
    }

    /// `columns` must be as many as its own.
    pub(crate) fn set_columns(&mut self, columns: Columns) {
        self.columns = columns;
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
        for fork in self.forks.iter_mut().flatten() {
            if let Split::Levels { column, levels, .. } = &mut fork.test {
                let new = levels.iter().flat_map(|&level| numbers(*column as usize, level));
                let mut new = Vec::from_iter(new);
                new.sort_unstable();
                new.dedup();
                *levels = new.into();
            }
        }
    }

    pub(crate) fn n_outputs(&self) -> usize {
        self.n_outputs
    }

    #[inline]
    pub(crate) fn at(&self, index: usize) -> Node<'_> {
        Node { tree: self, index }
    }

    pub(crate) fn empty(columns: Columns, n_outputs: usize) -> Self {
        let (forks, summaries, outputs) = (Vec::new(), Vec::new(), Vec::new());
        Self {
            columns,
            n_outputs,
            forks,
            summaries,
            outputs,
            output_starts: vec![0],
            is_oblique: false,
            steps: None,
        }
    }

    /// Adds a leaf, and gives its index.
    pub(crate) fn push(
        &mut self,
        summary: Summary,
        outputs: impl IntoIterator<Item = (u32, f64)>,
    ) -> usize {
        self.forks.push(None);
        self.summaries.push(summary);
        self.outputs.extend(outputs);
        self.output_starts.push(self.outputs.len());
        self.forks.len() - 1
    }

    /// Makes `left` and the node after it the children of `node`.
    #[inline]
    pub(crate) fn fork(&mut self, node: usize, test: Split, left: usize) {
        self.is_oblique |= test.column().is_none();
        self.forks[node] = Some(Fork { test, left: left as u32 });
    }

    pub(crate) fn finished(mut self) -> Self {
        self.forks.shrink_to_fit();
        self.summaries.shrink_to_fit();
        self.outputs.shrink_to_fit();
        self.output_starts.shrink_to_fit();
        self.steps = Step::of_all(&self);
        self
    }

    /// A copy that ends at the nodes for which `is_leaf` holds.
    pub(crate) fn cut_at(&self, is_leaf: impl Fn(Node<'_>) -> bool) -> Self {
        let mut copy = Self::empty(self.columns.clone(), self.n_outputs);
        let push = |copy: &mut Self, node: Node<'_>| {
            copy.push(self.summaries[node.index()], node.outputs().iter().copied())
        };
        let mut open = vec![(self.root(), push(&mut copy, self.root()))];
        while let Some((node, index)) = open.pop() {
            if let (Some(test), Some((left, right)), false) =
                (node.split(), node.children(), is_leaf(node))
            {
                let children = [left, right].map(|child| (child, push(&mut copy, child)));
                copy.fork(index, test.clone(), children[0].1);
                open.extend(children);
            }
        }
        copy.finished()
    }
}
