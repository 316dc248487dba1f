//! Statements that may be read after every row.
//!
//! Each is a gambler's capital under bets that are at best fair while nothing is wrong. By Ville's
//! inequality it then ever reaches 1/δ with probability at most δ.

use crate::Binomial;
use crate::define::theorems;
use crate::error::at_most;
use crate::numerics::bracket;

/// The factors ρ by which the odds of a mistake may have grown.
const ODDS: [f64; 4] = [1.25, 1.5, 2.0, 4.0];
/// The slopes ε of the densities that shifted p-values may have.
const SLOPES: [f64; 4] = [-1.5, -0.5, 0.5, 1.5];
/// Shares α of the worst losses, each with a factor ρ by which its odds may have grown.
const TAILS: [(f64, f64); 4] = [(0.01, 4.0), (0.04, 2.0), (0.15, 1.5), (0.4, 1.5)];
/// Giving capital away keeps the bets fair, and keeps it finite.
const MOST_CAPITAL: f64 = 1e300;

/// Evidence that a stream has changed at some time (after Shin, Ramdas and Rinaldo 2023).
///
/// Each of four bets has the capital Mₜ = (Mₜ₋₁ + 1/(t(t+1)))·Eₜ, so a new stake enters at each step
/// and all stakes sum to 1. While each Eₜ has a mean of at most 1 given the past, the
/// [`evidence`](Self::evidence) ever reaches 1/δ with probability at most δ.
///
/// ```
/// use learnable_bounds::Detector;
///
/// // A model should err on 5% of the rows, and gets four in a row wrong.
/// let mut detector = Detector::default();
/// (0..4).for_each(|_| detector.observe_mistake(true, 0.05));
/// assert!(detector.evidence() >= 1.0 / 0.05);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Detector {
    /// The observations so far.
    pub steps: u64,
    /// The capital of each bet.
    pub capitals: [f64; 4],
}

/// The likelihood ratio of an event, for odds that are `rho` times those of `chance`.
fn at_odds(has_happened: bool, chance: f64, rho: f64) -> f64 {
    (if has_happened { rho } else { 1.0 }) / (1.0 - chance + chance * rho)
}

impl Detector {
    fn bet(&mut self, factors: [f64; 4]) {
        self.steps = self.steps.saturating_add(1);
        let stake = (self.steps as f64 * (self.steps as f64 + 1.0)).recip();
        for (capital, factor) in self.capitals.iter_mut().zip(factors) {
            *capital = ((*capital + stake) * factor).min(MOST_CAPITAL);
        }
    }

    /// Bets that mistakes have a chance above `limit`, as `error-alarm` does.
    pub fn observe_mistake(&mut self, is_mistake: bool, limit: f64) {
        self.bet(ODDS.map(|rho| at_odds(is_mistake, limit, rho)));
    }

    /// Bets that conformal p-values lean to either side, as `shift-alarm` does.
    pub fn observe_shift(&mut self, p: f64) {
        self.bet(SLOPES.map(|slope| 1.0 + slope * (p - 0.5)));
    }

    /// Bets that conformal p-values of losses are too often small, as `loss-alarm` does.
    pub fn observe_loss(&mut self, p: f64) {
        self.bet(TAILS.map(|(alpha, rho)| at_odds(p < alpha, alpha, rho)));
    }

    /// The mean capital.
    pub fn evidence(&self) -> f64 {
        self.capitals.iter().sum::<f64>() / self.capitals.len() as f64
    }
}

fn highest_evidence(stream: &[f64], observe: impl Fn(&mut Detector, f64)) -> f64 {
    let mut detector = Detector::default();
    stream.iter().fold(0.0, |highest, &value| {
        observe(&mut detector, value);
        detector.evidence().max(highest)
    })
}

fn is_kept(k: u64, t: u64, p: f64, delta: f64) -> bool {
    Binomial { n: t, p }.ln_exactly(k) + (t as f64).ln_1p() > delta.ln()
}

theorems! {
    topic = "Monitoring";

    /// At every t at once, the error is at most the largest p with (t+1)·C(t,k)·pᵏ(1−p)ᵗ⁻ᵏ > δ.
    #[bound("robbins-upper", Probability, "Robbins 1970")]
    #[assumes("The error is constant, and the model does not depend on the rows. It shares its δ with `robbins-lower`, at no cost.")]
    #[certifies(Model)]
    pub fn robbins_upper(
        k: Count = "the mistakes so far, at most t",
        t: Trials = "the rows so far",
        delta: Fraction = "the chance δ that it ever fails",
    ) -> f64 {
        at_most(("k", k), ("t", t))?;
        if k == t { 1.0 } else { bracket(k as f64 / t as f64, 1.0, |p| !is_kept(k, t, p, delta)).1 }
    }

    /// At every t at once, the error is at least the least such p.
    #[bound("robbins-lower", Probability, "Robbins 1970")]
    #[assumes("As `robbins-upper`.")]
    pub fn robbins_lower(
        k: Count = "the mistakes so far, at most t",
        t: Trials = "the rows so far",
        delta: Fraction = "the chance δ that it ever fails",
    ) -> f64 {
        at_most(("k", k), ("t", t))?;
        if k == 0 { 0.0 } else { bracket(0.0, k as f64 / t as f64, |p| is_kept(k, t, p, delta)).0 }
    }

    /// The highest mean, over ρ = 1.25, 1.5, 2 and 4, of Mₜ = (Mₜ₋₁ + 1/(t(t+1)))·ρˣ/(1 − p₀ + p₀ρ).
    /// It ever reaches 1/δ with probability at most δ.
    #[bound("error-alarm", Probability, "after Shin, Ramdas and Rinaldo 2023")]
    #[assumes("Given the rows before it, each row is a mistake with a chance of at most p₀.")]
    pub fn error_alarm(
        x: Shares = "for each row in turn, 1 for a mistake, and anything less for none",
        p0: Share = "the error p₀ that is allowed",
    ) -> f64 {
        highest_evidence(x, |detector, loss| detector.observe_mistake(loss == 1.0, p0))
    }

    /// The same with the factors 1 + ε(p − ½), for ε = ±0.5 and ±1.5.
    #[bound("shift-alarm", Probability, "Vovk, Nouretdinov and Gammerman 2003")]
    #[assumes("The scores are exchangeable, and none is that of a training row. Ties are broken at random.")]
    pub fn shift_alarm(
        p: Shares = "for each row in turn, the share of the scores so far that are above its own",
    ) -> f64 {
        highest_evidence(p, Detector::observe_shift)
    }

    /// The same with the factors of `error-alarm` for the events p < α, whose chance is α. The pairs
    /// (α, ρ) are (0.01, 4), (0.04, 2), (0.15, 1.5) and (0.4, 1.5), so only growing losses count.
    #[bound("loss-alarm", Probability, "Vovk, Nouretdinov and Gammerman 2003")]
    #[assumes("As `shift-alarm`.")]
    pub fn loss_alarm(
        p: Shares = "for each row in turn, the share of the losses so far that are above its own",
    ) -> f64 {
        highest_evidence(p, Detector::observe_loss)
    }
}
