//! The binomial distribution, in logarithms.
//!
//! Probabilities take the saddle-point form (Loader, 2000), which has no difference of huge
//! factorials. A tail is summed outwards from its largest term, in about √n steps at most.

use std::f64::consts::TAU;

use super::divergence::deviance;
use super::{bracket, ln_difference};
use crate::Result;
use crate::domain::{Argument, domain};

/// The number of successes in `n` independent trials, with tails that are accurate far out.
///
/// ```
/// let coins = learnable_bounds::Binomial::new(4, 0.5)?;
/// assert!((coins.at_most(1) - 5.0 / 16.0).abs() < 1e-14);
/// # Ok::<(), learnable_bounds::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Binomial {
    pub(crate) n: u64,
    pub(crate) p: f64,
}

impl Binomial {
    /// `n` trials that each succeed with probability `p`.
    ///
    /// # Errors
    /// Unless `n` is from 1 to 2⁴⁰ and `p` from 0 to 1.
    pub fn new(n: u64, p: f64) -> Result<Self> {
        n.check("n", domain!(Trials words), domain!(Trials test))?;
        p.check("p", domain!(Share words), domain!(Share test))?;
        Ok(Self { n, p })
    }

    /// The probability of exactly `k` successes.
    pub fn exactly(self, k: u64) -> f64 {
        self.ln_exactly(k).exp()
    }

    /// The probability of `k` successes or fewer.
    pub fn at_most(self, k: u64) -> f64 {
        self.ln_at_most(k).exp()
    }

    /// The probability of more than `k` successes.
    pub fn above(self, k: u64) -> f64 {
        self.ln_above(k).exp()
    }

    pub(crate) fn ln_exactly(self, k: u64) -> f64 {
        let (n, p) = (self.n as f64, self.p);
        match k {
            0 => n * (-p).ln_1p(),
            _ if k == self.n => n * p.ln(),
            _ if k > self.n => f64::NEG_INFINITY,
            _ => {
                let (hits, misses) = (k as f64, (self.n - k) as f64);
                let excess = n.mul_add(-p, hits);
                let deviances =
                    deviance(hits, n * p, excess) + deviance(misses, n * (1.0 - p), -excess);
                ln_peak(self.n, k) - deviances
            }
        }
    }

    pub(crate) fn ln_at_most(self, k: u64) -> f64 {
        if k >= self.n {
            return 0.0;
        }
        if !self.is_below_mode(k) {
            return ln_difference(0.0, self.ln_above(k));
        }
        let odds = (1.0 - self.p) / self.p;
        let ratios = (1..=k).rev().map(|j| j as f64 / (self.n - j + 1) as f64 * odds);
        self.ln_exactly(k) + ln_series(ratios)
    }

    pub(crate) fn ln_above(self, k: u64) -> f64 {
        if k >= self.n {
            return f64::NEG_INFINITY;
        }
        if self.is_below_mode(k) {
            return ln_difference(0.0, self.ln_at_most(k));
        }
        let odds = self.p / (1.0 - self.p);
        let ratios = (k + 1..self.n).map(|j| (self.n - j) as f64 / (j + 1) as f64 * odds);
        self.ln_exactly(k + 1) + ln_series(ratios)
    }

    fn is_below_mode(self, k: u64) -> bool {
        (k + 1) as f64 <= (self.n + 1) as f64 * self.p
    }
}

/// The p at which `k` successes or fewer in `n` have probability e^`ln_delta`, rounded up.
pub(crate) fn upper_limit(k: u64, n: u64, ln_delta: f64) -> f64 {
    bracket(0.0, 1.0, |p| Binomial { n, p }.ln_at_most(k) <= ln_delta).1
}

/// The p at which `k` successes or more in `n` have probability e^`ln_delta`, rounded down.
pub(crate) fn lower_limit(k: u64, n: u64, ln_delta: f64) -> f64 {
    if k == 0 { 0.0 } else { bracket(0.0, 1.0, |p| Binomial { n, p }.ln_above(k - 1) > ln_delta).0 }
}

/// ln C(n, k), for k ≤ n.
pub(crate) fn ln_choose(n: u64, k: u64) -> f64 {
    if k == 0 || k == n {
        return 0.0;
    }
    let (few, many) = (k.min(n - k) as f64, k.max(n - k) as f64);
    ln_peak(n, k) + few * (many / few).ln_1p() + many * (few / many).ln_1p()
}

/// ln P(k successes in n) at p = k/n, for 0 < k < n.
fn ln_peak(n: u64, k: u64) -> f64 {
    let (n, k, rest) = (n as f64, k as f64, (n - k) as f64);
    stirling_error(n) - stirling_error(k) - stirling_error(rest) + 0.5 * (n / (TAU * k * rest)).ln()
}

/// ln n! minus Stirling's approximation of it.
fn stirling_error(n: f64) -> f64 {
    if n < 16.0 {
        return libm::lgamma(n + 1.0) - n * n.ln() + n - 0.5 * (TAU * n).ln();
    }
    let divisors = [1188.0, -1680.0, 1260.0, -360.0, 12.0];
    divisors.iter().fold(0.0, |sum, divisor| sum / (n * n) + 1.0 / divisor) / n
}

/// ln(1 + r₁ + r₁r₂ + …), for falling ratios of at most 1.
fn ln_series(ratios: impl Iterator<Item = f64>) -> f64 {
    let (mut term, mut sum) = (1.0, 0.0);
    for ratio in ratios {
        term *= ratio;
        sum += term;
        // What is left is less than a geometric series.
        if term <= f64::EPSILON * sum * (1.0 - ratio) {
            break;
        }
    }
    sum.ln_1p()
}
