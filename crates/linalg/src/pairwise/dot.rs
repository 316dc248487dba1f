//! The product of a single pair, where a whole strip would be wasted.

use pulp::{Simd, WithSimd};

use super::points::{Entry, RowForm};
use super::{Points, Strip};
use crate::vector::{Real, dispatch};

/// Independent sums, so that no addition waits for the one before.
const SUMS: usize = 4;

impl<T: Real> Points<'_, T> {
    /// The dot product of `row` with `values`, summed in no set order.
    ///
    /// # Panics
    /// If the row does not exist, or there is not one value for each feature.
    pub fn dot(&self, row: usize, values: &[T]) -> T {
        assert_eq!(values.len(), self.n_features(), "the widths differ");
        match &self.form {
            RowForm::Dense(rows) => dispatch(Dense(&rows[row], values)),
            RowForm::Lists(rows) => listed(&rows[row], values),
        }
    }
}

struct Dense<'a, T>(&'a [T], &'a [T]);

impl<T: Real> WithSimd for Dense<'_, T> {
    type Output = T;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> T {
        let (a, b) = (T::vectors::<S>(self.0), T::vectors::<S>(self.1));
        let ((a_groups, a_rest), (b_groups, b_rest)) =
            (a.as_chunks::<SUMS>(), b.as_chunks::<SUMS>());
        let mut sums = [T::splat(simd, T::default()); SUMS];
        for (a, b) in a_groups.iter().zip(b_groups) {
            for at in 0..SUMS {
                sums[at] = T::mul_add_vectors(simd, [a[at], b[at], sums[at]]);
            }
        }
        let (mut total, one) = (sums[0], T::splat(simd, T::nearest(1.0)));
        for &sum in &sums[1..] {
            total = T::mul_add_vectors(simd, [one, sum, total]);
        }
        for (&a, &b) in a_rest.iter().zip(b_rest) {
            total = T::mul_add_vectors(simd, [a, b, total]);
        }

        let (mut lanes, n_lanes) = (Strip::default(), size_of_val(&total) / size_of::<T>());
        T::vectors_mut::<S>(&mut *lanes)[0] = total;
        let tail = self.0.iter().zip(self.1).skip(a.len() * n_lanes).map(|(&a, &b)| a * b);
        lanes[..n_lanes].iter().copied().chain(tail).fold(T::default(), |sum, term| sum + term)
    }
}

fn listed<T: Real>(entries: &[Entry<T>], values: &[T]) -> T {
    let (mut sums, (groups, rest)) = ([T::default(); SUMS], entries.as_chunks::<SUMS>());
    let mut add = |entries: &[Entry<T>]| {
        for (sum, &(column, value)) in sums.iter_mut().zip(entries) {
            *sum += value * values[column as usize];
        }
    };
    groups.iter().for_each(|group| add(group));
    add(rest);
    (sums[0] + sums[1]) + (sums[2] + sums[3])
}
