use crate::fixtures::memo::{self, POINTS, ROWS, SIZES};
use crate::frame::prelude::*;

pub(super) const EXPERIMENT: Experiment = Experiment {
    id: "vc-gap",
    title: "The VC confidence term",
    source: "Vapnik 1995, as quoted by Burges 1998",
    summary: "No member of a class of VC dimension h has a true error that exceeds its training \
        error by more than a term in h/m. The term reaches 1, and so says nothing, near h/m = 0.37.",
    protocol: "The class is all labellings of 25,000 equally likely points, each of label 1 with \
        chance 0.7, and m = 100,000. The largest gap in the whole class is measured.",
    checks: &["vc-confidence", "vc-crossing"],
    measure,
};

fn largest_gaps(run: &Run, rows: usize) -> Result<Vec<f64>> {
    Ok(memo::draws(run, rows)?.iter().map(|draw| draw.largest_gap).collect())
}

/// The term at the crossing, which is no whole number, with logarithms to this base.
fn crossing_test(base: f64) -> Result<Comparison> {
    let cases = each([100, 10_000, 1_000_000], |rows| {
        let (ratio, m) = (bounds::vc_crossing(rows, DELTA)?, rows as f64);
        Ok(((ratio * ((2.0 / ratio).log(base) + 1.0) - (DELTA / 4.0).log(base) / m).sqrt(), 1.0))
    })?;
    Ok(judge::equal(&cases))
}

fn measure(run: &Run) -> Result<Findings> {
    let term =
        |h: usize, rows: usize| anyhow::Ok(bounds::vc_confidence(h as u64, rows as u64, DELTA)?);
    let gaps = largest_gaps(run, ROWS)?;
    let test = |h| anyhow::Ok(judge::rate(&judge::against(&gaps, term(h, ROWS)?), DELTA));

    let h = (bounds::vc_crossing(10_000, DELTA)? * 1e4) as usize;
    let either_side = judge::at_most(&[(term(h, 10_000)?, 1.0), (1.0, term(h + 1, 10_000)?)]);
    let crossing = crossing_test(std::f64::consts::E)?.and(either_side);
    let percentiles = each(SIZES, |rows| Ok(judge::percentile_95(&largest_gaps(run, rows)?)))?;
    let plot = growth_plot("The largest gap in the class", "L − L̂")
        .line("95th percentile", SIZES, percentiles)
        .dashed("vc-confidence", SIZES, each(SIZES, |rows| term(POINTS, rows))?);
    Ok(Findings::new()
        .check(
            Check::new("vc-confidence", "L − L̂ ≤ √((h(ln(2m/h) + 1) − ln(δ/4))/m)", test(POINTS)?)
                .control("h = 1", test(1)?),
        )
        .check(
            Check::new("vc-crossing", "At that h/m the term is 1", crossing)
                .control("With logarithms to base 2", crossing_test(2.0)?),
        )
        .plot(plot)
        .note(memo::audit(run)?))
}
