//! Schwefel's correlated mutation: a step size for each axis, and an angle for each pair of axes.

use std::f64::consts::{PI, TAU};

use learnable_core::Random;
use learnable_core::prelude::*;
use learnable_core::setting::positive;
use serde::{Deserialize, Serialize};

use crate::normal;

/// The deviation of an angle's mutation: Schwefel's five degrees.
const ANGLE_STEP: f64 = 5.0 * PI / 180.0;

/// A normal distribution with covariance R·diag(σ²)·Rᵀ.
///
/// R turns the planes (0, 1), (0, 2), …, (1, 2), … in that order, each from its first axis towards
/// its second.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CorrelatedMutation {
    pub(crate) sigmas: Vec<f64>,
    /// Empty where the axes are not turned.
    pub(crate) angles: Vec<f64>,
}

impl CorrelatedMutation {
    /// The distribution with these n step sizes and n(n − 1)/2 angles.
    ///
    /// # Errors
    /// If a step size is not positive, or the angles are not that many finite numbers.
    pub fn new(sigmas: Vec<f64>, angles: Vec<f64>) -> Result<Self> {
        sigmas.iter().try_for_each(|&sigma| positive("sigmas", sigma).map(drop))?;
        let n_planes = planes(sigmas.len()).count();
        if angles.len() != n_planes || !angles.iter().all(|angle| angle.is_finite()) {
            return Err(Error::setting(
                "angles",
                format!("{angles:?}"),
                format!("{n_planes} finite numbers"),
            ));
        }
        Ok(Self { sigmas, angles })
    }

    /// One draw.
    pub fn sample(&self, random: &mut Random) -> Vec<f64> {
        let mut step: Vec<_> = self.sigmas.iter().map(|sigma| sigma * normal(random)).collect();
        for (angle, (i, j)) in self.angles.iter().zip(planes(step.len())) {
            let (sin, cos) = angle.sin_cos();
            (step[i], step[j]) = (cos * step[i] - sin * step[j], sin * step[i] + cos * step[j]);
        }
        step
    }

    /// Log-normal self-adaptation, with one factor that all axes share and one for each.
    pub(crate) fn mutate(&mut self, shared_rate: f64, own_rate: Option<f64>, random: &mut Random) {
        let shared = shared_rate * normal(random);
        for sigma in &mut self.sigmas {
            *sigma *= (shared + own_rate.map_or(0.0, |rate| rate * normal(random))).exp();
        }
        for angle in &mut self.angles {
            *angle = (*angle + ANGLE_STEP * normal(random)) % TAU;
        }
    }
}

pub(crate) fn planes(dimension: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..dimension).flat_map(move |i| (i + 1..dimension).map(move |j| (i, j)))
}
