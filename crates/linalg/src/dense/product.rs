//! Products of arrays.

use learnable_core::{Error, Result};
use ndarray::{Array2, ArrayView2, Axis, LinalgScalar};
use rayon::prelude::*;

use super::engine;
use crate::InTasks;

/// The side of a tile of the result: large enough to repay the packing of its operands.
const TILE: usize = 384;

/// `f32` or `f64`.
pub trait Real: sealed::Sealed + LinalgScalar + Send + Sync {}

impl Real for f32 {}
impl Real for f64 {}

mod sealed {
    pub trait Sealed: faer::traits::RealField {}

    impl Sealed for f32 {}
    impl Sealed for f64 {}
}

/// The matrix product `a b`, in parallel. The operands may have any layout, so `a.t()` costs nothing.
///
/// ```
/// # use learnable_core::prelude::*;
/// let a = array![[1.0, 2.0], [3.0, 4.0]];
/// assert_eq!(learnable_linalg::product(a.t(), a.view())?, array![[10.0, 14.0], [14.0, 20.0]]);
/// # Ok::<(), Error>(())
/// ```
///
/// # Errors
/// If `a` has not as many columns as `b` has rows.
pub fn product<T: Real>(a: ArrayView2<'_, T>, b: ArrayView2<'_, T>) -> Result<Array2<T>> {
    require_conformable(a.dim(), b.dim())?;
    let mut result = Array2::zeros((a.nrows(), b.ncols()));
    if a.is_empty() || b.is_empty() {
        return Ok(result);
    }
    let mut tiles = Vec::new();
    let bands = result.axis_chunks_iter_mut(Axis(0), TILE).zip(a.axis_chunks_iter(Axis(0), TILE));
    for (mut band, a_rows) in bands {
        for b_columns in b.axis_chunks_iter(Axis(1), TILE) {
            let (tile, rest) = band.split_at(Axis(1), b_columns.ncols());
            tiles.push((tile, a_rows, b_columns));
            band = rest;
        }
    }
    tiles.into_par_iter().in_tasks_of(1).for_each(|(tile, a, b)| engine::add_product(tile, a, b));
    Ok(result)
}

pub(crate) fn require_conformable(a: (usize, usize), b: (usize, usize)) -> Result<()> {
    if a.1 == b.0 {
        return Ok(());
    }
    Err(Error::data(format!(
        "a {} × {} matrix cannot multiply a {} × {} one: the inner sizes differ",
        a.0, a.1, b.0, b.1
    )))
}
