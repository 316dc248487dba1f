//! What searches of either kind try, and how each candidate fared.

use learnable_core::prelude::*;
use learnable_model::{AnyLearner, Certifier, Metric, Plan};
use learnable_selection::{CrossValidation, FoldLosses, Halving};

use crate::certification::Settled;
use crate::{Grid, Preparation, Space, Task};

pub(crate) const MOST_POINTS: usize = 100_000;

/// What [`Workflow::tune`](crate::Workflow::tune) searches.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Tuner {
    /// Values that the user lists.
    Grid(Grid),
    /// The learner's own ranges.
    Space(Space),
}

impl From<Grid> for Tuner {
    fn from(grid: Grid) -> Self {
        Self::Grid(grid)
    }
}

impl From<Space> for Tuner {
    fn from(space: Space) -> Self {
        Self::Space(space)
    }
}

/// How each point of a [`Grid`] or a [`Space`] fared.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tuning {
    /// The settings that were varied, as the learner spells them.
    pub names: Vec<String>,
    /// Their values at each point that was tried. The first point of a space is the defaults.
    pub points: Vec<Vec<String>>,
    /// The place of the winner among those.
    pub best: usize,
    /// What was minimised.
    pub metric: Metric,
    /// Each point's losses, on the folds that it reached. The winner was chosen for its own, so they
    /// are optimistic. There are none if held-out rows chose the winner.
    pub losses: Vec<FoldLosses>,
    /// The rounds, if a space was cross-validated.
    pub halving: Option<Halving>,
}

/// The points to try, the learner at each, and how they are compared.
pub(crate) struct Points {
    names: Vec<String>,
    values: Vec<Vec<String>>,
    pub(crate) learners: Vec<AnyLearner>,
    validation: CrossValidation,
    metric: Option<Metric>,
    halves: bool,
}

impl Points {
    pub(crate) fn new(
        base: &AnyLearner,
        names: Vec<String>,
        values: Vec<Vec<String>>,
        validation: CrossValidation,
        metric: Option<Metric>,
    ) -> Result<Self> {
        let learner = |values: &Vec<String>| {
            let mut settings = names.iter().zip(values);
            settings.try_fold(base.clone(), |learner, (name, value)| learner.set(name, &**value))
        };
        let learners = values.iter().map(learner).collect::<Result<_>>()?;
        Ok(Self { names, values, learners, validation, metric, halves: false })
    }

    pub(crate) fn by_halving(self) -> Self {
        Self { halves: true, ..self }
    }

    /// The search, and its account, which has yet to be given the winner and the losses.
    pub(crate) fn plan(
        self,
        preparation: &Preparation,
        task: Task,
        certifier: Option<&Settled>,
    ) -> (Plan, Tuning) {
        let Self { names, values: points, learners, validation, metric, halves } = self;
        let metric = metric.unwrap_or_else(|| match (task, certifier) {
            (Task::Regress, _) => Metric::Rmse,
            (_, Some(Settled::Ready(Certifier::GridUnion(_)))) => Metric::Error,
            _ => Metric::to_compare(&learners),
        });
        let recipes = learners.into_iter().map(|learner| preparation.recipe(learner));
        let plan = Plan::search(recipes.collect(), validation).metric(metric).halving(halves);
        (plan, Tuning { names, points, best: 0, metric, losses: Vec::new(), halving: None })
    }
}
