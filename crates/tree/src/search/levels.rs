//! The best subset of a categorical column's levels. Missing cells are one more level.

use std::cmp::Reverse;

use super::{Best, Cut, Objective, Rule, Sizes, add_to};

/// With more than two classes, every subset is tried up to this many levels.
const MOST_EXHAUSTIVE: usize = 10;
/// Beyond that, the levels are ordered by this many classes at most. Each order takes a pass over
/// every level's sums, so one for every class would be quadratic in the classes.
const MOST_ORDERS: usize = 16;
/// Half of a node's weight, however its parts were rounded.
pub(super) const HALF: f64 = 0.5 + 1e-9;

/// The rows of a node that have one code.
#[derive(Clone, Copy)]
pub(crate) struct Level<'a> {
    pub(crate) code: u32,
    pub(crate) rows: usize,
    pub(crate) sums: &'a [f64],
}

/// `levels` come in ascending order of code.
pub(crate) fn best_subset(
    objective: &impl Objective,
    sizes: Sizes,
    levels: &[Level<'_>],
) -> Option<Cut> {
    let (gain, in_subset) = if objective.n_orders() > 1 && levels.len() <= MOST_EXHAUSTIVE {
        among_all_subsets(objective, sizes, levels)?
    } else {
        among_prefixes(objective, sizes, levels)?
    };
    let side = |inside: bool| levels.iter().zip(&in_subset).filter(move |(_, is)| **is == inside);
    // The lighter side is listed, so that a level which this node never saw joins the heavier.
    let subset_is_lighter = side(true).map(|(l, _)| objective.share(l.sums)).sum::<f64>() <= HALF;
    Some(Cut { gain, rule: Rule::Among(side(subset_is_lighter).map(|(l, _)| l.code).collect()) })
}

fn among_all_subsets(
    objective: &impl Objective,
    sizes: Sizes,
    levels: &[Level<'_>],
) -> Option<(f64, Vec<bool>)> {
    let mut best = Best::new(objective);
    let mut left = vec![0.0; objective.width()];
    let members = |subset: u32| (0..levels.len()).map(move |level| subset >> level & 1 == 1);
    // The last level stays right, since a subset and its complement are one split.
    for subset in 1..1 << (levels.len() - 1) {
        let chosen = || levels.iter().zip(members(subset)).filter_map(|(l, is)| is.then_some(l));
        if sizes.allow(chosen().map(|level| level.rows).sum()) {
            left.fill(0.0);
            chosen().for_each(|level| add_to(&mut left, level.sums));
            let gain = objective.gain(&left);
            best.offer(gain, || (gain, subset));
        }
    }
    best.found.map(|(gain, subset)| (gain, members(subset).collect()))
}

fn among_prefixes(
    objective: &impl Objective,
    sizes: Sizes,
    levels: &[Level<'_>],
) -> Option<(f64, Vec<bool>)> {
    let sorted = |order: usize| {
        let mut keyed: Vec<_> =
            levels.iter().map(|l| objective.key(l.sums, order)).zip(0..).collect();
        keyed.sort_by(|a, b| a.0.total_cmp(&b.0));
        keyed.into_iter().map(|(_, level): (f64, usize)| level)
    };
    let mut best = Best::new(objective);
    for order in heaviest_orders(objective, levels) {
        let (mut left, mut left_rows) = (vec![0.0; objective.width()], 0);
        for (level, length) in sorted(order).zip(1..) {
            add_to(&mut left, levels[level].sums);
            left_rows += levels[level].rows;
            if sizes.allow(left_rows) {
                let gain = objective.gain(&left);
                best.offer(gain, || (gain, order, length));
            }
        }
    }
    let (gain, order, length) = best.found?;
    let mut in_subset = vec![false; levels.len()];
    sorted(order).take(length).for_each(|level| in_subset[level] = true);
    Some((gain, in_subset))
}

/// The orders to try, ascending. Where there are several, order j is by the share of sum j.
fn heaviest_orders(objective: &impl Objective, levels: &[Level<'_>]) -> Vec<usize> {
    let mut orders = Vec::from_iter(0..objective.n_orders());
    if orders.len() > MOST_ORDERS {
        let mut totals = vec![0.0; objective.width()];
        levels.iter().for_each(|level| add_to(&mut totals, level.sums));
        let whole: f64 = totals.iter().sum();
        // Rounded, so that the order of summing breaks no tie.
        let weight = |order: usize| (1e9 * (totals[order] / whole)).round() as u64;
        orders.sort_by_key(|&order| Reverse(weight(order)));
        orders.truncate(MOST_ORDERS);
        orders.sort_unstable();
    }
    orders
}
