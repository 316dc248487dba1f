//! Rows with their targets, weights and groups.

use std::sync::Arc;

use crate::{Error, Features, IntoFeatures, Result, Split};

/// The most classes in a sample. Learners keep tables with an entry for each class, so a stray
/// huge label must not size them.
pub const MOST_CLASSES: usize = 1 << 20;

/// What a row can be labelled with.
pub trait Target: Clone + Send + Sync {
    /// What is wrong with this value, if anything. It completes "the target of row 3".
    fn fault(&self) -> Option<String> {
        None
    }

    /// The class that this value names, if it is a label.
    fn class(&self) -> Option<usize> {
        None
    }

    /// The quantity that this value is, if it is one.
    fn number(&self) -> Option<f64> {
        None
    }
}

impl Target for () {}

impl Target for f64 {
    fn fault(&self) -> Option<String> {
        (!self.is_finite()).then(|| format!("is {self}; targets must be finite"))
    }

    fn number(&self) -> Option<f64> {
        Some(*self)
    }
}

impl Target for usize {
    fn fault(&self) -> Option<String> {
        (*self >= MOST_CLASSES).then(|| {
            format!("is {self}; labels must be below {MOST_CLASSES}, so number them with `Classes`")
        })
    }

    fn class(&self) -> Option<usize> {
        Some(*self)
    }
}

/// A label that may be unknown, as in semi-supervised learning.
impl Target for Option<usize> {
    fn fault(&self) -> Option<String> {
        self.as_ref()?.fault()
    }

    fn class(&self) -> Option<usize> {
        *self
    }
}

/// One or more rows of features, each with a target and optionally a weight, a group and a time.
///
/// Cloning is cheap, and a subset shares the features.
///
/// ```
/// use learnable_core::prelude::*;
///
/// let sample = Sample::new(array![[0.0], [1.0], [2.0]], vec![0, 1, 2])?;
/// let first = sample.select(&[0])?;
/// assert_eq!((first.n_rows(), first.n_classes()), (1, 3));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Sample<T> {
    features: Features,
    targets: Arc<[T]>,
    weights: Option<Arc<[f64]>>,
    groups: Option<Arc<[usize]>>,
    times: Option<Arc<[f64]>>,
    n_classes: usize,
}

impl<T: Target> Sample<T> {
    /// Pairs each row with its target. The class count is the largest label plus one.
    ///
    /// # Errors
    /// If there is no row, the lengths differ, or a feature or target is not finite.
    pub fn new(features: impl IntoFeatures, targets: Vec<T>) -> Result<Self> {
        let features = features.into_features()?;
        one_for_each_row("targets", targets.len(), features.n_rows())?;
        if targets.is_empty() {
            return Err(Error::data("a sample needs at least one row"));
        }
        for (row, target) in targets.iter().enumerate() {
            if let Some(fault) = target.fault() {
                return Err(Error::data(format!("the target of row {row} {fault}")));
            }
        }
        let n_classes = targets.iter().filter_map(T::class).max().map_or(0, |label| label + 1);
        let (weights, groups, times) = Default::default();
        Ok(Self { features, targets: targets.into(), weights, groups, times, n_classes })
    }

    /// Weights the rows: weight 2 counts as the row repeated, and weight 0 as the row left out.
    ///
    /// # Errors
    /// If the length differs, a weight is negative or not finite, or all are zero.
    pub fn with_weights(self, weights: Vec<f64>) -> Result<Self> {
        one_for_each_row("weights", weights.len(), self.n_rows())?;
        if let Some(row) = weights.iter().position(|w| !(w.is_finite() && *w >= 0.0)) {
            return Err(Error::data(format!(
                "the weight of row {row} is {}; weights must be finite and not negative",
                weights[row]
            )));
        }
        let total: f64 = weights.iter().sum();
        if total == 0.0 || total.is_infinite() {
            return Err(Error::data(format!(
                "the weights sum to {total}; the sum must be positive and finite"
            )));
        }
        Ok(Self { weights: Some(weights.into()), ..self })
    }

    /// Marks rows that belong together, such as one patient's. Splits keep a group on one side.
    ///
    /// # Errors
    /// If the length differs.
    pub fn with_groups(self, groups: Vec<usize>) -> Result<Self> {
        one_for_each_row("groups", groups.len(), self.n_rows())?;
        Ok(Self { groups: Some(groups.into()), ..self })
    }

    /// Orders the rows in time, in any unit. Cross-validation and early stopping then train on
    /// earlier rows and validate on later ones. A row whose time is NaN is never validated on.
    ///
    /// # Errors
    /// If the length differs.
    pub fn with_times(self, times: Vec<f64>) -> Result<Self> {
        one_for_each_row("times", times.len(), self.n_rows())?;
        Ok(Self { times: Some(times.into()), ..self })
    }

    /// The same targets, weights and groups with other features, such as scaled ones.
    ///
    /// # Errors
    /// If the number of rows differs.
    pub fn with_features(&self, features: impl IntoFeatures) -> Result<Self> {
        let features = features.into_features()?;
        one_for_each_row("targets", self.n_rows(), features.n_rows())?;
        Ok(Self { features, ..self.clone() })
    }

    /// The same features, weights and groups with other targets.
    ///
    /// # Errors
    /// As [`Sample::new`].
    pub fn with_targets<U: Target>(&self, targets: Vec<U>) -> Result<Sample<U>> {
        let Self { weights, groups, times, .. } = self.clone();
        Ok(Sample { weights, groups, times, ..Sample::new(&self.features, targets)? })
    }

    /// The given rows, in that order; a row may be repeated. The class count is kept.
    ///
    /// # Errors
    /// If a row does not exist, or no row of positive weight is chosen.
    pub fn select(&self, rows: &[usize]) -> Result<Self> {
        self.subset(self.features.select(rows)?, rows)
    }

    /// The sample without its rows of weight 0, whose values then have no effect however large.
    ///
    /// Every column is kept, even of a [`gram`](Features::gram) matrix, so that a model fitted on
    /// the result takes the rows that a model of the whole sample would.
    ///
    /// # Errors
    /// As [`Sample::select`].
    pub fn without_weightless(&self) -> Result<Self> {
        if !self.weights().is_some_and(|weights| weights.contains(&0.0)) {
            return Ok(self.clone());
        }
        let all = Vec::from_iter(0..self.n_rows());
        let kept: Vec<_> = all.iter().copied().filter(|&row| self.weight(row) > 0.0).collect();
        self.subset(self.features.select_against(&kept, &all)?, &kept)
    }

    /// The training side and the test side of `split`.
    ///
    /// # Errors
    /// As [`Sample::select`].
    pub fn split(&self, split: &Split) -> Result<(Self, Self)> {
        let held_out = self.features.select_against(split.test(), split.train())?;
        Ok((self.select(split.train())?, self.subset(held_out, split.test())?))
    }

    fn subset(&self, features: Features, rows: &[usize]) -> Result<Self> {
        fn pick<V: Clone>(values: &[V], rows: &[usize]) -> Vec<V> {
            rows.iter().map(|&row| values[row].clone()).collect()
        }
        let subset = Self {
            groups: self.groups().map(|groups| pick(groups, rows).into()),
            times: self.times().map(|times| pick(times, rows).into()),
            n_classes: self.n_classes,
            ..Self::new(features, pick(&self.targets, rows))?
        };
        match self.weights() {
            Some(weights) => subset.with_weights(pick(weights, rows)),
            None => Ok(subset),
        }
    }
}

impl<T> Sample<T> {
    /// The features.
    pub fn features(&self) -> &Features {
        &self.features
    }

    /// One target for each row.
    pub fn targets(&self) -> &[T] {
        &self.targets
    }

    /// One weight for each row, if the sample has weights.
    pub fn weights(&self) -> Option<&[f64]> {
        self.weights.as_deref()
    }

    /// The weight of `row`, which is 1 in a sample without weights.
    ///
    /// # Panics
    /// May panic if `row` does not exist, as indexing does.
    pub fn weight(&self, row: usize) -> f64 {
        self.weights().map_or(1.0, |weights| weights[row])
    }

    /// The sum of the weights: the number of rows, in a sample without weights.
    pub fn total_weight(&self) -> f64 {
        self.weights().map_or(self.n_rows() as f64, |weights| weights.iter().sum())
    }

    /// One group for each row, if the sample has groups.
    pub fn groups(&self) -> Option<&[usize]> {
        self.groups.as_deref()
    }

    /// One time for each row, if the rows are ordered in time.
    pub fn times(&self) -> Option<&[f64]> {
        self.times.as_deref()
    }

    /// The number of rows.
    pub fn n_rows(&self) -> usize {
        self.targets.len()
    }

    /// The number of features in a row.
    pub fn n_features(&self) -> usize {
        self.features.n_features()
    }

    /// The features, weights and groups alone.
    pub fn without_targets(&self) -> Sample<()> {
        Sample {
            features: self.features.clone(),
            targets: vec![(); self.n_rows()].into(),
            weights: self.weights.clone(),
            groups: self.groups.clone(),
            times: self.times.clone(),
            n_classes: 0,
        }
    }

    /// For a learner that cannot use weights to call first.
    ///
    /// # Errors
    /// [`Error::Unsupported`], naming `learner`, if the sample has weights.
    pub fn refuse_weights(&self, learner: &str) -> Result<()> {
        match self.weights {
            None => Ok(()),
            Some(_) => Err(Error::unsupported(format!(
                "{learner} cannot use row weights; leave them out, or choose another learner"
            ))),
        }
    }
}

impl Sample<()> {
    /// Rows without targets, for an [`Unsupervised`](crate::Unsupervised) learner.
    ///
    /// # Errors
    /// If there is no row or a feature is not finite.
    pub fn unlabelled(features: impl IntoFeatures) -> Result<Self> {
        let features = features.into_features()?;
        let targets = vec![(); features.n_rows()];
        Self::new(features, targets)
    }
}

impl<T: Target + Into<Option<usize>>> Sample<T> {
    /// Declares classes beyond the largest label that occurs.
    ///
    /// # Errors
    /// If some label is `n_classes` or more.
    pub fn with_n_classes(self, n_classes: usize) -> Result<Self> {
        let least = self.targets.iter().filter_map(T::class).max().map_or(0, |label| label + 1);
        if !(least..=MOST_CLASSES).contains(&n_classes) {
            let expected = format!("from {least}, to cover every label, to {MOST_CLASSES}");
            return Err(Error::setting("n_classes", n_classes, expected));
        }
        Ok(Self { n_classes, ..self })
    }

    /// The number of classes, some of which may have no row here.
    pub fn n_classes(&self) -> usize {
        self.n_classes
    }
}

impl Sample<usize> {
    /// The same rows, of which only those in `known` keep their labels. The class count is kept.
    ///
    /// # Errors
    /// If a row does not exist.
    pub fn partly_labelled(&self, known: &[usize]) -> Result<Sample<Option<usize>>> {
        let mut labels = vec![None; self.n_rows()];
        for &row in known {
            let absent = || format!("row {row} does not exist among {} rows", self.n_rows());
            *labels.get_mut(row).ok_or_else(|| Error::data(absent()))? = Some(self.targets[row]);
        }
        self.with_targets(labels)?.with_n_classes(self.n_classes)
    }

    /// The total weight of each class: its number of rows, in a sample without weights.
    pub fn class_totals(&self) -> Vec<f64> {
        let mut totals = vec![0.0; self.n_classes];
        for (row, &label) in self.targets.iter().enumerate() {
            totals[label] += self.weight(row);
        }
        totals
    }
}

fn one_for_each_row(what: &str, count: usize, rows: usize) -> Result<()> {
    if count == rows {
        return Ok(());
    }
    Err(Error::data(format!("there are {count} {what} for {rows} rows; each row needs one")))
}
