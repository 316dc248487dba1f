use crate::fixtures::memo::{self, Draw, ROWS, SIZES};
use crate::frame::prelude::*;

pub(super) const EXPERIMENT: Experiment = Experiment {
    id: "rademacher-gap",
    title: "Complexity bounds the gap",
    source: "Shalev-Shwartz and Ben-David, 26.2 to 26.5",
    summary: "Twice the complexity of a class's losses bounds the mean of its largest gap between \
        true and training risk. A term for chance makes that hold for one sample, and bounds how \
        far empirical risk minimisation (ERM) falls short of the best in the class.",
    protocol: "The class is all labellings of 25,000 equally likely points, each of label 1 with \
        chance 0.7, and m = 100,000. ERM takes each point's majority. Complexities are exact.",
    checks: &[
        "symmetrization",
        "erm-markov",
        "rademacher-expected",
        "rademacher-empirical",
        "rademacher-erm",
    ],
    measure,
};

const M: u64 = ROWS as u64;
const CONTROL: &str = "An eighth of the complexity";

fn values(draws: &[Draw], value: fn(&Draw) -> f64) -> Vec<f64> {
    draws.iter().map(value).collect()
}

fn measure(run: &Run) -> Result<Findings> {
    let (draws, mean) = (memo::draws(run, ROWS)?, memo::mean_rademacher(ROWS)?);
    let means = |share: f64| -> Result<Comparison> {
        let limit = bounds::symmetrization(share * mean)?;
        let test = |value| judge::mean_at_most(&values(&draws, value), limit);
        Ok(test(|draw| draw.largest_gap).and(test(|draw| draw.gap)).and(test(|draw| draw.excess)))
    };
    // Each `case` is given a draw, and the share of the complexity to use.
    let rate = |id, statement, delta, case: &dyn Fn(&Draw, f64) -> Result<Case>| {
        let test = |share| anyhow::Ok(judge::rate(&each(&draws, |draw| case(draw, share))?, delta));
        anyhow::Ok(Check::new(id, statement, test(1.0)?).control(CONTROL, test(0.125)?))
    };
    let statement = "E sup(L − L̂) ≤ 2·E Rad, as are ERM's mean gap and excess";
    Ok(Findings::new()
        .check(Check::new("symmetrization", statement, means(1.0)?).control(CONTROL, means(0.125)?))
        .check(rate(
            "erm-markov",
            "ERM's excess ≤ 2·E Rad/δ, at δ = ½",
            0.5,
            &|draw, share| Ok((draw.excess, bounds::erm_markov(share * mean, 0.5)?)),
        )?)
        .check(rate(
            "rademacher-expected",
            "sup(L − L̂) ≤ 2·E Rad + √(2·ln(2/δ)/m)",
            DELTA,
            &|draw, share| {
                Ok((draw.largest_gap, bounds::rademacher_expected(share * mean, 1.0, M, DELTA)?))
            },
        )?)
        .check(rate(
            "rademacher-empirical",
            "sup(L − L̂) ≤ 2·Rad(S) + 4√(2·ln(4/δ)/m)",
            DELTA,
            &|draw, share| {
                let limit = bounds::rademacher_empirical(share * draw.rademacher, 1.0, M, DELTA)?;
                Ok((draw.largest_gap, limit))
            },
        )?)
        .check(rate(
            "rademacher-erm",
            "ERM's excess ≤ 2·Rad(S) + 5√(2·ln(8/δ)/m)",
            DELTA,
            &|draw, share| {
                Ok((draw.excess, bounds::rademacher_erm(share * draw.rademacher, 1.0, M, DELTA)?))
            },
        )?)
        .plot(growth(run)?)
        .note(memo::audit(run)?))
}

fn growth(run: &Run) -> Result<Plot> {
    let sweep = each(SIZES, |rows| memo::draws(run, rows))?;
    let curve =
        |value| Vec::from_iter(sweep.iter().map(|draws| judge::mean(&values(draws, value))));
    let expected = each(SIZES, |rows| Ok(bounds::symmetrization(memo::mean_rademacher(rows)?)?))?;
    let empirical = each(curve(|draw| draw.rademacher).into_iter().zip(SIZES), |(value, rows)| {
        Ok(bounds::rademacher_empirical(value, 1.0, rows as u64, DELTA)?)
    })?;
    Ok(growth_plot("Means over draws", "risk")
        .line("largest gap", SIZES, curve(|draw| draw.largest_gap))
        .line("ERM's gap", SIZES, curve(|draw| draw.gap))
        .line("ERM's excess", SIZES, curve(|draw| draw.excess))
        .dashed("symmetrization", SIZES, expected)
        .dashed("rademacher-empirical", SIZES, empirical))
}
