//! A search under way.

use std::borrow::Borrow;

use learnable_core::Random;
use learnable_core::prelude::*;
use learnable_core::rand::{RngExt, SeedableRng};
use learnable_core::setting::at_least;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Budget, Search, Stop};

/// A search that is driven by [`ask`](Run::ask) and [`tell`](Run::tell).
///
/// It can be serialised at any point, and goes on from there to the very same result. Use a format
/// that keeps infinities, such as CBOR.
///
/// ```
/// use learnable_core::Context;
/// use learnable_evolutionary::{Bounds, Budget, Optimizer, Swarm};
///
/// let mut run = Swarm::new(Bounds::cube(2, -5.0, 5.0)?).start(Budget::generations(80), &Context::new())?;
/// while run.stop().is_none() {
///     let measured: Vec<f64> = run.ask().iter().map(|x| x[0].hypot(x[1] - 2.0)).collect();
///     run.tell(&measured)?;
/// }
/// assert!(run.best().is_some_and(|(_, value)| value < 1e-2));
/// # Ok::<(), learnable_core::Error>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound(
    serialize = "S: Serialize, S::Candidate: Serialize",
    deserialize = "S: Deserialize<'de>, S::Candidate: Deserialize<'de>"
))]
#[serde(try_from = "Stored<S, S::Candidate>")]
pub struct Run<S: Search> {
    search: S,
    progress: Progress<S::Candidate>,
}

#[derive(Deserialize)]
struct Stored<S, C> {
    search: S,
    progress: Progress<C>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Progress<C> {
    budget: Budget,
    seed: u64,
    asked: Vec<C>,
    best: Option<(C, f64)>,
    best_generation: usize,
    generations: usize,
    evaluations: usize,
    failures: usize,
    stop: Option<Stop>,
}

impl<S: Search> TryFrom<Stored<S, S::Candidate>> for Run<S> {
    type Error = Error;

    fn try_from(Stored { search, progress }: Stored<S, S::Candidate>) -> Result<Self> {
        let goes_on = !progress.asked.is_empty() && search.is_consistent(&progress.asked);
        if progress.stop.is_none() && !goes_on {
            return Err(Error::damaged("the parts of its run do not fit together"));
        }
        Ok(Self { search, progress })
    }
}

/// What a finished search found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Minimum<C> {
    /// The best candidate. Of equals, the first.
    pub point: C,
    /// Its value.
    pub value: f64,
    /// Why the search ended.
    pub stop: Stop,
    /// The number of generations.
    pub generations: usize,
    /// The number of evaluations.
    pub evaluations: usize,
    /// Those of them that gave NaN.
    pub failures: usize,
}

impl<S: Search> Run<S> {
    pub(crate) fn new(search: S, budget: Budget, context: &Context) -> Result<Self> {
        budget.generations.map(|most| at_least("generations", most, 1)).transpose()?;
        budget.patience.map(|most| at_least("patience", most, 1)).transpose()?;
        if budget.target.is_some_and(f64::is_nan) {
            return Err(Error::setting("target", f64::NAN, "a number"));
        }
        let progress = Progress {
            budget,
            seed: context.random().random(),
            asked: Vec::new(),
            best: None,
            best_generation: 0,
            generations: 0,
            evaluations: 0,
            failures: 0,
            stop: None,
        };
        let mut run = Self { search, progress };
        run.propose()?;
        match budget.evaluations {
            Some(most) if run.stop().is_some() => {
                let first = run.progress.asked.len();
                Err(Error::setting(
                    "evaluations",
                    most,
                    format!("at least {first}, for one generation"),
                ))
            }
            _ => Ok(run),
        }
    }

    /// The candidates that await their values. There are none once the search has ended.
    pub fn ask(&self) -> &[S::Candidate] {
        if self.stop().is_some() { &[] } else { &self.progress.asked }
    }

    /// Gives the values of those candidates, in order. NaN marks a failure, which ranks last.
    ///
    /// # Errors
    /// If there is not one value for each candidate, in which case nothing changes, or the search
    /// cannot use these values.
    pub fn tell(&mut self, values: &[f64]) -> Result<()> {
        if let Some(stop) = self.stop() {
            return Err(Error::data(format!("the search takes no more values, as it has {stop}")));
        }
        if values.len() != self.ask().len() {
            return Err(Error::data(format!(
                "there are {} values for {} candidates",
                values.len(),
                self.ask().len()
            )));
        }
        let ranked = |&value: &f64| {
            if value.is_nan() { f64::INFINITY } else { value.clamp(f64::MIN, f64::MAX) }
        };
        let own_stop =
            self.search.learn(&self.progress.asked, &values.iter().map(ranked).collect::<Vec<_>>());
        self.progress.record(values, own_stop);
        if self.stop().is_none() {
            self.propose()?;
        }
        Ok(())
    }

    /// Runs to the end, evaluating each generation on the threads of `context`, which hears of the
    /// progress.
    ///
    /// # Errors
    /// If every value was NaN, or as [`Run::tell`]. After the observer has stopped it, the run can
    /// be taken up again.
    pub fn minimize(
        &mut self,
        objective: impl Fn(&S::Point) -> f64 + Sync,
        context: &Context,
    ) -> Result<Minimum<S::Candidate>> {
        let stop = loop {
            if let Some(stop) = self.stop() {
                break stop;
            }
            let candidates = self.ask().par_iter();
            let values: Vec<_> =
                context.install(|| Ok(candidates.map(|it| objective(it.borrow())).collect()))?;
            self.tell(&values)?;
            match self.progress.budget.evaluations {
                Some(most) => context.report("evaluations", self.evaluations(), Some(most))?,
                None => context.report(
                    "generations",
                    self.generations(),
                    self.progress.budget.generations,
                )?,
            }
        };
        let Progress { generations, evaluations, failures, .. } = self.progress;
        let all_failed =
            || Error::numerical(format!("the objective gave NaN in all {evaluations} evaluations"));
        let (point, value) = self.progress.best.clone().ok_or_else(all_failed)?;
        Ok(Minimum { point, value, stop, generations, evaluations, failures })
    }

    /// Why the search ended, if it has.
    pub fn stop(&self) -> Option<Stop> {
        self.progress.stop
    }

    /// The best candidate so far, and its value.
    pub fn best(&self) -> Option<(&S::Candidate, f64)> {
        self.progress.best.as_ref().map(|(candidate, value)| (candidate, *value))
    }

    /// The generations whose values have been told.
    pub fn generations(&self) -> usize {
        self.progress.generations
    }

    /// The number of values so far.
    pub fn evaluations(&self) -> usize {
        self.progress.evaluations
    }

    /// Those of them that were NaN.
    pub fn failures(&self) -> usize {
        self.progress.failures
    }

    /// The search's own state, such as its step size.
    pub fn search(&self) -> &S {
        &self.search
    }

    fn propose(&mut self) -> Result<()> {
        let progress = &mut self.progress;
        // A stream for each generation leaves no generator state to store.
        let mut random = Random::seed_from_u64(progress.seed);
        random.set_stream(progress.generations as u64);
        // A search that fails to propose must not be told again.
        progress.stop = Some(Stop::Diverged);
        progress.asked = self.search.propose(&mut random)?;
        if progress.asked.is_empty() {
            return Err(Error::data("the search proposed no candidate"));
        }
        let needed = progress.evaluations.saturating_add(progress.asked.len());
        progress.stop = progress
            .budget
            .evaluations
            .is_some_and(|most| needed > most)
            .then_some(Stop::Evaluations);
        Ok(())
    }
}

impl<C: Clone> Progress<C> {
    fn record(&mut self, values: &[f64], own_stop: Option<Stop>) {
        self.generations += 1;
        self.evaluations += values.len();
        for (candidate, &value) in self.asked.iter().zip(values) {
            if value.is_nan() {
                self.failures += 1;
            } else if self.best.as_ref().is_none_or(|best| value < best.1) {
                (self.best, self.best_generation) =
                    (Some((candidate.clone(), value)), self.generations);
            }
        }
        let Budget { generations, target, patience, .. } = self.budget;
        let is_there =
            self.best.as_ref().zip(target).is_some_and(|(best, target)| best.1 <= target);
        let has_stalled = patience
            .is_some_and(|most| self.generations >= self.best_generation.saturating_add(most));
        self.stop = (is_there.then_some(Stop::Target))
            .or(own_stop)
            .or(has_stalled.then_some(Stop::Stalled))
            .or(generations
                .is_some_and(|most| self.generations >= most)
                .then_some(Stop::Generations));
    }
}
