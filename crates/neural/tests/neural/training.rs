//! How training ends.

use learnable_core::metrics;
use learnable_core::prelude::*;
use learnable_neural::*;
use rstest::rstest;

use crate::uniform;

/// 1 − the squared error over that of the mean.
fn explained(model: &NetworkRegressor, sample: &Sample<f64>) -> f64 {
    let truth = Array1::from(sample.targets().to_vec());
    let misses = Array1::from(model.predict(sample.features()).unwrap()) - &truth;
    1.0 - misses.pow2().mean().unwrap() / truth.var(0.0)
}

/// Rows whose columns all follow the target by `signal`.
fn rows(shape: (usize, usize), signal: f64) -> Sample<f64> {
    let mut random = Context::new().random();
    let (targets, loadings) =
        (uniform((shape.0, 1), &mut random), uniform((1, shape.1), &mut random));
    let cells = uniform(shape, &mut random) * 1.7 + &targets * &loadings * signal;
    Sample::new(cells, targets.into_iter().collect()).unwrap()
}

#[rstest]
fn few_rows_of_very_many_columns_are_fitted(#[values(0.0, 2.0)] signal: f64) {
    let sample = rows((30, 20_000), signal);
    let model = Mlp::new().hidden([20]).fit(&sample).unwrap();
    assert!(explained(&model, &sample) > 0.95, "{}", explained(&model, &sample));
}

#[test]
fn what_very_many_columns_share_is_learned_from_few_rows() {
    let all = rows((60, 20_000), 2.0);
    let [train, test] = [0..30, 30..60].map(|part| all.select(&Vec::from_iter(part)).unwrap());
    let found = explained(&Mlp::new().hidden([20]).fit(&train).unwrap(), &test);
    assert!(found > 0.8, "{found}");
}

#[rstest]
fn no_network_is_worse_than_a_constant(
    #[values(1e-9, 1e-3, 0.05)] rate: f64,
    #[values(1, 12)] epochs: usize,
    #[values(false, true)] stops_early: bool,
) {
    let numbers = rows((40, 30), 0.0);
    let mlp = Mlp::new().learning_rate(rate).epochs(epochs).early_stopping(stops_early);
    let model = mlp.fit(&numbers).unwrap();
    assert!(explained(&model, &numbers) > -1e-12);
    assert!(rate > 1e-9 || !model.trained().converged());

    let labels = numbers.with_targets((0..40).map(|row| usize::from(row < 10)).collect()).unwrap();
    let model = mlp.fit(&labels).unwrap();
    let predicted = model.predict(labels.features()).unwrap();
    assert!(metrics::mistakes(labels.targets(), &predicted).unwrap() <= 10);
    let chances = model.probabilities(labels.features()).unwrap();
    let loss: f64 =
        labels.targets().iter().enumerate().map(|(row, &it)| -chances[(row, it)].ln()).sum();
    assert!(loss <= -10.0 * 0.25f64.ln() - 30.0 * 0.75f64.ln() + 1e-9);
}

#[test]
fn a_loss_that_has_overshot_is_not_taken_for_settled() {
    let sample = rows((30, 900), 0.0);
    let model = Mlp::new().learning_rate(0.004).n_iter_no_change(1).fit(&sample).unwrap();
    let losses = model.trained().losses();
    assert!(losses[1] > losses[0], "{losses:?}");
    assert!(model.trained().converged() && explained(&model, &sample) > 0.5, "{losses:?}");
}

#[test]
fn a_falling_learning_rate_is_no_proof_of_convergence() {
    let digits = learnable_data::bundled::digits().sample();
    assert!(ConvNet::new().fit(&digits).unwrap().trained().converged());
    assert!(
        !ConvNet::new().learning_rate(1e-4).epochs(4).fit(&digits).unwrap().trained().converged()
    );
}

#[test]
fn a_column_that_was_always_zero_is_ignored() {
    use learnable_core::{Column, Schema};
    let table = |last: f64| {
        let cell = |(row, column)| if column == 3 { last } else { ((row + column) as f64).sin() };
        let schema = Schema::new(["a", "b", "c", "d"].map(Column::numeric).into()).unwrap();
        Features::table(Array2::from_shape_fn((30, 4), cell), schema).unwrap()
    };
    let sample =
        Sample::new(table(0.0), (0..30).map(|row| f64::from(row).sin()).collect()).unwrap();
    let models: [Result<NetworkRegressor>; 3] =
        [Mlp::new().fit(&sample), ConvNet::new().fit(&sample), Rnn::new().fit(&sample)];
    for model in models.map(Result::unwrap) {
        assert_eq!(model.predict(&table(1e6)).unwrap(), model.predict(&table(0.0)).unwrap());
    }
}
