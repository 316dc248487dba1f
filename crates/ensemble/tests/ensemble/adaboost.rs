use approx::assert_abs_diff_eq;
use learnable_core::prelude::*;
use learnable_core::rand::RngExt;
use learnable_data::bundled::{wdbc, wine};
use learnable_ensemble::{AdaBoost, Ending};
use learnable_tree::Tree;

use crate::{Unweighted, column, error, halves};

#[test]
fn samme_takes_scikit_learns_rounds() {
    let model = AdaBoost::default().n_estimators(5).fit(&wine().sample()).unwrap();
    let errors: Vec<_> = model.rounds().iter().map(|round| round.error).collect();
    let expected = [0.303_370_79, 0.225_209_08, 0.226_337_68, 0.181_061_65, 0.213_535_88];
    assert_abs_diff_eq!(errors[..], expected, epsilon = 1e-8);
    let expected = [1.524_444_7, 1.928_711_18, 1.922_254_61, 2.202_318_43, 1.996_889_38];
    assert_abs_diff_eq!(model.vote().weights(), &expected[..], epsilon = 1e-8);
}

#[test]
fn the_bound_is_the_mean_exponential_loss() {
    let sample = wdbc().sample();
    let model = AdaBoost::default().n_estimators(40).fit(&sample).unwrap();
    let (margins, errors) = (
        model.vote().staged_margins(&sample).unwrap(),
        model.vote().staged_errors(&sample).unwrap(),
    );
    let (mut product, mut votes) = (1.0, 0.0);
    for ((round, margins), error) in model.rounds().iter().zip(margins).zip(errors) {
        product *= 2.0 * (round.error * (1.0 - round.error)).sqrt();
        votes += round.weight;
        let loss = margins.iter().map(|margin| (-margin * votes / 2.0).exp()).sum::<f64>() / 569.0;
        assert_abs_diff_eq!(round.bound, product, epsilon = 1e-12);
        assert_abs_diff_eq!(round.bound, loss, epsilon = 1e-12);
        assert_abs_diff_eq!(round.training_error, error, epsilon = 1e-12);
    }
}

#[test]
fn the_bound_holds_for_three_classes_and_a_shrunken_step() {
    let model =
        AdaBoost::new(Tree::new().max_depth(2)).learning_rate(0.5).fit(&wine().sample()).unwrap();
    assert!(model.rounds().iter().all(|round| round.training_error <= round.bound));
    assert!(model.rounds().last().unwrap().bound < 0.01);
}

#[test]
fn a_learner_without_weights_is_boosted_by_resampling() {
    let (train, test) = halves(&wdbc().sample());
    let boosted = AdaBoost::new(Unweighted(Tree::stump())).fit(&train).unwrap();
    assert!(error(&boosted, &test) < 0.7 * error(&Tree::stump().fit(&train).unwrap(), &test));
}

#[test]
fn a_perfect_first_stump_is_the_model() {
    let sample = Sample::new(column([0.0, 1.0, 2.0]), vec![0, 1, 1]).unwrap();
    let model = AdaBoost::default().fit(&sample).unwrap();
    assert_eq!((model.ending(), model.vote().weights()), (Ending::Perfect, &[1.0][..]));
    assert_eq!(
        model.probabilities(sample.features()).unwrap(),
        array![[1.0, 0.0], [0.0, 1.0], [0.0, 1.0]]
    );
}

#[test]
fn xor_is_refused_with_the_reason() {
    let xor = Sample::new(array![[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]], vec![0, 1, 1, 0])
        .unwrap();
    assert!(
        AdaBoost::default().fit(&xor).unwrap_err().to_string().contains("no better than chance")
    );
}

#[test]
fn boosting_ends_when_the_edge_is_used_up() {
    let model =
        AdaBoost::default().fit(&Sample::new(column([0.0; 3]), vec![0, 0, 1]).unwrap()).unwrap();
    assert_eq!((model.ending(), model.rounds().len()), (Ending::NoEdge, 1));
}

#[test]
fn ten_thousand_rounds_on_noise_stay_finite() {
    let mut random = Context::new().random();
    let rows = Array2::from_shape_simple_fn((40, 3), || random.random::<f64>());
    let noise =
        Sample::new(rows, (0..40).map(|_| random.random_range(0..2usize)).collect()).unwrap();
    let model = AdaBoost::default().n_estimators(10_000).fit(&noise).unwrap();
    assert_eq!((model.rounds().len(), error(&model, &noise)), (10_000, 0.0));
    assert!(model.vote().weights().iter().all(|weight| weight.is_normal()));
    assert!(model.probabilities(noise.features()).unwrap().iter().all(|p| p.is_finite()));
}
