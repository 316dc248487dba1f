//! A frame's columns as the rows that learners and models take.

use std::borrow::Cow;

use learnable_core::ndarray::Array2;
use learnable_core::{Column, Features, Schema, Writing, quoted};

use super::{Frame, Slot};
use crate::cells::{Decimal, Finding};
use crate::{Error, Result};

/// Where the cells of a feature lie.
enum Cells<'a> {
    Own(Cow<'a, [f64]>),
    InMatrix(usize),
}

impl Frame {
    /// The columns at these indices, to train on. Those that were read as a matrix are not copied.
    ///
    /// # Errors
    /// If a column of mostly numbers has a cell that is neither a number nor missing, or has
    /// numbers in more than one unit.
    pub fn features(&self, columns: &[usize]) -> Result<Features> {
        if let Some(matrix) = self.matrix_of(columns) {
            return Ok(matrix.clone());
        }
        let column = |&at: &usize| match (self.columns.get(at), self.in_matrix(at)) {
            (_, Some((place, column))) => Ok((column.clone(), Cells::InMatrix(place))),
            (Some(Slot::Own(series)), _) => {
                let own = series.as_feature(&self.origin, self.header.is_declared_categorical(at));
                own.map(|(column, cells)| (column, Cells::Own(cells)))
            }
            _ => Err(self.series(at).expect_err("it is absent or was not read")),
        };
        self.assemble(columns.iter().map(column))
    }

    /// How the frame's file was written, with the units of the columns at these indices.
    pub fn writing(&self, columns: &[usize]) -> Writing {
        let mut writing = Writing::clone(&self.origin.writing);
        writing.decimal_mark = self.origin.finding.mark().map(Decimal::mark);
        for slot in columns.iter().filter_map(|&at| self.columns.get(at)) {
            if let Slot::Own(series) = slot {
                series.describe(&mut writing);
            }
        }
        writing
    }

    /// The same rows, with their cells read by the conventions of a model's `training` file: its
    /// words for a gap, and its units.
    #[must_use]
    pub fn like(&self, training: &Writing) -> Cow<'_, Self> {
        match self.was_read_like(training) {
            true => Cow::Borrowed(self),
            false => Cow::Owned(Self { origin: self.origin.like(training).into(), ..self.clone() }),
        }
    }

    /// The columns at these indices, as those of a model's `schema`. A level that training lacks is
    /// added to its column's levels, and is not a gap.
    ///
    /// # Errors
    /// If a cell of a numeric column is neither a number nor missing, or has another unit than in
    /// training. If a categorical column was read as measurements.
    pub fn features_as(&self, columns: &[usize], schema: &Schema) -> Result<Features> {
        let known = schema.columns();
        if columns.len() != known.len() {
            let (wanted, given) = (known.len(), columns.len());
            let reason = format!("the schema has {wanted} columns, but {given} are given");
            return Err(Error::in_file(self.source(), reason));
        }
        let extends = |(own, known): (&Column, &Column)| match (own.levels(), known.levels()) {
            (Some(all), Some(first)) => own.name() == known.name() && all.starts_with(first),
            _ => own == known,
        };
        let is_ready = |matrix: &&Features| {
            let own = matrix.schema().map_or(&[][..], Schema::columns);
            // A code such as −999 is still a number, unless the reader knew it.
            (!self.origin.gaps.has_codes() || self.origin.writing.missing.is_some())
                && own.iter().zip(known).all(extends)
                && self.origin.training.as_ref().is_none_or(|training| {
                    training.times.keys().all(|name| self.origin.writing.times.contains_key(name))
                })
        };
        if let Some(matrix) = self.matrix_of(columns).filter(is_ready) {
            return Ok(matrix.clone());
        }
        let all = columns.iter().map(|&at| self.series(at)).collect::<Result<Vec<_>>>()?;
        let columns = all.iter().zip(known).map(|(own, known)| own.as_known(known, &self.origin));
        self.assemble(columns.map(|it| it.map(|(column, cells)| (column, Cells::Own(cells)))))
    }

    /// Why a reader that knew a model might have found other rows or numbers in the frame's file,
    /// if it might. The model has the features `schema`, from a `training` file of `width` columns.
    pub fn doubt(&self, schema: &Schema, training: &Writing, width: usize) -> Option<String> {
        if self.line(0).is_none() || self.was_read_like(training) {
            return None;
        }
        let own = &self.origin.writing;
        let is_alike = own.delimiter == training.delimiter && self.columns.len() == width;
        let mut levels = schema.columns().iter().filter_map(Column::levels).flatten();
        let totals = &self.origin.total_words;
        match (own.has_header, training.has_header, self.origin.finding) {
            (true, false, _) => {
                Some("its first line was taken for a header, which training had not".into())
            }
            (false, true, _) => {
                Some("its first line was taken for a row, but may be the header".into())
            }
            (false, false, _) if !is_alike => {
                Some("it has no header, and its columns are not laid out as in training".into())
            }
            (.., Finding::Assumed(mark)) if Decimal::of(training).is_some_and(|it| it != mark) => {
                Some("its numbers do not show their decimal mark, and training had another".into())
            }
            (.., Finding::Shown(mark))
                if own.delimiter == training.delimiter
                    && Decimal::of(training).is_some_and(|it| it != mark) =>
            {
                Some(
                    "it has the delimiter of training, but seems to have another decimal mark"
                        .into(),
                )
            }
            _ if totals.is_empty() => None,
            _ => levels.find(|level| totals.contains(&level.to_lowercase())).map(|level| {
                format!("a line was passed over as a total, but {} is a level", quoted(level))
            }),
        }
    }

    fn was_read_like(&self, training: &Writing) -> bool {
        self.origin.training.as_deref() == Some(training)
    }

    /// The matrix, if it is just these columns.
    fn matrix_of(&self, columns: &[usize]) -> Option<&Features> {
        let places = columns.iter().map(|&column| Some(self.in_matrix(column)?.0));
        self.matrix.as_ref().filter(|matrix| places.eq((0..matrix.n_features()).map(Some)))
    }

    fn assemble<'a>(
        &self,
        columns: impl Iterator<Item = Result<(Column, Cells<'a>)>>,
    ) -> Result<Features> {
        let (kinds, columns): (Vec<_>, Vec<_>) = columns.collect::<Result<_>>()?;
        let matrix = self.matrix.as_ref().map(Features::cells);
        let cell = |(row, column): (usize, usize)| match &columns[column] {
            Cells::Own(cells) => cells[row],
            &Cells::InMatrix(place) => matrix.map_or(f64::NAN, |it| it.row(row).get(place)),
        };
        let cells = Array2::from_shape_fn((self.n_rows, columns.len()), cell);
        let features = Schema::new(kinds).and_then(|schema| Features::table(cells, schema));
        features.map_err(|error| Error::in_file(self.source(), error))
    }
}
