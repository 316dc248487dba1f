//! A close guess at the Hessian of a logistic risk: for each output, its whole block.
//!
//! Output c's block is Σ weight · p(1 − p) · z zᵀ + λI, where p is the row's probability of c, and
//! z the centred row with a 1 for the intercept. It is estimated from a few rows, picked in
//! proportion to their terms. That undoes correlations between features, and heeds that each class
//! is decided by other rows. It steers the search alone, so the optimum is the same. Of
//! rows in parts, each part gives its own estimate, and those are summed.

use std::ops::Range;

use learnable_core::packed::Packed;
use learnable_core::prelude::*;
use learnable_linalg::{Cholesky, product, rows_product};
use ndarray::{ArrayView1, Axis, s};
use rayon::prelude::*;

use super::Problem;
use crate::weighted::{Moments, Weighted};

/// Rows that are picked for each feature, and besides.
const PICKS: (usize, usize) = (3, 500);
/// The picked rows may miss a rare feature, so its curvature is raised to this share of the usual.
const LEAST_SHARE: f64 = 0.1;
/// The share by which the diagonal grows, which covers the rounding of `f32`.
const JITTER: f64 = 1e-4;
/// A multiplication in a pass over the rows costs as much as this many in a large product.
const PASS_COST: usize = 8;
/// Easy problems end sooner than this, and before it the probabilities say little.
const LEAST_ITERATIONS: usize = 8;

pub(super) struct Blocks(Vec<Cholesky>);

impl Blocks {
    /// The iterations that cost as much as making the blocks does, if they fit the memory budget.
    pub(super) fn price<T>(
        problem: &Problem<'_, T>,
        outputs: usize,
        context: &Context,
    ) -> Result<Option<usize>> {
        let (data, size) = (problem.data, problem.data.n_features() + 1);
        let price = |part: &Weighted<T>| {
            let rows = part.rows();
            let stored: usize = rows.iter().map(|row| row.entries().size_hint().0 + 1).sum();
            let area = size.saturating_mul(size);
            let table = (outputs, area.saturating_mul(4).saturating_add(rows.n_rows()));
            let fits = context.allow_table(table, "the Hessian's blocks", "go without").is_ok();
            Ok((fits, stored, n_picks(size).min(rows.n_rows())))
        };
        let (fits, stored, picks) =
            data.reduce(price, |a, b| Ok((a.0 && b.0, a.1 + b.1, a.2 + b.2)))?;
        // Peers share the passes and the picks, but each factors all blocks.
        let [stored, picks] = [stored, picks].map(|all| all.div_ceil(data.peers.count()));
        // Applying a block must also cost less than a pass does.
        let area = size.checked_mul(size).filter(|&area| fits && area <= stored);
        Ok(area
            .map(|area| (area * (picks + size) / (2 * PASS_COST * stored)).max(LEAST_ITERATIONS)))
    }

    /// The blocks at the parameters `at`, where `loss` gives the derivatives of a logistic loss.
    pub(super) fn new<T: Sync>(
        problem: &Problem<'_, T>,
        moments: &Moments,
        at: &Array2<f64>,
        loss: &(impl Fn(&T, &mut [f64]) -> f64 + Sync),
    ) -> Result<Self> {
        let data = problem.data;
        let (weights, intercepts) = at.view().split_at(Axis(0), data.n_features());
        let of_part = |part: &Weighted<T>| {
            let mut terms = rows_product(part.rows(), weights)? + intercepts;
            let rows = terms.as_slice_mut().expect("a new array").par_chunks_mut(at.ncols());
            rows.enumerate().for_each(|(row, scores)| {
                loss(&part.targets[row], scores);
                // A derivative is p or p − 1.
                let share = part.weights[row] / data.total;
                scores.iter_mut().for_each(|it| *it = share * it.abs() * (1.0 - it.abs()).max(0.0));
            });
            let of_output = |output: usize| {
                let terms = terms.column(output);
                Ok((terms.sum(), Packed(block(part, moments, terms)?)))
            };
            (0..at.ncols()).into_par_iter().map(of_output).collect::<Result<Vec<_>>>()
        };
        let blocks = data.reduce(of_part, |first, second| {
            let pairs = first.into_iter().zip(second);
            Ok(pairs.map(|(a, b)| (a.0 + b.0, Packed(a.1.0 + b.1.0))).collect())
        })?;
        let size = data.n_features() + 1;
        let factor = |(total, Packed(triangle)): (f64, Packed<Array1<f64>>)| {
            let mut block = Array2::zeros((size, size));
            for (row, mut line) in block.outer_iter_mut().enumerate() {
                line.slice_mut(s![..=row]).assign(&triangle.slice(s![in_triangle(row)]));
            }
            drop(triangle);
            for (entry, variance) in block.diag_mut().into_iter().zip(&moments.variances) {
                *entry =
                    entry.max(LEAST_SHARE * total * variance) * (1.0 + JITTER) + problem.penalty;
            }
            block[(data.n_features(), data.n_features())] *= 1.0 + JITTER;
            Cholesky::new(block.view())
        };
        blocks.into_par_iter().map(factor).collect::<Result<_>>().map(Self)
    }

    /// Multiplies by the inverse, for features whose `means` have not been taken off.
    pub(super) fn solve(&self, gradient: &Array2<f64>, means: &Array1<f64>) -> Array2<f64> {
        let mut result = gradient.t().as_standard_layout().into_owned();
        let outputs = result.as_slice_mut().expect("row-major").par_chunks_mut(means.len() + 1);
        outputs.zip(&self.0).for_each(|(values, factor)| {
            let of_intercept = values[means.len()];
            values.iter_mut().zip(means).for_each(|(value, mean)| *value -= mean * of_intercept);
            factor.solve(values);
            values[means.len()] -= values.iter().zip(means).map(|(a, b)| a * b).sum::<f64>();
        });
        result.t().as_standard_layout().into_owned()
    }
}

fn n_picks(size: usize) -> usize {
    PICKS.0 * size + PICKS.1
}

/// Where a row lies in a lower triangle that is stored row after row.
fn in_triangle(row: usize) -> Range<usize> {
    row * (row + 1) / 2..(row + 1) * (row + 2) / 2
}

/// What a `part` adds to the lower triangle of one output's block, from each row's factor in it.
fn block<T>(
    part: &Weighted<T>,
    Moments { means, variances }: &Moments,
    terms: ArrayView1<'_, f64>,
) -> Result<Array1<f64>> {
    let (width, total) = (means.len(), terms.sum());
    // Standardised values stay within the range of `f32`.
    let deviations = variances.mapv(|it| if it.is_normal() { it.sqrt() } else { 1.0 });
    let (picks, mut row) = (pick(terms, n_picks(width + 1)), Array1::zeros(width));
    let mut picked = Array2::<f32>::zeros((picks.len(), width + 1));
    for (mut out, (index, share)) in picked.outer_iter_mut().zip(picks) {
        part.subtract(index, means, row.as_slice_mut().expect("a new array"));
        let root = share.sqrt();
        ndarray::Zip::from(out.slice_mut(s![..width]))
            .and(&row)
            .and(&deviations)
            .for_each(|out, value, deviation| *out = (root * value / deviation) as f32);
        out[width] = root as f32;
    }
    let scales = Array1::from_iter(deviations.into_iter().chain([1.0]));
    let mut block = Array1::zeros(in_triangle(width).end);
    // Each band stops at the diagonal.
    const BAND: usize = 192;
    for start in (0..=width).step_by(BAND) {
        let end = (start + BAND).min(width + 1);
        let band = product(picked.slice(s![.., start..end]).t(), picked.slice(s![.., ..end]))?;
        for (row, sums) in (start..).zip(band.outer_iter()) {
            ndarray::Zip::from(block.slice_mut(s![in_triangle(row)]))
                .and(sums.slice(s![..=row]))
                .and(scales.slice(s![..=row]))
                .for_each(|cell, &sum, scale| *cell = f64::from(sum) * total * scales[row] * scale);
        }
    }
    Ok(block)
}

/// The rows at `count` even steps along the running sum of `terms`, with their shares of the steps.
fn pick(terms: ArrayView1<'_, f64>, count: usize) -> Vec<(usize, f64)> {
    let (step, mut sum, mut taken) = (terms.sum() / count as f64, 0.0, 0.0);
    let share = |(row, term): (usize, &f64)| {
        sum += term / step;
        let steps = sum.round() - std::mem::replace(&mut taken, sum.round());
        (steps > 0.0).then_some((row, steps / count as f64))
    };
    terms.iter().enumerate().filter_map(share).collect()
}
