//! Why a bound has no value.

use std::fmt::Display;

/// A result whose error defaults to [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a bound has no value.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An input lies outside the theorem's domain.
    #[error("`{name}` is {value}, but must be {expected}")]
    #[non_exhaustive]
    Domain {
        /// The input's name.
        name: &'static str,
        /// The value that it was given.
        value: String,
        /// The values that it takes.
        expected: String,
    },

    /// The value does not fit the type that is returned.
    #[error("the value of `{id}` is too large to represent for these inputs")]
    #[non_exhaustive]
    Overflow {
        /// The bound's id.
        id: &'static str,
    },

    /// No number of rows brings the bound down to the target.
    #[error("no number of rows brings the bound down to {eps}: with {rows} it is still {value}")]
    #[non_exhaustive]
    Unreachable {
        /// The target.
        eps: f64,
        /// The most rows that were tried.
        rows: u64,
        /// The bound for that many.
        value: f64,
    },

    /// A bound or its inputs were asked for by the wrong names.
    #[error("{0}")]
    Name(String),
}

/// Refuses the input `name` unless `holds`. `expected` completes the words "but must be".
pub(crate) fn require(
    holds: bool,
    name: &'static str,
    value: impl Display,
    expected: impl Display,
) -> Result<()> {
    if holds { Ok(()) } else { Err(refusal(name, value, expected)) }
}

pub(crate) fn refusal(name: &'static str, value: impl Display, expected: impl Display) -> Error {
    Error::Domain { name, value: value.to_string(), expected: expected.to_string() }
}

/// Refuses a count that exceeds another input.
pub(crate) fn at_most(
    (name, count): (&'static str, u64),
    (other, limit): (&str, u64),
) -> Result<()> {
    require(count <= limit, name, count, format_args!("at most `{other}`, which is {limit}"))
}

/// Refuses a count below what the theorem needs.
pub(crate) fn at_least(name: &'static str, count: u64, least: u64) -> Result<()> {
    require(count >= least, name, count, format_args!("at least {least}"))
}
