//! A method of certification, chosen at run time.

#[cfg(feature = "ensemble")]
use learnable_certify::Voting;
use learnable_certify::{
    Certified, Conformal, Decider, HoldOut, PickToLearn, Questions, SetAside, Transfer,
};
#[cfg(any(feature = "kernel", feature = "linear"))]
use learnable_certify::{Compression, Margin};
use learnable_core::prelude::*;
use learnable_selection::PipelineModel;

use crate::proof::{Proof, Proven};
use crate::scope::{InScope, Scope, Scoped};
use crate::{AnyClassifier, AnyLearner, Chain, Prepared, Recipe};

/// How a [`Plan`](crate::Plan) certifies its model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Certifier {
    /// Holds rows out from the fit, and from any tuning.
    HoldOut(HoldOut),
    /// Lets the held-out rows choose among the candidates, in place of cross-validation.
    GridUnion(HoldOut),
    /// Adds the worst mistakes first.
    PickToLearn(PickToLearn),
    /// Compares two fits on these unlabelled rows.
    Transfer(Transfer, Features),
    /// Calibrates label sets or intervals. No other method takes a regressor.
    Conformal(Conformal),
    /// For `svm`, `perceptron` and `kernel-perceptron`.
    #[cfg(any(feature = "kernel", feature = "linear"))]
    Compression(Compression),
    /// For `svm`, `linear-svm` and `perceptron`.
    #[cfg(any(feature = "kernel", feature = "linear"))]
    Margin(Margin),
    /// For `forest`.
    #[cfg(feature = "ensemble")]
    Voting(Voting),
}

/// The certificate has the threshold too.
pub(crate) fn decided<M>(certified: Certified<Decider<M>>) -> Proven<M> {
    let (decider, proof) = Proof::of(certified);
    (decider.into_model(), proof)
}

impl Certifier {
    /// The rows that the model is sure to be trained on under `context`. Only they may decide how
    /// it is made, such as whether it classifies.
    ///
    /// # Errors
    /// If the method cannot divide these rows.
    pub fn trained_on<T>(&self, rows: &Sample<T>, context: &Context) -> Result<Vec<usize>> {
        let split = match self {
            Self::HoldOut(it) | Self::GridUnion(it) => it.split(rows, context),
            Self::PickToLearn(it) => it.split(rows, context),
            Self::Transfer(it, _) => it.split(rows, context),
            Self::Conformal(it) => it.split(rows, context),
            _ => return Ok((0..rows.n_rows()).collect()),
        };
        Ok(split?.train().to_vec())
    }

    /// The rows that may decide what the columns of a table hold, under `context`: those that are
    /// [trained on](Self::trained_on) and not scored, or else those that are set aside for the steps.
    ///
    /// # Errors
    /// If the method cannot divide these rows.
    pub fn deciding<T>(&self, rows: &Sample<T>, context: &Context) -> Result<Vec<usize>> {
        match self {
            _ if self.scores_every_row() => Ok(Vec::new()),
            #[cfg(any(feature = "kernel", feature = "linear"))]
            Self::Compression(_) | Self::Margin(_) => SetAside::new().rows(rows, context),
            _ => self.trained_on(rows, context),
        }
    }

    /// Whether every row is scored, with none set aside to choose the columns.
    pub fn scores_every_row(&self) -> bool {
        match self {
            #[cfg(feature = "ensemble")]
            Self::Voting(_) => true,
            _ => false,
        }
    }

    /// Whether it scores rows that the model never sees. Only such a method bounds groups, weights,
    /// classes and segments.
    pub fn holds_rows_out(&self) -> bool {
        matches!(self, Self::HoldOut(_) | Self::GridUnion(_) | Self::Conformal(_))
    }

    /// The methods that take any learner. `None` if this is not one.
    pub(crate) fn certify_any<L: Learner<usize, Model: Scores + Probabilities>>(
        &self,
        learner: &InScope<'_, L>,
        sample: &Sample<usize>,
        questions: &Questions,
        context: &Context,
    ) -> Result<Option<Proven<Scoped<L::Model>>>> {
        let certified = match self {
            Self::HoldOut(it) => {
                return Ok(Some(decided(it.certify_asking(learner, sample, questions, context)?)));
            }
            Self::Conformal(it) => {
                return Ok(Some(Proof::of_sets(
                    it.label_sets_asking(learner, sample, questions, context)?,
                )));
            }
            Self::PickToLearn(it) => it.certify_worst_first(learner, sample, context)?,
            Self::Transfer(it, unlabelled) => {
                it.certify_with(learner, sample, unlabelled, context)?
            }
            _ => return Ok(None),
        };
        Ok(Some(Proof::of(certified.tested_forward(learner, sample, questions, context)?)))
    }

    /// The methods that look inside a model, and score the rows that it was trained on.
    pub(crate) fn certify_from_within(
        &self,
        recipe: &InScope<'_, Recipe>,
        sample: &Sample<usize>,
        questions: &Questions,
        context: &Context,
    ) -> Result<Proven<Scoped<Prepared<AnyClassifier>>>> {
        macro_rules! with {
            ($method:expr, $learner:expr, $kind:ident) => {
                behind_steps(recipe, sample, questions, context, AnyClassifier::$kind, |rows| {
                    $method.certify_with($learner, rows, context)
                })
            };
        }
        let unsuited = |method: &str, takes: &str| {
            let name = recipe.inner.learner().name();
            Err(Error::unsupported(format!(
                "{method} is for {takes}, not for {name}; use hold-out"
            )))
        };
        match (self, recipe.inner.learner()) {
            #[cfg(feature = "kernel")]
            (Self::Compression(it), AnyLearner::Svm(own)) => with!(it, own, Svm),
            #[cfg(feature = "linear")]
            (Self::Compression(it), AnyLearner::Perceptron(own)) => with!(it, own, Perceptron),
            #[cfg(feature = "kernel")]
            (Self::Compression(it), AnyLearner::KernelPerceptron(own)) => {
                with!(it, own, KernelPerceptron)
            }
            #[cfg(any(feature = "kernel", feature = "linear"))]
            (Self::Compression(_), _) => {
                unsuited("compression", "svm, perceptron and kernel-perceptron")
            }
            #[cfg(feature = "ensemble")]
            (Self::Voting(it), AnyLearner::Forest(own)) => with!(it, own, ForestVote),
            #[cfg(feature = "ensemble")]
            (Self::Voting(_), _) => unsuited("a certificate for a vote", "forest"),
            #[cfg(feature = "kernel")]
            (Self::Margin(it), AnyLearner::Svm(own)) => with!(it, own, Svm),
            #[cfg(feature = "linear")]
            (Self::Margin(it), AnyLearner::LinearSvm(own)) => with!(it, own, LinearSvm),
            #[cfg(feature = "linear")]
            (Self::Margin(it), AnyLearner::Perceptron(own)) => with!(it, own, Perceptron),
            _ => unsuited("a margin certificate", "svm, linear-svm and perceptron"),
        }
    }
}

fn behind_steps<M>(
    recipe: &InScope<'_, Recipe>,
    sample: &Sample<usize>,
    questions: &Questions,
    context: &Context,
    kind: fn(M) -> AnyClassifier,
    certify: impl FnOnce(&Sample<usize>) -> Result<Certified<M>>,
) -> Result<Proven<Scoped<Prepared<AnyClassifier>>>> {
    let steps = InScope::new(recipe.inner.step(), recipe.inputs, recipe.classes);
    if steps.inner.steps().is_empty() {
        // Every row is scored, so none may choose the columns.
        let (model, proof) =
            Proof::of(certify(sample)?.tested_forward(recipe, sample, questions, context)?);
        let pipeline = PipelineModel::new(Chain::new([]), kind(model));
        return Ok((Scoped::new(pipeline, Scope::default(), recipe.classes), proof));
    }
    let certified = SetAside::new().certify(&steps, sample, context, certify)?;
    let (fitted, proof) = Proof::of(certified.tested_forward(recipe, sample, questions, context)?);
    let (mut steps, model) = fitted.into_parts();
    steps.scope.lacks_levels = recipe.inner.learner().tags().categories;
    Ok((steps.map(|steps| PipelineModel::new(steps, kind(model))), proof))
}
