//! The best Gini threshold of a column with many values, without scoring most of them.
//!
//! Cells are summed in a few buckets of neighbouring codes. That gives the gain at each bucket's
//! edge, and a bound on the gains inside it. Only the buckets that might hold the best threshold
//! are sorted and swept, so the split is the one that a full sweep finds.

use super::cells::Sorter;
use super::gini::{Pair, Threshold};
use super::lanes::each;
use super::tally::Query;
use super::{Best, Cut, Gini};
use crate::processor::vectorised;
use crate::ranks::{Cell, Ranked};
use crate::task::{Task, over_balance};

/// With fewer cells, or fewer codes for each bucket, too few thresholds would be spared.
const LEAST_CELLS: usize = 128;
const LEAST_CODES_EACH: usize = 12;
/// A bound is trusted to this share of itself.
const ROUNDING: f64 = 1e-9;

#[derive(Default)]
pub(super) struct Buckets {
    buckets: Vec<Bucket>,
    /// Each cell's bucket.
    places: Vec<u32>,
    /// Each bucket's weight of each class, and after [`Buckets::bound`], that of the buckets before it.
    sums: Vec<f64>,
    /// Room for the sums of a left side.
    left: Vec<f64>,
    /// The cells of the open buckets.
    kept: Vec<Cell>,
    sorter: Sorter,
}

#[derive(Clone, Copy, Default)]
struct Bucket {
    rows: u32,
    /// Whether its cells must be swept.
    is_open: bool,
    /// The most that a threshold inside it or at its edge can gain.
    bound: f64,
}

/// Which bucket holds a code. The common code, whose cells may be unlisted, has one to itself.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    least: u32,
    most: u32,
    shift: u32,
    common: u32,
}

/// About 4√n buckets balance the cost of bounding them all against that of sweeping a few.
fn bucket_bits(n_cells: usize) -> u32 {
    n_cells.ilog2() / 2 + 2
}

/// Whether `n_cells` of `column` have so many codes that buckets are the quickest way.
pub(super) fn pay_for(column: &Ranked, n_cells: usize) -> bool {
    !column.is_categorical
        && n_cells >= LEAST_CELLS
        && column.n_codes() >= LEAST_CODES_EACH << bucket_bits(n_cells)
}

impl Scale {
    /// For the `cells` of a node of `n_rows`, unless one is missing.
    pub(super) fn of(column: &Ranked, cells: &[Cell], n_rows: usize) -> Option<Self> {
        let common = column.common;
        let unlisted = if cells.len() < n_rows { [common; 2] } else { [u32::MAX, 0] };
        let widen = |[least, most]: [u32; 2], code: u32| [least.min(code), most.max(code)];
        let [least, most] = vectorised(
            #[inline(always)]
            || cells.iter().map(|cell| cell.code() as u32).fold(unlisted, widen),
        );
        let bits = u32::BITS - (most - least).leading_zeros();
        let shift = bits.saturating_sub(bucket_bits(cells.len()));
        (most < column.missing_code()).then_some(Self { least, most, shift, common })
    }

    #[inline(always)]
    fn bucket(self, code: u32) -> u32 {
        let past_common = u32::from(code >= self.common) + u32::from(code > self.common);
        ((code - self.least) >> self.shift) + past_common
    }

    fn of_common(self) -> Option<usize> {
        (self.least..=self.most).contains(&self.common).then(|| self.bucket(self.common) as usize)
    }
}

impl Buckets {
    /// As [`Tally::best_cut_of`](super::tally::Tally::best_cut_of).
    #[inline(never)]
    pub(super) fn best_cut(
        &mut self,
        query: &Query<impl Task>,
        gini: Gini<'_>,
        cells: &[Cell],
        scale: Scale,
    ) -> Option<Cut> {
        self.fill(query, 2 * gini.shares.len(), cells, scale);
        let bar = self.bound(query, gini) * (1.0 - ROUNDING) - 2.0 * query.task.noise();
        let (of_common, mut n_open) = (scale.of_common(), 0);
        for (at, bucket) in self.buckets.iter_mut().enumerate() {
            // No threshold is inside one code. If one at its edge is good, its neighbour is open.
            bucket.is_open = (bucket.bound >= bar) & (Some(at) != of_common);
            n_open += bucket.rows * u32::from(bucket.is_open);
        }
        if n_open == 0 {
            return None;
        }
        self.kept.resize(n_open as usize + 1, Cell::default());
        let (buckets, kept, mut len) = (&self.buckets[..], &mut self.kept[..], 0);
        for (&cell, &place) in cells.iter().zip(&self.places) {
            kept[len] = cell;
            len += usize::from(buckets[place as usize].is_open);
        }
        self.kept.truncate(len);
        self.sweep(query, gini, scale)
    }

    #[inline(always)]
    fn fill(&mut self, query: &Query<impl Task>, stride: usize, cells: &[Cell], scale: Scale) {
        let Query { task, items, .. } = *query;
        let Self { buckets, places, sums, left, .. } = self;
        let n_buckets = scale.bucket(scale.most) as usize + 1;
        buckets.clear();
        buckets.resize(n_buckets, Bucket::default());
        for (space, len) in [(&mut *sums, n_buckets * stride), (left, stride)] {
            space.clear();
            space.resize(len, 0.0);
        }
        places.clear();
        places.extend(cells.iter().map(|cell| scale.bucket(cell.code() as u32)));

        let (buckets, sums) = (&mut buckets[..], &mut sums[..]);
        for (cell, &place) in cells.iter().zip(&*places) {
            buckets[place as usize].rows += 1;
            task.add_at(&items[cell.at()], sums, place as usize * stride);
        }
        if let Some(common) = scale.of_common().filter(|_| cells.len() < items.len()) {
            let rest = &mut left[..task.width()];
            rest.copy_from_slice(task.totals());
            for sums in sums.chunks_exact(stride) {
                rest.iter_mut().zip(sums).for_each(|(rest, sum)| *rest -= sum);
            }
            buckets[common].rows = (items.len() - cells.len()) as u32;
            sums[common * stride..][..rest.len()].swap_with_slice(rest);
        }
    }

    /// Bounds each bucket, and gives the gain to reach: the floor, or the best at an edge.
    ///
    /// A gain is Σ surplus² / s(1 − s), where s is the left side's share, and a class's surplus is its
    /// part of that less s times its own share. Within a bucket, a surplus is greatest if the class's
    /// rows come first, and least if they come last. Near an end that bound is loose, but there a
    /// side with the share s gains at most (2 − impurity) · s / (1 − s).
    #[inline(always)]
    fn bound(&mut self, query: &Query<impl Task>, gini: Gini<'_>) -> f64 {
        let Gini { shares, per_weight } = gini;
        let (sizes, steepest) = (query.sizes(), 2.0 - query.task.summary().impurity);
        let left: &mut [Pair] = &mut self.left.as_chunks_mut().0[..shares.len()];
        let table = self.sums.as_chunks_mut().0.chunks_exact_mut(shares.len());
        let add = |a, b| each(a, b, |a, b| a + b);
        let add_square = |sum, it| each(sum, it, |sum, it| sum + it * it);
        let total = |[a, b]: Pair| a + b;

        let (mut bar, mut before, mut left_rows) = (query.floor, 0.0, 0);
        for (bucket, sums) in self.buckets.iter_mut().zip(table).filter(|(it, _)| it.rows > 0) {
            let after = before + total(sums.iter().copied().fold([0.0; 2], add)) * per_weight;
            let (mut spread, mut widest) = ([0.0; 2], [0.0; 2]);
            for ((left, sums), &shares) in left.iter_mut().zip(sums).zip(shares) {
                let (was, own) = (*left, *sums);
                (*sums, *left) = (was, add(was, own));
                let start = each(was, shares, |weight, p| weight * per_weight - before * p);
                let end = each(*left, shares, |weight, p| weight * per_weight - after * p);
                let rise = each(own, shares, |weight, p| weight * per_weight * (1.0 - p));
                let lead = each(start, end, |start, end| if start > -end { start } else { -end });
                (spread, widest) = (add_square(spread, end), add_square(widest, add(lead, rise)));
            }
            // Rounding may leave a share just above 1.
            let balance = (before * (1.0 - before)).min(after * (1.0 - after)).abs();
            let odds = (after / (1.0 - after)).abs().min(((1.0 - before) / before).abs());
            bucket.bound = (total(widest) / balance).min(steepest * odds);
            left_rows += bucket.rows as usize;
            if sizes.allow(left_rows) {
                bar = bar.max(over_balance(total(spread), after));
            }
            before = after;
        }
        bar
    }

    #[inline(always)]
    fn sweep(&mut self, query: &Query<impl Task>, gini: Gini<'_>, scale: Scale) -> Option<Cut> {
        let Query { task, floor, .. } = *query;
        let mut sorted = self.sorter.sorted(&self.kept, scale.most as usize + 1);
        let (mut best, stride) = (Best::above(task, floor), 2 * gini.shares.len());
        let (mut last, mut rows_before) = (None, 0);
        let mut filled = self.buckets.iter().enumerate().filter(|(_, it)| it.rows > 0).peekable();
        while let Some((at, bucket)) = filled.next() {
            // Open neighbours are swept as one.
            let mut rows = bucket.rows as usize;
            while let Some((_, next)) = filled.next_if(|(_, next)| bucket.is_open && next.is_open) {
                rows += next.rows as usize;
            }
            let cells = sorted.split_off(..if bucket.is_open { rows } else { 0 })?;
            let common = (Some(at) == scale.of_common()).then_some(scale.common as usize);
            let code = |cell: Option<&Cell>| cell.map(|cell| cell.code()).or(common);
            let before = &self.sums[at * stride..][..task.width()];
            if let Some((last, first)) = last.zip(code(cells.first()))
                && query.sizes().allow(rows_before)
            {
                let gain = task.gain(before);
                best.offer(gain, || Threshold::between(gain, last, first));
            }
            if bucket.is_open {
                gini.sweep(query, ((before, rows_before), cells), &mut best, &mut self.left);
            }
            (last, rows_before) = (code(cells.last()), rows_before + rows);
        }
        best.found.map(Threshold::cut)
    }
}
