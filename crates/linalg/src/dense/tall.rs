//! Least squares on more rows than should be held at once.
//!
//! If [A B] = QR, with orthonormal columns in Q, then ‖AX − B‖ is the same for the columns of R as
//! for those of [A B]. R is square, and can be found a block of rows at a time, since two factors
//! that are stacked have the factor of all their rows (Demmel et al., 2012). Unlike AᵀA, it does not
//! square the condition number.

use std::ops::Range;

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::qr::no_pivoting::factor as qr;
use faer::{Mat, Par};
use ndarray::{Array2, ArrayView2};
use rayon::prelude::*;

/// The most factors that are made side by side, and so the most threads that can be used.
const MOST_SHARES: usize = 16;

/// The rows in a block: enough that the factor which is carried along adds little work.
#[doc(hidden)]
pub fn rows_at_once(width: usize) -> usize {
    width.saturating_mul(4).max(4096)
}

/// The R of the QR decomposition of an `n_rows` × `width` matrix, whose rows `block` gives for any
/// range. Each thread holds [`rows_at_once`] of them.
///
/// # Panics
/// If a block has another width.
#[doc(hidden)]
pub fn triangular_factor(
    (n_rows, width): (usize, usize),
    block: &(dyn Fn(Range<usize>) -> Array2<f64> + Sync),
) -> Array2<f64> {
    let (size, none) = (rows_at_once(width), || Array2::zeros((0, width)));
    let starts = Vec::from_iter((0..n_rows).step_by(size));
    let of_share = |starts: &[usize]| {
        let blocks = starts.iter().map(|&start| block(start..n_rows.min(start + size)));
        blocks.fold(none(), |factor, rows| factor_of_both(factor.view(), rows.view()))
    };
    let shares = starts.par_chunks(starts.len().div_ceil(MOST_SHARES).max(1));
    let factors: Vec<_> = shares.map(of_share).collect();
    factors.into_iter().reduce(|a, b| factor_of_both(a.view(), b.view())).unwrap_or_else(none)
}

/// It is faer's on both back ends.
fn factor_of_both(above: ArrayView2<'_, f64>, below: ArrayView2<'_, f64>) -> Array2<f64> {
    let (rows, width) = (above.nrows() + below.nrows(), above.ncols());
    assert_eq!(below.ncols(), width, "the widths differ");
    let mut both = Mat::from_fn(rows, width, |i, j| match i.checked_sub(above.nrows()) {
        None => above[(i, j)],
        Some(i) => below[(i, j)],
    });
    let (size, band) = (rows.min(width), qr::recommended_block_size::<f64>(rows, width));
    let scratch = qr::qr_in_place_scratch::<f64>(rows, width, band, Par::Seq, <_>::default());
    qr::qr_in_place(
        both.as_mut(),
        Mat::zeros(band, size).as_mut(),
        Par::Seq,
        MemStack::new(&mut MemBuffer::new(scratch)),
        <_>::default(),
    );
    Array2::from_shape_fn((size, width), |(i, j)| if i <= j { both[(i, j)] } else { 0.0 })
}
