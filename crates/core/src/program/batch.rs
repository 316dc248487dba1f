//! Runs a program on many rows, a block at a time.

use std::ops::Range;

use ndarray::Array2;
use rayon::prelude::*;

use super::{Program, Route, Scratch, Value};
use crate::{Column, Features, Row, Rows, Storage};

/// The most rows of a block, and the most cells of all its values together.
const ROWS: usize = 256;
const CELLS: usize = 1 << 22;

/// Rows, with what it takes to put them in a [`Scratch`].
struct Reading<'a> {
    program: &'a Program,
    rows: Rows<'a>,
    /// For each of the program's level columns, the rows' levels, and the code of each. Rows that are
    /// fewer than their levels look them up one by one.
    levels: Vec<(&'a [String], Option<Vec<u32>>)>,
}

impl Program {
    /// A matrix for each of `outputs`, with a row for each of `features`.
    ///
    /// `None` unless the rows are dense `f64`, have the program's columns by name and by kind, and
    /// have [finite](super::NotFinite) scores. The fitted model takes other storage itself, and can say
    /// what is wrong with the rest.
    pub fn apply(&self, features: &Features, outputs: &[Value]) -> Option<Vec<Array2<f64>>> {
        let features = match &self.columns {
            Some(columns) => features.by_names(columns.iter().map(Column::name)).ok()?,
            None => std::borrow::Cow::Borrowed(features),
        };
        let (reading, route) = (Reading::new(self, &features)?, self.route(outputs));
        let n_rows = features.n_rows();
        let cells: usize = self.operators(&route).map(|(value, _)| value.width).sum();
        let size = (CELLS / cells.max(1)).clamp(1, ROWS);

        let mut tables = Vec::from_iter(outputs.iter().map(|it| Array2::zeros((n_rows, it.width))));
        let range = |first: usize| (first..n_rows.min(first + size), Vec::new());
        let mut blocks = Vec::from_iter((0..n_rows).step_by(size).map(range));
        for (table, &output) in tables.iter_mut().zip(outputs).filter(|it| it.1.width > 0) {
            let parts = table.as_slice_mut().expect("a new array").chunks_mut(size * output.width);
            blocks.iter_mut().zip(parts).for_each(|(block, part)| block.1.push((output, part)));
        }
        let scratch = || self.scratch(&route, 0);
        let run = |scratch: &mut Scratch, (rows, parts): (_, Vec<(Value, &mut [f64])>)| {
            reading.run(&route, scratch, rows)?;
            parts
                .into_iter()
                .for_each(|(output, part)| part.copy_from_slice(scratch.cells(output)));
            Some(())
        };
        // One block never waits for a busy pool, or starts one.
        match blocks.len() {
            0 | 1 => blocks.into_iter().try_for_each(|block| run(&mut scratch(), block))?,
            _ => blocks.into_par_iter().try_for_each_init(scratch, run)?,
        }
        Some(tables)
    }
}

impl<'a> Reading<'a> {
    fn new(program: &'a Program, features: &'a Features) -> Option<Self> {
        let own = |at: usize| features.schema().and_then(|schema| schema.columns()[at].levels());
        let is_category = |at: usize| program.columns().is_some_and(|it| it[at].levels().is_some());
        let suits = features.storage() == Storage::F64
            && !features.is_gram()
            && features.n_features() == program.n_columns
            // The model behind a program of arrays may know columns by name.
            && (program.columns.is_some() || features.schema().is_none())
            && (0..program.n_columns).all(|at| own(at).is_some() == is_category(at));
        suits.then_some(())?;
        let levels = program.level_columns.iter().map(|(column, known)| {
            let (own, word) = (own(*column).unwrap_or_default(), &mut String::new());
            let codes = own.iter().map(|level| known.code(level, word));
            (own, (own.len() <= features.n_rows()).then(|| codes.collect()))
        });
        Some(Self { program, rows: features.cells(), levels: levels.collect() })
    }

    fn run(&self, route: &Route, scratch: &mut Scratch, rows: Range<usize>) -> Option<()> {
        let Program { number_columns, level_columns, n_columns, .. } = self.program;
        self.program.resize(scratch, route, rows.len());
        for (at, row) in rows.enumerate() {
            let Row::F64(cells) = self.rows.row(row) else { return None };
            let numbers = &mut scratch.numbers()[at * number_columns.len()..];
            if number_columns.len() == *n_columns {
                numbers[..cells.len()].copy_from_slice(cells);
                continue;
            }
            numbers.iter_mut().zip(number_columns).for_each(|(to, &column)| *to = cells[column]);
            let (codes, word) = scratch.levels();
            let codes = &mut codes[at * level_columns.len()..];
            for ((to, (column, known)), levels) in
                codes.iter_mut().zip(level_columns).zip(&self.levels)
            {
                *to = match (cells[*column], levels) {
                    (gap, _) if gap.is_nan() => gap,
                    (level, (_, Some(codes))) => codes[level as usize].into(),
                    (level, (own, None)) => known.code(&own[level as usize], word).into(),
                };
            }
        }
        self.program.run(route, scratch).ok()
    }
}
