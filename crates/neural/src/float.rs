//! The two precisions in which a network can run, and slices seen as matrices.

use learnable_core::ndarray::{ArrayView2, ArrayViewMut2, NdFloat};
use learnable_linalg::vector::{self, vectorized};

pub(crate) trait Float: NdFloat + learnable_linalg::Real + vector::Real {
    /// The square of anything smaller is nearly subnormal.
    const TINY: Self;

    /// Zero in place of a tiny number. Gradients and their averages decay geometrically, and
    /// arithmetic on subnormal numbers is a hundred times slower.
    #[inline(always)]
    fn flushed(self) -> Self {
        if self.abs() < Self::TINY { Self::zero() } else { self }
    }
}

impl Float for f32 {
    const TINY: Self = 1e-16;
}

impl Float for f64 {
    const TINY: Self = 1e-150;
}

#[inline]
pub(crate) fn matrix<T>(values: &[T], shape: (usize, usize)) -> ArrayView2<'_, T> {
    ArrayView2::from_shape(shape, values).expect("the architecture sized this slice")
}

#[inline]
pub(crate) fn matrix_mut<T>(values: &mut [T], shape: (usize, usize)) -> ArrayViewMut2<'_, T> {
    ArrayViewMut2::from_shape(shape, values).expect("the architecture sized this slice")
}

/// Makes `buffer` so many zeros. It allocates only to grow.
#[inline]
pub(crate) fn zeroed<T: Float>(buffer: &mut Vec<T>, length: usize) -> &mut [T] {
    buffer.clear();
    buffer.resize(length, T::zero());
    buffer
}

/// Gives `buffer` a length, for a caller that overwrites all of it.
#[inline]
pub(crate) fn sized<T: Float>(buffer: &mut Vec<T>, length: usize) -> &mut [T] {
    buffer.resize(length, T::zero());
    buffer
}

/// Sets each `a` to `combined(a, b)`, with vector instructions.
#[inline(always)]
pub(crate) fn combine<T: Copy>(a: &mut [T], b: &[T], combined: impl Fn(T, T) -> T) {
    vectorized(
        #[inline(always)]
        |_| a.iter_mut().zip(b).for_each(|(a, &b)| *a = combined(*a, b)),
    );
}

/// Adds each of the `rows`, which are as long as `sum`, to it.
pub(crate) fn add_rows<T: Float>(sum: &mut [T], rows: &[T]) {
    vectorized(
        #[inline(always)]
        |_| {
            for row in rows.chunks_exact(sum.len()) {
                sum.iter_mut().zip(row).for_each(|(sum, &term)| *sum += term);
            }
        },
    );
}
