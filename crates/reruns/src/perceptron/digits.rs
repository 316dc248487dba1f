//! The small digits as this chapter cuts them, and the geometry of a pair.

use learnable_core::prelude::*;
use learnable_core::{Row, Split};
use learnable_data::bundled;
use learnable_kernel::Svm;

use crate::statistics::largest;

/// The 45 pairs a < b.
pub(super) fn pairs() -> impl Iterator<Item = [usize; 2]> {
    (0..10).flat_map(|a| (a + 1..10).map(move |b| [a, b]))
}

/// The rows of two digits, in order. The first digit is class 1, the positive side.
pub(super) fn pair(digits: &Sample<usize>, pair: [usize; 2]) -> Result<Sample<usize>> {
    let is_kept = |row: &usize| pair.contains(&digits.targets()[*row]);
    let kept = digits.select(&(0..digits.n_rows()).filter(is_kept).collect::<Vec<_>>())?;
    kept.with_targets(kept.targets().iter().map(|&digit| usize::from(digit == pair[0])).collect())
}

/// Rows 0, 2, 4, … to train on, and the others to test on.
pub(super) fn alternate_rows() -> Result<(Sample<usize>, Sample<usize>)> {
    let digits = bundled::digits().sample();
    let is_odd: Vec<_> = (0..digits.n_rows()).map(|row| row % 2 == 1).collect();
    digits.split(&Split::from_mask(&is_odd)?)
}

/// The margin γ that `svm` finds between the two classes.
pub(super) fn margin(svm: Svm, pair: &Sample<usize>, context: &Context) -> anyhow::Result<f64> {
    let model = svm.tol(1e-6).fit_with(pair, context)?;
    anyhow::ensure!(model.converged(), "the solver stopped at its cap");
    Ok(model.machines()[0].margin())
}

/// R², the largest squared norm of a row.
pub(super) fn squared_radius(pair: &Sample<usize>) -> Result<f64> {
    Ok(largest(pair.features().rows()?.iter().map(Row::squared_norm)))
}
