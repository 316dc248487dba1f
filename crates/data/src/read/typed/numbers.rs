//! Typed cells as the numbers that their text would give.

use std::borrow::Cow;
use std::sync::LazyLock;

use arrow_array::cast::AsArray;
use arrow_array::types::{Decimal256Type, Float64Type};
use arrow_array::{Array, ArrowNativeTypeOp};
use arrow_schema::{DataType, TimeUnit};
use half::f16;

use crate::read::clock::SECONDS_A_DAY;

/// Those that are exact as doubles.
const POWERS: [f64; 23] = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16,
    1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
];

/// The cells of an array of numbers, of durations in days, or of times in seconds since 1970.
/// NaN is a gap.
pub(super) fn numbers(array: &dyn Array) -> Cow<'_, [f64]> {
    use DataType::*;
    let mut numbers = match *array.data_type() {
        Float64 if array.null_count() == 0 => {
            return Cow::Borrowed(array.as_primitive::<Float64Type>().values());
        }
        Float64 => mapped(array, |it: f64| it),
        Float32 => mapped(array, widened),
        Float16 => mapped(array, |it: f16| HALVES[usize::from(it.to_bits())]),
        Int8 => mapped::<i8, _>(array, f64::from),
        Int16 => mapped::<i16, _>(array, f64::from),
        Int32 => mapped::<i32, _>(array, f64::from),
        Int64 => mapped(array, |it: i64| it as f64),
        UInt8 => mapped::<u8, _>(array, f64::from),
        UInt16 => mapped::<u16, _>(array, f64::from),
        UInt32 => mapped::<u32, _>(array, f64::from),
        UInt64 => mapped(array, |it: u64| it as f64),
        Decimal32(_, scale) => mapped(array, |it: i32| scaled(it.into(), scale)),
        Decimal64(_, scale) => mapped(array, |it: i64| scaled(it.into(), scale)),
        Decimal128(_, scale) => mapped(array, |it: i128| scaled(it, scale)),
        Decimal256(_, scale) => {
            let digits = array.as_primitive::<Decimal256Type>().values().iter();
            digits.map(|it| parsed(&format!("{it}e{}", -i32::from(scale)))).collect()
        }
        Date32 => mapped(array, |days: i32| f64::from(days) * SECONDS_A_DAY as f64),
        Date64 => seconds(array, TimeUnit::Millisecond),
        Timestamp(unit, _) => seconds(array, unit),
        // That is the unit of a workbook, which need not say that a number is a duration.
        Duration(unit) => {
            seconds(array, unit).into_iter().map(|it| it / SECONDS_A_DAY as f64).collect()
        }
        Dictionary(..) if !array.as_any_dictionary().values().is_empty() => {
            let coded = array.as_any_dictionary();
            let values = numbers(coded.values());
            coded.normalized_keys().into_iter().map(|key| values[key]).collect()
        }
        _ => vec![f64::NAN; array.len()],
    };
    if let Some(nulls) = array.nulls() {
        (!nulls.inner()).set_indices().for_each(|row| numbers[row] = f64::NAN);
    }
    numbers.into()
}

/// `convert` of each cell of an array that stores `T`, whether or not the cell is null.
pub(super) fn mapped<T: ArrowNativeTypeOp, U>(
    array: &dyn Array,
    convert: impl Fn(T) -> U,
) -> Vec<U> {
    array.to_data().buffer::<T>(0)[..array.len()].iter().map(|&cell| convert(cell)).collect()
}

pub(super) fn ticks_a_second(unit: TimeUnit) -> i64 {
    match unit {
        TimeUnit::Second => 1,
        TimeUnit::Millisecond => 1_000,
        TimeUnit::Microsecond => 1_000_000,
        TimeUnit::Nanosecond => 1_000_000_000,
    }
}

/// The whole seconds are kept apart, so that the unit does not change their rounding.
fn seconds(array: &dyn Array, unit: TimeUnit) -> Vec<f64> {
    let rate = ticks_a_second(unit);
    mapped(array, |it: i64| (it / rate) as f64 + (it % rate) as f64 / rate as f64)
}

fn scaled(digits: i128, scale: i8) -> f64 {
    let power = usize::try_from(scale).ok().and_then(|scale| POWERS.get(scale));
    match power.filter(|_| digits.unsigned_abs() < 1 << f64::MANTISSA_DIGITS) {
        Some(power) => digits as i64 as f64 / power,
        None => parsed(&format!("{digits}e{}", -i32::from(scale))),
    }
}

fn parsed(number: &str) -> f64 {
    number.parse().unwrap_or(f64::NAN)
}

/// The double of the shortest decimal that stands for `narrow`, which is what a CSV file holds: 0.1
/// and not 0.100000001490116.
///
/// Take the power of ten for a unit at which the step to the next `f32` is from 1 to 10 units. Then
/// at most one multiple of ten units lies within half a step, and if none does, the nearest unit will.
#[inline(always)]
fn widened(narrow: f32) -> f64 {
    // Adding this rounds to a whole number, without a call into the mathematics library.
    const ROUNDER: f64 = (3u64 << 51) as f64;
    let (power, half_step) = SCALES[(narrow.to_bits() >> 23 & 0xff) as usize];
    let units = f64::from(narrow) * power;
    let nearest = [units + ROUNDER - ROUNDER, (units * 0.1 + ROUNDER - ROUNDER) * 10.0];
    // An index, since a branch could not be predicted.
    let shortest = nearest[usize::from((nearest[1] - units).abs() < half_step)] / power;
    if shortest as f32 == narrow { shortest } else { printed(narrow) }
}

#[cold]
fn printed(narrow: f32) -> f64 {
    if narrow.is_finite() { parsed(&format!("{narrow:e}")) } else { narrow.into() }
}

/// For each exponent of an `f32`, the units in 1 and in half a step. NaN where no power is exact.
static SCALES: [(f64, f64); 256] = {
    let mut scales = [(f64::NAN, 0.0); 256];
    scales[0] = (1.0, 0.0);
    // At this exponent the step is 1.
    let (mut exponent, mut step, mut digits) = (150, 1.0, 0);
    while digits < POWERS.len() {
        if step * POWERS[digits] < 1.0 {
            digits += 1;
        } else {
            scales[exponent] = (POWERS[digits], step * POWERS[digits] / 2.0);
            (exponent, step) = (exponent - 1, step / 2.0);
        }
    }
    scales
};

/// As [`widened`], for every `f16`.
static HALVES: LazyLock<Vec<f64>> = LazyLock::new(|| {
    let shortest = |half: f16| {
        let mut decimals = (0..5).map(|digits| parsed(&format!("{:.digits$e}", half.to_f64())));
        decimals.find(|&it| f16::from_f64(it) == half).unwrap_or(f64::NAN)
    };
    (0..=u16::MAX).map(f16::from_bits).map(shortest).collect()
});

#[cfg(test)]
mod tests {
    #[test]
    fn a_narrow_float_is_the_number_that_it_prints_as() {
        let powers_of_two = (0..255).map(|exponent| exponent << 23);
        for narrow in (0..u32::MAX).step_by(9973).chain(powers_of_two).map(f32::from_bits) {
            let (found, printed) = (super::widened(narrow), super::printed(narrow));
            // Halfway between two decimals, Rust prints the upper, and NumPy and Polars the even one.
            let is_tie = || ((found + printed) / 2.0 / f64::from(narrow) - 1.0).abs() < 1e-15;
            assert!(narrow.is_nan() || found == printed || is_tie(), "{narrow:e} gave {found:e}");
        }
        assert_eq!(super::widened(2_097_152.0 + 0.25), 2_097_152.2);
    }
}
