use approx::assert_relative_eq;
use learnable_core::prelude::*;
use learnable_core::{Column, Schema};
use learnable_data::bundled::{diabetes, digits, wine};
use learnable_data::generate::friedman1;
use learnable_ensemble::{Bagging, Forest, ForestClassifier};
use learnable_tree::Tree;

use crate::{error, halves, on_threads};

#[test]
fn one_seed_gives_one_forest_on_any_number_of_threads() {
    let sample = digits().sample();
    let fit = |threads, seed| {
        on_threads(threads, || {
            Forest::new().n_estimators(24).fit_with(&sample, &Context::new().seed(seed)).unwrap()
        })
    };
    let alone = fit(1, 7);
    assert!(alone == fit(2, 7) && alone == fit(8, 7) && alone != fit(2, 8));
}

/// Certificates rest on this.
#[test]
fn a_tree_owes_nothing_to_the_rows_outside_its_bag() {
    let (sample, forest) = (wine().sample(), Forest::new().n_estimators(5));
    let model = forest.fit(&sample).unwrap();
    for (index, bag) in model.bags().iter().enumerate() {
        let (mut rows, mut labels) =
            (sample.features().to_dense().unwrap(), sample.targets().to_vec());
        for row in bag.left_out() {
            rows.row_mut(row).mapv_inplace(|value| 1.01 * value);
            labels[row] = (labels[row] + 1) % 3;
        }
        let changed = forest.fit(&Sample::new(rows, labels).unwrap()).unwrap();
        assert_eq!(changed.trees()[index], model.trees()[index]);
    }
}

#[test]
fn the_out_of_bag_error_is_near_the_test_error() {
    let (train, test) = halves(&digits().sample());
    let model = Forest::new().oob_score(true).fit(&train).unwrap();
    assert!(error(&model, &test) < 0.05);
    assert!((model.oob_error().unwrap() - error(&model, &test)).abs() < 0.025);
    // Pure leaves make soft and hard votes one.
    assert_eq!(
        model.to_vote().scores(test.features()).unwrap(),
        model.scores(test.features()).unwrap()
    );
}

#[test]
fn a_regression_forest_on_all_columns_is_bagging() {
    let sample = diabetes().sample();
    let forest = Forest::new().n_estimators(10).oob_score(true).fit(&sample).unwrap();
    let bagged = Bagging::new(Tree::new()).oob_score(true).fit(&sample).unwrap();
    assert_eq!(forest.trees(), bagged.vote().members());
    assert_relative_eq!(
        forest.oob_error().unwrap(),
        bagged.oob_error().unwrap(),
        max_relative = 1e-12
    );
}

#[test]
fn permutation_importance_finds_twice_a_terms_variance_and_nothing_in_idle_columns() {
    let sample = friedman1(2000, 0.0, &Context::new()).unwrap();
    let model = Forest::new().n_estimators(20).fit(&sample).unwrap();
    let rises = model.permutation_importances(&sample, &Context::new()).unwrap();
    assert_relative_eq!(rises[3], 2.0 * 100.0 / 12.0, max_relative = 0.15);
    assert!(rises[5..].iter().all(|rise| rise.abs() < 0.1), "{rises:?}");
    assert!(model.feature_importances()[..5].iter().sum::<f64>() > 0.9);
    assert!(model.permutation_importances(&halves(&sample).0, &Context::new()).is_err());
}

#[test]
fn a_stored_forest_of_unlike_trees_is_refused() {
    let model = Forest::new().n_estimators(2).fit(&wine().sample()).unwrap();
    let mut stored = serde_json::to_value(&model).unwrap();
    stored["trees"][1]["n_outputs"] = 9.into();
    assert!(
        serde_json::from_value::<ForestClassifier>(stored)
            .unwrap_err()
            .to_string()
            .contains("damaged")
    );
}

#[test]
fn a_stored_forest_names_its_columns_once() {
    let schema = Schema::new(vec![Column::categorical("sky", ["clear", "rain"])]).unwrap();
    let days = Features::table(array![[0.0], [1.0], [0.0], [1.0]], schema).unwrap();
    let sample = Sample::new(days, vec![0, 1, 0, 1]).unwrap();
    let model: ForestClassifier = Forest::new().n_estimators(5).fit(&sample).unwrap();
    let text = serde_json::to_string(&model).unwrap();
    assert_eq!(text.matches("\"rain\"").count(), 1);
    assert_eq!(serde_json::from_str::<ForestClassifier>(&text).unwrap(), model);

    let mut stored = serde_json::to_value(&model).unwrap();
    stored["trees"][1]["columns"]["unnamed"] = 2.into();
    let error = serde_json::from_value::<ForestClassifier>(stored).unwrap_err();
    assert!(error.to_string().contains("do not belong together"), "{error}");
}

#[test]
fn no_max_features_means_all_and_the_default_survives_writing() {
    let read = |value| serde_json::from_value::<Forest>(value).unwrap();
    let all = Forest::new().max_features(learnable_ensemble::MaxFeatures::All);
    assert_eq!(read(serde_json::json!({ "max_features": null })), all);
    assert_eq!(read(serde_json::json!({ "max_features": 1.0 })), Forest::new().max_features(1.0));
    assert_eq!(read(serde_json::json!({ "max_features": 1 })), Forest::new().max_features(1));
    assert_eq!(read(serde_json::to_value(Forest::new()).unwrap()), Forest::new());
}
