//! What [`Auto`] needs of a plan, and what its model has beyond others.

use std::borrow::Cow;

use learnable_auto::{Auto, Leaderboard};
use learnable_core::prelude::*;

use crate::{AnyClassifier, AnyLearner, AnyRegressor, Certifier, Model, Recipe};

impl AnyLearner {
    /// What `change` makes of it if it is [`Auto`], and otherwise itself.
    #[doc(hidden)]
    #[must_use]
    pub fn map_auto(self, change: impl FnOnce(Auto) -> Auto) -> Self {
        match self {
            Self::Auto(auto) => change(auto).into(),
            other => other,
        }
    }

    /// Whether it is [`Auto`] with a budget.
    #[doc(hidden)]
    pub fn has_budget(&self) -> bool {
        matches!(self, Self::Auto(auto) if auto.has_budget())
    }
}

impl Model {
    /// How each member fared, if [`Auto`] fitted the model.
    pub fn leaderboard(&self) -> Option<&Leaderboard> {
        let classifier = self.as_classifier().map(|(pipeline, _)| pipeline.model());
        match (classifier, self.as_regressor().map(|pipeline| pipeline.model())) {
            (Some(AnyClassifier::Auto(model)), _) => Some(model.leaderboard()),
            (_, Some(AnyRegressor::Auto(model))) => Some(model.leaderboard()),
            _ => None,
        }
    }
}

impl Certifier {
    /// `recipe`, for the fits that certifying `sample` takes.
    ///
    /// Every method fits first to the rows that it [trains on](Self::trained_on). What `Auto` chooses
    /// there owes nothing to the rows that certify, so the later fits may repeat it, unless they test
    /// the method forward in time.
    pub(crate) fn suited<'a, T: learnable_core::Target>(
        &self,
        recipe: &'a Recipe,
        sample: &Sample<T>,
    ) -> Result<Cow<'a, Recipe>> {
        let AnyLearner::Auto(auto) = recipe.learner() else { return Ok(Cow::Borrowed(recipe)) };
        let fits_again = match self {
            Self::PickToLearn(_) if auto.has_budget() => {
                return Err(Error::unsupported(
                    "pick-to-learn needs fits that the seed fixes, which those under a budget are \
                     not; use hold-out",
                ));
            }
            Self::PickToLearn(_) | Self::Transfer(..) => true,
            _ => sample.times().is_some() || sample.targets()[0].number().is_some(),
        };
        let scored = learnable_certify::default_share(sample.n_rows()) * sample.n_rows() as f64;
        let auto = auto.clone().predicting(2 * scored as usize);
        let auto = if fits_again { auto.choosing_once() } else { auto };
        let auto = auto.testing_later_fits(self.holds_rows_out() && sample.times().is_some());
        Ok(Cow::Owned(recipe.clone().map_learner(|_| auto.into())))
    }
}
