//! Fits each machine's sigmoid to outputs on rows that it was not trained on.

use learnable_core::{Context, Result, Splitter};
use learnable_linalg::vector::Real;

use super::platt::{Observation, Sigmoid};
use super::training::Training;
use crate::expansion::weighted_sum;
use crate::matrix::Matrix;
use crate::solver::Machine;

const FOLDS: usize = 5;

pub(super) fn calibrate<T: Real>(
    training: &Training<'_>,
    matrix: &Matrix<'_, T>,
    machines: &[Machine],
    context: &Context,
) -> Result<Vec<Sigmoid>> {
    let fold_of = assign_folds(training, context)?;
    let mut observations = vec![Vec::new(); machines.len()];
    for fold in 0..=fold_of.iter().copied().max().unwrap_or(0) {
        let is_trained_on = |row: usize| fold_of[row] != fold;
        let partial = training.machines(matrix, &is_trained_on, &context.child(fold))?;
        for (number, &contest) in training.contests.iter().enumerate() {
            let (seen, unseen): (Vec<_>, Vec<_>) =
                training.sides(contest).partition(|&(row, _)| is_trained_on(row));
            // A machine that met only one side says nothing about the boundary.
            let met_both = seen.iter().any(|&(_, side)| side != seen[0].1);
            let machine = if met_both { &partial[number] } else { &machines[number] };
            let rows: Vec<_> = unseen.iter().map(|&(row, _)| row).collect();
            let sums = weighted_sum(matrix, &rows, machine.support(), machine.dual_coefficients());
            observations[number].extend(unseen.iter().zip(sums).map(|(&(row, side), sum)| {
                let (output, weight) = (sum + machine.intercept(), training.sample.weight(row));
                Observation { output, is_positive: side > 0.0, weight }
            }));
        }
    }
    Ok(observations.iter().map(|observations| Sigmoid::fit(observations)).collect())
}

/// Rows without weight are left out of the draw, so that they change nothing.
fn assign_folds(training: &Training<'_>, context: &Context) -> Result<Vec<usize>> {
    let mut fold_of = vec![0; training.sample.n_rows()];
    let counted: Vec<_> = (0..fold_of.len()).filter(|&row| training.weights[row] > 0.0).collect();
    let splitter = Splitter::stratified(&training.sample.select(&counted)?);
    if splitter.most_folds() > 1 {
        let splits = splitter.folds(FOLDS.min(splitter.most_folds()), context)?;
        for (fold, split) in splits.iter().enumerate() {
            split.test().iter().for_each(|&at| fold_of[counted[at]] = fold);
        }
    }
    Ok(fold_of)
}
