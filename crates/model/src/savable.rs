//! What fitting gives in the typed API, on its way into a [`Model`](crate::Model).

use learnable_certify::{Certified, PredictionIntervals};
use learnable_selection::{PipelineModel, Tuned};

use crate::proof::Proof;
use crate::{AnyClassifier, AnyRegressor, AnyTransform, Chain, Prepared};

/// A fitted model or step of the catalogue, or a fitted pipeline or search of those.
pub trait Builtin {
    /// [`AnyClassifier`] or [`AnyRegressor`], or `()` for a step.
    type Any;

    /// The steps, and the model behind them.
    #[doc(hidden)]
    fn into_stages(self) -> (Vec<AnyTransform>, Self::Any);
}

/// What [`Model::classifier`](crate::Model::classifier) and
/// [`Model::regressor`](crate::Model::regressor) take: a [`Builtin`], or a certified one.
///
/// A certified model behind a further step is neither, since its certificate does not cover that
/// step. Nor are conformal label sets, which depend on which scores the type has: make those with a
/// [`Plan`](crate::Plan).
pub trait Savable {
    /// [`AnyClassifier`] or [`AnyRegressor`].
    type Any;

    /// The pipeline, and what is proven of it.
    #[doc(hidden)]
    fn into_saved(self) -> (Prepared<Self::Any>, Option<Proof>);
}

fn prepared<M: Builtin>(model: M) -> Prepared<M::Any> {
    let (steps, model) = model.into_stages();
    Prepared::new(Chain::new(steps), model)
}

impl<M: Builtin> Savable for M {
    type Any = M::Any;

    fn into_saved(self) -> (Prepared<M::Any>, Option<Proof>) {
        (prepared(self), None)
    }
}

impl<M: Builtin> Savable for Certified<M> {
    type Any = M::Any;

    fn into_saved(self) -> (Prepared<M::Any>, Option<Proof>) {
        let (model, proof) = Proof::of(self);
        (prepared(model), Some(proof))
    }
}

impl<M: Builtin> Savable for Certified<PredictionIntervals<M>> {
    type Any = M::Any;

    fn into_saved(self) -> (Prepared<M::Any>, Option<Proof>) {
        let (model, proof) = Proof::of_intervals(self);
        (prepared(model), Some(proof))
    }
}

/// What a [`Plan`](crate::Plan) has fitted, and perhaps proven.
pub(crate) struct Planned<M>(pub(crate) M, pub(crate) Option<Proof>);

impl<M: Builtin> Savable for Planned<M> {
    type Any = M::Any;

    fn into_saved(self) -> (Prepared<M::Any>, Option<Proof>) {
        (prepared(self.0), self.1)
    }
}

impl Builtin for AnyClassifier {
    type Any = Self;

    fn into_stages(self) -> (Vec<AnyTransform>, Self) {
        (Vec::new(), self)
    }
}

impl Builtin for AnyRegressor {
    type Any = Self;

    fn into_stages(self) -> (Vec<AnyTransform>, Self) {
        (Vec::new(), self)
    }
}

impl Builtin for AnyTransform {
    type Any = ();

    fn into_stages(self) -> (Vec<AnyTransform>, ()) {
        (vec![self], ())
    }
}

impl<S: Builtin<Any = ()>> Builtin for Chain<S> {
    type Any = ();

    fn into_stages(self) -> (Vec<AnyTransform>, ()) {
        (self.into_steps().into_iter().flat_map(|step| step.into_stages().0).collect(), ())
    }
}

impl<S: Builtin<Any = ()>, M: Builtin> Builtin for PipelineModel<S, M> {
    type Any = M::Any;

    fn into_stages(self) -> (Vec<AnyTransform>, M::Any) {
        let (step, model) = self.into_parts();
        let ((mut steps, ()), (later, model)) = (step.into_stages(), model.into_stages());
        steps.extend(later);
        (steps, model)
    }
}

impl<M: Builtin, L> Builtin for Tuned<M, L> {
    type Any = M::Any;

    fn into_stages(self) -> (Vec<AnyTransform>, M::Any) {
        self.into_model().into_stages()
    }
}
