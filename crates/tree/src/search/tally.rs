//! One column of one node: its rows are counted by code where codes are few, and sorted where not.

use super::{Cut, Level, Sizes, Sweep, best_subset};
use crate::ranks::{Code, Ranked, Uncommon, with_codes};
use crate::task::{Item, Task};

/// Counting pays up to this many codes for each row of the node.
const CODES_PER_ROW: usize = 64;
/// Beyond this many sums, a table of counts is slower than a sort, for its cache misses.
const MOST_SUMS: usize = 1 << 21;

/// Working memory. The tables are all zero between columns.
#[derive(Default)]
pub(super) struct Tally {
    sums: Vec<f64>,
    rows: Vec<u32>,
    /// A bit for each code that has rows.
    occupied: Vec<u64>,
    sorted: Vec<u64>,
    sweep: Vec<f64>,
}

impl Tally {
    /// `items` are every row in order if `is_whole_sample`, which allows a shortcut for stumps.
    pub(super) fn best_cut<T: Task>(
        &mut self,
        task: &T,
        items: &[Item<T::Target>],
        column: &Ranked,
        least_rows: usize,
        is_whole_sample: bool,
    ) -> Option<Cut> {
        let sizes = Sizes { rows: items.len(), least: least_rows };
        let n_codes = column.n_codes();
        let few_codes = n_codes <= CODES_PER_ROW * (items.len() + 4);
        if !(column.is_categorical || few_codes && n_codes * task.width() <= MOST_SUMS) {
            return self.sort_and_sweep(task, items, column, sizes);
        }
        self.make_room(n_codes, task.width());
        match is_whole_sample.then(|| column.uncommon()).flatten() {
            Some(uncommon) => self.count_uncommon(task, items, uncommon, n_codes),
            None => with_codes!(&column.codes, codes => self.count(task, items, codes, n_codes)),
        }
        if column.is_categorical {
            self.drain_into_subsets(task, n_codes, sizes)
        } else {
            self.drain_into_sweep(task, column.missing_code(), sizes)
        }
    }

    fn make_room(&mut self, n_codes: usize, width: usize) {
        if self.sums.len() < n_codes * width {
            self.sums.resize(n_codes * width, 0.0);
        }
        if self.rows.len() < n_codes {
            self.rows.resize(n_codes, 0);
            self.occupied.resize(n_codes.div_ceil(64), 0);
        }
    }

    fn count<T: Task>(
        &mut self,
        task: &T,
        items: &[Item<T::Target>],
        codes: &[impl Code],
        n_codes: usize,
    ) {
        let (sums, rows, width) = (&mut self.sums[..], &mut self.rows[..], task.width());
        let mut count = |item: &Item<T::Target>| {
            let code = codes[item.row as usize].index();
            rows[code] += 1;
            task.add(item, &mut sums[code * width..]);
            code
        };
        if items.len() < n_codes {
            items.iter().map(count).for_each(|code| self.occupied[code / 64] |= 1 << (code % 64));
        } else {
            items.iter().for_each(|item| _ = count(item));
            self.mark_occupied(n_codes);
        }
    }

    /// The most common code gets what the others leave, so its rows are never visited.
    fn count_uncommon<T: Task>(
        &mut self,
        task: &T,
        items: &[Item<T::Target>],
        Uncommon { common, cells }: &Uncommon,
        n_codes: usize,
    ) {
        let (sums, rows, width) = (&mut self.sums[..], &mut self.rows[..], task.width());
        for &(row, code) in cells {
            rows[code as usize] += 1;
            task.add(&items[row as usize], &mut sums[code as usize * width..]);
        }
        rows[*common] = (items.len() - cells.len()) as u32;
        for (at, total) in task.totals().iter().enumerate() {
            let others: f64 = sums[..n_codes * width].iter().skip(at).step_by(width).sum();
            sums[common * width + at] = total - others;
        }
        self.mark_occupied(n_codes);
    }

    fn mark_occupied(&mut self, n_codes: usize) {
        for (word, rows) in self.occupied.iter_mut().zip(self.rows[..n_codes].chunks(64)) {
            *word = rows.iter().rev().fold(0, |bits, &rows| bits << 1 | u64::from(rows > 0));
        }
    }

    fn drain_into_sweep(&mut self, task: &impl Task, missing: u32, sizes: Sizes) -> Option<Cut> {
        let (width, last) = (task.width(), missing as usize);
        let Self { sums, rows, occupied, sweep, .. } = self;
        let mut sweep = Sweep::new(task, sizes, sweep);
        let mut take_sums = |code: usize, into: &mut [f64]| {
            for (into, sum) in into.iter_mut().zip(&mut sums[code * width..]) {
                *into += std::mem::take(sum);
            }
        };
        if rows[last] > 0 {
            occupied[last / 64] &= !(1 << (last % 64));
            sweep.add_missing(std::mem::take(&mut rows[last]) as usize, |to| take_sums(last, to));
        }
        drain_bits(&mut occupied[..=last / 64], |code| {
            let rows = std::mem::take(&mut rows[code]) as usize;
            sweep.pass(code as u32, rows, |left| take_sums(code, left));
        });
        sweep.finish(missing)
    }

    fn drain_into_subsets(
        &mut self,
        task: &impl Task,
        n_codes: usize,
        sizes: Sizes,
    ) -> Option<Cut> {
        let span = |code: usize| code * task.width()..(code + 1) * task.width();
        let mut levels = Vec::new();
        drain_bits(&mut self.occupied[..n_codes.div_ceil(64)], |code| {
            let rows = std::mem::take(&mut self.rows[code]) as usize;
            levels.push(Level { code: code as u32, rows, sums: &self.sums[span(code)] });
        });
        let cut = best_subset(task, sizes, &levels);
        let codes: Vec<_> = levels.iter().map(|level| level.code as usize).collect();
        codes.into_iter().for_each(|code| self.sums[span(code)].fill(0.0));
        cut
    }

    fn sort_and_sweep<T: Task>(
        &mut self,
        task: &T,
        items: &[Item<T::Target>],
        column: &Ranked,
        sizes: Sizes,
    ) -> Option<Cut> {
        // A key holds the code above the item's position, as one integer sorts fastest.
        let code_of = |key: &u64| (key >> 32) as u32;
        self.sorted.clear();
        with_codes!(&column.codes, codes => self.sorted.extend(
            items.iter().zip(0..).map(|(item, at)| (codes[item.row as usize].index() as u64) << 32 | at)
        ));
        self.sorted.sort_unstable();

        let add = |keys: &[u64], sums: &mut [f64]| {
            keys.iter().for_each(|&key| task.add(&items[key as u32 as usize], sums));
        };
        let n_known = self.sorted.partition_point(|key| code_of(key) < column.missing_code());
        let (known, missing) = self.sorted.split_at(n_known);
        let mut sweep = Sweep::new(task, sizes, &mut self.sweep);
        sweep.add_missing(missing.len(), |sums| add(missing, sums));
        for run in known.chunk_by(|a, b| code_of(a) == code_of(b)) {
            sweep.pass(code_of(&run[0]), run.len(), |left| add(run, left));
        }
        sweep.finish(column.missing_code())
    }
}

/// Visits the set bits in ascending order, and clears them.
#[inline(always)]
fn drain_bits(words: &mut [u64], mut visit: impl FnMut(usize)) {
    for (index, word) in words.iter_mut().enumerate() {
        let mut bits = std::mem::take(word);
        while bits != 0 {
            visit(index * 64 + bits.trailing_zeros() as usize);
            bits &= bits - 1;
        }
    }
}
