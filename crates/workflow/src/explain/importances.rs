//! Which columns a model relies on.

use learnable_core::ndarray::ArrayView1;
use learnable_core::prelude::*;
use learnable_core::rand::seq::SliceRandom;
use learnable_model::internal::at_most;
use learnable_model::{InputColumn, Model};
use serde::Serialize;

use super::drafts::{Drafts, is_same};
use super::outputs::Outputs;
use crate::TestSet;
use crate::score::Truth;

/// Each column costs at most this many predictions. A wide table gets fewer, down to `LEAST_ROWS`,
/// so that all columns cost `MOST_PREDICTIONS`.
const MOST_ROWS: usize = 5000;
const LEAST_ROWS: usize = 200;
const MOST_PREDICTIONS: usize = 500_000;

/// Few rows are shuffled several times.
const MOST_SHUFFLES: usize = 10;

/// A forest may give a class no vote at all, and that one row would otherwise outweigh a column.
const LEAST_PROBABILITY: f64 = 1e-4;

/// How much a model relies on each of its input columns.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Importances {
    /// What the figures are.
    pub measure: Measure,
    /// How many rows they were measured on.
    pub rows: usize,
    /// Each column that the model uses with its figure, from the greatest to the least.
    pub columns: Vec<(String, f64)>,
}

/// What the figures of [`Importances`] are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Measure {
    /// The rise of the log loss when the column is shuffled.
    LogLoss,
    /// The rise of the error rate, for a classifier without probabilities.
    Error,
    /// The rise of the root of the mean squared error.
    Rmse,
    /// The mean size of the column's [shares](crate::Explanation), which needs no targets.
    MeanShare,
}

impl Measure {
    /// What it is, in a phrase.
    pub fn about(self) -> &'static str {
        match self {
            Self::LogLoss => "the rise of the log loss when the column is shuffled",
            Self::Error => "the rise of the error rate when the column is shuffled",
            Self::Rmse => "the rise of the RMSE when the column is shuffled",
            Self::MeanShare => "the mean size of the column's share of the score",
        }
    }
}

/// The loss of one row of the test set, by its place, under the model's outputs for it.
type Loss<'a> = Box<dyn Fn(usize, ArrayView1<'_, f64>) -> f64 + Sync + 'a>;

impl Importances {
    /// Permutation importances (Breiman, 2001): how much worse `model` does on `test` when one input
    /// column is shuffled among the rows. A column that is of no use gets about 0, or less.
    ///
    /// Of many rows, the seed of `context` draws at most 5,000.
    ///
    /// # Errors
    /// If `model` is not the one that `test` was made for.
    pub fn of(model: &Model, test: &TestSet, context: &Context) -> Result<Self> {
        let outputs = Outputs::new(model, test.features())?;
        let (measure, loss) = loss_of(outputs, test.truth())?;
        let total = |sum: f64| if measure == Measure::Rmse { sum.max(0.0).sqrt() } else { sum };
        let columns = model.input_columns();
        let allowed = (MOST_PREDICTIONS / columns.len().max(1)).clamp(LEAST_ROWS, MOST_ROWS);
        let chosen = at_most(allowed, test.features().n_rows(), &context.child(0));
        let rows = model.inputs().arrange(&test.features().select(&chosen)?)?;
        let n_rows = chosen.len();

        let mut random = context.child(1).random();
        let mut shuffles =
            vec![Vec::from_iter(0..n_rows); (allowed / n_rows.max(1)).min(MOST_SHUFFLES)];
        shuffles.iter_mut().for_each(|donors| donors.shuffle(&mut random));

        // The losses of some of the rows, with the cell of `column` that each takes from a donor.
        let losses = |pairs: &[(usize, usize)], column: usize| -> Result<Vec<f64>> {
            let (mut drafts, mut losses) = (Drafts::like(&rows), Vec::new());
            for (place, &(row, donor)) in pairs.iter().enumerate() {
                let cells = rows.cells();
                drafts.push(cells.row(row), [(column, cells.row(donor).get(column))]);
                if drafts.is_full() || place + 1 == pairs.len() {
                    let said = outputs.of(&drafts.take()?)?;
                    let each = said.outer_iter().zip(&pairs[losses.len()..]);
                    losses.extend(each.map(|(said, &(row, _))| loss(chosen[row], said)));
                }
            }
            Ok(losses)
        };
        let own = context.install(|| losses(&Vec::from_iter((0..n_rows).zip(0..)), 0))?;
        let before = own.iter().sum::<f64>() / n_rows as f64;

        let rise = |place: usize| -> Result<f64> {
            context.report("columns", place, Some(columns.len()))?;
            let (column, cells, mut rise) = (columns[place].place, rows.cells(), 0.0);
            let cell = |row: usize| cells.row(row).get(column);
            for donors in &shuffles {
                let pairs = donors.iter().copied().enumerate();
                let changed = Vec::from_iter(pairs.filter(|it| !is_same(cell(it.0), cell(it.1))));
                let after = losses(&changed, column)?.into_iter().zip(&changed);
                let change: f64 = after.map(|(loss, &(row, _))| loss - own[row]).sum();
                rise += total(before + change / n_rows as f64) - total(before);
            }
            Ok(rise / shuffles.len() as f64)
        };
        let rises = context.parallel_map(columns.len(), rise)?;
        Ok(Self::ranked(measure, n_rows, &columns, rises))
    }

    pub(super) fn ranked(
        measure: Measure,
        rows: usize,
        columns: &[InputColumn],
        figures: Vec<f64>,
    ) -> Self {
        let mut columns = Vec::from_iter(columns.iter().map(|it| it.name.clone()).zip(figures));
        columns.sort_by(|a, b| b.1.total_cmp(&a.1));
        Self { measure, rows, columns }
    }
}

fn loss_of<'a>(outputs: Outputs<'_>, truth: &'a Truth) -> Result<(Measure, Loss<'a>)> {
    match (truth, outputs.model.as_labeller()) {
        (Truth::Numbers(truth), None) => {
            Ok((Measure::Rmse, Box::new(|row, said| (said[0] - truth[row]).powi(2))))
        }
        (Truth::Labels(given), Some((_, classes))) => {
            let labels = classes.labels(given);
            // A class that training never saw is never predicted.
            let of_truth = move |row: usize, said: ArrayView1<'_, f64>| {
                labels[row].map_or(0.0, |label| said[label])
            };
            Ok(match outputs.are_probabilities {
                true => (
                    Measure::LogLoss,
                    Box::new(move |row, said| -of_truth(row, said).max(LEAST_PROBABILITY).ln()),
                ),
                false => (Measure::Error, Box::new(move |row, said| 1.0 - of_truth(row, said))),
            })
        }
        _ => Err(Error::unsupported("these rows are for a model of another task")),
    }
}
