use learnable_certify::Conformal;
use learnable_linear::Ridge;
use rand_distr::StandardNormal;

use super::trials::Trials;
use crate::fixtures::on_a_line;
use crate::frame::prelude::*;

pub(super) const EXPERIMENT: Experiment = Experiment {
    id: "spread",
    title: "Intervals that widen with a row's difficulty",
    source: "Papadopoulos, Gammerman and Vovk 2008; Vovk 2012",
    summary: "A spread that is fitted to the training rows alone leaves the certificate as it is. \
        No theorem says that the hardest rows are then covered, so that is only measured.",
    protocol: "The population is 5,000 prices, exp(x + 0.6·z) for normal x and z, in the order of \
        x. Files of 600 rows are drawn with replacement, and the learner is ridge regression on x. \
        α is 0.1.",
    checks: &["certify-spread", "certify-hard-rows"],
    measure,
};

const POPULATION: usize = 5000;
const ALPHA: f64 = 0.1;

fn prices(context: &Context) -> Result<Sample<f64>> {
    let mut random = context.random();
    let mut normal = || random.sample::<f64, _>(StandardNormal);
    let mut sizes = Vec::from_iter((0..POPULATION).map(|_| normal()));
    sizes.sort_by(f64::total_cmp);
    let prices = sizes.iter().map(|size| (size + 0.6 * normal()).exp()).collect();
    Ok(Sample::new(on_a_line(sizes)?, prices)?)
}

fn measure(run: &Run) -> Result<Findings> {
    let population = &prices(&run.context.named_child("prices"))?;
    let trials = Trials { run, population, rows: 600 };
    // Each draw gives the true miss rate and its bound, and then the rate in the top tenth.
    let draws = |method: Conformal, count| -> Result<(Vec<Case>, Vec<f64>)> {
        let draws = run.draws("files", count, |context| {
            let certified =
                method.intervals(&Ridge::new(), &trials.file(false, context)?, context)?;
            let ends = certified.model().predict(population.features())?;
            let miss = |(&(low, high), price): (&Case, _)| f64::from(!(low..=high).contains(price));
            let misses = Vec::from_iter(ends.iter().zip(population.targets()).map(miss));
            let top = judge::mean(&misses[9 * POPULATION / 10..]);
            Ok(((judge::mean(&misses), certified.certificate().bound()), top))
        })?;
        Ok(draws.into_iter().unzip())
    };
    let method = Conformal::new().alpha(ALPHA);
    let (cases, top) = draws(method.clone(), run.rate_draws())?;
    let (_, even_top) = draws(method.overall(true), run.mean_draws())?;
    let nominal = Vec::from_iter(cases.iter().map(|&(missed, _)| (missed, ALPHA)));
    let (valid, hard) = (
        "The true miss rate is at most the bound",
        "In the top tenth of the predictions, the mean miss rate is at most 2α",
    );
    Ok(Findings::new()
        .check(
            Check::new("certify-spread", valid, judge::rate(&cases, DELTA))
                .control("α, taken as the bound", judge::rate(&nominal, DELTA)),
        )
        .check(
            Check::new("certify-hard-rows", hard, judge::mean_at_most(&top, 2.0 * ALPHA))
                .control("Intervals of one width", judge::mean_at_most(&even_top, 2.0 * ALPHA)),
        ))
}
