//! The EM algorithm, for any model.

use learnable_core::Summary;
use learnable_core::prelude::*;
use learnable_core::setting::{at_least, non_negative};
use rayon::prelude::*;

/// Data whose likelihood would be easy to maximise if some hidden part were known.
///
/// ```
/// use learnable_core::prelude::*;
/// use learnable_linalg::{Em, LatentModel};
///
/// /// Exponential lifetimes: three ended after 6 years in all, and two still ran after 3 each.
/// struct Censored;
///
/// impl LatentModel for Censored {
///     type Parameters = f64; // the mean lifetime
///     type Statistics = f64; // the expected sum of all five
///
///     fn expect(&self, mean: &f64) -> Result<(f64, f64)> {
///         Ok((12.0 + 2.0 * mean, -3.0 * mean.ln() - 12.0 / mean))
///     }
///
///     fn maximize(&self, sum: f64, _: &f64) -> Result<f64> {
///         Ok(sum / 5.0)
///     }
/// }
///
/// let (mean, history) = Em::new().tol(1e-12).monotone(1e-9).run(&Censored, 1.0, &Context::new())?;
/// assert!(history.converged() && (mean - 4.0).abs() < 1e-4);
/// # Ok::<(), Error>(())
/// ```
pub trait LatentModel: Sync {
    /// What is estimated.
    type Parameters: PartialEq + Send;
    /// What the M-step needs to know of the hidden part, such as expected counts.
    type Statistics;

    /// The E-step: the statistics under `parameters`, and the log-likelihood of the data.
    fn expect(&self, parameters: &Self::Parameters) -> Result<(Self::Statistics, f64)>;

    /// The M-step. It need only improve on `current` in expected log-likelihood, which gives
    /// generalised EM.
    fn maximize(
        &self,
        statistics: Self::Statistics,
        current: &Self::Parameters,
    ) -> Result<Self::Parameters>;

    /// The number of observations that the log-likelihood sums over. [`Em::tol`] is for each.
    fn observations(&self) -> f64 {
        1.0
    }
}

/// The EM algorithm (Dempster, Laird and Rubin, 1977), and when it stops.
///
/// Each step maximises Q(θ | θₜ), the expected log-likelihood of the complete data given the data and
/// the parameters θₜ so far. That never lowers the likelihood. A [`LatentModel`] can take each form:
///
/// | Form | `expect` gives | `maximize` gives |
/// |---|---|---|
/// | Exponential family | The expected sufficient statistics | The most likely parameters for them |
/// | Q-function | The posterior of the hidden part, which defines Q | The maximum of Q |
/// | Generalised EM | The same | Any parameters that raise Q |
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Em {
    max_iter: usize,
    tol: f64,
    monotone: Option<f64>,
}

impl Default for Em {
    fn default() -> Self {
        Self { max_iter: 1000, tol: 1e-8, monotone: None }
    }
}

impl Em {
    /// At most 1,000 steps, to a tolerance of 1e-8.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the most steps.
    pub fn max_iter(self, max_iter: usize) -> Self {
        Self { max_iter, ..self }
    }

    /// Stops once a step changes the log-likelihood of each observation by less than `tol`. With
    /// 0, only a step that leaves the parameters as they were ends the run early.
    pub fn tol(self, tol: f64) -> Self {
        Self { tol, ..self }
    }

    /// Makes it an error for a step to lower the log-likelihood by more than `slack`. A correct
    /// pair of steps never does, so this finds most mistakes in a model.
    pub fn monotone(self, slack: f64) -> Self {
        Self { monotone: Some(slack), ..self }
    }

    /// Climbs from `start`. The loss that it reports is the negative log-likelihood of an observation.
    ///
    /// # Errors
    /// If a step fails, or the log-likelihood is not finite or falls against [`Em::monotone`].
    pub fn run<M: LatentModel>(
        &self,
        model: &M,
        start: M::Parameters,
        context: &Context,
    ) -> Result<(M::Parameters, EmHistory)> {
        context.install(|| {
            at_least("max_iter", self.max_iter, 1)?;
            let least_change = non_negative("tol", self.tol)? * model.observations();
            self.monotone.map(|slack| non_negative("monotone", slack)).transpose()?;

            let (mut parameters, mut history) =
                (start, EmHistory { trace: Vec::new(), converged: false });
            let mut is_still = false;
            loop {
                let steps = history.trace.len();
                let (statistics, height) = model.expect(&parameters)?;
                let change = history.trace.last().map_or(f64::INFINITY, |before| height - before);
                self.inspect(steps, height, change)?;
                history.trace.push(height);
                history.converged = is_still || change.abs() < least_change;
                let loss = -height / model.observations();
                context.report_loss("EM steps", steps, Some(self.max_iter), loss)?;
                if history.converged || steps == self.max_iter {
                    return Ok((parameters, history));
                }
                let next = model.maximize(statistics, &parameters)?;
                is_still = next == parameters;
                parameters = next;
            }
        })
    }

    /// The best of `n_init` runs, made in parallel. `start` gets a context with its own seed.
    ///
    /// A run that ends in [`Error::Numerical`], as when a component collapses, is passed over.
    ///
    /// # Errors
    /// As [`Em::run`], if no run succeeds.
    pub fn best_of<M: LatentModel>(
        &self,
        n_init: usize,
        model: &M,
        start: impl Fn(&Context) -> Result<M::Parameters> + Sync,
        context: &Context,
    ) -> Result<(M::Parameters, EmHistory)> {
        at_least("n_init", n_init, 1)?;
        let run = |index| {
            let own = context.child(index);
            // A lone run's steps are the caller's progress.
            self.run(model, start(&own)?, if n_init == 1 { context } else { &own })
        };
        let better =
            |first: Result<(_, EmHistory)>, second: Result<(_, EmHistory)>| match (first, second) {
                (Ok(a), Ok(b)) => {
                    Ok(if b.1.log_likelihood() > a.1.log_likelihood() { b } else { a })
                }
                (kept, Err(Error::Numerical(_))) | (Err(Error::Numerical(_)), kept) => kept,
                (Err(error), _) | (_, Err(error)) => Err(error),
            };
        context.install(|| {
            (0..n_init).into_par_iter().map(run).reduce_with(better).expect("there is a run")
        })
    }

    fn inspect(&self, steps: usize, height: f64, change: f64) -> Result<()> {
        if !height.is_finite() {
            return Err(Error::numerical(format!(
                "the log-likelihood is {height} after {steps} steps of EM"
            )));
        }
        match self.monotone {
            Some(slack) if change < -slack => Err(Error::other(format!(
                "step {steps} of EM lowered the log-likelihood by {:e}, so the E-step or the \
                 M-step is wrong",
                -change
            ))),
            _ => Ok(()),
        }
    }
}

/// How a run of EM went.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct EmHistory {
    trace: Vec<f64>,
    converged: bool,
}

impl EmHistory {
    /// How the fit ended. `height` names what EM raised.
    pub fn summary(&self, height: &'static str) -> Summary {
        Summary::iterative(self.converged(), self.iterations()).real(height, self.log_likelihood())
    }

    /// The log-likelihood at the start, and after each step.
    pub fn trace(&self) -> &[f64] {
        &self.trace
    }

    /// The log-likelihood at the end, summed over the observations.
    pub fn log_likelihood(&self) -> f64 {
        self.trace.last().copied().unwrap_or(f64::NAN)
    }

    /// The number of steps.
    pub fn iterations(&self) -> usize {
        self.trace.len().saturating_sub(1)
    }

    /// False if the run stopped at its cap.
    pub fn converged(&self) -> bool {
        self.converged
    }

    /// The least gain of any step, which is negative if the log-likelihood ever fell.
    pub fn worst_step(&self) -> f64 {
        self.trace.windows(2).map(|pair| pair[1] - pair[0]).fold(f64::INFINITY, f64::min)
    }
}
