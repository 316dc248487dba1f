//! Forward-backward and Viterbi.
//!
//! Forward-backward works on probabilities that are rescaled at each step. A state's may then round
//! to 0, which matters only if later observations favour it by a vast factor. The backward pass
//! sees that, and the sequence is then done again in logarithms.

use learnable_core::prelude::*;
use learnable_linalg::vector::{Arithmetic, Eight, vectorised};
use ndarray::{ArrayView1, ArrayView2, Axis, s};

use super::emissions::Likelihoods;
use crate::{best_place, log_add};

/// States are padded to groups of this many.
const LANES: usize = 8;

/// The least relative likelihood of a step that the rescaled passes take.
const LEAST_STEP: f64 = 1e-60;
/// Relative likelihoods are raised to this, so that the backward pass sees every possible path.
const FLOOR: f64 = 1e-250;
/// A step errs by at most `FLOOR / LEAST_STEP`, which this factor leaves far below rounding.
const MOST_FAVOUR: f64 = 1e150;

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
    groups: Vec<Eight>,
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
    fn row(&self, index: usize) -> &[Eight] {
        &self.groups[index * self.width..][..self.width]
    }

    #[inline(always)]
    fn row_mut(&mut self, index: usize) -> &mut [Eight] {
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
    groups: Vec<Eight>,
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
        vector: &[Eight],
        out: &mut [Eight],
        zero: f64,
        step: impl Fn(Eight, Eight, Eight) -> Eight,
    ) {
        for (out, column) in out.iter_mut().zip(self.groups.chunks_exact(self.states)) {
            let mut sums = [zero; LANES];
            for (&value, &entries) in vector.as_flattened().iter().zip(column) {
                sums = step([value; LANES], entries, sums);
            }
            *out = sums;
        }
    }

    #[inline(always)]
    fn multiply(&self, arithmetic: Arithmetic, vector: &[Eight], out: &mut [Eight]) {
        self.apply(
            vector,
            out,
            0.0,
            #[inline(always)]
            |a, b, sum| arithmetic.mul_add(a, b, sum),
        );
    }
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
        self.rescaled(likelihoods)
            .map_or_else(|| self.log_forward(likelihoods).1, |pass| pass.log_likelihood)
    }

    pub(super) fn smooth(self, likelihoods: &Likelihoods<'_>) -> Result<Smoothed> {
        self.rescaled(likelihoods).map_or_else(|| self.log_smooth(likelihoods), Ok)
    }

    /// `None` if rescaled probabilities cannot be trusted with this sequence.
    fn rescaled(self, likelihoods: &Likelihoods<'_>) -> Option<Smoothed> {
        self.backward(self.forward(likelihoods)?, &likelihoods.kinds)
    }

    fn forward(self, Likelihoods { logs, kinds }: &Likelihoods<'_>) -> Option<Forward> {
        let states = self.start.len();
        let tops = logs.fold_axis(Axis(1), f64::MIN, |top, log| top.max(*log));
        let shifted = logs - &tops.view().insert_axis(Axis(1));
        let relative = shifted.mapv(|log| if log.is_finite() { log.exp().max(FLOOR) } else { 0.0 });
        let relative = Padded::new(relative.view(), 0.0);
        let transitions = Columns::new(self.transitions, 0.0);

        let mut predicted = Padded::new(self.start.insert_axis(Axis(0)), 0.0).groups;
        let (mut filtered, mut scales) =
            (Padded::filled(kinds.len(), states, 0.0), vec![0.0; kinds.len()]);
        let (mut log_likelihood, mut product) = (0.0, 1.0);
        vectorised(
            #[inline(always)]
            |arithmetic| {
                for (time, &kind) in kinds.iter().enumerate() {
                    let (now, likelihoods) = (filtered.row_mut(time), relative.row(kind));
                    let total = arithmetic.dot(&predicted, likelihoods);
                    if total < LEAST_STEP {
                        return None;
                    }
                    let scale = 1.0 / total;
                    for ((now, prior), likelihood) in
                        now.iter_mut().zip(&predicted).zip(likelihoods)
                    {
                        *now = arithmetic
                            .product(arithmetic.product(*prior, *likelihood), [scale; LANES]);
                    }
                    transitions.multiply(arithmetic, now, &mut predicted);
                    // One logarithm serves many steps.
                    (scales[time], product) = (scale, product * total);
                    log_likelihood += tops[kind];
                    if product < LEAST_STEP {
                        (log_likelihood, product) = (log_likelihood + product.ln(), 1.0);
                    }
                }
                Some(())
            },
        )?;
        Some(Forward { filtered, relative, scales, log_likelihood: log_likelihood + product.ln() })
    }

    fn backward(self, forward: Forward, kinds: &[usize]) -> Option<Smoothed> {
        let Forward { mut filtered, relative, scales, log_likelihood } = forward;
        let (states, reversed) = (self.start.len(), Columns::new(self.transitions.t(), 0.0));
        let mut moves = Padded::filled(states, states, 0.0);
        let mut favour = [0.0; LANES];
        let [mut future, mut message] = [0; 2].map(|_| Padded::filled(1, states, 1.0).groups);
        vectorised(
            #[inline(always)]
            |arithmetic| {
                for time in (0..kinds.len()).rev() {
                    let parts = filtered.row_mut(time).iter_mut().zip(relative.row(kinds[time]));
                    for ((now, likelihood), (future, message)) in
                        parts.zip(future.iter().zip(&mut message))
                    {
                        let future = *future;
                        favour = arithmetic.sum(favour, future);
                        *message = arithmetic.product(
                            future,
                            arithmetic.product(*likelihood, [scales[time]; LANES]),
                        );
                        *now = arithmetic.product(*now, future);
                    }
                    let Some(before) = time.checked_sub(1) else { break };
                    reversed.multiply(arithmetic, &message, &mut future);
                    for (column, message) in moves.groups.chunks_exact_mut(states).zip(&message) {
                        let message = *message;
                        for (sums, &from) in
                            column.iter_mut().zip(filtered.row(before).as_flattened())
                        {
                            *sums = arithmetic.mul_add([from; LANES], message, *sums);
                        }
                    }
                }
            },
        );
        let count =
            |(from, to): (usize, usize)| moves.groups[to / LANES * states + from][to % LANES];
        let moves = Array2::from_shape_fn((states, states), count) * self.transitions;
        let is_sound = favour.iter().all(|&sum| sum < MOST_FAVOUR);
        is_sound.then(|| Smoothed {
            posteriors: filtered.into_array(states),
            moves,
            log_likelihood,
        })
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
            |arithmetic| {
                for (time, &kind) in kinds.iter().enumerate() {
                    let now = best.row_mut(time);
                    for ((now, arriving), log) in now.iter_mut().zip(&arriving).zip(logs.row(kind))
                    {
                        *now = arithmetic.sum(*arriving, *log);
                    }
                    columns.apply(
                        now,
                        &mut arriving,
                        NEVER,
                        #[inline(always)]
                        |a, b, top| arithmetic.larger(arithmetic.sum(a, b), top),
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
