//! PAC-Bayes bounds, for randomised classifiers and for the votes that they stand for.

use std::f64::consts::SQRT_2;

use crate::Result;
use crate::define::theorems;
use crate::error::{at_least, require};
use crate::numerics::divergence::{largest_within, least_within};
use crate::numerics::ln_over;

theorems! {
    topic = "PAC-Bayes";

    /// A classifier drawn from the posterior has a mean loss of at most
    /// PB(q,KL,n,δ) = kl⁺(q, (KL + ln(2√n/δ))/n), with kl⁺ from `kl-upper`.
    #[bound("pac-bayes-kl", Probability, "Seeger 2002; Maurer 2004")]
    #[assumes("The prior does not depend on the n rows; the posterior may. A q estimated by sampling needs its own `kl-upper` and share of δ.")]
    #[certifies(Gibbs)]
    #[falls_with(n)]
    pub fn pac_bayes_kl(
        q: Share = "the posterior's mean loss on the rows",
        kl: NonNegative = "the relative entropy KL of posterior to prior",
        n: Size = "the number of rows, at least 8",
        delta: Fraction = "the chance δ of failure",
    ) -> f64 {
        largest_within(q, budget(kl, ("n", n), 1.0, delta)?)
    }

    /// A weighted vote has L ≤ 2·PB(gibbs,KL,n1,δ), with PB from `pac-bayes-kl`.
    #[bound("vote-first-order", Probability, "Masegosa, Lorenzen, Igel and Seldin 2020")]
    #[assumes("Hard votes, any number of classes, and bags drawn without looking at the data, so not stratified.")]
    #[certifies(Model)]
    #[falls_with(n1)]
    pub fn vote_first_order(
        gibbs: Share = "the weighted mean of the voters' out-of-bag errors",
        kl: NonNegative = "the relative entropy KL of the weights to the prior",
        n1: Size = "the size of the smallest out-of-bag set, at least 8",
        delta: Fraction = "the chance δ of failure",
    ) -> f64 {
        2.0 * largest_within(gibbs, budget(kl, ("n1", n1), 1.0, delta)?)
    }

    /// A weighted vote has L ≤ 4·PB(tandem,2KL,n2,δ), with PB from `pac-bayes-kl`.
    #[bound("vote-tandem", Probability, "Masegosa, Lorenzen, Igel and Seldin 2020")]
    #[assumes("Hard votes, any number of classes, and bags drawn without looking at the data. Pairs include each voter with itself.")]
    #[certifies(Model)]
    #[falls_with(n2)]
    pub fn vote_tandem(
        tandem: Share = "the weighted mean, over pairs of voters, of the share of rows out of both bags that both get wrong",
        kl: NonNegative = "the relative entropy KL of the weights to the prior",
        n2: Size = "the fewest rows that are out of both bags of a pair, at least 8",
        delta: Fraction = "the chance δ of failure",
    ) -> f64 {
        4.0 * largest_within(tandem, budget(2.0 * kl, ("n2", n2), 1.0, delta)?)
    }

    /// A weighted vote has L ≤ (t − 2μg + μ²)/(½ − μ)². Here t bounds the tandem loss from above,
    /// and g the Gibbs loss from below, or from above if μ is negative; each spends δ/2.
    #[bound("vote-cantelli", Probability, "Wu, Masegosa, Lorenzen, Igel and Seldin 2021")]
    #[assumes("As `vote-tandem`. μ may be chosen after seeing the data, at no cost.")]
    #[certifies(Model)]
    pub fn vote_cantelli(
        gibbs: Share = "the out-of-bag Gibbs loss, as in `vote-first-order`",
        tandem: Share = "the out-of-bag tandem loss, as in `vote-tandem`",
        kl: NonNegative = "the relative entropy KL of the weights to the prior",
        n1: Size = "the size of the smallest out-of-bag set, at least 8",
        n2: Size = "the fewest rows that are out of both bags of a pair, at least 8",
        mu: Real = "the offset μ, below ½",
        delta: Fraction = "the chance δ of failure",
    ) -> f64 {
        require(mu < 0.5, "mu", mu, "below ½")?;
        let limit = if mu >= 0.0 { least_within } else { largest_within };
        let g = limit(gibbs, budget(kl, ("n1", n1), 2.0, delta)?);
        let t = largest_within(tandem, budget(2.0 * kl, ("n2", n2), 2.0, delta)?);
        (t - 2.0 * mu * g + mu * mu) / (0.5 - mu).powi(2)
    }

    /// The trade-off λ = 2/(1 + √(1 + 2·n2·tandem/(2KL + ln(2√n2/δ)))). To tune a vote's weights
    /// for `vote-tandem`, alternate it with minimising tandem + 2KL/(λ·n2).
    #[bound("vote-weights", Identity, "Masegosa, Lorenzen, Igel and Seldin 2020")]
    pub fn vote_weights(
        tandem: Share = "the out-of-bag tandem loss, as in `vote-tandem`",
        kl: NonNegative = "the relative entropy KL of the weights to the prior",
        n2: Size = "the fewest rows that are out of both bags of a pair, at least 8",
        delta: Fraction = "the chance δ of failure",
    ) -> f64 {
        2.0 / (1.0 + (1.0 + 2.0 * tandem / budget(2.0 * kl, ("n2", n2), 1.0, delta)?).sqrt())
    }

    /// A separator drawn from N(μw/‖w‖, I) errs on the rows at the mean rate Φ(−μγ).
    #[bound("gaussian-gibbs-loss", Identity, "Langford 2005")]
    #[assumes("Two classes. A bias is a feature, counted in both norms.")]
    pub fn gaussian_gibbs_loss(
        mu: NonNegative = "the posterior's distance μ from the origin",
        margins: Cosines = "each row's γ = y⟨w,x⟩/(‖w‖‖x‖)",
    ) -> f64 {
        let errors = margins.iter().map(|margin| 0.5 * libm::erfc(mu * margin / SQRT_2));
        errors.sum::<f64>() / margins.len() as f64
    }

    /// A separator drawn from N(μw/‖w‖, I) has a mean error of at most PB(gibbs,μ²/2,n,δ), with
    /// PB from `pac-bayes-kl`. The error of w itself is at most twice that.
    #[bound("pac-bayes-margin", Probability, "Langford 2005, with Maurer's 2√n")]
    #[assumes("Two classes. μ may be chosen after seeing the data, at no cost.")]
    #[certifies(Gibbs)]
    #[falls_with(n)]
    pub fn pac_bayes_margin(
        gibbs: Share = "the value of `gaussian-gibbs-loss`",
        mu: NonNegative = "the posterior's distance μ from the origin",
        n: Size = "the number of rows, at least 8",
        delta: Fraction = "the chance δ of failure",
    ) -> f64 {
        largest_within(gibbs, budget(mu * mu / 2.0, ("n", n), 1.0, delta)?)
    }

    /// With the prior N(ηv, I), a separator drawn from N(μw/‖w‖, I) has a mean error of at most
    /// PB(gibbs, (μ² + η² − 2μη·cos)/2, n, δ/J). The error of w itself is at most twice that.
    #[bound("pac-bayes-split-prior", Probability, "Ambroladze, Parrado-Hernández and Shawe-Taylor 2006")]
    #[assumes("Two classes. The unit vector v is learned on other rows than the n; w may use all.")]
    #[certifies(Gibbs)]
    #[falls_with(n)]
    pub fn pac_bayes_split_prior(
        gibbs: Share = "the value of `gaussian-gibbs-loss` on the n rows",
        mu: NonNegative = "the posterior's distance μ from the origin",
        eta: NonNegative = "the prior's distance η from the origin",
        cos: Cosine = "the cosine between w and v",
        J: Size = "the number of preset values that η was chosen from",
        n: Size = "the number of rows that v never saw, at least 8",
        delta: Fraction = "the chance δ of failure",
    ) -> f64 {
        // Unlike the expanded square, this form cannot round to below zero.
        let kl = (mu - eta).powi(2) / 2.0 + mu * (eta * (1.0 - cos));
        largest_within(gibbs, budget(kl, ("n", n), J as f64, delta)?)
    }
}

/// (KL + ln(2√n/δ′))/n, where δ′ is one of `shares` equal parts of δ.
fn budget(kl: f64, (name, n): (&'static str, u64), shares: f64, delta: f64) -> Result<f64> {
    at_least(name, n, 8)?;
    Ok((kl + ln_over(2.0 * (n as f64).sqrt() * shares, delta)) / n as f64)
}
