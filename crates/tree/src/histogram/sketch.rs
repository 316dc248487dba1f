//! A tree in terms of bins. Most of those that cross-validation grows never become more.

use std::ops::Range;

use super::Binning;
use super::binned::{Binned, Cells};
use super::bins::Bins;
use super::divide::divide;
use super::newton::{Newton, NewtonTree, Slope};
use crate::Structure;
use crate::processor::prefetch;
use crate::structure::{Split, Summary};

/// Rows are sent down a tree so many at a time.
const ROWS_AT_ONCE: usize = 1 << 14;

/// A tree that reads [`Binned`] rows. Children come in pairs, after their parent.
#[derive(Clone, Debug, Default)]
pub struct Sketch {
    pub(super) nodes: Vec<Node>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Node {
    /// With the left child.
    pub(super) fork: Option<(Test, usize)>,
    pub(super) rows: usize,
    /// Twice the fall of the loss if it were a leaf.
    pub(super) fall: f64,
    pub(super) step: f64,
}

#[derive(Clone, Debug)]
pub(super) struct Test {
    pub(super) place: usize,
    pub(super) left: Left,
}

/// The cells that go left.
#[derive(Clone, Debug)]
pub(super) enum Left {
    UpTo {
        last: u8,
        with_missing: bool,
    },
    Bins(Vec<u8>),
    /// Those of a wide column, ascending.
    Codes(Vec<u32>),
}

impl Test {
    /// Moves the `rows` that go left to the front, and counts them. They are numbered from `first`.
    #[inline(never)]
    pub(super) fn divide(
        &self,
        binned: &Binned,
        first: usize,
        rows: &mut [u32],
        spare: &mut Vec<u32>,
    ) -> usize {
        let (bins, mut goes_left) = (&binned.binning.bins[self.place], [false; 256]);
        match &self.left {
            &Left::UpTo { last, with_missing } => {
                goes_left[..=last.into()].fill(true);
                goes_left[usize::from(bins.missing)] = with_missing;
            }
            Left::Bins(listed) => listed.iter().for_each(|&bin| goes_left[usize::from(bin)] = true),
            Left::Codes(listed) => {
                let mut goes_left = vec![false; bins.wide().map_or(0, |wide| wide.n_codes())];
                listed.iter().for_each(|&code| goes_left[code as usize] = true);
                let codes = &binned.codes[self.place][first..];
                return divide(
                    rows,
                    spare,
                    |row| goes_left[codes[row] as usize],
                    |row| prefetch(codes, row),
                );
            }
        }
        match &binned.cells {
            Cells::Dense { by_column, .. } => {
                let cells = &by_column[self.place * binned.n_rows + first..];
                divide(
                    rows,
                    spare,
                    |row| goes_left[usize::from(cells[row])],
                    |row| prefetch(cells, row),
                )
            }
            Cells::Sparse(sparse) => {
                let bin = |row: usize| usize::from(sparse.bin(first + row, self.place));
                divide(rows, spare, |row| goes_left[bin(row)], drop)
            }
        }
    }

    /// How the left child's step must compare with the right one's.
    pub(super) fn slope(&self, binning: &Binning, newton: &Newton) -> Slope {
        let bins = &binning.bins[self.place];
        match self.left {
            // Missing cells are neither more nor less than the others.
            Left::UpTo { last, .. } if last + 1 < bins.missing => newton.slope(bins),
            _ => Slope::Free,
        }
    }

    fn on_values(&self, bins: &Bins) -> Split {
        match &self.left {
            &Left::UpTo { last, with_missing } => bins.up_to(last, with_missing),
            Left::Bins(listed) => bins.among(listed),
            Left::Codes(listed) => bins.wide().expect("it has codes").among(bins.column, listed),
        }
    }
}

impl Sketch {
    /// Adds `factor` times each row's step to its score.
    ///
    /// # Panics
    /// If there is not one score for each row.
    pub fn add_steps(&self, binned: &Binned, factor: f64, scores: &mut [f64]) {
        assert_eq!(scores.len(), binned.n_rows);
        let mut spare = Vec::new();
        for (scores, first) in scores.chunks_mut(ROWS_AT_ONCE).zip((0..).step_by(ROWS_AT_ONCE)) {
            let mut rows = Vec::from_iter(0..scores.len() as u32);
            let spans = self.route(binned, first, &mut rows, &mut spare);
            for leaf in self.leaves() {
                let step = factor * self.nodes[leaf].step;
                rows[spans[leaf].clone()].iter().for_each(|&row| scores[row as usize] += step);
            }
        }
    }

    /// Multiplies every step by `factor`.
    pub fn scale(&mut self, factor: f64) {
        self.nodes.iter_mut().for_each(|node| node.step *= factor);
    }

    /// The same tree on the values that the bins stand for.
    pub fn finish(&self, binning: &Binning) -> NewtonTree {
        let mut tree = Structure::empty(binning.columns.clone(), 1);
        for node in &self.nodes {
            // With these, a split's decrease in weighted impurity is its gain.
            let summary = Summary { rows: node.rows as u32, weight: 1.0, impurity: -node.fall };
            tree.push(summary, [(0, node.step)]);
        }
        for (node, test, left) in self.forks() {
            tree.fork(node, test.on_values(&binning.bins[test.place]), left);
        }
        NewtonTree(tree.finished())
    }

    /// Sorts `rows` by leaf, and gives each node's part of them.
    pub(super) fn route(
        &self,
        binned: &Binned,
        first: usize,
        rows: &mut [u32],
        spare: &mut Vec<u32>,
    ) -> Vec<Range<usize>> {
        let mut spans = vec![0..0; self.nodes.len()];
        spans[0] = 0..rows.len();
        for (node, test, left) in self.forks() {
            let span = spans[node].clone();
            if !span.is_empty() {
                let middle =
                    span.start + test.divide(binned, first, &mut rows[span.clone()], spare);
                (spans[left], spans[left + 1]) = (span.start..middle, middle..span.end);
            }
        }
        spans
    }

    /// Turns each node's best step into the one that is taken: within the constraints, shrunken, and
    /// not too long.
    pub(super) fn restrain(&mut self, binning: &Binning, newton: &Newton) {
        let mut ranges = vec![[f64::NEG_INFINITY, f64::INFINITY]; self.nodes.len()];
        for (node, test, left) in self.forks() {
            let steps = [left, left + 1].map(|child| self.nodes[child].step);
            [ranges[left], ranges[left + 1]] =
                test.slope(binning, newton).part(ranges[node], steps);
        }
        for (node, [least, most]) in self.nodes.iter_mut().zip(ranges) {
            let step = newton.learning_rate * node.step.clamp(least, most);
            node.step = step.clamp(-newton.longest_step, newton.longest_step);
        }
    }

    pub(super) fn leaves(&self) -> impl Iterator<Item = usize> {
        (0..self.nodes.len()).filter(|&node| self.nodes[node].fork.is_none())
    }

    /// Each inner node with its test and its left child, parents first.
    pub(super) fn forks(&self) -> impl DoubleEndedIterator<Item = (usize, &Test, usize)> {
        let nodes = self.nodes.iter().enumerate();
        nodes.filter_map(|(at, node)| node.fork.as_ref().map(|(test, left)| (at, test, *left)))
    }
}
