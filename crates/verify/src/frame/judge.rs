//! The tests that theorems and controls are both put to.
//!
//! A statistical test wrongly rejects a true statement once in a thousand runs at most. No cases at
//! all, or one that is not a number, gives a comparison that fails the run.

use learnable_bounds::Binomial;
use learnable_report::{Comparison, figure};

/// The chance of failure that the bounds are asked for.
pub(crate) const DELTA: f64 = 0.05;

const ROUNDING: f64 = 1e-9;
const LEVEL: f64 = 0.001;
/// The normal quantile that leaves half of `LEVEL` above it.
const Z: f64 = 3.290_526_731_491_9;

/// What was measured, and then what the statement says of it.
pub(crate) type Case = (f64, f64);

/// The same measurements against `factor` times the bounds.
pub(crate) fn scaled(cases: &[Case], factor: f64) -> Vec<Case> {
    cases.iter().map(|&(measured, bound)| (measured, factor * bound)).collect()
}

/// Every measurement against one bound.
pub(crate) fn against(values: &[f64], bound: f64) -> Vec<Case> {
    values.iter().map(|&value| (value, bound)).collect()
}

/// No measurement is above its bound. The closest case is shown.
pub(crate) fn at_most(cases: &[Case]) -> Comparison {
    let ((measured, bound), holds) = closest(cases, ROUNDING, |(measured, bound)| measured - bound);
    counted(Comparison::new(bound, measured, holds), "closest", cases).slack(bound / measured)
}

/// No measurement is below its bound. The closest case is shown.
pub(crate) fn at_least(cases: &[Case]) -> Comparison {
    let ((measured, bound), holds) = closest(cases, ROUNDING, |(measured, bound)| bound - measured);
    counted(Comparison::new(bound, measured, holds), "closest", cases).slack(measured / bound)
}

/// Every measurement is as stated, but for rounding. The worst case is shown.
pub(crate) fn equal(cases: &[Case]) -> Comparison {
    equal_within(ROUNDING, cases)
}

/// As [`equal`], for what a solver finds only to some `tolerance`.
pub(crate) fn equal_within(tolerance: f64, cases: &[Case]) -> Comparison {
    let ((measured, stated), holds) = closest(cases, tolerance, |(a, b)| (a - b).abs());
    counted(Comparison::new(stated, measured, holds), "worst", cases)
}

/// The case with the largest `excess` for its size, and whether all are within `tolerance`.
fn closest(cases: &[Case], tolerance: f64, excess: impl Fn(Case) -> f64) -> (Case, bool) {
    let rank = |&case: &Case| {
        let (excess, size) = (excess(case), case.0.abs().max(case.1.abs()));
        let fails = excess.is_nan() || excess > tolerance * size.clamp(1.0, f64::MAX);
        // A case of zero against zero says nothing about how close the bound comes.
        let nearness = if size > tolerance { excess / size } else { size - 3.0 };
        (excess.is_nan(), fails, nearness)
    };
    let order = |a: &&Case, b: &&Case| {
        let (a, b) = (rank(a), rank(b));
        (a.0, a.1).cmp(&(b.0, b.1)).then(a.2.total_cmp(&b.2))
    };
    let worst = cases.iter().max_by(order).unwrap_or(&(f64::NAN, f64::NAN));
    (*worst, !rank(worst).1)
}

fn counted(comparison: Comparison, word: &str, cases: &[Case]) -> Comparison {
    match cases.len() {
        1 => comparison,
        count => comparison.detail(format!("{word} of {count} cases")),
    }
}

/// The draws exceed their bounds no more often than a chance of `delta` explains. The draw shown
/// is the one that a share `delta` of the others come closer than.
pub(crate) fn rate(draws: &[Case], delta: f64) -> Comparison {
    if draws.is_empty() || draws.iter().any(|(measured, bound)| (measured - bound).is_nan()) {
        return Comparison::new(f64::NAN, f64::NAN, false);
    }
    let mut sorted = draws.to_vec();
    sorted.sort_by(|a, b| (a.0 - a.1).total_cmp(&(b.0 - b.1)));
    let (count, (measured, bound)) = (draws.len(), sorted[quantile_place(draws.len(), delta)]);
    let violations = draws.iter().filter(|(measured, bound)| measured > bound).count();
    Comparison::new(bound, measured, violations <= most_violations(count, delta))
        .detail(format!("exceeded in {violations} of {count} draws"))
        .slack(bound / measured)
}

/// The most violations in `draws` that a true bound is forgiven.
pub(super) fn most_violations(draws: usize, delta: f64) -> usize {
    let law = Binomial::new(draws as u64, delta).expect("there are draws, and δ is a probability");
    (0..draws).find(|&count| law.above(count as u64) <= LEVEL).unwrap_or(draws)
}

/// The value that a share [`DELTA`] of `values` exceed.
pub(crate) fn percentile_95(values: &[f64]) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[quantile_place(values.len(), DELTA)]
}

fn quantile_place(count: usize, delta: f64) -> usize {
    count - 1 - (delta * count as f64) as usize
}

/// A quantity of known law exceeds `bound` with probability `chance`, which must be [`DELTA`] at
/// most. Its `percentile_95` is shown.
pub(crate) fn chance(bound: f64, percentile_95: f64, chance: f64) -> Comparison {
    Comparison::new(bound, percentile_95, chance <= DELTA + ROUNDING)
        .detail(format!("fails with probability {}", figure(chance)))
        .slack(bound / percentile_95)
}

/// The mean's 99.9% interval does not lie wholly above `bound`.
pub(crate) fn mean_at_most(draws: &[f64], bound: f64) -> Comparison {
    mean_test(draws, bound, |mean, reach| mean - reach <= bound).slack(bound / mean(draws))
}

/// The mean's 99.9% interval does not lie wholly below `bound`.
pub(crate) fn mean_at_least(draws: &[f64], bound: f64) -> Comparison {
    mean_test(draws, bound, |mean, reach| mean + reach >= bound).slack(mean(draws) / bound)
}

/// The mean's 99.9% interval holds `stated`.
pub(crate) fn mean_equals(draws: &[f64], stated: f64) -> Comparison {
    mean_test(draws, stated, |mean, reach| (mean - stated).abs() <= reach)
}

fn mean_test(draws: &[f64], bound: f64, holds: impl Fn(f64, f64) -> bool) -> Comparison {
    let (mean, count) = (mean(draws), draws.len() as f64);
    let variance = draws.iter().map(|draw| (draw - mean).powi(2)).sum::<f64>() / (count - 1.0);
    // Student's quantile, to first order in 1/count.
    let reach = (Z + (Z.powi(3) + Z) / (4.0 * (count - 1.0))) * (variance / count).sqrt();
    let shown = if reach < ROUNDING { 0.0 } else { reach };
    Comparison::new(bound, mean, holds(mean, reach + ROUNDING))
        .detail(format!("mean of {count} draws, ± {}", figure(shown)))
}

pub(crate) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}
