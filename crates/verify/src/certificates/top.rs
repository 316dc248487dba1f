use learnable_bounds::Binomial;

use crate::frame::prelude::*;

pub(super) const EXPERIMENT: Experiment = Experiment {
    id: "top",
    title: "Sample compression",
    source: "Littlestone and Warmuth 1986; Bousquet et al. 2020; Hanneke and Kontorovich 2021; \
        Campi and Garatti 2023",
    summary: "A model that depends on only k of its n rows is certified by the others, with no rows \
        held out. The more is known of how the k are chosen, the tighter the bound.",
    protocol: "x is uniform, and the model flags whatever lies above the k-th largest of n rows, \
        with k = 50 and n = 1,000. It depends on the top k rows, and its true error is exactly \
        Beta(k, n − k + 1). Each bound is shown against that law's 95th percentile, the lower end \
        against its 5th, and the chance of failure is exact.",
    checks: &[
        "compression-classic",
        "compression-stable",
        "compression-stable-adaptive",
        "preferent-upper",
        "preferent-interval-upper",
        "preferent-interval-lower",
    ],
    measure,
};

const K: u64 = 50;
const N: u64 = 1000;

/// An id, what it says, and its limit for n rows.
type Upper = (&'static str, &'static str, fn(u64) -> bounds::Result<f64>);

const UPPER: [Upper; 4] = [
    ("compression-classic", "L ≤ U(0, n − k, δ/((k+1)(k+2)·C(n,k)))", |n| {
        bounds::compression_classic(K, 0, n, DELTA)
    }),
    ("compression-stable", "L ≤ 2(k·ln 4 + ln(1/δ))/(n − 2k)", |n| {
        bounds::compression_stable(K, n, DELTA)
    }),
    ("compression-stable-adaptive", "The same, with δ/((k+1)(k+2)) for δ", |n| {
        bounds::compression_stable_adaptive(K, n, DELTA)
    }),
    ("preferent-upper", "L is at most the preferent root", |n| {
        bounds::preferent_upper(K, n, DELTA)
    }),
];

/// L exceeds `limit` if fewer than k rows lie in the top share of that size.
fn chance_above(limit: f64) -> Result<f64> {
    Ok(Binomial::new(N, limit)?.at_most(K - 1))
}

fn percentile_95(n: u64) -> Result<f64> {
    Ok(bounds::binomial_upper(K - 1, n, DELTA)?)
}

fn test(limit: f64) -> Result<Comparison> {
    Ok(judge::chance(limit, percentile_95(N)?, chance_above(limit)?))
}

/// The tests of the upper and of the lower end, which share one δ.
fn interval_tests(low: f64, high: f64) -> Result<(Comparison, Comparison)> {
    let chance = 1.0 - chance_above(low)? + chance_above(high)?;
    let percentile_5 = bounds::binomial_lower(K, N, DELTA)?;
    let lower = judge::chance(low, percentile_5, chance).slack(percentile_5 / low);
    Ok((judge::chance(high, percentile_95(N)?, chance), lower))
}

fn measure(_: &Run) -> Result<Findings> {
    let (share, unpriced) = (K as f64 / N as f64, bounds::binomial_upper(0, N - K, DELTA)?);
    let sizes = [200, 500, N, 3000, 10_000, 30_000, 100_000];
    let mut plot = growth_plot("Fifty rows chosen", "error");
    plot = plot.line("95th percentile", sizes, each(sizes, percentile_95)?);
    let mut findings = Findings::new();
    for (id, statement, limit) in UPPER {
        plot = plot.dashed(id, sizes, each(sizes, |n| Ok(limit(n)?))?);
        findings = findings.check(
            Check::new(id, statement, test(limit(N)?)?)
                .control("k/n", test(share)?)
                .control("U(0, n − k, δ), as if the k were fixed", test(unpriced)?),
        );
    }

    let low = bounds::preferent_interval_lower(K, N, DELTA)?;
    let high = bounds::preferent_interval_upper(K, N, DELTA)?;
    let (upper, lower) = interval_tests(low, high)?;
    Ok(findings
        .check(
            Check::new("preferent-interval-upper", "L lies in the interval: its upper end", upper)
                .control("k/n as that end", interval_tests(low, share)?.0),
        )
        .check(
            Check::new("preferent-interval-lower", "L lies in the interval: its lower end", lower)
                .control("k/n as that end", interval_tests(share, high)?.1),
        )
        .plot(plot))
}
