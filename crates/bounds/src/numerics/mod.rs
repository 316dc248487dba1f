//! Arithmetic that stays accurate for a billion rows and δ = 1e-300.

pub(crate) mod binomial;
pub(crate) mod divergence;

/// ln(`numerator`/`delta`), without the quotient, which may overflow.
pub(crate) fn ln_over(numerator: f64, delta: f64) -> f64 {
    numerator.ln() - delta.ln()
}

/// √(2·ln(`numerator`/`delta`)/m), the price of confidence in bounds from McDiarmid's inequality.
pub(crate) fn confidence(numerator: f64, delta: f64, m: u64) -> f64 {
    (2.0 * ln_over(numerator, delta) / m as f64).sqrt()
}

/// The Euclidean norm, without overflow or underflow in the squares.
pub(crate) fn norm(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(0.0, f64::hypot)
}

/// ln(eᵃ + eᵇ).
pub(crate) fn ln_sum(a: f64, b: f64) -> f64 {
    let (small, large) = (a.min(b), a.max(b));
    if small == f64::NEG_INFINITY { large } else { large + (small - large).exp().ln_1p() }
}

/// ln(eᵃ − eᵇ), for a ≥ b.
pub(crate) fn ln_difference(a: f64, b: f64) -> f64 {
    if b >= a { f64::NEG_INFINITY } else { a + (-(b - a).exp()).ln_1p() }
}

/// The least count above `low` for which `test`, false at `low` and true at `high`, is true.
/// It is not called at either end.
pub(crate) fn first_true(mut low: u64, mut high: u64, test: impl Fn(u64) -> bool) -> u64 {
    while high - low > 1 {
        let middle = low + (high - low) / 2;
        *(if test(middle) { &mut high } else { &mut low }) = middle;
    }
    high
}

/// The adjacent doubles in `low..=high` between which `is_past` turns true.
///
/// Doubles that are not negative are ordered as their bits, so 64 halvings find a root of any
/// size, and the caller can take the end that is on its safe side.
pub(crate) fn bracket(low: f64, high: f64, is_past: impl Fn(f64) -> bool) -> (f64, f64) {
    let (low, high) = (low.abs().to_bits(), high.abs().to_bits());
    let past = first_true(low, high, |bits| is_past(f64::from_bits(bits)));
    (f64::from_bits(past.saturating_sub(1).max(low)), f64::from_bits(past))
}
