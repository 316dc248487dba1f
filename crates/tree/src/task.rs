//! What a node's rows add up to, in classification and in regression.

use crate::Criterion;
use crate::criterion::entropy;
use crate::search::Objective;
use crate::structure::Summary;

/// Gains that differ by less than this share of the node's impurity are ties.
const NOISE: f64 = 1e-12;

/// A training row of positive weight. Each node owns a slice of them.
#[derive(Clone, Copy)]
pub(crate) struct Item<T> {
    pub(crate) row: u32,
    pub(crate) target: T,
    pub(crate) weight: f64,
}

pub(crate) fn items<T>(weights: &[f64], target: impl Fn(usize) -> T) -> Vec<Item<T>> {
    let present = weights.iter().enumerate().filter(|&(_, &weight)| weight > 0.0);
    present.map(|(row, &weight)| Item { row: row as u32, target: target(row), weight }).collect()
}

/// The [`Objective`] of one node at a time. Its gains are per unit of the node's weight.
pub(crate) trait Task: Objective + Clone + Send {
    type Target: Copy + Send + Sync;

    /// Turns to the node that holds `items`.
    fn focus(&mut self, items: &mut [Item<Self::Target>]);

    fn add(&self, item: &Item<Self::Target>, sums: &mut [f64]);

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
    renumbered: Vec<Option<u32>>,
    old_slots: Vec<u32>,
    classes: Vec<u32>,
    totals: Vec<f64>,
    shares: Vec<f64>,
    per_weight: f64,
    summary: Summary,
}

impl<'a> Classification<'a> {
    pub(crate) fn new(labels: &'a [usize], n_classes: usize, criterion: Criterion) -> Self {
        Self {
            labels,
            criterion,
            renumbered: vec![None; n_classes],
            old_slots: Vec::new(),
            classes: Vec::new(),
            totals: Vec::new(),
            shares: Vec::new(),
            per_weight: 0.0,
            summary: Summary::default(),
        }
    }

    fn information_gain(&self, left: &[f64], left_share: f64) -> f64 {
        let lefts = left.iter().map(|weight| weight * self.per_weight);
        let rights = lefts.clone().zip(&self.shares).map(|(left, both)| both - left);
        self.summary.impurity + entropy([left_share, 1.0 - left_share])
            - entropy(lefts.chain(rights))
    }
}

impl Objective for Classification<'_> {
    #[inline]
    fn width(&self) -> usize {
        self.shares.len()
    }

    #[inline]
    fn gain(&self, left: &[f64]) -> f64 {
        let left_share = self.share(left);
        // Each class's weight on the left, less what it would be if the split told nothing. Unlike
        // a difference of impurities, this stays accurate when one side weighs next to nothing.
        let surplus =
            left.iter().zip(&self.shares).map(|(l, p)| l * self.per_weight - left_share * p);
        match self.criterion {
            Criterion::Entropy | Criterion::GainRatio => self.information_gain(left, left_share),
            Criterion::Twoing => {
                over_balance(surplus.map(f64::abs).sum::<f64>().powi(2), left_share) / 4.0
            }
            _ => over_balance(surplus.map(|surplus| surplus * surplus).sum(), left_share),
        }
    }

    fn noise(&self) -> f64 {
        NOISE * self.summary.impurity
    }

    #[inline]
    fn share(&self, sums: &[f64]) -> f64 {
        sums.iter().sum::<f64>() * self.per_weight
    }

    fn n_orders(&self) -> usize {
        if self.width() == 2 { 1 } else { self.width() }
    }

    fn key(&self, sums: &[f64], order: usize) -> f64 {
        sums[order] / sums.iter().sum::<f64>()
    }
}

impl Task for Classification<'_> {
    type Target = u32;

    fn focus(&mut self, items: &mut [Item<u32>]) {
        self.classes.clear();
        self.totals.clear();
        for item in items.iter_mut() {
            item.target = *self.renumbered[item.target as usize].get_or_insert_with(|| {
                self.old_slots.push(item.target);
                self.classes.push(self.labels[item.row as usize] as u32);
                self.totals.push(0.0);
                self.totals.len() as u32 - 1
            });
            self.totals[item.target as usize] += item.weight;
        }
        self.old_slots.drain(..).for_each(|slot| self.renumbered[slot as usize] = None);

        let weight: f64 = self.totals.iter().sum();
        self.per_weight = weight.recip();
        self.shares.clear();
        self.shares.extend(self.totals.iter().map(|total| total / weight));
        let impurity = self.criterion.impurity(self.shares.iter().copied());
        self.summary = Summary { rows: items.len() as u32, weight, impurity };
    }

    #[inline]
    fn add(&self, item: &Item<u32>, sums: &mut [f64]) {
        sums[item.target as usize] += item.weight;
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
    mean: f64,
    per_weight: f64,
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
        over_balance(left[1] * left[1], left[0])
    }

    fn noise(&self) -> f64 {
        NOISE * self.summary.impurity
    }

    fn share(&self, sums: &[f64]) -> f64 {
        sums[0]
    }

    fn key(&self, sums: &[f64], _: usize) -> f64 {
        sums[1] / sums[0]
    }
}

impl Task for Regression {
    type Target = f64;

    fn focus(&mut self, items: &mut [Item<f64>]) {
        let weight: f64 = items.iter().map(|item| item.weight).sum();
        let average = |of: &dyn Fn(f64) -> f64| -> f64 {
            items.iter().map(|item| item.weight / weight * of(item.target)).sum()
        };
        // Measured from the first target, the mean of equal targets is exact.
        let first = items[0].target;
        let mean = first + average(&|target| target - first);
        let impurity = average(&|target| (target - mean).powi(2));
        *self = Self {
            mean,
            per_weight: weight.recip(),
            is_pure: items.iter().all(|item| item.target == first),
            summary: Summary { rows: items.len() as u32, weight, impurity },
        };
    }

    #[inline]
    fn add(&self, item: &Item<f64>, sums: &mut [f64]) {
        let share = item.weight * self.per_weight;
        sums[0] += share;
        sums[1] += share * (item.target - self.mean);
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
        std::iter::once((0, self.mean))
    }
}

/// `spread` over the product of the two sides' shares; 0 where rounding has lost a side's weight.
#[inline]
fn over_balance(spread: f64, left_share: f64) -> f64 {
    let balance = left_share * (1.0 - left_share);
    if balance > 0.0 { spread / balance } else { 0.0 }
}
