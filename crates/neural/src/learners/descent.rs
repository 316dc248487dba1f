//! Steps on mini-batches, shared among threads.
//!
//! A batch is cut into shards whose bounds depend on the sizes alone, and their gradients are added in
//! order. So the number of threads changes nothing.

use std::ops::Range;

use learnable_core::prelude::*;
use learnable_linalg::vector::vectorized;
use rayon::prelude::*;

use super::settings::Training;
use super::task::{Gathered, Task};
use crate::Network;
use crate::float::{Float, add_rows, sized};
use crate::network::{Architecture, Pass, Placed};

/// A shard must have this many multiply-adds for each parameter, to repay a gradient of its own…
const WORK_FOR_A_PARAMETER: usize = 100;
/// …this many in all, to repay waking a thread…
const LEAST_WORK: usize = 1 << 18;
/// …and this many rows, to fill the vector registers of a recurrent layer.
const LEAST_ROWS: usize = 16;
const MOST_SHARDS: usize = 32;
/// The parameters that a thread updates at a time.
const PIECE: usize = 8192;
/// A step may move all of a unit's weights so that their effects add up. Where the sizes of its
/// inputs sum to more than this, it would overshoot, so the layer's steps are shortened in proportion.
const MOST_INFLOW: f64 = 1024.0;
/// The usual size of a hidden unit's output.
const HIDDEN_SIZE: f64 = 0.5;

pub(super) struct Descent<'a, T> {
    architecture: &'a Architecture,
    task: &'a Task<'a>,
    training: &'a Training,
    pub(super) parameters: Vec<T>,
    /// α for a weight and 0 for a bias.
    decays: Vec<T>,
    /// Each layer's parameters, and the factor on its learning rate.
    paces: Vec<(Range<usize>, f64)>,
    means: Vec<T>,
    squares: Vec<T>,
    shards: Vec<Shard<T>>,
    steps: usize,
}

#[derive(Clone, Default)]
struct Shard<T> {
    rows: Gathered<T>,
    pass: Pass<T>,
    gradient: Vec<T>,
    loss: f64,
}

/// Into how many shards a batch is cut: a power of two.
fn shards(architecture: &Architecture, batch_size: usize) -> usize {
    let work = batch_size.saturating_mul(architecture.n_connections());
    let repaid = work / (WORK_FOR_A_PARAMETER * architecture.n_parameters()).max(LEAST_WORK);
    1 << repaid.min(batch_size / LEAST_ROWS).clamp(1, MOST_SHARDS).ilog2()
}

fn paces(architecture: &Architecture, task: &Task<'_>) -> Vec<(Range<usize>, f64)> {
    let of_layer = |(at, placed): (usize, &Placed)| {
        let pace = match placed.sizes.weights.0 as f64 {
            ..=MOST_INFLOW => 1.0,
            n_inputs if at == 0 => MOST_INFLOW / (n_inputs * task.input_size().min(1.0)),
            n_inputs => MOST_INFLOW / (n_inputs * HIDDEN_SIZE),
        };
        (placed.span.clone(), pace.min(1.0))
    };
    architecture.layers.iter().enumerate().map(of_layer).collect()
}

/// Asks whether training fits the memory budget.
pub(super) fn allow(
    architecture: &Architecture,
    batch_size: usize,
    context: &Context,
) -> Result<()> {
    let (shards, rows) = (
        shards(architecture, batch_size),
        architecture.values_per_row().saturating_mul(2 * batch_size),
    );
    let values = rows.saturating_add(
        (shards + 6) * architecture.n_parameters() + shards * architecture.values_per_pass(),
    );
    context.allow_table(
        (values, 1),
        "training this network",
        "use smaller layers or a smaller `batch_size`",
    )
}

impl<'a, T: Float> Descent<'a, T> {
    pub(super) fn new(start: &'a Network, task: &'a Task<'a>, training: &'a Training) -> Self {
        let [mut decays, means, squares] =
            [(); 3].map(|()| vec![T::zero(); start.parameters.len()]);
        for placed in &start.architecture.layers {
            decays[placed.weights()].fill(T::nearest(training.alpha));
        }
        let paces = paces(&start.architecture, task);
        let mut parameters = Vec::with_capacity(start.parameters.len());
        // A wide layer also starts smaller, since few rows never undo most of its random weights.
        for (span, pace) in &paces {
            parameters
                .extend(start.parameters[span.clone()].iter().map(|it| T::nearest(pace * it)));
        }
        let shards = vec![Shard::default(); shards(&start.architecture, training.batch_size)];
        Self {
            architecture: &start.architecture,
            task,
            training,
            parameters,
            decays,
            paces,
            means,
            squares,
            shards,
            steps: 0,
        }
    }

    /// Takes a step on the rows of `batch`, at `pace` times the learning rate. Gives their summed loss
    /// before it.
    pub(super) fn step(&mut self, batch: &[usize], pace: f64) -> f64 {
        let (architecture, task, parameters) = (self.architecture, self.task, &self.parameters);
        let shards = share_out(&mut self.shards, batch, |shard, rows| {
            let (batch, gradient) =
                (task.batch(rows, &mut shard.rows), sized(&mut shard.gradient, parameters.len()));
            shard.pass.differentiate(architecture, parameters, task.loss(), &batch, gradient)
        });
        let loss = shards.iter().map(|shard| shard.loss).sum();

        self.steps += 1;
        let (first, others) = shards.split_first_mut().expect("a batch has a row");
        let (optimizer, share) = (self.training.optimizer(), T::nearest(1.0 / batch.len() as f64));
        let pieces = (
            first.gradient.par_chunks_mut(PIECE),
            self.parameters.par_chunks_mut(PIECE),
            self.means.par_chunks_mut(PIECE),
            self.squares.par_chunks_mut(PIECE),
            self.decays.par_chunks(PIECE),
        );
        pieces.into_par_iter().enumerate().for_each(
            |(piece, (gradient, parameters, means, squares, decays))| {
                for other in &*others {
                    add_rows(gradient, &other.gradient[piece * PIECE..][..parameters.len()]);
                }
                vectorized(
                    #[inline(always)]
                    |_| {
                        for (slope, (&decay, &weight)) in
                            gradient.iter_mut().zip(decays.iter().zip(&*parameters))
                        {
                            *slope = share * (*slope + decay * weight);
                        }
                    },
                );
                let within = |at: usize| at.saturating_sub(piece * PIECE).min(gradient.len());
                for (span, own_pace) in &self.paces {
                    let part = within(span.start)..within(span.end);
                    if !part.is_empty() {
                        let slots = [&mut *parameters, &mut *means, &mut *squares];
                        let slots = slots.map(|slots| &mut slots[part.clone()]);
                        optimizer.step(self.steps, pace * own_pace, &gradient[part], slots);
                    }
                }
            },
        );
        loss
    }

    /// The mean loss of `rows`, without learning from them.
    pub(super) fn mean_loss(&mut self, rows: &[usize]) -> f64 {
        let (architecture, task, parameters) = (self.architecture, self.task, &self.parameters);
        let of_batch = |batch| -> f64 {
            let shards = share_out(&mut self.shards, batch, |shard, rows| {
                shard.pass.error(
                    architecture,
                    parameters,
                    task.loss(),
                    &task.batch(rows, &mut shard.rows),
                )
            });
            shards.iter().map(|shard| shard.loss).sum()
        };
        rows.chunks(self.training.batch_size).map(of_batch).sum::<f64>() / rows.len() as f64
    }
}

/// Sets the loss of as many shards as `batch` fills, and gives those.
fn share_out<'a, T: Float>(
    shards: &'a mut [Shard<T>],
    batch: &[usize],
    loss: impl Fn(&mut Shard<T>, &[usize]) -> f64 + Sync,
) -> &'a mut [Shard<T>] {
    let parts = batch.par_chunks(batch.len().div_ceil(shards.len()));
    let used = &mut shards[..parts.len()];
    used.par_iter_mut().zip(parts).for_each(|(shard, rows)| shard.loss = loss(shard, rows));
    used
}
