//! `f32` and `f64` behind one trait.

use std::fmt::Debug;
use std::ops::{Add, AddAssign, Mul, MulAssign, Sub};

use learnable_core::Row;
use pulp::Simd;

/// The precision of a computation: `f32` or `f64`.
pub trait Real:
    Lanes
    + Copy
    + Debug
    + Default
    + PartialOrd
    + Into<f64>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + AddAssign
    + MulAssign
    + Send
    + Sync
    + 'static
{
    /// The distance from 1 to the next larger number.
    const EPSILON: f64;

    /// The nearest number to `value`.
    fn nearest(value: f64) -> Self;
}

/// What the loops of this crate need from a [`Real`]. Being out of reach, it also seals that trait.
pub trait Lanes: Sized {
    type Vector<S: Simd>: Copy;

    /// A difference below this share of its terms has lost too many digits to be trusted.
    const CANCELLATION: f64;

    fn splat<S: Simd>(simd: S, value: Self) -> Self::Vector<S>;
    fn vectors<S: Simd>(values: &[Self]) -> &[Self::Vector<S>];
    fn vectors_mut<S: Simd>(values: &mut [Self]) -> &mut [Self::Vector<S>];
    fn mul_add_vectors<S: Simd>(simd: S, terms: [Self::Vector<S>; 3]) -> Self::Vector<S>;
    fn fused(self, factor: Self, addend: Self) -> Self;

    /// eˣ for x ≤ 0, without branches so that a loop over it vectorises. It is within a few units
    /// of the last place, and 0 where the result would be near the subnormal range.
    fn decay<S: Simd>(self) -> Self;

    /// The row's values, if it is dense and of this type.
    fn borrow(row: Row<'_>) -> Option<&[Self]>;
}

/// `a·b + c`, fused except on machines where that would be a slow library call.
#[inline(always)]
pub(crate) fn mul_add<S: Simd, T: Real>(a: T, b: T, c: T) -> T {
    if S::IS_SCALAR { a * b + c } else { a.fused(b, c) }
}

/// 1/k! for k = 0, 1, …
const TAYLOR: [f64; 14] = {
    let mut terms = [1.0; 14];
    let mut k = 1;
    while k < terms.len() {
        terms[k] = terms[k - 1] / k as f64;
        k += 1;
    }
    terms
};

/// ln 2 as a part with few enough bits that its small multiples are exact in `f32`, and the rest.
const LN_2: (f64, f64) = (0.693_359_375, -2.121_944_400_546_905_8e-4);

macro_rules! real {
    ($float:ident, $row:ident, $vector:ident, $splat:ident, $mul_add:ident, $split:ident,
     $split_mut:ident, degree: $degree:literal, least: $least:literal, lost: $lost:expr) => {
        impl Real for $float {
            const EPSILON: f64 = $float::EPSILON as f64;

            #[inline(always)]
            fn nearest(value: f64) -> Self {
                value as $float
            }
        }

        impl Lanes for $float {
            type Vector<S: Simd> = S::$vector;

            const CANCELLATION: f64 = $lost;

            #[inline(always)]
            fn splat<S: Simd>(simd: S, value: Self) -> S::$vector {
                simd.$splat(value)
            }

            #[inline(always)]
            fn vectors<S: Simd>(values: &[Self]) -> &[S::$vector] {
                S::$split(values).0
            }

            #[inline(always)]
            fn vectors_mut<S: Simd>(values: &mut [Self]) -> &mut [S::$vector] {
                S::$split_mut(values).0
            }

            #[inline(always)]
            fn mul_add_vectors<S: Simd>(simd: S, [a, b, c]: [S::$vector; 3]) -> S::$vector {
                simd.$mul_add(a, b, c)
            }

            #[inline(always)]
            fn fused(self, factor: Self, addend: Self) -> Self {
                self.mul_add(factor, addend)
            }

            #[inline(always)]
            fn decay<S: Simd>(self) -> Self {
                const FRACTION_BITS: u32 = $float::MANTISSA_DIGITS - 1;
                // Adding this rounds to a whole n, and leaves 2ⁿ's exponent field in the low bits.
                const SHIFT: $float =
                    ((3u64 << (FRACTION_BITS - 1)) + $float::MAX_EXP as u64 - 1) as $float;
                let shifted = mul_add::<S, _>(self, std::$float::consts::LOG2_E, SHIFT);
                let n = shifted - SHIFT;
                let rest = mul_add::<S, _>(n, -LN_2.0 as $float, self);
                let rest = mul_add::<S, _>(n, -LN_2.1 as $float, rest);
                // Two terms at a time halve the chain of steps that wait for each other.
                let pair = |k: usize| (TAYLOR[2 * k + 1] as $float, TAYLOR[2 * k] as $float);
                let last = pair($degree / 2);
                let mut series = mul_add::<S, _>(last.0, rest, last.1);
                for (odd, even) in (0..$degree / 2).rev().map(pair) {
                    series = mul_add::<S, _>(series, rest * rest, mul_add::<S, _>(odd, rest, even));
                }
                let power = $float::from_bits(shifted.to_bits() << FRACTION_BITS);
                if self < $least { 0.0 } else { series * power }
            }

            #[inline]
            fn borrow(row: Row<'_>) -> Option<&[Self]> {
                if let Row::$row(values) = row { Some(values) } else { None }
            }
        }
    };
}

real!(f32, F32, f32s, splat_f32s, mul_add_e_f32s, as_simd_f32s, as_mut_simd_f32s,
    degree: 7, least: -80.0, lost: 1.0 / 64.0);
real!(f64, F64, f64s, splat_f64s, mul_add_e_f64s, as_simd_f64s, as_mut_simd_f64s,
    degree: 13, least: -650.0, lost: 1.0 / 4096.0);
