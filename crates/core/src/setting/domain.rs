//! Where a setting's numbers must lie. The functions check an argument, and return it.

use std::fmt;

use super::{SettingType, Value};
use crate::{Error, Result};

/// A set of numbers. None has NaN.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Domain {
    /// All but the infinite ones.
    Finite,
    /// The finite ones above zero.
    Positive,
    /// All above zero.
    PositiveOrInfinite,
    /// The finite ones from zero up.
    NonNegative,
    /// Strictly between 0 and 1.
    Fraction,
    /// From 0 to 1, both included.
    Probability,
    /// Above 0, and at most 1.
    Share,
    /// The counts from this one up.
    AtLeast(usize),
    /// The counts from the first to the second.
    Between(usize, usize),
}

impl Domain {
    /// Whether it has `number`.
    pub fn contains(self, number: f64) -> bool {
        match self {
            Self::Finite => number.is_finite(),
            Self::Positive => number.is_finite() && number > 0.0,
            Self::PositiveOrInfinite => number > 0.0,
            Self::NonNegative => number.is_finite() && number >= 0.0,
            Self::Fraction => number > 0.0 && number < 1.0,
            Self::Probability => (0.0..=1.0).contains(&number),
            Self::Share => number > 0.0 && number <= 1.0,
            Self::AtLeast(least) => number >= least as f64,
            Self::Between(least, most) => (least as f64..=most as f64).contains(&number),
        }
    }

    /// Checks every number in the `value` of the setting called `name`.
    ///
    /// # Errors
    /// [`Error::Setting`] if one lies outside.
    pub fn check(self, name: &str, value: &impl SettingType) -> Result<()> {
        self.check_value(name, &value.to_value())
    }

    fn check_value(self, name: &str, value: &Value) -> Result<()> {
        match value {
            _ if self.holds_for(value) => Ok(()),
            Value::List(_) => Err(Error::setting(name, value, format!("a list, each item {self}"))),
            Value::Number(number) => Err(Error::setting(name, number, self)),
            _ => Err(Error::setting(name, value, self)),
        }
    }

    fn holds_for(self, value: &Value) -> bool {
        match value {
            Value::Whole(count) => self.contains(*count as f64),
            Value::Number(number) => self.contains(*number),
            Value::List(items) => items.iter().all(|item| self.holds_for(item)),
            _ => true,
        }
    }
}

/// Completes the words "must be".
impl fmt::Display for Domain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Finite => f.write_str("finite"),
            Self::Positive => f.write_str("positive and finite"),
            Self::PositiveOrInfinite => f.write_str("positive"),
            Self::NonNegative => f.write_str("finite and not negative"),
            Self::Fraction => f.write_str("strictly between 0 and 1"),
            Self::Probability => f.write_str("from 0 to 1"),
            Self::Share => f.write_str("above 0 and at most 1"),
            Self::AtLeast(least) => write!(f, "at least {least}"),
            Self::Between(least, most) => write!(f, "from {least} to {most}"),
        }
    }
}

/// Accepts a finite number.
pub fn finite(name: &str, value: f64) -> Result<f64> {
    within(Domain::Finite, name, value)
}

/// Accepts a finite number above zero.
pub fn positive(name: &str, value: f64) -> Result<f64> {
    within(Domain::Positive, name, value)
}

/// Accepts a finite number that is zero or more.
pub fn non_negative(name: &str, value: f64) -> Result<f64> {
    within(Domain::NonNegative, name, value)
}

/// Accepts a number strictly between 0 and 1.
pub fn fraction(name: &str, value: f64) -> Result<f64> {
    within(Domain::Fraction, name, value)
}

/// Accepts a number from 0 to 1, both included.
pub fn probability(name: &str, value: f64) -> Result<f64> {
    within(Domain::Probability, name, value)
}

/// Accepts a count of `least` or more.
pub fn at_least(name: &str, value: usize, least: usize) -> Result<usize> {
    within(Domain::AtLeast(least), name, value)
}

fn within<T: SettingType>(domain: Domain, name: &str, value: T) -> Result<T> {
    domain.check(name, &value).map(|()| value)
}
