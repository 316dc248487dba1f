//! Delimited text, as people and spreadsheets save it.

mod amount;
mod arff;
mod body;
mod columns;
mod decimal;
mod delimiter;
mod dialect;
mod gaps;
mod gather;
mod header;
mod known;
mod layout;
mod number;
mod records;
mod targets;
mod totals;

use std::collections::BTreeSet;
use std::sync::Arc;

use learnable_core::ndarray::Array2;
use learnable_core::{Column, Features, Schema, Writing, find_columns, listed, place_columns};

pub(super) use dialect::Dialect;
pub(super) use gaps::Gaps;
pub(super) use known::Known;
pub use number::Decimal;

use super::Reader;
use crate::{Error, Result, quoted};
use amount::is_amount;
use columns::{KnownLevels, Numbers};
use decimal::Finding;
use records::{Record, Records};

/// The cells of a delimited file. Choose columns, and take them as features, labels or numbers.
///
/// Methods take columns by index from 0, and return an error for one that does not exist.
#[derive(Clone, Debug)]
pub struct Table {
    file: String,
    names: Vec<String>,
    data_columns: Vec<usize>,
    /// The columns that were declared categorical.
    declared: BTreeSet<usize>,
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
        Self {
            file: file.into(),
            names: Vec::new(),
            data_columns: Vec::new(),
            declared: BTreeSet::new(),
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

    /// The table of the rows for which `keep` holds, if there are any.
    pub fn with_rows(mut self, mut keep: impl FnMut(usize) -> bool) -> Option<Self> {
        self.records.retain(|row, _| keep(row));
        (self.n_rows() > 0).then_some(self)
    }

    /// The line of the file, counted from 1, on which `row` starts, if there is such a row.
    pub fn line(&self, row: usize) -> Option<usize> {
        (row < self.n_rows()).then(|| self.records.get(row).line)
    }

    /// The columns' names. A column without one is called by its number, counted from 1.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Whether the file names its columns.
    pub fn has_header(&self) -> bool {
        self.writing.has_header
    }

    /// How the file is written, for [`Reader::like`].
    pub fn writing(&self) -> Writing {
        let mut writing = Writing::clone(&self.writing);
        writing.decimal_mark = self.finding.mark().map(Decimal::mark);
        for &column in self.data_columns.iter().filter(|&&at| !self.is_categorical(at)) {
            let mut numbers = Numbers::default();
            if self.records.iter().all(|record| numbers.read(self, record, column).is_ok()) {
                numbers.describe(&self.names[column], &mut writing);
            }
        }
        writing
    }

    /// All columns but the nameless ones that are empty or, coming first, hold row names.
    pub fn data_columns(&self) -> &[usize] {
        &self.data_columns
    }

    /// The lines that are no rows, such as a title, and the empty rows, in sentences for the user.
    /// Of a file that is read in parts, [`Parts::notes`](super::Parts::notes) has them all.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The index of the column with this name, this name in another case, or else this number,
    /// counted from 1.
    ///
    /// # Errors
    /// If there is none. The message lists the names.
    pub fn position(&self, column: &str) -> Result<usize> {
        let numbered =
            || column.parse::<usize>().ok()?.checked_sub(1).filter(|&n| n < self.names.len());
        self.named(column).or_else(numbered).ok_or_else(|| {
            let reason =
                format!("there is no column {}; it has {}", quoted(column), listed(&self.names));
            Error::in_file(&self.file, reason)
        })
    }

    /// The index of the column with this name, or of the only one with it in another case.
    pub fn named(&self, name: &str) -> Option<usize> {
        self.places(&[name])[0]
    }

    /// [`named`](Table::named) for many names at once, no two of which get one column.
    pub fn places(&self, names: &[&str]) -> Vec<Option<usize>> {
        place_columns(names, &Vec::from_iter(self.names.iter().map(String::as_str)))
    }

    /// Makes `column` categorical, even if its cells look like numbers.
    pub fn set_categorical(&mut self, column: usize) {
        self.declared.insert(column);
    }

    /// Whether ARFF declares `column` categorical, or it was [set](Table::set_categorical) so.
    pub fn is_declared_categorical(&self, column: usize) -> bool {
        self.declared.contains(&column)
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
        let in_file = |error| Error::in_file(&self.file, error);
        let columns = self.locate(columns, schema).map_err(in_file)?;
        self.require_columns(&columns)?;
        let (mut cells, mut kinds) = (Array2::zeros((self.n_rows(), columns.len())), Vec::new());
        for ((&column, kind), mut out) in
            columns.iter().zip(schema.columns()).zip(cells.columns_mut())
        {
            let rows = self.records.iter().zip(&mut out);
            if let Some(mut known) = kind.levels().map(KnownLevels::new) {
                rows.for_each(|(record, out)| *out = known.read(self, record.cell(column)));
                kinds.push(Column::categorical(kind.name(), known.levels));
            } else {
                let mut numbers = Numbers::like(kind.name(), self);
                for (record, out) in rows {
                    *out = numbers.read(self, record, column)?;
                }
                kinds.push(kind.clone());
            }
        }
        Schema::new(kinds).and_then(|schema| Features::table(cells, schema)).map_err(in_file)
    }

    fn locate(&self, given: &[usize], schema: &Schema) -> learnable_core::Result<Vec<usize>> {
        let wanted = Vec::from_iter(schema.columns().iter().map(Column::name));
        let had_header = match &self.known {
            Some(known) => known.writing.has_header,
            // A column without a name is called by its number.
            None => {
                wanted.iter().any(|name| name.parse::<usize>().is_err())
                    || !self.places(&wanted).contains(&None)
            }
        };
        if had_header && self.has_header() {
            return find_columns(&wanted, &Vec::from_iter(self.names.iter().map(String::as_str)));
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
        self.require_columns(columns)?;
        let mut matrix = Array2::zeros((self.n_rows(), columns.len()));
        let mut readers = vec![Numbers::default(); columns.len()];
        for (record, mut row) in self.records.iter().zip(matrix.rows_mut()) {
            for ((&column, numbers), out) in columns.iter().zip(&mut readers).zip(&mut row) {
                *out = numbers.read(self, record, column)?;
                if out.is_nan() {
                    return Err(self.missing(record, column));
                }
            }
        }
        Ok(matrix)
    }

    /// Whether `column` holds categories: at least half of its known cells are not numbers, or it
    /// was [declared](Table::is_declared_categorical) so.
    pub fn is_categorical(&self, column: usize) -> bool {
        let (mut numbers, mut words) = (0usize, 0usize);
        for cell in self.cells(column) {
            match self.decimal().parse(cell) {
                Some(number) => numbers += usize::from(!self.gaps.has_code(number)),
                None if self.gaps.among_numbers(cell) => {}
                None if is_amount(cell) => numbers += 1,
                None => words += 1,
            }
        }
        self.is_declared_categorical(column) || words >= numbers.max(1)
    }

    #[inline]
    fn decimal(&self) -> Decimal {
        self.finding.mark().unwrap_or(Decimal::Point)
    }

    fn cells(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        self.records.iter().map(move |record| record.cell(column))
    }

    fn missing(&self, record: Record<'_>, column: usize) -> Error {
        let fault = match record.cell(column) {
            "" => "is empty; fill it in, or remove the row".into(),
            cell => format!(
                "is missing ({}); fill it in, remove the row, or name the words that mean a gap \
                 in the option `missing`",
                quoted(cell)
            ),
        };
        self.fault(record.line, column, &fault)
    }

    fn fault(&self, line: usize, column: usize, fault: &str) -> Error {
        let name = &self.names[column];
        let name = if self.has_header() { quoted(name) } else { name.clone() };
        Error::on_line(&self.file, line, format!("column {name} {fault}"))
    }

    fn require_columns(&self, columns: &[usize]) -> Result<()> {
        let width = self.names.len();
        match columns.iter().find(|&&column| column >= width) {
            Some(column) => {
                Err(Error::in_file(&self.file, format!("{width} columns have no index {column}")))
            }
            None => Ok(()),
        }
    }
}
