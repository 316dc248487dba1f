//! The confusion matrix, and the rates that follow from it.

use std::collections::BTreeMap;

use learnable_core::Result;

/// How often each true class was predicted as each class. Only the cells that occur take memory.
///
/// A rate whose denominator is zero is `None`.
///
/// ```
/// let confusion = learnable_selection::metrics::Confusion::new(&[0, 0, 1, 1], &[0, 1, 1, 1])?;
/// assert_eq!((confusion.count(0, 1), confusion.recall(0)), (1, Some(0.5)));
/// assert_eq!(confusion.f1(1), Some(0.8));
/// # Ok::<(), learnable_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Confusion {
    cells: BTreeMap<(usize, usize), usize>,
    totals: BTreeMap<usize, Totals>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Totals {
    actual: usize,
    predicted: usize,
}

impl Confusion {
    /// Counts the pairs.
    ///
    /// # Errors
    /// If the lists are empty or differ in length.
    pub fn new(truth: &[usize], predicted: &[usize]) -> Result<Self> {
        super::require_pairs(truth.len(), predicted.len())?;
        let mut confusion = Self { cells: BTreeMap::new(), totals: BTreeMap::new() };
        for (&truth, &predicted) in truth.iter().zip(predicted) {
            *confusion.cells.entry((truth, predicted)).or_default() += 1;
            confusion.totals.entry(truth).or_default().actual += 1;
            confusion.totals.entry(predicted).or_default().predicted += 1;
        }
        Ok(confusion)
    }

    /// The number of rows of class `truth` that were predicted as `predicted`.
    pub fn count(&self, truth: usize, predicted: usize) -> usize {
        self.cells.get(&(truth, predicted)).copied().unwrap_or(0)
    }

    /// The true class, the predicted class and the count of every cell that is not zero, in order.
    pub fn cells(&self) -> impl Iterator<Item = (usize, usize, usize)> {
        self.cells.iter().map(|(&(truth, predicted), &count)| (truth, predicted, count))
    }

    /// The classes that have rows or were predicted, in order.
    pub fn classes(&self) -> impl Iterator<Item = usize> {
        self.totals.keys().copied()
    }

    /// The number of rows that belong to `class`.
    pub fn actual(&self, class: usize) -> usize {
        self.totals.get(&class).map_or(0, |totals| totals.actual)
    }

    /// The number of rows that were predicted as `class`.
    pub fn predicted(&self, class: usize) -> usize {
        self.totals.get(&class).map_or(0, |totals| totals.predicted)
    }

    /// The share of the rows predicted as `class` that belong to it.
    pub fn precision(&self, class: usize) -> Option<f64> {
        self.hits_over(class, self.totals.get(&class)?.predicted)
    }

    /// The share of the rows of `class` that were predicted as it.
    pub fn recall(&self, class: usize) -> Option<f64> {
        self.hits_over(class, self.totals.get(&class)?.actual)
    }

    /// The harmonic mean of precision and recall.
    pub fn f1(&self, class: usize) -> Option<f64> {
        let Totals { actual, predicted } = self.totals.get(&class)?;
        Some(2.0 * self.hits_over(class, actual + predicted)?)
    }

    /// The mean recall of the classes that have rows.
    pub fn balanced_accuracy(&self) -> f64 {
        self.mean_over_classes(Self::recall)
    }

    /// The mean F1 of the classes that have rows or were predicted.
    pub fn macro_f1(&self) -> f64 {
        self.mean_over_classes(Self::f1)
    }

    /// Matthews' correlation, for any number of classes: 1 is perfect, and 0 is chance.
    pub fn matthews_correlation(&self) -> Option<f64> {
        let sum = |term: fn(f64, f64) -> f64| -> f64 {
            self.totals.values().map(|own| term(own.actual as f64, own.predicted as f64)).sum()
        };
        let rows = sum(|actual, _| actual);
        let hits: usize = self.totals.keys().map(|&class| self.count(class, class)).sum();
        let spread = (rows * rows - sum(|a, _| a * a)) * (rows * rows - sum(|_, p| p * p));
        (spread > 0.0).then(|| (hits as f64 * rows - sum(|a, p| a * p)) / spread.sqrt())
    }

    fn hits_over(&self, class: usize, total: usize) -> Option<f64> {
        (total > 0).then(|| self.count(class, class) as f64 / total as f64)
    }

    fn mean_over_classes(&self, rate: fn(&Self, usize) -> Option<f64>) -> f64 {
        let rates: Vec<_> = self.totals.keys().filter_map(|&class| rate(self, class)).collect();
        rates.iter().sum::<f64>() / rates.len() as f64
    }
}
