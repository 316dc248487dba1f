use std::f64::consts::{FRAC_PI_2, TAU};

use learnable_certify::HoldOut;
use learnable_linear::Lda;
use learnable_selection::loss;

use super::voiding::copies_ruled_out;
use crate::fixtures::two_classes;
use crate::frame::prelude::*;

pub(super) const EXPERIMENT: Experiment = Experiment {
    id: "drift",
    title: "Certificates on rows in time",
    source: "Langford 2005",
    summary: "No rows of one period prove anything of the next, and a change may be too small or \
        too late to see. A plain one must have the bound withheld, and rows that stay as they are \
        must keep theirs.",
    protocol: "A file has 3,000 dated points of a circle, whose class is their side of a diameter, \
        but for 10% of noise. Over the file, that diameter turns by a right angle or stands still. \
        The learner is LDA, and its true error is that at the file's end. A withheld bound is 1.",
    checks: &["certify-drift", "certify-steady"],
    measure,
};

const ROWS: usize = 3000;
const NOISE: f64 = 0.1;

fn side(angle: f64, turn: f64) -> usize {
    usize::from((angle - turn).cos() > 0.0)
}

fn circle(angles: &[f64], labels: Vec<usize>) -> Result<Sample<usize>> {
    let points = Vec::from_iter(angles.iter().map(|angle| [angle.cos(), angle.sin()]));
    two_classes(Array2::from(points), labels)
}

/// The tests of the bound, and of its being given.
fn tests(run: &Run, turn: f64, is_dated: bool) -> Result<[Comparison; 2]> {
    let times = Vec::from_iter((0..ROWS).map(|row| row as f64 / ROWS as f64));
    let even = Vec::from_iter(times.iter().map(|share| share * TAU));
    let last = circle(&even, even.iter().map(|&angle| side(angle, turn)).collect())?;
    let draws = run.draws("files", run.rate_draws(), |context| {
        let mut random = context.random();
        let angles = Vec::from_iter((0..ROWS).map(|_| random.random_range(0.0..TAU)));
        let label =
            |(&angle, time)| side(angle, turn * time) ^ usize::from(random.random_bool(NOISE));
        let file = circle(&angles, angles.iter().zip(&times).map(label).collect())?;
        let file = if is_dated { file.with_times(times.clone())? } else { file };
        // The points are independent, and a search for copies would take most of the time.
        let certified =
            HoldOut::new().certify_asking(&Lda::new(), &file, &copies_ruled_out(), context)?;
        let (decider, certificate) = certified.into_parts();
        let error = NOISE + (1.0 - 2.0 * NOISE) * loss::error_rate(&decider.into_model(), &last)?;
        Ok(((error, certificate.bound()), (f64::from(certificate.withheld().is_some()), 0.0)))
    })?;
    let (bounded, withheld): (Vec<_>, Vec<_>) = draws.into_iter().unzip();
    Ok([judge::rate(&bounded, DELTA), judge::rate(&withheld, DELTA)])
}

fn measure(run: &Run) -> Result<Findings> {
    let [turning, kept_turning] = tests(run, FRAC_PI_2, true)?;
    let [undated, _] = tests(run, FRAC_PI_2, false)?;
    let [steady, kept] = tests(run, 0.0, true)?;
    let statement = "Rows that do not change keep a true bound";
    Ok(Findings::new()
        .check(
            Check::new("certify-drift", "At the end of a turning file, L ≤ the bound", turning)
                .control("The times are not given", undated),
        )
        .check(
            Check::new("certify-steady", statement, steady.and(kept))
                .control("So do rows that turn", kept_turning),
        ))
}
