//! The epochs, and when to end them.

use learnable_core::prelude::*;
use learnable_core::rand::seq::SliceRandom;

use super::descent::{self, Descent};
use super::models::Record;
use super::settings::{Schedule, Training};
use super::task::Task;
use crate::float::Float;
use crate::network::Plan;
use crate::{Activation, Layer, Network, Shape, Start, TrainedNetwork};

/// An epoch has diverged if its loss is this many times both 1 and that of the random start.
const BLOWN_UP: f64 = 100.0;

/// The shape of the input, and the layers below the linear output units.
pub(super) type Body = (Shape, Vec<Layer>);

impl Training {
    pub(super) fn run(
        mut self,
        (input, hidden): Body,
        task: &Task<'_>,
        context: &Context,
    ) -> Result<TrainedNetwork> {
        let plan = Plan::new(
            input,
            hidden.into_iter().chain([Layer::dense(task.n_outputs(), Activation::Identity)]),
        )?;
        plan.require_slopes()?;
        self.batch_size = self.batch_size.min(task.train.len());
        descent::allow(&plan, self.batch_size, context)?;
        let start =
            Network::zeros(plan).randomized(Start::scaled(), &context.named_child("start"))?;
        // From inside the pool, handing out a step's shards costs a microsecond and not dozens.
        let (parameters, record) = rayon::scope(|_| match task.is_narrow {
            true => self.descend::<f32>(&start, task, context),
            false => self.descend::<f64>(&start, task, context),
        })?;
        Ok(TrainedNetwork {
            network: start.with_parameters(parameters)?,
            scale: task.scale,
            record,
            columns: task.columns.clone(),
        })
    }

    fn descend<T: Float>(
        &self,
        start: &Network,
        task: &Task<'_>,
        context: &Context,
    ) -> Result<(Vec<f64>, Record)> {
        let mut descent = Descent::<T>::new(start, task, self);
        let (mut order, mut random, mut first_loss) = (task.train.clone(), context.random(), None);
        let mut record =
            Record { converged: self.schedule == Schedule::Linear, ..Record::default() };
        let mut progress = Progress { least: f64::INFINITY, idle: 0 };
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
            context.report("epochs", epoch + 1, Some(self.epochs))?;

            if self.early_stopping {
                loss = descent.mean_loss(&task.held_out);
                record.validation_losses.push(loss);
                if loss < progress.least || best.is_empty() {
                    best.clone_from(&descent.parameters);
                }
            }
            let may_stop =
                self.early_stopping || (self.schedule == Schedule::Constant && self.tol > 0.0);
            if progress.idle_epochs(loss, self.tol) >= self.n_iter_no_change && may_stop {
                record.converged = true;
                break;
            }
        }
        let kept = if self.early_stopping { best } else { descent.parameters };
        Ok((kept.into_iter().map(Into::into).collect(), record))
    }
}

struct Progress {
    least: f64,
    idle: usize,
}

impl Progress {
    /// How many epochs in a row, with this one, have not lowered the least loss by more than `tol`.
    fn idle_epochs(&mut self, loss: f64, tol: f64) -> usize {
        self.idle = if loss < self.least - tol { 0 } else { self.idle + 1 };
        self.least = self.least.min(loss);
        self.idle
    }
}
