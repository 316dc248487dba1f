//! Learners behind pointers, so that different ones can stand in one list.

use std::marker::PhantomData;
use std::sync::Arc;

use crate::prelude::*;
use crate::{Refit, Resume, Target};

/// Any learner of targets `T` whose models are `M`, which is `dyn Classifier`, `dyn Scores`,
/// `dyn Probabilities` or `dyn Regressor`. [`Learner::boxed`] makes one.
pub type BoxedLearner<T, M> = Box<dyn Learner<T, Model = Box<M>>>;

/// Any unsupervised learner whose models are `M`, such as `dyn Transform`.
/// [`Unsupervised::boxed`] makes one.
pub type BoxedUnsupervised<M> = Box<dyn Unsupervised<Model = Box<M>>>;

/// A model that can be boxed as the trait object `M`.
pub trait IntoBoxed<M: ?Sized> {
    /// Boxes the model, and forgets its type.
    fn into_boxed(self) -> Box<M>;
}

macro_rules! into_boxed {
    ($($ability:ident),+) => {$(
        impl<M: $ability + 'static> IntoBoxed<dyn $ability> for M {
            fn into_boxed(self) -> Box<dyn $ability> {
                Box::new(self)
            }
        }
    )+};
}

into_boxed!(Classifier, Scores, Probabilities, Regressor, Transform);

/// The learner `L`, with its models boxed as `M`.
pub(crate) struct Erased<L, M: ?Sized>(L, PhantomData<fn() -> Box<M>>);

impl<L, M: ?Sized> Erased<L, M> {
    pub(crate) fn new(learner: L) -> Self {
        Self(learner, PhantomData)
    }
}

impl<T, L: Learner<T, Model: IntoBoxed<M>>, M: ?Sized> Learner<T> for Erased<L, M> {
    type Model = Box<M>;

    fn fit_with(&self, sample: &Sample<T>, context: &Context) -> Result<Box<M>> {
        self.0.fit_with(sample, context).map(IntoBoxed::into_boxed)
    }

    fn uses_weights(&self) -> bool {
        self.0.uses_weights()
    }

    fn reweighted<'a>(
        &'a self,
        sample: &'a Sample<T>,
        context: &Context,
    ) -> Result<Refit<'a, Box<M>>>
    where
        T: Target,
    {
        let refit = self.0.reweighted(sample, context)?;
        Ok(Box::new(move |weights, context| refit(weights, context).map(IntoBoxed::into_boxed)))
    }
}

impl<L: Unsupervised<Model: IntoBoxed<M>>, M: ?Sized> Unsupervised for Erased<L, M> {
    type Model = Box<M>;

    fn fit_with(&self, sample: &Sample<()>, context: &Context) -> Result<Box<M>> {
        self.0.fit_with(sample, context).map(IntoBoxed::into_boxed)
    }

    fn uses_weights(&self) -> bool {
        self.0.uses_weights()
    }
}

/// Lets a pointer to a learner, which may be `dyn`, stand wherever a learner is asked for.
macro_rules! forward_through {
    ($($pointer:ty),+) => {$(
        impl<T, L: Learner<T> + ?Sized> Learner<T> for $pointer {
            type Model = L::Model;

            fn fit_with(&self, sample: &Sample<T>, context: &Context) -> Result<L::Model> {
                L::fit_with(self, sample, context)
            }

            fn uses_weights(&self) -> bool {
                L::uses_weights(self)
            }

            fn reweighted<'a>(
                &'a self,
                sample: &'a Sample<T>,
                context: &Context,
            ) -> Result<Refit<'a, L::Model>>
            where
                T: Target,
            {
                L::reweighted(self, sample, context)
            }

            fn unite(&self, models: Vec<&mut L::Model>) {
                L::unite(self, models);
            }
        }

        impl<T, L: Resume<T> + ?Sized> Resume<T> for $pointer {
            fn resume_with(
                &self,
                model: &L::Model,
                sample: &Sample<T>,
                context: &Context,
            ) -> Result<L::Model> {
                L::resume_with(self, model, sample, context)
            }
        }

        impl<L: Unsupervised + ?Sized> Unsupervised for $pointer {
            type Model = L::Model;

            fn fit_with(&self, sample: &Sample<()>, context: &Context) -> Result<L::Model> {
                L::fit_with(self, sample, context)
            }

            fn uses_weights(&self) -> bool {
                L::uses_weights(self)
            }
        }
    )+};
}

forward_through!(&L, Box<L>, Arc<L>);
