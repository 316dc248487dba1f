//! Keeps a certified limit clear of the rows that set it.
//!
//! Many rows of a table may have just the score that a limit is taken from. Another processor, or an
//! exported model, rounds that score otherwise, and would then put them all on the wrong side.

use learnable_core::program::{Binary, Builder, Value};

/// Far above the rounding error of a score, and far below what tells two rows apart.
const MARGIN: f64 = 1e-10;

/// `limit`, moved a little up or down as `sign` says, but not onto or past any of `scores`.
pub(crate) fn cleared(limit: f64, sign: f64, scores: &[f64]) -> f64 {
    let distances = scores.iter().map(|score| sign * (score - limit)).filter(|&it| it > 0.0);
    let nearest = distances.fold(f64::INFINITY, f64::min);
    // A quarter of the smallest distance rounds to none.
    if limit.is_finite() { limit + sign * (MARGIN * limit.abs()).min(nearest / 4.0) } else { limit }
}

/// `a` − `b` in a program, where equal infinities tie too.
pub(crate) fn lower_difference(builder: &mut Builder, a: Value, b: Value) -> Value {
    let [are_tied, difference] =
        [Binary::Equals, Binary::Subtract].map(|it| builder.combine(it, a, b));
    let nothing = builder.constant([0.0]);
    builder.choose(are_tied, nothing, difference)
}
