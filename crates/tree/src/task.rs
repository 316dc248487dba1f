//! What a node's rows add up to, in classification and in regression.

use crate::Criterion;
use crate::criterion::entropy;
use crate::search::{Gini, Objective};
use crate::structure::Summary;

/// Gains that differ by less than this share of the node's impurity are ties.
const NOISE: f64 = 1e-12;
/// The most that this share grows to, where the targets have few digits to spare.
const MOST_NOISE: f64 = 1e-5;
/// The slot of a class that has none yet.
const UNSEEN: u32 = u32::MAX;

/// A training row of positive weight. Each node owns a slice of them.
#[derive(Clone, Copy)]
pub(crate) struct Item<T> {
    pub(crate) row: u32,
    pub(crate) target: T,
    pub(crate) weight: f64,
}

pub(crate) fn items<T>(weights: &[f64], target: impl Fn(usize) -> T) -> Vec<Item<T>> {
    // Which rows a bag holds cannot be predicted, so they are listed without a branch.
    let (mut rows, mut n_present) = (vec![0; weights.len()], 0);
    for (row, &weight) in (0..).zip(weights) {
        rows[n_present] = row;
        n_present += usize::from(weight > 0.0);
    }
    let item =
        |&row: &u32| Item { row, target: target(row as usize), weight: weights[row as usize] };
    rows[..n_present].iter().map(item).collect()
}

/// The [`Objective`] of one node at a time. Its gains are per unit of the node's weight.
pub(crate) trait Task: Objective + Clone + Send {
    type Target: Copy + Send + Sync;

    /// Forbids splits of which a side weighs less than this.
    fn with_least_weight(self, least_weight: f64) -> Self;

    /// Turns to the node that holds `items`.
    fn focus(&mut self, items: &mut [Item<Self::Target>]);

    /// Adds `item` to the sums that begin at `start` in `table`.
    fn add_at(&self, item: &Item<Self::Target>, table: &mut [f64], start: usize);

    #[inline]
    fn add(&self, item: &Item<Self::Target>, sums: &mut [f64]) {
        self.add_at(item, sums, 0);
    }

    /// The item's own sums, in a node that has two.
    #[inline]
    fn pair(&self, item: &Item<Self::Target>) -> [f64; 2] {
        let mut sums = [0.0; 2];
        self.add(item, &mut sums);
        sums
    }

    /// The node, if its criterion is Gini's and a side may have any weight.
    fn gini(&self) -> Option<Gini<'_>> {
        None
    }

    /// The sums of the whole node.
    fn totals(&self) -> &[f64];

    fn is_pure(&self) -> bool;

    fn summary(&self) -> Summary;

    /// What the node would predict as a leaf.
    fn outputs(&self) -> impl Iterator<Item = (u32, f64)>;
}

/// Sums are the weights of the classes *present in the node*: deep nodes have few, however many
/// the sample has. An item's target is its class's slot among those.
#[derive(Clone)]
pub(crate) struct Classification<'a> {
    labels: &'a [usize],
    criterion: Criterion,
    /// The new slot for each old one, during `focus`.
    renumbered: Vec<u32>,
    old_slots: Vec<u32>,
    classes: Vec<u32>,
    /// Each total in parts, during `focus`, so that a row need not wait for the one before.
    partial: Vec<[f64; 4]>,
    totals: Vec<f64>,
    /// Padded with a zero to an even length.
    shares: Vec<f64>,
    per_weight: f64,
    /// The least that a side of a split may weigh.
    least_weight: f64,
    summary: Summary,
}

impl<'a> Classification<'a> {
    pub(crate) fn new(labels: &'a [usize], n_classes: usize, criterion: Criterion) -> Self {
        Self {
            labels,
            criterion,
            renumbered: vec![UNSEEN; n_classes],
            old_slots: Vec::new(),
            classes: Vec::new(),
            partial: Vec::new(),
            totals: Vec::new(),
            shares: Vec::new(),
            per_weight: 0.0,
            least_weight: 0.0,
            summary: Summary::default(),
        }
    }

    #[inline(always)]
    fn information_gain(&self, left: &[f64], left_share: f64) -> f64 {
        let both_sides = |weight: f64, share: f64| split_entropy(weight * self.per_weight, share);
        self.summary.impurity + split_entropy(left_share, 1.0)
            - sum_over(left, &self.shares[..left.len()], both_sides)
    }
}

impl Objective for Classification<'_> {
    #[inline]
    fn width(&self) -> usize {
        self.totals.len()
    }

    #[inline(always)]
    fn gain(&self, left: &[f64]) -> f64 {
        let (left_share, shares) = (self.share(left), &self.shares[..left.len()]);
        if is_too_light(left_share, self.least_weight, self.per_weight) {
            return f64::NEG_INFINITY;
        }
        // Each class's weight on the left, less what it would be if the split told nothing. Unlike
        // a difference of impurities, this stays accurate when one side weighs next to nothing.
        let surplus = |weight: f64, share: f64| weight * self.per_weight - left_share * share;
        match self.criterion {
            Criterion::Entropy | Criterion::GainRatio => self.information_gain(left, left_share),
            Criterion::Twoing => {
                let distance = sum_over(left, shares, |l, p| surplus(l, p).abs());
                over_balance(distance * distance, left_share) / 4.0
            }
            _ => over_balance(sum_over(left, shares, |l, p| surplus(l, p).powi(2)), left_share),
        }
    }

    fn noise(&self) -> f64 {
        NOISE * self.summary.impurity
    }

    #[inline(always)]
    fn share(&self, sums: &[f64]) -> f64 {
        sum_over(sums, sums, |sum, _| sum) * self.per_weight
    }

    fn n_orders(&self) -> usize {
        if self.width() == 2 { 1 } else { self.width() }
    }

    fn key(&self, sums: &[f64], order: usize) -> f64 {
        rounded(sums[order] / sums.iter().sum::<f64>())
    }
}

impl Task for Classification<'_> {
    type Target = u32;

    fn with_least_weight(self, least_weight: f64) -> Self {
        Self { least_weight, ..self }
    }

    fn focus(&mut self, items: &mut [Item<u32>]) {
        self.classes.clear();
        self.partial.clear();
        let slots = &mut self.renumbered[..];
        for (at, item) in items.iter_mut().enumerate() {
            let slot = &mut slots[item.target as usize];
            if *slot == UNSEEN {
                *slot = self.classes.len() as u32;
                self.partial.push([0.0; 4]);
                self.old_slots.push(item.target);
                self.classes.push(self.labels[item.row as usize] as u32);
            }
            item.target = *slot;
            self.partial[item.target as usize][at % 4] += item.weight;
        }
        self.old_slots.drain(..).for_each(|slot| slots[slot as usize] = UNSEEN);
        self.totals.clear();
        self.totals.extend(self.partial.iter().map(|[a, b, c, d]| (a + c) + (b + d)));

        let weight: f64 = self.totals.iter().sum();
        self.per_weight = weight.recip();
        self.shares.clear();
        self.shares.extend(self.totals.iter().map(|total| total / weight));
        let impurity = self.criterion.impurity(self.shares.iter().copied());
        self.shares.resize(self.totals.len().next_multiple_of(2), 0.0);
        self.summary = Summary { rows: items.len() as u32, weight, impurity };
    }

    #[inline]
    fn gini(&self) -> Option<Gini<'_>> {
        let gini = Gini { shares: self.shares.as_chunks().0, per_weight: self.per_weight };
        (self.criterion == Criterion::Gini && self.least_weight == 0.0).then_some(gini)
    }

    #[inline]
    fn add_at(&self, item: &Item<u32>, table: &mut [f64], start: usize) {
        table[start + item.target as usize] += item.weight;
    }

    /// In registers: a pair that is read just after half of it was written waits for memory.
    #[inline]
    fn pair(&self, item: &Item<u32>) -> [f64; 2] {
        let second = item.weight * f64::from(item.target);
        [item.weight - second, second]
    }

    fn totals(&self) -> &[f64] {
        &self.totals
    }

    fn is_pure(&self) -> bool {
        self.classes.len() == 1
    }

    fn summary(&self) -> Summary {
        self.summary
    }

    fn outputs(&self) -> impl Iterator<Item = (u32, f64)> {
        self.classes.iter().copied().zip(self.shares.iter().copied())
    }
}

/// Sums are a share of the node's weight, and that share times the deviation from the node's mean.
#[derive(Clone, Default)]
pub(crate) struct Regression {
    /// The mean is their sum, whose rounding would break ties among targets far from zero.
    first: f64,
    offset: f64,
    per_weight: f64,
    least_weight: f64,
    noise: f64,
    is_pure: bool,
    summary: Summary,
}

impl Objective for Regression {
    #[inline]
    fn width(&self) -> usize {
        2
    }

    #[inline]
    fn gain(&self, left: &[f64]) -> f64 {
        if is_too_light(left[0], self.least_weight, self.per_weight) {
            return f64::NEG_INFINITY;
        }
        over_balance(left[1] * left[1], left[0])
    }

    fn noise(&self) -> f64 {
        self.noise
    }

    fn share(&self, sums: &[f64]) -> f64 {
        sums[0]
    }

    fn key(&self, sums: &[f64], _: usize) -> f64 {
        rounded(sums[1] / sums[0] / self.summary.impurity.sqrt())
    }
}

impl Task for Regression {
    type Target = f64;

    fn with_least_weight(self, least_weight: f64) -> Self {
        Self { least_weight, ..self }
    }

    fn focus(&mut self, items: &mut [Item<f64>]) {
        let weight: f64 = items.iter().map(|item| item.weight).sum();
        // Measured from the first target, the mean of equal targets is exact.
        let first = items[0].target;
        let offset = average(items, weight, |target| target - first);
        let impurity = average(items, weight, |target| (target - first - offset).powi(2));
        // Targets that lie far from zero were rounded before they came, which must break no tie.
        let rounding = 8.0 * f64::EPSILON * (first + offset).abs() * impurity.sqrt();
        *self = Self {
            first,
            offset,
            noise: rounding.min(MOST_NOISE * impurity).max(NOISE * impurity),
            per_weight: weight.recip(),
            least_weight: self.least_weight,
            is_pure: items.iter().all(|item| item.target == first),
            summary: Summary { rows: items.len() as u32, weight, impurity },
        };
    }

    #[inline]
    fn add_at(&self, item: &Item<f64>, table: &mut [f64], start: usize) {
        let (share, sums) = (item.weight * self.per_weight, &mut table[start..start + 2]);
        sums[0] += share;
        sums[1] += share * (item.target - self.first - self.offset);
    }

    fn totals(&self) -> &[f64] {
        &[1.0, 0.0]
    }

    fn is_pure(&self) -> bool {
        self.is_pure
    }

    fn summary(&self) -> Summary {
        self.summary
    }

    fn outputs(&self) -> impl Iterator<Item = (u32, f64)> {
        std::iter::once((0, self.first + self.offset))
    }
}

/// Whether a side of a split weighs less than `least`, by more than rounding.
#[inline(always)]
fn is_too_light(left_share: f64, least: f64, per_weight: f64) -> bool {
    least > 0.0 && left_share.min(1.0 - left_share) < least * per_weight - NOISE
}

/// A number of order 1, without the digits that rounding error reaches.
fn rounded(value: f64) -> f64 {
    // Adding zero turns −0 into 0.
    (value * f64::from(1 << 20)).round() + 0.0
}

/// The mean of a function of the targets of `items`, which weigh `weight` in all.
fn average(items: &[Item<f64>], weight: f64, of: impl Fn(f64) -> f64) -> f64 {
    items.iter().map(|item| item.weight / weight * of(item.target)).sum()
}

/// The entropy terms of a share `left` and of what it leaves of `both`.
#[inline(never)]
fn split_entropy(left: f64, both: f64) -> f64 {
    entropy([left, both - left])
}

/// Σ term(aᵢ, bᵢ). Even and odd terms are summed apart, which lets the compiler pair them.
#[inline(always)]
fn sum_over(a: &[f64], b: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
    let ((a_pairs, a_last), (b_pairs, b_last)) = (a.as_chunks::<2>(), b.as_chunks::<2>());
    let mut sums = [-0.0; 2];
    for (a, b) in a_pairs.iter().zip(b_pairs) {
        sums = [sums[0] + term(a[0], b[0]), sums[1] + term(a[1], b[1])];
    }
    a_last.iter().zip(b_last).fold(sums[0] + sums[1], |sum, (&a, &b)| sum + term(a, b))
}

/// `spread` over the product of the two sides' shares; 0 where rounding has lost a side's weight.
#[inline]
pub(crate) fn over_balance(spread: f64, left_share: f64) -> f64 {
    let balance = left_share * (1.0 - left_share);
    if balance > 0.0 { spread / balance } else { 0.0 }
}
