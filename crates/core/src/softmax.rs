//! From scores to probabilities, without overflow.

/// Replaces each score z by e^z / Σ e^z, and returns ln Σ e^z.
///
/// A score of −∞ gets probability 0. If all are −∞ there is no distribution, and they become NaN.
///
/// ```
/// let mut scores = [1000.0, 1000.0, f64::NEG_INFINITY];
/// assert_eq!(learnable_core::softmax(&mut scores), 1000.0 + 2f64.ln());
/// assert_eq!(scores, [0.5, 0.5, 0.0]);
/// ```
#[inline]
pub fn softmax(scores: &mut [f64]) -> f64 {
    let top = greatest(scores.iter().copied());
    scores.iter_mut().for_each(|score| *score = (*score - top).exp());
    let total: f64 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= total);
    top + total.ln()
}

/// ln Σ e^z, which is −∞ if there is no score or all are −∞.
#[inline]
pub fn log_sum_exp(scores: impl Iterator<Item = f64> + Clone) -> f64 {
    let top = greatest(scores.clone());
    top + scores.map(|score| (score - top).exp()).sum::<f64>().ln()
}

/// Never −∞, since −∞ − −∞ is NaN.
#[inline]
fn greatest(scores: impl Iterator<Item = f64>) -> f64 {
    scores.fold(f64::MIN, f64::max)
}
