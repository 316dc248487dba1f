//! A number of steps that is known only at run time.

use std::sync::Arc;

use learnable_core::Target;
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
        let Some((last, earlier)) = self.steps.split_last() else { return Ok(Chain::new([])) };
        let (mut fitted, sample) = fit_each(earlier, sample, context)?;
        fitted.push(last.fit_with(&sample, &context.child(earlier.len()))?);
        Ok(Chain::new(fitted))
    }

    fn fit_transform<T: Target>(
        &self,
        sample: &Sample<T>,
        context: &Context,
    ) -> Result<(Self::Model, Features)> {
        let (fitted, sample) = fit_each(&self.steps, sample, context)?;
        Ok((Chain::new(fitted), sample.features().clone()))
    }

    fn uses_weights(&self) -> bool {
        self.steps.iter().all(S::uses_weights)
    }
}

/// The fitted `steps`, and what the last of them makes of `sample`.
fn fit_each<S: Unsupervised<Model: Transform>, T: Target>(
    steps: &[S],
    sample: &Sample<T>,
    context: &Context,
) -> Result<(Vec<S::Model>, Sample<T>)> {
    let (mut fitted, mut sample) = (Vec::new(), sample.clone());
    for (index, step) in steps.iter().enumerate() {
        let (step, rows) = step.fit_transform(&sample, &context.child(index))?;
        sample = sample.with_features(rows)?;
        fitted.push(step);
    }
    Ok((fitted, sample))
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
