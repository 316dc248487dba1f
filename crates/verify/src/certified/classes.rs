use learnable_certify::{Certificate, Conformal, Design, HoldOut, Outputs, Questions, Segments};

use super::trials::all_hold;
use crate::frame::prelude::*;

pub(super) const EXPERIMENT: Experiment = Experiment {
    id: "classes",
    title: "Bounds for each class and segment",
    source: "Clopper and Pearson 1934; McNemar 1947; Vovk 2012",
    summary: "The entries of a table share δ, so that the whole table is true in all files but a \
        share δ. A draw counts as false if any one entry is.",
    protocol: "Another program's outputs for 800 rows are certified. It gets each of 8 equally \
        likely classes right with chance 0.8, and otherwise names any other. In 16 segments its \
        error rises from 0.1 to 0.4. Against a constant, it differs only on rows whose class is a \
        toss of a coin. For sets, the true label of the c-th class scores from 0 to c below the best.",
    checks: &["hit-rate-lower", "segment-upper", "certify-beats-constant", "conformal-class"],
    measure,
};

const ROWS: usize = 800;
const CLASSES: usize = 8;
const SEGMENTS: usize = 16;
const RECALL: f64 = 0.8;

/// `rows` are pairs of a true and a predicted label.
fn certify(
    rows: impl Iterator<Item = (usize, usize)>,
    questions: &Questions,
    delta: f64,
    context: &Context,
) -> Result<Certificate> {
    let (truth, predicted): (Vec<_>, Vec<_>) = rows.unzip();
    let outputs = Outputs { truth: &truth, predicted: &predicted, strengths: None };
    Ok(HoldOut::new().delta(delta).certify_outputs(
        outputs,
        Design::default(),
        questions,
        context,
    )?)
}

fn recall_and_precision(run: &Run) -> Result<Check> {
    let test = |delta| {
        all_hold(run, |context| {
            let mut random = context.random();
            let row = |_| {
                let (truth, step) =
                    (random.random_range(0..CLASSES), random.random_range(1..CLASSES));
                (truth, if random.random_bool(RECALL) { truth } else { (truth + step) % CLASSES })
            };
            let certificate = certify((0..ROWS).map(row), &Questions::new(), delta, context)?;
            let classes = certificate.table().per_class.iter();
            let limits =
                classes.flat_map(|class| class.precision.into_iter().chain([class.recall]));
            Ok(limits.map(|limit| (1.0 - RECALL, 1.0 - limit)).collect())
        })
    };
    let statement = "No class's recall or precision is below its bound";
    Ok(Check::new("hit-rate-lower", statement, test(DELTA)?)
        .control("Each entry gets all of δ", test(DELTA * (2 * CLASSES) as f64)?))
}

fn segments(run: &Run) -> Result<Check> {
    let error = |segment: usize| 0.1 + 0.02 * segment as f64;
    let test = |delta, limit: fn(&Certificate, usize) -> f64| {
        all_hold(run, |context| {
            let mut random = context.random();
            let places = Vec::from_iter((0..ROWS).map(|_| random.random_range(0..SEGMENTS)));
            let questions = Questions::new().by(Segments {
                column: "region".into(),
                names: (0..SEGMENTS).map(|place| Some(place.to_string())).collect(),
                of_row: places.iter().copied().map(Some).collect(),
            });
            let rows = places.iter().map(|&place| (random.random_bool(error(place)).into(), 0));
            let certificate = certify(rows, &questions, delta, context)?;
            Ok((0..SEGMENTS).map(|place| (error(place), limit(&certificate, place))).collect())
        })
    };
    let own = |certificate: &Certificate, place: usize| certificate.table().segments[place].bound;
    Ok(Check::new("segment-upper", "No segment's error is above its bound", test(DELTA, own)?)
        .control("Each segment gets all of δ", test(DELTA * SEGMENTS as f64, own)?)
        .control("The headline, taken for each segment", test(DELTA, |it, _| it.bound())?))
}

fn constant(run: &Run) -> Result<Check> {
    let claims = run.draws("constant", run.rate_draws(), |context| {
        let mut random = context.random();
        let row = |_| match random.random_bool(0.3) {
            true => (random.random_range(0..2), 1),
            false => (0, 0),
        };
        let rows = Vec::from_iter((0..ROWS).map(row));
        let certificate = certify(rows.iter().copied(), &Questions::new(), DELTA, context)?;
        let ones = rows.iter().filter(|(truth, _)| *truth == 1).count();
        let is_proven = certificate.table().beats_constant == Some(true);
        Ok([is_proven, certificate.evidence().mistakes < Some(ones)])
    })?;
    let test = |kind: usize| {
        let cases = claims.iter().map(|claims| (f64::from(claims[kind]), 0.0));
        judge::rate(&Vec::from_iter(cases), DELTA)
    };
    let statement = "A model that is no better than a constant is not said to be";
    Ok(Check::new("certify-beats-constant", statement, test(0))
        .control("Fewer mistakes, taken as proof", test(1)))
}

fn sets(run: &Run) -> Result<Check> {
    let width = |class: usize| (class + 1) as f64;
    let missed = |class, reach: f64| (1.0 - reach / width(class)).max(0.0);
    let calibrate = |context: &Context| {
        let (mut random, mut scores) = (context.random(), Array2::zeros((ROWS, CLASSES)));
        let truth = Vec::from_iter((0..ROWS).map(|_| random.random_range(0..CLASSES)));
        for (row, &class) in truth.iter().enumerate() {
            scores[(row, class)] = -random.random_range(0.0..width(class));
        }
        let (design, questions) = (Design::default(), Questions::new());
        Conformal::new().calibrate_sets(&truth, scores.view(), design, &questions, context)
    };
    let test = |is_own: bool| {
        all_hold(run, |context| {
            let found = calibrate(context)?;
            let classes = found.certificate.table().per_class.iter();
            let reach =
                |label: usize| if is_own { found.class_reaches[label] } else { found.reach };
            Ok(Vec::from_iter(
                classes.map(|class| (missed(class.label, reach(class.label)), 1.0 - class.recall)),
            ))
        })
    };
    Ok(Check::new("conformal-class", "No class is missed more often than its bound", test(true)?)
        .control("One reach for all classes", test(false)?))
}

fn measure(run: &Run) -> Result<Findings> {
    let checks = [recall_and_precision(run)?, segments(run)?, constant(run)?, sets(run)?];
    Ok(checks.into_iter().fold(Findings::new(), Findings::check))
}
