//! Whether one model's loss is below another's, from their losses on the same rows.
//!
//! No direction is preset, and all that is said holds together with probability 1 − δ.
//!
//! - Independent rows that are right or wrong: McNemar's test at δ/2 each way names the better model,
//!   and each end of the range is a betting bound at δ/4. At a true difference of 0 only the test can
//!   err. At any other, it can err in one direction only, which leaves δ/2 for the two ends.
//! - Otherwise each end is a betting bound at δ/2, and a range without 0 names the better model.
//!
//! Betting needs a limit on each unit's weight and on its difference. Each limit is that of the most
//! extreme unit, which is then left out unless it ties. Given that unit, the others are independent draws from the
//! units within its limit, and the bound is for those: on average all but 1 in n + 1.

use learnable_bounds::{mcnemar, weighted_betting_upper};
use learnable_core::prelude::*;
use learnable_core::setting;
use serde::Serialize;

use super::rows::Fate;
use super::units::{Weighing, require_one_each};

/// One of two models.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Side {
    /// The one in use.
    Old,
    /// The one that might replace it.
    New,
}

/// How the losses of two models differ on rows that neither was trained on.
///
/// ```
/// use learnable_workflow::{Context, Paired, Side};
///
/// // Of 1,000 rows, only the old model errs on 40, and only the new one on 10.
/// let old = Vec::from_iter((0..1000).map(|row| row < 40));
/// let new = Vec::from_iter((0..1000).map(|row| row >= 990));
/// let paired = Paired::of_mistakes(&old, &new, None, None, 0.05, &Context::new())?;
/// assert!(paired.better == Some(Side::New) && paired.bound < 0.0);
/// # Ok::<(), learnable_workflow::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Paired {
    /// The model whose true loss is proven to be the lower, if either's is.
    pub better: Option<Side>,
    /// The new model's mean loss on these rows, less the old one's.
    pub difference: f64,
    /// The true difference is at most this. It is below 0 only if the new model is `better`.
    pub bound: f64,
    /// The true difference is at least this. It is above 0 only if the old model is `better`.
    pub lower_bound: f64,
    /// The old model's mean loss on these rows.
    pub old: f64,
    /// The new model's.
    pub new: f64,
    /// The chance that `better` or a bound is false.
    pub delta: f64,
    /// How many rows were scored.
    pub rows: usize,
    /// How many independent rows or groups they make.
    pub independent: usize,
    /// Of numbers, the most that the two predictions differ here. The bounds assume the same of new rows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub largest_gap: Option<f64>,
    /// If rows or groups differ in weight or size, the largest. The bounds assume no new one to exceed it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub largest_weight: Option<f64>,
}

impl Paired {
    /// From whether each model errs on each row. Rows with the same entry in `groups` belong together.
    ///
    /// # Errors
    /// If the lists differ in length, no row has weight, or `delta` is not between 0 and 1.
    pub fn of_mistakes(
        old: &[bool],
        new: &[bool],
        groups: Option<&[usize]>,
        weights: Option<&[f64]>,
        delta: f64,
        context: &Context,
    ) -> Result<Self> {
        require_one_each(old.len(), [Some(new.len())])?;
        let pairs =
            Vec::from_iter(old.iter().zip(new).map(|(&old, &new)| [old, new].map(Fate::of_class)));
        let weighing = Weighing::of(old.len(), groups, weights)?;
        Losses { pairs, are_mistakes: true, weighing }.compare(0..old.len(), delta, context)
    }

    /// From each model's prediction of each `truth`. The loss is the absolute error. Two of those
    /// differ by no more than the predictions do, whatever the truth, so no error is clipped.
    ///
    /// # Errors
    /// As [`of_mistakes`](Self::of_mistakes), or if a number is not finite.
    pub fn of_numbers(
        truth: &[f64],
        [old, new]: [&[f64]; 2],
        groups: Option<&[usize]>,
        weights: Option<&[f64]>,
        delta: f64,
        context: &Context,
    ) -> Result<Self> {
        require_one_each(truth.len(), [Some(old.len()), Some(new.len())])?;
        if ![truth, old, new].into_iter().flatten().all(|number| number.is_finite()) {
            return Err(Error::data("each target and prediction must be a finite number"));
        }
        let pair = |row: usize| [old, new].map(|said| Fate::of_number(said[row], truth[row]));
        let (pairs, weighing) =
            ((0..truth.len()).map(pair).collect(), Weighing::of(truth.len(), groups, weights)?);
        Losses { pairs, are_mistakes: false, weighing }.compare(0..truth.len(), delta, context)
    }
}

/// Each row's fate under the old model and the new one.
pub(super) struct Losses {
    pub(super) pairs: Vec<[Fate; 2]>,
    pub(super) are_mistakes: bool,
    pub(super) weighing: Weighing,
}

/// A row, or a group of them.
struct Unit {
    difference: f64,
    weight: f64,
    /// The most that the difference could be, whatever the targets.
    reach: f64,
}

impl Losses {
    /// Measures on all rows, and proves from the `originals`.
    pub(super) fn compare(
        &self,
        originals: impl Iterator<Item = usize>,
        delta: f64,
        context: &Context,
    ) -> Result<Paired> {
        let (delta, Self { pairs, weighing, .. }) = (setting::fraction("delta", delta)?, self);
        let apart =
            |rows: &[usize], of: fn(&[Fate; 2]) -> f64| weighing.mean(rows, |row| of(&pairs[row]));
        let unit = |rows: &Vec<usize>| Unit {
            difference: apart(rows, |[old, new]| new.loss - old.loss),
            weight: weighing.total(rows),
            reach: if self.are_mistakes {
                1.0
            } else {
                apart(rows, |[old, new]| (new.number - old.number).abs())
            },
        };
        let units = weighing.units(originals, &mut context.named_child("compare").random());
        let units = Vec::from_iter(units.iter().map(unit));
        let (independent, all) = (units.len(), Vec::from_iter(0..pairs.len()));
        let (old, new) = (apart(&all, |pair| pair[0].loss), apart(&all, |pair| pair[1].loss));
        if independent == 0 || !(old + new).is_finite() {
            return Err(Error::data(
                "there is no row to compare on, or the errors are too large to add up",
            ));
        }

        let largest = |size: fn(&Unit) -> f64| units.iter().map(size).fold(0.0, f64::max);
        let largest_gap = (!self.are_mistakes).then(|| largest(|unit| unit.reach));
        let is_uneven = units.iter().any(|unit| unit.weight != units[0].weight);
        let largest_weight = is_uneven.then(|| largest(|unit| unit.weight));
        let is_plain =
            |unit: &Unit| unit.weight == units[0].weight && unit.difference.fract() == 0.0;
        let (proven, (least, most)) =
            if self.are_mistakes && weighing.groups.is_none() && units.iter().all(is_plain) {
                let [only_old, only_new] = [-1.0, 1.0]
                    .map(|sign| units.iter().filter(|it| it.difference == sign).count() as u64);
                let is_clear = |b, c| mcnemar(b, c).map(|p| p <= delta / 2.0).map_err(Error::other);
                (
                    [is_clear(only_new, only_old)?, is_clear(only_old, only_new)?],
                    range(units, delta / 4.0)?,
                )
            } else {
                let (least, most) = range(units, delta / 2.0)?;
                ([least > 0.0, most < 0.0], (least, most))
            };
        // A range may always be widened: to what was measured, and to 0 where nothing is proven.
        let difference = new - old;
        let (least, most) = (least.min(difference), most.max(difference));
        let (better, lower_bound, bound) = match proven {
            [true, _] if difference > 0.0 => (Some(Side::Old), least.max(0.0), most),
            [_, true] if difference < 0.0 => (Some(Side::New), least, most.min(0.0)),
            _ => (None, least.min(0.0), most.max(0.0)),
        };
        Ok(Paired {
            better,
            difference,
            bound,
            lower_bound,
            old,
            new,
            delta,
            rows: pairs.len(),
            independent,
            largest_gap,
            largest_weight,
        })
    }
}

/// The least and the most that the weighted mean difference may be, each but for a chance `delta`.
fn range(mut units: Vec<Unit>, delta: f64) -> Result<(f64, f64)> {
    let reach = take_limit(&mut units, |unit| unit.reach);
    let cap = take_limit(&mut units, |unit| unit.weight);
    if units.is_empty() || reach == 0.0 {
        return Ok((0.0 - reach, reach));
    }
    let weights = Vec::from_iter(units.iter().map(|unit| unit.weight / cap));
    let most = |sign: f64| {
        let scaled = |unit: &Unit| (sign * unit.difference / reach).midpoint(1.0).clamp(0.0, 1.0);
        let mean =
            weighted_betting_upper(&Vec::from_iter(units.iter().map(scaled)), &weights, delta);
        mean.map(|mean| (2.0 * mean - 1.0) * reach).map_err(Error::other)
    };
    Ok((-most(-1.0)?, most(1.0)?))
}

/// The largest `size` among `units`. If only one has it, that one is removed. Of several, it is a size
/// that the population has, and to remove one would be to favour the smaller units.
pub(crate) fn take_limit<T>(units: &mut Vec<T>, size: impl Fn(&T) -> f64) -> f64 {
    let limit = units.iter().map(&size).fold(0.0, f64::max);
    let largest = Vec::from_iter((0..units.len()).filter(|&at| size(&units[at]) == limit).take(2));
    if let ([only], 2..) = (&largest[..], units.len()) {
        units.remove(*only);
    }
    limit
}
