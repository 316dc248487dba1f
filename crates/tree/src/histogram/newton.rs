//! One Newton step in the space of trees.

use std::collections::BinaryHeap;
use std::ops::Range;

use learnable_core::prelude::*;
use serde::{Deserialize, Serialize};

use super::bins::{Binned, LANES};
use super::sums::Histogram;
use super::wide::Tally;
use crate::grow::{Limits, Open, partition};
use crate::search::{Cut, Objective, Rule, Sizes};
use crate::structure::{Batch, Split, Summary};
use crate::{Node, Structure};

/// A side needs this much curvature, or its step could be huge. The figure is scikit-learn's.
pub(super) const LEAST_HESSIAN: f64 = 1e-3;

/// Settings for one tree of gradient boosting.
#[derive(Clone, Debug)]
pub struct Newton {
    learning_rate: f64,
    max_leaf_nodes: Option<usize>,
    max_depth: Option<usize>,
    min_samples_leaf: usize,
    l2_regularization: f64,
    longest_step: f64,
}

impl Default for Newton {
    fn default() -> Self {
        Self {
            learning_rate: 1.0,
            max_leaf_nodes: Some(31),
            max_depth: None,
            min_samples_leaf: 20,
            l2_regularization: 0.0,
            longest_step: f64::INFINITY,
        }
    }
}

impl Newton {
    /// A full step, with at most 31 leaves of at least 20 rows, and no penalty.
    pub fn new() -> Self {
        Self::default()
    }

    /// The share of the Newton step that is taken.
    #[must_use]
    pub fn learning_rate(self, learning_rate: f64) -> Self {
        Self { learning_rate, ..self }
    }

    /// The most leaves.
    #[must_use]
    pub fn max_leaf_nodes(self, max_leaf_nodes: impl Into<Option<usize>>) -> Self {
        Self { max_leaf_nodes: max_leaf_nodes.into(), ..self }
    }

    /// The most tests on the way to a leaf.
    #[must_use]
    pub fn max_depth(self, max_depth: impl Into<Option<usize>>) -> Self {
        Self { max_depth: max_depth.into(), ..self }
    }

    /// The fewest rows in a leaf.
    #[must_use]
    pub fn min_samples_leaf(self, min_samples_leaf: usize) -> Self {
        Self { min_samples_leaf, ..self }
    }

    /// The penalty λ on the squares of the leaves' values.
    #[must_use]
    pub fn l2_regularization(self, l2_regularization: f64) -> Self {
        Self { l2_regularization, ..self }
    }

    /// The most that a leaf adds to a score, or takes from it.
    #[must_use]
    pub fn longest_step(self, longest_step: f64) -> Self {
        Self { longest_step: longest_step.abs(), ..self }
    }

    /// Grows a tree from each row's `[gradient, hessian]`, and adds its values to `scores`.
    ///
    /// Multiply the derivatives by the rows' weights first, and keep those near 1 on average: a leaf
    /// needs Hessians that sum to 0.001.
    ///
    /// # Errors
    /// If a setting is outside its domain, a slice has not one entry for each row, or a leaf's value
    /// is not finite.
    pub fn step(
        &self,
        binned: &Binned,
        derivatives: &[[f64; 2]],
        scores: &mut [f64],
    ) -> Result<NewtonTree> {
        let Self { max_depth, max_leaf_nodes, min_samples_leaf, .. } = *self;
        let limits = Limits { max_depth, max_leaf_nodes, min_samples_leaf, ..Limits::NONE };
        if [derivatives.len(), scores.len()] != [binned.n_rows; 2] {
            return Err(Error::data("each binned row needs one pair of derivatives and one score"));
        }
        let mut growth = Growth {
            settings: self,
            limits,
            binned,
            derivatives,
            tallies: Vec::new(),
            rows: (0..binned.n_rows as u32).collect(),
            tree: Structure::empty(binned.columns.clone(), 1),
            spans: Vec::new(),
            open: BinaryHeap::new(),
        };
        growth.grow();

        let Growth { tree, rows, spans, .. } = growth;
        if !tree.nodes().all(|node| node.value().is_finite() && node.impurity().is_finite()) {
            return Err(Error::numerical(
                "a boosting step overflowed; lower `learning_rate`, or scale the targets down",
            ));
        }
        for (leaf, span) in tree.nodes().zip(spans).filter(|(node, _)| node.test().is_none()) {
            let value = leaf.value();
            rows[span].iter().for_each(|&row| scores[row as usize] += value);
        }
        Ok(NewtonTree(tree.finished()))
    }
}

/// A tree whose leaves hold steps to add to a score.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct NewtonTree(pub(crate) Structure);

impl NewtonTree {
    /// The number of columns that it was grown on.
    pub fn n_features(&self) -> usize {
        self.0.n_features()
    }

    /// The step for each row of `batch`.
    #[inline]
    pub fn values(&self, batch: &mut Batch<'_>) -> impl Iterator<Item = f64> {
        batch.leaves(&self.0).map(Node::value)
    }

    /// Halves every step.
    pub fn halve(&mut self) {
        self.0.scale_outputs(0.5);
    }

    /// Adds the gain of each split to the entry of its column.
    ///
    /// # Panics
    /// If `gains` is too short, as indexing does.
    pub fn add_gains(&self, gains: &mut [f64]) {
        self.0.add_decreases(gains, 1.0);
    }
}

/// The second-order model of the loss in one node.
struct Quadratic {
    totals: [f64; 2],
    penalty: f64,
    /// Twice the fall of the loss if the node stays a leaf.
    fall: f64,
}

impl Objective for Quadratic {
    #[inline]
    fn width(&self) -> usize {
        2
    }

    #[inline]
    fn gain(&self, left: &[f64]) -> f64 {
        let [g_left, h_left] = [left[0], left[1]];
        let [g_right, h_right] = [self.totals[0] - g_left, self.totals[1] - h_left];
        if h_left.min(h_right) < LEAST_HESSIAN {
            return f64::NEG_INFINITY;
        }
        g_left * g_left / (h_left + self.penalty) + g_right * g_right / (h_right + self.penalty)
            - self.fall
    }

    fn noise(&self) -> f64 {
        1e-12 * self.fall
    }

    fn share(&self, sums: &[f64]) -> f64 {
        sums[1] / self.totals[1]
    }

    fn key(&self, sums: &[f64], _: usize) -> f64 {
        const NOISY_BITS: u32 = 20;
        let key = sums[0] / (sums[1] + self.penalty).max(LEAST_HESSIAN);
        f64::from_bits(
            key.to_bits().wrapping_add(1 << (NOISY_BITS - 1)) >> NOISY_BITS << NOISY_BITS,
        )
    }
}

/// The split that a leaf has found.
struct Choice {
    /// The column's place among the binned ones.
    place: usize,
    rule: Rule,
    /// Whether the rule lists the levels of a wide column, and not its bins.
    lists_levels: bool,
}

struct Growth<'a> {
    settings: &'a Newton,
    limits: Limits,
    binned: &'a Binned,
    derivatives: &'a [[f64; 2]],
    tallies: Vec<Tally>,
    rows: Vec<u32>,
    tree: Structure,
    /// Each node's part of `rows`.
    spans: Vec<Range<usize>>,
    open: BinaryHeap<Open<(Choice, Histogram)>>,
}

impl Growth<'_> {
    fn grow(&mut self) {
        let (binned, derivatives, mut spare) = (self.binned, self.derivatives, Vec::new());
        self.add_leaf(0..binned.n_rows, 0, Histogram::of(binned, &self.rows, derivatives));
        while self.limits.allow_more_leaves(&self.tree)
            && let Some(Open { node, span, depth, choice: (choice, both), .. }) = self.open.pop()
        {
            let (n_left, test) = self.divide(span.clone(), choice, &mut spare);
            let (left_rows, right_rows) = self.rows[span.clone()].split_at(n_left);
            let left_is_smaller = left_rows.len() < right_rows.len();
            let smaller = Histogram::of(
                binned,
                if left_is_smaller { left_rows } else { right_rows },
                derivatives,
            );
            let larger = both.without(&smaller);
            let (left, right) = if left_is_smaller { (smaller, larger) } else { (larger, smaller) };

            let left = self.add_leaf(span.start..span.start + n_left, depth + 1, left);
            self.add_leaf(span.start + n_left..span.end, depth + 1, right);
            self.tree.fork(node, test, left);
        }
    }

    /// Moves the rows that go left to the front of `span`, and gives their number and the test.
    // Inlined, its loop runs out of registers.
    #[inline(never)]
    fn divide(
        &mut self,
        span: Range<usize>,
        choice: Choice,
        spare: &mut Vec<u32>,
    ) -> (usize, Split) {
        let Choice { place, rule, lists_levels } = choice;
        let (rows, bins) = (&mut self.rows[span], &self.binned.bins[place]);
        if let Some(wide) = bins.wide.as_ref().filter(|_| lists_levels) {
            let missing = wide.missing_code();
            let n_left =
                partition(rows, spare, |&row| rule.sends_left(wide.codes[row as usize], missing));
            return (
                n_left,
                rule.into_test(bins.column, missing, |at| &wide.values[at..=at], false),
            );
        }
        let cells = &self.binned.blocks[place / LANES][..];
        let (mut goes_left, missing) = ([false; 256], bins.missing_bin());
        (0..=missing).for_each(|bin| goes_left[bin as usize] = rule.sends_left(bin, missing));
        let n_left = partition(rows, spare, |&row| {
            goes_left[usize::from(cells[row as usize][place % LANES])]
        });
        let left_is_heavier = n_left >= rows.len() - n_left;
        (n_left, rule.into_test(bins.column, missing, |bin| &bins.values[bin], left_is_heavier))
    }

    fn add_leaf(&mut self, span: Range<usize>, depth: usize, histogram: Histogram) -> usize {
        let Newton { learning_rate, l2_regularization: penalty, longest_step, .. } = *self.settings;
        let totals = histogram.totals();
        let step = -totals[0] / (totals[1] + penalty).max(LEAST_HESSIAN);
        let objective = Quadratic { totals, penalty, fall: -step * totals[0] };
        // With these, a split's decrease in weighted impurity is its gain.
        let summary = Summary { rows: span.len() as u32, weight: 1.0, impurity: -objective.fall };
        let value = (learning_rate * step).clamp(-longest_step, longest_step);
        let node = self.tree.push(summary, [(0, value)]);
        self.spans.push(span.clone());

        if self.limits.allow_split(span.len(), depth)
            && let Some((priority, choice)) = self.choose(span.clone(), &histogram, &objective)
        {
            self.open.push(Open { priority, node, span, depth, choice: (choice, histogram) });
        }
        node
    }

    /// The best split that gains anything, and its gain.
    fn choose(
        &mut self,
        span: Range<usize>,
        histogram: &Histogram,
        objective: &Quadratic,
    ) -> Option<(f64, Choice)> {
        let sizes = Sizes { rows: span.len(), least: self.limits.min_samples_leaf };
        let mut best = (histogram.best_cut(self.binned, objective, sizes))
            .filter(|(_, cut)| cut.gain > objective.noise())
            .map(|(place, Cut { gain, rule })| (gain, Choice { place, rule, lists_levels: false }));

        let node = (&self.rows[span], self.derivatives);
        let slope = objective.totals[0] / objective.totals[1].max(LEAST_HESSIAN);
        for (place, bins) in self.binned.bins.iter().enumerate() {
            let Some(wide) = &bins.wide else { continue };
            let floor = best.as_ref().map_or(objective.noise(), |&(gain, _)| gain);
            let cut = wide.best_cut(node, (objective, slope), sizes, floor, &mut self.tallies);
            if let Some(Cut { gain, rule }) = cut {
                best = Some((gain, Choice { place, rule, lists_levels: true }));
            }
        }
        best
    }
}
