//! Frees numeric columns from their units, gaps and outliers.

use learnable_core::prelude::*;
use learnable_core::program::{Binary, Builder, Field, Table, Unary, Value, misfit};
use learnable_core::{Column, Schema};
use serde::{Deserialize, Serialize};

/// A new value counts as no further outside the training range than this share of that range.
const REACH: f64 = 0.5;
const MOST_PIECES: usize = 12;
const ROWS_PER_PIECE: usize = 100;
/// All columns together have at most so many pieces.
const ALL_PIECES: usize = 300;
/// How far a piece rises, beside the 1 of a level. It sets how smooth the penalty makes a curve.
const RISE: f64 = 0.7;
/// The quantiles of more rows are those of a sample.
const MOST_ROWS: usize = 20_000;

/// What a number becomes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Form {
    /// Its distance from the median, in usual distances.
    Straight,
    /// The inverse hyperbolic sine of that, which is like a logarithm in the tails, and a ramp between
    /// each pair of adjacent quantiles (Gorishniy, Rubachev and Babenko, 2022).
    Pieces,
}

/// A fitted step. A gap counts as the median, and is marked if training had any. Categories pass
/// through, and the outputs are named by number.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Shaping {
    form: Form,
    /// `None` for a category.
    curves: Vec<Option<Curve>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Curve {
    median: f64,
    /// 0 for a constant column.
    unit: f64,
    limits: (f64, f64),
    knots: Vec<f64>,
    marks_gaps: bool,
}

/// Into how many pieces each numeric column of these rows is cut.
pub(crate) fn n_pieces(features: &Features) -> usize {
    let n_numeric = (0..features.n_features()).filter(|&at| levels(features, at).is_none()).count();
    (features.n_rows() / ROWS_PER_PIECE).clamp(5, MOST_PIECES).min(ALL_PIECES / n_numeric.max(1))
}

fn levels(features: &Features, column: usize) -> Option<&[String]> {
    features.schema()?.columns()[column].levels()
}

impl Curve {
    fn fit(features: &Features, column: usize, form: Form, n_pieces: usize) -> Self {
        let known = features.cells().iter().map(|row| row.get(column)).filter(|it| !it.is_nan());
        let known = Vec::from_iter(known);
        let marks_gaps = known.len() < features.n_rows();
        let ends = |end: fn(f64, f64) -> f64| known.iter().copied().reduce(end).unwrap_or(0.0);
        let (least, greatest) = (ends(f64::min), ends(f64::max));
        let mut values =
            Vec::from_iter(known.iter().copied().step_by(known.len().div_ceil(MOST_ROWS).max(1)));
        values.sort_unstable_by(f64::total_cmp);
        let median = values.get(values.len() / 2).copied().unwrap_or(0.0);
        // Without the rows at the median, a column that is mostly 0 still has a usual distance.
        let mut distances =
            Vec::from_iter(values.iter().map(|it| (it - median).abs()).filter(|&it| it > 0.0));
        distances.sort_unstable_by(f64::total_cmp);
        let unit = match (distances.last(), form) {
            _ if features.cells().is_constant(least, greatest) => 0.0,
            (None, _) => greatest - least,
            (Some(most), Form::Straight) => {
                let squares: f64 = distances.iter().map(|it| (it / most).powi(2)).sum();
                most * (squares / distances.len() as f64).sqrt()
            }
            _ => distances[distances.len() * 2 / 3],
        };
        let mut knots = Vec::new();
        if form == Form::Pieces && unit > 0.0 {
            knots.extend((0..=n_pieces).map(|at| values[at * (values.len() - 1) / n_pieces]));
            knots.dedup();
        }
        if knots.len() < 3 {
            knots.clear();
        }
        let reach = REACH * greatest - REACH * least;
        let limits = ((least - reach).max(f64::MIN), (greatest + reach).min(f64::MAX));
        Self { median, unit: unit.min(f64::MAX), limits, knots, marks_gaps }
    }

    fn width(&self) -> usize {
        self.knots.len().max(1) + usize::from(self.marks_gaps)
    }

    fn push(&self, cell: f64, form: Form, out: &mut Vec<f64>) {
        let value =
            if cell.is_nan() { self.median } else { cell.max(self.limits.0).min(self.limits.1) };
        let distance = if self.unit > 0.0 { (value - self.median) / self.unit } else { 0.0 };
        out.push(if form == Form::Straight { distance } else { distance.asinh() });
        let ramp = |ends: &[f64]| RISE * ((value - ends[0]) / (ends[1] - ends[0])).clamp(0.0, 1.0);
        out.extend(self.knots.windows(2).map(ramp));
        out.extend(self.marks_gaps.then_some(f64::from(cell.is_nan())));
    }

    /// The distances and the ramps that [`push`](Self::push) gives, for all `curves` at once.
    fn lower(curves: &[&Self], form: Form, builder: &mut Builder, cells: Value) -> (Value, Value) {
        let each = |of: fn(&Self) -> f64| Vec::from_iter(curves.iter().map(|it| of(it)));
        let limited = builder.clamp(cells, each(|it| it.limits.0), each(|it| it.limits.1));
        let values = builder.with(Binary::Fill, limited, each(|it| it.median));
        let offsets = builder.with(Binary::Subtract, values, each(|it| it.median));
        let units = each(|it| if it.unit > 0.0 { it.unit } else { f64::INFINITY });
        let mut distances = builder.with(Binary::Divide, offsets, units);
        if form == Form::Pieces {
            distances = builder.map(Unary::Asinh, distances);
        }
        let pieces = || {
            let own = |(curve, cell): (&'_ &'_ Self, _)| {
                Vec::from_iter(curve.knots.windows(2).map(|it| (cell, it[0], it[1])))
            };
            curves.iter().zip(values.cells()).flat_map(own)
        };
        let repeated = builder.pick(pieces().map(|it| it.0));
        let offsets =
            builder.with(Binary::Subtract, repeated, Vec::from_iter(pieces().map(|it| it.1)));
        let shares =
            builder.with(Binary::Divide, offsets, Vec::from_iter(pieces().map(|it| it.2 - it.1)));
        let shares = builder.clamp(shares, [0.0], [1.0]);
        (distances, builder.with(Binary::Multiply, shares, [RISE]))
    }
}

impl Shaping {
    pub(crate) fn fit(features: &Features, form: Form) -> Self {
        let n_pieces = n_pieces(features).max(1);
        let curve =
            |at| levels(features, at).is_none().then(|| Curve::fit(features, at, form, n_pieces));
        Self { form, curves: (0..features.n_features()).map(curve).collect() }
    }

    /// The name of the output of the category in this `column`.
    pub(crate) fn name_of(column: usize) -> String {
        format!("{column}")
    }
}

impl Transform for Shaping {
    fn transform(&self, features: &Features) -> Result<Features> {
        features.require_width(self.curves.len())?;
        let mut columns = Vec::new();
        for (at, curve) in self.curves.iter().enumerate() {
            match (curve, levels(features, at)) {
                (None, Some(levels)) => {
                    columns.push(Column::categorical(Self::name_of(at), levels))
                }
                (Some(curve), None) => columns
                    .extend((0..curve.width()).map(|part| Column::numeric(format!("{at}.{part}")))),
                _ => return Err(other_kind(features, at)),
            }
        }
        let shape = (features.n_rows(), columns.len());
        let mut cells = Vec::with_capacity(shape.0 * shape.1);
        for row in features.cells().iter() {
            for (at, curve) in self.curves.iter().enumerate() {
                match curve {
                    Some(curve) => curve.push(row.get(at), self.form, &mut cells),
                    None => cells.push(row.get(at)),
                }
            }
        }
        let cells = Array2::from_shape_vec(shape, cells).map_err(Error::other)?;
        match self.curves.iter().all(Option::is_some) {
            true => Features::new(cells),
            false => Features::table(cells, Schema::new(columns)?),
        }
    }

    fn lower_step(&self, builder: &mut Builder, rows: &Table) -> Result<Table> {
        let inputs = builder.spread(&rows.arranged(None::<&[String]>, self.curves.len())?);
        let curves = Vec::from_iter(self.curves.iter().flatten());
        let places = Vec::from_iter((0..inputs.len()).filter(|&at| self.curves[at].is_some()));
        let numbers = places.iter().map(|&at| inputs[at].clone()).collect();
        let cells = builder.numbers(&Table { names: None, fields: numbers })?;
        let (distances, ramps) = Curve::lower(&curves, self.form, builder, cells);
        let (mut ramps, gaps) = (ramps.cells(), builder.map(Unary::IsGap, cells));

        let (mut names, mut fields, mut number) = (Vec::new(), Vec::new(), 0);
        for (at, (curve, input)) in self.curves.iter().zip(inputs).enumerate() {
            match (curve, input) {
                (None, category @ Field::Category(_)) => {
                    names.push(Self::name_of(at));
                    fields.push(category);
                }
                (Some(curve), _) => {
                    names.extend((0..curve.width()).map(|part| format!("{at}.{part}")));
                    fields.push(Field::Number(distances.cell(number)));
                    fields.extend(
                        ramps.by_ref().take(curve.knots.windows(2).len()).map(Field::Number),
                    );
                    fields.extend(curve.marks_gaps.then(|| Field::Number(gaps.cell(number))));
                    number += 1;
                }
                _ => return Err(misfit()),
            }
        }
        Ok(Table { names: self.curves.iter().any(Option::is_none).then_some(names), fields })
    }
}

fn other_kind(features: &Features, column: usize) -> Error {
    Error::data(match features.schema() {
        Some(schema) => format!(
            "column {} is not of the kind that it was in training",
            learnable_core::quoted(schema.columns()[column].name())
        ),
        None => "the model has categorical columns, so these rows must be a table".into(),
    })
}
