//! Plain loops of other crates, compiled for the widest instructions.

use pulp::{Scalar, Scalar128b, Simd, WithSimd};

use super::{Lanes, dispatch};

/// The arithmetic that suits the instructions a [`vectorised`] closure was compiled for.
#[derive(Clone, Copy, Debug)]
pub struct Arithmetic {
    fused: bool,
}

impl Arithmetic {
    /// `a·b + c`, fused where the machine does that quickly.
    #[inline(always)]
    pub fn mul_add(self, a: f64, b: f64, c: f64) -> f64 {
        if self.fused { a.mul_add(b, c) } else { a * b + c }
    }

    /// eˣ for x ≤ 0, in a form that vectorises. It is 0 below e⁻⁶⁵⁰.
    #[inline(always)]
    pub fn decay(self, x: f64) -> f64 {
        // The type only says whether to fuse.
        if self.fused { x.decay::<Scalar128b>() } else { x.decay::<Scalar>() }
    }

    /// The dot product, over the shorter of the two. It is quickest for multiples of eight values.
    #[inline(always)]
    pub fn dot(self, a: &[f64], b: &[f64]) -> f64 {
        let length = a.len().min(b.len());
        let ((a, a_rest), (b, b_rest)) =
            (a[..length].as_chunks::<8>(), b[..length].as_chunks::<8>());
        let mut sums = [0.0; 8];
        for (a, b) in a.iter().zip(b) {
            for lane in 0..8 {
                sums[lane] = self.mul_add(a[lane], b[lane], sums[lane]);
            }
        }
        let halves = [0, 1, 2, 3].map(|lane| sums[lane] + sums[lane + 4]);
        let sum = (halves[0] + halves[2]) + (halves[1] + halves[3]);
        a_rest.iter().zip(b_rest).fold(sum, |sum, (&a, &b)| self.mul_add(a, b, sum))
    }
}

/// Runs `work`, compiled for the widest vector instructions of this machine.
///
/// The closure and all that it calls must be `#[inline(always)]`, or they are compiled for the
/// plainest machine instead.
///
/// ```
/// let mut values = [-1.0; 64];
/// learnable_linalg::vector::vectorised(
///     #[inline(always)]
///     |arithmetic| values.iter_mut().for_each(|x| *x = arithmetic.decay(*x)),
/// );
/// assert!((values[63] - (-1f64).exp()).abs() < 1e-15);
/// ```
#[inline]
pub fn vectorised<R>(work: impl FnOnce(Arithmetic) -> R) -> R {
    struct Work<F>(F);

    impl<R, F: FnOnce(Arithmetic) -> R> WithSimd for Work<F> {
        type Output = R;

        #[inline(always)]
        fn with_simd<S: Simd>(self, _: S) -> R {
            self.0(Arithmetic { fused: !S::IS_SCALAR })
        }
    }

    dispatch(Work(work))
}
