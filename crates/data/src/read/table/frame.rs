//! Turns a table's text into a frame.

use std::sync::Arc;

use learnable_core::{Features, Schema};

use super::Table;
use super::gather::{ColumnReader, Gathered};
use super::records::Record;
use crate::cells::{Notation, Numbers};
use crate::frame::{Copied, Lines, Meaning, Origin, Slot, Spellings, TargetColumn};
use crate::read::{Contents, Needed, Wanted};
use crate::{Frame, Kept, Result, Series, Targets};

/// How many spellings of measurements the columns of a frame may keep between them.
pub(in crate::read) const MOST_SPELLINGS: usize = 1 << 17;

/// A column on its way to a [`Series`].
struct Growing {
    column: usize,
    reader: ColumnReader,
    cells: Vec<f64>,
    spellings: Spellings,
    has_fault: bool,
}

impl Table {
    /// The frame of this part and the `later` ones. The features are kept row by row, and the others
    /// each on its own.
    pub(in crate::read) fn gather_frame(
        &self,
        later: impl IntoIterator<Item = Result<Contents>>,
        wanted: &Wanted,
    ) -> Result<Frame> {
        let Wanted { features: matrix, others: apart, searched, kept, .. } = wanted;
        self.header.require_columns(kept)?;
        let mut copies = vec![Vec::new(); kept.len()];
        self.header.require_columns(apart)?;
        let mut growing = Vec::from_iter(apart.iter().map(|&column| Growing::new(column)));
        self.header.require_columns(searched)?;
        let mut searched = Vec::from_iter(searched.iter().map(|&column| Growing::new(column)));
        let (mut lines, mut weights) = (Lines::default(), Vec::new());
        let Gathered { features, writing, finding } = self.gather_with(later, matrix, |part| {
            if let Some(given) = part.weights() {
                weights.resize(lines.starts.len(), 1.0);
                weights.extend(given);
            }
            searched.retain(|it| !Wanted::are_long(part.cells(it.column).map(str::len)));
            self.grow(&mut searched, part);
            searched.retain(|it| !Wanted::have_fraction(&it.cells[lines.starts.len()..]));
            part.append_lines(&mut lines);
            self.grow(&mut growing, part);
            part.copy(kept, &mut copies);
        })?;
        let n_rows = lines.starts.len();
        let origin = Origin { writing: writing.into(), finding, ..self.origin_with(lines) };
        let mut columns = vec![Slot::Unread; self.names().len()];
        for growing in searched {
            let at = growing.column;
            columns[at] = Slot::Own(growing.finish(self, &origin).into());
        }
        matrix.iter().enumerate().for_each(|(place, &at)| columns[at] = Slot::Matrix(place));
        for (growing, &at) in growing.into_iter().zip(apart) {
            columns[at] = Slot::Own(growing.finish(self, &origin).into());
        }
        let weights = (!weights.is_empty()).then(|| {
            weights.resize(n_rows, 1.0);
            weights.into()
        });
        let frame = Frame::bare(self.header.clone(), n_rows, origin);
        Ok(Frame { columns, matrix: features, weights, kept: self.kept(kept, copies), ..frame })
    }

    /// The frame of just the columns that a model reads, under the names and with the kinds of its
    /// `schema`, or as an array if it has none.
    ///
    /// # Errors
    /// As [`Table::features_as`], or else as [`Table::matrix`].
    pub fn frame_as(&self, needed: &Needed, schema: Option<&Schema>) -> Result<Frame> {
        let Needed { features: columns, target, kept } = needed;
        self.header.require_columns(kept)?;
        let mut copies = vec![Vec::new(); kept.len()];
        self.copy(kept, &mut copies);
        let features = match schema {
            Some(schema) => self.features_as(columns, schema)?,
            None => Features::new(self.matrix(columns)?)?,
        };
        let targets = target.map(|column| self.targets(column)).transpose()?;
        let mut origin = self.origin();
        if let Some(known) = &self.known {
            Arc::make_mut(&mut origin.writing).times.clone_from(&known.writing.times);
        }
        Ok(Frame { targets, kept: self.kept(kept, copies), ..Frame::of_matrix(features, origin) })
    }

    /// One column as the classes or numbers to predict.
    ///
    /// # Errors
    /// If there is no such column.
    pub fn targets(&self, column: usize) -> Result<Targets> {
        self.header.require_columns(&[column])?;
        let (mut growing, origin) = ([Growing::new(column)], self.origin());
        self.grow(&mut growing, self);
        let [series] = growing.map(|it| Arc::new(it.finish(self, &origin)));
        let is_declared = self.is_declared_categorical(column);
        Ok(TargetColumn { series, origin: origin.into(), is_declared }.into())
    }

    fn copy(&self, columns: &[usize], copies: &mut [Vec<String>]) {
        for (&column, copy) in columns.iter().zip(copies) {
            copy.extend(self.cells(column).map(String::from));
        }
    }

    fn kept(&self, columns: &[usize], copies: Vec<Vec<String>>) -> Arc<[Kept]> {
        let kept = |(&column, texts): (&usize, _)| Kept {
            name: self.names()[column].clone(),
            cells: Copied::Texts(texts),
        };
        columns.iter().zip(copies).map(kept).collect()
    }

    fn grow(&self, columns: &mut [Growing], part: &Self) {
        let (notation, most) = (part.notation(), MOST_SPELLINGS / columns.len().max(1));
        for Growing { column, reader, cells, .. } in &mut *columns {
            let numbers = || Numbers::like(&self.names()[*column], notation.training);
            reader.decide(part, *column, self.is_declared_categorical(*column), numbers);
            cells.reserve(part.n_rows());
        }
        for record in part.records.iter() {
            columns.iter_mut().for_each(|column| column.push(&notation, record, most));
        }
    }

    fn append_lines(&self, lines: &mut Lines) {
        for record in self.records.iter() {
            lines.empty_rows.extend(record.is_empty().then_some(lines.starts.len()));
            lines.starts.push(record.line);
        }
    }

    fn origin(&self) -> Origin {
        let mut lines = Lines::default();
        self.append_lines(&mut lines);
        self.origin_with(lines)
    }

    fn origin_with(&self, lines: Lines) -> Origin {
        Origin {
            lines: Some(lines.into()),
            writing: self.writing.clone(),
            gaps: self.gaps.clone(),
            finding: self.finding,
            training: self.known.as_ref().map(|known| known.writing.clone()),
            ..Origin::typed(self.file())
        }
    }
}

impl Growing {
    fn new(column: usize) -> Self {
        let (cells, spellings, has_fault) = Default::default();
        Self { column, reader: ColumnReader::Undecided, cells, spellings, has_fault }
    }

    fn push(&mut self, notation: &Notation<'_>, record: Record<'_>, most_spellings: usize) {
        let (row, text) = (self.cells.len(), record.cell(self.column));
        let cell = self.reader.read(notation, record, self.column).unwrap_or_else(|_| {
            self.has_fault = true;
            f64::NAN
        });
        if cell.is_nan() {
            self.spellings.keep(row, text);
        } else if matches!(self.reader, ColumnReader::Numbers(_)) {
            self.spellings.keep_number(row, text, notation.decimal().mark(), most_spellings);
        }
        self.cells.push(cell);
    }

    fn finish(self, table: &Table, origin: &Origin) -> Series {
        let Self { column, reader, mut cells, spellings, has_fault } = self;
        let meaning = match reader {
            ColumnReader::Undecided => Meaning::Nothing,
            ColumnReader::Numbers(seen) if has_fault => Meaning::SomeNumbers(seen),
            ColumnReader::Numbers(seen) => Meaning::Numbers(seen),
            ColumnReader::Levels(levels) => Meaning::Levels(levels.sorted(&mut cells)),
        };
        let series = Series { spellings, ..Series::new(&table.names()[column], meaning, cells) };
        // A file that is sorted by its classes may have the digits in one part and letters after.
        let notation = origin.notation();
        let texts = (0..series.cells.len()).map(|row| series.text(row, notation.decimal()));
        match has_fault && notation.are_words(texts) {
            true => series.as_categories(origin).unwrap_or(series),
            false => series,
        }
    }
}
