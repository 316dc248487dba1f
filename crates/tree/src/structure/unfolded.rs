//! A tree with every figure of every node at hand: while it grows, and while it is looked at.

use std::sync::Arc;

use super::folded::fold;
use super::{Node, Split, Steps, Structure, Viewed};
use crate::columns::Columns;

#[derive(Clone, Debug)]
pub(crate) struct Unfolded {
    pub(super) columns: Columns,
    pub(super) n_outputs: usize,
    pub(super) forks: Vec<Option<Fork>>,
    pub(super) summaries: Vec<Summary>,
    /// Each node's classes with their shares, or its mean target.
    pub(super) outputs: Vec<(u32, f64)>,
    pub(super) output_starts: Vec<usize>,
}

#[derive(Clone, Debug)]
pub(super) struct Fork {
    pub(super) test: Split,
    /// It is odd, and the right child follows it.
    pub(super) left: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Summary {
    pub(crate) rows: u32,
    pub(crate) weight: f64,
    pub(crate) impurity: f64,
}

impl Unfolded {
    pub(super) fn empty(columns: Columns, n_outputs: usize) -> Self {
        let (forks, summaries, outputs) = (Vec::new(), Vec::new(), Vec::new());
        Self { columns, n_outputs, forks, summaries, outputs, output_starts: vec![0] }
    }

    pub(crate) fn reserve(&mut self, n_nodes: usize) {
        self.forks.reserve_exact(n_nodes);
        self.summaries.reserve_exact(n_nodes);
        self.outputs.reserve_exact(n_nodes);
        self.output_starts.reserve_exact(n_nodes);
    }

    pub(crate) fn columns(&self) -> &Columns {
        &self.columns
    }

    #[inline]
    pub(crate) fn at(&self, index: usize) -> Node<'_> {
        Node { tree: self, index }
    }

    #[inline]
    pub(crate) fn root(&self) -> Node<'_> {
        self.at(0)
    }

    pub(crate) fn nodes(&self) -> impl DoubleEndedIterator<Item = Node<'_>> + ExactSizeIterator {
        (0..self.forks.len()).map(|index| self.at(index))
    }

    /// Each inner node with its children, parents first.
    pub(crate) fn families(
        &self,
    ) -> impl DoubleEndedIterator<Item = (Node<'_>, Node<'_>, Node<'_>)> {
        self.nodes().filter_map(|node| node.children().map(|(left, right)| (node, left, right)))
    }

    pub(crate) fn n_leaves(&self) -> usize {
        self.forks.len().div_ceil(2)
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
        self.forks[node] = Some(Fork { test, left: left as u32 });
    }

    pub(crate) fn finished(self) -> Structure {
        Structure {
            columns: self.columns.clone(),
            n_outputs: self.n_outputs,
            steps: Arc::new(Steps::of(&self)),
            folded: fold(self),
            viewed: Viewed::default(),
        }
    }

    /// A copy that ends at the nodes for which `is_leaf` holds.
    pub(crate) fn cut_at(&self, is_leaf: impl Fn(Node<'_>) -> bool) -> Structure {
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
