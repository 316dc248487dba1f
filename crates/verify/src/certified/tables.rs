use learnable_certify::{Certified, HoldOut, Voting};
use learnable_ensemble::{AdaBoost, Bagging, Forest, GradientBoosting, Tree};
use learnable_selection::loss;

use super::trials::Trials;
use crate::fixtures::shops::{shops, with_own_levels, with_unknown_as_gaps};
use crate::frame::prelude::*;

pub(super) const EXPERIMENT: Experiment = Experiment {
    id: "tables",
    title: "Certificates on categories, rare levels and gaps",
    source: "Langford 2005; Masegosa, Lorenzen, Igel and Seldin 2020",
    summary: "A certificate is about new rows only if the model treats them as it treats held-out \
        ones. A level that only held-out rows have is in the file's schema, and a new one is not.",
    protocol: "The population is 3,000 visits with a shop and a number, both with gaps. A blank \
        shop means fraud, but for 2% of noise, and half of the visits are to a shop of their own. A \
        file has 300 rows, drawn with replacement so that true errors are exact, and lists only \
        the shops that it has. Ensembles have 5 members.",
    checks: &[
        "table-tree",
        "table-forest",
        "table-bagging",
        "table-adaboost",
        "table-gradient-boosting",
        "table-vote",
    ],
    measure,
};

const MEMBERS: usize = 5;

fn check<M: Classifier>(
    id: &'static str,
    trials: Trials<'_, usize>,
    certify: impl Fn(&Sample<usize>, &Context) -> learnable_core::Result<Certified<M>> + Sync,
) -> Result<Check> {
    let cases = trials.run.draws(id, trials.run.rate_draws(), |context| {
        let file = with_own_levels(&trials.file(false, context)?)?;
        let certified = certify(&file, context)?;
        let case = |rows| -> Result<Case> {
            Ok((loss::error_rate(&certified, rows)?, certified.certificate().bound()))
        };
        Ok((case(trials.population)?, case(&with_unknown_as_gaps(trials.population, &file)?)?))
    })?;
    let (valid, void): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
    Ok(Check::new(id, "The model has L ≤ its bound", judge::rate(&valid, DELTA))
        .control("A shop that the file lacks is taken for a gap", judge::rate(&void, DELTA)))
}

fn held_out<L: Learner<usize, Model: Classifier>>(
    id: &'static str,
    trials: Trials<'_, usize>,
    learner: &L,
) -> Result<Check> {
    check(id, trials, |file, context| HoldOut::new().certify_with(learner, file, context))
}

fn measure(run: &Run) -> Result<Findings> {
    let population = shops(3000, &run.context.named_child("shops"))?;
    let trials = Trials { run, population: &population, rows: 300 };
    let forest = Forest::new().n_estimators(MEMBERS).max_features(1.0).max_samples(0.5);
    let boosting = GradientBoosting::new().n_estimators(MEMBERS).learning_rate(0.5);
    let checks = [
        held_out("table-tree", trials, &Tree::new())?,
        held_out("table-forest", trials, &forest)?,
        held_out("table-bagging", trials, &Bagging::new(Tree::new()).n_estimators(MEMBERS))?,
        held_out("table-adaboost", trials, &AdaBoost::default().n_estimators(MEMBERS))?,
        held_out("table-gradient-boosting", trials, &boosting.min_samples_leaf(5))?,
        check("table-vote", trials, |file, context| {
            Voting::first_order().certify_with(&forest, file, context)
        })?,
    ];
    Ok(checks.into_iter().fold(Findings::new(), Findings::check))
}
