//! What each loss of gradient boosting predicts, and the constraints on a prediction.

use approx::assert_relative_eq;
use learnable_core::prelude::*;
use learnable_core::rand::RngExt;
use learnable_core::{Column, Schema, Shapley};
use learnable_data::bundled::{diabetes, wine};
use learnable_ensemble::{
    BoostingLoss as Loss, GradientBoostedRegressor, GradientBoosting, TreeShape,
};
use rstest::rstest;

use crate::column;
use crate::gradient::squared_error;

#[rstest]
#[case(Loss::Poisson, 2_051.888)]
#[case(Loss::Gamma, 2_146.841)]
fn a_product_of_effects_is_fitted_as_in_scikit_learn(#[case] loss: Loss, #[case] expected: f64) {
    let first_rows = diabetes().sample().select(&Vec::from_iter(0..250)).unwrap();
    let boosting = GradientBoosting::new().n_estimators(20).max_leaf_nodes(8).loss(loss);
    assert_relative_eq!(squared_error(boosting, &first_rows), expected, max_relative = 1e-5);
}

/// The targets are 1, 2, 3, 4 and 90, and in a second group 10 more. Huber's loss at a distance of 2
/// is least where (m − 1) + (m − 2) + (m − 3) + (m − 4) = 2, which is at 3.
#[rstest]
#[case(Loss::SquaredError, 20.0)]
#[case(Loss::Poisson, 20.0)]
#[case(Loss::Gamma, 20.0)]
#[case(Loss::Tweedie, 20.0)]
#[case(Loss::AbsoluteError, 3.0)]
#[case(Loss::Huber, 3.0)]
#[case(Loss::Quantile, 4.0)]
fn each_loss_ends_at_its_own_centre_of_a_group(#[case] loss: Loss, #[case] centre: f64) {
    let targets =
        [0.0, 10.0].into_iter().flat_map(|more| [1.0, 2.0, 3.0, 4.0, 90.0].map(|y| y + more));
    let sample =
        Sample::new(column((0..10).map(|row| f64::from(row / 5))), targets.collect()).unwrap();
    let boosting = GradientBoosting::new().n_estimators(60).learning_rate(0.7).loss(loss);
    let boosting = match loss {
        Loss::Quantile => boosting.quantile(0.7),
        Loss::Huber => boosting.huber_delta(2.0),
        _ => boosting,
    };
    let model = boosting.fit(&sample).unwrap();
    let predicted = model.predict(sample.features()).unwrap();
    assert_relative_eq!(predicted[0], centre, max_relative = 1e-6);
    assert_relative_eq!(predicted[9], centre + 10.0, max_relative = 1e-6);
    assert!(model.training_losses().is_sorted_by(|a, b| *a >= b - 1e-9));
}

#[test]
fn a_quantile_counts_weights() {
    let sample = Sample::new(column([0.0; 3]), vec![1.0, 2.0, 3.0]).unwrap();
    let sample = sample.with_weights(vec![1.0, 1.0, 3.0]).unwrap();
    let model = GradientBoosting::new().loss(Loss::AbsoluteError).fit(&sample).unwrap();
    assert_eq!(model.predict(sample.features()).unwrap(), [3.0; 3]);
}

/// Three columns, uniform from 0 to 1. `target` gets those, and a fourth such number.
fn cube(n_rows: usize, seed: u64, target: impl Fn([f64; 4]) -> f64) -> Sample<f64> {
    let mut random = Context::new().seed(seed).random();
    let rows = Vec::from_iter((0..n_rows).map(|_| random.random::<[f64; 4]>()));
    let cells = Array2::from_shape_fn((n_rows, 3), |(row, at)| rows[row][at]);
    let schema = Schema::new(["Income", "debt", "age"].map(Column::numeric).into()).unwrap();
    Sample::new(Features::table(cells, schema).unwrap(), rows.into_iter().map(target).collect())
        .unwrap()
}

#[rstest]
fn a_tuned_quantile_has_its_share_of_new_targets_below_it(#[values(0.1, 0.9)] share: f64) {
    let spreading = |[x, y, _, noise]: [f64; 4]| x + 4.0 * y * (noise - 0.5);
    let boosting = GradientBoosting::new().loss(Loss::Quantile).quantile(share);
    let (model, new) = (boosting.fit(&cube(3000, 0, spreading)).unwrap(), cube(4000, 1, spreading));
    let predicted = model.predict(new.features()).unwrap();
    let below = predicted.iter().zip(new.targets()).filter(|(f, y)| y < f).count();
    assert_relative_eq!(below as f64 / 4000.0, share, epsilon = 0.03);
}

#[rstest]
fn skewed_positive_targets_get_no_negative_prediction_and_shares_that_add_up(
    #[values(Loss::Auto, Loss::SquaredError, Loss::Huber, Loss::Tweedie)] loss: Loss,
) {
    let skewed = |[x, y, z, noise]: [f64; 4]| (9.0 * x * y * z + 2.0 * noise).exp() - 1.0;
    let boosting = GradientBoosting::new().loss(loss).learning_rate(0.3);
    let (model, new) = (boosting.fit(&cube(500, 0, skewed)).unwrap(), cube(1000, 1, skewed));
    let stored = serde_json::to_value(&model).unwrap();
    let model: GradientBoostedRegressor = serde_json::from_value(stored).unwrap();
    let shares = model.shares(new.features(), 0, &[0, 1, 2], 3).unwrap();
    for (predicted, row) in model.predict(new.features()).unwrap().iter().zip(shares.columns.rows())
    {
        assert!(*predicted >= 0.0);
        assert_relative_eq!(
            shares.base + row.sum(),
            predicted,
            epsilon = 1e-8,
            max_relative = 1e-9
        );
    }
}

#[rstest]
#[case(Loss::Poisson, [1.0, -2.0], "targets from 0 up, but one is -2")]
#[case(Loss::Gamma, [1.0, 0.0], "positive targets, but one is 0")]
#[case(Loss::Tweedie, [0.0, 0.0], "a target above 0")]
fn targets_that_a_loss_does_not_take_are_named(
    #[case] loss: Loss,
    #[case] targets: [f64; 2],
    #[case] cause: &str,
) {
    let sample = Sample::new(column([0.0, 1.0]), targets.into()).unwrap();
    let error = GradientBoosting::new().loss(loss).fit(&sample).unwrap_err();
    assert!(error.to_string().contains(cause), "{error}");
}

#[rstest]
#[case(GradientBoosting::new().loss(Loss::Gamma))]
#[case(GradientBoosting::new().loss(Loss::Quantile).quantile(0.9))]
#[case(GradientBoosting::new().monotonic_cst(vec![-1; 10]))]
fn a_model_goes_on_with_its_own_loss_and_constraints(#[case] boosting: GradientBoosting) {
    let (sample, more) = (diabetes().sample(), GradientBoosting::new().n_estimators(9));
    let begun = boosting.clone().n_estimators(4).fit(&sample).unwrap();
    assert!(
        more.resume(&begun, &sample).unwrap() == boosting.n_estimators(9).fit(&sample).unwrap()
    );
}

#[test]
fn a_sum_does_not_go_on_as_a_product() {
    let (sample, boosting) = (diabetes().sample(), |n| GradientBoosting::new().n_estimators(n));
    let error = boosting(9).loss(Loss::Poisson).resume(&boosting(4).fit(&sample).unwrap(), &sample);
    assert!(error.unwrap_err().to_string().contains("`loss`"));
}

#[test]
fn a_quantile_without_its_loss_is_refused() {
    let error = GradientBoosting::new().quantile(0.9).fit(&diabetes().sample()).unwrap_err();
    assert!(error.to_string().contains("`quantile` if `quantile` is set"), "{error}");
}

#[test]
fn a_huber_distance_far_below_the_errors_still_learns() {
    let prices = cube(300, 0, |[x, ..]| 1e6 * x);
    let boosting = GradientBoosting::new().loss(Loss::Huber).huber_delta(1.0);
    assert!(squared_error(boosting, &prices).sqrt() < 3e4);
}

#[test]
fn one_claim_among_zeros_is_fitted_although_a_fold_lacks_it() {
    let sample =
        Sample::new(column([0.0; 50]), (0..50).map(|row| f64::from(row == 7)).collect()).unwrap();
    let model = GradientBoosting::new().loss(Loss::Tweedie).fit(&sample).unwrap();
    assert_relative_eq!(model.predict(sample.features()).unwrap()[0], 0.02, max_relative = 1e-6);
}

#[rstest]
fn a_constrained_prediction_never_turns(
    #[values(TreeShape::BestFirst, TreeShape::Symmetric, TreeShape::Varied)] shape: TreeShape,
    #[values(Loss::SquaredError, Loss::AbsoluteError, Loss::Poisson)] loss: Loss,
) {
    let wavy = |[x, y, z, noise]: [f64; 4]| {
        5.0 + 3.0 * (x - y) + z * (20.0 * x).sin() + (15.0 * y).cos() * noise
    };
    let free = GradientBoosting::new().n_estimators(30).learning_rate(0.3).subsample(0.7);
    let free = free.min_samples_leaf(3).tree_shape(shape).loss(loss);
    let (sample, starts) = (cube(600, 0, wavy), cube(20, 1, wavy));
    let cell = |(row, at): (usize, usize)| {
        let (start, along) =
            (starts.features().cells().row(row / 50).get(at), (row % 50) as f64 / 50.0);
        [[along, start, start], [start, 1.0 - along, start]][row / 50 % 2][at]
    };
    let schema = sample.features().schema().unwrap().clone();
    let uphill = Features::table(Array2::from_shape_fn((1000, 3), cell), schema).unwrap();
    let rises = |boosting: &GradientBoosting| {
        let predicted = boosting.fit(&sample).unwrap().predict(&uphill).unwrap();
        predicted.chunks(50).all(|line| line.is_sorted() && line[49] > line[0] + 1.0)
    };
    assert!(!rises(&free));
    assert!(rises(&free.clone().monotonic_cst([("Income", 1), ("debt", -1)])));
    assert!(rises(&free.clone().set("monotonic_cst", "{Income: 1, debt: -1}").unwrap()));
    assert!(rises(&free.set("monotonic_cst", "1,-1,0").unwrap()));
}

#[rstest]
#[case("{incom: 1}", "`Income`")]
#[case("1,0", "as long as there are columns, 3")]
#[case("{debt: 2}", "`monotonic_cst`")]
fn a_wrong_constraint_is_explained(#[case] constraint: &str, #[case] cause: &str) {
    let boosting = GradientBoosting::new().set("monotonic_cst", constraint);
    let error = boosting.and_then(|it| it.fit(&cube(50, 0, |[x, ..]| x))).unwrap_err();
    assert!(error.to_string().contains(cause), "{error}");
}

#[test]
fn classes_take_no_other_loss_and_three_take_no_constraint() {
    let refusal =
        |boosting: GradientBoosting| boosting.fit(&wine().sample()).unwrap_err().to_string();
    assert!(refusal(GradientBoosting::new().loss(Loss::Huber)).contains("`loss`"));
    assert!(refusal(GradientBoosting::new().monotonic_cst(vec![1; 13])).contains("three or more"));
}
