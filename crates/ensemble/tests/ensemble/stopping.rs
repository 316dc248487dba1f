//! What the observer hears, and what is left when it stops a fit.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use approx::assert_relative_eq;
use learnable_core::prelude::*;
use learnable_data::bundled::{wdbc, wine};
use learnable_ensemble::{AdaBoost, Bagging, Ending, Forest, GradientBoosting, Tree};

/// Stops once `count` members are finished.
fn stop_after(count: u64) -> Context {
    Context::new().observer(move |progress| match progress.task {
        "boosting" | "fitting members" if progress.done >= count => ControlFlow::Break(()),
        _ => ControlFlow::Continue(()),
    })
}

fn keeps_its_first_members<L>(with_members: impl Fn(usize) -> L, count: fn(&L::Model) -> usize)
where
    L: Resume<usize, Model: Fitted + Probabilities + PartialEq>,
{
    let (wine, learner) = (wine().sample(), with_members(40));
    let stopped = learner.fit_with(&wine, &stop_after(5).threads(1)).unwrap();
    assert_eq!(count(&stopped), 5);
    let summary = stopped.summary();
    assert!(!summary.converged && summary.shortfall().unwrap().contains("stopped"));

    let chances = |model: &L::Model| model.probabilities(wine.features()).unwrap();
    assert_eq!(chances(&stopped), chances(&with_members(5).fit(&wine).unwrap()));
    let whole = learner.fit(&wine).unwrap();
    assert!(learner.resume(&stopped, &wine).unwrap() == whole);
    assert!(learner.fit_with(&wine, &stop_after(40)).unwrap() == whole);

    for strict in [stop_after(5).keep_finished(false), stop_after(5).child(0)] {
        assert!(matches!(learner.fit_with(&wine, &strict), Err(Error::Stopped)));
    }
}

#[test]
fn a_stopped_ensemble_keeps_its_first_members_and_can_be_finished() {
    keeps_its_first_members(|n| GradientBoosting::new().n_estimators(n), |it| it.n_rounds());
    keeps_its_first_members(|n| AdaBoost::default().n_estimators(n), |it| it.rounds().len());
    keeps_its_first_members(|n| Forest::new().n_estimators(n), |it| it.trees().len());
    keeps_its_first_members(|n| Bagging::new(Tree::new()).n_estimators(n), |it| it.bags().len());
}

#[test]
fn a_forest_that_is_stopped_on_many_threads_is_the_start_of_the_whole() {
    let (tumours, forest) = (wdbc().sample(), Forest::new().oob_score(true));
    let stopped = forest.fit_with(&tumours, &stop_after(5).threads(4)).unwrap();
    // While one tree is slow, the other threads may finish any number.
    let count = stopped.trees().len();
    assert!(count >= 5 && stopped.was_stopped() == (count < 100));
    let start = forest.n_estimators(count).fit(&tumours).unwrap();
    assert!(stopped.trees() == start.trees() && stopped.oob_error() == start.oob_error());
}

#[test]
fn a_stop_within_a_member_keeps_those_before_it() {
    let stop_in_tree = |number: usize| {
        let begun = Mutex::new(0);
        Context::new().threads(1).observer(move |progress| {
            let mut begun = begun.lock().unwrap();
            *begun += usize::from(progress.task == "growing a tree" && progress.done == 0);
            if *begun > number { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })
    };
    let wine = wine().sample();
    let boosted = AdaBoost::default().fit_with(&wine, &stop_in_tree(3)).unwrap();
    assert_eq!((boosted.rounds().len(), boosted.ending()), (3, Ending::Stopped));
    assert_eq!(Forest::new().fit_with(&wine, &stop_in_tree(3)).unwrap().trees().len(), 3);
    assert!(matches!(AdaBoost::default().fit_with(&wine, &stop_in_tree(0)), Err(Error::Stopped)));
    assert!(matches!(Forest::new().fit_with(&wine, &stop_in_tree(0)), Err(Error::Stopped)));
    let part = Forest::new().part(0..9, 0);
    assert!(matches!(part.fit_with(&wine, &stop_in_tree(3)), Err(Error::Stopped)));
}

fn with_losses<M>(fit: impl FnOnce(&Context) -> Result<M>) -> (M, Vec<f64>) {
    let losses = Arc::new(Mutex::new(Vec::new()));
    let heard = Arc::clone(&losses);
    let model = fit(&Context::new().observer(move |it| heard.lock().unwrap().extend(it.loss)));
    let losses = losses.lock().unwrap().clone();
    (model.unwrap(), losses)
}

#[test]
fn progress_carries_the_loss() {
    let boosting = GradientBoosting::new().n_estimators(8);
    let (model, losses) = with_losses(|context| boosting.fit_with(&wine().sample(), context));
    assert_eq!(losses, model.training_losses()[1..]);

    // Among K classes a row's exponential loss is exp(Σα/K − Σα of the members that are right).
    for sample in [wdbc().sample(), wine().sample()] {
        let (model, losses) = with_losses(|context| AdaBoost::default().fit_with(&sample, context));
        let (shares, k) = (model.scores(sample.features()).unwrap(), sample.n_classes() as f64);
        let total: f64 = model.vote().weights().iter().sum();
        let each = sample.targets().iter().enumerate();
        let sum: f64 = each.map(|(row, &y)| (total * (1.0 / k - shares[(row, y)])).exp()).sum();
        assert_relative_eq!(losses[49], sum / sample.n_rows() as f64, max_relative = 1e-9);
        assert!(losses.is_sorted_by(|a, b| a >= b));
    }
}
