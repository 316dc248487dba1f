//! How many rows a bound needs.

use crate::domain::{Argument, MOST_COUNT, MOST_TRIALS, domain};
use crate::numerics::first_true;
use crate::{Error, Result};

/// The fewest rows for which `bound` is `eps` or less.
///
/// `bound` must not rise with the number of rows. A count that it refuses, such as fewer rows than
/// the VC dimension, is taken to be too few.
///
/// # Errors
/// If `eps` is not strictly between 0 and 1, if `bound` refuses every count, or if it stays above
/// `eps` for as many rows as it accepts.
pub fn least_rows(eps: f64, bound: impl Fn(u64) -> Result<f64>) -> Result<u64> {
    eps.check("eps", domain!(Fraction words), domain!(Fraction test))?;
    let suffices = |rows| bound(rows).is_ok_and(|value| value <= eps);
    match (0..=MOST_COUNT.ilog2()).map(|power| 1 << power).find(|&rows| suffices(rows)) {
        Some(enough) => Ok(first_true(enough / 2, enough, suffices)),
        None => {
            let at = |rows| bound(rows).map(|value| Error::Unreachable { eps, rows, value });
            Err(at(MOST_COUNT).or_else(|_| at(MOST_TRIALS))?)
        }
    }
}
