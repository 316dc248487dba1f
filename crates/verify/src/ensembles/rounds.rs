use learnable_ensemble::AdaBoost;
use learnable_tree::{Tree, TreeClassifier};

use crate::fixtures::population::Population;
use crate::frame::prelude::*;

pub(super) const EXPERIMENT: Experiment = Experiment {
    id: "adaboost",
    title: "AdaBoost, round by round",
    source: "Freund and Schapire, 1997; Shalev-Shwartz and Ben-David, 10.2",
    summary: "Each round gives its voter the weight that makes that voter useless under the next \
        distribution, which is Hedge's update with the rows as strategies. The training error is then \
        at most a product that shrinks with every voter's edge over guessing.",
    protocol: "AdaBoost runs 100 rounds of stumps on 500 small digits, 0 to 4 against 5 to 9. Each \
        stump keeps the row weights that it was given, and every figure is worked out again from those.",
    checks: &[
        "adaboost-weight",
        "adaboost-half",
        "hedge-update",
        "adaboost-product",
        "adaboost-edges",
        "adaboost-train",
    ],
    measure,
};

const ROUNDS: usize = 100;

struct Recording;

struct Recorded {
    stump: TreeClassifier,
    weights: Array1<f64>,
}

impl Learner<usize> for Recording {
    type Model = Recorded;

    fn fit_with(
        &self,
        sample: &Sample<usize>,
        context: &Context,
    ) -> learnable_core::Result<Recorded> {
        let weights = (0..sample.n_rows()).map(|row| sample.weight(row)).collect();
        Ok(Recorded { stump: Tree::stump().fit_with(sample, context)?, weights })
    }

    fn uses_weights(&self) -> bool {
        true
    }
}

impl Classifier for Recorded {
    fn n_classes(&self) -> usize {
        self.stump.n_classes()
    }

    fn predict(&self, features: &Features) -> learnable_core::Result<Vec<usize>> {
        self.stump.predict(features)
    }
}

struct Step {
    weights: Array1<f64>,
    /// y·h for each row.
    agreement: Array1<f64>,
    /// The theory's w, which is half the library's vote.
    vote: f64,
    training_error: f64,
}

impl Step {
    fn error_under(&self, weights: &Array1<f64>) -> f64 {
        (1.0 - self.agreement.dot(weights) / weights.sum()) / 2.0
    }

    fn error(&self) -> f64 {
        self.error_under(&self.weights)
    }
}

fn steps(run: &Run) -> Result<Vec<Step>> {
    let population = Population::digits()?;
    let sample = population.0.select(&population.draw(500, &run.context))?;
    let model =
        AdaBoost::new(Recording).n_estimators(ROUNDS).fit_with(&sample, &run.context.child(0))?;
    each(model.vote().members().iter().zip(model.rounds()), |(member, round)| {
        let labels = member.predict(sample.features())?;
        let agreement =
            labels.iter().zip(sample.targets()).map(|(h, y)| if h == y { 1.0 } else { -1.0 });
        Ok(Step {
            weights: member.weights.clone(),
            agreement: agreement.collect(),
            vote: round.weight / 2.0,
            training_error: round.training_error,
        })
    })
}

/// Each row's next weight against Hedge's, where `loss` gives a row's loss from its y·h.
fn hedged(steps: &[Step], loss: fn(f64) -> f64) -> Result<Comparison> {
    let cases = each(steps.array_windows(), |[step, next]| {
        let beta = step.error() / (1.0 - step.error());
        let rows = step.weights.iter().zip(&step.agreement);
        let updated =
            each(rows, |(&weight, &agrees)| Ok(bounds::hedge_update(weight, beta, loss(agrees))?))?;
        let scale = next.weights.sum() / updated.iter().sum::<f64>();
        Ok(Vec::from_iter(
            next.weights.iter().zip(updated).map(|(&found, stated)| (found, scale * stated)),
        ))
    })?;
    Ok(judge::equal(&cases.concat()))
}

fn measure(run: &Run) -> Result<Findings> {
    let steps = steps(run)?;
    let errors = Vec::from_iter(steps.iter().map(Step::error));
    let votes = each(&steps, |step| Ok((step.vote, bounds::adaboost_weight(step.error())?)))?;
    let halves = Vec::from_iter(
        steps.array_windows().map(|[step, next]| (step.error_under(&next.weights), 0.5)),
    );
    let overshot = Vec::from_iter(steps.iter().map(|step| {
        (step.error_under(&(&step.weights * (-2.0 * step.vote * &step.agreement).exp())), 0.5)
    }));

    let mut margins = Array1::zeros(steps[0].weights.len());
    let losses = Vec::from_iter(steps.iter().map(|step| {
        margins.scaled_add(step.vote, &step.agreement);
        (-&margins).exp().sum() / margins.len() as f64
    }));
    let rounds = Vec::from_iter(1..=steps.len());
    let products = each(&rounds, |&t| Ok(bounds::adaboost_product(&errors[..t])?))?;
    let edges = each(&rounds, |&t| Ok(bounds::adaboost_edges(&errors[..t])?))?;
    let uniform = each(&rounds, |&t| {
        Ok(bounds::adaboost_train(0.5 - errors[..t].iter().copied().fold(0.0, f64::max), t as u64)?)
    })?;

    let training = Vec::from_iter(steps.iter().map(|step| step.training_error));
    let paired = |measured: &[f64], limits: &[f64], power: i32| {
        Vec::from_iter(
            measured.iter().zip(limits).map(|(&found, limit)| (found, limit.powi(power))),
        )
    };
    let product = |power| {
        judge::at_most(&paired(&training, &products, power))
            .and(judge::equal(&paired(&losses, &products, power)))
    };
    let above_loss = |id, statement, limits: &[f64]| {
        let test = |power| judge::at_most(&paired(&losses, limits, power));
        Check::new(id, statement, test(1)).control("With 4 in the exponent", test(2))
    };
    Ok(Findings::new()
        .check(
            Check::new("adaboost-weight", "w = ½ln(1/ε − 1)", judge::equal(&votes))
                .control("Without the ½", judge::equal(&judge::scaled(&votes, 2.0))),
        )
        .check(
            Check::new(
                "adaboost-half",
                "After reweighting, the last voter errs on ½",
                judge::equal(&halves),
            )
            .control("Reweighting by exp(−2w·y·h)", judge::equal(&overshot)),
        )
        .check(
            Check::new(
                "hedge-update",
                "The weights follow w·β^loss, with a loss for being right",
                hedged(&steps, |agrees| agrees.max(0.0))?,
            )
            .control("With 1 − loss", hedged(&steps, |agrees| 1.0 - agrees.max(0.0))?),
        )
        .check(
            Check::new("adaboost-product", "L̂ ≤ mean e^(−yf) = Π 2√(ε(1 − ε))", product(1))
                .control("Without the root", product(2)),
        )
        .check(above_loss("adaboost-edges", "mean e^(−yf) ≤ exp(−2Σ(½ − ε)²)", &edges))
        .check(above_loss("adaboost-train", "mean e^(−yf) ≤ exp(−2γ²T)", &uniform))
        .plot(
            Plot::new("The chain of bounds", "round", "training error")
                .line("measured", &rounds, training)
                .dashed("adaboost-product", &rounds, products)
                .dashed("adaboost-edges", &rounds, edges)
                .dashed("adaboost-train", &rounds, uniform),
        ))
}
