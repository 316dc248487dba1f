//! Linear systems `A X = B`, with one right-hand side in each column of `B`.

use learnable_core::{Error, Result};
use ndarray::{Array2, ArrayView2, Axis, s};

use super::cholesky::solve_columns;
use super::{embedded, magnitude, product, require_finite, require_square, svd};

/// Solves a symmetric positive-definite system by Cholesky's method. Only the lower triangle enters
/// the result, but every entry must be finite.
///
/// # Errors
/// [`Error::Numerical`] if `a` is not positive definite or an entry is not finite;
/// [`Error::Data`] if the shapes do not fit.
pub fn solve_positive_definite(
    a: ArrayView2<'_, f64>,
    b: ArrayView2<'_, f64>,
) -> Result<Array2<f64>> {
    require_square(a)?;
    require_system(a, b)?;
    if b.is_empty() {
        return Ok(b.to_owned());
    }
    let solution = solve_columns(a, b).ok();
    solution.filter(is_finite).ok_or_else(|| {
        Error::numerical("the matrix is not positive definite; add a little to its diagonal")
    })
}

/// Solves a square system by LU decomposition with partial pivoting.
///
/// # Errors
/// [`Error::Numerical`] if `a` is singular to working precision or an entry is not finite;
/// [`Error::Data`] if the shapes do not fit.
pub fn solve(a: ArrayView2<'_, f64>, b: ArrayView2<'_, f64>) -> Result<Array2<f64>> {
    require_square(a)?;
    require_system(a, b)?;
    if b.is_empty() {
        return Ok(b.to_owned());
    }
    // With rows and columns of like size, mere units cannot make the matrix look singular.
    let row_sizes = a.map_axis(Axis(1), magnitude).insert_axis(Axis(1));
    let mut balanced = &a / &row_sizes;
    let column_sizes = balanced.map_axis(Axis(0), magnitude);
    balanced /= &column_sizes;
    embedded::lu_solve(balanced.view(), (&b / &row_sizes).view())
        .filter(|(_, pivot_ratio)| *pivot_ratio > f64::EPSILON * a.nrows() as f64)
        .map(|(solution, _)| solution / column_sizes.insert_axis(Axis(1)))
        .filter(is_finite)
        .ok_or_else(|| Error::numerical("the matrix is singular; use `least_squares`"))
}

/// What [`least_squares`] finds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LeastSquaresSolution {
    /// One column for each right-hand side.
    pub solution: Array2<f64>,
    /// The number of singular values that count as more than rounding error.
    pub rank: usize,
}

/// Of all `X` that minimise ‖AX − B‖, the shortest. `a` may have any shape and rank.
///
/// Singular values up to ε·max(m, n) times the largest count as zero, as in NumPy's `lstsq`.
///
/// # Errors
/// If the shapes do not fit or an entry is not finite.
pub fn least_squares(
    a: ArrayView2<'_, f64>,
    b: ArrayView2<'_, f64>,
) -> Result<LeastSquaresSolution> {
    least_squares_of_factor(a, b, a.nrows())
}

/// The same for columns of the [`triangular_factor`](super::triangular_factor) of `n_rows` rows,
/// whose number decides what is rounding error.
///
/// # Errors
/// As [`least_squares`].
#[doc(hidden)]
pub fn least_squares_of_factor(
    a: ArrayView2<'_, f64>,
    b: ArrayView2<'_, f64>,
    n_rows: usize,
) -> Result<LeastSquaresSolution> {
    require_system(a, b)?;
    let svd = svd(a)?;
    let noise = f64::EPSILON * n_rows.max(a.ncols()) as f64;
    let rank = svd.values.iter().take_while(|&&value| value > noise * svd.values[0]).count();
    let coordinates = product(svd.left.slice(s![.., ..rank]).t(), b)?
        / svd.values.slice(s![..rank, ndarray::NewAxis]);
    let solution = product(svd.right.slice(s![.., ..rank]), coordinates.view())?;
    require_finite(solution.view())?;
    Ok(LeastSquaresSolution { solution, rank })
}

fn require_system(a: ArrayView2<'_, f64>, b: ArrayView2<'_, f64>) -> Result<()> {
    if a.nrows() != b.nrows() {
        return Err(Error::data(format!(
            "the system has {} equations, but its right-hand side has {} rows",
            a.nrows(),
            b.nrows()
        )));
    }
    require_finite(a).and_then(|()| require_finite(b))
}

fn is_finite(matrix: &Array2<f64>) -> bool {
    matrix.iter().all(|value| value.is_finite())
}
