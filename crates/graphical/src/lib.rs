//! Graphical models: joint distributions that are products of small factors.

mod naive_bayes;

pub use naive_bayes::{Distribution, NaiveBayes, NaiveBayesModel};

/// ln(eᵃ + eᵇ).
#[inline]
fn log_add(a: f64, b: f64) -> f64 {
    let (low, high) = if a < b { (a, b) } else { (b, a) };
    if low == f64::NEG_INFINITY { high } else { high + (low - high).exp().ln_1p() }
}
