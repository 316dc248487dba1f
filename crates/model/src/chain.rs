//! A number of steps that is known only at run time.

use learnable_core::prelude::*;
use serde::{Deserialize, Serialize};

/// Steps that are applied in order, each to the output of the one before. Fitting a chain of
/// settings gives a chain of transforms. An empty chain passes rows on without copying them.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Chain<S>(Vec<S>);

impl<S> Chain<S> {
    /// A chain of `steps`.
    pub fn new(steps: impl IntoIterator<Item = S>) -> Self {
        Self(steps.into_iter().collect())
    }

    /// The steps, first to last.
    pub fn steps(&self) -> &[S] {
        &self.0
    }
}

impl<S: Unsupervised<Model: Transform>> Unsupervised for Chain<S> {
    type Model = Chain<S::Model>;

    fn fit_with(&self, sample: &Sample<()>, context: &Context) -> Result<Self::Model> {
        let (mut sample, mut fitted) = (sample.clone(), Vec::<S::Model>::new());
        for (index, step) in self.0.iter().enumerate() {
            if let Some(previous) = fitted.last() {
                sample = sample.with_features(previous.transform(sample.features())?)?;
            }
            fitted.push(step.fit_with(&sample, &context.child(index))?);
        }
        Ok(Chain(fitted))
    }

    fn uses_weights(&self) -> bool {
        self.0.iter().all(S::uses_weights)
    }
}

impl<S: Transform> Transform for Chain<S> {
    fn transform(&self, features: &Features) -> Result<Features> {
        self.0.iter().try_fold(features.clone(), |features, step| step.transform(&features))
    }
}
