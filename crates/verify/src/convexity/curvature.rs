use learnable_linear::{Loss, Rlm};

use crate::fixtures::flat;
use crate::fixtures::geometry::{self, gaussian_vector, norm};
use crate::frame::prelude::*;

pub(super) const EXPERIMENT: Experiment = Experiment {
    id: "curvature",
    title: "Convexity, strong convexity and smoothness",
    source: "Shalev-Shwartz and Ben-David, 12.6, 12.11 and 13.5",
    summary: "A convex loss has a convex mean. With λ‖w‖² added, the objective rises at least \
        quadratically from its minimum. A smooth loss that is never negative has a small gradient \
        wherever it is small.",
    protocol: "Hinge, logistic and squared losses, at random w, on overlapping Gaussian clouds and \
        on rows that are all x = 1. The minimum is the one that the library's learner finds.",
    checks: &["erm-convex", "strong-convexity", "self-bounded"],
    measure,
};

const LOSSES: [Loss; 3] = [Loss::Hinge, Loss::Logistic, Loss::Squared];
const LAMBDA: f64 = 1.0;

/// The mean loss of `w` on rows that are multiplied by their labels.
fn risk(rows: &Array2<f64>, w: &Array1<f64>, loss: impl Fn(f64) -> f64) -> f64 {
    judge::mean(&rows.dot(w).mapv(loss).to_vec())
}

fn measure(run: &Run) -> Result<Findings> {
    let clouds = geometry::overlapping(60, &run.context)?;
    let (rows, mut random) = (geometry::signed_rows(&clouds)?, run.context.child(0).random());
    let points = Vec::from_iter((0..run.rate_draws()).map(|_| gaussian_vector(5, &mut random)));
    let chords = |loss: &dyn Fn(f64) -> f64| -> Vec<Case> {
        let at = |w: &Array1<f64>| risk(&rows, w, loss);
        let chord =
            |w: &[Array1<f64>]| (at(&((&w[0] + &w[1]) / 2.0)), at(&w[0]).midpoint(at(&w[1])));
        points.windows(2).map(chord).collect()
    };
    let convex = LOSSES.map(|loss| chords(&|margin| loss.value(margin))).concat();

    let mut rises = Vec::new();
    for sample in [clouds, flat::sample(20, 13)?] {
        for loss in LOSSES {
            rises.extend(rises_from_minimum(&sample, loss, run)?);
        }
    }

    let mut gradients = Vec::new();
    for (loss, curvature) in
        [(Loss::Squared, 1.0), (Loss::Logistic, 0.25), (Loss::SquaredHinge, 2.0)]
    {
        for (row, w) in rows.outer_iter().zip(&points) {
            let (margin, length) = (row.dot(w), norm(row));
            let limit = bounds::self_bounded(curvature * length * length, loss.value(margin))?;
            gradients.push(((loss.derivative(margin) * length).powi(2), limit));
        }
    }
    let zero_one = judge::at_most(&chords(&|margin| f64::from(margin <= 0.0)));
    Ok(Findings::new()
        .check(
            Check::new(
                "erm-convex",
                "L̂ at a midpoint is at most the ends' mean",
                judge::at_most(&convex),
            )
            .control("The same of the 0-1 loss", zero_one),
        )
        .check(
            Check::new(
                "strong-convexity",
                "The objective rises by ≥ λ·distance²",
                judge::at_least(&rises),
            )
            .control("2λ", judge::at_least(&judge::scaled(&rises, 2.0))),
        )
        .check(
            Check::new("self-bounded", "‖∇ℓ‖² ≤ 2βℓ", judge::at_most(&gradients))
                .control("βℓ", judge::at_most(&judge::scaled(&gradients, 0.5))),
        ))
}

fn rises_from_minimum(sample: &Sample<usize>, loss: Loss, run: &Run) -> Result<Vec<Case>> {
    let rows = geometry::signed_rows(sample)?;
    let best = Rlm::new().loss(loss).lambda(LAMBDA).fit(sample)?.weights().row(0).to_owned();
    let objective =
        |w: &Array1<f64>| risk(&rows, w, |margin| loss.value(margin)) + LAMBDA * w.dot(w);
    run.draws("steps", run.mean_draws(), |context| {
        let step = 0.3 * gaussian_vector(best.len(), &mut context.random());
        let rise = objective(&(&best + &step)) - objective(&best);
        Ok((rise, bounds::strong_convexity(LAMBDA, norm(step.view()))?))
    })
}
