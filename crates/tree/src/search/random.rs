//! Choosing among random splits, one for each drawn column (Geurts, Ernst and Wehenkel, 2006).
//!
//! Nothing is sorted: one pass over a node's cells finds their range, and one sums the sides.

use std::hint::select_unpredictable;

use learnable_core::rand::rngs::Xoshiro256PlusPlus;
use learnable_core::rand::{RngExt, SeedableRng};
use learnable_core::{Context, Random, Result};

use super::axis::{best_by_gain_ratio, cut_of_gaps, divide_node};
use super::lanes::{self, LANES, Pairs};
use super::levels::HALF;
use super::tally::Query;
use super::{Best, Options, Rule, add_to};
use crate::grow::{Search, partition};
use crate::ranks::{Code, Ranked, Ranks, Values, with_codes};
use crate::structure::Split;
use crate::task::{Item, Task};

/// Up to this many rows, a node's own values are quicker to look through than a search of the column's,
/// whose every step waits for memory.
const MOST_SCANNED_ROWS: usize = 96;

/// A split of one column.
pub(crate) struct Drawn {
    column: u32,
    gain: f64,
    /// The share of the node's weight on either side.
    share: f64,
    test: Test,
}

enum Test {
    Codes(Rule),
    /// A drawn value. Unlike a midpoint, it makes the mean of many trees continuous. A node that
    /// reads codes knows the last one up to it.
    Threshold {
        threshold: f64,
        missing_left: Option<bool>,
        last_left: Option<u32>,
    },
}

pub(crate) struct RandomSearch<'a> {
    ranks: &'a Ranks,
    options: Options,
    /// Gives each node a stream of its own. A node of two rows draws less than one with copies of
    /// them, and that must not change what later nodes draw.
    seeds: Random,
    random: Xoshiro256PlusPlus,
    /// The columns; each node shuffles as many to the front as it needs, and then puts them back.
    order: Vec<u32>,
    /// The columns, ascending, of which only gaps are split off.
    identifiers: Vec<u32>,
    /// The node's codes in the column at hand.
    codes: Vec<u32>,
    /// Its values there, or the codes as such, and enough others to fill the last vector.
    values: Vec<f64>,
    /// The sums of the left side, of the right, and of the gaps.
    sums: Vec<f64>,
    /// Each of the node's rows' own sums, if there are two.
    pairs: Pairs,
    /// Each level's side, or `None` between columns and if the node lacks it.
    sides: Vec<Option<bool>>,
    levels: Vec<u32>,
    splits: Vec<Drawn>,
}

impl<'a> RandomSearch<'a> {
    /// A search in the tree of `items`.
    pub(crate) fn new<T>(
        ranks: &'a Ranks,
        items: &[Item<T>],
        options: Options,
        context: &Context,
    ) -> Self {
        Self {
            ranks,
            options,
            seeds: context.random(),
            random: Xoshiro256PlusPlus::seed_from_u64(0),
            order: (0..ranks.ranked.len() as u32).collect(),
            identifiers: ranks.identifiers(items.iter().map(|item| item.row)),
            codes: Vec::new(),
            values: Vec::new(),
            sums: Vec::new(),
            pairs: Pairs::default(),
            sides: Vec::new(),
            levels: Vec::new(),
            splits: Vec::new(),
        }
    }

    /// Sets `codes`, and gives the least and the greatest.
    fn read<T>(&mut self, column: usize, items: &[Item<T>]) -> (u32, u32) {
        let (codes, first, stride) = match self.ranks.by_row_for(items.len()) {
            Some(table) => (&table.codes, column, table.width),
            None => (&self.ranks.ranked[column].codes, 0, 1),
        };
        let (mut least, mut most) = (u32::MAX, 0);
        with_codes!(codes, codes => {
            let codes = &codes[first..];
            for (code, item) in self.codes.iter_mut().zip(items) {
                *code = codes[item.row as usize * stride].index() as u32;
                (least, most) = (least.min(*code), most.max(*code));
            }
        });
        (least, most)
    }

    /// Sets `values`, and gives the least, the greatest, and whether there is a gap.
    fn read_values<T>(
        &mut self,
        table: &Values,
        column: usize,
        items: &[Item<T>],
    ) -> (f64, f64, bool) {
        let width = self.ranks.ranked.len();
        self.values.clear();
        table.gather(items.iter().map(|item| item.row as usize * width + column), &mut self.values);
        // Whole vectors spare the loops their ends. The copies weigh nothing.
        let first = self.values[0];
        self.values.extend([first; LANES - 1]);
        lanes::range(&self.values)
    }

    /// A threshold that is uniform over a range. In this form the widest does not overflow.
    fn draw(&mut self, low: f64, high: f64) -> f64 {
        let along: f64 = self.random.random();
        ((1.0 - along) * low + along * high).clamp(low, high.next_down())
    }

    fn split<T: Task>(&mut self, column: u32, query: &Query<T>) -> Option<Drawn> {
        let ranked = &self.ranks.ranked[column as usize];
        if self.identifiers.binary_search(&column).is_ok() {
            let (cut, share) = cut_of_gaps(query, ranked)?;
            return Some(Drawn { column, gain: cut.gain, share, test: Test::Codes(cut.rule) });
        }
        if !ranked.is_categorical
            && let Some(table) = self.ranks.values_for(query.items.len())
        {
            let (low, high, has_gaps) = self.read_values(table, column as usize, query.items);
            if low < high {
                let threshold = self.draw(low, high);
                let sides = (&self.values[..], threshold);
                let (gain, share, missing_left) =
                    judge(query, sides, has_gaps, (&self.pairs, &mut self.sums))?;
                let test = Test::Threshold { threshold, missing_left, last_left: None };
                return Some(Drawn { column, gain, share, test });
            }
        }
        let (least, most) = self.read(column as usize, query.items);
        if least == most {
            None
        } else if ranked.is_categorical {
            self.split_levels(column, ranked, query)
        } else {
            self.split_numbers(column, ranked, (least, most), query)
        }
    }

    /// A split at a drawn threshold, or else between the node's only value and its gaps.
    fn split_numbers<T: Task>(
        &mut self,
        column: u32,
        ranked: &Ranked,
        (least, mut most): (u32, u32),
        query: &Query<T>,
    ) -> Option<Drawn> {
        let (values, missing) = (&ranked.values, ranked.missing_code());
        let has_gaps = most == missing;
        if has_gaps {
            most = self.codes.iter().copied().filter(|&code| code != missing).max()?;
        }
        let threshold = (least < most)
            .then(|| self.draw(values.get(least as usize), values.get(most as usize)));
        let last_left = threshold.map_or(least, |threshold| {
            if self.codes.len() > MOST_SCANNED_ROWS {
                return least + values.count_up_to(least as usize..most as usize, threshold) as u32
                    - 1;
            }
            let if_left = |&code: &u32| {
                let code = code.min(most);
                select_unpredictable(values.get(code as usize) <= threshold, code, 0)
            };
            self.codes.iter().map(if_left).fold(least, u32::max)
        });
        self.values.clear();
        let number = |&code: &u32| if code == missing { f64::NAN } else { f64::from(code) };
        self.values.extend(self.codes.iter().map(number));
        self.values.extend([0.0; LANES - 1]);
        let sides = (&self.values[..], f64::from(last_left));
        let (gain, share, missing_left) =
            judge(query, sides, has_gaps, (&self.pairs, &mut self.sums))?;
        let test = match threshold {
            Some(threshold) => {
                Test::Threshold { threshold, missing_left, last_left: Some(last_left) }
            }
            None => Test::Codes(Rule::Between { last_left, first_right: missing, missing_left }),
        };
        Some(Drawn { column, gain, share, test })
    }

    /// Any division of the node's levels in two, with equal chances. Gaps are one more level.
    fn split_levels<T: Task>(
        &mut self,
        column: u32,
        ranked: &Ranked,
        query: &Query<T>,
    ) -> Option<Drawn> {
        let Self { codes, sums, sides, levels, random, .. } = self;
        let Query { task, items, .. } = *query;
        sides.resize(sides.len().max(ranked.n_codes()), None);
        levels.clear();
        levels.extend(codes.iter().filter(|&&code| sides[code as usize].replace(false).is_none()));
        // So the order of the rows does not matter.
        levels.sort_unstable();
        // The last level stays right, since a subset and its complement are one split.
        let others = &levels[..levels.len() - 1];
        while others.iter().all(|&code| sides[code as usize] == Some(false)) {
            others.iter().for_each(|&code| sides[code as usize] = Some(random.random()));
        }
        let side = |&code: &u32| usize::from(sides[code as usize] == Some(false));
        let [n_left, _] = sum_sides(task, items, codes.iter().map(side), sums);

        let left = &sums[..task.width()];
        let share = task.share(left);
        // The lighter side is listed, so that a level which this node never saw joins the heavier.
        levels.retain(|&code| sides[code as usize].take() == Some(share <= HALF));
        query.sizes().allow(n_left).then(|| {
            let test = Test::Codes(Rule::Among(levels.clone()));
            Drawn { column, gain: task.gain(left), share, test }
        })
    }
}

/// The gain, the left side's share and the side of the gaps, which go where they gain more. Rows
/// whose `values` are up to the `threshold` are left.
#[inline]
fn judge<T: Task>(
    query: &Query<T>,
    (values, threshold): (&[f64], f64),
    has_gaps: bool,
    (pairs, sums): (&Pairs, &mut Vec<f64>),
) -> Option<(f64, f64, Option<bool>)> {
    let task = query.task;
    let [n_left, n_gaps] = if has_gaps || task.width() != 2 {
        let sides =
            values.iter().map(|&it| usize::from(it > threshold) + 2 * usize::from(it.is_nan()));
        sum_sides(task, query.items, sides, sums)
    } else {
        let (left, n_left) = pairs.sum_up_to(values, threshold);
        sums.clear();
        sums.extend(left);
        [n_left, 0]
    };
    let (left, rest) = sums.split_at_mut(task.width());
    let (mut best, sizes) = (Best::new(task), query.sizes());
    let mut offer = |left: &[f64], rows: usize, missing_left: Option<bool>| {
        if sizes.allow(rows) {
            let gain = task.gain(left);
            best.offer(gain, || (gain, task.share(left), missing_left));
        }
    };
    offer(left, n_left, (n_gaps > 0).then_some(false));
    if n_gaps > 0 {
        add_to(left, &rest[task.width()..]);
        offer(left, n_left + n_gaps, Some(true));
    }
    best.found
}

/// Sums the rows by their `sides`: 0 for left, 1 for right, 2 for gaps. Counts the first and last.
fn sum_sides<T: Task>(
    task: &T,
    items: &[Item<T::Target>],
    sides: impl Iterator<Item = usize>,
    sums: &mut Vec<f64>,
) -> [usize; 2] {
    let (width, mut n_left, mut n_gaps) = (task.width(), 0, 0);
    sums.clear();
    sums.resize(3 * width, 0.0);
    let sums = &mut sums[..];
    for (item, side) in items.iter().zip(sides) {
        task.add_at(item, sums, side * width);
        n_left += usize::from(side == 0);
        n_gaps += side / 2;
    }
    [n_left, n_gaps]
}

impl<T: Task> Search<T> for RandomSearch<'_> {
    type Choice = Drawn;

    fn choose(
        &mut self,
        task: &T,
        items: &[Item<T::Target>],
        _: bool,
    ) -> Result<Option<(f64, Drawn)>> {
        let mut query = Query::new(task, items, self.options.least_rows);
        self.splits.clear();
        self.codes.resize(items.len(), 0);
        if task.width() == 2 {
            self.pairs.set(items.iter().map(|item| task.pair(item)));
        }
        // All splits of two rows gain the same, and the first would win.
        let n_drawn = if items.len() == 2 { 1 } else { self.options.n_drawn };
        self.random = Xoshiro256PlusPlus::seed_from_u64(self.seeds.random());
        let mut position = 0;
        while position < self.order.len() && (position < n_drawn || self.splits.is_empty()) {
            let chosen = self.random.random_range(position as u32..self.order.len() as u32);
            self.order.swap(position, chosen as usize);
            let split = self.split(self.order[position], &query);
            if let Some(split) = split.as_ref().filter(|_| !self.options.by_gain_ratio) {
                query.floor = query.floor.max(split.gain);
            }
            self.splits.extend(split);
            position += 1;
            if query.is_settled() {
                break;
            }
        }
        // A place behind the front was touched only if its own column is now in the front.
        for place in 0..position {
            let column = std::mem::replace(&mut self.order[place], place as u32);
            if column as usize >= position {
                self.order[column as usize] = column;
            }
        }
        let gains = self.splits.iter().map(|split| split.gain);
        let best = if self.options.by_gain_ratio {
            best_by_gain_ratio(task, gains, |at| self.splits[at].share)
        } else {
            let mut best = Best::new(task);
            gains.enumerate().for_each(|(at, gain)| best.offer(gain, || at));
            best.found
        };
        Ok(best.map(|at| self.splits.swap_remove(at)).map(|split| (split.gain, split)))
    }

    fn divide(
        &self,
        drawn: &Drawn,
        items: &mut [Item<T::Target>],
        spare: &mut Vec<Item<T::Target>>,
    ) -> usize {
        let (ranks, column) = (self.ranks, drawn.column as usize);
        match drawn.test {
            Test::Codes(ref rule) => divide_node(ranks, column, rule, items, spare),
            Test::Threshold { last_left: Some(last_left), missing_left, .. } => {
                let rule = Rule::Between { last_left, first_right: last_left + 1, missing_left };
                divide_node(ranks, column, &rule, items, spare)
            }
            Test::Threshold { threshold, missing_left, last_left: None } => {
                let table = ranks.values_for(items.len()).expect("the values that were split");
                let (width, gaps_are_left) = (ranks.ranked.len(), missing_left == Some(true));
                partition(items, spare, |item| {
                    let value = table.get(item.row as usize * width + column);
                    (value <= threshold) | (gaps_are_left & value.is_nan())
                })
            }
        }
    }

    fn test(&self, Drawn { column, test, .. }: Drawn, left_is_heavier: bool) -> Split {
        let ranked = &self.ranks.ranked[column as usize];
        match test {
            Test::Threshold { threshold, missing_left, .. } => {
                let missing_left = missing_left.unwrap_or(left_is_heavier);
                Split::Threshold { column, threshold, slack: 0.0, missing_left }
            }
            Test::Codes(rule) => {
                let values = |code: usize| [ranked.values.get(code)];
                rule.into_test(column, ranked.missing_code(), values, left_is_heavier)
            }
        }
    }
}
