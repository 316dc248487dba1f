//! A stored kernel matrix, of which only the lower half is kept.

use learnable_core::ndarray::{ArrayView2, s};
use learnable_core::prelude::*;
use learnable_linalg::pairwise::{Strip, TILE};
use learnable_linalg::{product, vector};
use rayon::prelude::*;

use crate::matrix::{COLUMNS_AT_ONCE, Matrix, not_finite};

/// Partial products, which is also the most threads that a product can use.
const SHARES: usize = 8;

/// A precision that suits both kernel tiles and matrix products.
pub(super) trait Float: vector::Real + learnable_linalg::Real {}

impl<T: vector::Real + learnable_linalg::Real> Float for T {}

pub(super) struct Triangle<T> {
    /// For each tile of rows, its values against all rows up to its own last, transposed.
    bands: Vec<Array2<T>>,
    /// The largest magnitude.
    pub(super) largest: f64,
}

impl<T: Float> Triangle<T> {
    pub(super) fn new(matrix: &Matrix<'_, T>, size: usize) -> Result<Self> {
        let all: Vec<_> = (0..size).collect();
        let band = |rows: &[usize]| {
            let (end, tile) = (rows[0] + rows.len(), matrix.tile(rows));
            let mut values = Vec::with_capacity(end * rows.len());
            let (mut strips, mut peaks) = (vec![Strip::default(); COLUMNS_AT_ONCE], [0.0; TILE]);
            for columns in all[..end].chunks(COLUMNS_AT_ONCE) {
                let strips = &mut strips[..columns.len()];
                tile(columns, strips);
                for strip in strips.iter().map(|strip| &strip[..rows.len()]) {
                    values.extend_from_slice(strip);
                    peaks
                        .iter_mut()
                        .zip(strip)
                        .for_each(|(peak, &x)| *peak = higher(*peak, x.into()));
                }
            }
            if peaks.iter().any(|peak| !peak.is_finite()) {
                let at = values.iter().position(|&x| !x.into().is_finite()).unwrap_or(0);
                return Err(not_finite(rows[at % rows.len()].max(at / rows.len())));
            }
            let band = Array2::from_shape_vec((end, rows.len()), values).map_err(Error::other)?;
            Ok((band, peaks.into_iter().fold(0.0, f64::max)))
        };
        // Bands differ in size, so each is a task of its own.
        let bands: Vec<_> = all.par_chunks(TILE).with_max_len(1).map(band).collect();
        let (bands, peaks): (_, Vec<_>) = bands.into_iter().collect::<Result<_>>()?;
        Ok(Self { bands, largest: peaks.into_iter().fold(0.0, f64::max) })
    }

    /// The whole symmetric matrix times `block`.
    pub(super) fn times(&self, block: ArrayView2<'_, f64>) -> Result<Array2<f64>> {
        let block = block.as_standard_layout().mapv(T::nearest);
        let share = |first: usize| -> Result<Array2<f64>> {
            let mut sum = Array2::zeros(block.dim());
            let mut add = |start: usize, part: Array2<T>| {
                let mut rows = sum.slice_mut(s![start..start + part.nrows(), ..]);
                rows.zip_mut_with(&part, |sum, &term| *sum += term.into());
            };
            for band in self.bands.iter().skip(first).step_by(SHARES) {
                let (start, end) = (band.nrows() - band.ncols(), band.nrows());
                add(start, product(band.t(), block.slice(s![..end, ..]))?);
                add(0, product(band.slice(s![..start, ..]), block.slice(s![start..end, ..]))?);
            }
            Ok(sum)
        };
        let shares: Vec<_> = (0..SHARES).into_par_iter().map(share).collect();
        shares.into_iter().try_fold(Array2::zeros(block.dim()), |sum, part| Ok(sum + part?))
    }
}

/// The larger magnitude, or NaN if either is. Magnitudes sort as their bits do, with NaN on top.
#[inline]
fn higher(peak: f64, value: f64) -> f64 {
    f64::from_bits(peak.to_bits().max(value.abs().to_bits()))
}
