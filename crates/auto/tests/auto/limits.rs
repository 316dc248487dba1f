//! Threads, budgets and observers.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use learnable_auto::{Auto, Fate, Member};
use learnable_core::prelude::*;

use crate::{curved, entry, measured, rmse};

#[test]
fn the_seed_fixes_the_result_at_any_number_of_threads() {
    let sample = measured(150, 1, curved);
    let fitted = |context: Context| {
        let model = Auto::new().fit_with(&sample, &context).unwrap();
        (model.predict(sample.features()).unwrap(), model.leaderboard().clone())
    };
    let one = fitted(Context::new().threads(1));
    assert_eq!(one, fitted(Context::new().threads(3)));
    assert_ne!(one, fitted(Context::new().seed(1)));
}

#[test]
fn a_budget_that_is_spent_at_once_still_gives_a_model_and_says_so() {
    let plane = |row: &[f64]| row[0] + row[1];
    let model = Auto::new().budget(1e-9).fit(&measured(5000, 2, plane)).unwrap();
    assert!(rmse(&model, &measured(1000, 3, plane)) < 0.11);
    assert_eq!(entry(model.leaderboard(), "boosting").fate, Fate::OutOfTime);
    assert!(model.summary().warning.unwrap().contains("only 600 of the rows"));
}

#[test]
fn an_ample_budget_changes_nothing() {
    let (sample, auto) =
        (measured(150, 4, curved), Auto::new().members([Member::Boosting, Member::Kernel]));
    let predicted = |auto: Auto| auto.fit(&sample).unwrap().predict(sample.features()).unwrap();
    assert_eq!(predicted(auto.clone().budget(1e9)), predicted(auto));
}

#[test]
fn an_observer_stops_it_with_or_without_a_budget() {
    for budget in [None, Some(1e9)] {
        let context = Context::new().observer(|progress| match progress.task {
            "epochs" => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        });
        let auto = Auto::new().members([Member::Network]).budget(budget);
        assert!(matches!(auto.fit_with(&measured(50, 5, curved), &context), Err(Error::Stopped)));
    }
}

#[test]
fn the_later_fits_of_a_certificate_hold_no_contest() {
    let contests = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&contests);
    let context = Context::new().observer(move |progress| {
        counter.fetch_add(
            usize::from((progress.task, progress.done) == ("models", 0)),
            Ordering::Relaxed,
        );
    });
    let auto = Auto::new().members([Member::Linear]).choosing_once();
    auto.fit_with(&measured(100, 6, |row| row[0]), &context).unwrap();
    let later = auto.fit_with(&measured(100, 7, |row| -row[0]), &context).unwrap();
    assert_eq!(contests.load(Ordering::Relaxed), 1);
    assert!(rmse(&later, &measured(500, 8, |row| -row[0])) < 0.11);
}

#[test]
fn a_later_fit_that_is_tested_owes_the_first_no_choice() {
    let auto = Auto::new().members([Member::Linear, Member::Kernel]).choosing_once();
    let auto = auto.testing_later_fits(true);
    let first = auto.fit(&measured(150, 6, |row| row[0])).unwrap();
    let later = auto.fit(&measured(150, 7, |row| 5.0 * row[0] * row[0])).unwrap();
    assert_eq!(first.leaderboard().chosen()[0], "linear");
    assert_eq!(later.leaderboard().chosen()[0], "kernel");
}

#[test]
fn the_few_rows_of_a_spent_budget_rule_out_no_class() {
    let rows = measured(20_000, 2, |row| row[0]);
    let sample =
        rows.with_targets((0..20_000).map(|row| usize::from(row == 777)).collect()).unwrap();
    let model = Auto::new().budget(1e-9).fit(&sample).unwrap();
    assert!(model.probabilities(sample.features()).unwrap()[(777, 1)] > 0.0);
}

#[test]
fn half_a_million_rows_are_boosted_only_once() {
    let with_step = |n_rows, seed| {
        let noisy = measured(n_rows, seed, |row| f64::from(row[0] > 0.0));
        let side = |(row, _): (usize, usize)| noisy.features().cells().row(row).get(0).signum();
        noisy.with_features(Array2::from_shape_fn((n_rows, 1), side)).unwrap()
    };
    let is_final = Arc::new(AtomicUsize::new(0));
    let context = Context::new().observer(move |progress| match progress.task {
        "models" => is_final.store(progress.done as usize, Ordering::Relaxed),
        task => assert_eq!(is_final.load(Ordering::Relaxed), 0, "{task} after the contest"),
    });
    let auto = Auto::new().members([Member::Boosting]);
    let model = auto.fit_with(&with_step(500_000, 9), &context).unwrap();
    assert_eq!((model.leaderboard().folds, model.leaderboard().held_out_rows), (1, 48_000));
    assert!(rmse(&model, &with_step(2000, 10)) < 0.104);
}
