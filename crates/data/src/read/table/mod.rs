//! Delimited text, as people and spreadsheets save it.

mod arff;
mod body;
mod decimal;
mod delimiter;
mod dialect;
mod frame;
mod gather;
mod header;
mod known;
mod layout;
mod records;
mod targets;
mod totals;

use std::collections::BTreeSet;
use std::sync::Arc;

use learnable_core::ndarray::Array2;
use learnable_core::{Column, Features, Schema, Writing, find_columns};

pub(super) use dialect::Dialect;
pub(super) use known::Known;
pub(super) use records::Records;
#[cfg(any(feature = "arrow", feature = "excel"))]
pub(super) use records::cleaned;
#[cfg(feature = "arrow")]
pub(super) use {
    frame::MOST_SPELLINGS,
    layout::{is_nameless, names as column_names},
};

use super::Reader;
use crate::cells::{
    Decimal, Fault, Finding, Gaps, KnownLevels, NO_WAY_OUT, Notation, Numbers, WAYS_OUT,
    describe_gap,
};
use crate::{Error, Header, Result, quoted};
use records::Record;

/// The cells of a delimited file. Choose columns, and take them as features, labels or numbers.
///
/// Methods take columns by index from 0, and return an error for one that does not exist.
#[derive(Clone, Debug)]
pub struct Table {
    header: Header,
    /// Without what only the cells can tell.
    writing: Arc<Writing>,
    gaps: Arc<Gaps>,
    finding: Finding,
    known: Option<Arc<Known>>,
    records: Records,
    notes: Vec<String>,
    n_empty_at_end: usize,
}

impl Table {
    /// A table that has no column yet.
    fn new(
        file: &str,
        has_header: bool,
        delimiter: u8,
        gaps: Gaps,
        finding: Finding,
        options: &Reader,
    ) -> Self {
        let mut writing = Writing::default();
        writing.has_header = has_header;
        writing.delimiter = Some(delimiter.into());
        writing.missing = options.missing_words();
        writing.day_first = options.day_first;
        Self {
            header: Header {
                is_first_line: has_header,
                ..Header::new(file, Vec::new(), has_header)
            },
            writing: writing.into(),
            gaps: gaps.into(),
            finding,
            known: options.known.clone(),
            records: Records::default(),
            notes: Vec::new(),
            n_empty_at_end: 0,
        }
    }

    /// The number of rows, which is at least one. A line of empty cells is a row, unless only such
    /// lines follow it.
    pub fn n_rows(&self) -> usize {
        self.records.len()
    }

    /// The number of lines of empty cells after the last row.
    pub fn n_empty_at_end(&self) -> usize {
        self.n_empty_at_end
    }

    /// Whether the file has nothing in `row`, or a subtotal. All its cells are then missing.
    pub fn is_empty_row(&self, row: usize) -> bool {
        row < self.n_rows() && self.records.get(row).is_empty()
    }

    /// The line of the file, counted from 1, on which `row` starts, if there is such a row.
    pub fn line(&self, row: usize) -> Option<usize> {
        (row < self.n_rows()).then(|| self.records.get(row).line)
    }

    /// What the columns are called.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// The columns' names. A column without one is called by its number, counted from 1.
    pub fn names(&self) -> &[String] {
        self.header.names()
    }

    /// Whether the file names its columns.
    pub fn has_header(&self) -> bool {
        self.writing.has_header
    }

    /// How the file is written, for [`Reader::like`].
    pub fn writing(&self) -> Writing {
        let mut writing = Writing::clone(&self.writing);
        writing.decimal_mark = self.finding.mark().map(Decimal::mark);
        let notation = self.notation();
        for &column in self.data_columns().iter().filter(|&&at| !self.is_categorical(at)) {
            let mut numbers = Numbers::default();
            if self.cells(column).all(|cell| numbers.read(&notation, cell).is_ok()) {
                numbers.describe(&self.names()[column], &mut writing);
            }
        }
        writing
    }

    /// All columns but the nameless ones that are empty or, coming first, hold row names.
    pub fn data_columns(&self) -> &[usize] {
        self.header.data_columns()
    }

    /// The lines that are no rows, such as a title, and the empty rows, in sentences for the user.
    /// Of a file that is read in parts, [`Parts::notes`](super::Parts::notes) has them all.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// As [`Header::position`].
    pub fn position(&self, column: &str) -> Result<usize> {
        self.header.position(column)
    }

    /// As [`Header::named`].
    pub fn named(&self, name: &str) -> Option<usize> {
        self.header.named(name)
    }

    /// Makes `column` categorical, even if its cells look like numbers.
    pub fn set_categorical(&mut self, column: usize) {
        self.header.declared.insert(column);
    }

    /// Whether ARFF declares `column` categorical, or it was [set](Table::set_categorical) so.
    pub fn is_declared_categorical(&self, column: usize) -> bool {
        self.header.is_declared_categorical(column)
    }

    /// The columns as a table with a schema: numeric or categorical, and with missing cells.
    ///
    /// # Errors
    /// If a column of mostly numbers has a cell that is neither a number nor missing, or has
    /// numbers in more than one unit.
    pub fn features(&self, columns: &[usize]) -> Result<Features> {
        Ok(self.gather([], columns, &[])?.0)
    }

    /// The columns of a training table's `schema`, as a model that was fitted on it needs them.
    /// They are found by name. If either file has no header, they are `columns`, in that order.
    ///
    /// A level that training lacks is added to its column's levels, and is not a missing cell.
    ///
    /// # Errors
    /// If a column is absent, or a cell of a numeric column is neither a number nor missing.
    pub fn features_as(&self, columns: &[usize], schema: &Schema) -> Result<Features> {
        let in_file = |error| Error::in_file(self.file(), error);
        let columns = self.locate(columns, schema).map_err(in_file)?;
        self.header.require_columns(&columns)?;
        let notation = self.notation();
        let reader = |(kind, &column)| {
            let numbers = Numbers::of_feature(Column::name(kind), &notation, self.cells(column));
            (kind.levels().map(KnownLevels::new), numbers)
        };
        let mut readers = Vec::from_iter(schema.columns().iter().zip(&columns).map(reader));
        let mut cells = Array2::zeros((self.n_rows(), columns.len()));
        // Row by row, since that is how both the text and the features lie in memory.
        for (record, mut row) in self.records.iter().zip(cells.rows_mut()) {
            for ((&column, reader), out) in columns.iter().zip(&mut readers).zip(&mut row) {
                *out = match reader {
                    (Some(levels), _) => levels.read(&notation, record.cell(column)),
                    (None, numbers) => (numbers.read(&notation, record.cell(column)))
                        .map_err(|fault| self.refuse(&fault, record, column))?,
                };
            }
        }
        let kinds = schema.columns().iter().zip(readers).map(|(kind, reader)| match reader {
            (Some(known), _) => Column::categorical(kind.name(), known.levels),
            (None, _) => kind.clone(),
        });
        Schema::new(kinds.collect())
            .and_then(|schema| Features::table(cells, schema))
            .map_err(in_file)
    }

    fn locate(&self, given: &[usize], schema: &Schema) -> learnable_core::Result<Vec<usize>> {
        let wanted = Vec::from_iter(schema.columns().iter().map(Column::name));
        let had_header = match &self.known {
            Some(known) => known.writing.has_header,
            // A column without a name is called by its number.
            None => {
                wanted.iter().any(|name| name.parse::<usize>().is_err())
                    || !self.header.places(&wanted).contains(&None)
            }
        };
        if had_header && self.has_header() {
            return find_columns(&wanted, &Vec::from_iter(self.names().iter().map(String::as_str)));
        }
        match given.len() == wanted.len() {
            true => Ok(given.to_vec()),
            false => Err(learnable_core::Error::data(format!(
                "the schema has {} columns, but {} are given",
                wanted.len(),
                given.len()
            ))),
        }
    }

    /// The distinct cells of `column` that are not missing, in sorted order.
    pub fn levels(&self, column: usize) -> Vec<&str> {
        let known = self.cells(column).filter(|cell| !self.gaps.among_words(cell));
        Vec::from_iter(BTreeSet::from_iter(known))
    }

    /// The columns as a matrix of finite numbers.
    ///
    /// # Errors
    /// If a cell is missing or is not a number.
    pub fn matrix(&self, columns: &[usize]) -> Result<Array2<f64>> {
        self.header.require_columns(columns)?;
        let mut matrix = Array2::zeros((self.n_rows(), columns.len()));
        let notation = self.notation();
        let mut readers = vec![Numbers::default(); columns.len()];
        for (record, mut row) in self.records.iter().zip(matrix.rows_mut()) {
            for ((&column, numbers), out) in columns.iter().zip(&mut readers).zip(&mut row) {
                let number = numbers.read(&notation, record.cell(column));
                *out = number.map_err(|fault| self.refuse(&fault, record, column))?;
                if out.is_nan() {
                    return Err(self.fault(
                        record.line,
                        column,
                        &describe_gap(record.cell(column)),
                    ));
                }
            }
        }
        Ok(matrix)
    }

    /// Whether `column` holds categories: at least half of its known cells are not numbers, or it
    /// was [declared](Table::is_declared_categorical) so.
    pub fn is_categorical(&self, column: usize) -> bool {
        self.is_declared_categorical(column) || self.notation().are_words(self.cells(column))
    }

    fn file(&self) -> &str {
        self.header.source()
    }

    fn notation(&self) -> Notation<'_> {
        let training = self.known.as_ref().map(|known| &*known.writing);
        Notation {
            gaps: &self.gaps,
            finding: self.finding,
            training,
            day_first: self.writing.day_first,
        }
    }

    fn cells(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        self.records.iter().map(move |record| record.cell(column))
    }

    #[cold]
    fn refuse(&self, fault: &Fault, record: Record<'_>, column: usize) -> Error {
        let cell = record.cell(column);
        if matches!(fault, Fault::Ambiguous) {
            return decimal::ambiguous(self.file(), record.line, column, cell);
        }
        let is_settled = self.known.is_some() || self.is_categorical(column);
        let way_out = if is_settled { NO_WAY_OUT } else { WAYS_OUT };
        self.fault(record.line, column, &fault.describe(cell, way_out))
    }

    fn fault(&self, line: usize, column: usize, fault: &str) -> Error {
        let name = &self.names()[column];
        let name = if self.has_header() { quoted(name) } else { name.clone() };
        Error::on_line(self.file(), line, format!("column {name} {fault}"))
    }
}
