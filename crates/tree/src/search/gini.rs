//! The Gini gains of all thresholds of a column, in a loop without a branch or a call.
//!
//! A [`Sweep`](super::Sweep) finds the same gains, for any criterion and with missing cells, but
//! takes about twice as long.

use super::lanes::each;
use super::tally::Query;
use super::{Best, Cut, Rule};
use crate::ranks::Cell;
use crate::task::{Task, over_balance};

/// Sorted cells are scored in runs that fill this many sums, which stay in the first-level cache.
const SUMS_AT_ONCE: usize = 512;

/// Two classes' numbers. Every processor has registers of this size.
pub(crate) type Pair = [f64; 2];

/// A [`Cut`] of a column without gaps.
#[derive(Clone, Copy)]
pub(super) struct Threshold {
    gain: f64,
    last_left: u32,
    first_right: u32,
}

impl Threshold {
    pub(super) fn between(gain: f64, last_left: usize, first_right: usize) -> Self {
        Self { gain, last_left: last_left as u32, first_right: first_right as u32 }
    }

    pub(super) fn cut(self) -> Cut {
        let Self { gain, last_left, first_right } = self;
        Cut { gain, rule: Rule::Between { last_left, first_right, missing_left: None } }
    }
}

/// One node.
#[derive(Clone, Copy)]
pub(crate) struct Gini<'a> {
    /// The classes' shares, padded with a zero.
    pub(crate) shares: &'a [Pair],
    pub(crate) per_weight: f64,
}

impl Gini<'_> {
    /// Offers the thresholds between `sorted` cells, of which none is missing. `before` has the sums
    /// and the number of the node's rows that precede them.
    #[inline(never)]
    pub(super) fn sweep(
        self,
        query: &Query<impl Task>,
        (before, sorted): ((&[f64], usize), &[Cell]),
        best: &mut Best<Threshold>,
        space: &mut Vec<f64>,
    ) {
        let (stride, sizes) = (2 * self.shares.len(), query.sizes());
        let at_once = (SUMS_AT_ONCE / stride).clamp(1, sorted.len());
        space.clear();
        space.extend(before.0.iter().map(|weight| weight * self.per_weight));
        space.resize(stride + at_once * (stride + 1), 0.0);
        let (side, rest) = space.split_at_mut(stride);
        let (gains, table) = rest.split_at_mut(at_once);

        for first in (0..sorted.len() - 1).step_by(at_once) {
            // Each of these cells but the last is moved left.
            let cells = &sorted[first..sorted.len().min(first + at_once + 1)];
            let gains = &mut gains[..cells.len() - 1];
            for (cell, sums) in cells[..gains.len()].iter().zip(table.chunks_exact_mut(stride)) {
                query.task.add(&query.items[cell.at()], sums);
            }
            self.gains(table, gains.iter_mut().enumerate(), side);
            for (at, (&gain, pair)) in gains.iter().zip(cells.windows(2)).enumerate() {
                if gain > best.bar
                    && pair[0].code() < pair[1].code()
                    && sizes.allow(before.1 + first + at + 1)
                {
                    best.offer(gain, || Threshold::between(gain, pair[0].code(), pair[1].code()));
                }
            }
        }
    }

    /// Each step moves one entry's weights out of `table` into the shares of `side`, and writes down
    /// what the split then gains. It does not matter which side that is.
    #[inline(always)]
    pub(super) fn gains<'a>(
        self,
        table: &mut [f64],
        steps: impl Iterator<Item = (usize, &'a mut f64)>,
        side: &mut [f64],
    ) {
        let (table, side) = (table.as_chunks_mut().0, side.as_chunks_mut().0);
        match side.len() {
            1 => self.in_registers::<1>(table, steps, side),
            2 => self.in_registers::<2>(table, steps, side),
            3 => self.in_registers::<3>(table, steps, side),
            4 => self.in_registers::<4>(table, steps, side),
            5 => self.in_registers::<5>(table, steps, side),
            6 => self.in_registers::<6>(table, steps, side),
            _ => self.fill(table, steps, side),
        }
    }

    #[inline(always)]
    fn in_registers<'a, const PAIRS: usize>(
        self,
        table: &mut [Pair],
        steps: impl Iterator<Item = (usize, &'a mut f64)>,
        side: &mut [Pair],
    ) {
        let mut copy: [Pair; PAIRS] = std::array::from_fn(|at| side[at]);
        self.fill(table, steps, &mut copy);
        side.copy_from_slice(&copy);
    }

    #[inline(always)]
    fn fill<'a>(
        self,
        table: &mut [Pair],
        steps: impl Iterator<Item = (usize, &'a mut f64)>,
        side: &mut [Pair],
    ) {
        let shares = &self.shares[..side.len()];
        for (entry, gain) in steps {
            let weights = &mut table[entry * side.len()..][..side.len()];
            let mut total = [-0.0; 2];
            for (side, weights) in side.iter_mut().zip(weights) {
                *side = each(*side, std::mem::take(weights), |s, w| s + w * self.per_weight);
                total = each(total, *side, |total, side| total + side);
            }
            let (share, mut spread) = (total[0] + total[1], [-0.0; 2]);
            for (&side, &shares) in side.iter().zip(shares) {
                let surplus = each(side, shares, |side, p| side - share * p);
                spread = each(spread, surplus, |sum, surplus| sum + surplus * surplus);
            }
            *gain = over_balance(spread[0] + spread[1], share);
        }
    }
}
