//! One thread's share of the training rows, kept in the order of the leaves.

use std::ops::Range;

use super::binned::Binned;
use super::draw;
use super::sketch::{Sketch, Test};
use super::sums::{Derivatives, Sums, Units};
use crate::grow::partition;

/// Row numbers here count from `first`.
#[derive(Default)]
pub(super) struct Shard {
    pub(super) first: usize,
    /// Of each row.
    pub(super) sums: Vec<Sums>,
    /// The rows that were drawn, and then the others. Within a node they ascend.
    rows: Vec<u32>,
    n_drawn: usize,
    spare: Vec<u32>,
    /// Each node's part of `rows`, among the drawn ones and among the others.
    drawn_spans: Vec<Range<usize>>,
    other_spans: Vec<Range<usize>>,
}

impl Shard {
    pub(super) fn new(rows: Range<usize>) -> Self {
        let (sums, order) = (vec![Sums::default(); rows.len()], vec![0; rows.len()]);
        Self { first: rows.start, sums, spare: order.clone(), rows: order, ..Self::default() }
    }

    pub(super) fn n_rows(&self) -> usize {
        self.rows.len()
    }

    /// Begins a tree on about `share` of the rows, and gives their sums.
    pub(super) fn begin(
        &mut self,
        derivatives: Derivatives<'_>,
        units: Units,
        share: f64,
        seed: u64,
    ) -> Sums {
        let rows = self.sums.iter_mut().zip(&derivatives.pairs[self.first..]);
        let mut totals = rows.fold(Sums::default(), |totals, (sums, &pair)| {
            *sums = units.of_row(pair);
            totals + *sums
        });
        self.rows.iter_mut().enumerate().for_each(|(number, row)| *row = number as u32);
        self.n_drawn = self.rows.len();
        if share < 1.0 {
            let (first, bar) = (self.first, (share * u64::MAX as f64) as u64);
            let is_drawn = |&row: &u32| draw(seed, first + row as usize) < bar;
            self.n_drawn = partition(&mut self.rows, &mut self.spare, is_drawn);
            totals = totals - self.sum(&self.rows[self.n_drawn..]);
        }
        self.drawn_spans.clear();
        self.drawn_spans.push(0..self.n_drawn);
        totals
    }

    /// Shares the drawn rows of `node` between two new nodes.
    pub(super) fn divide(&mut self, binned: &Binned, node: usize, test: &Test) {
        let span = self.drawn_spans[node].clone();
        let rows = &mut self.rows[span.clone()];
        let middle = span.start + test.divide(binned, self.first, rows, &mut self.spare);
        self.drawn_spans.extend([span.start..middle, middle..span.end]);
    }

    /// Sends the rows that were not drawn down the finished `tree`.
    pub(super) fn place_others(&mut self, binned: &Binned, tree: &Sketch) {
        let others = &mut self.rows[self.n_drawn..];
        self.other_spans = tree.route(binned, self.first, others, &mut self.spare);
    }

    pub(super) fn drawn_in(&self, node: usize) -> &[u32] {
        &self.rows[self.drawn_spans[node].clone()]
    }

    /// Those of the finished tree's `node` that were not drawn.
    pub(super) fn others_in(&self, node: usize) -> &[u32] {
        &self.rows[self.n_drawn..][self.other_spans[node].clone()]
    }

    pub(super) fn all_in(&self, node: usize) -> impl Iterator<Item = usize> {
        self.drawn_in(node).iter().chain(self.others_in(node)).map(|&row| row as usize)
    }

    pub(super) fn sum(&self, rows: &[u32]) -> Sums {
        rows.iter().map(|&row| self.sums[row as usize]).sum()
    }
}
