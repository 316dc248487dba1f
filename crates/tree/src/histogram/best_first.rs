//! Trees that split the leaf that gains most, until none does or there are enough.

use std::collections::BinaryHeap;

use super::bins::Contents;
use super::cuts::{self, Found};
use super::growth::{Growth, Leaf};
use super::wide::Tally;
use crate::grow::Open;

/// Fewer bins to search are not worth a thread.
const LEAST_PARALLEL_BINS: usize = 4096;
/// One node in so many looks at levels that told its parent nothing.
const SECOND_LOOK: usize = 8;

/// The split that a leaf has found.
struct Choice {
    place: usize,
    found: Found,
    /// Whether the levels of a [wide](super::wide) column tell anything there.
    levels_tell: bool,
}

pub(super) fn grow(growth: &mut Growth<'_>, root: Leaf) {
    // A search among few thresholds is meant to be wary. The root has the most rows to order levels
    // by, and below it they are then no easier to overfit than numbers.
    let orders = growth.newton.n_thresholds.map(|_| growth.orders(&root));
    let is_long = growth.layout.n_bins >= LEAST_PARALLEL_BINS
        || growth.columns().any(|(_, bins)| bins.wide().is_some());
    let is_parallel = is_long && growth.shards.len() > 1;

    let (mut open, mut new, mut levels_tell) = (BinaryHeap::new(), [Some(root), None], true);
    let [one, other] = &mut [Vec::new(), Vec::new()];
    loop {
        let choose = |side: usize, tallies: &mut Vec<Tally>| {
            choose(growth, new[side].as_ref()?, orders.as_deref(), levels_tell, tallies)
        };
        let choices = match is_parallel {
            true => rayon::join(|| choose(0, one), || choose(1, other)).into(),
            false => [choose(0, one), choose(1, other)],
        };
        for (leaf, choice) in new.into_iter().zip(choices) {
            match (leaf, choice) {
                (Some(leaf), Some(choice)) => {
                    let (priority, node) = (choice.found.fall - leaf.model.fall(), leaf.number);
                    let choice = (leaf, choice);
                    open.push(Open { priority, node, span: 0..0, depth: 0, choice });
                }
                (leaf, _) => growth.spare.extend(leaf.map(|leaf| leaf.histogram)),
            }
        }
        if growth.is_full() {
            break;
        }
        let Some(Open { choice: (leaf, choice), .. }) = open.pop() else { break };
        (new, levels_tell) = (growth.split(leaf, choice.place, choice.found), choice.levels_tell);
    }
    growth.spare.extend(open.into_iter().map(|it| it.choice.0.histogram));
}

/// The best split that gains anything. Ties go to the first.
fn choose(
    growth: &Growth<'_>,
    Leaf { number, model, histogram, .. }: &Leaf,
    orders: Option<&[Option<Vec<u32>>]>,
    levels_told_parent: bool,
    tallies: &mut Vec<Tally>,
) -> Option<Choice> {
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
    let (looks, mut levels_tell) = (levels_told_parent || number % SECOND_LOOK == 1, false);
    for (place, bins) in growth.columns() {
        let (Some(wide), true) = (bins.wide(), looks) else { continue };
        let rows = (&*growth.shards, &growth.binned.codes[place][..]);
        let (found, tell) = wide.best_cut(rows, (*number, model), floor, tallies);
        levels_tell |= tell;
        if let Some(found) = found {
            (floor, best) = (found.fall, Some((place, found)));
        }
    }
    best.map(|(place, found)| Choice { place, found, levels_tell })
}
