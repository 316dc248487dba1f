//! Counts the joint states of some variables, against every other variable in one pass.
//!
//! Equal rows are counted once. Neither a variable's commonest state nor the joint state of all the
//! commonest is ever visited, since their counts follow from the rest (Moore and Lee, 1998).

use std::ops::Range;

use learnable_linalg::vector::vectorized;
use rayon::prelude::*;

use crate::learning::Cases;

/// A task counts at least so many rows.
const LEAST_ROWS: usize = 1 << 13;
/// Rows whose joint states are found at a time.
const BLOCK: usize = 512;
/// Slots that one vector instruction adds to.
const BAND: usize = 16;

/// Rows without gaps. All states but each variable's commonest are numbered in one sequence of
/// *slots*, after slot 0, which every row is in.
pub(super) struct Counter {
    pub(super) sizes: Vec<usize>,
    pub(super) n_rows: usize,
    /// Each variable's first slot, and then the number of slots.
    firsts: Vec<usize>,
    /// The rows in each slot, in whole bands.
    totals: Vec<u32>,
    /// For each variable, its state in each distinct row. The commonest is renumbered as 0.
    columns: Vec<Vec<u32>>,
    /// How often each distinct row occurs.
    times: Vec<u32>,
    /// Their slots, row after row, and where each row starts.
    marks: Vec<Marks>,
    starts: Vec<usize>,
}

/// A row's slots in one band.
#[derive(Clone, Copy)]
struct Marks {
    band: u32,
    bits: u32,
}

/// A line for each joint state of some variables, with its rows in each slot. The last variable
/// changes fastest.
pub(super) type Table = Vec<u32>;

impl Counter {
    pub(super) fn new(cases: &Cases, sizes: &[usize]) -> Self {
        let mut firsts = vec![1];
        sizes.iter().for_each(|size| firsts.push(firsts[firsts.len() - 1] + size - 1));
        let (rows, times): (Vec<_>, Vec<_>) = cases.distinct().into_iter().unzip();
        let column = |(variable, &size): (usize, &usize)| {
            renumbered(rows.iter().map(|&row| cases.row(row)[variable]).collect(), &times, size)
        };
        let columns = Vec::from_par_iter(sizes.par_iter().enumerate().map(column));

        let mut totals = vec![0; firsts[sizes.len()].next_multiple_of(BAND)];
        let (mut marks, mut starts) = (Vec::new(), vec![0]);
        for (row, &times) in times.iter().enumerate() {
            let mut open = Marks { band: 0, bits: 1 };
            totals[0] += times;
            for (column, first) in columns.iter().zip(&firsts).filter(|it| it.0[row] > 0) {
                let slot = first + column[row] as usize - 1;
                if open.band as usize != slot / BAND {
                    marks.push(open);
                    open = Marks { band: (slot / BAND) as u32, bits: 0 };
                }
                open.bits |= 1 << (slot % BAND);
                totals[slot] += times;
            }
            marks.push(open);
            starts.push(marks.len());
        }
        let (sizes, n_rows) = (sizes.into(), cases.rows().len());
        Self { sizes, n_rows, firsts, totals, columns, times, marks, starts }
    }

    /// The length of a table's line.
    pub(super) fn width(&self) -> usize {
        self.totals.len()
    }

    pub(super) fn slots(&self, variable: usize) -> Range<usize> {
        self.firsts[variable]..self.firsts[variable + 1]
    }

    /// The number of joint states, or `usize::MAX` if that is less.
    pub(super) fn n_cells(&self, scope: &[usize]) -> usize {
        scope.iter().fold(1, |cells, &variable| cells.saturating_mul(self.sizes[variable]))
    }

    /// The table of `scope`, from a pass over the rows.
    pub(super) fn count(&self, scope: &[usize]) -> Table {
        let (n_rows, length) = (self.times.len(), self.n_cells(scope) * self.width());
        let share = LEAST_ROWS.max(length).next_multiple_of(BLOCK);
        let count = |mut table: Table, first: usize| {
            for first in (first..n_rows.min(first + share)).step_by(BLOCK) {
                self.add_block(scope, first..n_rows.min(first + BLOCK), &mut table);
            }
            table
        };
        let sum = |mut table: Table, more: Table| {
            add(&mut table, &more);
            table
        };
        let tasks = (0..n_rows).into_par_iter().step_by(share).fold(|| vec![0; length], count);
        let mut table = tasks.reduce_with(sum).unwrap_or_else(|| vec![0; length]);

        let (rest, others) = table.split_at_mut(self.width());
        rest.copy_from_slice(&self.totals);
        for line in others.chunks(self.width()) {
            rest.iter_mut().zip(line).for_each(|(rest, count)| *rest -= count);
        }
        table
    }

    /// Adds those of the `rows` that are not in joint state 0.
    fn add_block(&self, scope: &[usize], rows: Range<usize>, table: &mut [u32]) {
        let (table, n_bands) = (table.as_chunks_mut::<BAND>().0, self.width() / BAND);
        let (marks, starts, times) = (&self.marks[..], &self.starts[..], &self.times[..]);
        vectorized(
            #[inline(always)]
            move |arithmetic| {
                let mut cells = [0u32; BLOCK];
                for &variable in scope {
                    let size = self.sizes[variable] as u32;
                    for (cell, state) in cells.iter_mut().zip(&self.columns[variable][rows.clone()])
                    {
                        *cell = *cell * size + state;
                    }
                }
                for (first, cells) in rows.step_by(64).zip(cells.as_chunks::<64>().0) {
                    let mut left = arithmetic.bits(cells.map(|cell| cell != 0));
                    while left != 0 {
                        let at = left.trailing_zeros() as usize;
                        let (row, line) = (first + at, &mut table[cells[at] as usize * n_bands..]);
                        let times = times[row];
                        for marks in &marks[starts[row]..starts[row + 1]] {
                            marks.add(times, &mut line[marks.band as usize]);
                        }
                        left &= left - 1;
                    }
                }
            },
        );
    }

    /// From the `table` of `scope`, that of the same without its variable at `place`.
    pub(super) fn sum_out(&self, table: &[u32], scope: &[usize], place: usize) -> Table {
        let (size, run) =
            (self.sizes[scope[place]], self.n_cells(&scope[place + 1..]) * self.width());
        let mut sums = vec![0; table.len() / size];
        for (sums, runs) in sums.chunks_mut(run).zip(table.chunks(size * run)) {
            runs.chunks(run).for_each(|counts| add(sums, counts));
        }
        sums
    }
}

impl Marks {
    #[inline(always)]
    fn add(self, times: u32, counts: &mut [u32; BAND]) {
        for (lane, count) in counts.iter_mut().enumerate() {
            *count += times & u32::from(self.bits & 1 << lane != 0).wrapping_neg();
        }
    }
}

/// Swaps the numbers of the commonest state and of the first.
fn renumbered(mut states: Vec<u32>, times: &[u32], size: usize) -> Vec<u32> {
    let mut counts = vec![0; size];
    states.iter().zip(times).for_each(|(&state, times)| counts[state as usize] += times);
    let mut numbers = Vec::from_iter(0..size as u32);
    numbers.swap(0, crate::best_place(counts.into_iter().map(f64::from)));
    states.iter_mut().for_each(|state| *state = numbers[*state as usize]);
    states
}

fn add(sums: &mut [u32], counts: &[u32]) {
    sums.iter_mut().zip(counts).for_each(|(sum, count)| *sum += count);
}
