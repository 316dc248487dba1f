//! Weighs the members' held-out scores (Wolpert, 1992; Breiman, 1996).
//!
//! A blend is the constant plus a sum of scores with weights that are not negative. For classes that
//! sum is a logit, and the weights maximise the likelihood. Their total is free, which calibrates the
//! probabilities as a temperature does. So is a tilt towards or away from the common classes. A weak
//! prior holds the weights near those that are expected, and their total near 1, which matters on few rows.

use learnable_core::ndarray::{Axis, concatenate};
use learnable_core::prelude::*;
use learnable_core::softmax;

use crate::folds::Folds;
use crate::goal::{Rows, moments};

const MOST_STEPS: usize = 20;
/// Newton's method ends once a step gains less than this much log-likelihood.
const TOLERANCE: f64 = 0.02;
const MOST_HALVINGS: usize = 10;
const MOST_SWEEPS: usize = 2000;

/// The precisions of the prior: of each weight around its expected one, of their total around 1, and of
/// the tilt around 0.
#[derive(Clone, Copy)]
struct Prior {
    each: f64,
    total: f64,
    tilt: f64,
}

/// For a member's own scale, which may be far from 1.
const LOOSE: Prior = Prior { each: 0.5, total: 0.0, tilt: 10.0 };
/// For members that each have their scale.
const FIRM: Prior = Prior { each: 30.0, total: 100.0, tilt: 10.0 };

/// The weight of each member, and the tilt.
#[derive(Clone, Debug)]
pub(crate) struct Mix {
    pub(crate) weights: Vec<f64>,
    pub(crate) tilt: f64,
}

impl Mix {
    pub(crate) fn of(weights: &[f64]) -> Self {
        Self { weights: weights.to_vec(), tilt: 0.0 }
    }
}

/// The held-out rows, against which scores are measured. A member's scores are rows × outputs, and may
/// end after the first folds.
pub(crate) struct Ledger {
    /// The class of each row. There are none for numbers.
    labels: Vec<usize>,
    /// For classes, the logarithm of each share in the row's fold. For numbers, the fold's mean less the
    /// truth, so that scores add up to the error.
    bases: Array2<f64>,
    weights: Vec<f64>,
    /// Errors are counted in this, lest their squares overflow.
    unit: f64,
}

/// The log-likelihood of some rows, negated, with its gradient and Hessian.
struct Slopes {
    value: f64,
    gradient: Vec<f64>,
    hessian: Vec<Vec<f64>>,
}

impl Ledger {
    pub(crate) fn new(folds: &Folds) -> Result<Self> {
        let of_fold = |(train, held_out): &(Rows, Rows)| {
            let constant = Array1::from(train.constant());
            match held_out {
                Rows::Labelled(_) => {
                    Array2::zeros((held_out.n_rows(), constant.len())) + constant.ln()
                }
                Rows::Measured(_) => constant[0] - held_out.truths(),
            }
        };
        let bases = joined(&Vec::from_iter(folds.sides.iter().map(of_fold)))?;
        let (labels, unit) = match &folds.held_out {
            Rows::Labelled(sample) => (sample.targets().to_vec(), 1.0),
            Rows::Measured(sample) => {
                let (mean, spread) = moments(sample, &Vec::from_iter(bases.iter().copied()));
                (Vec::new(), Some(mean.hypot(spread)).filter(|it| it.is_normal()).unwrap_or(1.0))
            }
        };
        let weights = Vec::from_iter((0..bases.nrows()).map(|row| folds.held_out.weight(row)));
        // Uneven weights tell as much as fewer rows do (Kish, 1965).
        let factor = weights.iter().sum::<f64>() / weights.iter().map(|it| it * it).sum::<f64>();
        Ok(Self { labels, bases, weights: weights.iter().map(|it| it * factor).collect(), unit })
    }

    pub(crate) fn is_of_classes(&self) -> bool {
        !self.labels.is_empty()
    }

    pub(crate) fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// The log loss or the RMSE, given the [`losses`](Self::losses) of the first rows.
    pub(crate) fn loss_of(&self, losses: &[f64]) -> f64 {
        let weights = &self.weights[..losses.len()];
        let total: f64 = losses.iter().zip(weights).map(|(loss, weight)| loss * weight).sum();
        let mean = total / weights.iter().sum::<f64>();
        if self.is_of_classes() { mean } else { self.unit * mean.sqrt() }
    }

    /// The log loss or the squared error of each of `rows`.
    pub(crate) fn losses(&self, members: &[&Array2<f64>], mix: &Mix, rows: &[usize]) -> Vec<f64> {
        let mut outputs = vec![0.0; self.bases.ncols()];
        rows.iter().map(|&row| self.evaluate(members, mix, row, &mut outputs)).collect()
    }

    /// Gives the row's loss, and leaves its probabilities or its error in `outputs`.
    fn evaluate(
        &self,
        members: &[&Array2<f64>],
        mix: &Mix,
        row: usize,
        outputs: &mut [f64],
    ) -> f64 {
        for (output, base) in outputs.iter_mut().zip(line(&self.bases, row)) {
            *output = (1.0 + mix.tilt) * base;
        }
        for (scores, weight) in members.iter().zip(&mix.weights) {
            outputs.iter_mut().zip(line(scores, row)).for_each(|(sum, it)| *sum += weight * it);
        }
        match self.labels.get(row) {
            Some(&label) => -outputs[label] + softmax(outputs),
            None => {
                outputs[0] /= self.unit;
                outputs[0] * outputs[0]
            }
        }
    }

    /// The mix that calibrates one member on these `rows`. A member's numbers are left as they are.
    pub(crate) fn calibrate(&self, scores: &Array2<f64>, rows: &[usize]) -> Mix {
        match self.is_of_classes() {
            true => self.descend(&[scores], &[1.0], None, LOOSE, rows),
            false => Mix::of(&[1.0]),
        }
    }

    /// The best mix of calibrated `members` on these `rows`. A `start` only saves time.
    pub(crate) fn mix(
        &self,
        members: &[&Array2<f64>],
        expected: &[f64],
        start: Option<Mix>,
        rows: &[usize],
    ) -> Mix {
        self.descend(members, expected, start, FIRM, rows)
    }

    fn descend(
        &self,
        members: &[&Array2<f64>],
        expected: &[f64],
        start: Option<Mix>,
        prior: Prior,
        rows: &[usize],
    ) -> Mix {
        let slopes = |mix: &Mix| prior.added_to(self.slopes(members, mix, rows), mix, expected);
        let mut mix = start.unwrap_or_else(|| Mix::of(expected));
        let mut here = slopes(&mix);
        for _ in 0..MOST_STEPS {
            let step = newton_step(&here, &mix.weights);
            if -dot(&step, &here.gradient) < TOLERANCE {
                break;
            }
            let tried = (0..MOST_HALVINGS).map(|halvings| {
                let moved = |at: usize, old: f64| old + step[at] / f64::from(1 << halvings);
                let weights =
                    mix.weights.iter().enumerate().map(|(at, &it)| moved(at, it).max(0.0));
                let next = Mix { weights: weights.collect(), tilt: moved(members.len(), mix.tilt) };
                (slopes(&next), next)
            });
            let Some(better) = { tried }.find(|(there, _)| there.value < here.value) else { break };
            (here, mix) = better;
        }
        mix
    }

    /// With respect to the weights, and then the tilt.
    fn slopes(&self, members: &[&Array2<f64>], mix: &Mix, rows: &[usize]) -> Slopes {
        let size = members.len() + 1;
        let (mut gradient, mut hessian) = (vec![0.0; size], vec![vec![0.0; size]; size]);
        let (mut value, mut outputs) = (0.0, vec![0.0; self.bases.ncols()]);
        // Each term's scores less their mean under the probabilities, times the roots of those.
        let mut terms = vec![0.0; size * outputs.len()];
        for &row in rows {
            let weight = self.weights[row];
            value += weight * self.evaluate(members, mix, row, &mut outputs);
            if let Some(&label) = self.labels.get(row) {
                let all = members.iter().copied().chain([&self.bases]);
                for (at, (scores, term)) in all.zip(terms.chunks_mut(outputs.len())).enumerate() {
                    let scores = line(scores, row);
                    let mean = dot(scores, &outputs);
                    gradient[at] += weight * (mean - scores[label]);
                    for ((term, score), probability) in term.iter_mut().zip(scores).zip(&outputs) {
                        *term = (score - mean) * probability.sqrt();
                    }
                }
            } else {
                for (at, scores) in members.iter().enumerate() {
                    terms[at] = line(scores, row)[0] / self.unit;
                    gradient[at] += weight * outputs[0] * terms[at];
                }
            }
            for (at, (sums, term)) in
                hessian.iter_mut().zip(terms.chunks(outputs.len())).enumerate()
            {
                for (sum, other) in sums[..=at].iter_mut().zip(terms.chunks(outputs.len())) {
                    *sum += weight * dot(term, other);
                }
            }
        }
        for (a, b) in (0..size).flat_map(|a| (0..a).map(move |b| (a, b))) {
            hessian[b][a] = hessian[a][b];
        }
        if !self.is_of_classes() {
            // The likelihood of normal errors, at the variance that suits them best.
            let total: f64 = rows.iter().map(|&row| self.weights[row]).sum();
            let variance = (value / total).max(f64::EPSILON.powi(2));
            gradient.iter_mut().chain(hessian.iter_mut().flatten()).for_each(|it| *it /= variance);
            value = total / 2.0 * variance.ln();
        }
        Slopes { value, gradient, hessian }
    }
}

impl Prior {
    fn added_to(self, mut slopes: Slopes, mix: &Mix, expected: &[f64]) -> Slopes {
        let (count, excess) = (mix.weights.len(), mix.weights.iter().sum::<f64>() - 1.0);
        for (at, weight) in mix.weights.iter().enumerate() {
            let own = weight - expected[at];
            slopes.value += self.each * own * own / 2.0;
            slopes.gradient[at] += self.each * own + self.total * excess;
            slopes.hessian[at][..count].iter_mut().for_each(|entry| *entry += self.total);
            slopes.hessian[at][at] += self.each;
        }
        slopes.value += (self.total * excess * excess + self.tilt * mix.tilt * mix.tilt) / 2.0;
        slopes.gradient[count] += self.tilt * mix.tilt;
        slopes.hessian[count][count] += self.tilt;
        slopes
    }
}

/// Minimises the quadratic that `slopes` describe, one coordinate at a time, and keeps `weights` from
/// falling below 0.
fn newton_step(Slopes { gradient, hessian, .. }: &Slopes, weights: &[f64]) -> Vec<f64> {
    let mut step = vec![0.0; gradient.len()];
    for _ in 0..MOST_SWEEPS {
        let mut largest = 0.0f64;
        for at in 0..step.len() {
            let free = step[at] - (gradient[at] + dot(&hessian[at], &step)) / hessian[at][at];
            let bounded = weights.get(at).map_or(free, |weight| free.max(-weight));
            largest = largest.max((bounded - step[at]).abs());
            step[at] = bounded;
        }
        if largest < 1e-9 {
            break;
        }
    }
    step
}

fn line(scores: &Array2<f64>, row: usize) -> &[f64] {
    &scores.as_slice().expect("scores are stored by row")[row * scores.ncols()..][..scores.ncols()]
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The rows of all `parts`, one part after the other.
pub(crate) fn joined(parts: &[Array2<f64>]) -> Result<Array2<f64>> {
    let views = Vec::from_iter(parts.iter().map(|part| part.view()));
    let all = concatenate(Axis(0), &views).map_err(Error::other)?;
    Ok(if all.is_standard_layout() { all } else { all.as_standard_layout().into_owned() })
}
