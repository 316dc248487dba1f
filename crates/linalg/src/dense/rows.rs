//! Products of [`Rows`], whatever their storage, with a matrix. All arithmetic is in `f64`.

use std::ops::Range;

use learnable_core::{Result, Row, Rows};
use ndarray::{Array2, ArrayView2, ArrayViewMut2};
use rayon::prelude::*;

use super::engine;
use super::narrow::{Strips, WIDEST};
use super::product::require_conformable;
use super::thin::{WHOLE_BLOCKS, add_dots, add_mixes};
use crate::InTasks;
use crate::vector::{Padded, vectorized};

/// Rows in a tile of a product's result.
const TILE: usize = 256;
/// Stored values in a tile that is read twice, so that it stays in the second-level cache.
const CACHED_VALUES: usize = 1 << 15;
/// The same for a tile that is read once for every few columns, and the first-level cache.
const NEAR_VALUES: usize = 1 << 12;
/// The most partial gradients, which is also the most threads that a gradient can use.
const MOST_SHARES: usize = 32;

/// The product `X B` of rows with a matrix, in parallel.
///
/// If `matrix` has at most 16 columns, each entry equals [`Row::dot`] to the last bit, so it depends
/// neither on the storage nor on the other rows.
///
/// # Errors
/// If `matrix` has not one row for each feature.
pub fn rows_product(rows: Rows<'_>, matrix: ArrayView2<'_, f64>) -> Result<Array2<f64>> {
    require_conformable((rows.n_rows(), rows.n_features()), matrix.dim())?;
    let columns = matrix.ncols();
    let mut result = Array2::zeros((rows.n_rows(), columns));
    if result.is_empty() {
        return Ok(result);
    }
    let strips = (columns <= WIDEST || is_sparse(rows)).then(|| Strips::of(matrix));
    let tiles = result.as_slice_mut().expect("a new array").par_chunks_mut(TILE * columns);
    tiles.enumerate().in_tasks_of(1).for_each_init(Vec::new, |buffer, (tile, out)| {
        let range = tile * TILE..tile * TILE + out.len() / columns;
        match &strips {
            Some(strips) => strips.multiply(rows, range, out),
            None => engine::add_product(shaped(out, columns), gather(rows, range, buffer), matrix),
        }
    });
    Ok(result)
}

/// A loss of the scores `X W`, and its gradient with respect to `W`, from one reading of the rows.
///
/// `loss` is called, in parallel, with ranges of rows that cover each row once, and with their
/// scores in row-major order. It returns those rows' total loss, and overwrites each score with the
/// loss's derivative by it. `intercepts`, one for each column of `weights`, are added to the scores
/// first. The gradient has one more row than `weights`: the last is that of the intercepts.
///
/// # Errors
/// If `weights` has not one row for each feature, or `intercepts` not one value for each column.
#[doc(hidden)]
pub fn loss_and_gradient(
    rows: Rows<'_>,
    weights: ArrayView2<'_, f64>,
    intercepts: &[f64],
    loss: impl Fn(Range<usize>, &mut [f64]) -> f64 + Sync,
) -> Result<(f64, Array2<f64>)> {
    let (n_rows, (n_features, columns)) = (rows.n_rows(), weights.dim());
    require_conformable((n_rows, rows.n_features()), weights.dim())?;
    require_conformable(weights.dim(), (intercepts.len(), 1))?;
    let zeros = || Array2::zeros((n_features + 1, columns));
    if n_rows == 0 || columns == 0 {
        return Ok((0.0, zeros()));
    }
    let stored = stored_values(rows).max(1);
    // A share must be worth more than the gradient that it allocates. A sparse value costs more, since
    // its weights lie anywhere.
    let worth = if is_sparse(rows) { 16 } else { 64 };
    let shares = (stored / (worth * n_features).max(CACHED_VALUES)).clamp(1, MOST_SHARES);
    let laid_out = Weights::new(rows, weights);
    let values = if let Weights::Columns(_) = laid_out { NEAR_VALUES } else { CACHED_VALUES };
    let tile = (values * n_rows / stored).clamp(16, TILE).next_multiple_of(16);

    let share = |range: Range<usize>| {
        let (mut total, mut gradient) = (0.0, zeros());
        let (slopes, mut offsets) = gradient.view_mut().split_at(ndarray::Axis(0), n_features);
        let offsets = offsets.as_slice_mut().expect("the last row of a new array");
        laid_out.add_gradient(rows, cut(range, tile), slopes, |range, scores| {
            // Column by column, since there is often only one.
            for (column, intercept) in intercepts.iter().enumerate() {
                scores[column..].iter_mut().step_by(columns).for_each(|score| *score += intercept);
            }
            total += loss(range, scores);
            for (column, sum) in offsets.iter_mut().enumerate() {
                *sum = scores[column..].iter().step_by(columns).fold(*sum, |sum, it| sum + it);
            }
        });
        (total, gradient)
    };
    let ranges: Vec<_> = cut(0..n_rows, n_rows.div_ceil(shares)).collect();
    let parts: Vec<_> = ranges.into_par_iter().map(share).collect();
    let sum = parts.into_iter().reduce(|sum, part| (sum.0 + part.0, sum.1 + part.1));
    Ok(sum.expect("there is a row"))
}

/// Weights in the form that multiplies some rows fastest.
enum Weights<'a> {
    /// For sparse rows, and for short ones.
    Strips(Strips),
    /// For long dense rows and few columns.
    Columns(Lines),
    Whole(ArrayView2<'a, f64>),
}

impl<'a> Weights<'a> {
    fn new(rows: Rows<'_>, weights: ArrayView2<'a, f64>) -> Self {
        let (n_features, columns) = weights.dim();
        if is_sparse(rows) || (columns <= WIDEST && n_features < WHOLE_BLOCKS) {
            return Self::Strips(Strips::of(weights));
        }
        if columns > 2 * WIDEST {
            return Self::Whole(weights);
        }
        let mut lines = Lines::zeros(columns, n_features);
        for (line, column) in lines.iter_mut().zip(weights.columns()) {
            line.iter_mut().zip(column).for_each(|(cell, weight)| *cell = *weight);
        }
        Self::Columns(lines)
    }

    /// Scores each of the `tiles`, lets `differentiate` turn the scores into derivatives, and adds
    /// the rows' products with those to `slopes`.
    fn add_gradient(
        &self,
        rows: Rows<'_>,
        tiles: impl Iterator<Item = Range<usize>>,
        mut slopes: ArrayViewMut2<'_, f64>,
        mut differentiate: impl FnMut(Range<usize>, &mut [f64]),
    ) {
        let (n_features, columns) = slopes.dim();
        let tiles = tiles.map(|range| (vec![0.0; range.len() * columns], range));
        match self {
            Self::Strips(strips) => {
                let mut sums = Strips::zeros(slopes.dim());
                for (mut scores, range) in tiles {
                    strips.multiply(rows, range.clone(), &mut scores);
                    differentiate(range.clone(), &mut scores);
                    sums.accumulate(rows, range, &scores);
                }
                sums.add_to(slopes);
            }
            Self::Columns(weights) => {
                let [mut sums, mut buffer] = [columns, 0].map(|n| Lines::zeros(n, n_features));
                let weights = Vec::from_iter(weights.iter());
                for (mut scores, range) in tiles {
                    let dense = buffer.gather(rows, range.clone());
                    add_dots(&dense, &weights, &mut scores);
                    differentiate(range, &mut scores);
                    add_mixes(&mut Vec::from_iter(sums.iter_mut()), &scores, &dense);
                }
                for (column, sums) in slopes.columns_mut().into_iter().zip(sums.iter()) {
                    column.into_iter().zip(sums).for_each(|(slope, sum)| *slope += sum);
                }
            }
            Self::Whole(weights) => {
                let mut buffer = Vec::new();
                for (mut scores, range) in tiles {
                    let dense = gather(rows, range.clone(), &mut buffer);
                    engine::add_product(shaped(&mut scores, columns), dense, *weights);
                    differentiate(range, &mut scores);
                    let derivatives = shaped(&mut scores, columns);
                    engine::add_product(slopes.view_mut(), dense.t(), derivatives.view());
                }
            }
        }
    }
}

/// Rows of one length, padded with zeros to whole blocks of vectors.
struct Lines {
    values: Padded,
    length: usize,
}

impl Lines {
    fn zeros(count: usize, length: usize) -> Self {
        let length = length.next_multiple_of(WHOLE_BLOCKS);
        Self { values: Padded::zeros(count * length), length }
    }

    fn iter(&self) -> impl Iterator<Item = &[f64]> {
        self.values.chunks(self.length)
    }

    fn iter_mut(&mut self) -> impl Iterator<Item = &mut [f64]> {
        self.values.chunks_mut(self.length)
    }

    /// Copies of the dense rows in `range`.
    fn gather(&mut self, rows: Rows<'_>, range: Range<usize>) -> Vec<&[f64]> {
        self.values.grow_to(range.len() * self.length);
        for (line, index) in self.iter_mut().zip(range.clone()) {
            match rows.row(index) {
                Row::F64(values) => line[..values.len()].copy_from_slice(values),
                Row::F32(values) => vectorized(
                    #[inline(always)]
                    |_| {
                        for (cell, &value) in line.iter_mut().zip(values) {
                            *cell = value.into();
                        }
                    },
                ),
                Row::Sparse { .. } => unreachable!("sparse rows meet strips"),
            }
        }
        self.iter().take(range.len()).collect()
    }
}

fn cut(range: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    range.clone().step_by(size).map(move |start| start..range.end.min(start + size))
}

fn is_sparse(rows: Rows<'_>) -> bool {
    matches!(rows.iter().next(), Some(Row::Sparse { .. }))
}

fn stored_values(rows: Rows<'_>) -> usize {
    if !is_sparse(rows) {
        return rows.n_rows() * rows.n_features();
    }
    rows.iter().map(|row| row.entries().size_hint().0).sum()
}

fn shaped(values: &mut [f64], columns: usize) -> ArrayViewMut2<'_, f64> {
    ArrayViewMut2::from_shape((values.len() / columns, columns), values).expect("whole rows")
}

/// Copies some rows side by side, which a subset's are not, as dense `f64`.
fn gather<'a>(
    rows: Rows<'_>,
    range: Range<usize>,
    buffer: &'a mut Vec<f64>,
) -> ArrayView2<'a, f64> {
    let shape = (range.len(), rows.n_features());
    buffer.clear();
    for index in range {
        match rows.row(index) {
            Row::F64(values) => buffer.extend_from_slice(values),
            Row::F32(values) => buffer.extend(values.iter().copied().map(f64::from)),
            sparse => buffer.extend((0..shape.1).map(|column| sparse.get(column))),
        }
    }
    ArrayView2::from_shape(shape, buffer).expect("whole rows")
}
