//! One row's results against a whole tile.

use std::ops::{Deref, DerefMut};

use pulp::{Simd, WithSimd};

use crate::vector::{Real, dispatch, mul_add};

/// The most rows in a [`Panel`](super::Panel).
pub const TILE: usize = 64;

/// A value for each row of a tile. Those beyond the tile's last row mean nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C, align(64))]
pub struct Strip<T>([T; TILE]);

impl<T: Real> Default for Strip<T> {
    #[inline]
    fn default() -> Self {
        Self([T::default(); TILE])
    }
}

impl<T> Deref for Strip<T> {
    type Target = [T; TILE];

    #[inline(always)]
    fn deref(&self) -> &[T; TILE] {
        &self.0
    }
}

impl<T> DerefMut for Strip<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T; TILE] {
        &mut self.0
    }
}

impl Strip<f64> {
    /// Adds `scale · strip` for each of the `terms`, in order and in `f64`.
    pub fn add_scaled<'a, T: Real>(&mut self, terms: impl Iterator<Item = (f64, &'a Strip<T>)>) {
        struct Sum<'a, I>(&'a mut Strip<f64>, I);

        impl<'a, T: Real, I: Iterator<Item = (f64, &'a Strip<T>)>> WithSimd for Sum<'_, I> {
            type Output = ();

            #[inline(always)]
            fn with_simd<S: Simd>(self, _: S) {
                // A local copy can stay in registers.
                let mut sums = self.0.0;
                for (scale, strip) in self.1 {
                    for (sum, &value) in sums.iter_mut().zip(&strip.0) {
                        *sum = mul_add::<S, f64>(scale, value.into(), *sum);
                    }
                }
                self.0.0 = sums;
            }
        }

        dispatch(Sum(self, terms));
    }
}
