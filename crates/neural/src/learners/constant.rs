//! The best constant answer, which no trained network may do worse than.

use learnable_core::best_classes;
use learnable_core::log_sum_exp;
use learnable_core::prelude::*;

use super::task::{Goals, Task};
use crate::Network;

/// Outputs are drawn toward the constant by this factor, up to so many times, and then all the way.
const SHRINK: f64 = 0.8;
const MOST_SHRINKS: i32 = 24;

/// The outputs that suit the rows best if their features are ignored.
pub(super) struct Constant<'a> {
    task: &'a Task<'a>,
    outputs: Array1<f64>,
    pub(super) loss: f64,
}

/// Weighted means over the rows.
#[derive(Clone, Copy, Default)]
struct Misfit {
    loss: f64,
    error_rate: f64,
}

impl<'a> Constant<'a> {
    /// An autoencoder has none, since its goals are its features.
    pub(super) fn of(task: &'a Task<'a>) -> Option<Self> {
        let (outputs, loss) = match &task.goals {
            Goals::Inputs => return None,
            // The numbers are standardised.
            Goals::Numbers(numbers) => {
                let squares = numbers.iter().enumerate().map(|(row, y)| task.share(row) * y * y);
                (array![0.0], 0.5 * squares.sum::<f64>())
            }
            Goals::Classes(labels, n_classes) => {
                let mut shares = Array1::from_elem(*n_classes, f64::MIN_POSITIVE);
                labels.iter().enumerate().for_each(|(row, &it)| shares[it] += task.share(row));
                (shares.ln(), -shares.dot(&shares.ln()))
            }
        };
        Some(Self { task, outputs, loss })
    }

    /// If `network` has more loss or more mistakes than the constant, draws its outputs toward that
    /// until it has neither. Gives the loss that it had.
    pub(super) fn bound(&self, network: &mut Network) -> Result<f64> {
        let top = network.layers().len() - 1;
        let outputs = network.activity_of_rows(top, self.task.features, self.task.scale, &[])?;
        let departures = outputs - &self.outputs;
        let with = |kept: f64| (kept, self.misfit(&(&departures * kept + &self.outputs)));
        let ((_, own), constant) = (with(1.0), with(0.0));
        let is_no_worse =
            |it: Misfit| it.loss <= constant.1.loss && it.error_rate <= constant.1.error_rate;
        if !is_no_worse(own) {
            let trials = (1..=MOST_SHRINKS).map(|times| with(SHRINK.powi(times)));
            let (kept, _) = trials
                .filter(|trial| is_no_worse(trial.1))
                .min_by(|a, b| a.1.loss.total_cmp(&b.1.loss))
                .unwrap_or(constant);
            // The top layer is linear.
            network.weights_mut(top).mapv_inplace(|weight| kept * weight);
            for (bias, level) in network.biases_mut(top).iter_mut().zip(&self.outputs) {
                *bias = level + kept * (*bias - level);
            }
        }
        Ok(own.loss)
    }

    fn misfit(&self, outputs: &Array2<f64>) -> Misfit {
        let (mut sum, winners) = (Misfit::default(), best_classes(outputs.view()));
        for (row, z) in outputs.outer_iter().enumerate() {
            let share = self.task.share(row);
            match &self.task.goals {
                Goals::Numbers(numbers) => sum.loss += share * 0.5 * (z[0] - numbers[row]).powi(2),
                Goals::Classes(labels, _) => {
                    sum.loss += share * (log_sum_exp(z.iter().copied()) - z[labels[row]]);
                    sum.error_rate += share * f64::from(winners[row] != labels[row]);
                }
                Goals::Inputs => {}
            }
        }
        sum
    }
}
