//! One factor of a spread: a curve over the prediction or a number, or a value for each level.

use std::f64::consts::PI;

use learnable_core::prelude::*;
use learnable_core::program::{
    Binary, Builder, Codes, Field, Reduction, Table, Unary, Value, misfit,
};
use learnable_core::{Column, LevelIndex, find_columns};
use serde::{Deserialize, Serialize};

const MOST_KNOTS: usize = 12;
const MOST_LEVELS: usize = 24;
/// A level with fewer rows counts with the gaps.
const LEAST_ROWS: usize = 30;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Term {
    /// The place of its column, or `None` for the prediction.
    place: Option<usize>,
    /// That column's name in a table.
    pub(super) name: Option<String>,
    /// Ascending. The curve is straight between them, and flat beyond.
    knots: Vec<f64>,
    levels: Vec<String>,
    /// The logarithm of the factor at each knot or level, and then for any other cell.
    pub(super) logs: Vec<f64>,
}

/// A row lies this `part` of the way from the log `at` to the next.
#[derive(Clone, Copy)]
pub(super) struct Position {
    at: usize,
    part: f64,
}

impl Position {
    /// The logs that the row depends on, each with its share.
    pub(super) fn shares(self) -> impl Iterator<Item = (usize, f64)> {
        [(self.at, 1.0 - self.part), (self.at + 1, self.part)].into_iter().filter(|it| it.1 > 0.0)
    }
}

impl Term {
    /// A term of no effect, laid out to suit the column at `place` or else the `centres`.
    pub(super) fn over(place: Option<usize>, features: &Features, centres: &[f64]) -> Self {
        let column = place.zip(features.schema()).map(|(at, schema)| &schema.columns()[at]);
        let mut cells = cells(place, features, centres);
        cells.retain(|cell| !cell.is_nan());
        let (knots, levels) = match column.and_then(Column::levels) {
            Some(levels) => (Vec::new(), commonest(levels, &cells)),
            None => (knots(cells), Vec::new()),
        };
        let (name, logs) =
            (column.map(|it| it.name().into()), vec![0.0; knots.len() + levels.len() + 1]);
        Self { place, name, knots, levels, logs }
    }

    pub(super) fn is_sound(&self) -> bool {
        self.logs.len() == self.knots.len() + self.levels.len() + 1
            && self.knots.is_sorted_by(|a, b| a < b)
            && self.logs.iter().chain(&self.knots).all(|it| it.is_finite())
    }

    pub(super) fn positions(&self, features: &Features, centres: &[f64]) -> Result<Vec<Position>> {
        let columns = features.schema().map(|schema| schema.columns());
        let place = match (self.name.as_deref(), columns) {
            (Some(name), Some(columns)) => {
                Some(find_columns(&[name], &Vec::from_iter(columns.iter().map(Column::name)))?[0])
            }
            _ if self.place.is_some_and(|at| at >= features.n_features()) => {
                return Err(Error::data("the rows lack a column that sets the width of intervals"));
            }
            _ => self.place,
        };
        let (other, cells) = (
            Position { at: self.logs.len() - 1, part: 0.0 },
            cells(place, features, centres).into_iter(),
        );
        if let Some(levels) = place.zip(columns).and_then(|(at, columns)| columns[at].levels()) {
            let index = LevelIndex::new(&self.levels);
            let found = Vec::from_iter(
                levels
                    .iter()
                    .map(|level| index.find(level).map_or(other, |at| Position { at, part: 0.0 })),
            );
            return Ok(cells
                .map(|cell| if cell.is_nan() { other } else { found[cell as usize] })
                .collect());
        }
        let knots = &self.knots;
        let position = |cell: f64| match knots.partition_point(|&knot| knot <= cell) {
            _ if cell.is_nan() || knots.is_empty() => other,
            0 => Position { at: 0, part: 0.0 },
            next if next == knots.len() => Position { at: next - 1, part: 0.0 },
            next => Position {
                at: next - 1,
                part: (cell - knots[next - 1]) / (knots[next] - knots[next - 1]),
            },
        };
        Ok(cells.map(position).collect())
    }

    pub(super) fn log(&self, position: Position) -> f64 {
        position.shares().map(|(at, share)| share * self.logs[at]).sum()
    }

    /// The [`log`](Self::log) of each row's position, in a program.
    pub(super) fn lower(
        &self,
        builder: &mut Builder,
        rows: &Table,
        centre: Value,
    ) -> Result<Value> {
        let field = match (&self.name, self.place) {
            (Some(name), _) if rows.names.is_some() => {
                rows.arranged(Some(&[name]), 1)?.fields.pop()
            }
            (_, Some(place)) => rows.fields.get(place).cloned(),
            _ => Some(Field::Number(centre.cell(0))),
        };
        let (knots, logs, other) = (&self.knots, &self.logs, self.logs[self.logs.len() - 1]);
        let cell = match field.ok_or_else(misfit)? {
            Field::Number(_) if knots.is_empty() => return Ok(builder.constant([other])),
            Field::Number(cell) => builder.pick([cell]),
            Field::Category(category) => {
                let listed = logs[..self.levels.len()].iter().map(|&log| vec![log]).collect();
                let logs = Codes { listed, other: vec![other], gap: vec![other] };
                let (cell, logs) = builder.find(&category, &self.levels, &logs);
                return Ok(builder.lookup(cell, logs));
            }
            Field::OneHot(..) => return Err(misfit()),
        };
        let are_passed = builder.with(Binary::Reaches, cell, &knots[..]);
        let (next, is_gap) =
            (builder.reduce(Reduction::Sum, are_passed), builder.map(Unary::IsGap, cell));
        let next = builder.choose(is_gap, cell, next);
        // Each piece has its start, its length, and the logs at its ends.
        let flat = |log: f64| vec![0.0, f64::INFINITY, log, 0.0];
        let piece =
            |at: usize| vec![knots[at - 1], knots[at] - knots[at - 1], logs[at - 1], logs[at]];
        let listed = [flat(logs[0])].into_iter().chain((1..knots.len()).map(piece)).collect();
        let pieces = Codes { listed, other: flat(logs[knots.len() - 1]), gap: flat(other) };
        let piece = builder.lookup(next.cell(0), pieces);
        let [start, length, first, last] = [0, 1, 2, 3].map(|at| builder.pick([piece.cell(at)]));

        let (known, one) = (builder.with(Binary::Fill, cell, [0.0]), builder.constant([1.0]));
        let offset = builder.combine(Binary::Subtract, known, start);
        let part = builder.combine(Binary::Divide, offset, length);
        let rest = builder.combine(Binary::Subtract, one, part);
        let [first, last] = [(rest, first), (part, last)]
            .map(|(share, log)| builder.combine(Binary::Multiply, share, log));
        Ok(builder.combine(Binary::Add, first, last))
    }
}

fn cells(place: Option<usize>, features: &Features, centres: &[f64]) -> Vec<f64> {
    place.map_or_else(
        || centres.to_vec(),
        |at| features.cells().iter().map(|row| row.get(at)).collect(),
    )
}

/// The means of ranges that get narrower towards the ends, where spreads change most.
fn knots(mut cells: Vec<f64>) -> Vec<f64> {
    if cells.len() < LEAST_ROWS {
        return Vec::new();
    }
    cells.sort_unstable_by(f64::total_cmp);
    let count = (cells.len().isqrt() / 4).clamp(2, MOST_KNOTS);
    let edge = |at: usize| {
        ((1.0 - (PI * at as f64 / count as f64).cos()) / 2.0 * cells.len() as f64).round() as usize
    };
    // From the first, so that the mean of equal cells is exactly their value.
    let mean = |own: &[f64]| {
        own[0] + own.iter().map(|cell| (cell - own[0]) / own.len() as f64).sum::<f64>()
    };
    let mut knots = Vec::from_iter((0..count).map(|at| mean(&cells[edge(at)..edge(at + 1)])));
    knots.retain(|knot| knot.is_finite());
    knots.dedup_by(|next, last| next <= last);
    knots
}

fn commonest(levels: &[String], cells: &[f64]) -> Vec<String> {
    let mut counts = vec![0; levels.len()];
    cells.iter().for_each(|&cell| counts[cell as usize] += 1);
    let mut common = Vec::from_iter(counts.into_iter().zip(levels).filter(|it| it.0 >= LEAST_ROWS));
    common.sort_by(|a, b| b.cmp(a));
    common.into_iter().take(MOST_LEVELS).map(|(_, level)| level.clone()).collect()
}
