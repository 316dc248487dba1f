//! A fitted pipeline with the names that make it usable on its own.

use learnable_core::prelude::*;
use learnable_selection::PipelineModel;
use serde::{Deserialize, Serialize};

use crate::{AnyClassifier, AnyRegressor, AnyTransform, Chain, Inputs, Summary};

/// Far above real data, and low enough that no size computed from it overflows.
const MOST_FEATURES: usize = 1 << 28;

/// A model `M` behind its fitted preprocessing steps.
pub type Prepared<M> = PipelineModel<Chain<AnyTransform>, M>;

/// What a model file holds: the preprocessing, the model, and the names of its columns and classes.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Parts")]
pub struct Model(Parts);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Parts {
    inputs: Inputs,
    task: Task,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Task {
    Classify { classes: Classes, pipeline: Prepared<AnyClassifier> },
    Regress { pipeline: Prepared<AnyRegressor> },
}

impl TryFrom<Parts> for Model {
    type Error = Error;

    /// Each part checks itself. This checks that they belong together.
    fn try_from(parts: Parts) -> Result<Self> {
        let width = parts.inputs.n_features();
        if width > MOST_FEATURES {
            return Err(Error::data(format!("a model takes at most {MOST_FEATURES} features")));
        }
        // Passing no rows through compares the widths of all stages.
        let no_rows = parts.inputs.features(Array2::zeros((0, width)))?;
        match &parts.task {
            Task::Classify { classes, pipeline } if classes.len() != pipeline.n_classes() => {
                let (names, count) = (classes.len(), pipeline.n_classes());
                return Err(Error::data(format!("there are {names} names for {count} classes")));
            }
            Task::Classify { pipeline, .. } => drop(pipeline.predict(&no_rows)?),
            Task::Regress { pipeline } => drop(pipeline.predict(&no_rows)?),
        }
        Ok(Self(parts))
    }
}

impl Model {
    /// A classifier whose labels number `classes`.
    ///
    /// # Errors
    /// If `pipeline` takes another number of features, or has another number of classes.
    pub fn classifier(
        inputs: Inputs,
        pipeline: Prepared<AnyClassifier>,
        classes: Classes,
    ) -> Result<Self> {
        Parts { inputs, task: Task::Classify { classes, pipeline } }.try_into()
    }

    /// A regressor.
    ///
    /// # Errors
    /// If `pipeline` takes another number of features.
    pub fn regressor(inputs: Inputs, pipeline: Prepared<AnyRegressor>) -> Result<Self> {
        Parts { inputs, task: Task::Regress { pipeline } }.try_into()
    }

    /// Where the features come from.
    pub fn inputs(&self) -> &Inputs {
        &self.0.inputs
    }

    /// The pipeline and the names of its classes, if the model classifies.
    pub fn as_classifier(&self) -> Option<(&Prepared<AnyClassifier>, &Classes)> {
        match &self.0.task {
            Task::Classify { classes, pipeline } => Some((pipeline, classes)),
            Task::Regress { .. } => None,
        }
    }

    /// The pipeline, if the model predicts numbers.
    pub fn as_regressor(&self) -> Option<&Prepared<AnyRegressor>> {
        match &self.0.task {
            Task::Classify { .. } => None,
            Task::Regress { pipeline } => Some(pipeline),
        }
    }

    /// The name of the learner.
    pub fn name(&self) -> &'static str {
        match &self.0.task {
            Task::Classify { pipeline, .. } => pipeline.model().name(),
            Task::Regress { pipeline } => pipeline.model().name(),
        }
    }

    /// How the fit ended, and the figures that describe the model.
    pub fn summary(&self) -> Summary {
        match &self.0.task {
            Task::Classify { pipeline, .. } => pipeline.model().summary(),
            Task::Regress { pipeline } => pipeline.model().summary(),
        }
    }
}
