//! The values that inputs may take.

use crate::error::refusal;
use crate::{Result, Value};

/// Up to here every count is exact as an `f64`.
pub(crate) const MOST_COUNT: u64 = 1 << 53;
/// A binomial tail takes about √n steps, so the number of trials has a lower cap.
pub(crate) const MOST_TRIALS: u64 = 1 << 40;

/// A table of domains: each one's Rust type, its words, and its test.
///
/// It is a macro because the types and words go into signatures and documentation.
#[rustfmt::skip]
macro_rules! domain {
    (Real $part:ident) => { $crate::domain::part!($part, f64, "a finite number", f64::is_finite) };
    (NonNegative $part:ident) => { $crate::domain::part!($part, f64, "a finite number, 0 or more", |x: f64| x.is_finite() && x >= 0.0) };
    (Positive $part:ident) => { $crate::domain::part!($part, f64, "a finite number above 0", |x: f64| x.is_finite() && x > 0.0) };
    (Share $part:ident) => { $crate::domain::part!($part, f64, "a number from 0 to 1", |x: f64| (0.0..=1.0).contains(&x)) };
    (PositiveShare $part:ident) => { $crate::domain::part!($part, f64, "a number above 0 and at most 1", |x: f64| x > 0.0 && x <= 1.0) };
    (Fraction $part:ident) => { $crate::domain::part!($part, f64, "a number strictly between 0 and 1", |x: f64| x > 0.0 && x < 1.0) };
    (UpToHalf $part:ident) => { $crate::domain::part!($part, f64, "a number from 0 to ½", |x: f64| (0.0..=0.5).contains(&x)) };
    (BelowHalf $part:ident) => { $crate::domain::part!($part, f64, "a number strictly between 0 and ½", |x: f64| x > 0.0 && x < 0.5) };
    (Cosine $part:ident) => { $crate::domain::part!($part, f64, "a number from −1 to 1", |x: f64| x.abs() <= 1.0) };
    (Count $part:ident) => { $crate::domain::part!($part, u64, "a whole number from 0 to 2⁵³", |n: u64| n <= $crate::domain::MOST_COUNT) };
    (Size $part:ident) => { $crate::domain::part!($part, u64, "a whole number from 1 to 2⁵³", |n: u64| (1..=$crate::domain::MOST_COUNT).contains(&n)) };
    (Trials $part:ident) => { $crate::domain::part!($part, u64, "a whole number from 1 to 2⁴⁰", |n: u64| (1..=$crate::domain::MOST_TRIALS).contains(&n)) };
    (Reals $part:ident) => { $crate::domain::part!($part, &[f64], "a non-empty list of finite numbers", |list| $crate::domain::each(list, f64::is_finite)) };
    (Fractions $part:ident) => { $crate::domain::part!($part, &[f64], "a non-empty list of numbers strictly between 0 and 1", |list| $crate::domain::each(list, |x| x > 0.0 && x < 1.0)) };
    (Shares $part:ident) => { $crate::domain::part!($part, &[f64], "a non-empty list of numbers from 0 to 1", |list| $crate::domain::each(list, |x| (0.0..=1.0).contains(&x))) };
    (Cosines $part:ident) => { $crate::domain::part!($part, &[f64], "a non-empty list of numbers from −1 to 1", |list| $crate::domain::each(list, |x| x.abs() <= 1.0)) };
    (Vectors $part:ident) => { $crate::domain::part!($part, &[Vec<f64>], "a non-empty list of equally long, non-empty lists of finite numbers", $crate::domain::are_vectors) };
}

#[rustfmt::skip]
macro_rules! part {
    (type, $type:ty, $words:literal, $test:expr) => { $type };
    (words, $type:ty, $words:literal, $test:expr) => { $words };
    (test, $type:ty, $words:literal, $test:expr) => { $test };
}

pub(crate) use {domain, part};

pub(crate) fn each(list: &[f64], test: fn(f64) -> bool) -> bool {
    !list.is_empty() && list.iter().copied().all(test)
}

pub(crate) fn are_vectors(set: &[Vec<f64>]) -> bool {
    !set.is_empty() && set.iter().all(|a| a.len() == set[0].len() && each(a, f64::is_finite))
}

/// A Rust type that an input can have.
pub(crate) trait Argument<'a>: Copy {
    fn from_value(value: &'a Value) -> Option<Self>;

    fn to_value(self) -> Value;

    fn read(value: &'a Value, name: &'static str, words: &str) -> Result<Self> {
        Self::from_value(value).ok_or_else(|| refusal(name, value, words))
    }

    fn check(self, name: &'static str, words: &str, test: fn(Self) -> bool) -> Result<()> {
        if test(self) { Ok(()) } else { Err(refusal(name, self.to_value(), words)) }
    }
}

impl Argument<'_> for f64 {
    fn from_value(value: &Value) -> Option<Self> {
        if let Value::Number(number) = *value { Some(number) } else { None }
    }

    fn to_value(self) -> Value {
        Value::Number(self)
    }
}

impl Argument<'_> for u64 {
    fn from_value(value: &Value) -> Option<Self> {
        let whole = |x: &f64| x.fract() == 0.0 && (0.0..=MOST_COUNT as f64).contains(x);
        f64::from_value(value).filter(whole).map(|count| count as u64)
    }

    fn to_value(self) -> Value {
        Value::Number(self as f64)
    }
}

impl<'a> Argument<'a> for &'a [f64] {
    fn from_value(value: &'a Value) -> Option<Self> {
        if let Value::List(list) = value { Some(list) } else { None }
    }

    fn to_value(self) -> Value {
        Value::List(self.to_vec())
    }
}

impl<'a> Argument<'a> for &'a [Vec<f64>] {
    fn from_value(value: &'a Value) -> Option<Self> {
        if let Value::Vectors(set) = value { Some(set) } else { None }
    }

    fn to_value(self) -> Value {
        Value::Vectors(self.to_vec())
    }
}
