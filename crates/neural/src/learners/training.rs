//! The epochs, and when to end them.

use learnable_core::ColumnNames;
use learnable_core::prelude::*;
use learnable_core::rand::seq::SliceRandom;

use super::constant::Constant;
use super::descent::{self, Descent};
use super::models::Record;
use super::settings::{Schedule, Training};
use super::task::Task;
use crate::float::Float;
use crate::layer::Kind;
use crate::network::Architecture;
use crate::{Activation, Layer, Network, Shape, Start, TrainedNetwork};

/// An epoch has diverged if its loss is this many times both 1 and that of the random start.
const BLOWN_UP: f64 = 100.0;
/// The share of an untrained network's loss by which an epoch's may vary and yet be settled.
const JITTER: f64 = 0.01;
/// Under a falling learning rate, a network that is still learning at full speed gains a quarter of
/// its progress in the second half of the epochs. One that gains less than this share has settled.
const LATE_PROGRESS: f64 = 0.1;
/// With more rows than this, whose loss is far below the constant's, a pass to make sure is spared.
const MANY_ROWS: usize = 10_000;
const FAR_BELOW: f64 = 0.1;

/// The shape of the input, and the layers below the linear output units.
pub(super) type Body = (Shape, Vec<Layer>);

impl Training {
    pub(super) fn run(
        mut self,
        (input, hidden): Body,
        task: &Task<'_>,
        context: &Context,
    ) -> Result<TrainedNetwork> {
        let architecture = Architecture::new(
            input,
            hidden.into_iter().chain([Layer::dense(task.n_outputs(), Activation::Identity)]),
        )?;
        architecture.require_slopes()?;
        self.batch_size = self.batch_size.min(task.train.len());
        descent::allow(&architecture, self.batch_size, context)?;
        let start = Network::zeros(architecture)
            .randomized(Start::scaled(), &context.named_child("start"))?;
        let constant = Constant::of(task);
        let ceiling = constant.as_ref().map(|constant| constant.loss);
        // From inside the pool, handing out a step's shards costs a microsecond and not dozens.
        let (parameters, mut record) = rayon::scope(|_| match task.is_narrow {
            true => self.descend::<f32>(&start, task, ceiling, context),
            false => self.descend::<f64>(&start, task, ceiling, context),
        })?;
        let mut network = start.with_parameters(parameters)?;
        let last = record.losses[record.losses.len() - 1];
        let is_in_doubt =
            |it: &Constant<'_>| task.train.len() <= MANY_ROWS || last > FAR_BELOW * it.loss;
        if let Some(constant) = constant.filter(is_in_doubt) {
            let loss = constant.bound(&mut network)?;
            // Early stopping may rightly go back to an epoch that had learned nothing yet.
            record.converged &=
                self.early_stopping || self.is_within(loss, constant.loss, constant.loss);
            // For a constant target, the constant is exact.
            record.converged |= constant.loss == 0.0;
        }
        // Shared weights carry what they learn to other places of an image or a sequence. But a
        // table's constant column has no scale, so any other value there could be of any size.
        let is_shared = !matches!(network.architecture.layers[0].layer.0, Kind::Dense(_));
        let carries = is_shared && task.features.schema().is_none();
        let ignored = if carries { Vec::new() } else { task.silent_inputs() };
        let columns = ColumnNames::of(task.features);
        Ok(TrainedNetwork { network, scale: task.scale, record, columns, ignored })
    }

    /// Whether `loss` is as low as `goal`, but for the jitter of a network whose loss began at `untrained`.
    fn is_within(&self, loss: f64, goal: f64, untrained: f64) -> bool {
        loss <= goal + JITTER * untrained + self.tol
    }

    /// `ceiling` is the loss of the best constant.
    fn descend<T: Float>(
        &self,
        start: &Network,
        task: &Task<'_>,
        ceiling: Option<f64>,
        context: &Context,
    ) -> Result<(Vec<f64>, Record)> {
        let mut descent = Descent::<T>::new(start, task, self);
        let (mut order, mut random, mut first_loss) = (task.train.clone(), context.random(), None);
        let mut record = Record::default();
        let mut patience = Patience { least: f64::INFINITY, idle: 0 };
        let mut best = Vec::new();

        for epoch in 0..self.epochs {
            order.shuffle(&mut random);
            let (n_batches, mut loss) = (order.len().div_ceil(self.batch_size), 0.0);
            for (number, batch) in order.chunks(self.batch_size).enumerate() {
                let elapsed =
                    (epoch as f64 + number as f64 / n_batches as f64) / self.epochs as f64;
                let pace = if self.schedule == Schedule::Linear { 1.0 - elapsed } else { 1.0 };
                loss += descent.step(batch, pace) / order.len() as f64;
            }
            // A batch's loss is from before its step, so the last step of all needs a look of its own.
            let last = descent.mean_loss(&order[..self.batch_size]);
            let mut is_sound = |loss: f64| {
                let untrained = || Descent::<T>::new(start, task, self).mean_loss(&task.train);
                loss < BLOWN_UP || loss < BLOWN_UP * *first_loss.get_or_insert_with(untrained)
            };
            let share = self.batch_size as f64 / order.len() as f64;
            if !(is_sound(loss)
                && is_sound(last * share)
                && descent.parameters.iter().all(|w| w.is_finite()))
            {
                return Err(self.optimizer().diverged(&format!("in epoch {}", epoch + 1)));
            }
            record.losses.push(loss);
            context.report_loss("epochs", epoch + 1, Some(self.epochs), loss)?;

            if self.early_stopping {
                loss = descent.mean_loss(&task.held_out);
                record.validation_losses.push(loss);
                if loss < patience.least || best.is_empty() {
                    best.clone_from(&descent.parameters);
                }
            }
            let is_idle = patience.idle_epochs(loss, self.tol) >= self.n_iter_no_change;
            // A loss that has overshot sets no record for a while either, but is far from settled.
            let untrained = ceiling.unwrap_or(record.losses[0]);
            let has_reached = |goal: f64| self.is_within(record.losses[epoch], goal, untrained);
            record.converged = match self.schedule {
                _ if self.early_stopping && is_idle && has_reached(untrained) => true,
                Schedule::Constant if self.early_stopping || self.tol == 0.0 => false,
                Schedule::Constant => is_idle && has_reached(patience.least.min(untrained)),
                Schedule::Linear => {
                    let late = record.losses[epoch / 2] - record.losses[epoch];
                    let whole = untrained.max(record.losses[0]) - record.losses[epoch];
                    epoch > 0
                        && epoch + 1 == self.epochs
                        && late <= LATE_PROGRESS * whole + self.tol
                }
            };
            if record.converged {
                break;
            }
        }
        let kept = if self.early_stopping { best } else { descent.parameters };
        Ok((kept.into_iter().map(Into::into).collect(), record))
    }
}

struct Patience {
    least: f64,
    idle: usize,
}

impl Patience {
    /// How many epochs in a row, with this one, have not lowered the least loss by more than `tol`.
    fn idle_epochs(&mut self, loss: f64, tol: f64) -> usize {
        self.idle = if loss < self.least - tol { 0 } else { self.idle + 1 };
        self.least = self.least.min(loss);
        self.idle
    }
}
