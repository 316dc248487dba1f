use learnable_certify::{
    Certificate, Design, HoldOut, Outputs, Questions, Rate, Requirement, Rule,
};

use crate::frame::prelude::*;

pub(super) const EXPERIMENT: Experiment = Experiment {
    id: "requirements",
    title: "Thresholds that guarantee a rate",
    source: "Tong, Feng and Li 2018; Angelopoulos, Bates, Candès, Jordan and Lei 2021",
    summary: "The scored rows choose the threshold, and yet it keeps the required rate in all files \
        but a share δ. So does the bound on the error of the model behind that threshold.",
    protocol: "Each of 1,000 rows has a uniform score, which is its chance of being positive, so \
        every rate is known at every threshold. A fifth of the rows that count may miss. For \
        abstention there is also a model that errs on just over a fifth, however sure it is: any \
        threshold for it is false.",
    checks: &["certify-recall", "certify-false-alarms", "certify-precision", "learn-then-test"],
    measure,
};

const ROWS: usize = 1000;
const ALPHA: f64 = 0.2;
/// The error of the model whose confidence means nothing.
const FLAT_ERROR: f64 = 0.2001;

struct Scored {
    truth: Vec<usize>,
    strengths: Array2<f64>,
}

impl Scored {
    /// `chance` gives that of being positive at a score.
    fn draw(chance: fn(f64) -> f64, context: &Context) -> Self {
        let mut random = context.random();
        let scores = Vec::from_iter((0..ROWS).map(|_| random.random::<f64>()));
        let truth = scores.iter().map(|&score| random.random_bool(chance(score)).into()).collect();
        let strengths = Vec::from_iter(scores.iter().map(|&score| [1.0 - score, score])).into();
        Self { truth, strengths }
    }

    fn certify(&self, rate: Rate, context: &Context) -> learnable_core::Result<Certificate> {
        let predicted = Vec::from_iter(self.strengths.column(1).map(|&it| usize::from(it > 0.5)));
        let strengths = Some(self.strengths.view());
        let outputs = Outputs { truth: &self.truth, predicted: &predicted, strengths };
        let level = if rate.is_gain() { 1.0 - ALPHA } else { ALPHA };
        let questions = Questions::new().positive(1).require(Requirement { rate, level });
        HoldOut::new().certify_outputs(outputs, Design::default(), &questions, context)
    }

    /// Those of 100 thresholds that `passes`, given how many rows miss and how many count.
    fn passing(&self, rate: Rate, passes: fn(u64, u64) -> bool) -> impl Iterator<Item = f64> {
        let class = (rate != Rate::Error).then_some(1);
        (0..100).map(|step| f64::from(step) / 100.0).filter(move |&threshold| {
            let answers = Rule { class, threshold }.decide(self.strengths.view());
            let misses =
                answers.iter().zip(&self.truth).filter_map(|(&a, &t)| rate.miss(class, t, a));
            let (missed, all) = misses.fold((0, 0), |(k, n), miss| (k + u64::from(miss), n + 1));
            passes(missed, all)
        })
    }
}

/// The share of the rows that count which miss, if a score is the chance of being positive.
fn true_miss(rate: Rate, threshold: f64) -> f64 {
    match rate {
        Rate::Recall => threshold.powi(2),
        Rate::FalseAlarms => (1.0 - threshold).powi(2),
        Rate::Precision => (1.0 - threshold) / 2.0,
        Rate::Error => (1.0 - threshold.max(0.5)) / 2.0,
    }
}

fn true_error(rate: Rate, threshold: f64) -> f64 {
    match rate {
        Rate::Error => true_miss(rate, threshold),
        _ => true_miss(Rate::Recall, threshold).midpoint(true_miss(Rate::FalseAlarms, threshold)),
    }
}

/// The tests of the certificate, and of the boldest threshold at which the scored rows keep the rate.
fn calibrated(run: &Run, rate: Rate) -> Result<[Comparison; 2]> {
    let draws = run.draws(rate.name(), run.rate_draws(), |context| {
        let scored = Scored::draw(|score| score, context);
        let Ok(certificate) = scored.certify(rate, context) else { return Ok(None) };
        let threshold = certificate.required().map_or(f64::NAN, |required| required.threshold);
        let kept = scored.passing(rate, |missed, all| missed as f64 <= ALPHA * all as f64);
        Ok(Some([
            (true_miss(rate, threshold), ALPHA),
            (true_error(rate, threshold), certificate.bound()),
            (kept.map(|threshold| true_miss(rate, threshold)).fold(0.0, f64::max), ALPHA),
        ]))
    })?;
    let draws = Vec::from_iter(draws.into_iter().flatten());
    let refused = run.rate_draws() - draws.len();
    ensure!(20 * refused <= run.rate_draws(), "{refused} files got no threshold");
    let [required, headline, observed] =
        [0, 1, 2].map(|at| judge::rate(&Vec::from_iter(draws.iter().map(|it| it[at])), DELTA));
    Ok([required.and(headline), observed])
}

/// The same for the model whose confidence means nothing, and for testing each threshold alone.
fn flat(run: &Run) -> Result<[Comparison; 2]> {
    let draws = run.draws("flat", run.rate_draws(), |context| {
        let chance = |score| if score > 0.5 { 1.0 - FLAT_ERROR } else { FLAT_ERROR };
        let scored = Scored::draw(chance, context);
        let passes = |k, n| bounds::learn_then_test(k, n, ALPHA).is_ok_and(|p| p <= DELTA);
        let is_certified = scored.certify(Rate::Error, context).is_ok();
        let is_found = scored.passing(Rate::Error, passes).next().is_some();
        Ok([is_certified, is_found].map(|has_one| (f64::from(has_one) * FLAT_ERROR, ALPHA)))
    })?;
    Ok([0, 1].map(|at| judge::rate(&Vec::from_iter(draws.iter().map(|it| it[at])), DELTA)))
}

fn measure(run: &Run) -> Result<Findings> {
    let check = |id, [valid, observed]: [Comparison; 2]| {
        Check::new(id, "The threshold keeps the rate, and L ≤ the bound", valid)
            .control("The boldest threshold at which the scored rows keep it", observed)
    };
    let ([valid, observed], [refused, alone]) = (calibrated(run, Rate::Error)?, flat(run)?);
    Ok(Findings::new()
        .check(check("certify-recall", calibrated(run, Rate::Recall)?))
        .check(check("certify-false-alarms", calibrated(run, Rate::FalseAlarms)?))
        .check(check("certify-precision", calibrated(run, Rate::Precision)?))
        .check(
            check("learn-then-test", [valid.and(refused), observed])
                .control("Each threshold is tested alone, with all of δ", alone),
        ))
}
