//! The stored form of gradient boosting, and its checks.

use std::borrow::Cow;

use learnable_core::MOST_CLASSES;
use learnable_core::prelude::*;
use learnable_tree::internal::{Columns, NewtonTree};
use serde::{Deserialize, Serialize, Serializer};

use super::GradientBoosting;
use super::model::{GradientBoostedClassifier, GradientBoostedRegressor, Link, Sum};
use super::monotone::Monotone;
use super::objective::Objective;
use super::plan::Plan;
use crate::resuming::Digest;

#[derive(Serialize, Deserialize)]
struct StoredSum<'a> {
    columns: Columns,
    start: Vec<f64>,
    /// Round by round, one for each output, and without the columns' names.
    trees: Cow<'a, [NewtonTree]>,
    #[serde(with = "learnable_core::packed")]
    validation_losses: Vec<f64>,
    /// Format 1 has none.
    #[serde(default, with = "learnable_core::packed")]
    training_losses: Vec<f64>,
    trained_on: Option<Digest>,
    #[serde(default)]
    stopped: bool,
    #[serde(default)]
    chosen: Option<Plan>,
    #[serde(default)]
    objective: Option<Objective>,
    #[serde(default)]
    monotone: Monotone,
}

impl<'a> StoredSum<'a> {
    fn of(sum: &'a Sum) -> Self {
        Self {
            columns: sum.columns.clone(),
            start: sum.start.clone(),
            trees: Cow::Borrowed(&sum.trees),
            validation_losses: sum.validation_losses.clone(),
            training_losses: sum.training_losses.clone(),
            trained_on: sum.trained_on,
            stopped: sum.stopped,
            chosen: sum.chosen,
            objective: sum.objective,
            monotone: sum.monotone.clone(),
        }
    }

    fn checked(self, n_outputs: usize) -> Result<Sum> {
        let Self {
            columns,
            start,
            trees,
            validation_losses,
            training_losses,
            trained_on,
            stopped,
            chosen,
            objective,
            monotone,
        } = self;
        let is_sound = n_outputs > 0
            && start.len() == n_outputs
            && objective.is_none_or(Objective::is_of_numbers)
            && start.iter().all(|score| score.is_finite())
            && trees.len().is_multiple_of(n_outputs)
            && trees.iter().all(|tree| tree.n_features() == columns.n_features());
        if !is_sound {
            return Err(Error::damaged("its trees do not fit its shape"));
        }
        if chosen
            .is_some_and(|plan| plan.as_settings(GradientBoosting::new()).check_domains().is_err())
        {
            return Err(Error::damaged("the settings that it chose are impossible"));
        }
        let trees = trees.into_owned();
        Ok(Sum {
            columns,
            start,
            trees,
            validation_losses,
            training_losses,
            trained_on,
            stopped,
            chosen,
            objective,
            monotone,
        })
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredClassifier<'a> {
    sum: StoredSum<'a>,
    classes: Vec<usize>,
    n_classes: usize,
}

impl Serialize for GradientBoostedClassifier {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let (sum, classes) = (StoredSum::of(&self.sum), self.classes.clone());
        StoredClassifier { sum, classes, n_classes: self.n_classes() }.serialize(to)
    }
}

impl TryFrom<StoredClassifier<'_>> for GradientBoostedClassifier {
    type Error = Error;

    fn try_from(stored: StoredClassifier<'_>) -> Result<Self> {
        let StoredClassifier { sum, classes, n_classes } = stored;
        if n_classes > MOST_CLASSES
            || !classes.iter().chain([&n_classes]).is_sorted_by(|a, b| a < b)
        {
            return Err(Error::damaged("its classes are out of order"));
        }
        if sum.objective.is_some() {
            return Err(Error::damaged("a classifier has the loss of a regressor"));
        }
        let is_binary = classes.len() == 2;
        Ok(Self::new(sum.checked(classes.len() - usize::from(is_binary))?, classes, n_classes))
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredRegressor<'a> {
    sum: StoredSum<'a>,
    #[serde(default)]
    link: Link,
}

impl Serialize for GradientBoostedRegressor {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        StoredRegressor { sum: StoredSum::of(&self.sum), link: self.link }.serialize(to)
    }
}

impl TryFrom<StoredRegressor<'_>> for GradientBoostedRegressor {
    type Error = Error;

    fn try_from(stored: StoredRegressor<'_>) -> Result<Self> {
        Ok(Self::new(stored.sum.checked(1)?, stored.link))
    }
}
