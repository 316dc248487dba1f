//! One column of one node: its rows are counted by code where codes are few, and sorted where not.
//! Under Gini's criterion, [`buckets`] spare a large node most of either.
//!
//! A column's common code gets what the others leave of the node's totals, so its rows add nothing.

use super::buckets::{self, Buckets, Scale};
use super::cells::{Positions, Sorter, read_column, warm};
use super::counts::Counts;
use super::gini::{Pair, Threshold};
use super::sweep::{Sweep, with_space};
use super::{Best, Cut, Gini, Sizes, add_to};
use crate::ranks::{Cell, Code, Ranked, with_codes};
use crate::task::{Item, Task};

/// Counting pays up to this many codes for each cell, if the table stays in cache.
const CODES_PER_CELL: usize = 64;
/// The most sums that stay in cache.
const MOST_CACHED_SUMS: usize = 1 << 16;

/// What is asked of a column.
pub(super) struct Query<'a, T: Task> {
    pub(super) task: &'a T,
    pub(super) items: &'a [Item<T::Target>],
    pub(super) least_rows: usize,
    /// A threshold that gains no more than this is of no interest.
    pub(super) floor: f64,
    pub(super) positions: Option<&'a Positions>,
}

impl<'a, T: Task> Query<'a, T> {
    pub(super) fn new(task: &'a T, items: &'a [Item<T::Target>], least_rows: usize) -> Self {
        Self { task, items, least_rows, floor: f64::NEG_INFINITY, positions: None }
    }

    pub(super) fn sizes(&self) -> Sizes {
        Sizes { rows: self.items.len(), least: self.least_rows }
    }

    /// Whether a split has been found that leaves no impurity, as it soon is in most small nodes.
    pub(super) fn is_settled(&self) -> bool {
        self.floor + self.task.noise() >= self.task.summary().impurity
    }

    /// The positions, if they are the quickest way to the node's cells in `column`.
    pub(super) fn positions_for(&self, column: &Ranked) -> Option<&Positions> {
        self.positions.filter(|_| column.is_rare_for(self.items.len()))
    }

    /// Each item's own sums, if there are two.
    pub(super) fn pairs(&self) -> Option<Vec<Pair>> {
        let Self { task, items, .. } = self;
        (task.width() == 2).then(|| items.iter().map(|item| task.pair(item)).collect())
    }

    fn gini_in_buckets(&self, column: &Ranked, n_cells: usize) -> Option<Gini<'a>> {
        self.task.gini().filter(|_| buckets::pay_for(column, n_cells))
    }

    fn is_worth_counting(&self, column: &Ranked, n_cells: usize) -> bool {
        let (n_codes, n_sums) = (column.n_codes(), column.n_codes() * self.task.width());
        let is_small = n_codes <= CODES_PER_CELL * (n_cells + 4) && n_sums <= MOST_CACHED_SUMS;
        column.is_categorical || is_small || n_sums <= n_cells
    }
}

/// Working memory.
#[derive(Default)]
pub(super) struct Tally {
    buckets: Buckets,
    counts: Counts,
    cells: Vec<Cell>,
    sorter: Sorter,
    rest: Vec<f64>,
    sweep: Vec<f64>,
}

impl Tally {
    pub(super) fn best_cut<T: Task>(&mut self, query: &Query<T>, column: &Ranked) -> Option<Cut> {
        let Query { task, items, .. } = *query;
        if column.skipped().is_none()
            && query.is_worth_counting(column, items.len())
            && query.gini_in_buckets(column, items.len()).is_none()
        {
            with_codes!(&column.codes, codes => {
                let codes = &codes[..];
                warm(codes, items.len());
                let cells = items.iter().map(|item| (codes[item.row as usize].index(), item));
                self.counts.fill(task, column.n_codes(), cells);
            });
            return self.counts.drain(query, column, 0);
        }
        let mut cells = std::mem::take(&mut self.cells);
        match query.positions_for(column) {
            Some(positions) => positions.pick(column, &mut cells),
            None => read_column(column, items, &mut cells),
        }
        let cut = self.best_cut_of(query, column, &cells);
        self.cells = cells;
        cut
    }

    /// The same for a node that holds every row in order, with its [`Query::pairs`].
    pub(super) fn best_cut_of_all<T: Task>(
        &mut self,
        query: &Query<T>,
        column: &Ranked,
        pairs: Option<&[Pair]>,
    ) -> Option<Cut> {
        if pairs.is_none() && !query.is_worth_counting(column, query.items.len()) {
            return self.best_cut(query, column);
        }
        let runs = column.runs();
        self.counts.fill_runs(query, column.n_codes(), runs, pairs);
        self.counts.drain(query, column, query.items.len() - runs.len())
    }

    /// The same, given the node's `cells`: all, or all without the column's common code.
    #[inline]
    pub(super) fn best_cut_of<T: Task>(
        &mut self,
        query: &Query<T>,
        column: &Ranked,
        cells: &[Cell],
    ) -> Option<Cut> {
        if cells.is_empty() {
            return None;
        }
        if let Some(gini) = query.gini_in_buckets(column, cells.len())
            && let Some(scale) = Scale::of(column, cells, query.items.len())
        {
            return self.buckets.best_cut(query, gini, cells, scale);
        }
        if !query.is_worth_counting(column, cells.len()) {
            return self.sort_and_sweep(query, column, cells);
        }
        let Query { task, items, .. } = *query;
        let coded = cells.iter().map(|cell| (cell.code(), &items[cell.at()]));
        self.counts.fill(task, column.n_codes(), coded);
        self.counts.drain(query, column, items.len() - cells.len())
    }

    #[inline(never)]
    fn sort_and_sweep<T: Task>(
        &mut self,
        query: &Query<T>,
        column: &Ranked,
        cells: &[Cell],
    ) -> Option<Cut> {
        let Query { task, items, floor, .. } = *query;
        let (rest, n_common) = (&mut self.rest, items.len() - cells.len());
        if n_common > 0 {
            rest.clear();
            rest.resize(task.width(), 0.0);
            add(query, cells, rest);
            rest.iter_mut().zip(task.totals()).for_each(|(sum, total)| *sum = total - *sum);
        }

        let sorted = self.sorter.sorted(cells, column.n_codes());
        let before = |code: u32| sorted.partition_point(|cell| cell.code() < code as usize);
        if let Some(gini) = task.gini().filter(|_| n_common == 0)
            && sorted[sorted.len() - 1].code() < column.missing_code() as usize
        {
            let mut best = Best::above(task, floor);
            gini.sweep(query, ((&[], 0), sorted), &mut best, &mut self.sweep);
            return best.found.map(Threshold::cut);
        }
        let (known, missing) = sorted.split_at(before(column.missing_code()));
        let (below, above) = known.split_at(before(column.common));
        with_space(
            task.width(),
            &mut self.sweep,
            #[inline(always)]
            |space| {
                let mut sweep = Sweep::new(task, query.sizes(), floor, space);
                sweep.add_missing(missing.len(), |sums| add(query, missing, sums));
                for (cells, n_common) in [(below, n_common), (above, 0)] {
                    for run in cells.chunk_by(|a, b| a.code() == b.code()) {
                        sweep.pass(
                            run[0].code() as u32,
                            run.len(),
                            #[inline(always)]
                            |left| add(query, run, left),
                        );
                    }
                    if n_common > 0 {
                        sweep.pass(column.common, n_common, |left| add_to(left, rest));
                    }
                }
                sweep.finish(column.missing_code())
            },
        )
    }
}

#[inline(always)]
fn add<T: Task>(query: &Query<T>, cells: &[Cell], sums: &mut [f64]) {
    for cell in cells {
        query.task.add(&query.items[cell.at()], sums);
    }
}
