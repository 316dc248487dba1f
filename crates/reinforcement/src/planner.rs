//! Dynamic programming.

use learnable_core::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Mdp, Policy, best};

/// Settings for finding values and best policies in a known [`Mdp`].
///
/// This is dynamic programming (Bellman, 1957; Howard, 1960).
/// Values are swept in place, forwards and backwards in turn, so that news crosses a chain of states
/// in one sweep whichever way they are numbered. A sweep takes time in proportion to the outcomes.
///
/// With a discount of 1, every state must have a way to end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Settings)]
#[serde(default, deny_unknown_fields)]
pub struct Planner {
    /// The discount γ.
    #[setting(default = 0.99, domain = Probability)]
    discount: f64,
    /// The largest error in a value; at a discount of 1, the largest change in the last sweep.
    #[setting(default = 1e-9, domain = NonNegative)]
    tol: f64,
    /// The most sweeps.
    #[setting(default = 100_000, domain = AtLeast(1))]
    max_iter: usize,
}

/// Values, and the actions that are best by them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    values: Vec<f64>,
    q: Array2<f64>,
    actions: Vec<usize>,
    iterations: usize,
    converged: bool,
}

impl Plan {
    /// The expected discounted return from each state.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The same after a first action: a row for each state, and a column for each action.
    pub fn q(&self) -> learnable_core::ndarray::ArrayView2<'_, f64> {
        self.q.view()
    }

    /// The action of the largest Q in each state.
    pub fn greedy_actions(&self) -> &[usize] {
        &self.actions
    }

    /// The number of sweeps over the states.
    pub fn iterations(&self) -> usize {
        self.iterations
    }

    /// False if the sweeps stopped at their cap, as they do where the return has no bound.
    pub fn converged(&self) -> bool {
        self.converged
    }
}

impl Planner {
    /// The values of following `policy`.
    ///
    /// # Errors
    /// If a setting is outside its domain, the policy has another shape, or values overflow.
    pub fn evaluate(&self, mdp: &Mdp, policy: &Policy) -> Result<Plan> {
        let table = policy.probabilities();
        let shape = (mdp.n_states(), mdp.n_actions());
        if table.dim() != shape {
            return Err(Error::data(format!(
                "the policy has {:?} states and actions, but the process has {shape:?}",
                table.dim()
            )));
        }
        let mut sweeps = Sweeps::new(self, mdp)?;
        if self.discount == 1.0 {
            mdp.ways_out(|state, action| table[(state, action)] > 0.0)?;
        }
        let converged = sweeps.settle(|state, values| {
            let taken = table.row(state).into_iter().enumerate().filter(|&(_, &p)| p > 0.0);
            taken.map(|(action, p)| p * mdp.backup(state, action, self.discount, values)).sum()
        })?;
        Ok(sweeps.into_plan(converged))
    }

    /// The best values, by repeating Bellman's backup.
    ///
    /// # Errors
    /// If a setting is outside its domain, or values overflow.
    pub fn value_iteration(&self, mdp: &Mdp) -> Result<Plan> {
        let mut sweeps = Sweeps::new(self, mdp)?;
        if self.discount == 1.0 {
            mdp.ways_out(|_, _| true)?;
        }
        let converged = sweeps.settle(|state, values| self.greedy(mdp, state, values).1)?;
        Ok(sweeps.into_plan(converged))
    }

    /// The best values, by evaluating a policy and improving it in turn.
    ///
    /// At a discount of 1 they are the best among policies that end. Where a loop without end costs
    /// nothing and every end costs something, [`Planner::value_iteration`] gives the loop's 0.
    ///
    /// # Errors
    /// As [`Planner::value_iteration`].
    pub fn policy_iteration(&self, mdp: &Mdp) -> Result<Plan> {
        let mut sweeps = Sweeps::new(self, mdp)?;
        let mut actions =
            if self.discount == 1.0 { mdp.ways_out(|_, _| true)? } else { vec![0; mdp.n_states()] };
        while sweeps
            .settle(|state, values| mdp.backup(state, actions[state], self.discount, values))?
        {
            let mut is_stable = true;
            for (state, action) in actions.iter_mut().enumerate() {
                let (better, value) = self.greedy(mdp, state, &sweeps.values);
                let held = mdp.backup(state, *action, self.discount, &sweeps.values);
                // Only a clear gain counts, or equally good actions could take turns forever.
                if value > held + 2.0 * self.tol + 1e-13 * held.abs() {
                    (*action, is_stable) = (better, false);
                }
            }
            if is_stable {
                // The gains that were passed over could add up to more than the tolerance.
                let best = |state, values: &[f64]| self.greedy(mdp, state, values).1;
                let converged = sweeps.settle(best)?;
                return Ok(sweeps.into_plan(converged));
            }
        }
        Ok(sweeps.into_plan(false))
    }

    /// The best values when only `steps` steps remain.
    ///
    /// # Errors
    /// If the discount is outside its domain.
    pub fn values_within(&self, mdp: &Mdp, steps: usize) -> Result<Vec<f64>> {
        self.check_domains()?;
        let earlier = |later: Vec<f64>, _| {
            (0..later.len()).map(|state| self.greedy(mdp, state, &later).1).collect()
        };
        Ok((0..steps).fold(vec![0.0; mdp.n_states()], earlier))
    }

    #[inline]
    fn greedy(&self, mdp: &Mdp, state: usize, values: &[f64]) -> (usize, f64) {
        best((0..mdp.n_actions()).map(|action| mdp.backup(state, action, self.discount, values)))
    }
}

struct Sweeps<'a> {
    settings: &'a Planner,
    mdp: &'a Mdp,
    values: Vec<f64>,
    count: usize,
}

impl<'a> Sweeps<'a> {
    fn new(settings: &'a Planner, mdp: &'a Mdp) -> Result<Self> {
        settings.check_domains()?;
        Ok(Self { settings, mdp, values: vec![0.0; mdp.n_states()], count: 0 })
    }

    /// Sweeps until the values are within the tolerance, and says whether they got there.
    fn settle(&mut self, backup: impl Fn(usize, &[f64]) -> f64) -> Result<bool> {
        let Planner { discount, tol, max_iter } = *self.settings;
        // A sweep is a contraction, so the error that remains is at most γ/(1 − γ) times its change.
        let error_per_change = if discount < 1.0 { discount / (1.0 - discount) } else { 1.0 };
        let last = self.values.len() - 1;
        while self.count < max_iter {
            let (mut change, mut size) = (0.0, 0.0);
            for at in 0..=last {
                let state = if self.count.is_multiple_of(2) { at } else { last - at };
                let value = backup(state, &self.values);
                (change, size) =
                    (f64::max(change, (value - self.values[state]).abs()), value.abs().max(size));
                self.values[state] = value;
            }
            self.count += 1;
            if size.is_infinite() {
                return Err(Error::numerical("the values overflowed; scale the rewards down"));
            }
            if change * error_per_change <= tol || change <= 4.0 * f64::EPSILON * size {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn into_plan(self, converged: bool) -> Plan {
        let Self { settings, mdp, values, count } = self;
        let backup = |(state, action)| mdp.backup(state, action, settings.discount, &values);
        let q = Array2::from_shape_fn((mdp.n_states(), mdp.n_actions()), backup);
        let greedy: Vec<_> = q.outer_iter().map(|row| best(row.iter().copied()).0).collect();
        // Without a discount, standing still for free ties with the best move, but never collects.
        let is_tied =
            |state: usize, action| q[(state, action)] >= q[(state, greedy[state])] - settings.tol;
        let ending = (settings.discount == 1.0).then(|| mdp.ways_out(is_tied).ok()).flatten();
        Plan { actions: ending.unwrap_or(greedy), values, q, iterations: count, converged }
    }
}
