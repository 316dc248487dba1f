//! The system back end: OpenBLAS and its LAPACK, through `ndarray` and `ndarray-linalg`.

use std::ffi::c_int;
use std::sync::Once;

use ndarray::linalg::general_mat_mul;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, ArrayViewMut2, ShapeBuilder};
use ndarray_linalg::error::LinalgError;
use ndarray_linalg::{
    EighInto, FactorizeCInto, FactorizeInto, JobSvd, ReciprocalConditionNum, SVDDCInto, Solve,
    SolveC, UPLO,
};

use super::{Backend, Real, Svd, SymmetricEigen};

pub(super) const BACKEND: Backend = Backend::OpenBlas;

/// Adds `a b` to `sum`.
pub(super) fn add_product<T: Real>(
    mut sum: ArrayViewMut2<'_, T>,
    a: ArrayView2<'_, T>,
    b: ArrayView2<'_, T>,
) {
    hold_to_one_thread();
    general_mat_mul(T::one(), &a, &b, T::one(), &mut sum);
}

/// `None` if a pivot is not positive.
pub(super) fn cholesky_solve(
    a: ArrayView2<'_, f64>,
    b: ArrayView2<'_, f64>,
) -> Option<Array2<f64>> {
    let factor = for_lapack(a).factorizec_into(UPLO::Lower).ok()?;
    each_column(b, |column| factor.solvec_into(column.iter().copied().collect()))
}

/// The solution, and an estimate of the reciprocal condition number.
pub(super) fn lu_solve(
    a: ArrayView2<'_, f64>,
    b: ArrayView2<'_, f64>,
) -> Option<(Array2<f64>, f64)> {
    let factors = for_lapack(a).factorize_into().ok()?;
    let solution = each_column(b, |column| factors.solve_into(column.iter().copied().collect()))?;
    Some((solution, factors.rcond().ok()?))
}

/// Values descend. `None` if the iteration fails.
pub(super) fn thin_svd(a: ArrayView2<'_, f64>) -> Option<Svd> {
    let (left, values, right) = for_lapack(a).svddc_into(JobSvd::Some).ok()?;
    Some(Svd { left: left?, values, right: right?.reversed_axes() })
}

/// Reads the lower triangle. Values ascend. `None` if the iteration fails.
pub(super) fn ascending_eigen(a: ArrayView2<'_, f64>) -> Option<SymmetricEigen> {
    let (values, vectors) = for_lapack(a).eigh_into(UPLO::Lower).ok()?;
    Some(SymmetricEigen { values, vectors })
}

/// A column-major copy for LAPACK to overwrite, with the library made ready to be called.
fn for_lapack(matrix: ArrayView2<'_, f64>) -> Array2<f64> {
    hold_to_one_thread();
    Array2::from_shape_fn(matrix.dim().f(), |place| matrix[place])
}

fn each_column(
    b: ArrayView2<'_, f64>,
    solve: impl Fn(ArrayView1<'_, f64>) -> Result<Array1<f64>, LinalgError>,
) -> Option<Array2<f64>> {
    let mut solution = Array2::zeros(b.dim());
    for (mut out, column) in solution.columns_mut().into_iter().zip(b.columns()) {
        out.assign(&solve(column).ok()?);
    }
    Some(solution)
}

/// OpenBLAS's own threads would divide sums by their number, and compete with rayon's.
#[allow(unsafe_code)]
fn hold_to_one_thread() {
    // SAFETY: this is the signature in OpenBLAS's `cblas.h`, and any count is accepted.
    unsafe extern "C" {
        safe fn openblas_set_num_threads(threads: c_int);
    }
    static HELD: Once = Once::new();
    HELD.call_once(|| openblas_set_num_threads(1));
}
