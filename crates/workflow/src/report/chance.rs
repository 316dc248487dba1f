//! How much of a difference may be chance.

use crate::score::quality::mean;

/// So many standard errors hold 95% of a normal distribution.
pub(super) const CLEAR: f64 = 1.96;

/// Wilson's 95% interval for a `share` of so many `rows`.
pub(super) fn interval(share: f64, rows: usize) -> (f64, f64) {
    let prior = CLEAR * CLEAR / rows as f64;
    let reach = (prior * share * (1.0 - share) + prior * prior / 4.0).sqrt();
    let end = |reach: f64| ((share + prior / 2.0 + reach) / (1.0 + prior)).clamp(0.0, 1.0);
    (if share == 0.0 { 0.0 } else { end(-reach) }, if share == 1.0 { 1.0 } else { end(reach) })
}

/// The mean of `values`, and their variance.
pub(super) fn moments(values: impl ExactSizeIterator<Item = f64> + Clone) -> (f64, f64) {
    let centre = mean(values.clone());
    (centre, mean(values.map(|value| (value - centre).powi(2))))
}

/// Whether the mean of each row's gain is above 0 by more than chance.
pub(super) fn is_clear(gains: impl ExactSizeIterator<Item = f64> + Clone) -> bool {
    let (rows, (gain, variance)) = (gains.len() as f64, moments(gains));
    // Five rows that all gain would do so by chance once in 32 times.
    rows > 5.0 && gain > CLEAR * (variance / (rows - 1.0)).sqrt()
}
