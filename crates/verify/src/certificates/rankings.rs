use learnable_bounds::Binomial;

use crate::frame::prelude::*;

pub(super) const EXPERIMENT: Experiment = Experiment {
    id: "rankings",
    title: "Rankings and thresholds",
    source: "Hoeffding 1963; Tong, Feng and Li 2018",
    summary: "The share of rightly ranked pairs varies no more than a mean over as many rows as \
        the smaller class has. A threshold at one of a class's own scores errs on a share of that \
        class whose law is known.",
    protocol: "For the AUC, 180 negative rows score uniformly from 0 to 1. Each of 20 positive \
        rows scores above them all with chance 0.8, and otherwise below, which varies the most. \
        For thresholds, the share that is wrong is Beta(k + 1, n − k) under any continuous score, \
        so its tail is exact.",
    checks: &["auc-lower", "threshold-mistakes", "threshold-samples"],
    measure,
};

const AUC: f64 = 0.8;
const POSITIVES: u64 = 20;
const NEGATIVES: u64 = 180;
const ALPHAS: [f64; 4] = [0.01, 0.05, 0.1, 0.3];

/// The chance that the limit for the share of rightly ranked pairs lies above the true AUC.
fn auc_test(limit: impl Fn(f64) -> bounds::Result<f64>) -> Result<Comparison> {
    let law = Binomial::new(POSITIVES, AUC)?;
    let chances = each(0..=POSITIVES, |above| {
        Ok(law.exactly(above) * f64::from(limit(above as f64 / POSITIVES as f64)? > AUC))
    })?;
    Ok(judge::at_most(&[(chances.iter().sum(), DELTA)]))
}

fn auc() -> Result<Check> {
    let with = |positives, negatives| {
        auc_test(|share| bounds::auc_lower(share, positives, negatives, DELTA))
    };
    let (statement, pairs) = ("The AUC is below the limit with chance ≤ δ", POSITIVES * NEGATIVES);
    Ok(Check::new("auc-lower", statement, with(POSITIVES, NEGATIVES)?)
        .control("The larger class's size", with(NEGATIVES, NEGATIVES)?)
        .control("Every pair is taken as independent", with(pairs, pairs)?))
}

/// A threshold that gets k of n rows wrong errs on more than α if at most k lie in the worst share α.
fn mistakes_test(extra: u64) -> Result<Comparison> {
    let settings = [300, 1000, 20_000].map(|n| ALPHAS.map(|alpha| (n, alpha)));
    Ok(judge::at_most(&each(settings.concat(), |(n, alpha)| {
        let k = bounds::threshold_mistakes(n, alpha, DELTA)? + extra;
        Ok((Binomial::new(n, alpha)?.at_most(k), DELTA))
    })?))
}

fn samples_test(short: u64) -> Result<Comparison> {
    Ok(judge::at_most(&each(ALPHAS, |alpha| {
        let n = bounds::threshold_samples(alpha, DELTA)? - short;
        Ok((Binomial::new(n, alpha)?.at_most(0), DELTA))
    })?))
}

fn measure(_: &Run) -> Result<Findings> {
    let mistakes = "The threshold errs on more than α of the class with chance ≤ δ";
    let samples = "With that many rows, so does the threshold that gets all of them right";
    Ok(Findings::new()
        .check(auc()?)
        .check(
            Check::new("threshold-mistakes", mistakes, mistakes_test(0)?)
                .control("k + 1 for k", mistakes_test(1)?),
        )
        .check(
            Check::new("threshold-samples", samples, samples_test(0)?)
                .control("One row fewer", samples_test(1)?),
        ))
}
