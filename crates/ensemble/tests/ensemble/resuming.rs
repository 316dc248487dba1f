//! Going on from a fitted model, and fitting a forest in parts.

use std::fmt::Debug;

use approx::assert_relative_eq;
use learnable_core::metrics::error_rate;
use learnable_core::prelude::*;
use learnable_core::{Column, Schema};
use learnable_data::bundled::{diabetes, wdbc, wine};
use learnable_ensemble::{
    AdaBoost, Bagging, Ending, Forest, ForestClassifier, ForestPart, ForestRegressor,
    GradientBoosting, Tree,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::tables::{as_numbers, sample, visits};
use crate::{Unweighted, column, halves};

fn shops() -> Sample<usize> {
    sample(&visits(400, 0), 0)
}

fn reloaded<V: Serialize + DeserializeOwned>(value: &V) -> V {
    serde_json::from_str(&serde_json::to_string(value).unwrap()).unwrap()
}

fn two_steps_equal_one<T, L>(with_members: impl Fn(usize) -> L, sample: &Sample<T>)
where
    L: Resume<T, Model: Debug + PartialEq + Serialize + DeserializeOwned>,
{
    let context = Context::new().seed(3);
    let begun = reloaded(&with_members(4).fit_with(sample, &context).unwrap());
    let whole = with_members(11).fit_with(sample, &context).unwrap();
    assert!(begun != whole);
    assert!(with_members(11).resume_with(&begun, sample, &context).unwrap() == whole);
}

#[test]
fn four_members_and_seven_more_are_eleven_at_once() {
    let forest = |n| Forest::new().n_estimators(n).oob_score(true).max_depth(3);
    let bagging = |n| Bagging::new(Tree::new().max_depth(3)).n_estimators(n).oob_score(true);
    let boosting = |n| GradientBoosting::new().n_estimators(n);
    for labelled in [shops(), wine().sample(), wdbc().sample()] {
        two_steps_equal_one(forest, &labelled);
        two_steps_equal_one(bagging, &labelled);
        two_steps_equal_one(boosting, &labelled);
        two_steps_equal_one(|n| boosting(n).early_stopping(true), &labelled);
        two_steps_equal_one(|n| AdaBoost::new(Tree::stump()).n_estimators(n), &labelled);
        let resampled = |n| AdaBoost::new(Unweighted(Tree::stump())).n_estimators(n);
        two_steps_equal_one(resampled, &labelled);
    }
    for numbered in [as_numbers(&shops()), diabetes().sample()] {
        two_steps_equal_one(forest, &numbered);
        two_steps_equal_one(bagging, &numbered);
        two_steps_equal_one(boosting, &numbered);
        two_steps_equal_one(|n| boosting(n).early_stopping(true), &numbered);
    }
}

#[test]
fn the_same_rows_are_known_again_under_another_numbering_of_levels() {
    let forest = Forest::new().oob_score(true).n_estimators(10);
    let begun = forest.clone().n_estimators(5).fit(&shops()).unwrap();
    let resumed = forest.resume(&begun, &sample(&visits(400, 0), 1)).unwrap();
    assert!(resumed.oob_error().is_some() && resumed == forest.fit(&shops()).unwrap());
}

#[test]
fn other_rows_leave_no_out_of_bag_figure() {
    let rows = wdbc().sample();
    // Two rows of one class change places, so only the features tell the samples apart.
    assert_eq!(rows.targets()[0], rows.targets()[1]);
    let swapped = rows.select(&Vec::from_iter([1, 0].into_iter().chain(2..rows.n_rows()))).unwrap();

    let forest = |n| Forest::new().n_estimators(n).oob_score(true);
    let begun = forest(5).fit(&rows).unwrap();
    let resumed = forest(8).resume(&begun, &swapped).unwrap();
    assert_eq!((&resumed.trees()[..5], resumed.trees().len()), (begun.trees(), 8));
    assert_eq!(resumed.oob_error(), None);
    assert!(resumed.permutation_importances(&swapped, &Context::new()).is_err());
    assert_eq!(forest(5).resume(&begun, &swapped).unwrap().oob_error(), None);
    for either in [&rows, &swapped] {
        assert_eq!(forest(9).resume(&reloaded(&resumed), either).unwrap().oob_error(), None);
    }

    let bagging = |n| Bagging::new(Tree::new()).n_estimators(n).oob_score(true);
    let resumed = bagging(8).resume(&bagging(5).fit(&rows).unwrap(), &swapped).unwrap();
    assert_eq!(resumed.oob_error(), None);
    assert_eq!(bagging(9).resume(&resumed, &rows).unwrap().oob_error(), None);
}

#[test]
fn adaboost_on_other_rows_states_their_errors_and_bounds() {
    let (first, second) = halves(&wdbc().sample());
    let begun = AdaBoost::default().n_estimators(10).fit(&first).unwrap();
    let resumed = AdaBoost::default().n_estimators(40).resume(&begun, &second).unwrap();
    assert_eq!(resumed.vote().weights()[..10], *begun.vote().weights());
    let before = error_rate(second.targets(), &begun.predict(second.features()).unwrap()).unwrap();
    assert_relative_eq!(resumed.rounds()[9].training_error, before, max_relative = 1e-12);
    assert!(resumed.rounds().iter().all(|round| round.training_error <= round.bound));
    assert!(resumed.rounds()[39].training_error < before);
}

#[test]
fn a_perfect_member_replaces_no_model_of_other_rows() {
    let line = |labels: [usize; 4]| Sample::new(column([0.0, 1.0, 2.0, 3.0]), labels.into());
    let (band, step) = (line([0, 1, 1, 0]).unwrap(), line([0, 0, 1, 1]).unwrap());
    let begun = AdaBoost::default().n_estimators(3).fit(&band).unwrap();
    let error = AdaBoost::default().resume(&begun, &step).unwrap_err();
    assert!(error.to_string().contains("would replace"), "{error}");

    let perfect = AdaBoost::default().fit(&step).unwrap();
    assert_eq!(perfect.ending(), Ending::Perfect);
    assert_eq!(AdaBoost::default().resume(&perfect, &step).unwrap(), perfect);
}

#[test]
fn boosting_on_other_rows_states_their_losses_and_holds_none_out() {
    let (first, second) = halves(&diabetes().sample());
    let boosting = |n| GradientBoosting::new().n_estimators(n);
    let begun = boosting(5).early_stopping(true).fit(&first).unwrap();
    let resumed = boosting(20).resume(&begun, &second).unwrap();
    let loss = |model: &dyn Regressor| {
        let errors = model.predict(second.features()).unwrap().into_iter().zip(second.targets());
        errors.map(|(f, y)| (f - y).powi(2) / 2.0).sum::<f64>() / second.n_rows() as f64
    };
    let losses = resumed.training_losses();
    assert_relative_eq!(losses[begun.n_rounds()], loss(&begun), max_relative = 1e-12);
    assert_relative_eq!(losses[20], loss(&resumed), max_relative = 1e-12);
    assert!(loss(&resumed) < loss(&begun) && resumed.validation_losses().is_empty());

    let watched = boosting(20).early_stopping(true);
    let other_split = watched.resume_with(&begun, &first, &Context::new().seed(1));
    for refused in [other_split, watched.resume(&boosting(5).fit(&first).unwrap(), &first)] {
        assert!(refused.unwrap_err().to_string().contains("may have seen"));
    }
}

fn refuses_what_does_not_suit<L: Resume<usize>>(with_members: impl Fn(usize) -> L) {
    let table = |names: &[&str]| {
        let cell = |(row, at): (usize, usize)| ((row * (at + 2)) % 7) as f64;
        let schema = Schema::new(names.iter().copied().map(Column::numeric).collect()).unwrap();
        let features = Features::table(Array2::from_shape_fn((30, names.len()), cell), schema);
        Sample::new(features.unwrap(), Vec::from_iter((0..30).map(|row| row % 3 / 2))).unwrap()
    };
    let begun = with_members(3).fit(&table(&["a", "b"])).unwrap();
    for (count, sample, words) in [
        (5, table(&["a", "c"]), "needs `b`"),
        (5, table(&["a", "b", "c"]), "just the columns"),
        (5, table(&["b", "a"]), "same order"),
        (5, table(&["a", "b"]).with_n_classes(3).unwrap(), "2 classes, but the sample has 3"),
        (2, table(&["a", "b"]), "`n_estimators` is 2, but must be at least 3"),
    ] {
        let error = with_members(count).resume(&begun, &sample).err().unwrap().to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn a_model_that_does_not_suit_the_sample_is_refused() {
    refuses_what_does_not_suit(|n| Forest::new().n_estimators(n));
    refuses_what_does_not_suit(|n| Bagging::new(Tree::new()).n_estimators(n));
    refuses_what_does_not_suit(|n| AdaBoost::default().n_estimators(n));
    refuses_what_does_not_suit(|n| GradientBoosting::new().n_estimators(n));
}

#[test]
fn boosting_goes_on_without_a_class_but_not_with_a_new_one() {
    let (all, boosting) = (wine().sample(), |n| GradientBoosting::new().n_estimators(n));
    let two = all.select(&Vec::from_iter(0..100)).unwrap();
    let resumed = boosting(6).resume(&boosting(3).fit(&all).unwrap(), &two).unwrap();
    assert!(resumed.probabilities(all.features()).unwrap().iter().all(|&chance| chance > 0.0));
    let error = boosting(6).resume(&boosting(3).fit(&two).unwrap(), &all).unwrap_err();
    assert!(error.to_string().contains("class 2 had no rows"), "{error}");
}

#[test]
fn parts_that_are_sent_away_merge_into_the_forest_of_one_fit() {
    let forest = Forest::new().n_estimators(10).max_depth(3).oob_score(true);
    let (labelled, context) = (shops(), Context::new().seed(5));
    for count in [0, 1, 3, 10, 99] {
        let parts: Vec<ForestPart> = reloaded(&forest.parts(count, 5));
        assert_eq!(parts.len(), count.clamp(1, 10));

        let fitted = parts.iter().map(|part| reloaded(&part.fit(&labelled).unwrap()));
        let merged = ForestClassifier::merge_all(fitted).unwrap();
        let whole = forest.fit_with(&labelled, &context).unwrap();
        assert!(merged.trees() == whole.trees() && merged.oob_error().is_none());
        assert!(forest.resume(&merged, &labelled).unwrap() == whole);

        let numbered = as_numbers(&labelled);
        let fitted = parts.iter().map(|part| part.fit(&numbered).unwrap());
        let merged = fitted.reduce(|all: ForestRegressor, next| all.merge(next).unwrap());
        assert!(merged == forest.clone().oob_score(false).fit_with(&numbered, &context).ok());
    }
    for astray in [3..3, 8..11] {
        assert!(matches!(forest.part(astray, 0).fit(&labelled), Err(Error::Setting { .. })));
    }
    assert!(ForestClassifier::merge_all([]).is_err());
}
