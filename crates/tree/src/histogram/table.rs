//! A node's derivatives, summed by column and bin.

use std::ops::Range;

use rayon::prelude::*;

use super::binned::{Binned, ByRow, Cells};
use super::kernel::{self, Column, STRIDE, Table, WINDOW};
use super::shard::Shard;
use super::sums::Sums;

/// Less work than this many additions is not worth a thread.
const LEAST_PARALLEL_WORK: usize = 1 << 15;

/// Where each of its columns lies is for the [`Layout`] to say.
pub(super) struct Histogram(Vec<Sums>);

/// The columns that one tree may split, and their places in its histograms.
pub(super) struct Layout<'a> {
    binned: &'a Binned,
    /// Ascending.
    pub(super) places: Vec<u32>,
    /// The bins of each. What a histogram holds elsewhere means nothing.
    spans: Vec<Range<usize>>,
    length: usize,
    pub(super) n_bins: usize,
}

impl<'a> Layout<'a> {
    pub(super) fn new(binned: &'a Binned, places: Vec<u32>) -> Self {
        let span = |(at, &place): (usize, &u32)| {
            let first = match &binned.cells {
                Cells::Dense { .. } => at * STRIDE,
                Cells::Sparse(sparse) => sparse.first_slots[place as usize],
            };
            first..first + binned.binning.bins[place as usize].count()
        };
        let spans = Vec::from_iter(places.iter().enumerate().map(span));
        let length = match &binned.cells {
            Cells::Dense { .. } => places.len() * STRIDE,
            Cells::Sparse(sparse) => sparse.first_slots[sparse.first_slots.len() - 1],
        };
        Self { binned, places, n_bins: spans.iter().map(Range::len).sum(), spans, length }
    }

    /// The bins of the column at `places[at]`.
    #[inline]
    pub(super) fn column<'h>(&self, histogram: &'h Histogram, at: usize) -> &'h [Sums] {
        &histogram.0[self.spans[at].clone()]
    }

    /// That of `node`, whose rows sum to `totals`. It is taken from the `spare` ones if it can be.
    pub(super) fn sum(
        &self,
        shards: &[Shard],
        (node, totals): (usize, Sums),
        spare: &mut Vec<Histogram>,
    ) -> Histogram {
        let n_rows: usize = shards.iter().map(|shard| shard.drawn_in(node).len()).sum();
        let is_shared = shards.len() > 1 && n_rows * self.places.len() >= LEAST_PARALLEL_WORK;
        let mut take = || spare.pop().unwrap_or(Histogram(Vec::new()));
        let mut whole = take();
        match &self.binned.cells {
            Cells::Dense { by_row, .. } if is_shared && self.places.len() > 4 * WINDOW => {
                self.clear(&mut whole);
                let columns = whole.0.as_chunks_mut().0.par_chunks_mut(WINDOW);
                columns.zip(self.places.par_chunks(WINDOW)).for_each(|(columns, places)| {
                    shards.iter().for_each(|it| self.add_dense(by_row, it, node, places, columns));
                });
            }
            // Each further histogram must be cleared and added.
            _ if is_shared && n_rows * self.places.len() > 4 * shards.len() * self.n_bins => {
                let mut parts = Vec::from_iter(shards[1..].iter().map(|_| take()));
                let all = Vec::from_iter([&mut whole].into_iter().chain(&mut parts).zip(shards));
                all.into_par_iter().for_each(|(part, shard)| {
                    self.clear(part);
                    self.add(shard, node, part);
                });
                parts.iter().for_each(|part| self.combine(&mut whole, part, |a, b| a + b));
                spare.extend(parts);
            }
            _ => {
                self.clear(&mut whole);
                shards.iter().for_each(|shard| self.add(shard, node, &mut whole));
            }
        }
        if let Cells::Sparse(sparse) = &self.binned.cells {
            for (span, &place) in self.spans.iter().zip(&self.places) {
                let bins = &mut whole.0[span.clone()];
                bins[usize::from(sparse.zero_bins[place as usize])] =
                    totals - bins.iter().copied().sum();
            }
        }
        whole
    }

    /// Leaves of a `parent` the other child, whose rows need no visit.
    pub(super) fn subtract(&self, parent: &mut Histogram, child: &Histogram) {
        self.combine(parent, child, |a, b| a - b);
    }

    fn combine(&self, to: &mut Histogram, from: &Histogram, by: impl Fn(Sums, Sums) -> Sums) {
        for part in &self.spans {
            let pairs = to.0[part.clone()].iter_mut().zip(&from.0[part.clone()]);
            pairs.for_each(|(to, &from)| *to = by(*to, from));
        }
    }

    fn clear(&self, histogram: &mut Histogram) {
        histogram.0.resize(self.length, Sums::default());
        self.spans.iter().for_each(|part| histogram.0[part.clone()].fill(Sums::default()));
    }

    fn add(&self, shard: &Shard, node: usize, histogram: &mut Histogram) {
        match &self.binned.cells {
            Cells::Dense { by_row, .. } => {
                self.add_dense(by_row, shard, node, &self.places, histogram.0.as_chunks_mut().0);
            }
            Cells::Sparse(sparse) => {
                for &row in shard.drawn_in(node) {
                    let sums = shard.sums[row as usize];
                    let slots = sparse.slots(shard.first + row as usize);
                    slots.iter().for_each(|&slot| histogram.0[slot as usize] += sums);
                }
            }
        }
    }

    fn add_dense(
        &self,
        by_row: &ByRow,
        shard: &Shard,
        node: usize,
        places: &[u32],
        columns: &mut [Column],
    ) {
        let table =
            Table { cells: by_row.from(shard.first), width: by_row.stride, sums: &shard.sums };
        kernel::add(table, shard.drawn_in(node), places, columns);
    }
}
