//! Bounds for a model that is a function, fixed in advance, of k of its n training rows.

use std::f64::consts::LN_2;

use crate::define::theorems;
use crate::error::{at_most, require};
use crate::numerics::binomial::{ln_choose, upper_limit};
use crate::numerics::{bracket, ln_difference, ln_over, ln_sum};
use crate::{Binomial, Result};

theorems! {
    topic = "Compression";

    /// L ≤ U(errors, n − k, δ/((k+1)(k+2)·C(n,k))), with U from `binomial-upper`.
    #[bound("compression-classic", Probability, "Littlestone and Warmuth 1986")]
    #[assumes("The model, with its preprocessing, is a function of the k rows alone, fixed in advance.")]
    #[certifies(Model)]
    #[falls_with(n)]
    pub fn compression_classic(
        k: Count = "the number of rows chosen, at most n",
        errors: Count = "the mistakes on the other rows, at most n − k",
        n: Trials = "the number of training rows",
        delta: Fraction = "the chance δ of failure",
    ) -> f64 {
        at_most(("k", k), ("n", n))?;
        at_most(("errors", errors), ("n − k", n - k))?;
        upper_limit(errors, n - k, -ln_over(size_price(k), delta) - ln_choose(n, k))
    }

    /// L ≤ 2(k·ln 4 + ln(1/δ))/(n − 2k).
    #[bound("compression-stable", Probability, "Bousquet, Hanneke, Moran and Zhivotovskiy 2020")]
    #[assumes("No training error, and dropping rows that were not chosen changes nothing.")]
    #[certifies(Model)]
    #[falls_with(n)]
    pub fn compression_stable(
        k: Count = "a cap, set in advance, on the number of rows chosen; below n/2",
        n: Size = "the number of training rows",
        delta: Fraction = "the chance δ of failure",
    ) -> f64 {
        stable(k, n, -delta.ln())?
    }

    /// L ≤ 2(k·ln 4 + ln((k+1)(k+2)/δ))/(n − 2k).
    #[bound("compression-stable-adaptive", Probability, "Hanneke and Kontorovich 2021")]
    #[assumes("No training error, and dropping rows that were not chosen changes nothing.")]
    #[certifies(Model)]
    #[falls_with(n)]
    pub fn compression_stable_adaptive(
        k: Count = "the number of rows chosen, below n/2",
        n: Size = "the number of training rows",
        delta: Fraction = "the chance δ of failure",
    ) -> f64 {
        stable(k, n, ln_over(size_price(k), delta))?
    }

    /// L is at most the α above k/n with δ·P(Bin(n,α) > k) = nα·P(Bin(n,α) = k).
    #[bound("preferent-upper", Probability, "Campi and Garatti 2023")]
    #[assumes("The choice ignores the order of rows, stays the same when other rows are dropped, and changes when a misclassified row is added. For an SVM, k counts every row of margin 1 or less.")]
    #[certifies(Model)]
    #[falls_with(n)]
    pub fn preferent_upper(
        k: Count = "the number of rows chosen, at most n",
        n: Trials = "the number of training rows",
        delta: Fraction = "the chance δ of failure",
    ) -> f64 {
        at_most(("k", k), ("n", n))?;
        let is_past = |p| delta.ln() + Binomial { n, p }.ln_above(k) >= ln_scale(k, n, p);
        bracket(k as f64 / n as f64, 1.0, is_past).1
    }

    /// The upper end of an interval round k/n for the chance that a new row changes the choice.
    /// L is at most that chance.
    #[bound("preferent-interval-upper", Probability, "Campi and Garatti 2023")]
    #[assumes("As `preferent-upper`. Also, no point has positive probability, and rows that each leave the choice alone leave it alone together.")]
    #[certifies(Model)]
    #[falls_with(n)]
    pub fn preferent_interval_upper(
        k: Count = "the number of rows chosen, at most n",
        n: Trials = "the number of training rows",
        delta: Fraction = "the chance δ that either end fails",
    ) -> f64 {
        at_most(("k", k), ("n", n))?;
        bracket(k as f64 / n as f64, 1.0, |p| is_outside_interval(k, n, delta, p)).1
    }

    /// The lower end of that interval. It bounds L only where every row that changes the choice
    /// is a mistake, which is false of an SVM.
    #[bound("preferent-interval-lower", Probability, "Campi and Garatti 2023")]
    #[assumes("As `preferent-interval-upper`.")]
    pub fn preferent_interval_lower(
        k: Count = "the number of rows chosen, at most n",
        n: Trials = "the number of training rows",
        delta: Fraction = "the chance δ that either end fails",
    ) -> f64 {
        at_most(("k", k), ("n", n))?;
        bracket(0.0, k as f64 / n as f64, |p| !is_outside_interval(k, n, delta, p)).0
    }
}

/// What δ is divided by when k is not known in advance: the reciprocals sum to 1.
fn size_price(k: u64) -> f64 {
    (k as f64 + 1.0) * (k as f64 + 2.0)
}

fn stable(k: u64, n: u64, ln_inverse_delta: f64) -> Result<f64> {
    require(2 * k < n, "k", k, format_args!("below half of `n`, which is {n}"))?;
    Ok(2.0 * (k as f64 * 2.0 * LN_2 + ln_inverse_delta) / (n - 2 * k) as f64)
}

/// ln(np·P(Bin(n,p) = k)).
fn ln_scale(k: u64, n: u64, p: f64) -> f64 {
    (n as f64).ln() + p.ln() + Binomial { n, p }.ln_exactly(k)
}

/// Whether (δ/2n)·Σ_{m=k..n−1} r(m) + (δ/6n)·Σ_{m=n+1..4n} r(m) ≥ 1,
/// where r(m) = P(Bin(m,p) = k)/P(Bin(n,p) = k).
///
/// p·P(Bin(m,p) = k) is the chance that success k + 1 comes at trial m + 1, so both sums are
/// differences of binomial tails, and no loop over 4n terms is needed.
fn is_outside_interval(k: u64, n: u64, delta: f64, p: f64) -> bool {
    let (next, last) = (Binomial { n: n + 1, p }, Binomial { n: 4 * n + 1, p });
    let earlier = Binomial { n, p }.ln_above(k);
    let later = if next.n as f64 * p > k as f64 + 1.0 {
        ln_difference(next.ln_at_most(k), last.ln_at_most(k))
    } else {
        ln_difference(last.ln_above(k), next.ln_above(k))
    };
    delta.ln() + ln_sum(earlier - LN_2, later - 6f64.ln()) >= ln_scale(k, n, p)
}
