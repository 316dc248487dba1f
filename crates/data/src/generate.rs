//! Synthetic data sets. The context's seed fixes every draw.
//!
//! `noise` is the standard deviation of Gaussian noise. Every generator returns an error if `rows`
//! is zero or `noise` is negative.
//!
//! ```
//! use learnable_core::Context;
//!
//! let moons = learnable_data::generate::moons(200, 0.1, &Context::new().seed(1))?;
//! assert_eq!(moons.class_totals(), [100.0, 100.0]);
//! # Ok::<(), learnable_core::Error>(())
//! ```

use std::f64::consts::{PI, TAU};

use learnable_core::ndarray::{ArrayView1, ArrayView2};
use learnable_core::prelude::*;
use learnable_core::rand::RngExt;
use learnable_core::{Random, Target, setting};
use rand_distr::StandardNormal;

/// A round Gaussian cloud about each row of `centres`. Row `i` has class `i % centres.nrows()`.
pub fn blobs(
    rows: usize,
    centres: ArrayView2<'_, f64>,
    noise: f64,
    context: &Context,
) -> Result<Sample<usize>> {
    let classes = setting::at_least("centres", centres.nrows(), 1)?;
    let point = |row, _: &mut Random| (centres.row(row % classes).to_vec(), row % classes);
    scattered(rows, noise, context, point)?.with_n_classes(classes)
}

/// Two interleaved half circles: (cos θ, sin θ) and (1 − cos θ, ½ − sin θ), for evenly spaced θ
/// in [0, π]. Classes alternate.
pub fn moons(rows: usize, noise: f64, context: &Context) -> Result<Sample<usize>> {
    two_curves(rows, noise, context, |class, step, steps| {
        let (sin, cos) = (PI * step / (steps - 1.0).max(1.0)).sin_cos();
        if class == 0 { [cos, sin] } else { [1.0 - cos, 0.5 - sin] }
    })
}

/// The unit circle, class 0, around one of radius `factor`, class 1. Classes alternate.
///
/// # Errors
/// Also if `factor` is not strictly between 0 and 1.
pub fn circles(rows: usize, factor: f64, noise: f64, context: &Context) -> Result<Sample<usize>> {
    let radii = [1.0, setting::fraction("factor", factor)?];
    two_curves(rows, noise, context, |class, step, steps| {
        let (sin, cos) = (TAU * step / steps).sin_cos();
        [radii[class] * cos, radii[class] * sin]
    })
}

/// Two opposed spirals that reach radius 1 after `turns` turns. Classes alternate.
///
/// # Errors
/// Also if `turns` is not positive.
pub fn spirals(rows: usize, turns: f64, noise: f64, context: &Context) -> Result<Sample<usize>> {
    let turns = setting::positive("turns", turns)?;
    two_curves(rows, noise, context, |class, step, steps| {
        let radius = (step + 1.0) / steps;
        let (sin, cos) = (TAU * turns * radius + PI * class as f64).sin_cos();
        [radius * cos, radius * sin]
    })
}

/// The corners (±1, ±1) in turn, of class 1 where the signs differ.
pub fn xor(rows: usize, noise: f64, context: &Context) -> Result<Sample<usize>> {
    let point = |row: usize, _: &mut Random| {
        let bits = [row & 1, row >> 1 & 1];
        (bits.map(|bit| 2.0 * bit as f64 - 1.0).to_vec(), bits[0] ^ bits[1])
    };
    scattered(rows, noise, context, point)?.with_n_classes(2)
}

/// The Swiss roll (t cos t, h, t sin t), with t uniform on [1.5π, 4.5π] and h on [0, 21]. The
/// target is t, the place along the roll.
pub fn swiss_roll(rows: usize, noise: f64, context: &Context) -> Result<Sample<f64>> {
    scattered(rows, noise, context, |_, random| {
        let t = random.random_range(1.5 * PI..4.5 * PI);
        (vec![t * t.cos(), random.random_range(0.0..21.0), t * t.sin()], t)
    })
}

/// The S-shaped sheet (sin t, h, sign(t) (cos t − 1)), with t uniform on [−1.5π, 1.5π] and h on
/// [0, 2]. The target is t.
pub fn s_curve(rows: usize, noise: f64, context: &Context) -> Result<Sample<f64>> {
    scattered(rows, noise, context, |_, random| {
        let t = random.random_range(-1.5 * PI..1.5 * PI);
        (vec![t.sin(), random.random_range(0.0..2.0), t.signum() * (t.cos() - 1.0)], t)
    })
}

/// Standard normal features x, with the target `weights` · x plus noise.
pub fn linear(
    rows: usize,
    weights: ArrayView1<'_, f64>,
    noise: f64,
    context: &Context,
) -> Result<Sample<f64>> {
    let noise = setting::non_negative("noise", noise)?;
    scattered(rows, 0.0, context, |_, random| {
        let x: Array1<f64> = weights.iter().map(|_| normal(random)).collect();
        (x.to_vec(), x.dot(&weights) + noise * normal(random))
    })
}

/// Friedman's first problem: ten features uniform on [0, 1], five of them idle, with the target
/// 10 sin(π x₁x₂) + 20 (x₃ − ½)² + 10 x₄ + 5 x₅ plus noise.
pub fn friedman1(rows: usize, noise: f64, context: &Context) -> Result<Sample<f64>> {
    let noise = setting::non_negative("noise", noise)?;
    scattered(rows, 0.0, context, |_, random| {
        let x: Vec<f64> = (0..10).map(|_| random.random()).collect();
        let curved = 10.0 * (PI * x[0] * x[1]).sin() + 20.0 * (x[2] - 0.5).powi(2);
        let target = curved + 10.0 * x[3] + 5.0 * x[4] + noise * normal(random);
        (x, target)
    })
}

/// `curve` maps a class, a step along its curve and the number of such steps to a point.
fn two_curves(
    rows: usize,
    noise: f64,
    context: &Context,
    curve: impl Fn(usize, f64, f64) -> [f64; 2],
) -> Result<Sample<usize>> {
    let point = |row: usize, _: &mut Random| {
        let class = row % 2;
        let steps = (rows + 1 - class) / 2;
        (curve(class, (row / 2) as f64, steps as f64).to_vec(), class)
    };
    scattered(rows, noise, context, point)?.with_n_classes(2)
}

/// The points and targets that `point` gives for each row, with noise on every coordinate.
fn scattered<T: Target>(
    rows: usize,
    noise: f64,
    context: &Context,
    point: impl Fn(usize, &mut Random) -> (Vec<f64>, T),
) -> Result<Sample<T>> {
    setting::at_least("rows", rows, 1)?;
    let noise = setting::non_negative("noise", noise)?;
    let mut random = context.random();
    let (mut values, mut targets) = (Vec::new(), Vec::new());
    for row in 0..rows {
        let (coordinates, target) = point(row, &mut random);
        values.extend(coordinates.iter().map(|exact| exact + noise * normal(&mut random)));
        targets.push(target);
    }
    let features = Array2::from_shape_vec((rows, values.len() / rows), values);
    Sample::new(features.map_err(Error::other)?, targets)
}

fn normal(random: &mut Random) -> f64 {
    random.sample(StandardNormal)
}
