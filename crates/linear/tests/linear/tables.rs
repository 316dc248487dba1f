//! The learners on tables as people have them: any units, rounding, categories and great width.

use learnable_core::conformance::Battery;
use learnable_core::metrics::{mistakes, r_squared};
use learnable_core::prelude::*;
use learnable_core::sprs::CsMat;
use learnable_core::{Column, Schema};
use learnable_linear::*;
use ndarray::{Axis, concatenate};

use crate::{assert_close, assert_refused, coin_flips, uniform};

fn named(cells: Array2<f64>) -> Features {
    let columns = (0..cells.ncols()).map(|at| Column::numeric(format!("x{at}"))).collect();
    Features::table(cells, Schema::new(columns).unwrap()).unwrap()
}

fn beside(x: &Array2<f64>, column: impl Fn(usize) -> f64) -> Array2<f64> {
    concatenate![Axis(1), *x, Array2::from_shape_fn((x.nrows(), 1), |(row, _)| column(row))]
}

#[test]
fn units_change_nothing() {
    Battery::classifier(Lda::new()).with_probabilities().with_column_units().run().unwrap();
    Battery::classifier(Halfspace::new()).with_scores().with_column_units().run().unwrap();
    Battery::regressor(LeastSquares::new()).with_column_units().with_target_units().run().unwrap();
    Battery::regressor(Ridge::new()).with_target_units().run().unwrap();
    Battery::regressor(Rlm::new()).with_target_units().run_table_checks().unwrap();
}

#[test]
fn least_squares_keeps_a_column_in_a_tiny_unit() {
    let x = uniform((30, 2), 1);
    let y = x.dot(&array![1.0, 2.0]).to_vec();
    let model = LeastSquares::new().fit(&Sample::new(x * array![1e8, 1e-8], y).unwrap()).unwrap();
    assert_close(&(&model.weights() * &array![1e8, 1e-8]), &[1.0, 2.0], 1e-12);
}

#[test]
fn on_a_table_the_shortest_solution_has_no_unit() {
    let (x, new) = (uniform((4, 6), 1), uniform((5, 6), 2));
    let predicted = |units: Array1<f64>| {
        let sample = Sample::new(named(&x * &units), vec![1.0, 4.0, 2.0, 8.0]).unwrap();
        LeastSquares::new().fit(&sample).unwrap().predict(&named(&new * &units)).unwrap()
    };
    assert_close(
        &predicted(array![1e-8, 1.0, 3.0, 1e8, 7.0, 0.1]),
        &predicted(Array1::ones(6)),
        1e-9,
    );
}

#[test]
fn a_column_that_differs_by_rounding_is_constant() {
    let (x, labels) = (uniform((40, 1), 1), coin_flips(40, 1));
    // The rounding tells the class, and still must not be used.
    let train = named(beside(&x, |row| [0.3, 0.1 + 0.2][labels[row]]));
    let new = named(beside(&x, |_| 0.31));
    let sample = Sample::new(&train, labels.clone()).unwrap();
    assert_eq!(Lda::new().fit(&sample).unwrap().weights()[(0, 1)], 0.0);
    assert_eq!(Halfspace::new().fit(&sample).unwrap().predict(&new).unwrap(), labels);
    let measured = sample.with_targets(labels.iter().map(|&it| it as f64).collect()).unwrap();
    let model = LeastSquares::new().fit(&measured).unwrap();
    assert!(model.rank() == 1 && model.weights()[1].abs() < 1e-12);
}

#[test]
fn seconds_beside_a_timestamp_are_not_rounding() {
    let times = named(Array2::from_shape_fn((8, 1), |(row, _)| 1.7e9 + row as f64));
    let sample = Sample::new(&times, vec![0, 0, 0, 0, 1, 1, 1, 1]).unwrap();
    assert_eq!(Lda::new().fit(&sample).unwrap().predict(&times).unwrap(), sample.targets());
    let line = sample.with_targets((0..8).map(f64::from).collect()).unwrap();
    assert_close(LeastSquares::new().fit(&line).unwrap().weights(), &[1.0], 1e-12);
}

#[test]
fn discriminants_use_a_category_that_gives_the_class() {
    let labels = Vec::from_iter((0..80).map(|row| row % 2));
    let dummies = Array2::from_shape_fn((80, 4), |(row, level)| f64::from(row % 4 == level));
    let flag = beside(&uniform((80, 2), 1), |row| labels[row] as f64);
    for x in [concatenate![Axis(1), dummies, uniform((80, 2), 1)], dummies, flag] {
        let sample = Sample::new(x, labels.clone()).unwrap();
        assert_eq!(Lda::new().fit(&sample).unwrap().predict(sample.features()).unwrap(), labels);
    }
}

#[test]
fn rlm_fits_a_table_with_its_defaults() {
    let x = uniform((40, 2), 1);
    let sales = x.column(0).mapv(|units| 500.0 + 80.0 * units).to_vec();
    let sample = Sample::new(named(x.clone()), sales.clone()).unwrap();
    let predicted = Rlm::new().fit(&sample).unwrap().predict(sample.features()).unwrap();
    assert!(r_squared(&sales, &predicted).unwrap() > 0.99);

    // The boundary does not pass through the origin.
    let labels = Vec::from_iter(sales.iter().map(|&sales| usize::from(sales > 530.0)));
    let sample = Sample::new(x * 2.0, labels.clone()).unwrap();
    let model = Rlm::new().for_tables().fit(&sample).unwrap();
    assert!(model.converged());
    assert!(mistakes(&labels, &model.predict(sample.features()).unwrap()).unwrap() <= 2);
    assert_eq!(Rlm::new().for_tables().norm(1.0).fit(&sample).unwrap().intercepts(), array![0.0]);
}

/// Row `i` has a 1 in column `i % 2` and in the last.
fn hashed(n_rows: usize, width: usize) -> Sample<usize> {
    let columns = (0..n_rows).flat_map(|row| [row % 2, width - 1]).collect();
    let starts = (0..=n_rows).map(|row| 2 * row).collect();
    let rows = CsMat::new((n_rows, width), starts, columns, vec![1.0; 2 * n_rows]);
    Sample::new(rows, (0..n_rows).map(|row| row % 2).collect()).unwrap()
}

#[test]
fn a_rectangle_costs_only_the_stored_values() {
    // A visit to every cell would take 10¹¹ steps.
    let sample = hashed(100_000, 1_000_000);
    let model = Rectangle::new().fit(&sample).unwrap();
    assert_eq!(model.predict(sample.features()).unwrap(), sample.targets());
}

#[test]
fn very_wide_rows_are_fitted_or_refused_within_the_budget() {
    let (sample, context) = (hashed(20, 1 << 20), Context::new().memory_budget(64 << 20));
    let voted = Perceptron::new().rule(PerceptronRule::Voted).fit_with(&sample, &context).unwrap();
    assert_eq!(voted.predict(sample.features()).unwrap(), sample.targets());
    assert!((2..=voted.mistakes()).contains(&voted.kept_rows()));
    assert_refused(Halfspace::new().fit_with(&sample, &context), "memory budget");
    let measured = sample.with_targets(vec![1.0; 20]).unwrap();
    assert_refused(Ridge::new().fit_with(&measured, &context), "a weight for each feature");
}
