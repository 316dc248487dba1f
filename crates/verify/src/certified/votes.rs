use learnable_certify::Voting;
use learnable_ensemble::Forest;

use super::trials::{Trials, case, tumours};
use crate::fixtures::{on_a_line, two_classes};
use crate::frame::prelude::*;

pub(super) const EXPERIMENT: Experiment = Experiment {
    id: "forest-votes",
    title: "Certificates from a forest's out-of-bag rows",
    source: "Masegosa, Lorenzen, Igel and Seldin 2020; Wu and the same 2021",
    summary: "A wrong vote has at least half of its weight on wrong trees. So its error is bounded \
        by how often one tree errs, or two err together, which out-of-bag rows measure.",
    protocol: "Files of 300 rows are drawn with replacement from the 569 tumours, so that true \
        errors are exact. A forest has 10 trees on half-size bags, and optimised weights. The \
        control scores all 1,500 rows of a forest on coin labels, whose true error is ½.",
    checks: &["vote-first-order", "vote-tandem", "vote-cantelli", "vote-weights"],
    measure,
};

const TREES: usize = 10;
const COINS: usize = 1500;

/// The three bounds for equal weights, if in-bag rows are scored too.
fn in_bag_bounds(context: &Context) -> Result<[f64; 3]> {
    let mut random = context.named_child("coins").random();
    let labels = (0..COINS).map(|_| random.random_range(0..2)).collect();
    let file = two_classes(on_a_line((0..COINS).map(|row| row as f64))?, labels)?;
    let mut wrong_shares = vec![0.0; COINS];
    for tree in Forest::new().n_estimators(TREES).fit_with(&file, context)?.trees() {
        for (row, label) in tree.predict(file.features())?.into_iter().enumerate() {
            wrong_shares[row] += f64::from(label != file.targets()[row]) / TREES as f64;
        }
    }
    let squares: Vec<_> = wrong_shares.iter().map(|share| share * share).collect();
    let (gibbs, tandem, n) = (judge::mean(&wrong_shares), judge::mean(&squares), COINS as u64);
    Ok([
        bounds::vote_first_order(gibbs, 0.0, n, DELTA)?,
        bounds::vote_tandem(tandem, 0.0, n, DELTA)?,
        bounds::vote_cantelli(gibbs, tandem, 0.0, n, n, 0.0, DELTA)?,
    ])
}

/// Whether `factor` times the trade-off λ gives the least t/(1 − λ/2) + c/(λ(1 − λ/2)).
fn trade_off(factor: f64) -> Result<Comparison> {
    let cases =
        each([(0.01, 0.0, 100), (0.05, 1.0, 1000), (0.2, 3.0, 10_000)], |(tandem, kl, n)| {
            let price = (2.0 * kl + (2.0 * f64::sqrt(n as f64) / DELTA).ln()) / n as f64;
            let relaxed = |lambda: f64| (tandem + price / lambda) / (1.0 - lambda / 2.0);
            let least =
                (1..20_000).map(|step| relaxed(f64::from(step) / 1e4)).fold(f64::MAX, f64::min);
            Ok((relaxed(factor * bounds::vote_weights(tandem, kl, n, DELTA)?), least))
        })?;
    Ok(judge::at_most(&cases))
}

fn measure(run: &Run) -> Result<Findings> {
    let (all, forest) = (tumours()?, Forest::new().n_estimators(TREES).max_samples(0.5));
    let trials = Trials { run, population: &all, rows: 300 };
    let in_bag = run.draws("coin labels", run.rate_draws(), in_bag_bounds)?;
    let mut findings = Findings::new();
    for (place, method) in
        [Voting::first_order(), Voting::tandem(), Voting::cantelli()].iter().enumerate()
    {
        let valid = trials.in_both_orders(|file, context| {
            case(method.certify_with(&forest, file, context)?, &all)
        })?;
        let void: Vec<_> = in_bag.iter().map(|bounds| (0.5, bounds[place])).collect();
        let check =
            Check::new(EXPERIMENT.checks[place], "The weighted vote has L ≤ its bound", valid);
        findings =
            findings.check(check.control("Scoring in-bag rows too", judge::rate(&void, DELTA)));
    }
    let statement = "No λ of a fine grid gives a lower relaxed tandem bound";
    Ok(findings.check(
        Check::new("vote-weights", statement, trade_off(1.0)?)
            .control("Half that λ", trade_off(0.5)?),
    ))
}
