//! From settings to a [`Model`]: tuning, fitting and certifying, in an order that keeps the
//! certificate valid.

use std::borrow::Cow;

use learnable_certify::Questions;
use learnable_core::Target;
use learnable_core::prelude::*;
use learnable_selection::{
    Candidates, CrossValidation, FoldLosses, Halving, Pipeline, Search, Tuned,
};

use crate::certifier::decided;
use crate::proof::Proof;
use crate::savable::Planned;
use crate::scope::{InScope, Scoped};
use crate::{AnyLearner, AnyStep, Background, Certifier, Chain, Inputs, Metric, Model};

/// A built-in learner behind built-in steps.
pub type Recipe = Pipeline<Chain<AnyStep>, AnyLearner>;

/// What to fit, how to choose among candidates, and how to certify the result.
///
/// ```
/// use learnable_certify::HoldOut;
/// use learnable_core::prelude::*;
/// use learnable_model::{AnyLearner, Certifier, Chain, Inputs, Plan, Recipe};
///
/// let iris = learnable_data::bundled::iris();
/// let recipe = Recipe::new(Chain::new([]), AnyLearner::named("lda")?);
/// let plan = Plan::new(recipe).certifier(Certifier::HoldOut(HoldOut::new()));
/// let (sample, classes) = (iris.sample(), iris.classes().clone());
/// let trained = plan.classify(Inputs::of(sample.features()), classes, &sample, &Context::new())?;
/// assert!(trained.model.certificate().is_some_and(|it| it.bound() < 0.15));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Plan {
    choice: Choice,
    metric: Option<Metric>,
    halves: bool,
    certifier: Option<Certifier>,
    questions: Questions,
}

#[derive(Clone, Debug)]
enum Choice {
    One(Box<Recipe>),
    Among(Candidates<Recipe>, CrossValidation),
}

/// What a [`Plan`] gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trained {
    /// The model, with its certificate if one was asked for.
    pub model: Model,
    /// The place of the chosen candidate.
    pub best_index: usize,
    /// Each candidate's losses, if they were cross-validated.
    pub losses: Vec<FoldLosses>,
    /// The rounds, if that was by halving.
    pub halving: Option<Halving>,
}

/// A [`Trained`] before its pipeline `M` has names.
struct Outcome<M> {
    pipeline: Scoped<M>,
    proof: Option<Proof>,
    best_index: usize,
    losses: Vec<FoldLosses>,
    halving: Option<Halving>,
}

impl<M> Outcome<M> {
    fn new(pipeline: Scoped<M>, proof: Option<Proof>) -> Self {
        Self { pipeline, proof, best_index: 0, losses: Vec::new(), halving: None }
    }

    fn named(
        self,
        inputs: Inputs,
        name: impl FnOnce(Inputs, Planned<M>, Classes) -> Result<Model>,
    ) -> Result<Trained> {
        let Self { pipeline, proof, best_index, losses, halving } = self;
        let Scoped { model, scope, classes, .. } = pipeline;
        let model = name(scope.inputs(inputs)?, Planned(model, proof), classes)?;
        Ok(Trained { model, best_index, losses, halving })
    }
}

impl<M, L> Outcome<Tuned<M, L>> {
    fn winner(self) -> Outcome<M> {
        let tuned = &self.pipeline.model;
        let (best_index, losses) = (tuned.best_index(), tuned.losses().to_vec());
        let halving = tuned.halving().cloned();
        let pipeline = self.pipeline.map(Tuned::into_model);
        Outcome { pipeline, proof: self.proof, best_index, losses, halving }
    }
}

impl Plan {
    /// Fits one recipe.
    pub fn new(recipe: Recipe) -> Self {
        Self {
            choice: Choice::One(Box::new(recipe)),
            metric: None,
            halves: false,
            certifier: None,
            questions: Questions::new(),
        }
    }

    /// Fits the best of `candidates`.
    pub fn search(candidates: Candidates<Recipe>, validation: CrossValidation) -> Self {
        Self {
            choice: Choice::Among(candidates, validation),
            metric: None,
            halves: false,
            certifier: None,
            questions: Questions::new(),
        }
    }

    /// What a search minimises.
    #[must_use]
    pub fn metric(self, metric: Metric) -> Self {
        Self { metric: Some(metric), ..self }
    }

    /// As [`Search::halving`].
    #[must_use]
    pub fn halving(self, halves: bool) -> Self {
        Self { halves, ..self }
    }

    /// Certifies the model. Rows that certify take no part in a search.
    #[must_use]
    pub fn certifier(self, certifier: Certifier) -> Self {
        Self { certifier: Some(certifier), ..self }
    }

    /// What the certificate is to answer besides its error. Only a certifier that
    /// [holds rows out](Certifier::holds_rows_out) takes a requirement or segments.
    #[must_use]
    pub fn questions(self, questions: Questions) -> Self {
        Self { questions, ..self }
    }

    /// Leaves time within a learner's budget, if it has one, to predict so many `rows` afterwards.
    #[doc(hidden)]
    #[must_use]
    pub fn predicting(mut self, rows: usize) -> Self {
        #[cfg(feature = "auto")]
        if let Choice::One(recipe) = &mut self.choice {
            **recipe = recipe.clone().map_learner(|it| it.map_auto(|auto| auto.predicting(rows)));
        }
        self
    }

    fn check(&self) -> Result<()> {
        #[cfg(feature = "auto")]
        if let Choice::Among(candidates, _) = &self.choice
            && candidates.iter().any(|recipe| recipe.learner().has_budget())
        {
            return Err(Error::unsupported("a budget is for one fit, and cannot cover tuning"));
        }
        let Questions { requirement, segments, .. } = &self.questions;
        match requirement.is_none() && segments.is_empty()
            || self.certifier.as_ref().is_some_and(Certifier::holds_rows_out)
        {
            true => Ok(()),
            false => Err(Error::unsupported(
                "thresholds and segments need a certificate that holds rows out",
            )),
        }
    }

    /// Trains a classifier on labels that number `classes`.
    ///
    /// The model is a function of its training rows alone, so it has only the columns, levels and
    /// classes that occur in those. Name its predictions by its own classes. On a table, weights
    /// that are not whole numbers are scaled to a mean of 1.
    ///
    /// # Errors
    /// If `inputs` or `classes` do not describe `sample`, the metric or the certifier does not suit
    /// the learner or the rows, or a fit fails.
    pub fn classify(
        &self,
        inputs: Inputs,
        classes: Classes,
        sample: &Sample<usize>,
        context: &Context,
    ) -> Result<Trained> {
        context.install(|| {
            inputs.require_to_describe(sample.features())?;
            self.check()?;
            let (names, count) = (classes.len(), sample.n_classes());
            if names != count {
                return Err(Error::data(format!("there are {names} names for {count} classes")));
            }
            let metric = self.metric.unwrap_or(Metric::Error);
            let outcome = match (&self.choice, &self.certifier) {
                (Choice::One(_), Some(Certifier::GridUnion(_))) => {
                    return Err(Error::unsupported("grid-union needs a grid to choose from"));
                }
                (Choice::Among(..), Some(Certifier::GridUnion(_))) if metric != Metric::Error => {
                    return Err(Error::setting("metric", metric.name(), "`error` for grid-union"));
                }
                (Choice::Among(candidates, _), Some(Certifier::GridUnion(method))) => {
                    let in_scope = |recipe| InScope::new(recipe, &inputs, &classes);
                    let candidates = Vec::from_iter(candidates.iter().map(in_scope));
                    let (pipeline, proof) = decided(method.certify_best_asking(
                        &candidates,
                        sample,
                        &self.questions,
                        context,
                    )?);
                    let best_index = proof.certificate.evidence().best_index.unwrap_or(0);
                    Outcome { best_index, ..Outcome::new(pipeline, Some(proof)) }
                }
                (Choice::One(recipe), _) => {
                    let recipe = self.suited(recipe, sample)?;
                    let recipe = InScope::new(&*recipe, &inputs, &classes);
                    self.fit_labels(&recipe, sample, context, |certifier| {
                        certifier.certify_from_within(&recipe, sample, &self.questions, context)
                    })?
                }
                (Choice::Among(candidates, validation), _) => {
                    let search = Search::new(candidates.clone(), metric.for_classes(candidates)?);
                    let void = "this method scores the rows that tuning would use; use hold-out";
                    let refuse = |_: &Certifier| Err(Error::unsupported(void));
                    let search = search.validation(validation.clone()).halving(self.halves);
                    self.fit_labels(
                        &InScope::new(&search, &inputs, &classes),
                        sample,
                        context,
                        refuse,
                    )?
                    .winner()
                }
            };
            let proof = outcome.proof.map(|proof| proof.naming(&classes));
            let trained = Outcome { proof, ..outcome }.named(inputs, Model::classifier)?;
            self.with_background(trained, &sample.without_targets(), context)
        })
    }

    /// Trains a regressor.
    ///
    /// # Errors
    /// As [`classify`](Self::classify).
    pub fn regress(
        &self,
        inputs: Inputs,
        sample: &Sample<f64>,
        context: &Context,
    ) -> Result<Trained> {
        context.install(|| {
            inputs.require_to_describe(sample.features())?;
            self.check()?;
            let none = Classes::new::<&str>(&[]);
            let outcome = match &self.choice {
                Choice::One(recipe) => {
                    let recipe = self.suited(recipe, sample)?;
                    self.fit_numbers(&InScope::new(&*recipe, &inputs, &none), sample, context)?
                }
                Choice::Among(candidates, validation) => {
                    let loss = self.metric.unwrap_or(Metric::Rmse).for_numbers()?;
                    let search = Search::new(candidates.clone(), loss)
                        .validation(validation.clone())
                        .halving(self.halves);
                    self.fit_numbers(&InScope::new(&search, &inputs, &none), sample, context)?
                        .winner()
                }
            };
            let trained =
                outcome.named(inputs, |inputs, pipeline, _| Model::regressor(inputs, pipeline))?;
            self.with_background(trained, &sample.without_targets(), context)
        })
    }

    /// `recipe`, as the certifier is to fit it to `sample`.
    fn suited<'a, T: Target>(
        &self,
        recipe: &'a Recipe,
        sample: &Sample<T>,
    ) -> Result<Cow<'a, Recipe>> {
        match &self.certifier {
            #[cfg(feature = "auto")]
            Some(certifier) => certifier.suited(recipe, sample),
            _ => Ok(Cow::Borrowed(recipe)),
        }
    }

    /// The rows that certify a model leave no trace in its background either.
    fn with_background(
        &self,
        trained: Trained,
        rows: &Sample<()>,
        context: &Context,
    ) -> Result<Trained> {
        let own = match &self.certifier {
            Some(certifier) => &rows.select(&certifier.trained_on(rows, context)?)?,
            None => rows,
        };
        let background = Background::of(&trained.model, own, &context.named_child("background"))?;
        Ok(Trained { model: trained.model.against(background), ..trained })
    }

    /// `otherwise` stands in for a certifier that does not take any learner.
    fn fit_labels<L: Learner<usize, Model: Scores + Probabilities>>(
        &self,
        learner: &InScope<'_, L>,
        sample: &Sample<usize>,
        context: &Context,
        otherwise: impl FnOnce(&Certifier) -> Result<(Scoped<L::Model>, Proof)>,
    ) -> Result<Outcome<L::Model>> {
        let Some(certifier) = &self.certifier else {
            return Ok(Outcome::new(learner.fit_with(sample, context)?, None));
        };
        let certified = certifier.certify_any(learner, sample, &self.questions, context)?;
        let (model, proof) = certified.map_or_else(|| otherwise(certifier), Ok)?;
        // No set has a class that the model lacks, however far it reaches.
        if proof.reach == Some(f64::INFINITY) && model.classes.len() < sample.n_classes() {
            return Err(Error::data(
                "too many held-out rows have a class that no training row has, so no sets can \
                 miss as rarely as was asked; allow more misses, or merge the rare classes",
            ));
        }
        Ok(Outcome::new(model, Some(proof)))
    }

    fn fit_numbers<L: Learner<f64, Model: Regressor>>(
        &self,
        learner: &InScope<'_, L>,
        sample: &Sample<f64>,
        context: &Context,
    ) -> Result<Outcome<L::Model>> {
        match &self.certifier {
            None => Ok(Outcome::new(learner.fit_with(sample, context)?, None)),
            Some(Certifier::Conformal(method)) => {
                let (model, proof) = Proof::of_intervals(method.intervals_asking(
                    learner,
                    sample,
                    &self.questions,
                    context,
                )?);
                Ok(Outcome::new(model, Some(proof)))
            }
            Some(_) => Err(Error::unsupported(
                "this method counts wrong classes; only conformal certifies a regressor",
            )),
        }
    }
}
