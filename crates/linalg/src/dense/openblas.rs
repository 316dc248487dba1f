//! The system back end: OpenBLAS and its LAPACK.

#![allow(unsafe_code)]

use std::any::TypeId;
use std::ffi::{c_char, c_int};
use std::sync::Once;

use cblas_sys::{CBLAS_TRANSPOSE, CblasNoTrans, CblasRowMajor, CblasTrans};
use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut2, ShapeBuilder};

use super::{Backend, Real, Svd, SymmetricEigen, embedded};

pub(super) const BACKEND: Backend = Backend::OpenBlas;

/// LAPACK counts in `i32`, and its workspace is several times the matrix, so faer takes larger ones.
const MOST_ENTRIES: usize = i32::MAX as usize / 8;

/// As the size of a workspace, it asks LAPACK to write the size that it wants into the first entry.
const ASK: c_int = -1;

// SAFETY: this is the signature in OpenBLAS's `cblas.h`, and any count is accepted.
unsafe extern "C" {
    safe fn openblas_set_num_threads(threads: c_int);
}

/// OpenBLAS's own threads would divide sums by their number, and compete with rayon's.
fn hold_to_one_thread() {
    static HOLD: Once = Once::new();
    HOLD.call_once(|| openblas_set_num_threads(1));
}

/// Adds `a b` to `sum`. Layouts and sizes that BLAS cannot describe go to faer.
pub(super) fn add_product<T: Real>(
    sum: ArrayViewMut2<'_, T>,
    a: ArrayView2<'_, T>,
    b: ArrayView2<'_, T>,
) {
    assert!(a.ncols() == b.nrows() && sum.dim() == (a.nrows(), b.ncols()), "the shapes differ");
    // BLAS writes by rows, and the transpose of a sum that is kept by columns takes bᵀ aᵀ.
    let (mut sum, a, b) = match row_step(sum.view()) {
        Some(_) => (sum, a, b),
        None => (sum.reversed_axes(), b.reversed_axes(), a.reversed_axes()),
    };
    let (Some((a_form, a_step)), Some((b_form, b_step)), Some(sum_step)) =
        (operand(a), operand(b), row_step(sum.view()))
    else {
        return embedded::add_product(sum, a, b);
    };
    let [m, n, k] = [a.nrows(), b.ncols(), a.ncols()].map(|size| size as c_int);
    hold_to_one_thread();
    macro_rules! multiply_as {
        ($float:ty, $gemm:ident) => {
            if TypeId::of::<T>() == TypeId::of::<$float>() {
                let (a, b, sum) = (a.as_ptr().cast(), b.as_ptr().cast(), sum.as_mut_ptr().cast());
                // SAFETY: the entries have this type and the shapes agree. `row_step` found that
                // the sizes fit `c_int`, and that the steps reach just the entries of each view.
                // `sum` is borrowed uniquely, so it overlaps neither operand.
                return unsafe {
                    cblas_sys::$gemm(
                        CblasRowMajor,
                        a_form,
                        b_form,
                        m,
                        n,
                        k,
                        1.0,
                        a,
                        a_step,
                        b,
                        b_step,
                        1.0,
                        sum,
                        sum_step,
                    )
                };
            }
        };
    }
    multiply_as!(f32, cblas_sgemm);
    multiply_as!(f64, cblas_dgemm);
    unreachable!("`Real` is sealed");
}

/// How BLAS must read `matrix` from rows: as it is or transposed, and with which step.
fn operand<T>(matrix: ArrayView2<'_, T>) -> Option<(CBLAS_TRANSPOSE, c_int)> {
    let transposed = || Some((CblasTrans, row_step(matrix.t())?));
    row_step(matrix).map(|step| (CblasNoTrans, step)).or_else(transposed)
}

/// The distance from one row to the next, if there are entries, each row is contiguous, the rows
/// ascend without overlapping, and all sizes fit `c_int`.
fn row_step<T>(matrix: ArrayView2<'_, T>) -> Option<c_int> {
    let (rows, columns) =
        (c_int::try_from(matrix.nrows()).ok()?, c_int::try_from(matrix.ncols()).ok()?);
    // The stride of an axis of length 1 means nothing.
    let step = if rows == 1 { columns } else { c_int::try_from(matrix.strides()[0]).ok()? };
    let is_contiguous = columns == 1 || matrix.strides()[1] == 1;
    (!matrix.is_empty() && is_contiguous && step >= columns).then_some(step)
}

/// Values descend. `None` if the iteration fails.
pub(super) fn thin_svd(a: ArrayView2<'_, f64>) -> Option<Svd> {
    if !(1..=MOST_ENTRIES).contains(&a.len()) {
        return embedded::thin_svd(a);
    }
    let (rows, columns) = a.dim();
    let size = rows.min(columns);
    let (mut a, mut values, mut integers) = (for_lapack(a), Array1::zeros(size), vec![0; 8 * size]);
    let (mut left, mut right) = (Array2::zeros((rows, size).f()), Array2::zeros((columns, size)));
    let [m, n, k] = [rows, columns, size].map(|size| size as c_int);
    with_workspace(|work, length, status| {
        // SAFETY: `a` is m × n by columns, `left` m × k by columns, and `right` is Vᵀ, k × n, by
        // columns. `values` has k entries and `integers` 8k, as the thin decomposition needs.
        // `work` has `length` entries, or one when the length is asked for.
        unsafe {
            lapack_sys::dgesdd_(
                &(b'S' as c_char),
                &m,
                &n,
                a.as_mut_ptr(),
                &m,
                values.as_mut_ptr(),
                left.as_mut_ptr(),
                &m,
                right.as_mut_ptr(),
                &k,
                work.as_mut_ptr(),
                &length,
                integers.as_mut_ptr(),
                status,
            );
        }
    })?;
    Some(Svd { left, values, right })
}

/// Reads the lower triangle. Values ascend. `None` if the iteration fails.
pub(super) fn ascending_eigen(a: ArrayView2<'_, f64>) -> Option<SymmetricEigen> {
    if !(1..=MOST_ENTRIES).contains(&a.len()) {
        return embedded::ascending_eigen(a);
    }
    assert!(a.is_square(), "the matrix is not square");
    let (mut vectors, mut values, n) =
        (for_lapack(a), Array1::zeros(a.nrows()), a.nrows() as c_int);
    with_workspace(|work, length, status| {
        // SAFETY: `vectors` is n × n by columns, and `values` has n entries. `work` has `length`
        // entries, or one when the length is asked for.
        unsafe {
            lapack_sys::dsyev_(
                &(b'V' as c_char),
                &(b'L' as c_char),
                &n,
                vectors.as_mut_ptr(),
                &n,
                values.as_mut_ptr(),
                work.as_mut_ptr(),
                &length,
                status,
            );
        }
    })?;
    Some(SymmetricEigen { values, vectors })
}

/// Calls a LAPACK routine to ask for the size of its workspace, and then with one of that size.
fn with_workspace(mut routine: impl FnMut(&mut [f64], c_int, &mut c_int)) -> Option<()> {
    hold_to_one_thread();
    let (mut wanted, mut status) = ([0.0], 0);
    routine(&mut wanted, ASK, &mut status);
    let length = (wanted[0] as c_int).max(1);
    routine(&mut vec![0.0; length as usize], length, &mut status);
    (status == 0).then_some(())
}

/// A column-major copy for LAPACK to overwrite.
fn for_lapack(matrix: ArrayView2<'_, f64>) -> Array2<f64> {
    Array2::from_shape_fn(matrix.dim().f(), |place| matrix[place])
}
