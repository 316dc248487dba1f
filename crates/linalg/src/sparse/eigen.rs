//! The smallest eigenvalues of a sparse positive-semidefinite matrix.

use learnable_core::sprs::CsMatView;
use learnable_core::{Context, Error, Result};
use ndarray::{Array2, ArrayView2, Axis, s};

use super::cholesky::CholeskyAnalysis;
use super::{by_rows, sparse_product};
use crate::{Lanczos, PartialEigen};

/// What is added to the diagonal of a singular matrix, as shares of its norm, until it factors.
/// The less is added, the better the inverse tells the smallest eigenvalues apart.
const SHIFTS: [f64; 4] = [1e-15, 1e-13, 1e-11, 1e-9];

/// Eigenvalues of the inverse below this share of its largest are spoiled by that one's rounding.
const TRUSTED: f64 = 1e-5;

impl Lanczos {
    /// The smallest eigenvalues, ascending, of a sparse, symmetric, positive-semidefinite matrix, of
    /// which both triangles are given.
    ///
    /// They are the largest of its inverse, which is applied through a Cholesky factor. If that
    /// factor would be far from sparse, the matrix is first subtracted from a multiple of the
    /// identity instead. `tol` refers to the matrix that is searched.
    ///
    /// # Errors
    /// As [`Lanczos::largest`], or if the matrix is not square, not finite, or found to have a
    /// negative eigenvalue.
    pub fn smallest(&self, matrix: CsMatView<'_, f64>, context: &Context) -> Result<PartialEigen> {
        context.install(|| {
            let matrix = by_rows(matrix)?;
            let size = matrix.rows();
            self.room(size)?;
            let sums = matrix.outer_iterator().map(|row| row.l1_norm());
            let norm = sums.fold(0.0, f64::max);
            let reflected = || {
                let multiply = |x: ArrayView2<'_, f64>| Ok(&x * norm - sparse_product(matrix, x)?);
                self.largest(size, multiply, context)
            };
            let mut found = if self.count == 0 || norm == 0.0 {
                reflected()?
            } else {
                let analysis = CholeskyAnalysis::new(matrix)?;
                match (!analysis.is_light(context)).then(reflected).transpose()? {
                    Some(found) if found.converged || analysis.fits(context).is_err() => found,
                    _ => self.inverted(&analysis, size, norm, context)?,
                }
            };
            let images = sparse_product(matrix, found.vectors.view())?;
            let quotients = (images * &found.vectors).sum_axis(Axis(0));
            let mut order: Vec<_> = (0..self.count).collect();
            order.sort_by(|&a, &b| quotients[a].total_cmp(&quotients[b]));
            found.values = quotients.select(Axis(0), &order);
            found.vectors = found.vectors.select(Axis(1), &order);
            Ok(found)
        })
    }

    /// Eigenvalues near zero dwarf the others once inverted, so they are set aside as they are
    /// found, and the search is repeated for the rest.
    fn inverted(
        &self,
        analysis: &CholeskyAnalysis,
        size: usize,
        norm: f64,
        context: &Context,
    ) -> Result<PartialEigen> {
        let factor = SHIFTS.iter().find_map(|shift| analysis.factor(shift * norm));
        let factor =
            factor.ok_or_else(|| Error::numerical("the matrix has a negative eigenvalue"))?;
        let mut aside = self.excluded.clone().unwrap_or_else(|| Array2::zeros((size, 0)));
        let (first, mut iterations, mut converged) = (aside.ncols(), 0, true);
        loop {
            let mut rest = self.clone().excluding(aside.clone());
            rest.count -= aside.ncols() - first;
            let found = rest.largest(size, |block| Ok(factor.solve(block) * norm), context)?;
            let is_trusted = |value: &&f64| **value >= TRUSTED * found.values[0];
            let trusted = 1 + found.values.iter().skip(1).take_while(is_trusted).count();
            aside.append(Axis(1), found.vectors.slice(s![.., ..trusted])).map_err(Error::other)?;
            (iterations, converged) = (iterations + found.iterations, converged && found.converged);
            if trusted == rest.count {
                let vectors = aside.slice_move(s![.., first..]);
                return Ok(PartialEigen { vectors, iterations, converged, ..found });
            }
        }
    }
}
