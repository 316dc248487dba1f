//! Finding a node's best split on one column, and then among columns.
//!
//! Rows are reduced to a few *sums* for each code. An [`Objective`] scores the sums of the left
//! side, so that classification, regression and boosting share every scan.

mod axis;
mod buckets;
mod cells;
mod counts;
mod gini;
mod lanes;
mod levels;
mod lookahead;
mod random;
mod rule;
mod sweep;
mod tally;

pub(crate) use axis::{AxisSearch, Options};
pub(crate) use gini::Gini;
pub(crate) use levels::{Level, best_subset};
pub(crate) use random::RandomSearch;
pub(crate) use rule::{Cut, Rule, between, slack};

/// Scores the ways to split one node.
pub(crate) trait Objective: Sync {
    /// How many sums describe a set of rows.
    fn width(&self) -> usize;

    /// The gain of sending rows with these sums left, and the rest right. −∞ forbids the split.
    fn gain(&self, left: &[f64]) -> f64;

    /// How much of a gain may be rounding error.
    fn noise(&self) -> f64;

    /// The share of the node's weight that rows with these sums hold.
    fn share(&self, sums: &[f64]) -> f64;

    /// How many orders of a categorical column's levels are worth trying. If there is only one, the
    /// best subset is a prefix of it (Fisher, 1958; Breiman et al., 1984, theorem 4.5).
    fn n_orders(&self) -> usize {
        1
    }

    /// What a level with these sums is sorted by in order number `order`. Keys that differ only by
    /// rounding must be equal, so that the levels' names break the tie.
    fn key(&self, sums: &[f64], order: usize) -> f64;
}

/// Keeps the first of the best candidates. Rounding error never breaks a tie, so the order in
/// which sums were added up cannot change a tree.
pub(crate) struct Best<T> {
    noise: f64,
    bar: f64,
    pub(crate) found: Option<T>,
}

impl<T> Best<T> {
    pub(crate) fn new(objective: &impl Objective) -> Self {
        Self { noise: objective.noise(), bar: f64::NEG_INFINITY, found: None }
    }

    /// Takes only candidates that gain more than `floor`, beyond rounding.
    #[inline]
    pub(crate) fn above(objective: &impl Objective, floor: f64) -> Self {
        let mut best = Self::new(objective);
        if floor > best.bar {
            best.raise_bar(floor);
        }
        best
    }

    #[inline]
    fn raise_bar(&mut self, gain: f64) {
        self.bar = gain + self.noise + 1e-11 * gain.abs();
    }

    #[inline(always)]
    pub(crate) fn offer(&mut self, gain: f64, candidate: impl FnOnce() -> T) {
        if gain > self.bar {
            self.raise_bar(gain);
            self.found = Some(candidate());
        }
    }
}

/// A node's number of rows, and the fewest that a side may have.
#[derive(Clone, Copy)]
pub(crate) struct Sizes {
    pub(crate) rows: usize,
    pub(crate) least: usize,
}

impl Sizes {
    #[inline]
    pub(crate) fn allow(self, left_rows: usize) -> bool {
        left_rows >= self.least && self.rows - left_rows >= self.least
    }
}

#[inline(always)]
fn add_to(sums: &mut [f64], more: &[f64]) {
    sums.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
}
