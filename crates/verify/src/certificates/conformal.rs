use learnable_bounds::Binomial;

use crate::frame::prelude::*;

pub(super) const EXPERIMENT: Experiment = Experiment {
    id: "label-sets",
    title: "Conformal label sets",
    source: "Vovk, Gammerman and Shafer 2005; Vovk 2012",
    summary: "Keeping every label that scores no worse than the r-th best of n calibration rows \
        misses the true label at a rate that can be bounded both on average and for one calibration.",
    protocol: "With continuous scores the miss rate is Beta(n + 1 − r, r), whatever the model, so \
        its mean and its tail are exact. α is 0.1, and n runs from 10 to 5,000.",
    checks: &["conformal-rank", "conformal-conditional"],
    measure,
};

const ALPHA: f64 = 0.1;
const SIZES: [u64; 8] = [10, 19, 50, 99, 200, 500, 999, 5000];

/// The mean miss rate, with the rank lowered by `short`.
fn mean_miss(n: u64, short: u64) -> Result<f64> {
    Ok(1.0 - (bounds::conformal_rank(n, ALPHA)? - short) as f64 / (n + 1) as f64)
}

fn mean_test(short: u64) -> Result<Comparison> {
    Ok(judge::at_most(&each(SIZES, |n| Ok((mean_miss(n, short)?, ALPHA)))?))
}

fn tail_test(short: u64) -> Result<Comparison> {
    let cases = each(SIZES, |n| {
        let rank = bounds::conformal_rank(n, ALPHA)? - short;
        let limit = bounds::conformal_conditional(n, ALPHA, DELTA)?;
        // The miss rate exceeds the limit if at most n − r scores lie in the top share of that size.
        Ok((Binomial::new(n, limit)?.at_most(n - rank), DELTA))
    })?;
    Ok(judge::at_most(&cases))
}

fn measure(_: &Run) -> Result<Findings> {
    let limits = each(SIZES, |n| Ok(bounds::conformal_conditional(n, ALPHA, DELTA)?))?;
    let plot = growth_plot("The miss rate at α = 0.1", "miss rate")
        .line("mean", SIZES, each(SIZES, |n| mean_miss(n, 0))?)
        .dashed("conformal-conditional", SIZES, limits);
    Ok(Findings::new()
        .check(
            Check::new("conformal-rank", "The mean miss rate is at most α", mean_test(0)?)
                .control("r − 1 for r", mean_test(1)?),
        )
        .check(
            Check::new(
                "conformal-conditional",
                "The miss rate is above U(n − r, n, δ) with chance ≤ δ",
                tail_test(0)?,
            )
            .control("r − 1 for r", tail_test(1)?),
        )
        .plot(plot))
}
