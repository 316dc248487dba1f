//! Minimises the weighted mean loss of a linear model plus (λ/2)‖W‖².

mod blocks;
mod dual;
mod lbfgs;
mod smooth;

use learnable_core::prelude::*;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Loss;
use crate::hyperplanes::{Hyperplanes, Layout, side};
use crate::weighted::Weighted;

/// A penalised risk, but for its loss, and how hard to try.
pub(crate) struct Problem<'a, T> {
    pub(crate) data: &'a Weighted<T>,
    /// λ.
    pub(crate) penalty: f64,
    pub(crate) intercept: Intercept,
    pub(crate) stop: Stop,
    pub(crate) max_iter: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Intercept {
    Absent,
    Free,
    /// The weight of a constant feature 1, penalised like the others.
    Penalised,
}

/// What is known of a smooth loss's second derivative.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Curvature {
    /// Only a bound.
    AtMost(f64),
    /// It is p(1 − p), where p is the sigmoid of each score.
    Sigmoid,
    /// The same, where the p are the softmax of a row's scores.
    Softmax,
}

impl Curvature {
    fn bound(self) -> f64 {
        match self {
            Self::AtMost(bound) => bound,
            Self::Sigmoid => 0.25,
            Self::Softmax => 0.5,
        }
    }
}

/// When a gradient is small enough. The hinge loss holds its dual's largest entry to either.
#[derive(Clone, Copy)]
pub(crate) enum Stop {
    /// No entry is larger than this.
    Largest(f64),
    /// Its length has shrunk by this factor.
    Shrunk(f64),
}

/// How a solver ended.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Progress {
    pub(crate) converged: bool,
    pub(crate) iterations: usize,
}

impl Progress {
    /// For an answer in closed form.
    pub(crate) const DIRECT: Self = Self { converged: true, iterations: 0 };

    fn worse(self, other: Self) -> Self {
        let iterations = self.iterations.max(other.iterations);
        Self { converged: self.converged && other.converged, iterations }
    }
}

/// Accepts a λ that the setting `name` led to, unless it overflowed or underflowed on the way.
pub(crate) fn usable_penalty(penalty: f64, name: &str, value: f64) -> Result<f64> {
    if penalty.is_normal() {
        return Ok(penalty);
    }
    Err(Error::setting(name, format!("{value:e}"), "near enough to 1 to give a usable penalty"))
}

impl Problem<'_, usize> {
    /// Fits each hyperplane of `layout` to its class against the rest.
    ///
    /// The hinge loss takes no free intercept.
    pub(crate) fn separate(
        &self,
        loss: Loss,
        layout: &Layout,
        context: &Context,
    ) -> Result<(Hyperplanes, Progress)> {
        self.separate_favouring(loss, layout, &vec![1.0; layout.positives.len()], context)
    }

    /// The same, where the rows on each hyperplane's positive side count its `factors` times.
    pub(crate) fn separate_favouring(
        &self,
        loss: Loss,
        layout: &Layout,
        factors: &[f64],
        context: &Context,
    ) -> Result<(Hyperplanes, Progress)> {
        let greatest = factors.iter().copied().fold(1.0, f64::max);
        let Some(curvature) = loss.smoothness().map(|it| Curvature::AtMost(it * greatest)) else {
            let fit = |(&class, &factor): (&usize, &f64)| {
                dual::minimise_hinge(self, (class, factor), &context.child(class))
            };
            let fits: Vec<_> = layout.positives.par_iter().zip(factors).map(fit).collect();
            let (planes, ends): (Vec<_>, Vec<_>) = fits.into_iter().collect::<Result<_>>()?;
            let progress = ends.into_iter().fold(Progress::DIRECT, Progress::worse);
            return Ok((layout.assemble_each(&planes)?, progress));
        };
        let curvature = if loss == Loss::Logistic { Curvature::Sigmoid } else { curvature };
        // The hyperplanes are independent, but solving them together reads the rows once for all.
        let of_row = |row: usize, scores: &mut [f64]| {
            let of_plane = |((score, &class), &factor): ((&mut f64, &usize), &f64)| {
                let y = side(self.data.targets[row], class);
                let (margin, factor) = (y * *score, if y > 0.0 { factor } else { 1.0 });
                *score = factor * y * loss.derivative(margin);
                factor * loss.value(margin)
            };
            scores.iter_mut().zip(&layout.positives).zip(factors).map(of_plane).sum()
        };
        let (columns, progress) =
            self.minimise(layout.positives.len(), curvature, of_row, context)?;
        Ok((layout.assemble(columns.view())?, progress))
    }
}

/// Shows how a model with the field `progress` ended.
macro_rules! iterative {
    ($model:ty) => {
        impl $model {
            /// Whether the solver met `tol`. If not, raise `max_iter` or scale the features.
            pub fn converged(&self) -> bool {
                self.progress.converged
            }

            /// The iterations that ran, which is 0 for an answer in closed form.
            pub fn iterations(&self) -> usize {
                self.progress.iterations
            }
        }
    };
}

pub(crate) use iterative;
