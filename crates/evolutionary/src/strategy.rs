//! Self-adaptive evolution strategies.

use learnable_core::Random;
use learnable_core::prelude::*;
use learnable_core::rand::seq::IndexedRandom;
use learnable_core::setting::SettingType;
use learnable_core::setting::at_least;
use serde::{Deserialize, Serialize};

use crate::bounds::{folded, unfolded};
use crate::correlated::planes;
use crate::{Bounds, CorrelatedMutation, Optimizer, Search, Stop};

/// What each individual knows about its own steps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, SettingType)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum StepSizes {
    /// One size for all directions.
    #[default]
    One,
    /// A size for each axis.
    PerAxis,
    /// Those, and angles that turn the axes: CORR-ES.
    Correlated,
}

/// Settings for a (μ, λ), (μ + λ) or (μ/μ, λ) evolution strategy.
///
/// It is self-adaptive (Rechenberg, 1973; Schwefel, 1977).
/// Each child first mutates the step sizes that it inherits, and then takes a step with them, so
/// step sizes that lead to good points are selected along with those points. A child takes O(n)
/// time in n dimensions, or O(n²) with correlated steps.
///
/// ```
/// use learnable_evolutionary::{Budget, EvolutionStrategy, Optimizer};
///
/// let strategy = EvolutionStrategy::new([3.0; 5], 1.0).parents(3).offspring(12).recombine(true);
/// let found = strategy.minimize(|x| x.iter().map(|x| x * x).sum(), Budget::generations(200))?;
/// assert!(found.value < 1e-9);
/// # Ok::<(), learnable_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Settings)]
#[serde(deny_unknown_fields)]
pub struct EvolutionStrategy {
    /// The point to start at.
    #[setting(given, into)]
    start: Vec<f64>,
    /// The first step size.
    #[setting(domain = Positive, given)]
    sigma: f64,
    /// μ, the number that survive each generation.
    #[setting(default = 1, domain = AtLeast(1))]
    parents: usize,
    /// λ, the number of children in each generation.
    #[setting(default = 10)]
    offspring: usize,
    /// Whether parents compete with their children, so that the best is never lost.
    plus: bool,
    /// Whether children start from the mean of all parents, and not from one of them.
    recombine: bool,
    /// How much of its steps' shape an individual carries.
    #[setting(default = StepSizes::One)]
    step_sizes: StepSizes,
    /// The deviation of the log of the factor that all step sizes share. The default is 1/√(2n).
    #[setting(domain = NonNegative)]
    tau: Option<f64>,
    /// Keeps every candidate inside these bounds.
    #[setting(unlisted)]
    bounds: Option<Bounds>,
}

impl Optimizer for EvolutionStrategy {
    type Search = StrategyState;

    fn initial(&self, context: &Context) -> Result<StrategyState> {
        self.check_domains()?;
        at_least("offspring", self.offspring, if self.plus { 1 } else { self.parents })?;
        let point = unfolded(self.bounds.as_ref(), &self.start)?;
        let sigmas = vec![self.sigma; point.len()];
        let n_turned = if self.step_sizes == StepSizes::Correlated { point.len() } else { 0 };
        let angles = (self.parents.saturating_add(self.offspring), n_turned * n_turned / 2);
        context.allow_table(
            angles,
            "the angles of correlated steps",
            "use `StepSizes::PerAxis`",
        )?;
        let steps = CorrelatedMutation { sigmas, angles: planes(n_turned).map(|_| 0.0).collect() };
        let parents = vec![Individual { point, steps, value: f64::INFINITY }];
        Ok(StrategyState { settings: self.clone(), parents, children: Vec::new() })
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Individual {
    point: Vec<f64>,
    steps: CorrelatedMutation,
    value: f64,
}

/// The parents of an [`EvolutionStrategy`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StrategyState {
    settings: EvolutionStrategy,
    /// Best first.
    parents: Vec<Individual>,
    children: Vec<Individual>,
}

impl StrategyState {
    /// The parents' values, from the best. Before the first generation there is one, of +∞.
    pub fn values(&self) -> Vec<f64> {
        self.parents.iter().map(|parent| parent.value).collect()
    }

    /// The mean of the parents.
    pub fn mean(&self) -> Vec<f64> {
        folded(self.settings.bounds.as_ref(), self.average(|parent| &parent.point))
    }

    /// The mean of their step sizes, for each axis.
    pub fn sigmas(&self) -> Vec<f64> {
        self.average(|parent| &parent.steps.sigmas)
    }

    fn average(&self, part: impl Fn(&Individual) -> &Vec<f64>) -> Vec<f64> {
        let mut mean = vec![0.0; self.settings.start.len()];
        for parent in &self.parents {
            mean.iter_mut()
                .zip(part(parent))
                .for_each(|(mean, x)| *mean += x / self.parents.len() as f64);
        }
        mean
    }
}

impl Search for StrategyState {
    type Point = [f64];
    type Candidate = Vec<f64>;

    fn propose(&mut self, random: &mut Random) -> Result<Vec<Vec<f64>>> {
        let settings = &self.settings;
        let n = settings.start.len() as f64;
        let shared_rate = settings.tau.unwrap_or((2.0 * n).sqrt().recip());
        let own_rate =
            (settings.step_sizes != StepSizes::One).then(|| (2.0 * n.sqrt()).sqrt().recip());
        let centre =
            settings.recombine.then(|| (self.average(|parent| &parent.point), self.sigmas()));

        let child = |_| {
            // Angles have no sound mean, so they always come from one parent.
            let mut child = self.parents.choose(random).expect("there is a parent").clone();
            if let Some(centre) = &centre {
                (child.point, child.steps.sigmas) = centre.clone();
            }
            child.steps.mutate(shared_rate, own_rate, random);
            child.point.iter_mut().zip(child.steps.sample(random)).for_each(|(x, step)| *x += step);
            child
        };
        self.children = (0..settings.offspring).map(child).collect();
        Ok(self
            .children
            .iter()
            .map(|child| folded(settings.bounds.as_ref(), child.point.clone()))
            .collect())
    }

    fn learn(&mut self, _: &[Vec<f64>], values: &[f64]) -> Option<Stop> {
        let mut pool = std::mem::take(&mut self.children);
        pool.iter_mut().zip(values).for_each(|(child, &value)| child.value = value);
        if self.settings.plus {
            // Children come first, so that they win ties and the search drifts across plateaus.
            pool.append(&mut self.parents);
        }
        pool.sort_by(|a, b| a.value.total_cmp(&b.value));
        pool.truncate(self.settings.parents);
        self.parents = pool;

        let mut axes =
            self.parents.iter().flat_map(|parent| parent.point.iter().zip(&parent.steps.sigmas));
        if axes.clone().any(|(_, &sigma)| sigma > 1e100) {
            return Some(Stop::Diverged);
        }
        axes.all(|(x, &sigma)| x + sigma == *x || sigma < 1e-150).then_some(Stop::Converged)
    }

    fn is_consistent(&self, candidates: &[Vec<f64>]) -> bool {
        !self.parents.is_empty()
            && self.children.len() == candidates.len()
            && self.settings.initial(&Context::new().memory_budget(usize::MAX)).is_ok()
    }
}
