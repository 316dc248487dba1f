use learnable_linear::{Logistic, Loss};

use crate::fixtures::geometry::{self, gaussian_vector, norm};
use crate::frame::prelude::*;

pub(super) const EXPERIMENT: Experiment = Experiment {
    id: "losses",
    title: "Stand-ins for the 0-1 loss",
    source: "Shalev-Shwartz and Ben-David, chapters 9 and 15",
    summary: "The logistic loss is convex in w, and is minus the logarithm of the probability that \
        logistic regression gives to the label. The hinge and ramp losses lie above the 0-1 loss, \
        and move by at most ‖x‖ for a unit step of w.",
    protocol: "Random rows x, each with two random weight vectors. The formulas are also held \
        against the probabilities of a fitted model, and the losses that the learners minimise.",
    checks: &["sigmoid", "logistic-loss", "hinge-loss", "ramp-loss"],
    measure,
};

type Formula = fn(f64) -> bounds::Result<f64>;

/// A row's margins under two weight vectors, and ‖x‖ times the distance between those.
struct Step {
    from: f64,
    to: f64,
    reach: f64,
}

fn zero_one(margin: f64) -> bounds::Result<f64> {
    Ok(f64::from(margin <= 0.0))
}

fn measure(run: &Run) -> Result<Findings> {
    let steps = run.draws("steps", 10 * run.rate_draws(), |context| {
        let mut random = context.random();
        let [x, v, w] = [(); 3].map(|()| gaussian_vector(2, &mut random));
        Ok(Step { from: x.dot(&v), to: x.dot(&w), reach: norm(x.view()) * norm((v - w).view()) })
    })?;
    let cases = |case: &dyn Fn(&Step) -> bounds::Result<Case>| each(&steps, |step| Ok(case(step)?));
    let chords = |loss: Formula| {
        cases(&|step| {
            Ok((loss(step.from.midpoint(step.to))?, loss(step.from)?.midpoint(loss(step.to)?)))
        })
    };
    let moves =
        |loss: Formula| cases(&|step| Ok(((loss(step.from)? - loss(step.to)?).abs(), step.reach)));
    let pairs =
        |low: Formula, high: Formula| cases(&|step| Ok((low(step.from)?, high(step.from)?)));

    let logistic = judge::at_most(&chords(bounds::logistic_loss)?)
        .and(judge::equal(&pairs(|z| Ok(Loss::Logistic.value(z)), bounds::logistic_loss)?))
        .and(judge::equal(&pairs(|z| Ok(-bounds::sigmoid(z)?.ln()), bounds::logistic_loss)?));
    let (hinge_moves, ramp_moves) = (moves(bounds::hinge_loss)?, moves(bounds::ramp_loss)?);
    let hinge = judge::at_most(&hinge_moves)
        .and(judge::equal(&pairs(|z| Ok(Loss::Hinge.value(z)), bounds::hinge_loss)?));
    let ramp = judge::at_most(&ramp_moves)
        .and(judge::at_most(&pairs(zero_one, bounds::ramp_loss)?))
        .and(judge::at_most(&pairs(bounds::ramp_loss, bounds::hinge_loss)?));
    Ok(Findings::new()
        .check(sigmoid(run)?)
        .check(
            Check::new(
                "logistic-loss",
                "The loss at a midpoint is at most the ends' mean",
                logistic,
            )
            .control("The same of the 0-1 loss", judge::at_most(&chords(zero_one)?)),
        )
        .check(
            Check::new("hinge-loss", "The hinge loss is ‖x‖-Lipschitz in w", hinge)
                .control("‖x‖/2", judge::at_most(&judge::scaled(&hinge_moves, 0.5))),
        )
        .check(
            Check::new("ramp-loss", "So is the ramp loss, and 0-1 ≤ ramp ≤ hinge", ramp)
                .control("‖x‖/2", judge::at_most(&judge::scaled(&ramp_moves, 0.5))),
        ))
}

fn sigmoid(run: &Run) -> Result<Check> {
    let sample = geometry::overlapping(100, &run.context)?;
    let model = Logistic::new().fit(&sample)?;
    let scores = model.decision_values(sample.features())?;
    let probabilities = model.probabilities(sample.features())?;
    let test = |scale: f64| -> Result<Comparison> {
        let pairs = probabilities.column(1).into_iter().zip(&scores);
        Ok(judge::equal(&each(pairs, |(&p, &z)| Ok((p, bounds::sigmoid(scale * z)?)))?))
    };
    let statement = "Logistic regression's probability is the sigmoid of its score";
    Ok(Check::new("sigmoid", statement, test(1.0)?).control("Of twice its score", test(2.0)?))
}
