//! Tells a column that varies from one that only rounding has stirred.

/// Values this near, as a share of their size, may be one number that was computed in two ways.
pub const ROUNDING: f64 = 8.0 * f64::EPSILON;

/// Whether the `values` differ by no more than rounding, as 0.3 and 0.1 + 0.2 do.
pub fn is_constant(values: impl IntoIterator<Item = f64>) -> bool {
    let mut values = values.into_iter();
    let first = values.next().unwrap_or_default();
    values.all(|value| (value - first).abs() <= ROUNDING * first.abs())
}
