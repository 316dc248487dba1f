//! Choosing among columns, for splits on one column.

use learnable_core::rand::RngExt;
use learnable_core::{Context, Random, Result};
use rayon::prelude::*;

use super::tally::Tally;
use super::{Best, Cut, Rule, lookahead};
use crate::Test;
use crate::criterion::entropy;
use crate::grow::{Search, partition};
use crate::ranks::{Code, Ranked, Ranks, with_codes};
use crate::task::{Item, Task};

/// Columns are shared among threads from this many cells on.
const LEAST_PARALLEL_CELLS: usize = 1 << 18;

#[derive(Clone, Copy)]
pub(crate) struct Options {
    pub(crate) n_drawn: usize,
    pub(crate) least_rows: usize,
    pub(crate) by_gain_ratio: bool,
    pub(crate) lookahead: bool,
}

pub(crate) struct AxisSearch<'a> {
    ranks: &'a Ranks,
    options: Options,
    random: Random,
    /// The columns; each node shuffles as many to the front as it needs. Ties go to the first.
    order: Vec<u32>,
    tally: Tally,
    cuts: Vec<(u32, Cut)>,
}

impl<'a> AxisSearch<'a> {
    pub(crate) fn new(ranks: &'a Ranks, options: Options, context: &Context) -> Self {
        let order = (0..ranks.ranked.len() as u32).collect();
        Self {
            ranks,
            options,
            random: context.random(),
            order,
            tally: Tally::default(),
            cuts: Vec::new(),
        }
    }

    fn draw(&mut self, position: usize) {
        let chosen = self.random.random_range(position as u32..self.order.len() as u32);
        self.order.swap(position, chosen as usize);
    }

    /// Fills `cuts` with the best split of each drawn column that has one.
    fn cut_columns<T: Task>(&mut self, task: &T, items: &[Item<T::Target>], is_last_level: bool) {
        let Options { n_drawn, least_rows, .. } = self.options;
        let ranks = self.ranks;
        let is_stump = is_last_level && items.len() == ranks.n_rows;
        let cut = |tally: &mut Tally, &column: &u32| {
            let ranked = &ranks.ranked[column as usize];
            Some((column, tally.best_cut(task, items, ranked, least_rows, is_stump)?))
        };
        self.cuts.clear();
        (0..n_drawn).for_each(|position| self.draw(position));
        let drawn = &self.order[..n_drawn];
        if items.len() * n_drawn >= LEAST_PARALLEL_CELLS {
            self.cuts.par_extend(drawn.par_iter().map_init(Tally::default, cut).flatten_iter());
        } else {
            self.cuts.extend(drawn.iter().filter_map(|column| cut(&mut self.tally, column)));
        }
        for position in n_drawn..self.order.len() {
            if !self.cuts.is_empty() {
                break;
            }
            self.draw(position);
            self.cuts.extend(cut(&mut self.tally, &self.order[position]));
        }
    }

    /// The position in `cuts` of the largest gain, or of the largest gain ratio.
    fn greedy_choice<T: Task>(&self, task: &T, items: &[Item<T::Target>]) -> Option<usize> {
        let mut best = Best::new(task);
        if !self.options.by_gain_ratio {
            self.cuts.iter().enumerate().for_each(|(at, (_, cut))| best.offer(cut.gain, || at));
            return best.found;
        }
        let mean = self.cuts.iter().map(|(_, cut)| cut.gain).sum::<f64>() / self.cuts.len() as f64;
        for (at, (column, cut)) in self.cuts.iter().enumerate() {
            if cut.gain >= mean - task.noise() {
                let (left, _) =
                    left_side(task, items, &self.ranks.ranked[*column as usize], &cut.rule);
                let share = task.share(&left);
                best.offer(cut.gain / entropy([share, 1.0 - share]).max(f64::EPSILON), || at);
            }
        }
        best.found
    }
}

impl<T: Task> Search<T> for AxisSearch<'_> {
    type Choice = (u32, Rule);

    fn choose(
        &mut self,
        task: &T,
        items: &[Item<T::Target>],
        is_last_level: bool,
    ) -> Result<Option<(f64, Self::Choice)>> {
        self.cut_columns(task, items, is_last_level);
        let chosen = if self.options.lookahead && !is_last_level {
            lookahead::choose(self.ranks, task, items, &self.cuts, self.options.least_rows)
        } else {
            self.greedy_choice(task, items).map(|at| self.cuts.swap_remove(at))
        };
        Ok(chosen.map(|(column, cut)| (cut.gain, (column, cut.rule))))
    }

    fn divide(
        &self,
        (column, rule): &Self::Choice,
        items: &mut [Item<T::Target>],
        spare: &mut Vec<Item<T::Target>>,
    ) -> usize {
        divide(&self.ranks.ranked[*column as usize], rule, items, spare)
    }

    fn test(&self, (column, rule): Self::Choice, left_is_heavier: bool) -> Test {
        let ranked = &self.ranks.ranked[column as usize];
        let values = |code: usize| &ranked.values[code..=code];
        rule.into_test(column, ranked.missing_code(), values, left_is_heavier)
    }
}

pub(super) fn divide<T: Copy>(
    column: &Ranked,
    rule: &Rule,
    items: &mut [Item<T>],
    spare: &mut Vec<Item<T>>,
) -> usize {
    let missing = column.missing_code();
    with_codes!(&column.codes, codes => partition(items, spare, |item| {
        rule.sends_left(codes[item.row as usize].index() as u32, missing)
    }))
}

/// The sums and the number of the rows that `rule` sends left.
pub(super) fn left_side<T: Task>(
    task: &T,
    items: &[Item<T::Target>],
    column: &Ranked,
    rule: &Rule,
) -> (Vec<f64>, usize) {
    let (mut sums, mut rows) = (vec![0.0; task.width()], 0);
    for item in
        items.iter().filter(|item| rule.sends_left(column.code(item.row), column.missing_code()))
    {
        task.add(item, &mut sums);
        rows += 1;
    }
    (sums, rows)
}
