//! Rows as the solvers that use second derivatives need them, and their products with themselves.

use learnable_core::prelude::*;
use learnable_core::{Row, first_largest};
use learnable_linalg::{loss_and_gradient, product, rows_product};
use ndarray::{ArrayView2, Axis, s};
use rayon::prelude::*;

use crate::weighted::{Moments, Weighted, overflow};

/// A column whose mean is this many deviations from 0 would lose too many digits in sums.
const FAR: f64 = 100.0;
/// Rows in one block of a product.
const BLOCK: usize = 256;
/// The most partial sums over the rows, which is also the most threads that a sum can use.
const SHARES: usize = 8;
/// Fewer cells are not worth a thread.
const LEAST_CELLS: usize = 1 << 18;
/// A multiplication of sparse values costs as much as this many in a dense product.
const SPARSE_COST: f64 = 16.0;

/// Weighted rows for a model whose intercept is free or absent.
///
/// Parameters have a column for each output: the weights, then the intercept. Slopes are those for
/// features less their [`means`](Self::means), so that they do not echo the intercept's.
pub(crate) struct Design {
    pub(crate) data: Weighted<f64>,
    pub(crate) has_intercept: bool,
    /// Zero without an intercept.
    pub(crate) means: Array1<f64>,
    /// The mean square of each feature less its mean. It is 0 for one that says nothing.
    pub(crate) spreads: Array1<f64>,
    /// How many values of each feature are stored.
    pub(crate) counts: Vec<usize>,
    /// What was taken off each feature of `data`.
    shifts: Array1<f64>,
}

impl Design {
    pub(crate) fn new(data: Weighted<f64>, has_intercept: bool) -> Result<Self> {
        // Its storage says what is rounding.
        let given = data.features.clone();
        let mut data = data.for_many_passes()?;
        let (n, d) = (data.targets.len(), data.n_features());
        let Moments { mut means, variances: mut spreads } =
            if data.is_sparse() { data.moments()? } else { dense_moments(&data)? };
        let mut counts = vec![if data.is_sparse() { 0 } else { n }; d];
        if data.is_sparse() {
            data.rows().iter().flat_map(Row::entries).for_each(|(at, _)| counts[at] += 1);
        }
        let mut shifts = Array1::zeros(d);
        for at in 0..d {
            let (mean, deviation) = (means[at], spreads[at].sqrt());
            if !has_intercept {
                (means[at], spreads[at]) = (0.0, spreads[at] + mean * mean);
            } else if given.cells().is_constant(mean - deviation, mean + deviation) {
                spreads[at] = 0.0;
            } else if mean.abs() > FAR * deviation && counts[at] == n {
                (means[at], shifts[at]) = (0.0, mean);
            }
        }
        if shifts.iter().any(|&shift| shift != 0.0) {
            data.features = shifted(&data, &shifts)?;
        }
        Ok(Self { data, has_intercept, means, spreads, counts, shifts })
    }

    pub(crate) fn n_rows(&self) -> usize {
        self.data.targets.len()
    }

    pub(crate) fn n_features(&self) -> usize {
        self.means.len()
    }

    /// A row's share of the weight.
    #[inline]
    pub(crate) fn share(&self, row: usize) -> f64 {
        self.data.weights[row] / self.data.total
    }

    /// The features that say anything.
    pub(crate) fn varying(&self) -> Vec<usize> {
        (0..self.n_features()).filter(|&at| self.spreads[at] > 0.0).collect()
    }

    /// The mean of a feature as it was given.
    pub(crate) fn given_mean(&self, feature: usize) -> f64 {
        self.means[feature] + self.shifts[feature]
    }

    /// The parameters for the features as they were given.
    pub(crate) fn as_given(&self, parameters: &Array2<f64>) -> Array2<f64> {
        let mut given = parameters.clone();
        let (weights, mut intercepts) = given.view_mut().split_at(Axis(0), self.n_features());
        for (weights, &shift) in weights.outer_iter().zip(&self.shifts).filter(|it| *it.1 != 0.0) {
            intercepts.scaled_add(-shift, &weights);
        }
        given
    }

    /// Rows × outputs.
    pub(crate) fn scores(&self, parameters: &Array2<f64>) -> Result<Array2<f64>> {
        let (weights, intercepts) = parameters.view().split_at(Axis(0), self.n_features());
        Ok(rows_product(self.data.rows(), weights)? + intercepts)
    }

    /// The mean loss and its slopes. `loss` takes a row's number and scores, returns its loss, and
    /// overwrites the scores with the derivatives.
    pub(crate) fn evaluate(
        &self,
        parameters: &Array2<f64>,
        loss: impl Fn(usize, &mut [f64]) -> f64 + Sync,
    ) -> Result<(f64, Array2<f64>)> {
        let (d, outputs) = (self.n_features(), parameters.ncols());
        let (weights, intercepts) = parameters.view().split_at(Axis(0), d);
        let intercepts = intercepts.to_slice().expect("row-major");
        let (value, mut slopes) =
            loss_and_gradient(self.data.rows(), weights, intercepts, |rows, scores| {
                let of_row = |(row, scores): (usize, &mut [f64])| {
                    let (loss, share) = (loss(row, scores), self.share(row));
                    scores.iter_mut().for_each(|derivative| *derivative *= share);
                    loss * share
                };
                rows.zip(scores.chunks_mut(outputs)).map(of_row).sum()
            })?;
        let (weights, intercepts) =
            slopes.as_slice_mut().expect("a new array").split_at_mut(d * outputs);
        for ((row, mean), &spread) in
            weights.chunks_mut(outputs).zip(&self.means).zip(&self.spreads)
        {
            for (slope, of_intercept) in row.iter_mut().zip(&*intercepts) {
                *slope = if spread > 0.0 { *slope - mean * of_intercept } else { 0.0 };
            }
        }
        if !self.has_intercept {
            intercepts.fill(0.0);
        }
        Ok((value, slopes))
    }

    /// The multiplications in [`gram`](Self::gram), and whether it goes by the stored values.
    pub(crate) fn gram_cost(&self, members: &[usize], outputs: usize) -> (f64, bool) {
        let (n, size) = (self.n_rows() as f64, members.len() as f64 + 1.0);
        let in_a_row = 1.0 + members.iter().map(|&at| self.counts[at] as f64).sum::<f64>() / n;
        let (sparse, dense) = (SPARSE_COST * in_a_row.powi(2), size.powi(2));
        (n * sparse.min(dense) * (outputs * outputs) as f64, sparse < dense)
    }

    /// Σ v vᵀ over the rows. Here v = z ⊗ f, where z has the row's `members` less their means and then
    /// the intercept's 1 or 0, and f is its row of `factors`. The members ascend.
    pub(crate) fn gram(
        &self,
        members: &[usize],
        factors: ArrayView2<'_, f64>,
    ) -> Result<Array2<f64>> {
        let mut places = vec![None; self.n_features()];
        members.iter().enumerate().for_each(|(place, &at)| places[at] = Some(place));
        let sum = match self.gram_cost(members, factors.ncols()) {
            (_, true) => self.sparse_gram(members, &places, factors),
            (_, false) => self.dense_gram(members, &places, factors)?,
        };
        if sum.iter().all(|value| value.is_finite()) { Ok(sum) } else { Err(overflow()) }
    }

    fn dense_gram(
        &self,
        members: &[usize],
        places: &[Option<usize>],
        factors: ArrayView2<'_, f64>,
    ) -> Result<Array2<f64>> {
        let (n, outputs) = factors.dim();
        let size = (members.len() + 1) * outputs;
        let of_zeros = members.iter().map(|&at| -self.means[at]);
        let of_zeros = Vec::from_iter(of_zeros.chain([f64::from(self.has_intercept)]));
        // Only the lower triangle is summed, so each band of it stops at the diagonal.
        let band = (size / 6).next_multiple_of(16).max(32);
        let length = n.div_ceil(if size > 1024 { 2 } else { SHARES }).next_multiple_of(BLOCK);
        let of_share = |share: usize| {
            let (mut sum, mut z) = (Array2::zeros((size, size)), of_zeros.clone());
            let mut block = Array2::zeros((BLOCK, size));
            for first in (share * length..n.min((share + 1) * length)).step_by(BLOCK) {
                for (row, mut out) in (first..n).zip(block.outer_iter_mut()) {
                    z.copy_from_slice(&of_zeros);
                    add_members(self.data.rows().row(row), members, places, &mut z);
                    let out = out.as_slice_mut().expect("a new array");
                    for (output, factor) in factors.row(row).iter().enumerate() {
                        match outputs {
                            1 => out.iter_mut().zip(&z).for_each(|(out, z)| *out = z * factor),
                            _ => (out[output..].iter_mut().step_by(outputs).zip(&z))
                                .for_each(|(out, z)| *out = z * factor),
                        }
                    }
                }
                let block = block.slice(s![..BLOCK.min(n - first), ..]);
                for start in (0..size).step_by(band) {
                    let end = size.min(start + band);
                    let (left, right) = (s![.., start..end], s![.., ..end]);
                    let part = product(block.slice(left).t(), block.slice(right))?;
                    sum.slice_mut(s![start..end, ..end]).scaled_add(1.0, &part);
                }
            }
            Ok(sum)
        };
        let shares: Result<Vec<_>> =
            (0..n.div_ceil(length)).into_par_iter().map(of_share).collect();
        Ok(mirrored(shares?.into_iter().reduce(|a, b| a + b).expect("there is a row")))
    }

    fn sparse_gram(
        &self,
        members: &[usize],
        places: &[Option<usize>],
        factors: ArrayView2<'_, f64>,
    ) -> Array2<f64> {
        let (outputs, last) = (factors.ncols(), members.len());
        let size = (last + 1) * outputs;
        let (mut sum, mut v) = (Array2::zeros((size, size)), Vec::new());
        let cells = sum.as_slice_mut().expect("a new array");
        for (row, factors) in self.data.rows().iter().zip(factors.outer_iter()) {
            let stored = row.entries().filter_map(|(at, value)| Some((places[at]?, value)));
            v.clear();
            stored.chain([(last, f64::from(self.has_intercept))]).for_each(|(place, value)| {
                v.extend((place * outputs..).zip(factors.iter().map(|factor| factor * value)));
            });
            for (end, &(i, left)) in v.iter().enumerate() {
                let line = &mut cells[i * size..][..size];
                v[..=end].iter().for_each(|&(j, right)| line[j] += left * right);
            }
        }
        // The means come off afterwards, on one side and then on the other.
        let mut sum = mirrored(sum);
        for _ in 0..2 {
            let (mut lines, constants) = sum.view_mut().split_at(Axis(0), last * outputs);
            for (i, mut line) in lines.outer_iter_mut().enumerate() {
                line.scaled_add(-self.means[members[i / outputs]], &constants.row(i % outputs));
            }
            sum.swap_axes(0, 1);
        }
        sum
    }
}

/// In one quick pass. Sums are around the heaviest row, so a constant column's are exactly 0.
fn dense_moments(data: &Weighted<f64>) -> Result<Moments> {
    let heaviest = data.rows().row(first_largest(&data.weights));
    let origin = Array1::from_iter(heaviest.entries().map(|(_, value)| value));
    let length = data.weights.len().div_ceil(SHARES).max(LEAST_CELLS / origin.len());
    let of_share = |(number, weights): (usize, &[f64])| {
        let (mut firsts, mut seconds) = (vec![0.0; origin.len()], vec![0.0; origin.len()]);
        let mut widened = Vec::new();
        for (row, weight) in (number * length..).zip(weights) {
            let row = data.rows().row(row);
            let values = if let Row::F64(values) = row {
                values
            } else {
                widened.clear();
                widened.extend(row.entries().map(|(_, value)| value));
                &widened
            };
            let (share, origin) = (weight / data.total, origin.as_slice().expect("a new array"));
            let cells = values.iter().zip(origin).zip(firsts.iter_mut().zip(&mut seconds));
            for ((value, origin), (first, second)) in cells {
                *first += share * (value - origin);
                *second += share * (value - origin) * (value - origin);
            }
        }
        (Array1::from(firsts), Array1::from(seconds))
    };
    let shares = Vec::from_par_iter(data.weights.par_chunks(length).enumerate().map(of_share));
    let (firsts, seconds) =
        shares.into_iter().reduce(|a, b| (a.0 + b.0, a.1 + b.1)).expect("there is a row");
    if !(origin.dot(&origin) + seconds.sum()).is_finite() {
        return Err(overflow());
    }
    let variances = (seconds - firsts.pow2()).mapv_into(|variance| variance.max(0.0));
    Ok(Moments { means: origin + firsts, variances })
}

/// Adds each of the row's `members` to its place in `z`.
#[inline]
fn add_members(row: Row<'_>, members: &[usize], places: &[Option<usize>], z: &mut [f64]) {
    match row {
        Row::F64(values) if values.len() == members.len() => {
            z.iter_mut().zip(values).for_each(|(z, value)| *z += value);
        }
        Row::Sparse { .. } => {
            let stored = row.entries().filter_map(|(at, value)| Some((places[at]?, value)));
            stored.for_each(|(place, value)| z[place] += value);
        }
        _ => z.iter_mut().zip(members).for_each(|(z, &at)| *z += row.get(at)),
    }
}

/// The symmetric matrix with this lower triangle.
fn mirrored(mut matrix: Array2<f64>) -> Array2<f64> {
    for i in 0..matrix.nrows() {
        (0..i).for_each(|j| matrix[(j, i)] = matrix[(i, j)]);
    }
    matrix
}

/// A copy of the rows less `shifts`, which are 0 for columns that some row does not store.
fn shifted(data: &Weighted<f64>, shifts: &Array1<f64>) -> Result<Features> {
    if !data.is_sparse() {
        return Features::new(data.rows().to_dense() - shifts);
    }
    let (mut starts, mut columns, mut values) = (vec![0], Vec::new(), Vec::new());
    for row in data.rows().iter() {
        columns.extend(row.entries().map(|(at, _)| at));
        values.extend(row.entries().map(|(at, value)| value - shifts[at]));
        starts.push(values.len());
    }
    let shape = (starts.len() - 1, shifts.len());
    Features::new(learnable_core::sprs::CsMat::new(shape, starts, columns, values))
}
