//! A Cholesky factor that is kept for many solves. It is faer's on both back ends.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt;
use faer::{Mat, Par};
use learnable_core::{Error, Result};
use ndarray::{Array2, ArrayView2, aview_mut1, aview1};

use super::{require_finite, require_square};

/// The factor of a symmetric positive-definite matrix, made in O(n³) time on one thread.
///
/// ```
/// # use learnable_core::prelude::*;
/// let factor = learnable_linalg::Cholesky::new(array![[4.0, 2.0], [2.0, 2.0]].view())?;
/// let mut values = [8.0, 6.0];
/// factor.solve(&mut values);
/// assert_eq!(values, [1.0, 2.0]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Cholesky {
    size: usize,
    /// Column after column, each from the diagonal down.
    lower: Vec<f64>,
}

impl Cholesky {
    /// Factors `matrix`, of which only the lower triangle enters the result.
    ///
    /// # Errors
    /// If it is not square or not positive definite, or an entry of either triangle is not finite.
    pub fn new(matrix: ArrayView2<'_, f64>) -> Result<Self> {
        let (factor, size) = (factor(matrix)?, matrix.nrows());
        let mut lower = Vec::with_capacity(size * (size + 1) / 2);
        (0..size).for_each(|j| lower.extend_from_slice(&factor.col_as_slice(j)[j..]));
        Ok(Self { size, lower })
    }

    /// Overwrites `b` with the x for which `A x = b`, in O(n²) time.
    ///
    /// # Panics
    /// If `b` has not one value for each row.
    pub fn solve(&self, b: &mut [f64]) {
        assert_eq!(b.len(), self.size, "each row needs one value");
        let column = |j: usize| {
            let column = &self.lower[j * (2 * self.size + 1 - j) / 2..][..self.size - j];
            (column[0], aview1(&column[1..]))
        };
        for j in 0..self.size {
            let (diagonal, below) = column(j);
            let found = b[j] / diagonal;
            b[j] = found;
            aview_mut1(&mut b[j + 1..]).scaled_add(-found, &below);
        }
        for j in (0..self.size).rev() {
            let (diagonal, below) = column(j);
            b[j] = (b[j] - below.dot(&aview1(&b[j + 1..]))) / diagonal;
        }
    }
}

/// The X for which `matrix` X = `b`.
pub(super) fn solve_columns(
    matrix: ArrayView2<'_, f64>,
    b: ArrayView2<'_, f64>,
) -> Result<Array2<f64>> {
    let (factor, mut x) = (factor(matrix)?, Mat::from_fn(b.nrows(), b.ncols(), |i, j| b[(i, j)]));
    llt::solve::solve_in_place(factor.as_ref(), x.as_mut(), Par::Seq, MemStack::new(&mut []));
    Ok(Array2::from_shape_fn(b.dim(), |place| x[place]))
}

fn factor(matrix: ArrayView2<'_, f64>) -> Result<Mat<f64>> {
    require_square(matrix)?;
    require_finite(matrix)?;
    let size = matrix.nrows();
    let mut factor = Mat::from_fn(size, size, |i, j| if i < j { 0.0 } else { matrix[(i, j)] });
    let room = llt::factor::cholesky_in_place_scratch::<f64>(size, Par::Seq, <_>::default());
    llt::factor::cholesky_in_place(
        factor.as_mut(),
        <_>::default(),
        Par::Seq,
        MemStack::new(&mut MemBuffer::new(room)),
        <_>::default(),
    )
    .map_err(|_| Error::numerical("the matrix is not positive definite"))?;
    Ok(factor)
}
