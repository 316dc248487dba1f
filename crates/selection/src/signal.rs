//! How much a division of the rows tells of their targets.

use std::collections::HashMap;

use learnable_core::Target;
use learnable_core::ndarray::{ArrayView1, Axis};
use learnable_core::prelude::*;

/// Of more classes, only the commonest have a column.
const MOST_OUTPUTS: usize = 32;
/// Chance gives an effect of so many standard deviations in about one column of a hundred.
const REAL: f64 = 2.5;
const BINS: usize = 16;

/// A sample's targets as centred numbers: one column for a quantity or two classes, and otherwise
/// one for each class.
#[derive(Clone, Debug)]
pub struct Signal {
    pub(crate) values: Array2<f64>,
    /// With a mean of 1 over those that are positive.
    pub(crate) weights: Vec<f64>,
}

/// Each row's group, as a number below `count`.
#[derive(Clone, Debug)]
pub struct Grouping {
    pub(crate) of_row: Vec<u32>,
    pub(crate) count: usize,
}

/// A one-way analysis of variance, with the groups' effects taken as random.
#[derive(Clone, Copy, Debug)]
pub struct Effect {
    /// By how many standard deviations the groups' means spread more than shuffled rows' would.
    pub(crate) surprise: f64,
    /// The variance between the groups' true means, over that within a group.
    pub(crate) ratio: f64,
    rows_per_group: f64,
}

/// The weighted mean of each group, and how many equally weighted rows would be as precise.
pub(crate) struct Means {
    pub(crate) means: Array2<f64>,
    pub(crate) sizes: Vec<f64>,
}

impl Grouping {
    /// By the place of each cell's level, among `n_levels`. Gaps are the last group.
    pub fn of_levels(cells: impl Iterator<Item = f64>, n_levels: usize) -> Self {
        let group = |cell: f64| if cell.is_nan() { n_levels as u32 } else { cell as u32 };
        Self { of_row: cells.map(group).collect(), count: n_levels + 1 }
    }

    /// By ranges of `numbers` that have about equally many, and at least ten. Gaps are a group.
    pub fn of_numbers(numbers: &[f64]) -> Self {
        let mut sorted = Vec::from_iter(numbers.iter().copied().filter(|it| !it.is_nan()));
        sorted.sort_unstable_by(f64::total_cmp);
        let bins = (sorted.len() / 10).clamp(1, BINS);
        let edges = Vec::from_iter((1..bins).map(|bin| sorted[bin * sorted.len() / bins]));
        // A value that fills several ranges is a group of its own.
        let group = |&number: &f64| match number.is_nan() {
            true => f64::NAN,
            false => {
                let below = edges.partition_point(|&edge| edge < number);
                let is_common = edges.get(below + 1) == Some(&number);
                (2 * below + usize::from(is_common)) as f64
            }
        };
        Self::of_levels(numbers.iter().map(group), 2 * bins)
    }

    /// With all but the `count` largest groups as one.
    pub(crate) fn largest(&self, count: usize) -> Self {
        let mut sizes = vec![(0usize, 0usize); self.count];
        for (row, &group) in self.of_row.iter().enumerate() {
            sizes[group as usize] = (sizes[group as usize].0 + 1, row);
        }
        // A tie goes by the rows, however the table numbers its levels.
        let mut order = Vec::from_iter(0..self.count);
        order.sort_by_key(|&group| std::cmp::Reverse(sizes[group]));
        let mut places = vec![count as u32; self.count];
        order.into_iter().take(count).zip(0..).for_each(|(group, place)| places[group] = place);
        Self {
            of_row: self.of_row.iter().map(|&it| places[it as usize]).collect(),
            count: count + 1,
        }
    }
}

impl Effect {
    /// Whether chance is unlikely to have given it.
    pub fn is_real(self) -> bool {
        self.surprise > REAL
    }

    /// The variance between the groups' true means, over the error with which one is measured.
    pub(crate) fn clarity(self) -> f64 {
        self.ratio * self.rows_per_group
    }
}

impl Signal {
    /// That of `sample`, if every row has a target.
    pub fn of<T: Target>(sample: &Sample<T>) -> Option<Self> {
        let (targets, n_rows) = (sample.targets(), sample.n_rows());
        let weighty = (0..n_rows).filter(|&row| sample.weight(row) > 0.0);
        let unit = sample.total_weight() / weighty.count() as f64;
        let weights = Vec::from_iter((0..n_rows).map(|row| sample.weight(row) / unit));
        let values = match targets.iter().map(T::class).collect::<Option<Vec<_>>>() {
            Some(labels) => indicators(&labels, &weights),
            None => {
                let numbers = targets.iter().map(T::number).collect::<Option<Vec<_>>>()?;
                Array2::from_shape_fn((n_rows, 1), |(row, _)| numbers[row])
            }
        };
        Some(Self::centred(values, weights))
    }

    fn centred(mut values: Array2<f64>, weights: Vec<f64>) -> Self {
        let mean = ArrayView1::from(&weights).dot(&values) / weights.iter().sum::<f64>();
        values -= &mean;
        Self { values, weights }
    }

    /// How many columns it has.
    pub fn n_outputs(&self) -> usize {
        self.values.ncols()
    }

    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        let values = self.values.select(Axis(0), rows);
        Self::centred(values, rows.iter().map(|&row| self.weights[row]).collect())
    }

    /// Those of the groups, under `weights` in place of the signal's own.
    pub(crate) fn means(&self, groups: &Grouping, weights: &[f64]) -> Means {
        let mut means = Array2::zeros((groups.count, self.values.ncols()));
        let (mut totals, mut squares) = (vec![0.0; groups.count], vec![0.0; groups.count]);
        let rows = groups.of_row.iter().zip(weights).zip(self.values.outer_iter());
        for ((&group, &weight), values) in rows.filter(|((_, weight), _)| **weight > 0.0) {
            means.row_mut(group as usize).scaled_add(weight, &values);
            totals[group as usize] += weight;
            squares[group as usize] += weight * weight;
        }
        let mut sizes = vec![0.0; groups.count];
        for group in (0..groups.count).filter(|&group| totals[group] > 0.0) {
            means.row_mut(group).mapv_inplace(|sum| sum / totals[group]);
            sizes[group] = totals[group] * totals[group] / squares[group];
        }
        Means { means, sizes }
    }

    /// That of `groups` on the targets.
    ///
    /// For L groups of mₗ rows, n in all, and targets of variance σ² and excess kurtosis κ, shuffling
    /// gives Σ mₗ·meanₗ²/σ² a mean of L − 1 and a variance of about 2(L − 1)(1 − L/n) + κ(Σ 1/mₗ − L²/n).
    /// The second term keeps a rare class or a heavy tail from passing for an effect.
    pub fn effect(&self, groups: &Grouping) -> Effect {
        let Means { means, sizes } = self.means(groups, &self.weights);
        let filled = || sizes.iter().copied().filter(|&size| size > 0.0);
        let (count, rows) = (filled().count() as f64, filled().sum::<f64>());
        let unevenness = filled().map(f64::recip).sum::<f64>() - count * count / rows;
        let (mut between, mut variance, mut chance) = (0.0, 0.0, 0.0);
        for (values, means) in self.values.columns().into_iter().zip(means.columns()) {
            let moment = |power| {
                let weighty = values.iter().zip(&self.weights).filter(|(_, it)| **it > 0.0);
                let sum: f64 = weighty.map(|(value, weight)| weight * value.powi(power)).sum();
                sum / self.weights.iter().sum::<f64>()
            };
            let (second, fourth) = (moment(2), moment(4));
            between += means.iter().zip(&sizes).map(|(mean, size)| size * mean * mean).sum::<f64>();
            variance += second;
            chance += 2.0 * (count - 1.0) * (1.0 - count / rows) * second * second
                + (fourth - 3.0 * second * second).max(0.0) * unevenness;
        }
        let excess = between - (count - 1.0) * variance * rows / (rows - 1.0);
        let leverage = rows - filled().map(|size| size * size).sum::<f64>() / rows - (count - 1.0);
        if !(chance > 0.0 && leverage > 0.0 && excess > 0.0) {
            return Effect { surprise: 0.0, ratio: 0.0, rows_per_group: 0.0 };
        }
        let share = (excess / leverage / variance).min(0.999);
        let (surprise, ratio) = (excess / chance.sqrt(), share / (1.0 - share));
        Effect { surprise, ratio, rows_per_group: rows / count }
    }

    /// What is left once an additive model of `columns` is taken away, by backfitting.
    pub(crate) fn without<'a>(
        mut self,
        columns: impl Iterator<Item = &'a Grouping> + Clone,
    ) -> Self {
        for groups in columns.clone().chain(columns) {
            let Means { means, .. } = self.means(groups, &self.weights);
            for (mut row, &group) in self.values.outer_iter_mut().zip(&groups.of_row) {
                row -= &means.row(group as usize);
            }
        }
        self
    }

    /// Each row's values times its `factor` less the mean one. Groups have an effect on this if they
    /// differ in how the targets depend on the factor.
    pub(crate) fn times(&self, factors: impl Iterator<Item = f64>) -> Self {
        let factors =
            Self::centred(Array1::from_iter(factors).insert_axis(Axis(1)), self.weights.clone());
        Self::centred(&self.values * &factors.values, factors.weights)
    }

    /// The share of the targets' variance that is left if each row is predicted from the others that
    /// have its cell. A number that no other row has is predicted from the two next to it, and such
    /// levels count as one.
    pub fn left_by(&self, cells: &[f64], are_numbers: bool) -> f64 {
        let mut counts = HashMap::<u64, usize>::new();
        cells
            .iter()
            .filter(|_| !are_numbers)
            .for_each(|it| *counts.entry(it.to_bits()).or_default() += 1);
        let pooled =
            |&cell: &f64| if counts.get(&cell.to_bits()) == Some(&1) { -1.0 } else { cell };
        let cells = Vec::from_iter(cells.iter().map(pooled));
        let mut rows = Vec::from_iter((0..cells.len()).filter(|&row| self.weights[row] > 0.0));
        rows.sort_by(|&a, &b| cells[a].total_cmp(&cells[b]));
        let is_same = |&a: &usize, &b: &usize| cells[a].total_cmp(&cells[b]).is_eq();
        let runs = Vec::from_iter(rows.chunk_by(is_same));
        let (mut left, mut all) = (0.0, 0.0);
        for values in self.values.columns() {
            let sums = Vec::from_iter(
                runs.iter().map(|it| it.iter().map(|&row| values[row]).sum::<f64>()),
            );
            let mean = |at: usize| runs.get(at).map(|run| sums[at] / run.len() as f64);
            for (at, run) in runs.iter().enumerate() {
                for &row in *run {
                    let predicted = match (run.len(), mean(at.wrapping_sub(1)), mean(at + 1)) {
                        (2.., ..) => (sums[at] - values[row]) / (run.len() - 1) as f64,
                        (_, Some(low), Some(high)) if are_numbers => low.midpoint(high),
                        (_, low, high) => low.or(high).filter(|_| are_numbers).unwrap_or(0.0),
                    };
                    left += (values[row] - predicted).powi(2);
                    all += values[row].powi(2);
                }
            }
        }
        left / all
    }
}

/// For each row, whether it has each of the commonest classes. Of two, only the second counts.
fn indicators(labels: &[usize], weights: &[f64]) -> Array2<f64> {
    let mut totals = vec![0.0; labels.iter().max().map_or(0, |last| last + 1)];
    labels.iter().zip(weights).for_each(|(&label, weight)| totals[label] += weight);
    let mut classes = Vec::from_iter((0..totals.len()).filter(|&class| totals[class] > 0.0));
    classes.sort_by(|&a, &b| totals[b].total_cmp(&totals[a]));
    classes.truncate(MOST_OUTPUTS);
    classes.sort_unstable();
    let classes = if classes.len() == 2 { &classes[1..] } else { &classes };
    let shape = (labels.len(), classes.len());
    Array2::from_shape_fn(shape, |(row, at)| f64::from(labels[row] == classes[at]))
}
