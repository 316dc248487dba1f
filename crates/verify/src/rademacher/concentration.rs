use crate::fixtures::binomial_mean;
use crate::frame::prelude::*;

pub(super) const EXPERIMENT: Experiment = Experiment {
    id: "concentration",
    title: "Bounded differences",
    source: "McDiarmid 1989",
    summary: "A function of the sample that no single row can move by much stays close to its mean.",
    protocol: "The function is the share of heads among 1,000 fair coins, so c = 1/m, and the \
        chance of straying is an exact sum.",
    checks: &["mcdiarmid"],
    measure,
};

const COINS: usize = 1000;

fn limit(coins: usize) -> Result<f64> {
    Ok(bounds::mcdiarmid(1.0 / coins as f64, coins as u64, DELTA)?)
}

fn chance_beyond(coins: usize, distance: f64) -> Result<f64> {
    binomial_mean(coins, 0.5, |heads| {
        f64::from((heads as f64 / coins as f64 - 0.5).abs() > distance)
    })
}

fn percentile_95(coins: usize) -> Result<f64> {
    let law = bounds::Binomial::new(coins as u64, 0.5)?;
    let heads = (coins / 2..coins).find(|&heads| 2.0 * law.above(heads as u64) <= DELTA);
    Ok(heads.unwrap_or(coins) as f64 / coins as f64 - 0.5)
}

fn measure(_: &Run) -> Result<Findings> {
    let test = |distance| {
        anyhow::Ok(judge::chance(distance, percentile_95(COINS)?, chance_beyond(COINS, distance)?))
    };
    let sizes = [10, 100, COINS, 10_000, 100_000];
    let plot = growth_plot("The share of heads", "distance from ½")
        .line("95th percentile", sizes, each(sizes, percentile_95)?)
        .dashed("mcdiarmid", sizes, each(sizes, limit)?);
    Ok(Findings::new()
        .check(
            Check::new("mcdiarmid", "|f − E f| ≤ c√(m·ln(2/δ)/2)", test(limit(COINS)?)?)
                .control("Half of that", test(limit(COINS)? / 2.0)?),
        )
        .plot(plot))
}
