//! Choosing among columns, for splits on one column.

use learnable_core::rand::RngExt;
use learnable_core::{Context, Random, Result};
use rayon::prelude::*;

use super::cells::{COLUMNS_AT_ONCE, Positions, read_rows};
use super::tally::{Query, Tally};
use super::{Best, Cut, Rule, lookahead};
use crate::criterion::entropy;
use crate::grow::{Search, partition};
use crate::ranks::{Cell, Code, Ranked, Ranks, with_codes};
use crate::structure::Split;
use crate::task::{Item, Task};

/// Columns are shared among threads from this many cells on.
const LEAST_PARALLEL_CELLS: usize = 1 << 18;
/// A smaller node is seldom longer than a column's list of uncommon cells.
const LEAST_POSITIONED_ROWS: usize = 128;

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
    /// The columns, ascending, of which only gaps are split off.
    identifiers: Vec<u32>,
    tally: Tally,
    positions: Positions,
    lists: [Vec<Cell>; COLUMNS_AT_ONCE],
    cuts: Vec<(u32, Cut)>,
}

impl<'a> AxisSearch<'a> {
    /// A search in the tree of `items`.
    pub(crate) fn new<T>(
        ranks: &'a Ranks,
        items: &[Item<T>],
        options: Options,
        context: &Context,
    ) -> Self {
        let order = (0..ranks.ranked.len() as u32).collect();
        Self {
            ranks,
            options,
            random: context.random(),
            order,
            identifiers: ranks.identifiers(items.iter().map(|item| item.row)),
            tally: Tally::default(),
            positions: Positions::default(),
            lists: Default::default(),
            cuts: Vec::new(),
        }
    }

    fn draw(&mut self, position: usize) {
        let chosen = self.random.random_range(position as u32..self.order.len() as u32);
        self.order.swap(position, chosen as usize);
    }

    /// Fills `cuts` with the best split of each drawn column that has one. If none has, more are
    /// drawn.
    fn cut_columns<T: Task>(&mut self, task: &T, items: &[Item<T::Target>], is_last_level: bool) {
        let Options { n_drawn, least_rows, .. } = self.options;
        self.cuts.clear();
        (0..n_drawn).for_each(|position| self.draw(position));
        self.cut_drawn(task, items, is_last_level && items.len() == self.ranks.n_rows);
        for position in n_drawn..self.order.len() {
            if !self.cuts.is_empty() {
                break;
            }
            self.draw(position);
            let (column, query) = (self.order[position], Query::new(task, items, least_rows));
            let ranked = &self.ranks.ranked[column as usize];
            let cut = match self.identifiers.binary_search(&column) {
                Ok(_) => cut_of_gaps(&query, ranked).map(|(cut, _)| cut),
                Err(_) => self.tally.best_cut(&query, ranked),
            };
            self.cuts.extend(cut.map(|cut| (column, cut)));
        }
    }

    /// Where only the largest gain counts, a column that cannot beat an earlier one is left out.
    fn cut_drawn<T: Task>(&mut self, task: &T, items: &[Item<T::Target>], is_stump: bool) {
        let Options { n_drawn, least_rows, by_gain_ratio, lookahead } = self.options;
        let Self { ranks, order, identifiers, tally, positions, lists, cuts, .. } = self;
        let (drawn, ranked) = (&order[..n_drawn], |column: u32| &ranks.ranked[column as usize]);
        let has_positions = !is_stump
            && items.len() >= LEAST_POSITIONED_ROWS
            && drawn.iter().any(|&column| ranked(column).is_rare_for(items.len()));
        let mut query = Query::new(task, items, least_rows);
        if has_positions {
            positions.enter(items, ranks.n_rows);
            query.positions = Some(positions);
        }
        let pairs = is_stump.then(|| query.pairs()).flatten();
        let cut = |tally: &mut Tally, query: &Query<T>, column: &Ranked| {
            if is_stump {
                return tally.best_cut_of_all(query, column, pairs.as_deref());
            }
            tally.best_cut(query, column)
        };
        let mut keep = |cut: Option<Cut>, column: u32, query: &mut Query<T>| {
            let cut = match identifiers.binary_search(&column) {
                Ok(_) => cut_of_gaps(query, ranked(column)).map(|(cut, _)| cut),
                Err(_) => cut,
            };
            let Some(cut) = cut else { return };
            if !by_gain_ratio && !lookahead {
                query.floor = query.floor.max(cut.gain);
            }
            cuts.push((column, cut));
        };

        if items.len() * n_drawn >= LEAST_PARALLEL_CELLS {
            let of =
                |tally: &mut Tally, &column: &u32| (cut(tally, &query, ranked(column)), column);
            let each: Vec<_> = drawn.par_iter().map_init(Tally::default, of).collect();
            each.into_iter().for_each(|(cut, column)| keep(cut, column, &mut query));
        } else if let Some(table) = ranks.by_row_for(items.len()) {
            for drawn in drawn.chunks(COLUMNS_AT_ONCE) {
                let (mut read, mut n_read) = ([0; COLUMNS_AT_ONCE], 0);
                for &column in drawn {
                    read[n_read] = column;
                    n_read += usize::from(query.positions_for(ranked(column)).is_none());
                }
                read_rows(table, (&ranks.ranked, &read[..n_read]), items, lists);
                let mut lists = read[..n_read].iter().zip(&*lists).peekable();
                for &column in drawn {
                    let cut = match lists.next_if(|(read, _)| **read == column) {
                        Some((_, cells)) => tally.best_cut_of(&query, ranked(column), cells),
                        None => tally.best_cut(&query, ranked(column)),
                    };
                    keep(cut, column, &mut query);
                    if query.is_settled() {
                        break;
                    }
                }
            }
        } else {
            for &column in drawn {
                keep(cut(tally, &query, ranked(column)), column, &mut query);
                if query.is_settled() {
                    break;
                }
            }
        }
        if has_positions {
            positions.leave(items);
        }
    }

    /// The position in `cuts` of the largest gain, or of the largest gain ratio.
    fn greedy_choice<T: Task>(&self, task: &T, items: &[Item<T::Target>]) -> Option<usize> {
        let gains = self.cuts.iter().map(|(_, cut)| cut.gain);
        if self.options.by_gain_ratio {
            return best_by_gain_ratio(task, gains, |at| {
                let (column, cut) = &self.cuts[at];
                let ranked = &self.ranks.ranked[*column as usize];
                task.share(&left_side(task, items, ranked, &cut.rule).0)
            });
        }
        let mut best = Best::new(task);
        gains.enumerate().for_each(|(at, gain)| best.offer(gain, || at));
        best.found
    }
}

/// The position of the largest gain ratio, among the `gains` that reach their mean. `share` gives
/// the share of the weight that the split at a position sends left.
pub(super) fn best_by_gain_ratio(
    task: &impl Task,
    gains: impl ExactSizeIterator<Item = f64> + Clone,
    share: impl Fn(usize) -> f64,
) -> Option<usize> {
    let (mut best, mean) = (Best::new(task), gains.clone().sum::<f64>() / gains.len() as f64);
    for (at, gain) in gains.enumerate().filter(|&(_, gain)| gain >= mean - task.noise()) {
        let share = share(at);
        best.offer(gain / entropy([share, 1.0 - share]).max(f64::EPSILON), || at);
    }
    best.found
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
        divide_node(self.ranks, *column as usize, rule, items, spare)
    }

    fn test(&self, (column, rule): Self::Choice, left_is_heavier: bool) -> Split {
        let ranked = &self.ranks.ranked[column as usize];
        let values = |code: usize| [ranked.values.get(code)];
        rule.into_test(column, ranked.missing_code(), values, left_is_heavier)
    }
}

/// The split of a categorical column's missing cells from all others, and their share of the weight.
pub(super) fn cut_of_gaps(query: &Query<impl Task>, column: &Ranked) -> Option<(Cut, f64)> {
    let (task, rule) = (query.task, Rule::Among(vec![column.missing_code()]));
    let (sums, rows) = left_side(task, query.items, column, &rule);
    query.sizes().allow(rows).then(|| (Cut { gain: task.gain(&sums), rule }, task.share(&sums)))
}

/// [`divide`], through whichever copy of the codes suits the node.
pub(super) fn divide_node<T: Copy>(
    ranks: &Ranks,
    column: usize,
    rule: &Rule,
    items: &mut [Item<T>],
    spare: &mut Vec<Item<T>>,
) -> usize {
    let ranked = &ranks.ranked[column];
    let Some(table) = ranks.by_row_for(items.len()) else {
        return divide(ranked, rule, items, spare);
    };
    with_codes!(&table.codes, codes => {
        divide_by(rule, ranked.missing_code(), &codes[column..], table.width, items, spare)
    })
}

pub(super) fn divide<T: Copy>(
    column: &Ranked,
    rule: &Rule,
    items: &mut [Item<T>],
    spare: &mut Vec<Item<T>>,
) -> usize {
    with_codes!(&column.codes, codes => divide_by(rule, column.missing_code(), codes, 1, items, spare))
}

/// The column's codes are `stride` apart in `codes`.
#[inline(always)]
fn divide_by<T: Copy>(
    rule: &Rule,
    missing: u32,
    codes: &[impl Code],
    stride: usize,
    items: &mut [Item<T>],
    spare: &mut Vec<Item<T>>,
) -> usize {
    let code = move |item: &Item<T>| codes[item.row as usize * stride].index() as u32;
    match *rule {
        // The usual rule gets a loop of its own.
        Rule::Between { last_left, missing_left: None | Some(false), .. } => {
            partition(items, spare, move |item| code(item) <= last_left)
        }
        _ => partition(items, spare, |item| rule.sends_left(code(item), missing)),
    }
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
