//! What each kind of model says about rows, as a matrix that has passed its trait's contract.

use ndarray::Axis;

use super::checks::ensure;
use crate::prelude::*;
use crate::{Schema, best_classes};

pub(super) fn classes<M: Classifier>(model: &M, features: &Features) -> Result<Array2<f64>> {
    let labels = model.predict(features)?;
    ensure(labels.iter().all(|&label| label < model.n_classes()), "a label is out of range")?;
    Ok(Array1::from_iter(labels.into_iter().map(|label| label as f64)).insert_axis(Axis(1)))
}

pub(super) fn scores<M: Scores>(model: &M, features: &Features) -> Result<Array2<f64>> {
    let scores = model.scores(features)?;
    agrees_with_predictions(model, features, &scores)?;
    // −∞ is the one value beyond the finite that a score may take.
    Ok(scores.mapv(|score| if score == f64::NEG_INFINITY { f64::MIN } else { score }))
}

pub(super) fn probabilities<M: Probabilities>(
    model: &M,
    features: &Features,
) -> Result<Array2<f64>> {
    let table = model.probabilities(features)?;
    agrees_with_predictions(model, features, &table)?;
    ensure(table.iter().all(|p| (0.0..=1.0).contains(p)), "a probability is outside [0, 1]")?;
    let sum_to_one = table.outer_iter().all(|row| (row.sum() - 1.0).abs() < 1e-9);
    ensure(sum_to_one, "a row of probabilities does not sum to 1")?;
    Ok(table)
}

pub(super) fn numbers<M: Regressor>(model: &M, features: &Features) -> Result<Array2<f64>> {
    Ok(Array1::from(model.predict(features)?).insert_axis(Axis(1)))
}

pub(super) fn transformed<M: Transform>(model: &M, features: &Features) -> Result<Array2<f64>> {
    let output = model.transform(features)?;
    let mut cells = output.cells().to_dense();
    let columns = output.schema().map_or(&[][..], Schema::columns);
    for (mut cells, column) in cells.columns_mut().into_iter().zip(columns) {
        // Tables may number a level differently, so it counts by its name.
        let Some(levels) = column.levels() else { continue };
        let code = |at: f64| levels[at as usize].bytes().map(f64::from).sum();
        cells.mapv_inplace(|cell| if cell.is_nan() { cell } else { code(cell) });
    }
    // A transform may pass missing cells on to a later step.
    Ok(cells.mapv(|cell| if cell.is_nan() { f64::MIN } else { cell }))
}

fn agrees_with_predictions<M: Classifier>(
    model: &M,
    features: &Features,
    table: &Array2<f64>,
) -> Result<()> {
    ensure(table.ncols() == model.n_classes(), "there is not one column for each class")?;
    let agrees = best_classes(table.view()) == model.predict(features)?;
    ensure(agrees, "the largest entry is not the predicted class")
}
