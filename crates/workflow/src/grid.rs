//! A search among values that the user lists.

use learnable_core::prelude::*;
use learnable_core::setting::Value;
use learnable_model::{AnyLearner, Metric, Refusal};
use learnable_selection::{Candidates, CrossValidation};

use crate::tuning::{MOST_POINTS, Points};

/// Values to try for some settings, by name. Every combination is cross-validated on the rows that
/// are trained on, and the best is fitted to them all. Without any, the learner is only
/// cross-validated.
///
/// ```
/// let grid = learnable_workflow::Grid::new().vary("c", [0.1, 1.0, 10.0]).vary("kernel", ["rbf", "linear"]);
/// assert!(grid.check(&learnable_workflow::AnyLearner::named("svm")?).is_ok());
/// # Ok::<(), learnable_workflow::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Grid {
    axes: Vec<(String, Vec<String>)>,
    random: Option<usize>,
    validation: CrossValidation,
    metric: Option<Metric>,
}

impl Grid {
    /// A grid of one point, in five folds.
    pub fn new() -> Self {
        Self::default()
    }

    /// Tries each of `values` for the setting `name`. They are taken as by [`AnyLearner::set`].
    #[must_use]
    pub fn vary(mut self, name: &str, values: impl IntoIterator<Item: Into<Value>>) -> Self {
        self.axes.push((name.into(), values.into_iter().map(|it| it.into().to_string()).collect()));
        self
    }

    /// Tries only so many points, drawn at random.
    #[must_use]
    pub fn random(self, count: usize) -> Self {
        Self { random: Some(count), ..self }
    }

    /// Sets the number of folds.
    #[must_use]
    pub fn folds(self, folds: usize) -> Self {
        Self { validation: self.validation.folds(folds), ..self }
    }

    /// Sets what to minimise. By default it is the RMSE for numbers, and for classes the log loss if
    /// every point estimates probabilities, or else the error rate. A `class_weight` that all points
    /// share weighs that log loss, and points that differ in it are compared by balanced error.
    #[must_use]
    pub fn metric(self, metric: Metric) -> Self {
        Self { metric: Some(metric), ..self }
    }

    /// Finds a mistake before any file is read, and gives the settings' names as `learner` spells
    /// them.
    ///
    /// # Errors
    /// If it lacks a setting or cannot take a value, a setting is varied twice or over nothing, or
    /// there are over 100,000 points.
    pub fn check(&self, learner: &AnyLearner) -> Result<Vec<String>> {
        let (mut names, mut count) = (Vec::new(), 1usize);
        for (name, values) in &self.axes {
            values.iter().try_for_each(|value| learner.clone().set(name, &**value).map(drop))?;
            let setting = learner.setting(name)?.name.to_owned();
            if names.contains(&setting) {
                return Err(Refusal::RepeatedAxis { setting }.into());
            }
            count = count.saturating_mul(values.len());
            match count {
                0 => return Err(Error::data(format!("the grid has no value for `{setting}`"))),
                1..=MOST_POINTS => names.push(setting),
                _ => return Err(Error::data(format!("a grid has at most {MOST_POINTS} points"))),
            }
        }
        Ok(names)
    }

    pub(crate) fn points(&self, base: &AnyLearner, context: &Context) -> Result<Points> {
        let names = self.check(base)?;
        let mut points = self.axes.iter().fold(Candidates::grid(Vec::new()), |points, axis| {
            points.vary(axis.1.clone(), |point, value| [point, vec![value]].concat())
        });
        if let Some(count) = self.random {
            points = points.thinned(count, context);
        }
        Points::new(base, names, points.to_vec(), self.validation.clone(), self.metric)
    }
}
