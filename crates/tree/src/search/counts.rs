//! A node's rows and sums for each code of a column.

use super::gini::{Pair, Threshold};
use super::sweep::{Sweep, with_space};
use super::tally::Query;
use super::{Best, Cut, Gini, Level, add_to, best_subset};
use crate::ranks::{Ranked, Runs};
use crate::task::{Item, Task};

/// The tables are all zero between columns.
#[derive(Default)]
pub(super) struct Counts {
    /// Each code's, padded to an even number.
    sums: Vec<f64>,
    rows: Vec<u32>,
    /// A bit for each code that has rows.
    occupied: Vec<u64>,
    space: Vec<f64>,
    /// The occupied codes, and the gain of the threshold above each.
    codes: Vec<u32>,
    gains: Vec<f64>,
}

impl Counts {
    /// Counts `cells`, each a code and its item.
    #[inline(never)]
    pub(super) fn fill<'a, T: Task<Target: 'a>>(
        &mut self,
        task: &T,
        n_codes: usize,
        cells: impl ExactSizeIterator<Item = (usize, &'a Item<T::Target>)>,
    ) {
        let stride = stride(task.width());
        self.make_room(n_codes, stride);
        let (sums, rows) = (&mut self.sums[..], &mut self.rows[..n_codes]);
        let occupied = &mut self.occupied[..];
        let is_sparse = cells.len() < n_codes;
        for (code, item) in cells {
            rows[code] += 1;
            task.add_at(item, sums, code * stride);
            if is_sparse {
                occupied[code / 64] |= 1 << (code % 64);
            }
        }
        if !is_sparse {
            self.mark_occupied(n_codes);
        }
    }

    /// Counts a node of all rows, which `items` holds in order. If they have two sums, `pairs` has
    /// each row's, and a run is added up in a register.
    #[inline(never)]
    pub(super) fn fill_runs<T: Task>(
        &mut self,
        query: &Query<T>,
        n_codes: usize,
        runs: &Runs,
        pairs: Option<&[Pair]>,
    ) {
        let stride = stride(query.task.width());
        self.make_room(n_codes, stride);
        let entries = self.rows.iter_mut().zip(self.sums.chunks_exact_mut(stride));
        for (run, (rows, sums)) in runs.iter().zip(entries) {
            *rows = run.len() as u32;
            if let Some(pairs) = pairs {
                let each = run.iter().map(|&row| pairs[row as usize]);
                sums.copy_from_slice(&each.fold([0.0; 2], |[a, b], [c, d]| [a + c, b + d]));
            } else {
                run.iter().for_each(|&row| query.task.add(&query.items[row as usize], sums));
            }
        }
        self.mark_occupied(n_codes);
    }

    fn mark_occupied(&mut self, n_codes: usize) {
        for (word, rows) in self.occupied.iter_mut().zip(self.rows[..n_codes].chunks(64)) {
            *word = rows.iter().rev().fold(0, |bits, &rows| bits << 1 | u64::from(rows > 0));
        }
    }

    fn make_room(&mut self, n_codes: usize, stride: usize) {
        if self.sums.len() < n_codes * stride {
            self.sums.resize(n_codes * stride, 0.0);
        }
        if self.rows.len() < n_codes {
            self.rows.resize(n_codes, 0);
            self.codes.resize(n_codes, 0);
            self.gains.resize(n_codes, 0.0);
            self.occupied.resize(n_codes.div_ceil(64), 0);
        }
    }

    /// Finds the best split, and leaves the tables empty. `n_common` rows with the column's common
    /// code were not counted.
    #[inline]
    pub(super) fn drain(
        &mut self,
        query: &Query<impl Task>,
        column: &Ranked,
        n_common: usize,
    ) -> Option<Cut> {
        let (common, missing) = (column.common as usize, column.missing_code());
        self.rows[common] += n_common as u32;
        self.occupied[common / 64] |= u64::from(n_common > 0) << (common % 64);
        let is_plain = !column.is_categorical && self.rows[missing as usize] == 0;
        if let Some(gini) = query.task.gini().filter(|_| is_plain) {
            let uncounted = (n_common > 0).then_some(column.common);
            return self.drain_by_gini(query, gini, column.n_codes(), uncounted);
        }
        if n_common > 0 {
            self.give_rest(query.task, column.n_codes(), common);
        }
        if column.is_categorical {
            self.drain_into_subsets(query, column.n_codes())
        } else {
            self.drain_into_sweep(query, missing)
        }
    }

    /// Gives the code `common` what the others leave of the node's totals.
    fn give_rest(&mut self, task: &impl Task, n_codes: usize, common: usize) {
        let (sums, others, width) = (&mut self.sums[..], &mut self.space, task.width());
        others.clear();
        others.resize(width, 0.0);
        each_bit(self.occupied[..n_codes.div_ceil(64)].iter().copied(), |code| {
            add_to(others, &sums[code * stride(width)..]);
        });
        let rest = task.totals().iter().zip(others).map(|(total, others)| total - *others);
        sums[common * stride(width)..].iter_mut().zip(rest).for_each(|(sum, rest)| *sum = rest);
    }

    #[inline(never)]
    fn drain_by_gini(
        &mut self,
        query: &Query<impl Task>,
        gini: Gini<'_>,
        n_codes: usize,
        uncounted: Option<u32>,
    ) -> Option<Cut> {
        let (codes, mut len) = (&mut self.codes[..], 0);
        each_bit(self.occupied[..n_codes.div_ceil(64)].iter_mut().map(std::mem::take), |code| {
            codes[len] = code as u32;
            len += 1;
        });
        let (codes, gains) = (&codes[..len], &mut self.gains[..len - 1]);

        // Thresholds are scored from both ends toward one code, whose sums are never needed.
        let middle = codes.iter().position(|&code| uncounted.is_none_or(|it| it == code))?;
        let (below, above) = gains.split_at_mut(middle);
        let (table, side, stride) = (&mut self.sums[..], &mut self.space, 2 * gini.shares.len());
        let entry = |(&code, gain): (&u32, _)| (code as usize, gain);
        side.clear();
        side.resize(2 * stride, 0.0);
        if middle > 0 {
            gini.gains(table, codes.iter().zip(below).map(entry), &mut side[..stride]);
        }
        gini.gains(
            table,
            codes[middle + 1..].iter().zip(above).rev().map(entry),
            &mut side[stride..],
        );
        table[codes[middle] as usize * stride..][..stride].fill(0.0);

        let (rows, sizes) = (&mut self.rows[..], query.sizes());
        let (mut best, mut left_rows) = (Best::above(query.task, query.floor), 0);
        for (at, (&code, &gain)) in codes.iter().zip(&*gains).enumerate() {
            left_rows += std::mem::take(&mut rows[code as usize]) as usize;
            if sizes.allow(left_rows) {
                best.offer(gain, || at);
            }
        }
        rows[codes[len - 1] as usize] = 0;
        let at = best.found?;
        Some(Threshold::between(gains[at], codes[at] as usize, codes[at + 1] as usize).cut())
    }

    #[inline(never)]
    fn drain_into_sweep(&mut self, query: &Query<impl Task>, missing: u32) -> Option<Cut> {
        let last = missing as usize;
        let (sums, rows) = (&mut self.sums[..], &mut self.rows[..]);
        let occupied = &mut self.occupied[..=last / 64];
        with_space(
            query.task.width(),
            &mut self.space,
            #[inline(always)]
            |space| {
                let mut sweep = Sweep::new(query.task, query.sizes(), query.floor, space);
                if rows[last] > 0 {
                    occupied[last / 64] &= !(1 << (last % 64));
                    let rows = std::mem::take(&mut rows[last]) as usize;
                    sweep.add_missing(rows, |to| take_sums(sums, last, to));
                }
                each_bit(
                    occupied.iter_mut().map(std::mem::take),
                    #[inline(always)]
                    |code| {
                        let rows = std::mem::take(&mut rows[code]) as usize;
                        sweep.pass(
                            code as u32,
                            rows,
                            #[inline(always)]
                            |left| take_sums(sums, code, left),
                        );
                    },
                );
                sweep.finish(missing)
            },
        )
    }

    fn drain_into_subsets(&mut self, query: &Query<impl Task>, n_codes: usize) -> Option<Cut> {
        let width = query.task.width();
        let span = |code: usize| code * stride(width)..code * stride(width) + width;
        let mut levels = Vec::new();
        each_bit(self.occupied[..n_codes.div_ceil(64)].iter_mut().map(std::mem::take), |code| {
            let rows = std::mem::take(&mut self.rows[code]) as usize;
            levels.push(Level { code: code as u32, rows, sums: &self.sums[span(code)] });
        });
        let cut = best_subset(query.task, query.sizes(), &levels);
        let codes: Vec<_> = levels.iter().map(|level| level.code as usize).collect();
        codes.into_iter().for_each(|code| self.sums[span(code)].fill(0.0));
        cut
    }
}

#[inline(always)]
fn stride(width: usize) -> usize {
    width.next_multiple_of(2)
}

/// Moves the sums of `code` out of the table, and adds them to `into`.
#[inline(always)]
fn take_sums(table: &mut [f64], code: usize, into: &mut [f64]) {
    let sums = &mut table[code * stride(into.len())..][..into.len()];
    into.iter_mut().zip(sums).for_each(|(into, sum)| *into += std::mem::take(sum));
}

/// Visits the set bits in ascending order.
#[inline(always)]
fn each_bit(words: impl Iterator<Item = u64>, mut visit: impl FnMut(usize)) {
    for (index, mut bits) in words.enumerate() {
        while bits != 0 {
            visit(index * 64 + bits.trailing_zeros() as usize);
            bits &= bits - 1;
        }
    }
}
