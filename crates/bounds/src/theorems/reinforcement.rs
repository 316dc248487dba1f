//! Two lemmas behind the convergence of Q-learning.

use crate::define::theorems;
use crate::error::require;

theorems! {
    topic = "Reinforcement learning";

    /// The steps after the first s add at most γ^s·R/(1 − γ) to a discounted return.
    #[bound("discount-tail", Deterministic, "Watkins and Dayan 1992")]
    pub fn discount_tail(
        R: NonNegative = "the largest absolute reward",
        gamma: Share = "the discount γ, below 1",
        s: Count = "the number of steps kept",
    ) -> f64 {
        require(gamma < 1.0, "gamma", gamma, "below 1")?;
        gamma.powf(s as f64) * R / (1.0 - gamma)
    }

    /// The s-step values of two close processes differ by at most ηs(s+1)/2.
    #[bound("value-continuity", Deterministic, "Watkins and Dayan 1992")]
    #[assumes("Rewards lie within ±R and differ by at most η. Rows of the transition matrices differ by at most η/R in the 1-norm.")]
    pub fn value_continuity(
        eta: NonNegative = "the closeness η",
        s: Count = "the number of steps",
    ) -> f64 {
        eta * s as f64 * (s as f64 + 1.0) / 2.0
    }
}
