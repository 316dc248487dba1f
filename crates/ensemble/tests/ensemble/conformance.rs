use learnable_core::conformance::Battery;
use learnable_ensemble::{AdaBoost, Bagging, ExtraTrees, Filtering, Forest, GradientBoosting};
use learnable_tree::Tree;

use crate::Unweighted;

#[test]
fn forest() {
    let forest = Forest::new().n_estimators(20).oob_score(true);
    Battery::classifier(forest.clone())
        .with_scores()
        .with_probabilities()
        .with_serde()
        .with_resources()
        .randomized()
        .run()
        .unwrap();
    Battery::regressor(forest).with_serde().with_resources().randomized().run().unwrap();
}

#[test]
fn extra_trees() {
    let trees = ExtraTrees::new().n_estimators(20);
    Battery::classifier(trees.clone())
        .with_scores()
        .with_probabilities()
        .with_serde()
        .with_resources()
        .randomized()
        .run()
        .unwrap();
    Battery::regressor(trees).with_serde().with_resources().randomized().run().unwrap();
}

#[test]
fn bagging() {
    let bagging = Bagging::new(Tree::new()).oob_score(true);
    Battery::classifier(bagging.clone())
        .with_scores()
        .with_probabilities()
        .with_serde()
        .with_resources()
        .randomized()
        .run()
        .unwrap();
    Battery::regressor(bagging).with_serde().with_resources().randomized().run().unwrap();
    Battery::classifier(Bagging::new(Unweighted(Tree::new()))).run().unwrap();
}

#[test]
fn adaboost() {
    Battery::classifier(AdaBoost::default())
        .with_scores()
        .with_probabilities()
        .with_serde()
        .with_resources()
        .run()
        .unwrap();
    Battery::classifier(AdaBoost::new(Unweighted(Tree::stump()))).run().unwrap();
}

#[test]
fn filtering() {
    Battery::classifier(Filtering::new(Tree::stump()).depth(3))
        .with_serde()
        .with_resources()
        .run()
        .unwrap();
}

#[test]
fn gradient_boosting() {
    // A limit on a leaf's rows would tell a weight of 2 from a repeated row.
    let boosting = GradientBoosting::new().n_estimators(20).min_samples_leaf(1).max_depth(3);
    Battery::classifier(boosting.clone())
        .with_scores()
        .with_probabilities()
        .with_serde()
        .with_resources()
        .run()
        .unwrap();
    Battery::regressor(boosting.clone().max_bins(16)).with_serde().with_resources().run().unwrap();
    let tuned = GradientBoosting::new().max_leaf_nodes(4).learning_rate(0.5);
    Battery::classifier(tuned.clone())
        .with_probabilities()
        .with_serde()
        .randomized()
        .run()
        .unwrap();
    Battery::regressor(tuned).with_serde().randomized().run().unwrap();
    Battery::regressor(boosting.early_stopping(true)).randomized().run().unwrap();
}
