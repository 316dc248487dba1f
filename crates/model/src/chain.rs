//! A number of steps that is known only at run time.

use std::sync::Arc;

use learnable_core::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Inputs;

/// Steps that are applied in order, each to the output of the one before. Fitting a chain of
/// settings gives a chain of transforms. An empty chain passes rows on without copying them.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Chain<S> {
    steps: Vec<S>,
    /// Those of the [`Model`](crate::Model) that it begins, which stores them.
    #[serde(skip)]
    inputs: Option<Arc<Inputs>>,
}

impl<S> Chain<S> {
    /// A chain of `steps`.
    pub fn new(steps: impl IntoIterator<Item = S>) -> Self {
        Self { steps: steps.into_iter().collect(), inputs: None }
    }

    pub(crate) fn behind(self, inputs: &Arc<Inputs>) -> Self {
        Self { inputs: Some(Arc::clone(inputs)), ..self }
    }

    pub(crate) fn into_steps(self) -> Vec<S> {
        self.steps
    }

    /// The steps, first to last.
    pub fn steps(&self) -> &[S] {
        &self.steps
    }
}

impl<S: Unsupervised<Model: Transform>> Unsupervised for Chain<S> {
    type Model = Chain<S::Model>;

    fn fit_with(&self, sample: &Sample<()>, context: &Context) -> Result<Self::Model> {
        let (mut sample, mut fitted) = (sample.clone(), Vec::<S::Model>::new());
        for (index, step) in self.steps.iter().enumerate() {
            if let Some(previous) = fitted.last() {
                sample = sample
                    .with_features(context.install(|| previous.transform(sample.features()))?)?;
            }
            fitted.push(step.fit_with(&sample, &context.child(index))?);
        }
        Ok(Chain::new(fitted))
    }

    fn uses_weights(&self) -> bool {
        self.steps.iter().all(S::uses_weights)
    }
}

impl<S: Transform> Transform for Chain<S> {
    fn transform(&self, features: &Features) -> Result<Features> {
        let admitted = match &self.inputs {
            Some(inputs) => inputs.admit(features)?,
            None => features.clone(),
        };
        self.steps.iter().try_fold(admitted, |features, step| step.transform(&features))
    }
}
