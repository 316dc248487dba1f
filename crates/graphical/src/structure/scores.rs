//! How well some parents explain a variable. A structure's score is the sum over its variables.
//!
//! Each *set* of variables has a *term*, a sum over its joint states. A score is the term of the
//! variable with its parents less that of the parents, so one count serves every member of a set.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use learnable_core::prelude::*;
use libm::lgamma;
use rayon::prelude::*;

use super::arcs::{with, without};
use super::counter::{Counter, Table};

/// The cache starts anew beyond this many numbers, which take 256 MB.
const MOST_CACHED: usize = 1 << 25;
/// The same for the tables, which take 16 MB.
const MOST_COUNTS: usize = 1 << 22;
/// Counts below this have their n ln n looked up.
const SMALL_COUNTS: usize = 1 << 12;
/// A task scores at least so many lines of a table.
const LEAST_LINES: usize = 512;

#[derive(Clone, Copy)]
pub(super) enum Criterion {
    /// The log-likelihood, less so much for each free probability.
    Penalized(f64),
    /// The log of the marginal likelihood, under a uniform prior that is worth so many rows.
    Dirichlet(f64),
}

/// Variables, ascending.
type Set = Vec<usize>;

/// For each variable, the term of a set joined by it. For a member, that is the set's own.
type Terms = Arc<[f64]>;

/// Scores, each counted once.
pub(super) struct Scores<'a> {
    counter: Counter,
    criterion: Criterion,
    /// No parent is added that would make a table larger.
    most_cells: usize,
    n_ln_n: Vec<f64>,
    /// The term of no variables.
    of_none: f64,
    terms: HashMap<Set, Terms>,
    /// Recent tables. Those of their subsets follow from them without a pass over the rows.
    tables: HashMap<Set, Table>,
    n_counts: usize,
    pub(super) context: &'a Context,
}

impl<'a> Scores<'a> {
    pub(super) fn new(
        counter: Counter,
        criterion: Criterion,
        most_cells: usize,
        context: &'a Context,
    ) -> Result<Self> {
        let (count, n_rows) = (counter.sizes.len(), counter.n_rows as f64);
        context.allow_table((count, 2 * count), "the scores of all arcs", "use fewer columns")?;
        let n_ln_n = (0..SMALL_COUNTS).map(|n| n as f64 * (n.max(1) as f64).ln()).collect();
        let of_none = match criterion {
            Criterion::Penalized(price) => n_rows * n_rows.ln() - price,
            Criterion::Dirichlet(prior) => lgamma(prior + n_rows) - lgamma(prior),
        };
        let (terms, tables, n_counts) = Default::default();
        let mut scores = Self {
            counter,
            criterion,
            most_cells,
            n_ln_n,
            of_none,
            terms,
            tables,
            n_counts,
            context,
        };
        let alone = |it| scores.count(&[it]).map(|table| (vec![it], scores.sum(&[it], &table)));
        scores.terms = context.parallel_map(count, alone)?.into_iter().collect();
        Ok(scores)
    }

    /// Gains below this are rounding error.
    pub(super) fn rounding(&self) -> f64 {
        1e-10 * (self.counter.n_rows as f64 + 1e3)
    }

    pub(super) fn of(&mut self, child: usize, parents: &[usize]) -> Result<f64> {
        Ok(self.term(&with(parents, child))? - self.term(parents)?)
    }

    /// For each variable, the score with it as a further parent, or −∞ if it cannot be one.
    pub(super) fn with_each(&mut self, child: usize, parents: &[usize]) -> Result<Vec<f64>> {
        let family = with(parents, child);
        let (joint, apart) = (self.terms(&family)?, self.terms(parents)?);
        let (sizes, n_cells) = (&self.counter.sizes, self.counter.n_cells(&family));
        let score = |more: usize| {
            // A variable with one state depends on nothing.
            let has_room = n_cells.saturating_mul(sizes[more]) <= self.most_cells
                && sizes[child].min(sizes[more]) > 1;
            if has_room { joint[more] - apart[more] } else { f64::NEG_INFINITY }
        };
        let mut scores = Vec::from_iter((0..sizes.len()).map(score));
        family.iter().for_each(|&member| scores[member] = f64::NEG_INFINITY);
        Ok(scores)
    }

    fn term(&mut self, set: &[usize]) -> Result<f64> {
        let Some((&last, others)) = set.split_last() else { return Ok(self.of_none) };
        let joined = |&member: &usize| Some(self.terms.get(&without(set, member))?[member]);
        match self.terms.get(set).map(|terms| terms[last]).or_else(|| set.iter().find_map(joined)) {
            Some(term) => Ok(term),
            None => Ok(self.terms(others)?[last]),
        }
    }

    fn terms(&mut self, set: &[usize]) -> Result<Terms> {
        if let Some(terms) = self.terms.get(set) {
            return Ok(terms.clone());
        }
        let from_larger = |more: usize| {
            let (larger, table) = self.tables.get_key_value(&with(set, more))?;
            Some(self.counter.sum_out(table, larger, set.partition_point(|&it| it < more)))
        };
        let mut outsiders = (0..self.counter.sizes.len()).filter(|it| !set.contains(it));
        let table = outsiders.find_map(from_larger).map_or_else(|| self.count(set), Ok)?;
        let terms = self.sum(set, &table);

        if self.terms.len() * terms.len() > MOST_CACHED {
            self.terms.clear();
        }
        if self.n_counts > MOST_COUNTS {
            (self.tables, self.n_counts) = Default::default();
        }
        self.n_counts += table.len();
        self.tables.insert(set.into(), table);
        self.terms.insert(set.into(), terms.clone());
        Ok(terms)
    }

    fn count(&self, set: &[usize]) -> Result<Table> {
        let shape = (self.counter.n_cells(set), self.counter.width());
        let remedy = "lower `max_parents` or `max_levels`";
        self.context.allow_table(shape, "the counts of one table", remedy)?;
        Ok(self.counter.count(set))
    }

    /// The terms from the `table` of `set`.
    fn sum(&self, set: &[usize], table: &[u32]) -> Terms {
        let counter = &self.counter;
        let lines = Vec::from_iter(table.chunks(counter.width()).filter(|line| line[0] > 0));
        let term = |more: usize| {
            let slots = if set.contains(&more) { 0..0 } else { counter.slots(more) };
            let n_cells = counter.n_cells(set) as f64 * (slots.len() + 1) as f64;
            match self.criterion {
                // The free probabilities are the family's joint states less the parents'.
                Criterion::Penalized(price) => {
                    let large = |count: f64| count * count.ln();
                    let small = |count: u32| self.n_ln_n.get(count as usize).copied();
                    sum_cells(&lines, slots, |it| small(it).unwrap_or_else(|| large(it.into())))
                        - price * n_cells
                }
                Criterion::Dirichlet(rows) => {
                    let (prior, base) = (rows / n_cells, lgamma(rows / n_cells));
                    let rising = |count: f64| lgamma(prior + count) - base;
                    sum_cells(&lines, slots, |it| if it > 0 { rising(it.into()) } else { 0.0 })
                }
            }
        };
        let variables = (0..counter.sizes.len()).into_par_iter();
        variables.with_min_len(LEAST_LINES.div_ceil(lines.len().max(1))).map(term).collect()
    }
}

/// Σ `cell`(count) over each line's `slots`, and over what they leave of its total.
fn sum_cells(lines: &[&[u32]], slots: Range<usize>, cell: impl Fn(u32) -> f64) -> f64 {
    let of_line = |line: &&[u32]| {
        let counts = line[slots.clone()].iter().copied();
        cell(line[0] - counts.clone().sum::<u32>()) + counts.map(&cell).sum::<f64>()
    };
    lines.iter().map(of_line).sum()
}
