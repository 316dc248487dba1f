use learnable_core::Random;
use rand_distr::Beta;

use crate::frame::prelude::*;

pub(super) const EXPERIMENT: Experiment = Experiment {
    id: "betting",
    title: "The mean of a bounded loss",
    source: "Waudby-Smith and Ramdas 2024",
    summary: "Bets on each loss being below m are at best fair if the mean is m or more, so they \
        rarely make a fortune. The least m at which they do is a bound that adapts to the variance.",
    protocol: "Samples have 200 losses: Beta(2, 8), or a coin of chance 0.02 or 0.3. For the \
        weighted mean, a fifth of the rows weigh 1 and err with chance 0.4, and the others weigh \
        0.1 and err with chance 0.05.",
    checks: &["betting-upper", "weighted-betting-upper"],
    measure,
};

const ROWS: usize = 200;
/// The share, the weight and the error of the heavy rows, and of the light ones.
const KINDS: [(f64, f64, f64); 2] = [(0.2, 1.0, 0.4), (0.8, 0.1, 0.05)];

/// Samples of losses, and their true mean.
type Law = (Vec<Vec<f64>>, f64);

fn law(run: &Run, name: &str, mean: f64, loss: impl Fn(&mut Random) -> f64 + Sync) -> Result<Law> {
    let samples = run.draws(name, 2 * run.rate_draws(), |context| {
        let mut random = context.random();
        Ok((0..ROWS).map(|_| loss(&mut random)).collect())
    })?;
    Ok((samples, mean))
}

fn test(
    (samples, mean): &Law,
    limit: impl Fn(&[f64]) -> bounds::Result<f64>,
) -> Result<Comparison> {
    Ok(judge::rate(&each(samples, |losses| Ok((*mean, limit(losses)?)))?, DELTA))
}

fn plain(run: &Run) -> Result<Check> {
    let beta = Beta::new(2.0, 8.0)?;
    let smooth = law(run, "beta", 0.2, |random| random.sample(beta))?;
    let coin = |name, chance| law(run, name, chance, |random| random.random_bool(chance).into());
    let (rare, common) = (coin("rare", 0.02)?, coin("common", 0.3)?);
    let betting = |losses: &[f64]| bounds::betting_upper(losses, DELTA);
    let sorted = |losses: &[f64]| {
        let mut losses = losses.to_vec();
        losses.sort_by(f64::total_cmp);
        betting(&losses)
    };
    let repeated = |x: &[f64]| betting(&Vec::from_iter(x.iter().flat_map(|&loss| [loss; 4])));
    let valid = test(&common, betting)?.and(test(&rare, betting)?).and(test(&smooth, betting)?);
    Ok(Check::new("betting-upper", "The true mean is at most B(x,δ)", valid)
        .control("The losses are sorted", test(&common, sorted)?)
        .control("Each loss counts four times", test(&common, repeated)?))
}

fn weighted(run: &Run) -> Result<Check> {
    let total: f64 = KINDS.iter().map(|(share, weight, _)| share * weight).sum();
    let lost: f64 = KINDS.iter().map(|(share, weight, error)| share * weight * error).sum();
    let cases = run.draws("weighted", 2 * run.rate_draws(), |context| {
        let mut random = context.random();
        let row = |_| {
            let (_, weight, error) = KINDS[usize::from(random.random_bool(KINDS[1].0))];
            (f64::from(random.random_bool(error)), weight)
        };
        let (losses, weights): (Vec<_>, Vec<_>) = (0..ROWS).map(row).unzip();
        Ok((
            (lost / total, bounds::weighted_betting_upper(&losses, &weights, DELTA)?),
            (lost / total, bounds::betting_upper(&losses, DELTA)?),
        ))
    })?;
    let (valid, unweighted): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
    let statement = "E(wx)/E(w) is at most the bound";
    Ok(Check::new("weighted-betting-upper", statement, judge::rate(&valid, DELTA))
        .control("The weights are ignored", judge::rate(&unweighted, DELTA)))
}

fn measure(run: &Run) -> Result<Findings> {
    Ok(Findings::new().check(plain(run)?).check(weighted(run)?))
}
