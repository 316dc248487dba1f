//! The units in which support vector regression takes its settings.

use learnable_core::conformance::Battery;
use learnable_core::metrics::r_squared;
use learnable_core::prelude::*;
use learnable_core::{Column, Schema};
use learnable_kernel::Svr;

/// Four columns, and prices of some hundred thousands times `unit`.
fn prices(unit: f64) -> Sample<f64> {
    let lines = include_str!("prices.csv").lines().skip(1);
    let cells = lines.flat_map(|line| line.split(',')).map(|cell| cell.parse::<f64>().unwrap());
    let cells = Array1::from_iter(cells);
    let rows = cells.to_shape((cells.len() / 5, 5)).unwrap();
    let x = Array2::from_shape_fn((rows.nrows(), 4), |at| rows[at]);
    let schema = Schema::new(["x0", "x1", "x2", "x3"].map(Column::numeric).into()).unwrap();
    Sample::new(Features::table(x, schema).unwrap(), (&rows.column(4) * unit).to_vec()).unwrap()
}

fn as_array(sample: &Sample<f64>) -> Sample<f64> {
    sample.with_features(sample.features().to_dense().unwrap()).unwrap()
}

fn fitted(svr: Svr, sample: &Sample<f64>) -> Vec<f64> {
    svr.fit(sample).unwrap().predict(sample.features()).unwrap()
}

#[test]
fn the_defaults_suit_a_table_in_any_unit() {
    for sample in [prices(1.0), prices(3e-10)] {
        let predicted = fitted(Svr::new(), &sample);
        assert!(r_squared(sample.targets(), &predicted).unwrap() > 0.9);
        assert_eq!(fitted(Svr::new().for_tables(), &as_array(&sample)), predicted);
    }
    Battery::regressor(Svr::new()).with_target_units().run_table_checks().unwrap();
}

#[test]
fn an_array_keeps_the_defaults_of_libsvm() {
    let sample = as_array(&prices(1e-5));
    assert_eq!(fitted(Svr::new(), &sample), fitted(Svr::new().c(1.0).epsilon(0.1), &sample));
}

#[test]
fn given_settings_are_in_the_unit_of_the_targets() {
    let (table, svr) = (prices(1.0), Svr::new().c(3e4).epsilon(5e3).tol(1e-4));
    let [found, expected] = [table.clone(), as_array(&table)].map(|it| svr.fit(&it).unwrap());
    let [found, expected] = [found.machine(), expected.machine()];
    assert_eq!(found.support(), expected.support());
    assert!((found.intercept() - expected.intercept()).abs() < 1e-2);
    assert!((found.dual_objective() / expected.dual_objective() - 1.0).abs() < 1e-9);
}
