//! Bounds on the mean of a bounded loss, which adapt to its variance.
//!
//! A gambler bets on each loss being below m. If the mean is at least m, the bets are at best fair,
//! so by Ville's inequality the capital reaches 1/δ with probability at most δ.

use crate::define::theorems;
use crate::error::require;

/// Enough halvings of the range from 0 to 1 for twelve decimals.
const HALVINGS: usize = 42;

/// The least m at which the capital Π(1 + λᵢwᵢ(m − xᵢ)) ever reaches 1/δ, rounded up.
fn least_refuted_mean(pairs: impl ExactSizeIterator<Item = (f64, f64)>, delta: f64) -> f64 {
    let scale = -2.0 * delta.ln() / pairs.len() as f64;
    let (mut sum, mut squares) = (0.5, 0.25);
    let bet = |(seen, (loss, weight)): (usize, (f64, f64))| {
        let stake = (scale * (seen + 1) as f64 / squares).sqrt().min(1.0) * weight;
        sum += weight * loss;
        squares += (weight * loss - sum / (seen + 2) as f64).powi(2);
        (stake, loss)
    };
    let bets = Vec::from_iter(pairs.enumerate().map(bet));
    let is_refuted = |mean: f64| {
        let mut ln_capital = 0.0;
        bets.iter().any(|(stake, loss)| {
            ln_capital += (stake * (mean - loss)).ln_1p();
            ln_capital >= -delta.ln()
        })
    };
    let (mut low, mut high) = (0.0, 1.0);
    for _ in 0..HALVINGS {
        let middle = f64::midpoint(low, high);
        *(if is_refuted(middle) { &mut high } else { &mut low }) = middle;
    }
    high
}

theorems! {
    topic = "Betting";

    /// The true mean of a loss is at most B(x,δ), the least m at which Π(1 + λᵢ(m − xᵢ)) ever
    /// reaches 1/δ. The bet λᵢ = min(1, √(2·ln(1/δ)/(n·v))) takes the variance v of the losses before.
    #[bound("betting-upper", Probability, "Waudby-Smith and Ramdas 2024")]
    #[assumes("Nothing about the model or the loss's range depends on the rows, and their order is random. For the 0-1 loss, `binomial-upper` is tighter.")]
    #[certifies(Model)]
    pub fn betting_upper(
        x: Shares = "the loss of each unseen row or group",
        delta: Fraction = "the chance δ of failure",
    ) -> f64 {
        least_refuted_mean(x.iter().map(|&loss| (loss, 1.0)), delta)
    }

    /// The weighted mean E(wx)/E(w) is at most the bound of `betting-upper` with each bet
    /// multiplied by its wᵢ. With groups' sizes as weights, that is the error for each row.
    #[bound("weighted-betting-upper", Probability, "Waudby-Smith and Ramdas 2024")]
    #[assumes("As `betting-upper`. The weights are divided by a cap that was fixed without the rows, and cut to 1.")]
    #[certifies(Model)]
    pub fn weighted_betting_upper(
        x: Shares = "the loss of each unseen row or group",
        w: Shares = "the weight of each",
        delta: Fraction = "the chance δ of failure",
    ) -> f64 {
        require(w.len() == x.len(), "w", format_args!("a list of {}", w.len()), "as long as `x`")?;
        least_refuted_mean(x.iter().copied().zip(w.iter().copied()), delta)
    }

    /// A new model's true loss exceeds an old one's by at most 2·B((d + 1)/2, δ) − 1, with B from
    /// `betting-upper`. If that is negative, the new model is better by at least so much.
    #[bound("difference-upper", Probability, "Waudby-Smith and Ramdas 2024")]
    #[assumes("Losses lie from 0 to 1, neither model depends on the rows, and their order is random.")]
    pub fn difference_upper(
        d: Cosines = "for each unseen row or group, the new model's loss less the old one's",
        delta: Fraction = "the chance δ of failure",
    ) -> f64 {
        2.0 * least_refuted_mean(d.iter().map(|&excess| (excess.midpoint(1.0), 1.0)), delta) - 1.0
    }
}
