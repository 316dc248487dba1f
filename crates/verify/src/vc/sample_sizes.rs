use crate::fixtures::basis::Basis;
use crate::frame::prelude::*;

pub(super) const EXPERIMENT: Experiment = Experiment {
    id: "sample-sizes",
    title: "How many rows a consistent learner needs",
    source: "Blumer, Ehrenfeucht, Haussler and Warmuth 1989",
    summary: "Any learner that fits its rows within a class of VC dimension d reaches error ε after \
        about (d/ε)·log(1/ε) rows. None can be sure to with fewer than about (1/ε)·ln(1/δ).",
    protocol: "y·x is one of 50 unit axes, and the hard-margin SVM errs on those that it has not \
        seen; ε = 0.1. For the lower bound, a point of mass ε must stay unseen with chance above δ \
        at the largest sample below the bound, for ε from 0.001 to 0.4.",
    checks: &["blumer-upper", "blumer-lower"],
    measure,
};

const AXES: usize = 50;
const EPS: f64 = 0.1;

fn unseen_test(factor: f64) -> Result<Comparison> {
    let cases = each([0.001, 0.01, EPS, 0.4], |eps| {
        let rows = (factor * bounds::blumer_lower(2, eps, DELTA)?).ceil() as u64 - 1;
        Ok((bounds::Binomial::new(rows, eps)?.exactly(0), DELTA))
    })?;
    Ok(judge::at_least(&cases))
}

fn measure(run: &Run) -> Result<Findings> {
    let errors = |rows| Basis { axes: AXES, rows }.hard_svm_errors(run);
    let test = |rows| anyhow::Ok(judge::rate(&judge::against(&errors(rows)?, EPS), DELTA));
    let rows = bounds::blumer_upper(AXES as u64, EPS, DELTA)? as usize;

    let sizes = [10, 20, 40, 70, 100, 150, 200, 300];
    let percentiles = each(sizes, |rows| Ok(judge::percentile_95(&errors(rows)?)))?;
    let targets = [0.4, 0.2, EPS, 0.05, 0.02];
    let enough = each(targets, |eps| Ok(bounds::blumer_upper(AXES as u64, eps, DELTA)?))?;
    let too_few = each(targets, |eps| Ok(bounds::blumer_lower(AXES as u64, eps, DELTA)?))?;
    let first = sizes.iter().zip(&percentiles).find(|&(_, &error)| error <= EPS);
    let needed = first.map_or(f64::NAN, |(&rows, _)| rows as f64);
    let statement = format!("With {rows} rows, L ≤ ε; the slack is in rows, as {needed} suffice");
    let plot = growth_plot("Fifty axes", "error")
        .line("95th percentile", sizes, percentiles)
        .dashed("blumer-upper", enough, targets)
        .dashed("blumer-lower", too_few, targets);
    Ok(Findings::new()
        .check(
            Check::new("blumer-upper", statement, test(rows)?.slack(rows as f64 / needed))
                .control("ln(1/δ)/ε rows", test((-DELTA.ln() / EPS).ceil() as usize)?),
        )
        .check(
            Check::new("blumer-lower", "The point stays unseen with chance ≥ δ", unseen_test(1.0)?)
                .control("Twice as many rows", unseen_test(2.0)?),
        )
        .plot(plot)
        .note(Basis { axes: AXES, rows }.audit(run)?))
}
