//! The folds by which a training row is encoded without its own target.

use std::collections::BTreeMap;
use std::ops::Range;

use learnable_core::prelude::*;
use learnable_core::rand::seq::SliceRandom;

use crate::signal::Signal;

const FOLDS: usize = 5;

/// Each row's fold. A group lies in one, so that it is encoded as a new group will be.
pub(crate) struct Folds(Vec<u8>);

impl Folds {
    pub(crate) fn new<T>(sample: &Sample<T>, context: &Context) -> Self {
        let group = |row: usize| sample.groups().map_or(row, |groups| groups[row]);
        let weighty = (0..sample.n_rows()).filter(|&row| sample.weight(row) > 0.0);
        let mut groups = Vec::from_iter(weighty.map(group));
        groups.sort_unstable();
        groups.dedup();
        groups.shuffle(&mut context.named_child("encoding").random());
        let folds = BTreeMap::from_iter(groups.into_iter().zip((0..FOLDS as u8).cycle()));
        Self((0..sample.n_rows()).map(|row| folds.get(&group(row)).map_or(0, |&it| it)).collect())
    }

    pub(crate) fn all(&self) -> Range<usize> {
        0..FOLDS
    }

    pub(crate) fn of(&self, row: usize) -> usize {
        self.0[row].into()
    }

    /// The weights of `signal`, with 0 for the rows of `fold`.
    pub(crate) fn without(&self, fold: usize, signal: &Signal) -> Vec<f64> {
        let rows = signal.weights.iter().enumerate();
        rows.map(|(row, &weight)| if self.of(row) == fold { 0.0 } else { weight }).collect()
    }
}
