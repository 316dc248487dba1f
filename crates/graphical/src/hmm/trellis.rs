//! Forward-backward and Viterbi.
//!
//! Forward-backward works on probabilities that are rescaled at each step. Where a state becomes so
//! unlikely that it might be lost, the sequence is done again in logarithms.

use learnable_core::prelude::*;
use learnable_linalg::vector::{Arithmetic, vectorised};
use ndarray::{ArrayView1, ArrayView2, Axis, s};

use super::emissions::Likelihoods;
use crate::{best_place, log_add};

/// States are padded to groups of this many, which the compiler keeps in vector registers.
const LANES: usize = 8;
type Group = [f64; LANES];

/// The least probability that the rescaled passes trust.
const SAFE: f64 = 1e-60;
/// Relative likelihoods are raised to this: too little to matter beside [`SAFE`], and enough for
/// a possible state never to round to an impossible one.
const FLOOR: f64 = 1e-140;
/// The least transition whose product with those two is still a number.
const LEAST_TRANSITION: f64 = 1e-100;

#[derive(Clone, Copy)]
pub(super) struct Chain<'a> {
    pub(super) start: ArrayView1<'a, f64>,
    pub(super) transitions: ArrayView2<'a, f64>,
}

pub(super) struct Smoothed {
    /// Times × states.
    pub(super) posteriors: Array2<f64>,
    /// The expected count of each transition.
    pub(super) moves: Array2<f64>,
    pub(super) log_likelihood: f64,
}

/// A table with a column for each state, padded to whole groups.
struct Padded {
    groups: Vec<Group>,
    width: usize,
}

impl Padded {
    fn filled(rows: usize, states: usize, value: f64) -> Self {
        let width = states.div_ceil(LANES);
        Self { groups: vec![[value; LANES]; rows * width], width }
    }

    fn new(table: ArrayView2<'_, f64>, padding: f64) -> Self {
        let mut padded = Self::filled(table.nrows(), table.ncols(), padding);
        for (index, row) in table.outer_iter().enumerate() {
            let cells = padded.row_mut(index).as_flattened_mut();
            cells.iter_mut().zip(row).for_each(|(cell, value)| *cell = *value);
        }
        padded
    }

    #[inline(always)]
    fn row(&self, index: usize) -> &[Group] {
        &self.groups[index * self.width..][..self.width]
    }

    #[inline(always)]
    fn row_mut(&mut self, index: usize) -> &mut [Group] {
        &mut self.groups[index * self.width..][..self.width]
    }

    fn into_array(self, states: usize) -> Array2<f64> {
        let shape = (self.groups.len() / self.width, self.width * LANES);
        let all = Array2::from_shape_vec(shape, self.groups.into_flattened());
        all.expect("the rows are whole").slice_move(s![.., ..states])
    }
}

/// A square matrix stored by groups of columns, for products with a row vector.
struct Columns {
    groups: Vec<Group>,
    states: usize,
}

impl Columns {
    fn new(matrix: ArrayView2<'_, f64>, padding: f64) -> Self {
        let (padded, states) = (&Padded::new(matrix, padding), matrix.nrows());
        let column = |group| (0..states).map(move |row| padded.row(row)[group]);
        Self { groups: (0..padded.width).flat_map(column).collect(), states }
    }

    /// The product `vector` × matrix, where `step(x, entry, sum)` adds a term to a sum.
    #[inline(always)]
    fn apply(
        &self,
        vector: &[Group],
        out: &mut [Group],
        zero: f64,
        step: impl Fn(f64, f64, f64) -> f64,
    ) {
        for (out, column) in out.iter_mut().zip(self.groups.chunks_exact(self.states)) {
            let mut sums = [zero; LANES];
            for (&value, entries) in vector.as_flattened().iter().zip(column) {
                sums = lanes(|lane| step(value, entries[lane], sums[lane]));
            }
            *out = sums;
        }
    }

    #[inline(always)]
    fn multiply(&self, arithmetic: Arithmetic, vector: &[Group], out: &mut [Group]) {
        self.apply(
            vector,
            out,
            0.0,
            #[inline(always)]
            |a, b, sum| arithmetic.mul_add(a, b, sum),
        );
    }
}

#[inline(always)]
fn lanes(value: impl Fn(usize) -> f64) -> Group {
    [value(0), value(1), value(2), value(3), value(4), value(5), value(6), value(7)]
}

/// The rescaled forward pass.
struct Forward {
    /// Each state's probability given the observations so far.
    filtered: Padded,
    /// The relative likelihoods of each kind of observation.
    relative: Padded,
    /// What each step was multiplied by.
    scales: Vec<f64>,
    log_likelihood: f64,
}

impl Chain<'_> {
    pub(super) fn log_likelihood(self, likelihoods: &Likelihoods<'_>) -> f64 {
        self.forward(likelihoods)
            .map_or_else(|| self.log_forward(likelihoods).1, |pass| pass.log_likelihood)
    }

    pub(super) fn smooth(self, likelihoods: &Likelihoods<'_>) -> Result<Smoothed> {
        match self.forward(likelihoods) {
            Some(forward) => Ok(self.backward(forward, &likelihoods.kinds)),
            None => self.log_smooth(likelihoods),
        }
    }

    /// `None` if a probability leaves the safe range.
    fn forward(self, Likelihoods { logs, kinds }: &Likelihoods<'_>) -> Option<Forward> {
        let states = self.start.len();
        let tops = logs.fold_axis(Axis(1), f64::MIN, |top, log| top.max(*log));
        let shifted = logs - &tops.view().insert_axis(Axis(1));
        let relative = shifted.mapv(|log| if log.is_finite() { log.exp().max(FLOOR) } else { 0.0 });
        let relative = Padded::new(relative.view(), 0.0);
        let raised = self.transitions.mapv(|p| if p > 0.0 { p.max(LEAST_TRANSITION) } else { 0.0 });
        let transitions = Columns::new(raised.view(), 0.0);

        let mut predicted = Padded::new(self.start.insert_axis(Axis(0)), 0.0).groups;
        let (mut filtered, mut scales) =
            (Padded::filled(kinds.len(), states, 0.0), vec![0.0; kinds.len()]);
        let (mut log_likelihood, mut product) = (0.0, 1.0);
        vectorised(
            #[inline(always)]
            |arithmetic| {
                for (time, &kind) in kinds.iter().enumerate() {
                    let (now, likelihoods) = (filtered.row_mut(time), relative.row(kind));
                    let total =
                        arithmetic.dot(predicted.as_flattened(), likelihoods.as_flattened());
                    let (scale, mut faint) = (1.0 / total, [0.0; LANES]);
                    for ((now, prior), likelihood) in
                        now.iter_mut().zip(&predicted).zip(likelihoods)
                    {
                        *now = lanes(|lane| prior[lane] * likelihood[lane] * scale);
                        faint = lanes(|lane| {
                            faint[lane] + if prior[lane] < SAFE { prior[lane] } else { 0.0 }
                        });
                    }
                    if total < SAFE || arithmetic.dot(&faint, &[1.0; LANES]) > 0.0 {
                        return None;
                    }
                    transitions.multiply(arithmetic, now, &mut predicted);
                    // One logarithm serves many steps.
                    (scales[time], product) = (scale, product * total);
                    log_likelihood += tops[kind];
                    if product < FLOOR {
                        (log_likelihood, product) = (log_likelihood + product.ln(), 1.0);
                    }
                }
                Some(())
            },
        )?;
        Some(Forward { filtered, relative, scales, log_likelihood: log_likelihood + product.ln() })
    }

    fn backward(self, forward: Forward, kinds: &[usize]) -> Smoothed {
        let Forward { mut filtered, relative, scales, log_likelihood } = forward;
        let (states, reversed) = (self.start.len(), Columns::new(self.transitions.t(), 0.0));
        let mut moves = Padded::filled(states, states, 0.0);
        let [mut future, mut message] = [0; 2].map(|_| Padded::filled(1, states, 1.0).groups);
        vectorised(
            #[inline(always)]
            |arithmetic| {
                for time in (0..kinds.len()).rev() {
                    let parts = filtered.row_mut(time).iter_mut().zip(relative.row(kinds[time]));
                    for ((now, likelihood), (future, message)) in
                        parts.zip(future.iter().zip(&mut message))
                    {
                        // The future of a state that cannot be reached may grow without limit.
                        let future = lanes(|lane| if now[lane] > 0.0 { future[lane] } else { 0.0 });
                        *message = lanes(|lane| future[lane] * likelihood[lane] * scales[time]);
                        *now = lanes(|lane| now[lane] * future[lane]);
                    }
                    let Some(before) = time.checked_sub(1) else { break };
                    reversed.multiply(arithmetic, &message, &mut future);
                    for (column, message) in moves.groups.chunks_exact_mut(states).zip(&message) {
                        let message = *message;
                        for (sums, &from) in
                            column.iter_mut().zip(filtered.row(before).as_flattened())
                        {
                            *sums =
                                lanes(|lane| arithmetic.mul_add(from, message[lane], sums[lane]));
                        }
                    }
                }
            },
        );
        let count =
            |(from, to): (usize, usize)| moves.groups[to / LANES * states + from][to % LANES];
        let moves = Array2::from_shape_fn((states, states), count) * self.transitions;
        Smoothed { posteriors: filtered.into_array(states), moves, log_likelihood }
    }

    /// Each state's log-probability given the observations so far, and the log-likelihood.
    fn log_forward(self, Likelihoods { logs, kinds }: &Likelihoods<'_>) -> (Array2<f64>, f64) {
        let (transitions, mut predicted) = (self.transitions.ln(), self.start.ln());
        let (mut filtered, mut log_likelihood) =
            (Array2::zeros((kinds.len(), predicted.len())), 0.0);
        for (mut now, &kind) in filtered.outer_iter_mut().zip(kinds.iter()) {
            predicted += &logs.row(kind);
            let total = log_sum(predicted.iter().copied());
            log_likelihood += total;
            if log_likelihood == f64::NEG_INFINITY {
                break;
            }
            now.assign(&(&predicted - total));
            predicted = transitions.map_axis(Axis(0), |into| log_dot(now.view(), into));
        }
        (filtered, log_likelihood)
    }

    fn log_smooth(self, likelihoods: &Likelihoods<'_>) -> Result<Smoothed> {
        let (mut posteriors, log_likelihood) = self.log_forward(likelihoods);
        require_possible(log_likelihood)?;
        let (transitions, mut moves) =
            (self.transitions.ln(), Array2::zeros(self.transitions.dim()));
        let mut future = Array1::zeros(self.start.len());
        for (time, &kind) in likelihoods.kinds.iter().enumerate().rev() {
            posteriors
                .row_mut(time)
                .zip_mut_with(&future, |now, ahead: &f64| *now = (*now + ahead).exp());
            let Some(before) = time.checked_sub(1).map(|time| posteriors.row(time)) else { break };
            let message = future + likelihoods.logs.row(kind);
            future = transitions.map_axis(Axis(1), |from| log_dot(message.view(), from));
            let total = log_dot(before, future.view());
            future -= total;
            for ((from, to), count) in moves.indexed_iter_mut() {
                *count += (before[from] + transitions[(from, to)] + message[to] - total).exp();
            }
        }
        Ok(Smoothed { posteriors, moves, log_likelihood })
    }

    pub(super) fn viterbi(
        self,
        Likelihoods { logs, kinds }: &Likelihoods<'_>,
    ) -> Result<(Vec<usize>, f64)> {
        const NEVER: f64 = f64::NEG_INFINITY;
        let (transitions, logs) = (self.transitions.ln(), Padded::new(logs.view(), NEVER));
        let columns = Columns::new(transitions.view(), NEVER);
        let mut arriving = Padded::new(self.start.ln().insert_axis(Axis(0)).view(), NEVER).groups;
        let mut best = Padded::filled(kinds.len(), self.start.len(), 0.0);
        vectorised(
            #[inline(always)]
            |_| {
                for (time, &kind) in kinds.iter().enumerate() {
                    let now = best.row_mut(time);
                    for ((now, arriving), log) in now.iter_mut().zip(&arriving).zip(logs.row(kind))
                    {
                        *now = lanes(|lane| arriving[lane] + log[lane]);
                    }
                    columns.apply(
                        now,
                        &mut arriving,
                        NEVER,
                        |a, b, top| if a + b > top { a + b } else { top },
                    );
                }
            },
        );
        let Some(last) = kinds.len().checked_sub(1) else { return Ok((Vec::new(), 0.0)) };
        let scores = |time| best.row(time).as_flattened();
        let mut path = vec![best_place(scores(last).iter().copied()); kinds.len()];
        for time in (0..last).rev() {
            let into = transitions.column(path[time + 1]);
            path[time] = best_place(scores(time).iter().zip(into).map(|(a, b)| a + b));
        }
        let score = scores(last)[path[last]];
        require_possible(score).map(|()| (path, score))
    }
}

fn log_sum(logs: impl Iterator<Item = f64>) -> f64 {
    logs.fold(f64::NEG_INFINITY, log_add)
}

fn log_dot(a: ArrayView1<'_, f64>, b: ArrayView1<'_, f64>) -> f64 {
    log_sum(a.iter().zip(b).map(|(a, b)| a + b))
}

fn require_possible(log_likelihood: f64) -> Result<()> {
    if log_likelihood.is_finite() {
        return Ok(());
    }
    Err(Error::data("the sequence is impossible: no path of states can emit it"))
}
