//! The rows to train on, as batches of inputs and targets.

use learnable_core::prelude::*;
use learnable_core::{Rows, Splitter, Storage};
use rayon::prelude::*;

use super::settings::Training;
use crate::Loss;
use crate::float::{Float, zeroed};
use crate::network::{Batch, gather};

/// Rows in one part of a parallel sum.
const PART: usize = 1024;

/// What the outputs should be, for every row of the sample.
pub(super) enum Goals {
    /// The output that should win, and the number of outputs.
    Classes(Vec<usize>, usize),
    Numbers(Vec<f64>),
    Inputs,
}

pub(super) struct Task<'a> {
    rows: Rows<'a>,
    pub(super) features: &'a Features,
    pub(super) goals: Goals,
    /// With mean 1, so that the learning rate means the same as without them.
    weights: Option<Vec<f64>>,
    pub(super) is_narrow: bool,
    pub(super) scale: f64,
    pub(super) train: Vec<usize>,
    pub(super) held_out: Vec<usize>,
}

/// The storage behind a [`Batch`].
#[derive(Clone, Default)]
pub(super) struct Gathered<T> {
    inputs: Vec<T>,
    targets: Vec<T>,
    weights: Vec<f64>,
}

/// Each row's weight over their mean.
pub(super) fn relative_weights<T>(sample: &Sample<T>) -> Option<Vec<f64>> {
    let weights = sample.weights()?;
    let mean: f64 = weights.iter().map(|weight| weight / weights.len() as f64).sum();
    Some(weights.iter().map(|weight| weight / mean).collect())
}

impl<'a> Task<'a> {
    /// `sample` has no row of weight 0.
    pub(super) fn new<T>(
        sample: &'a Sample<T>,
        goals: Goals,
        splitter: impl FnOnce(&Sample<T>) -> Splitter,
        training: &Training,
        context: &Context,
    ) -> Result<Self> {
        let (train, held_out) = if training.early_stopping {
            let share = training.validation_fraction;
            let split = splitter(sample)
                .hold_out(share, &context.named_child("held out"))
                .map_err(|cause| {
                    Error::data(format!(
                        "{cause}; change `validation_fraction`, or turn `early_stopping` off"
                    ))
                })?;
            (split.train().to_vec(), split.test().to_vec())
        } else {
            ((0..sample.n_rows()).collect(), Vec::new())
        };
        let (rows, is_narrow) =
            (sample.features().rows()?, sample.features().storage() == Storage::F32);
        let scale = if training.rescale { unit_scale(rows, &train) } else { 1.0 };
        Ok(Self {
            rows,
            features: sample.features(),
            goals,
            weights: relative_weights(sample),
            is_narrow,
            scale,
            train,
            held_out,
        })
    }

    /// The share of all weight that `row` has.
    pub(super) fn share(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row]) / self.rows.n_rows() as f64
    }

    /// The mean absolute value of an input, over a few rows from all parts of the sample.
    pub(super) fn input_size(&self) -> f64 {
        let chosen = self.train.iter().step_by(self.train.len().div_ceil(PART));
        let values = chosen.clone().flat_map(|&row| self.rows.row(row).entries());
        let sum: f64 = values.map(|(_, value)| value.abs()).sum();
        self.scale * sum / (chosen.len() as f64 * self.rows.n_features() as f64)
    }

    /// The inputs that are 0 in every row to train on, as a centred constant column is.
    pub(super) fn silent_inputs(&self) -> Vec<usize> {
        let mut silent = Vec::from_iter(0..self.rows.n_features());
        let mut is_heard = vec![false; silent.len()];
        for part in self.train.chunks(PART) {
            let values = part.iter().flat_map(|&row| self.rows.row(row).entries());
            values.for_each(|(column, value)| is_heard[column] |= value != 0.0);
            silent.retain(|&column| !is_heard[column]);
            if silent.is_empty() {
                break;
            }
        }
        silent
    }

    pub(super) fn loss(&self) -> Loss {
        if matches!(self.goals, Goals::Classes(..)) { Loss::Softmax } else { Loss::Squared }
    }

    pub(super) fn n_outputs(&self) -> usize {
        match self.goals {
            Goals::Classes(_, n_outputs) => n_outputs,
            Goals::Numbers(_) => 1,
            Goals::Inputs => self.rows.n_features(),
        }
    }

    pub(super) fn batch<'b, T: Float>(
        &self,
        chosen: &[usize],
        scratch: &'b mut Gathered<T>,
    ) -> Batch<'b, T> {
        gather(self.rows, chosen.iter().copied(), self.scale, &mut scratch.inputs);
        match &self.goals {
            Goals::Classes(labels, width) => {
                let slots =
                    zeroed(&mut scratch.targets, chosen.len() * width).chunks_exact_mut(*width);
                slots.zip(chosen).for_each(|(slot, &row)| slot[labels[row]] = T::one());
            }
            Goals::Numbers(numbers) => {
                scratch.targets.clear();
                scratch.targets.extend(chosen.iter().map(|&row| T::nearest(numbers[row])));
            }
            Goals::Inputs => scratch.targets.clone_from(&scratch.inputs),
        }
        let weights = self.weights.as_ref().map(|weights| {
            scratch.weights.clear();
            scratch.weights.extend(chosen.iter().map(|&row| weights[row]));
            &scratch.weights[..]
        });
        Batch { inputs: &scratch.inputs, targets: &scratch.targets, weights }
    }
}

/// The power of two that brings the root mean square of the non-zero values nearest to 1. Multiplying
/// by it is exact.
fn unit_scale(rows: Rows<'_>, chosen: &[usize]) -> f64 {
    let add = |a: (f64, usize), b: (f64, usize)| (a.0 + b.0, a.1 + b.1);
    let of_part = |part: &[usize]| {
        let values = part.iter().flat_map(|&row| rows.row(row).entries());
        values.map(|(_, value)| (value * value, usize::from(value != 0.0))).fold((0.0, 0), add)
    };
    let parts: Vec<_> = chosen.par_chunks(PART).map(of_part).collect();
    match parts.into_iter().fold((0.0, 0), add) {
        (_, 0) => 1.0,
        (squares, count) => {
            (-0.5 * (squares / count as f64).log2()).round().clamp(-512.0, 512.0).exp2()
        }
    }
}
