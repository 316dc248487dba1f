//! Gauss–Legendre quadrature on [0, 1].

use std::f64::consts::PI;

/// The points and weights that integrate every polynomial of a degree below 2 × `count` exactly.
pub(super) fn gauss_legendre(count: usize) -> Vec<(f64, f64)> {
    // Newton's method doubles the digits of this first guess in each step.
    const STEPS: usize = 6;
    let point = |index: usize| {
        let mut x = (PI * (index as f64 + 0.75) / (count as f64 + 0.5)).cos();
        for _ in 0..STEPS {
            let (value, slope) = legendre(count, x);
            x -= value / slope;
        }
        let slope = legendre(count, x).1;
        ((1.0 - x) / 2.0, 1.0 / ((1.0 - x) * (1.0 + x) * slope * slope))
    };
    (0..count).map(point).collect()
}

/// The Legendre polynomial of this `degree` at `x`, and its slope.
fn legendre(degree: usize, x: f64) -> (f64, f64) {
    let next = |(before, last): (f64, f64), n: usize| {
        let n = n as f64;
        (last, ((2.0 * n - 1.0) * x * last - (n - 1.0) * before) / n)
    };
    let (before, value) = (2..=degree).fold((1.0, x), next);
    (value, degree as f64 * (before - x * value) / ((1.0 - x) * (1.0 + x)))
}
