//! A search for which the user lists no values.

use learnable_core::prelude::*;
use learnable_core::rand::RngExt;
use learnable_core::rand::seq::SliceRandom;
use learnable_model::{AnyLearner, Axis, Metric, Notice};
use learnable_selection::CrossValidation;

use crate::Notify;
use crate::dividing::Rows;
use crate::tuning::{MOST_POINTS, Points};

/// The default number of candidates for each setting, of up to so many.
const EACH: usize = 12;
const MOST_COUNTED: usize = 3;

/// The learner's own ranges, to be searched by
/// [successive halving](learnable_selection::Search::halving).
///
/// The first candidate is the learner as it was given, which is in every round and wins a tie. The
/// others are spread over its [axes](AnyLearner::axes) by the seed. A setting that was changed from
/// its default is not searched.
///
/// ```
/// use learnable_workflow::prelude::*;
///
/// let x = || (0..60).map(f64::from);
/// let noise = Series::numbers("y", x().map(|x| (x * x * 7.3).sin()));
/// let frame = Frame::new([Series::numbers("x", x().map(f64::sqrt)), noise])?;
/// let tree = Workflow::new(learnable_workflow::AnyLearner::named("tree")?);
/// let tuning = tree.tune(Space::new().candidates(8)).fit(&frame)?.tuning.unwrap();
/// assert_ne!(tuning.best, 0, "a full tree learns the noise");
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Space {
    candidates: Option<usize>,
    fixed: Vec<String>,
    validation: CrossValidation,
    metric: Option<Metric>,
}

impl Space {
    /// Every setting that is worth searching, in five folds.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the most candidates, the defaults included. It is otherwise 12 for each setting, and at
    /// most 36. With 1, the learner is only cross-validated.
    #[must_use]
    pub fn candidates(self, count: usize) -> Self {
        Self { candidates: Some(count), ..self }
    }

    /// Leaves one more setting as it is, even if that is its default.
    #[must_use]
    pub fn fix(mut self, name: impl Into<String>) -> Self {
        self.fixed.push(name.into());
        self
    }

    /// Sets the number of folds.
    #[must_use]
    pub fn folds(self, folds: usize) -> Self {
        Self { validation: self.validation.folds(folds), ..self }
    }

    /// As [`Grid::metric`](crate::Grid::metric).
    #[must_use]
    pub fn metric(self, metric: Metric) -> Self {
        Self { metric: Some(metric), ..self }
    }

    fn axes(&self, base: &AnyLearner, target_deviation: f64) -> Result<Vec<Axis>> {
        let defaults = AnyLearner::named(base.name())?.settings();
        let changed = base.settings().into_iter().filter(|own| !defaults.contains(own));
        let fixed = self.fixed.iter().map(|name| base.setting(name)).chain(changed.map(Ok));
        let fixed = fixed.collect::<Result<Vec<_>>>()?;
        let mut axes = base.axes(target_deviation);
        axes.retain(|axis| fixed.iter().all(|setting| setting.name != axis.name));
        Ok(axes)
    }

    /// Of the `rows`, only those that are `trained_on` have a say.
    pub(crate) fn points(
        &self,
        base: &AnyLearner,
        (rows, trained_on): (&Rows, &[usize]),
        context: &Context,
        notify: Notify<'_>,
    ) -> Result<Points> {
        let mut axes = self.axes(base, target_deviation(rows, trained_on))?;
        let count = self.candidates.unwrap_or((EACH * axes.len().min(MOST_COUNTED)).max(1));
        match self.candidates {
            _ if !(1..=MOST_POINTS).contains(&count) => {
                return Err(Error::setting(
                    "candidates",
                    count,
                    format!("from 1 to {MOST_POINTS}"),
                ));
            }
            Some(1) => axes.clear(),
            _ if axes.is_empty() => notify(Notice::NothingToTune { model: base.name() }),
            _ => {}
        }
        let own = |axis: &Axis| Ok(base.setting(axis.name)?.value.to_string());
        let mut values = vec![axes.iter().map(own).collect::<Result<Vec<_>>>()?];
        let mut seen = std::collections::BTreeSet::from([values[0].clone()]);
        values.extend(spread(&axes, count - 1, context).filter(|point| seen.insert(point.clone())));

        let names = axes.iter().map(|axis| axis.name.to_owned()).collect();
        Ok(Points::new(base, names, values, self.validation.clone(), self.metric)?.by_halving())
    }
}

/// A Latin hypercube (McKay, Beckman and Conover, 1979): each axis is cut into `count` equal parts,
/// and each of those has one point.
fn spread(axes: &[Axis], count: usize, context: &Context) -> impl Iterator<Item = Vec<String>> {
    let mut points = vec![Vec::new(); count];
    for axis in axes {
        let mut random = context.named_child("candidates").named_child(axis.name).random();
        let mut parts = Vec::from_iter(0..count);
        parts.shuffle(&mut random);
        for (point, part) in points.iter_mut().zip(parts) {
            point.push(axis.at((part as f64 + random.random::<f64>()) / count as f64).to_string());
        }
    }
    points.into_iter()
}

/// 1 for classes, and for numbers that are all equal.
fn target_deviation(rows: &Rows, trained_on: &[usize]) -> f64 {
    let Rows::Measured(sample) = rows else { return 1.0 };
    let weighted = trained_on.iter().map(|&row| (sample.weight(row), sample.targets()[row]));
    let weighted = weighted.filter(|&(weight, _)| weight > 0.0);
    let total: f64 = weighted.clone().map(|(weight, _)| weight).sum();
    let mean: f64 = weighted.clone().map(|(weight, y)| weight / total * y).sum();
    let deviation = weighted.map(|(w, y)| (w / total).sqrt() * (y - mean)).fold(0.0, f64::hypot);
    if deviation.is_normal() { deviation } else { 1.0 }
}
