//! Top-down induction, without recursion, so that a tree may be as deep as it has rows.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::ops::Range;

use learnable_core::prelude::*;

use crate::Structure;
use crate::structure::{Split, Unfolded};
use crate::task::{Item, Task};

/// Smaller nodes are split without a word to the observer.
const LEAST_REPORTED_ROWS: usize = 512;
/// Room for up to so many is made at once.
const RESERVED_LEAVES: usize = 1 << 13;

/// A way to split nodes.
pub(crate) trait Search<T: Task> {
    type Choice;

    /// The gain and the choice for the node that `task` is focused on, if it can be split.
    fn choose(
        &mut self,
        task: &T,
        items: &[Item<T::Target>],
        is_last_level: bool,
    ) -> Result<Option<(f64, Self::Choice)>>;

    /// Moves the rows that go left to the front, and counts them.
    fn divide(
        &self,
        choice: &Self::Choice,
        items: &mut [Item<T::Target>],
        spare: &mut Vec<Item<T::Target>>,
    ) -> usize;

    fn test(&self, choice: Self::Choice, left_is_heavier: bool) -> Split;
}

#[derive(Clone, Copy)]
pub(crate) struct Limits {
    pub(crate) max_depth: Option<usize>,
    pub(crate) max_leaf_nodes: Option<usize>,
    pub(crate) min_samples_split: usize,
    pub(crate) min_samples_leaf: usize,
    pub(crate) min_impurity_decrease: f64,
}

impl Limits {
    pub(crate) fn allow_split(&self, rows: usize, depth: usize) -> bool {
        rows >= self.min_samples_split
            && rows / 2 >= self.min_samples_leaf
            && self.max_depth.is_none_or(|most| depth < most)
    }

    fn most_leaves(&self, rows: usize) -> usize {
        let by_depth = self.max_depth.filter(|&depth| depth < 31).map(|depth| 1 << depth);
        by_depth
            .into_iter()
            .chain(self.max_leaf_nodes)
            .fold(rows / self.min_samples_leaf, usize::min)
    }

    pub(crate) fn allow_more_leaves(&self, tree: &Unfolded) -> bool {
        self.max_leaf_nodes.is_none_or(|most| tree.n_leaves() < most)
    }
}

/// A leaf that has found its split. The greatest priority is split first, and then the latest leaf.
pub(crate) struct Open<C> {
    pub(crate) priority: f64,
    pub(crate) node: usize,
    pub(crate) span: Range<usize>,
    pub(crate) depth: usize,
    pub(crate) choice: C,
}

impl<C> Ord for Open<C> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.priority.total_cmp(&other.priority).then(self.node.cmp(&other.node))
    }
}

impl<C> PartialOrd for Open<C> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<C> PartialEq for Open<C> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl<C> Eq for Open<C> {}

pub(crate) struct Grower<T: Task, S: Search<T>> {
    task: T,
    search: S,
    limits: Limits,
    items: Vec<Item<T::Target>>,
    tree: Unfolded,
    open: BinaryHeap<Open<S::Choice>>,
    rows_in_leaves: usize,
}

impl<T: Task, S: Search<T>> Grower<T, S> {
    /// `empty` is a structure without nodes.
    pub(crate) fn new(
        task: T,
        items: Vec<Item<T::Target>>,
        search: S,
        limits: Limits,
        empty: Unfolded,
    ) -> Self {
        Self {
            task,
            search,
            limits,
            items,
            tree: empty,
            open: BinaryHeap::new(),
            rows_in_leaves: 0,
        }
    }

    pub(crate) fn grow(mut self, context: &Context) -> Result<Structure> {
        let n_rows = self.items.len();
        let report = |done| context.report("growing a tree", done, Some(n_rows));
        let mut spare = Vec::new();
        self.tree.reserve(2 * self.limits.most_leaves(n_rows).min(RESERVED_LEAVES));
        self.add_leaf(0..n_rows, 0)?;
        while self.limits.allow_more_leaves(&self.tree)
            && let Some(Open { node, span, depth, choice, .. }) = self.open.pop()
        {
            if depth == 0 || span.len() >= LEAST_REPORTED_ROWS {
                report(self.rows_in_leaves)?;
            }
            let middle =
                span.start + self.search.divide(&choice, &mut self.items[span.clone()], &mut spare);
            let left = self.add_leaf(span.start..middle, depth + 1)?;
            let right = self.add_leaf(middle..span.end, depth + 1)?;
            let left_is_heavier = self.tree.at(left).weight() >= self.tree.at(right).weight();
            self.tree.fork(node, self.search.test(choice, left_is_heavier), left);
        }
        report(n_rows)?;
        Ok(self.tree.finished())
    }

    fn add_leaf(&mut self, span: Range<usize>, depth: usize) -> Result<usize> {
        let items = &mut self.items[span.clone()];
        self.task.focus(items);
        let node = self.tree.push(self.task.summary(), self.task.outputs());

        let is_last_level = self.limits.max_depth == Some(depth + 1);
        if !self.task.is_pure()
            && self.limits.allow_split(items.len(), depth)
            && let Some((gain, choice)) = self.search.choose(&self.task, items, is_last_level)?
        {
            let share = self.task.summary().weight / self.tree.root().weight();
            if share * (gain + self.task.noise()).max(0.0) >= self.limits.min_impurity_decrease {
                // Without a limit on leaves the order is free, and depth first stays in cache.
                let priority =
                    if self.limits.max_leaf_nodes.is_some() { share * gain } else { 0.0 };
                self.open.push(Open { priority, node, span, depth, choice });
                return Ok(node);
            }
        }
        self.rows_in_leaves += span.len();
        Ok(node)
    }
}

/// Moves the items that go left to the front, keeping both sides in order, and counts them.
#[inline]
pub(crate) fn partition<I: Copy>(
    items: &mut [I],
    spare: &mut Vec<I>,
    goes_left: impl Fn(&I) -> bool,
) -> usize {
    if spare.len() < items.len() {
        spare.resize(items.len(), items[0]);
    }
    let (spare, mut n_left, mut n_right) = (&mut spare[..items.len()], 0, 0);
    for at in 0..items.len() {
        // Writing to both sides is cheaper than a branch that cannot be predicted.
        // As slices, items move in one piece and not field by field.
        let is_left = goes_left(&items[at]);
        spare[n_right..][..1].copy_from_slice(&items[at..][..1]);
        items.copy_within(at..at + 1, n_left);
        n_left += usize::from(is_left);
        n_right += usize::from(!is_left);
    }
    items[n_left..].copy_from_slice(&spare[..n_right]);
    n_left
}
