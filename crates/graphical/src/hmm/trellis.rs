//! Forward-backward and Viterbi.
//!
//! Forward-backward works on probabilities that are rescaled at each step. A state's may then round
//! to 0, which matters only if later observations favour it by a vast factor. The backward pass
//! sees that, and the sequence is then done again in logarithms.

use learnable_core::log_sum_exp;
use learnable_core::prelude::*;
use learnable_linalg::vector::{self, Arithmetic, Eight, vectorized};
use ndarray::{ArrayView1, ArrayView2, Axis, s};

use super::emissions::Likelihoods;
use crate::best_place;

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

/// Groups that each fill one cache line, for what is read and written at every step.
struct Aligned(vector::Padded);

impl Aligned {
    fn new(groups: impl IntoIterator<Item = Eight>) -> Self {
        Self(vector::Padded::new(groups.into_iter().flatten(), 0.0))
    }

    fn groups(&mut self) -> &mut [Eight] {
        self.0.as_chunks_mut().0
    }

    /// A square matrix by groups of columns, with its rows padded like its columns.
    fn columns(matrix: ArrayView2<'_, f64>, padding: f64) -> Self {
        let size = matrix.nrows().next_multiple_of(LANES);
        let group = |first: usize, row: usize| {
            std::array::from_fn(|lane| *matrix.get((row, first + lane)).unwrap_or(&padding))
        };
        Self::new((0..size).step_by(LANES).flat_map(|at| (0..size).map(move |row| group(at, row))))
    }
}

/// The product `vector` × [`Aligned::columns`]. `step(x, entry, sum)` adds a term to a sum, and
/// `merge` adds two sums.
#[inline(always)]
fn apply(
    (vector, columns, out): (&[Eight], &[Eight], &mut [Eight]),
    zero: f64,
    step: impl Fn(Eight, Eight, Eight) -> Eight,
    merge: impl Fn(Eight, Eight) -> Eight,
) {
    let mut blocks = columns.as_chunks::<LANES>().0;
    for out in out {
        // Each time waits for the one before, so the sum is split into chains that do not wait.
        let mut sums = [[zero; LANES]; 4];
        for (values, entries) in vector.iter().zip(blocks) {
            for at in 0..LANES {
                sums[at % 4] = step([values[at]; LANES], entries[at], sums[at % 4]);
            }
        }
        blocks = &blocks[vector.len()..];
        *out = merge(merge(sums[0], sums[1]), merge(sums[2], sums[3]));
    }
}

#[inline(always)]
fn multiply(arithmetic: Arithmetic, vector: &[Eight], columns: &[Eight], out: &mut [Eight]) {
    apply(
        (vector, columns, out),
        0.0,
        #[inline(always)]
        |a, b, sum| arithmetic.mul_add(a, b, sum),
        #[inline(always)]
        |a, b| arithmetic.sum(a, b),
    );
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
        let mut transitions = Aligned::columns(self.transitions, 0.0);
        let start = Padded::new(self.start.insert_axis(Axis(0)), 0.0).groups;
        let [mut predicted, mut joint] = [0; 2].map(|_| Aligned::new(start.iter().copied()));
        let (transitions, predicted, joint) =
            (transitions.groups(), predicted.groups(), joint.groups());
        let (mut filtered, mut scales) =
            (Padded::filled(kinds.len(), states, 0.0), vec![0.0; kinds.len()]);
        let (mut log_likelihood, mut product) = (0.0, 1.0);
        vectorized(
            #[inline(always)]
            |arithmetic| {
                for (time, &kind) in kinds.iter().enumerate() {
                    let mut totals = [0.0; LANES];
                    for ((joint, prior), likelihood) in
                        joint.iter_mut().zip(&*predicted).zip(relative.row(kind))
                    {
                        *joint = arithmetic.product(*prior, *likelihood);
                        totals = arithmetic.sum(totals, *joint);
                    }
                    let total = arithmetic.total(totals);
                    if total < LEAST_STEP {
                        return None;
                    }
                    // Scaling last lets the product run while the division does.
                    let scale = 1.0 / total;
                    multiply(arithmetic, joint, transitions, predicted);
                    for ((now, joint), next) in
                        filtered.row_mut(time).iter_mut().zip(&*joint).zip(&mut *predicted)
                    {
                        *now = arithmetic.product(*joint, [scale; LANES]);
                        *next = arithmetic.product(*next, [scale; LANES]);
                    }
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
        let (states, width) = (self.start.len(), filtered.width);
        let mut reversed = Aligned::columns(self.transitions.t(), 0.0);
        let mut moves = Aligned::new(vec![[0.0; LANES]; width * width * LANES]);
        let [mut future, mut message] = [0; 2].map(|_| Aligned::new(vec![[1.0; LANES]; width]));
        let [reversed, moves, future, message] =
            [&mut reversed, &mut moves, &mut future, &mut message].map(Aligned::groups);
        let mut favour = [0.0; LANES];
        vectorized(
            #[inline(always)]
            |arithmetic| {
                for time in (0..kinds.len()).rev() {
                    let parts = filtered.row_mut(time).iter_mut().zip(relative.row(kinds[time]));
                    for ((now, likelihood), (future, message)) in
                        parts.zip(future.iter().zip(&mut *message))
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
                    multiply(arithmetic, message, reversed, future);
                    let mut blocks = moves.as_chunks_mut::<LANES>().0.iter_mut();
                    for &message in &*message {
                        for (&from, sums) in filtered.row(before).iter().zip(&mut blocks) {
                            for (sums, from) in sums.iter_mut().zip(from) {
                                *sums = arithmetic.mul_add([from; LANES], message, *sums);
                            }
                        }
                    }
                }
            },
        );
        let count =
            |(from, to): (usize, usize)| moves[to / LANES * width * LANES + from][to % LANES];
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
            let total = log_sum_exp(predicted.iter().copied());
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
        let mut columns = Aligned::columns(transitions.view(), NEVER);
        let columns = columns.groups();
        let mut arriving = Padded::new(self.start.ln().insert_axis(Axis(0)).view(), NEVER).groups;
        let mut best = Padded::filled(kinds.len(), self.start.len(), 0.0);
        vectorized(
            #[inline(always)]
            |arithmetic| {
                for (time, &kind) in kinds.iter().enumerate() {
                    let now = best.row_mut(time);
                    for ((now, arriving), log) in now.iter_mut().zip(&arriving).zip(logs.row(kind))
                    {
                        *now = arithmetic.sum(*arriving, *log);
                    }
                    apply(
                        (now, columns, &mut arriving),
                        NEVER,
                        #[inline(always)]
                        |a, b, top| arithmetic.larger(arithmetic.sum(a, b), top),
                        #[inline(always)]
                        |a, b| arithmetic.larger(a, b),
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

fn log_dot(a: ArrayView1<'_, f64>, b: ArrayView1<'_, f64>) -> f64 {
    log_sum_exp(a.iter().zip(b).map(|(a, b)| a + b))
}

fn require_possible(log_likelihood: f64) -> Result<()> {
    if log_likelihood.is_finite() {
        return Ok(());
    }
    Err(Error::data("the sequence is impossible: no path of states can emit it"))
}
