use learnable_bounds::Binomial;

use crate::frame::prelude::*;

pub(super) const EXPERIMENT: Experiment = Experiment {
    id: "coin",
    title: "One classifier on unseen rows",
    source: "Clopper and Pearson 1934; Hoeffding 1963",
    summary: "A classifier's mistakes on n rows that it has never seen are binomial, whatever \
        learned it. Inverting that law gives the tightest bound there is; inverting Chernoff's \
        inequality gives a wider one that suits any loss from 0 to 1.",
    protocol: "n = 200. For each true error p, the chance that a limit lies on the wrong side of p \
        is summed over all counts of mistakes. p runs from 0.001 to 0.5, and is also put just past \
        each limit, where that chance peaks. The worst chance must not exceed δ.",
    checks: &["binomial-upper", "binomial-lower", "kl", "kl-upper", "kl-lower", "hold-out-samples"],
    measure,
};

const N: u64 = 200;
/// The normal quantile that leaves δ above it.
const Z: f64 = 1.644_853_626_951;

/// A limit on the true error for each count of mistakes, from above or from below.
struct Limits {
    values: Vec<f64>,
    /// +1 for upper limits, and −1 for lower ones.
    side: f64,
}

impl Limits {
    fn new(side: f64, limit: impl Fn(u64) -> bounds::Result<f64>) -> Result<Self> {
        Ok(Self { values: each(0..=N, |k| Ok(limit(k)?))?, side })
    }

    fn failure_chance(&self, p: f64) -> Result<f64> {
        let law = Binomial::new(N, p)?;
        let failures = (0..).zip(&self.values).filter(|(_, limit)| self.side * (p - *limit) > 0.0);
        Ok(failures.map(|(k, _)| law.exactly(k)).sum())
    }

    fn test(&self) -> Result<Comparison> {
        let peaks = self.values.iter().map(|limit| limit * (1.0 + self.side * 1e-12));
        let errors = swept().into_iter().chain(peaks.filter(|p| (0.001..=0.5).contains(p)));
        Ok(judge::at_most(&each(errors, |p| Ok((self.failure_chance(p)?, DELTA)))?))
    }
}

fn swept() -> Vec<f64> {
    (1..=500).map(|thousandths| f64::from(thousandths) / 1000.0).collect()
}

fn measure(_: &Run) -> Result<Findings> {
    let (rate, budget) = (|k: u64| k as f64 / N as f64, -DELTA.ln() / N as f64);
    let normal = |side: f64| {
        Limits::new(side, |k| Ok(rate(k) + side * Z * (rate(k) * rate(N - k) / N as f64).sqrt()))
    };
    let upper = Limits::new(1.0, |k| bounds::binomial_upper(k, N, DELTA))?;
    let lower = Limits::new(-1.0, |k| bounds::binomial_lower(k, N, DELTA))?;
    let one_fewer = Limits { values: [&[0.0], &upper.values[..N as usize]].concat(), side: 1.0 };
    let kl_upper = |budget| Limits::new(1.0, |k| bounds::kl_upper(rate(k), budget));
    let kl_lower = |budget| Limits::new(-1.0, |k| bounds::kl_lower(rate(k), budget));

    let chances = |limits: &Limits| each(swept(), |p| limits.failure_chance(p));
    let failures = Plot::new("How often an upper limit fails", "true error", "chance of failure")
        .line("binomial-upper", swept(), chances(&upper)?)
        .line("kl-upper", swept(), chances(&kl_upper(budget)?)?)
        .dashed("δ", [0.0, 0.5], [DELTA; 2]);
    Ok(Findings::new()
        .check(
            Check::new("binomial-upper", "L is above U(k,n,δ) with chance ≤ δ", upper.test()?)
                .control("The normal approximation", normal(1.0)?.test()?)
                .control("k − 1 for k", one_fewer.test()?),
        )
        .check(
            Check::new("binomial-lower", "L is below the limit with chance ≤ δ", lower.test()?)
                .control("The normal approximation", normal(-1.0)?.test()?),
        )
        .check(
            Check::new("kl", "P(k mistakes or fewer) ≤ exp(−n·kl(k/n, p))", chernoff(1.0)?)
                .control("Twice kl", chernoff(2.0)?),
        )
        .check(
            Check::new("kl-upper", "L is above kl⁺ with chance ≤ δ", kl_upper(budget)?.test()?)
                .control("Half the budget", kl_upper(budget / 2.0)?.test()?),
        )
        .check(
            Check::new("kl-lower", "L is below kl⁻ with chance ≤ δ", kl_lower(budget)?.test()?)
                .control("Half the budget", kl_lower(budget / 2.0)?.test()?),
        )
        .check(
            Check::new(
                "hold-out-samples",
                "On that many rows, a classifier of error ε scores q or better with chance ≤ δ",
                sample_sizes(1)?,
            )
            .control("Half as many rows", sample_sizes(2)?),
        )
        .plot(growth()?)
        .plot(failures))
}

fn chernoff(factor: f64) -> Result<Comparison> {
    let (p, law) = (0.05, Binomial::new(N, 0.05)?);
    let cases = each(0..10, |k| {
        let exponent = factor * N as f64 * bounds::kl(k as f64 / N as f64, p)?;
        Ok((law.at_most(k), (-exponent).exp()))
    })?;
    Ok(judge::at_most(&cases))
}

fn sample_sizes(divisor: u64) -> Result<Comparison> {
    let cases = each([(0.0, 0.01), (0.005, 0.01), (0.02, 0.05), (0.1, 0.3)], |(q, eps)| {
        let n = bounds::hold_out_samples(q, eps, DELTA)? / divisor;
        Ok((Binomial::new(n, eps)?.at_most((q * n as f64) as u64), DELTA))
    })?;
    Ok(judge::at_most(&cases))
}

fn growth() -> Result<Plot> {
    let sizes = [20, 60, 200, 600, 2000, 6000, 20_000_u64];
    let binomial = each(sizes, |n| Ok(bounds::binomial_upper(n / 20, n, DELTA)?))?;
    let kl = each(sizes, |n| Ok(bounds::kl_upper(0.05, -DELTA.ln() / n as f64)?))?;
    Ok(growth_plot("The limits when 5% of the rows are wrong", "error")
        .line("measured", sizes, sizes.map(|_| 0.05))
        .dashed("binomial-upper", sizes, binomial)
        .dashed("kl-upper", sizes, kl))
}
