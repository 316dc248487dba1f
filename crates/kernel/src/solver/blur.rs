//! Iterative refinement: a solution in `f32` that is as good as `tol` asks.
//!
//! A row's residual is blurred by the rounding of its kernel values, in proportion to √K(x, x). The
//! few rows where that exceeds `tol` get their residuals anew in `f64`, and the solver goes on. What
//! it then changes is small, and so is the blur that this adds.

use learnable_core::{Error, Result};
use learnable_linalg::vector::Real;

use super::Machine;
use super::problem::{Rules, Variable};
use crate::expansion::Precision;
use crate::matrix::Matrix;

/// A row that meets its condition by so many times its blur meets it whatever the rounding.
const CLEARANCE: f64 = 64.0;
/// If these do not settle it, `f32` is too coarse for the problem.
const MOST_PASSES: usize = 4;

/// The likely error in Σⱼ βⱼK(x, xⱼ), if K(x, x) is `size` and Σⱼ βⱼ²K(xⱼ, xⱼ) is `spread`.
/// Independent errors add in squares, and K(x, xⱼ)² is at most K(x, x) K(xⱼ, xⱼ).
pub(super) fn rounding<T: Real>(size: f64, spread: f64) -> f64 {
    T::EPSILON * size.sqrt() * spread.sqrt()
}

/// The precision in which the `machines` give the `n_rows` of `matrix` their values to within `tolerance`.
pub(crate) fn precision_for<T: Real>(
    matrix: &Matrix<'_, T>,
    n_rows: usize,
    machines: &[Machine],
    tolerance: f64,
) -> Precision {
    if T::EPSILON <= f64::EPSILON {
        return Precision::Double;
    }
    let size = |row: usize| matrix.diagonal(row).abs();
    let spread = |machine: &Machine| {
        let terms = machine.support().iter().zip(machine.dual_coefficients());
        terms.map(|(&row, beta)| beta * beta * size(row)).sum()
    };
    let spread = machines.iter().map(spread).fold(0.0, f64::max);
    let limit = (tolerance / rounding::<T>(1.0, spread)).powi(2);
    // A new row of a precomputed kernel does not tell its size.
    let tells_sizes = !matches!(matrix, Matrix::Precomputed { .. });
    match (0..n_rows).filter(|&row| size(row) > limit).count() {
        0 => Precision::Single,
        large if tells_sizes && large < n_rows => Precision::SingleUpTo(limit),
        _ => Precision::Double,
    }
}

#[derive(Default)]
pub(super) struct Blur {
    /// Each variable's β at the last pass, and the blur in its residual.
    rows: Vec<(f64, f64)>,
    passes: usize,
}

impl Blur {
    /// Recomputes the residuals that are blurred by more than `tolerance` and might matter,
    /// and tells if there were any.
    pub(super) fn sharpen<T: Real>(
        &mut self,
        matrix: &Matrix<'_, T>,
        variables: &mut [Variable],
        rules: Rules,
        tolerance: f64,
    ) -> Result<bool> {
        if T::EPSILON <= f64::EPSILON {
            return Ok(false);
        }
        self.rows.resize(variables.len(), (0.0, 0.0));
        let moves = variables.iter().zip(&self.rows);
        let moved: f64 = moves.map(|(v, (before, _))| (v.beta - before).powi(2) * v.size).sum();
        let (joint, mut blurred) = (rules.joint_demand(variables), Vec::new());
        for (at, (variable, (before, blur))) in variables.iter().zip(&mut self.rows).enumerate() {
            (*before, *blur) = (variable.beta, blur.hypot(rounding::<T>(variable.size, moved)));
            let own = rules.demand(variable);
            let leeway = (joint.at_most - own.at_least).min(own.at_most - joint.at_least);
            if *blur > tolerance.max(leeway / CLEARANCE) {
                *blur = 0.0;
                blurred.push(at);
            }
        }
        if blurred.is_empty() {
            return Ok(false);
        }
        self.passes += 1;
        if self.passes > MOST_PASSES {
            return Err(Error::numerical("`f32` is too coarse for this `tol`"));
        }

        let support = variables.iter().filter(|variable| variable.beta != 0.0);
        let (columns, betas): (Vec<_>, Vec<_>) = support.map(|it| (it.row, it.beta)).unzip();
        let rows = Vec::from_iter(blurred.iter().map(|&at| variables[at].row));
        for (&at, sum) in blurred.iter().zip(matrix.precise_sums(&rows, &columns, &betas)) {
            variables[at].residual = variables[at].target - sum;
        }
        Ok(true)
    }
}
