//! The relative entropy of two coins, and its inverses.

use super::bracket;

/// x·ln(x/mean) − (x − mean), given the difference too, which the caller knows more exactly.
///
/// Near the mean the two terms cancel, so a series takes over (Loader, 2000).
pub(super) fn deviance(x: f64, mean: f64, difference: f64) -> f64 {
    if x == 0.0 {
        return mean;
    }
    let v = difference / (x + mean);
    if v.abs() >= 0.1 {
        let ratio = x / mean;
        let ln_ratio = if ratio.is_normal() { ratio.ln() } else { x.ln() - mean.ln() };
        return x * ln_ratio - difference;
    }
    // Each term is under a hundredth of the one before.
    let series = (1..=9).rev().fold(0.0, |sum, j| (sum + 1.0 / f64::from(2 * j + 1)) * v * v);
    difference * v + 2.0 * x * v * series
}

pub(crate) fn kl(q: f64, p: f64) -> f64 {
    deviance(q, p, q - p) + deviance(1.0 - q, 1.0 - p, p - q)
}

/// The largest p with kl(q, p) ≤ c, rounded up.
pub(crate) fn largest_within(q: f64, c: f64) -> f64 {
    if c == 0.0 { q } else { bracket(q, 1.0, |p| kl(q, p) > c).1 }
}

/// The least p with kl(q, p) ≤ c, rounded down.
pub(crate) fn least_within(q: f64, c: f64) -> f64 {
    if c == 0.0 { q } else { bracket(0.0, q, |p| kl(q, p) <= c).0 }
}
