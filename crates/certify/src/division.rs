//! Divides rows by the seed alone, so that neither a sorted file nor the labels can sway it.

use learnable_core::prelude::*;
use learnable_core::{Split, Target, setting};

use crate::{Copies, Design, Evidence, Grouping, Questions};

/// The share of `n` rows or groups that is held out unless another is set: 5/∛n, and at most half.
///
/// Holding out a share s multiplies the error by about (1 − s)^−½, and at a 2% error and δ = 0.05
/// the bound exceeds that by a factor of about 1 + 12/√(sn). The product is least near 5/∛n. The
/// rule sees no label, so it costs nothing of δ.
pub fn default_share(n: usize) -> f64 {
    (5.0 / (n as f64).cbrt()).min(0.5)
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
    let design = Design::of(sample);
    Ok(design.shuffled(&design.by_unit(0..sample.n_rows()), context).concat())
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
    let design = Design::of(sample);
    let rows = design.by_unit(0..sample.n_rows());
    let units = design.shuffled(&rows, context);
    let count = count_of("share", share.unwrap_or(default_share(units.len())), units.len())?;
    let mut is_held_out = vec![false; sample.n_rows()];
    units[..count].iter().copied().flatten().for_each(|&row| is_held_out[row] = true);
    Split::from_mask(&is_held_out)
}

/// `sample` and `questions`, with each row's copies as its group if nothing else is said of the rows.
///
/// The training rows of the first split decide. If they show no copies, that split stands. To keep it
/// and score just the rows without a copy in training would not do: a row with many copies is seldom
/// among those, though such rows may be the hard ones.
pub(crate) fn with_copies_grouped<T: Target>(
    sample: &Sample<T>,
    questions: &Questions,
    share: Option<f64>,
    context: &Context,
) -> Result<(Sample<T>, Questions)> {
    let find = || Copies::find(sample, split(sample, share, context)?.train(), context);
    let is_open = sample.groups().is_none() && questions.grouping.is_none();
    Ok(match is_open.then(find).transpose()?.flatten() {
        Some(copies) => (
            sample.clone().with_groups(copies.families().to_vec())?,
            Questions { grouping: Some(Grouping::Copies), ..questions.clone() },
        ),
        None => (sample.clone(), questions.clone()),
    })
}

/// Whole groups of `sample`, at random, until they have `most` rows: the rows of a further fit that
/// must be cheap beside the first.
pub(crate) fn at_most<T: Target>(
    most: usize,
    sample: &Sample<T>,
    context: &Context,
) -> Result<Sample<T>> {
    if sample.n_rows() <= most {
        return Ok(sample.clone());
    }
    let (design, mut chosen) = (Design::of(sample), Vec::new());
    for unit in design.shuffled(&design.by_unit(0..sample.n_rows()), context) {
        if chosen.len() < most {
            chosen.extend(unit);
        }
    }
    chosen.sort_unstable();
    sample.select(&chosen)
}

/// A further fit has fewer rows than the first, and may fail where that did not.
pub(crate) fn unless_failed<V>(outcome: Result<V>) -> Result<Option<V>> {
    match outcome {
        Err(stopped @ Error::Stopped) => Err(stopped),
        outcome => Ok(outcome.ok()),
    }
}

/// Rows to train on, and rows to certify with.
pub(crate) struct Division<T> {
    pub(crate) split: Split,
    pub(crate) train: Sample<T>,
    pub(crate) held_out: Sample<T>,
}

impl<T: Target> Division<T> {
    pub(crate) fn new(sample: &Sample<T>, share: Option<f64>, context: &Context) -> Result<Self> {
        let split = split(sample, share, context)?;
        let (train, held_out) = sample.split(&split)?;
        Ok(Self { split, train, held_out })
    }

    pub(crate) fn fit<L: Learner<T>>(&self, learner: &L, context: &Context) -> Result<L::Model> {
        learner.fit_with(&self.train, &context.clone().keep_finished(false))
    }

    pub(crate) fn evidence(&self) -> Evidence {
        evidence(&self.train, self.train.n_rows(), self.held_out.n_rows())
    }
}

impl Division<usize> {
    /// The classes that the training rows have. Only they may count in the division of δ.
    pub(crate) fn classes(&self) -> Vec<usize> {
        let totals = self.train.class_totals();
        (0..totals.len()).filter(|&class| totals[class] > 0.0).collect()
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
