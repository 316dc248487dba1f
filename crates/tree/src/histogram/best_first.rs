//! Trees that split the leaf that gains most, until none does or there are enough.

use std::collections::BinaryHeap;

use super::bins::Contents;
use super::cuts::{self, Found};
use super::growth::{Growth, Leaf};
use super::wide::Tally;
use crate::grow::Open;

/// Fewer bins to search are not worth a thread.
const LEAST_PARALLEL_BINS: usize = 1024;

pub(super) fn grow(growth: &mut Growth<'_>, root: Leaf) {
    // A search among few thresholds is meant to be wary. The root has the most rows to order levels
    // by, and below it they are then no easier to overfit than numbers.
    let orders = growth.newton.n_thresholds.map(|_| growth.orders(&root));
    let is_long = growth.layout.n_bins >= LEAST_PARALLEL_BINS
        || growth.columns().any(|(_, bins)| bins.wide().is_some());
    let is_parallel = is_long && growth.shards.len() > 1;

    let (mut open, mut new) = (BinaryHeap::new(), [Some(root), None]);
    let [one, other] = &mut [Vec::new(), Vec::new()];
    loop {
        let choose = |side: usize, tallies: &mut Vec<Tally>| {
            choose(growth, new[side].as_ref()?, orders.as_deref(), tallies)
        };
        let choices = match is_parallel {
            true => rayon::join(|| choose(0, one), || choose(1, other)).into(),
            false => [choose(0, one), choose(1, other)],
        };
        for (leaf, choice) in new.into_iter().zip(choices) {
            match (leaf, choice) {
                (Some(leaf), Some((place, found))) => {
                    let (priority, node) = (found.fall - leaf.model.fall(), leaf.number);
                    let choice = (leaf, place, found);
                    open.push(Open { priority, node, span: 0..0, depth: 0, choice });
                }
                (leaf, _) => growth.spare.extend(leaf.map(|leaf| leaf.histogram)),
            }
        }
        if growth.is_full() {
            break;
        }
        let Some(Open { choice: (leaf, place, found), .. }) = open.pop() else { break };
        new = growth.split(leaf, place, found);
    }
    growth.spare.extend(open.into_iter().map(|it| it.choice.0.histogram));
}

/// The best split that gains anything, and the place of its column. Ties go to the first.
fn choose(
    growth: &Growth<'_>,
    Leaf { number, model, histogram, .. }: &Leaf,
    orders: Option<&[Option<Vec<u32>>]>,
    tallies: &mut Vec<Tally>,
) -> Option<(usize, Found)> {
    let (mut best, mut floor) = (None, model.fall());
    for (at, (place, bins)) in growth.columns().enumerate() {
        let (column, tries) = (growth.layout.column(histogram, at), growth.tries(*number, at));
        let found = match (&bins.contents, orders.and_then(|orders| orders[at].as_ref())) {
            (Contents::Numbers { .. }, _) => {
                cuts::of_numbers(model, column, tries, growth.newton.slope(bins), floor)
            }
            (_, Some(order)) => cuts::of_levels(model, (bins, column), order, tries, floor),
            (_, None) => cuts::of_levels(model, (bins, column), &model.order(column), tries, floor),
        };
        if let Some(found) = found {
            (floor, best) = (found.fall, Some((place, found)));
        }
    }
    for (place, wide) in growth.columns().filter_map(|(place, bins)| Some((place, bins.wide()?))) {
        let rows = (&*growth.shards, &growth.binned.codes[place][..]);
        if let Some(found) = wide.best_cut(rows, (*number, model), floor, tallies) {
            (floor, best) = (found.fall, Some((place, found)));
        }
    }
    best
}
