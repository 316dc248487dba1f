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

/// Spearman's correlation, for values without ties.
pub(crate) fn spearman(a: &[f64], b: &[f64]) -> f64 {
    let ranks = |values: &[f64]| {
        let sorted = ascending(values);
        values
            .iter()
            .map(|value| sorted.partition_point(|it| it < value) as f64)
            .collect::<Vec<_>>()
    };
    pearson(&ranks(a), &ranks(b))
}

pub(crate) fn median(values: &[f64]) -> f64 {
    let sorted = ascending(values);
    sorted[(sorted.len() - 1) / 2].midpoint(sorted[sorted.len() / 2])
}

/// The median of each figure, over the draws.
pub(crate) fn medians<const N: usize>(draws: &[[f64; N]]) -> [f64; N] {
    std::array::from_fn(|at| median(&draws.iter().map(|draw| draw[at]).collect::<Vec<_>>()))
}

fn ascending(values: &[f64]) -> Vec<f64> {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted
}
