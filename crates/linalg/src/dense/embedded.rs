//! The embedded back end: faer.
//!
//! These are faer's low-level routines, because its convenient ones follow a process-wide thread
//! setting that another crate could change.

use faer::diag::Diag;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::lu::partial_pivoting as lu;
use faer::linalg::{evd, matmul::matmul, svd};
use faer::{Accum, Mat, MatMut, MatRef, Par};
use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut2};

use super::{Backend, Real, Svd, SymmetricEigen};

#[cfg_attr(feature = "openblas", expect(dead_code))]
pub(super) const BACKEND: Backend = Backend::Embedded;

/// Adds `a b` to `sum`.
pub(super) fn add_product<T: Real>(
    sum: ArrayViewMut2<'_, T>,
    a: ArrayView2<'_, T>,
    b: ArrayView2<'_, T>,
) {
    matmul(borrow_mut(sum), Accum::Add, borrow(a), borrow(b), T::one(), Par::Seq);
    // faer's kernels leave the upper halves of the vector registers in use. Until they are cleared,
    // Intel processors run code without AVX, such as a caller's `exp`, many times slower.
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    if let Some(simd) = pulp::x86::V3::try_new() {
        simd.avx._mm256_zeroupper();
    }
}

/// The solution, and the smallest pivot over the largest. Both back ends use this one, so that they
/// call the same matrices singular.
pub(super) fn lu_solve(
    a: ArrayView2<'_, f64>,
    b: ArrayView2<'_, f64>,
) -> Option<(Array2<f64>, f64)> {
    let n = a.nrows();
    let (mut factors, mut solution) = (borrow(a).to_owned(), borrow(b).to_owned());
    let room = lu::factor::lu_in_place_scratch::<usize, f64>(n, n, Par::Seq, <_>::default())
        .or(lu::solve::solve_in_place_scratch::<usize, f64>(n, b.ncols(), Par::Seq));
    let mut scratch = MemBuffer::new(room);
    let stack = MemStack::new(&mut scratch);
    let (mut forward, mut inverse) = (vec![0usize; n], vec![0usize; n]);
    let (_, order) = lu::factor::lu_in_place(
        factors.as_mut(),
        &mut forward,
        &mut inverse,
        Par::Seq,
        stack,
        <_>::default(),
    );
    let factors = factors.as_ref();
    lu::solve::solve_in_place(factors, factors, order, solution.as_mut(), Par::Seq, stack);
    let pivots = (0..n).map(|i| factors[(i, i)].abs());
    let spread = pivots.clone().reduce(f64::min)? / pivots.reduce(f64::max)?;
    Some((to_array(&solution), spread))
}

/// Values descend. `None` if the iteration fails.
pub(super) fn thin_svd(a: ArrayView2<'_, f64>) -> Option<Svd> {
    let (m, n) = a.dim();
    let size = m.min(n);
    let (mut left, mut right) = (Mat::zeros(m, size), Mat::zeros(n, size));
    let mut values = Diag::zeros(size);
    let thin = svd::ComputeSvdVectors::Thin;
    let room = svd::svd_scratch::<f64>(m, n, thin, thin, Par::Seq, <_>::default());
    svd::svd(
        borrow(a),
        values.as_mut(),
        Some(left.as_mut()),
        Some(right.as_mut()),
        Par::Seq,
        MemStack::new(&mut MemBuffer::new(room)),
        <_>::default(),
    )
    .ok()?;
    let values = Array1::from_shape_fn(size, |i| values[i]);
    Some(Svd { left: to_array(&left), values, right: to_array(&right) })
}

/// Reads the lower triangle. Values ascend. `None` if the iteration fails.
pub(super) fn ascending_eigen(a: ArrayView2<'_, f64>) -> Option<SymmetricEigen> {
    let n = a.nrows();
    let (mut values, mut vectors) = (Diag::zeros(n), Mat::zeros(n, n));
    let wanted = evd::ComputeEigenvectors::Yes;
    let room = evd::self_adjoint_evd_scratch::<f64>(n, wanted, Par::Seq, <_>::default());
    evd::self_adjoint_evd(
        borrow(a),
        values.as_mut(),
        Some(vectors.as_mut()),
        Par::Seq,
        MemStack::new(&mut MemBuffer::new(room)),
        <_>::default(),
    )
    .ok()?;
    let values = Array1::from_shape_fn(n, |i| values[i]);
    Some(SymmetricEigen { values, vectors: to_array(&vectors) })
}

fn to_array(matrix: &Mat<f64>) -> Array2<f64> {
    Array2::from_shape_fn(matrix.shape(), |place| matrix[place])
}

#[allow(unsafe_code)]
fn borrow<'a, T>(view: ArrayView2<'a, T>) -> MatRef<'a, T> {
    let ((rows, columns), strides) = (view.dim(), view.strides());
    // SAFETY: the view guarantees that every element which this pointer, shape and strides reach
    // is initialised, lies in one allocation, and is not written to during `'a`.
    unsafe { MatRef::from_raw_parts(view.as_ptr(), rows, columns, strides[0], strides[1]) }
}

#[allow(unsafe_code)]
fn borrow_mut<'a, T>(mut view: ArrayViewMut2<'a, T>) -> MatMut<'a, T> {
    let ((rows, columns), down, across) = (view.dim(), view.strides()[0], view.strides()[1]);
    // SAFETY: as in `borrow`; and the view, which is consumed, was the only way to its elements
    // during `'a`, no two of which overlap.
    unsafe { MatMut::from_raw_parts_mut(view.as_mut_ptr(), rows, columns, down, across) }
}
