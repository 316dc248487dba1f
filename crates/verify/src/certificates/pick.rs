use learnable_bounds::Binomial;

use crate::frame::prelude::*;

pub(super) const EXPERIMENT: Experiment = Experiment {
    id: "pick",
    title: "The best of a thousand",
    source: "The union bound; Seeger 2002; Maurer 2004",
    summary: "The best of many classifiers on some rows looks better than it is. A bound on it must \
        pay for the choice: by sharing δ among the candidates, or through the relative entropy of \
        a posterior that has settled on one.",
    protocol: "1,000 classifiers of true error 0.3 err independently on 200 rows, and the one with \
        the fewest mistakes is kept. The chance that its bound is below 0.3 is an exact sum.",
    checks: &["grid-union", "pac-bayes-kl"],
    measure,
};

const CANDIDATES: u64 = 1000;
const ERROR: f64 = 0.3;
const N: u64 = 200;

/// The chance that the winner makes `k` mistakes or fewer in `n`.
fn winner_at_most(k: u64, n: u64) -> Result<f64> {
    Ok(-(CANDIDATES as f64 * (-Binomial::new(n, ERROR)?.at_most(k)).ln_1p()).exp_m1())
}

/// `limit` must rise with the count of mistakes.
fn test(limit: impl Fn(u64, u64) -> bounds::Result<f64>) -> Result<Comparison> {
    let limits = each(0..=N, |k| Ok(limit(k, N)?))?;
    let most = limits.iter().rposition(|&limit| limit < ERROR);
    Ok(judge::at_most(&[(most.map_or(Ok(0.0), |k| winner_at_most(k as u64, N))?, DELTA)]))
}

fn measure(_: &Run) -> Result<Findings> {
    let union = |count| move |k, n| bounds::grid_union(k, n, count, DELTA);
    let pac_bayes = |kl| move |k: u64, n| bounds::pac_bayes_kl(k as f64 / n as f64, kl, n, DELTA);
    let point_mass = (CANDIDATES as f64).ln();

    let sizes = [50, 100, 200, 500, 1000, 2000, 5000, 10_000_u64];
    let medians = each(sizes, |n| {
        let chances = each(0..=n / 3, |k| winner_at_most(k, n))?;
        Ok((chances.partition_point(|&chance| chance < 0.5) as u64, n))
    })?;
    let curve = |limit: &dyn Fn(u64, u64) -> bounds::Result<f64>| {
        each(&medians, |&(k, n)| Ok(limit(k, n)?))
    };
    let plot = Plot::new("The median winner", "rows", "error")
        .log_x()
        .line("true", sizes, sizes.map(|_| ERROR))
        .line("on the rows", sizes, curve(&|k, n| Ok(k as f64 / n as f64))?)
        .dashed("grid-union", sizes, curve(&union(CANDIDATES))?)
        .dashed("pac-bayes-kl", sizes, curve(&pac_bayes(point_mass))?);
    Ok(Findings::new()
        .check(
            Check::new("grid-union", "U(k,n,δ/G) fails with chance ≤ δ", test(union(CANDIDATES))?)
                .control("G = 1", test(union(1))?),
        )
        .check(
            Check::new(
                "pac-bayes-kl",
                "With KL = ln 1000, the bound fails with chance ≤ δ",
                test(pac_bayes(point_mass))?,
            )
            .control("KL = 0", test(pac_bayes(0.0))?),
        )
        .plot(plot))
}
