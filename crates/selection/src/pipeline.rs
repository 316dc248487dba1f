//! A preprocessing step and a learner, fitted as one.

use learnable_core::Target;
use learnable_core::prelude::*;
use serde::{Deserialize, Serialize};

/// The sub-task of the step, far from the small numbers that the learner gives its own.
const STEP_TASK: usize = usize::MAX - 1;

/// Fits `step` to the training rows, and `learner` to the rows that the step makes of them.
///
/// The pipeline is itself a learner, so whatever holds rows out from it holds them out from the
/// step too. [`then`](Self::then) chains several steps.
///
/// ```
/// use learnable_core::prelude::*;
/// use learnable_selection::{MaxAbsScaler, Pipeline, StandardScaler};
///
/// let rows = Features::new(array![[1.0], [1.0], [1.0], [5.0]])?;
/// let both = Pipeline::new(StandardScaler::new(), MaxAbsScaler::new()).fit(&rows)?;
/// assert_eq!(both.transform(&rows)?.to_dense()?[(3, 0)], 1.0);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pipeline<S, L> {
    step: S,
    learner: L,
}

impl<S, L> Pipeline<S, L> {
    /// `step`, then `learner`, which may be supervised or not.
    pub fn new(step: S, learner: L) -> Self {
        Self { step, learner }
    }

    /// Makes this whole pipeline the step before `next`: `Pipeline::new(a, b).then(c)` runs `a`,
    /// `b` and `c` in that order.
    #[must_use]
    pub fn then<N>(self, next: N) -> Pipeline<Self, N> {
        Pipeline::new(self, next)
    }

    /// The step's settings.
    pub fn step(&self) -> &S {
        &self.step
    }

    /// The learner's settings.
    pub fn learner(&self) -> &L {
        &self.learner
    }

    /// The same pipeline, with the step that `change` makes of this one's.
    #[must_use]
    pub fn map_step<N>(self, change: impl FnOnce(S) -> N) -> Pipeline<N, L> {
        Pipeline::new(change(self.step), self.learner)
    }

    /// The same pipeline, with the learner that `change` makes of this one's.
    #[must_use]
    pub fn map_learner<N>(self, change: impl FnOnce(L) -> N) -> Pipeline<S, N> {
        Pipeline::new(self.step, change(self.learner))
    }
}

impl<S: Unsupervised<Model: Transform>, L> Pipeline<S, L> {
    fn fit_both<T: Target, M>(
        &self,
        sample: &Sample<T>,
        context: &Context,
        fit: impl FnOnce(&L, &Sample<T>, &Context) -> Result<M>,
    ) -> Result<PipelineModel<S::Model, M>> {
        let (step, rows) = self.step.fit_transform(sample, &context.child(STEP_TASK))?;
        let prepared = sample.with_features(rows)?;
        Ok(PipelineModel { step, model: fit(&self.learner, &prepared, context)? })
    }
}

impl<T: Target, S: Unsupervised<Model: Transform>, L: Learner<T>> Learner<T> for Pipeline<S, L> {
    type Model = PipelineModel<S::Model, L::Model>;

    fn fit_with(&self, sample: &Sample<T>, context: &Context) -> Result<Self::Model> {
        self.fit_both(sample, context, L::fit_with)
    }

    fn uses_weights(&self) -> bool {
        self.step.uses_weights() && self.learner.uses_weights()
    }
}

/// The fitted step stays as it is, since the model's weights and thresholds are in its terms.
impl<T: Target, S: Unsupervised<Model: Transform + Clone>, L: Resume<T>> Resume<T>
    for Pipeline<S, L>
{
    fn resume_with(
        &self,
        model: &Self::Model,
        sample: &Sample<T>,
        context: &Context,
    ) -> Result<Self::Model> {
        let step = &model.step;
        let rows = context.install(|| step.transform(sample.features()))?;
        let resumed =
            self.learner.resume_with(&model.model, &sample.with_features(rows)?, context)?;
        Ok(PipelineModel::new(step.clone(), resumed))
    }
}

/// As a step, it is given no targets. Put a step that learns from them right before the learner, or
/// before a pipeline that ends in it.
impl<S: Unsupervised<Model: Transform>, L: Unsupervised> Unsupervised for Pipeline<S, L> {
    type Model = PipelineModel<S::Model, L::Model>;

    fn fit_with(&self, sample: &Sample<()>, context: &Context) -> Result<Self::Model> {
        self.fit_both(sample, context, L::fit_with)
    }

    fn uses_weights(&self) -> bool {
        self.step.uses_weights() && self.learner.uses_weights()
    }
}

/// A fitted [`Pipeline`]. It can do whatever its final model can.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PipelineModel<S, M> {
    step: S,
    model: M,
}

impl<S, M> PipelineModel<S, M> {
    /// Joins a fitted `step` and a `model` that was fitted on its output.
    pub fn new(step: S, model: M) -> Self {
        Self { step, model }
    }

    /// The fitted step.
    pub fn step(&self) -> &S {
        &self.step
    }

    /// The final model, which takes the step's output.
    pub fn model(&self) -> &M {
        &self.model
    }

    /// The fitted step and the final model.
    pub fn into_parts(self) -> (S, M) {
        (self.step, self.model)
    }
}

impl<S: Transform, M: Classifier> Classifier for PipelineModel<S, M> {
    fn n_classes(&self) -> usize {
        self.model.n_classes()
    }

    fn predict(&self, features: &Features) -> Result<Vec<usize>> {
        self.model.predict(&self.step.transform(features)?)
    }
}

impl<S: Transform, M: Scores> Scores for PipelineModel<S, M> {
    fn scores(&self, features: &Features) -> Result<Array2<f64>> {
        self.model.scores(&self.step.transform(features)?)
    }
}

impl<S: Transform, M: Probabilities> Probabilities for PipelineModel<S, M> {
    fn probabilities(&self, features: &Features) -> Result<Array2<f64>> {
        self.model.probabilities(&self.step.transform(features)?)
    }
}

impl<S: Transform, M: Regressor> Regressor for PipelineModel<S, M> {
    fn predict(&self, features: &Features) -> Result<Vec<f64>> {
        self.model.predict(&self.step.transform(features)?)
    }
}

impl<S: Transform, M: Transform> Transform for PipelineModel<S, M> {
    fn transform(&self, features: &Features) -> Result<Features> {
        self.model.transform(&self.step.transform(features)?)
    }
}
