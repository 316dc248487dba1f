//! Tests of the public API, on rows whose best possible loss is known.

mod hard_inputs;
mod limits;
mod quality;
mod validation;

use learnable_auto::{Entry, Leaderboard};
use learnable_core::prelude::*;
use learnable_core::rand::RngExt;

/// Rows of independent values between −1 and 1.
fn uniform(n_rows: usize, n_columns: usize, seed: u64) -> Array2<f64> {
    let mut random = Context::new().seed(seed).random();
    Array2::from_shape_simple_fn((n_rows, n_columns), || random.random_range(-1.0..1.0))
}

/// Three columns, and what `truth` makes of them plus noise with a standard deviation of 0.1.
fn measured(n_rows: usize, seed: u64, truth: fn(&[f64]) -> f64) -> Sample<f64> {
    let (rows, noise) = (uniform(n_rows, 3, seed), uniform(n_rows, 1, !seed) * 0.03f64.sqrt());
    let targets = rows.outer_iter().zip(noise).map(|(row, noise)| truth(&row.to_vec()) + noise);
    Sample::new(&rows, targets.collect()).unwrap()
}

fn curved(row: &[f64]) -> f64 {
    (3.0 * row[0] * row[1]).sin() + f64::from(row[2] > 0.3)
}

fn rmse(model: &impl Regressor, rows: &Sample<f64>) -> f64 {
    let errors = Array1::from(model.predict(rows.features()).unwrap())
        - Array1::from(rows.targets().to_vec());
    errors.pow2().mean().unwrap().sqrt()
}

fn entry<'a>(board: &'a Leaderboard, name: &str) -> &'a Entry {
    board.entries.iter().find(|entry| entry.name == name).unwrap()
}
