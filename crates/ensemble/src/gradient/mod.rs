//! Histogram gradient boosting.

mod distributed;
mod footing;
mod model;
mod monotone;
mod objective;
mod plan;
mod problem;
mod quantiles;
mod race;
mod rounds;
mod run;
mod scored;
mod settings;
mod shapley;
mod stored;
mod tuning;

use learnable_core::Tags;
use learnable_core::distributed::Peers;
use learnable_core::prelude::*;

use crate::resuming::require_classes;
use footing::Footing;
pub use model::{GradientBoostedClassifier, GradientBoostedRegressor};
use model::{Link, Sum};
pub use monotone::Monotone;
use objective::Objective;
use plan::Plan;
use problem::Problem;
use rounds::Rounds;
pub use settings::{BoostingLoss, GradientBoosting, TreeShape};
pub use tuning::{BoostingTarget, BoostingTrial};

impl GradientBoosting {
    /// All `replicas` have the rows of `problem`, and divide the race among them.
    fn boost(
        &self,
        problem: &Problem,
        earlier: Option<&Sum>,
        replicas: &Peers,
        context: &Context,
    ) -> Result<Sum> {
        let n_rows = problem.sample.n_rows();
        allow_scores((n_rows, problem.sample.n_features()), problem.n_outputs(), context)?;
        // Targets that the loss does not take are refused before any fold is.
        problem.footing(self, self.loss)?;
        let Some(earlier) = earlier else {
            let chosen = self.tune(problem, replicas, context)?;
            let plan = chosen.unwrap_or(Plan::plain(n_rows, self)).under(self);
            let footing = &problem.footing(self, plan.loss)?;
            let sum = Rounds { settings: self, plan, footing, earlier }.fit(problem, context)?;
            return Ok(Sum { chosen, ..sum });
        };
        self.go_on(problem, earlier, context)
    }

    /// What `earlier` was fitted with stands in for the loss and the constraints that are not given.
    fn go_on(&self, problem: &Problem, earlier: &Sum, context: &Context) -> Result<Sum> {
        let mut plan =
            earlier.chosen.unwrap_or(Plan::plain(problem.sample.n_rows(), self)).under(self);
        plan.n_estimators =
            self.n_estimators.unwrap_or(plan.n_estimators.max(earlier.rounds().len()));
        let objective = match earlier.objective {
            Some(own) if self.loss == BoostingLoss::Auto => own,
            _ => problem.footing(self, self.loss)?.objective,
        };
        if let Objective::Tweedie(power) = objective {
            problem.targets().of_products("model's", power)?;
        }
        if objective.is_of_products() != earlier.objective.is_some_and(Objective::is_of_products) {
            return Err(Error::data(
                "the model was fitted with another kind of `loss`; leave that setting out",
            ));
        }
        let mut settings = self.clone();
        if settings.monotonic_cst == Monotone::default() {
            settings.monotonic_cst.clone_from(&earlier.monotone);
        }
        let footing = &Footing { objective, start: earlier.start.clone() };
        let sum = Rounds { settings: &settings, plan, footing, earlier: Some(earlier) }
            .fit(problem, context)?;
        Ok(Sum { chosen: earlier.chosen.map(|_| plan), ..sum })
    }

    /// `sample` with its class weights, and without the rows that then have no weight.
    fn weighted(&self, sample: &Sample<usize>) -> Result<Sample<usize>> {
        sample.clone().with_weights(self.class_weight.row_weights(sample)?)?.without_weightless()
    }

    fn classifier(
        &self,
        earlier: Option<&GradientBoostedClassifier>,
        sample: &Sample<usize>,
        replicas: &Peers,
        context: &Context,
    ) -> Result<GradientBoostedClassifier> {
        let sample = self.weighted(sample)?;
        let totals = sample.class_totals();
        let mut classes: Vec<_> = (0..totals.len()).filter(|&class| totals[class] > 0.0).collect();
        if let Some(earlier) = earlier {
            require_classes(earlier, &sample)?;
            if let Some(new) = classes.iter().find(|it| earlier.classes.binary_search(it).is_err())
            {
                return Err(Error::data(format!(
                    "class {new} had no rows in the first fit, so the model has no score for it; \
                     fit anew"
                )));
            }
            classes.clone_from(&earlier.classes);
        }
        let problem = Problem::of_classes(self, &sample, &classes)?;
        let sum = self.boost(&problem, earlier.map(|it| &it.sum), replicas, context)?;
        Ok(GradientBoostedClassifier::new(sum, classes, sample.n_classes()))
    }

    fn regressor(
        &self,
        earlier: Option<&GradientBoostedRegressor>,
        sample: &Sample<f64>,
        replicas: &Peers,
        context: &Context,
    ) -> Result<GradientBoostedRegressor> {
        let problem = Problem::of_numbers(self, sample)?;
        let sum = self.boost(&problem, earlier.map(|it| &it.sum), replicas, context)?;
        let link = match (sum.objective.map(|it| problem.link(it)), earlier) {
            (Some(Link::FromZero), Some(earlier)) => earlier.link,
            (link, _) => link.unwrap_or_default(),
        };
        Ok(GradientBoostedRegressor::new(sum, link))
    }
}

/// Refuses rows of this shape, if what boosting keeps beside their bins does not fit the budget.
fn allow_scores(
    (n_rows, width): (usize, usize),
    n_outputs: usize,
    context: &Context,
) -> Result<()> {
    let what = "a score for each row and class";
    context.allow_table((n_rows, 3 * n_outputs), what, "use a forest, or regress")?;
    // Importances and explanations have numbers for every column, even an empty one.
    context.allow_table((16, width), "a record for each column", "use fewer columns")
}

impl Estimator for GradientBoosting {
    fn tags(&self) -> Tags {
        Tags::tables().sparse().narrow().probabilities()
    }
}

/// A caller outside the pool would work beside all of its threads, and they would take turns on too
/// few cores. But none of those may wait for peers, who might need the same pool.
fn in_pool<R: Send>(peers: &Peers, work: impl FnOnce(&Peers) -> R + Send) -> R {
    if peers.count() == 1 { rayon::scope(|_| work(peers)) } else { work(peers) }
}

macro_rules! learner {
    ($target:ty, $model:ty, $fit:ident) => {
        impl Learner<$target> for GradientBoosting {
            type Model = $model;

            fn fit_with(&self, sample: &Sample<$target>, context: &Context) -> Result<$model> {
                self.check()?;
                let fit = |all: &Peers| self.$fit(None, sample, all, context);
                context.install(|| context.divide(|all| in_pool(all, fit)))
            }

            fn uses_weights(&self) -> bool {
                true
            }
        }

        /// Keeps the trees, and adds rounds until there are `n_estimators`. With the same sample and
        /// seed, that gives the model of one fit, but for rounding if a round was halved. The losses
        /// of the earlier rounds are worked out again, for this sample.
        /// What a tuned model chose stands in for the settings that are not given.
        ///
        /// Early stopping needs the rows that the first fit held out, since the trees may have seen
        /// any others. Without those, `auto` does not stop early, and `true` is an error.
        impl Resume<$target> for GradientBoosting {
            fn resume_with(
                &self,
                model: &$model,
                sample: &Sample<$target>,
                context: &Context,
            ) -> Result<$model> {
                self.check()?;
                model.sum.require_columns(sample.features())?;
                let resume = |all: &Peers| self.$fit(Some(model), sample, all, context);
                context.install(|| in_pool(&Peers::alone(), resume))
            }
        }
    };
}

learner!(usize, GradientBoostedClassifier, classifier);
learner!(f64, GradientBoostedRegressor, regressor);
