//! TD(λ).

use learnable_core::ndarray::aview1;
use learnable_core::prelude::*;
use learnable_core::setting::SettingType;
use serde::{Deserialize, Serialize};

use super::{Episode, LinearValues, value_after, width};
use crate::Step;

/// When the changes are applied.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, SettingType)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Updates {
    /// After every step, in one pass over the episodes.
    #[default]
    EachStep,
    /// After every episode, in one pass.
    EachEpisode,
    /// After all episodes, which are shown again until the weights settle.
    Batch,
}

/// Settings for TD(λ) with accumulating traces (Sutton, 1988).
///
/// It moves each linear prediction of the return towards the next, and passes that change back along
/// a trace that decays by γλ, so it need not wait for the end. With d features a step takes O(d)
/// time; a batch takes O(d²) a step and a pass.
///
/// ```
/// use learnable_reinforcement::{Step, Td, Trajectory, Updates};
///
/// // A was only seen to lead to B and then to nothing, but B pays 1 half of the time.
/// let (a, b) = (vec![1.0, 0.0], vec![0.0, 1.0]);
/// let end = |reward| Step::new(b.clone(), reward).terminated(true);
/// let episodes = [
///     Trajectory::new(a.clone()).then(0, Step::new(b.clone(), 0.0)).then(0, end(0.0)),
///     Trajectory::new(b.clone()).then(0, end(1.0)),
/// ];
/// let values = Td::new().updates(Updates::Batch).fit(&episodes)?;
/// assert!((values.predict(&a)? - 0.5).abs() < 1e-4);
/// # Ok::<(), learnable_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Settings)]
#[serde(default, deny_unknown_fields)]
pub struct Td {
    /// The decay of the trace.
    #[setting(default = 0.0, domain = Probability)]
    lambda: f64,
    /// The step size. Changes are summed, so a batch needs a smaller one the more episodes it has.
    #[setting(default = 0.1, domain = Positive)]
    alpha: f64,
    /// The discount γ.
    #[setting(default = 1.0, domain = Probability)]
    discount: f64,
    /// Where every weight starts.
    #[setting(default = 0.0, domain = Finite)]
    initial_weight: f64,
    /// When the changes are applied.
    #[setting(default = Updates::EachStep)]
    updates: Updates,
    /// A batch has settled once no weight changes by this much.
    #[setting(default = 1e-6, domain = NonNegative)]
    tol: f64,
    /// The most passes over a batch.
    #[setting(default = 1_000_000, domain = AtLeast(1))]
    max_iter: usize,
}

impl Td {
    /// Learns from `episodes`, whose states are feature vectors; see [`Trajectory::map`](crate::Trajectory::map).
    ///
    /// # Errors
    /// If a setting is outside its domain, there is no step, the vectors differ in length or are not
    /// finite, the weights diverge, or a batch's matrix exceeds the memory budget.
    pub fn fit_with(&self, episodes: &[Episode], context: &Context) -> Result<LinearValues> {
        let start = LinearValues::new(vec![self.initial_weight; width(episodes)?]);
        self.resume(start, episodes, context)
    }

    /// The same under the default [`Context`].
    pub fn fit(&self, episodes: &[Episode]) -> Result<LinearValues> {
        self.fit_with(episodes, &Context::new())
    }

    /// The same, from weights that were learned before.
    pub fn resume(
        &self,
        start: LinearValues,
        episodes: &[Episode],
        context: &Context,
    ) -> Result<LinearValues> {
        self.check_domains()?;
        let mut weights = start.fitting(episodes)?;
        if self.updates == Updates::Batch {
            return self.settle(weights, episodes, context);
        }
        for episode in episodes {
            let held = (self.updates == Updates::EachEpisode).then(|| weights.clone());
            self.trace(episode, |trace, state, step| {
                let seen = held.as_ref().unwrap_or(&weights);
                let surprise =
                    step.reward + self.discount * value_after(step, seen) - aview1(state).dot(seen);
                weights.scaled_add(self.alpha * surprise, trace);
            });
        }
        LinearValues::checked(weights, 1, true)
    }

    /// A pass changes the weights by α(b − Aw), so the episodes need reading only once.
    fn settle(
        &self,
        mut weights: Array1<f64>,
        episodes: &[Episode],
        context: &Context,
    ) -> Result<LinearValues> {
        let (tol, max_iter) = (self.tol, self.max_iter);
        let width = weights.len();
        context.allow_table((width, width), "batch TD's matrix", "update after each step")?;
        let (mut a, mut b) = (Array2::<f64>::zeros((width, width)), Array1::zeros(width));
        for episode in episodes {
            self.trace(episode, |trace, state, step| {
                b.scaled_add(step.reward, trace);
                for (mut row, &strength) in
                    a.outer_iter_mut().zip(trace).filter(|(_, s)| **s != 0.0)
                {
                    row.scaled_add(strength, &aview1(state));
                    if !step.terminated {
                        row.scaled_add(-self.discount * strength, &aview1(&step.state));
                    }
                }
            });
        }
        for pass in 1..=max_iter {
            let change = (&b - a.dot(&weights)) * self.alpha;
            weights += &change;
            if change.iter().all(|change| change.abs() < tol) || !weights.sum().is_finite() {
                return LinearValues::checked(weights, pass, true);
            }
        }
        LinearValues::checked(weights, max_iter, false)
    }

    fn trace(
        &self,
        episode: &Episode,
        mut visit: impl FnMut(&Array1<f64>, &[f64], &Step<Vec<f64>>),
    ) {
        let mut trace = None;
        for (state, _, step) in episode.transitions() {
            let trace = trace.get_or_insert_with(|| Array1::zeros(state.len()));
            trace.zip_mut_with(&aview1(state), |trace, x| {
                *trace = self.discount * self.lambda * *trace + x
            });
            visit(trace, state, step);
        }
    }
}
