//! How a model's mean prediction follows one column.

use std::cmp::Reverse;

use learnable_core::ndarray::Axis;
use learnable_core::prelude::*;
use learnable_core::quoted;
use learnable_data::Kind;
use learnable_model::Model;
use learnable_model::internal::at_most;

use super::drafts::Drafts;
use super::outputs::Outputs;

const MOST_ROWS: usize = 500;
const MOST_NUMBERS: usize = 20;
const MOST_LEVELS: usize = 12;

/// Partial dependence (Friedman, 2001): the mean prediction for some rows, if all of them had the
/// same value in one column.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Dependence {
    /// The column's name.
    pub column: String,
    /// The values that it was given.
    pub values: Tried,
    /// For each value, how many of the given rows have it, or lie nearest to it.
    pub counts: Vec<usize>,
    /// A row for each value. A regressor has one column, its mean number. A classifier has one for
    /// each class: its mean probability or, without those, the share of the rows that get it.
    pub means: Array2<f64>,
}

/// The values of a [`Dependence`].
#[derive(Clone, Debug, PartialEq)]
pub enum Tried {
    /// Ascending: all that occur if they are at most 20, or else 20 quantiles without repeats.
    Numbers(Vec<f64>),
    /// The same, in seconds since 1970.
    Times(Vec<f64>),
    /// At most 12, from the commonest.
    Levels(Vec<String>),
}

impl Dependence {
    /// That of `model` on its input `column`, over rows that [`Inputs::rows`](crate::Inputs::rows)
    /// or a [`TestSet`](crate::TestSet) gave. `None` for free text, or if the rows have only gaps.
    ///
    /// Of many rows, the seed of `context` draws 500, and the same ones for each column.
    ///
    /// # Errors
    /// If the model has no such column, or learned without targets.
    pub fn of(
        model: &Model,
        features: &Features,
        column: &str,
        context: &Context,
    ) -> Result<Option<Self>> {
        let outputs = Outputs::new(model, features)?;
        let found = model.input_columns().into_iter().find(|it| it.name == column);
        let absent = || Error::data(format!("the model uses no column {}", quoted(column)));
        let (input, features) = (found.ok_or_else(absent)?, model.inputs().arrange(features)?);
        let cells = features.cells().iter().map(|row| row.get(input.place));
        let known = Vec::from_iter(cells.filter(|cell| !cell.is_nan()));
        if known.is_empty() || input.kind == Kind::Text {
            return Ok(None);
        }
        let levels = features.schema().and_then(|schema| schema.columns()[input.place].levels());
        let (grid, counts) = match levels {
            Some(levels) => commonest(&known, levels),
            None => quantiles(known),
        };

        let rows = features.select(&at_most(MOST_ROWS, features.n_rows(), context))?;
        let mean_at = |point: usize| -> Result<Array1<f64>> {
            let mut drafts = Drafts::like(&rows);
            rows.cells().iter().for_each(|row| drafts.push(row, [(input.place, grid[point])]));
            Ok(outputs.of(&drafts.take()?)?.sum_axis(Axis(0)) / rows.n_rows() as f64)
        };
        let means = context.parallel_map(grid.len(), mean_at)?;
        let means = Array2::from_shape_fn((grid.len(), means[0].len()), |(at, of)| means[at][of]);
        let values = match (levels, input.kind) {
            (Some(levels), _) => {
                Tried::Levels(grid.iter().map(|&level| levels[level as usize].clone()).collect())
            }
            (None, Kind::Time) => Tried::Times(grid),
            (None, _) => Tried::Numbers(grid),
        };
        Ok(Some(Self { column: input.name, values, counts, means }))
    }
}

fn commonest(cells: &[f64], levels: &[String]) -> (Vec<f64>, Vec<usize>) {
    let mut counts = vec![0; levels.len()];
    cells.iter().for_each(|&cell| counts[cell as usize] += 1);
    let mut present = Vec::from_iter((0..levels.len()).filter(|&level| counts[level] > 0));
    present.sort_by_key(|&level| (Reverse(counts[level]), &levels[level]));
    present.into_iter().take(MOST_LEVELS).map(|level| (level as f64, counts[level])).unzip()
}

fn quantiles(mut cells: Vec<f64>) -> (Vec<f64>, Vec<usize>) {
    cells.sort_unstable_by(f64::total_cmp);
    let mut grid = cells.clone();
    grid.dedup();
    if grid.len() > MOST_NUMBERS {
        let middle = |part: usize| cells[(2 * part + 1) * cells.len() / (2 * MOST_NUMBERS)];
        grid = (0..MOST_NUMBERS).map(middle).collect();
        grid.dedup();
    }
    let borders = Vec::from_iter(grid.windows(2).map(|pair| pair[0].midpoint(pair[1])));
    let mut counts = vec![0; grid.len()];
    cells.iter().for_each(|cell| counts[borders.partition_point(|border| border < cell)] += 1);
    (grid, counts)
}
