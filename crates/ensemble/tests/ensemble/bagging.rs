use approx::assert_relative_eq;
use learnable_core::prelude::*;
use learnable_data::bundled::{diabetes, wine};
use learnable_ensemble::Bagging;
use learnable_tree::Tree;

use crate::{Unweighted, halves};

#[test]
fn weights_and_repeats_give_the_same_members() {
    let sample = wine().sample();
    let weighted = Bagging::new(Tree::new()).oob_score(true).fit(&sample).unwrap();
    let repeated = Bagging::new(Unweighted(Tree::new())).oob_score(true).fit(&sample).unwrap();
    assert_eq!(
        weighted.scores(sample.features()).unwrap(),
        repeated.scores(sample.features()).unwrap()
    );
    assert_eq!((weighted.bags(), weighted.oob_error()), (repeated.bags(), repeated.oob_error()));
}

#[test]
fn a_bag_misses_the_share_that_its_draws_predict() {
    for max_samples in [1.0, 0.5] {
        let bagging = Bagging::new(Tree::stump()).n_estimators(200).max_samples(max_samples);
        let model = bagging.fit(&diabetes().sample()).unwrap();
        let missed: usize = model.bags().iter().map(|bag| bag.left_out().count()).sum();
        assert_relative_eq!(
            missed as f64 / (200.0 * 442.0),
            f64::exp(-max_samples),
            max_relative = 0.02
        );
    }
}

#[test]
fn a_group_is_drawn_whole() {
    let sample =
        wine().sample().with_groups((0..178).map(|row| 1000 + row % 20).collect()).unwrap();
    for bag in Bagging::new(Tree::stump()).fit(&sample).unwrap().bags() {
        assert!((0..178).all(|row| bag.contains(row) == bag.contains(row % 20)));
        assert!(bag.left_out().next().is_some());
    }
}

#[test]
fn averaging_removes_exactly_the_variance() {
    let (train, test) = halves(&diabetes().sample());
    let model = Bagging::new(Tree::new()).fit(&train).unwrap();
    let parts = model.vote().squared_error_decomposition(&test).unwrap();
    let predicted = model.predict(test.features()).unwrap();
    let error = learnable_core::metrics::mean_squared_error(test.targets(), &predicted).unwrap();
    assert_relative_eq!(parts.bias, error, max_relative = 1e-12);
    assert_relative_eq!(parts.loss, parts.bias + parts.variance, max_relative = 1e-12);
    assert!(parts.variance > 0.3 * parts.loss);
}
