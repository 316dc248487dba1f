//! One definition for each theorem gives its function, its documentation and its registry entry.

use crate::{Error, Result};

/// Defines the functions of one topic, and the list `BOUNDS` of their entries.
///
/// The doc comment is the statement. Each input names a [domain](crate::domain), which fixes its
/// type and is checked before the body runs; the body adds the refusals that are its own, and
/// computes an `f64`. `falls_with` names the row count that the bound can be inverted for.
macro_rules! theorems {
    (topic = $topic:literal; $(
        $(#[doc = $statement:literal])+
        #[bound($id:literal, $kind:ident, $source:literal)]
        $(#[assumes($assumptions:literal)])?
        $(#[certifies($certifies:ident)])?
        $(#[falls_with($rows:ident)])?
        pub fn $function:ident($($input:ident: $domain:ident = $meaning:literal),+ $(,)?) -> $output:ty
        $body:block
    )+) => {
        $(
            $(#[doc = $statement])+
            ///
            #[doc = concat!("Id `", $id, "`. Kind: [`Kind::", stringify!($kind), "`](crate::Kind::", stringify!($kind), "). Source: ", $source, ".")]
            $(
                ///
                #[doc = concat!("Certifies [`Certifies::", stringify!($certifies), "`](crate::Certifies::", stringify!($certifies), ").")]
            )?
            $(
                ///
                /// # Assumptions
                #[doc = $assumptions]
            )?
            ///
            /// # Inputs
            $(#[doc = concat!("- `", stringify!($input), "`: ", $meaning, "; ", $crate::domain::domain!($domain words), ".")])+
            ///
            /// # Errors
            /// If an input is outside its domain, or the value is too large to represent.
            #[allow(non_snake_case, reason = "inputs are the theorem's own symbols")]
            pub fn $function($($input: $crate::domain::domain!($domain type)),+) -> $crate::Result<$output> {
                use $crate::domain::{Argument, domain};
                $($input.check(stringify!($input), domain!($domain words), domain!($domain test))?;)+
                $crate::define::Output::from_formula($body, $id)
            }
        )+

        pub(crate) const BOUNDS: &[$crate::Bound] = &[$($crate::Bound {
            id: $id,
            topic: $topic,
            kind: $crate::Kind::$kind,
            source: $source,
            statement: concat!($($statement),+).trim_ascii(),
            assumptions: $crate::define::optional!($($assumptions)?),
            certifies: $crate::define::optional!($($crate::Certifies::$certifies)?),
            rows: $crate::define::optional!($(stringify!($rows))?),
            inputs: &[$($crate::Input {
                name: stringify!($input),
                meaning: $meaning,
                domain: $crate::domain::domain!($domain words),
            }),+],
            function: |inputs| {
                use $crate::domain::{Argument, domain};
                let value = $function($(Argument::read(
                    inputs.get(stringify!($input))?,
                    stringify!($input),
                    domain!($domain words),
                )?),+)?;
                Ok($crate::define::Output::into_f64(value))
            },
        }),+];
    };
}

macro_rules! optional {
    () => {
        None
    };
    ($value:expr) => {
        Some($value)
    };
}

pub(crate) use {optional, theorems};

/// A type that a bound returns.
pub(crate) trait Output: Sized {
    fn from_formula(value: f64, id: &'static str) -> Result<Self>;

    fn into_f64(self) -> f64;
}

impl Output for f64 {
    fn from_formula(value: f64, id: &'static str) -> Result<Self> {
        // Adding zero turns −0 into 0.
        if value.is_finite() { Ok(value + 0.0) } else { Err(Error::Overflow { id }) }
    }

    fn into_f64(self) -> f64 {
        self
    }
}

impl Output for u64 {
    fn from_formula(value: f64, id: &'static str) -> Result<Self> {
        if value < u64::MAX as f64 { Ok(value as u64) } else { Err(Error::Overflow { id }) }
    }

    fn into_f64(self) -> f64 {
        self as f64
    }
}
