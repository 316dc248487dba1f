//! Divides rows by the seed alone, so that neither a sorted file nor the labels can sway it.

use std::collections::{BTreeMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use learnable_core::prelude::*;
use learnable_core::rand::seq::SliceRandom;
use learnable_core::{Row, Split, Target, setting};

use crate::Evidence;

/// The share of `n` rows or groups that is held out unless another is set: 5/∛n, and at most half.
///
/// Holding out a share s multiplies the error by about (1 − s)^−½, and at a 2% error and δ = 0.05
/// the bound exceeds that by a factor of about 1 + 12/√(sn). The product is least near 5/∛n. The
/// rule sees no label, so it costs nothing of δ.
pub fn default_share(n: usize) -> f64 {
    (5.0 / (n as f64).cbrt()).min(0.5)
}

/// The rows of each group, or each row alone, in random order. Rows of weight 0 are left out.
pub(crate) fn shuffled_units<T>(sample: &Sample<T>, context: &Context) -> Vec<Vec<usize>> {
    let mut groups = BTreeMap::<usize, Vec<usize>>::new();
    for row in (0..sample.n_rows()).filter(|&row| sample.weight(row) > 0.0) {
        groups.entry(sample.groups().map_or(row, |groups| groups[row])).or_default().push(row);
    }
    let mut units = Vec::from_iter(groups.into_values());
    units.shuffle(&mut context.named_child("certificate").random());
    units
}

/// The rows in random order, for a `method` whose theorem needs them to be independent.
pub(crate) fn shuffled_rows<T>(
    sample: &Sample<T>,
    method: &str,
    context: &Context,
) -> Result<Vec<usize>> {
    require_independent(sample, method)?;
    if sample.features().is_gram() {
        return Err(Error::unsupported(format!("{method} cannot take a precomputed kernel")));
    }
    Ok(shuffled_units(sample, context).concat())
}

pub(crate) fn require_independent<T>(sample: &Sample<T>, method: &str) -> Result<()> {
    match sample.groups() {
        None => Ok(()),
        Some(_) => Err(Error::unsupported(format!(
            "{method} needs independent rows, but these are grouped; hold-out certifies over groups"
        ))),
    }
}

/// `share` of `n`, leaving at least one on each side.
pub(crate) fn count_of(name: &str, share: f64, n: usize) -> Result<usize> {
    let share = setting::fraction(name, share)?;
    if n < 2 {
        return Err(Error::data("a certificate needs at least two rows, or two groups"));
    }
    Ok(((share * n as f64).round() as usize).clamp(1, n - 1))
}

/// Holds out a number of groups that was fixed beforehand. Holding out a number of rows would let
/// the groups' sizes choose.
pub(crate) fn split<T>(sample: &Sample<T>, share: Option<f64>, context: &Context) -> Result<Split> {
    let units = shuffled_units(sample, context);
    let count = count_of("share", share.unwrap_or(default_share(units.len())), units.len())?;
    let mut is_held_out = vec![false; sample.n_rows()];
    units[..count].iter().flatten().for_each(|&row| is_held_out[row] = true);
    Split::from_mask(&is_held_out)
}

/// Rows to train on, and rows to certify with.
pub(crate) struct Division<T> {
    pub(crate) train: Sample<T>,
    pub(crate) held_out: Sample<T>,
}

impl<T: Target> Division<T> {
    pub(crate) fn new(sample: &Sample<T>, share: Option<f64>, context: &Context) -> Result<Self> {
        let (train, held_out) = sample.split(&split(sample, share, context)?)?;
        Ok(Self { train, held_out })
    }

    pub(crate) fn evidence(&self) -> Evidence {
        let known: HashSet<_> = self.train.features().cells().iter().map(digest).collect();
        let held_out = self.held_out.features().cells().iter();
        Evidence {
            copies: Some(held_out.filter(|&row| known.contains(&digest(row))).count()),
            ..evidence(&self.train, self.train.n_rows(), self.held_out.n_rows())
        }
    }
}

/// What every method says of its rows.
pub(crate) fn evidence<T>(
    sample: &Sample<T>,
    training_rows: usize,
    scored_rows: usize,
) -> Evidence {
    let (training_rows, weighted) = (Some(training_rows), sample.weights().is_some());
    Evidence { training_rows, scored_rows, weighted, ..Evidence::default() }
}

fn digest(row: Row<'_>) -> u64 {
    let mut hasher = DefaultHasher::new();
    for (column, value) in row.entries().filter(|&(_, value)| value != 0.0) {
        (column, value.to_bits()).hash(&mut hasher);
    }
    hasher.finish()
}
