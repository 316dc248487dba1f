//! Summaries of measured figures.

pub(crate) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The largest value, or NaN if there is one, so that a broken measurement fails its claim.
pub(crate) fn largest(values: impl IntoIterator<Item = f64>) -> f64 {
    let larger = |most: f64, value: f64| if value > most || value.is_nan() { value } else { most };
    values.into_iter().fold(f64::NEG_INFINITY, larger)
}

/// The least value, or NaN if there is one.
pub(crate) fn least(values: impl IntoIterator<Item = f64>) -> f64 {
    -largest(values.into_iter().map(|value| -value))
}

/// Pearson's correlation.
pub(crate) fn pearson(a: &[f64], b: &[f64]) -> f64 {
    let comoment = |a: &[f64], b: &[f64]| -> f64 {
        let means = (mean(a), mean(b));
        a.iter().zip(b).map(|(a, b)| (a - means.0) * (b - means.1)).sum()
    };
    comoment(a, b) / (comoment(a, a) * comoment(b, b)).sqrt()
}
