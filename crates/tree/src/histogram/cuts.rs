//! The best way to cut one column of a node's histogram.
//!
//! Falls of the loss are doubled here, and in the [`Units`] of the tree. With a = H + λ for the left
//! side, b for the right and S = a + b, a cut makes the loss fall by
//!
//! G_left²/a + G_right²/b = G²/S + S (G_left − aG/S)²/ab.
//!
//! So whether it beats the best so far takes a few products, and no division.

use super::bins::{Bins, Contents};
use super::newton::{Newton, Slope};
use super::sketch::Left;
use super::sums::{Sums, Units};

/// A side needs this much curvature, or its step could be huge. The figure is scikit-learn's.
pub(super) const LEAST_HESSIAN: f64 = 1e-3;
/// A fall must exceed another by this factor to be better, so that rounding breaks no tie.
pub(super) const CLEARLY: f64 = 1.0 + 1e-10;

/// The second-order model of the loss in one node.
#[derive(Clone, Copy)]
pub(super) struct Quadratic {
    pub(super) units: Units,
    pub(super) totals: Sums,
    /// What the steps of the node and of all below it must keep to.
    pub(super) range: [f64; 2],
    penalty: f64,
    pub(super) least_hessian: f64,
    pub(super) least_rows: usize,
}

impl Quadratic {
    pub(super) fn of_root(newton: &Newton, units: Units, totals: Sums) -> Self {
        Self {
            units,
            totals,
            range: [f64::NEG_INFINITY, f64::INFINITY],
            penalty: newton.l2_regularization * units.hessian(),
            least_hessian: LEAST_HESSIAN * units.hessian(),
            least_rows: newton.min_samples_leaf,
        }
    }

    /// Those of the children, if the rows that sum to `left` go left.
    pub(super) fn children(&self, left: Sums, slope: Slope) -> [Self; 2] {
        let sides = [left, self.totals - left];
        let ranges = slope.part(self.range, sides.map(|side| self.step(side)));
        [0, 1].map(|side| Self { totals: sides[side], range: ranges[side], ..*self })
    }

    pub(super) fn n_rows(&self) -> usize {
        self.units.rows(self.totals)
    }

    /// Whether a `side` has at least half of the rows, and so takes missing cells if the node has none.
    pub(super) fn is_heavier(&self, side: Sums) -> bool {
        2 * self.units.rows(side) >= self.n_rows()
    }

    /// If the node stays a leaf.
    pub(super) fn fall(&self) -> f64 {
        self.fall_by(self.totals, self.step(self.totals))
    }

    /// If the rows that sum to `left` are parted from the others, unless that is not allowed.
    #[inline]
    pub(super) fn fall_of_cut(&self, left: Sums, slope: Slope) -> Option<f64> {
        let right = self.totals - left;
        if !(self.is_leaf(left) && self.is_leaf(right)) {
            return None;
        }
        let steps = [self.step(left), self.step(right)];
        slope.allows(steps).then(|| self.fall_by(left, steps[0]) + self.fall_by(right, steps[1]))
    }

    #[inline]
    fn is_leaf(&self, sums: Sums) -> bool {
        self.units.rows(sums) >= self.least_rows && sums.hessian() >= self.least_hessian
    }

    #[inline]
    fn step(&self, sums: Sums) -> f64 {
        let step = -sums.gradient() / (sums.hessian() + self.penalty).max(self.least_hessian);
        step.max(self.range[0]).min(self.range[1])
    }

    #[inline]
    fn fall_by(&self, sums: Sums, step: f64) -> f64 {
        -step * (2.0 * sums.gradient() + step * (sums.hessian() + self.penalty))
    }

    /// The positions of the `levels` that have rows, by their steps.
    pub(super) fn order(&self, levels: &[Sums]) -> Vec<u32> {
        let (mut keys, mut count) = (vec![0; levels.len()], 0);
        for (sums, at) in levels.iter().zip(0u64..) {
            let hessian = (sums.hessian() + self.penalty).max(self.least_hessian);
            // In single precision, rounding breaks few ties.
            let bits = ((sums.gradient() / hessian) as f32).to_bits();
            let ascending = if bits >> 31 == 0 { bits | 1 << 31 } else { !bits };
            keys[count] = u64::from(ascending) << 32 | at;
            // No branch could be predicted here.
            count += usize::from(!sums.is_empty());
        }
        keys.truncate(count);
        keys.sort_unstable();
        keys.iter().map(|&key| key as u32).collect()
    }

    /// The side of a cut of `order` that a test lists: the one without the `rare` levels, whose names
    /// then need not be stored, or else the lighter. New levels go with the other. Also its sums.
    pub(super) fn listed<'a>(
        &self,
        order: &'a [u32],
        Cut { last, left, .. }: Cut,
        rare: Option<u32>,
    ) -> (&'a [u32], Sums) {
        let (before, after) = order.split_at(last + 1);
        let lists_before = match rare {
            Some(rare) if order.contains(&rare) => !before.contains(&rare),
            _ => left.hessian() <= (0.5 + 1e-9) * self.totals.hessian(),
        };
        if lists_before { (before, left) } else { (after, self.totals - left) }
    }
}

/// A cut of a list of sums.
#[derive(Clone, Copy)]
pub(super) struct Cut {
    pub(super) fall: f64,
    /// The last item on the left.
    pub(super) last: usize,
    pub(super) left: Sums,
}

/// Which cuts of a column a node tries.
#[derive(Clone, Copy)]
pub(super) struct Tries {
    /// How many, if not all.
    pub(super) count: Option<usize>,
    /// A random number, for the first of them.
    pub(super) luck: u64,
}

impl Tries {
    pub(super) const ALL: Self = Self { count: None, luck: 0 };

    /// The first of `n_cuts` to try, and the distance to each next one.
    pub(super) fn among(self, n_cuts: usize) -> (usize, usize) {
        let stride = self.count.map_or(1, |count| n_cuts.div_ceil(count).max(1));
        ((((self.luck >> 32) * stride as u64) >> 32) as usize, stride)
    }
}

/// The best cut of `items` that makes the loss fall by more than `floor`. The rows that sum to
/// `start` go left with the first item.
#[inline]
pub(super) fn scan(
    node: &Quadratic,
    (start, items): (Sums, &[Sums]),
    tries: Tries,
    slope: Slope,
    floor: f64,
) -> Option<Cut> {
    // Cuts that leave too few rows on a side need no look.
    let (mut first, mut left) = (0, start);
    while first < items.len() && node.units.rows(left + items[first]) < node.least_rows {
        (first, left) = (first + 1, left + items[first]);
    }
    let (mut end, mut right) = (items.len(), Sums::default());
    while end > first && node.units.rows(right) < node.least_rows {
        (end, right) = (end - 1, right + items[end - 1]);
    }
    let items = items.get(first..end)?;
    let (skipped, stride) = tries.among(items.len());

    let whole = node.totals.hessian() + 2.0 * node.penalty;
    let (ratio, penalty) = (node.totals.gradient() / whole, node.penalty);
    let bar = |fall: f64| (CLEARLY * fall - ratio * node.totals.gradient()) / whole;
    let may_win = |left: Sums, bar: f64| {
        let a = left.hessian() + penalty;
        let excess = left.gradient() - ratio * a;
        excess * excess > bar * a * (whole - a)
    };
    let (mut best, mut least, mut floor) = (None, bar(floor), floor);
    let (mut passed, mut next) = (0, skipped);
    while next < items.len() {
        left += items[passed..=next].iter().copied().sum();
        // An exact search spends its time here.
        while stride == 1 && next + 1 < items.len() && !may_win(left, least) {
            next += 1;
            left += items[next];
        }
        if may_win(left, least)
            && let Some(fall) = node.fall_of_cut(left, slope).filter(|&it| it > CLEARLY * floor)
        {
            (best, least, floor) = (Some(Cut { fall, last: first + next, left }), bar(fall), fall);
        }
        (passed, next) = (next + 1, next + stride);
    }
    best
}

/// A cut of one column, as a test makes it.
pub(super) struct Found {
    pub(super) fall: f64,
    pub(super) cells: Left,
    pub(super) left: Sums,
}

/// The best threshold in a `column` of numbers, with missing cells on the better side.
pub(super) fn of_numbers(
    node: &Quadratic,
    column: &[Sums],
    tries: Tries,
    slope: Slope,
    floor: f64,
) -> Option<Found> {
    let (&missing, numbers) = column.split_last()?;
    let found = |cut: Cut, with_missing: bool| {
        // An exact search cuts a run of empty bins in the middle.
        let empty = numbers[cut.last + 1..].iter().position(|bin| !bin.is_empty());
        let last = match empty {
            None => numbers.len() - 1,
            Some(_) if tries.count.is_some() => cut.last,
            Some(empty) => cut.last + empty.div_ceil(2),
        };
        Found {
            fall: cut.fall,
            cells: Left::UpTo { last: last as u8, with_missing },
            left: cut.left,
        }
    };
    let without = scan(node, (Sums::default(), numbers), tries, slope, floor);
    if missing.is_empty() {
        return without.map(|cut| found(cut, node.is_heavier(cut.left)));
    }
    let to_beat = |best: Option<Cut>| best.map_or(floor, |cut| cut.fall);
    let (last, left) = (numbers.len() - 1, node.totals - missing);
    let apart = node.fall_of_cut(left, Slope::Free).filter(|&it| it > CLEARLY * to_beat(without));
    let missing_right = apart.map(|fall| Cut { fall, last, left }).or(without);
    let missing_left = scan(node, (missing, numbers), tries, slope, to_beat(missing_right));
    missing_left.map(|cut| found(cut, true)).or(missing_right.map(|cut| found(cut, false)))
}

/// The best cut of the levels of a `column` in this `order`.
pub(super) fn of_levels(
    node: &Quadratic,
    (bins, column): (&Bins, &[Sums]),
    order: &[u32],
    tries: Tries,
    floor: f64,
) -> Option<Found> {
    let items = Vec::from_iter(order.iter().map(|&bin| column[bin as usize]));
    let cut = scan(node, (Sums::default(), &items), tries, Slope::Free, floor)?;
    Some(listing(node, bins, order, cut))
}

pub(super) fn listing(node: &Quadratic, bins: &Bins, order: &[u32], cut: Cut) -> Found {
    let shared = if let Contents::Levels { shared, .. } = bins.contents { shared } else { None };
    let (listed, left) = node.listed(order, cut, shared.map(u32::from));
    Found { fall: cut.fall, cells: Left::Bins(listed.iter().map(|&bin| bin as u8).collect()), left }
}
