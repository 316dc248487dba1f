use learnable_bounds::Binomial;

use crate::frame::prelude::*;

pub(super) const EXPERIMENT: Experiment = Experiment {
    id: "two-models",
    title: "Two models on the same rows",
    source: "McNemar 1947; Waudby-Smith and Ramdas 2024",
    summary: "Only the rows on which two models differ say which is better. If they are equally \
        good, each such row is a fair coin. Betting on the rows' differences bounds how much better \
        either is.",
    protocol: "For 1 to 200 rows on which equally good models differ, the chance that the test \
        calls the new one better is summed over all outcomes. For the size, each of 300 rows is \
        wrong under only the old model with chance 0.1, and under only the new one with 0.2.",
    checks: &["mcnemar", "difference-upper"],
    measure,
};

const ROWS: usize = 300;
const ONLY_OLD: f64 = 0.1;
const ONLY_NEW: f64 = 0.2;

/// How often a `p_value` of b and c calls a winner between equal models.
fn false_winners(p_value: impl Fn(u64, u64) -> bounds::Result<f64>) -> Result<Comparison> {
    let cases = each(1..=200, |n| {
        let law = Binomial::new(n, 0.5)?;
        let chances = each(0..=n, |c| Ok(f64::from(p_value(n - c, c)? <= DELTA) * law.exactly(c)))?;
        Ok((chances.iter().sum(), DELTA))
    })?;
    Ok(judge::at_most(&cases))
}

fn measure(run: &Run) -> Result<Findings> {
    let draws = run.draws("differences", run.rate_draws(), |context| {
        let mut random = context.random();
        let difference = |coin: f64| f64::from(coin < ONLY_NEW) - f64::from(coin > 1.0 - ONLY_OLD);
        let rows = Vec::from_iter((0..ROWS).map(|_| difference(random.random())));
        Ok([bounds::difference_upper(&rows, DELTA)?, judge::mean(&rows)])
    })?;
    let size = |at: usize| {
        let cases = Vec::from_iter(draws.iter().map(|draw| (ONLY_NEW - ONLY_OLD, draw[at])));
        judge::rate(&cases, DELTA)
    };
    let either_way = |b: u64, c: u64| bounds::mcnemar(b.max(c), b.min(c));
    Ok(Findings::new()
        .check(
            Check::new(
                "mcnemar",
                "An equal model is called better with chance ≤ δ",
                false_winners(bounds::mcnemar)?,
            )
            .control("The direction chosen afterwards, at the whole δ", false_winners(either_way)?),
        )
        .check(
            Check::new(
                "difference-upper",
                "The true difference exceeds the bound with chance ≤ δ",
                size(0),
            )
            .control("The measured difference", size(1)),
        ))
}
