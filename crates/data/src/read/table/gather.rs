//! Joins a table's parts without keeping their text.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc;

use learnable_core::ndarray::Array2;
use learnable_core::{Column, Features, Schema, Writing};

use super::Table;
use super::records::{Record, Records};
use crate::cells::{Fault, Finding, Levels, Notation, Numbers, WAYS_OUT, first_oddity};
use crate::read::Contents;
use crate::{Error, Result};

/// So many parts may wait for the second thread.
const MOST_WAITING: usize = 4;

/// Reads a column as its kind, which the first part with a value in it decides.
pub(super) enum ColumnReader {
    Undecided,
    Numbers(Numbers),
    Levels(Levels),
}

/// Some columns over all parts, row by row.
pub(super) struct Gathered {
    /// `None` if no column was asked for.
    pub(super) features: Option<Features>,
    /// With the units of those columns.
    pub(super) writing: Writing,
    pub(super) finding: Finding,
}

impl Table {
    /// The [`features`](Table::features) of `columns` over this part and the `later` ones, and a
    /// table of just the `kept` columns, in that order, such as the target. The first part that has a
    /// value in a column decides whether it is categorical.
    ///
    /// It takes little more memory than the features do. Unless rayon's pool has only one thread, a
    /// second thread parses the numbers of one part while the next is read.
    ///
    /// # Errors
    /// As [`Table::features`], or if a later part cannot be read.
    pub fn gather(
        &self,
        later: impl IntoIterator<Item = Result<Contents>>,
        columns: &[usize],
        kept: &[usize],
    ) -> Result<(Features, Self)> {
        self.header.require_columns(kept)?;
        let mut records = Records::default();
        let Gathered { features, writing, finding } = self.gather_with(later, columns, |part| {
            for record in part.records.iter() {
                // A row's weight stands after the last column.
                let places = kept.iter().copied().chain([part.names().len()]);
                let cells = places.filter(|_| !record.is_empty()).map(|at| record.cell(at));
                records.push(record.line, cells);
            }
        })?;
        let mut header = self.header.clone();
        header.names = kept.iter().map(|&at| self.names()[at].clone()).collect();
        header.data_columns = (0..kept.len()).collect();
        header.declared =
            (0..kept.len()).filter(|&at| self.is_declared_categorical(kept[at])).collect();
        let rest = Self {
            header,
            writing: writing.into(),
            gaps: self.gaps.clone(),
            finding,
            known: self.known.clone(),
            records,
            notes: Vec::new(),
            n_empty_at_end: 0,
        };
        Ok((features.ok_or_else(|| Error::in_file(self.file(), "no column was chosen"))?, rest))
    }

    /// `visit` sees each part, to take from it what is not among `columns`.
    pub(super) fn gather_with(
        &self,
        later: impl IntoIterator<Item = Result<Contents>>,
        columns: &[usize],
        mut visit: impl FnMut(&Self) + Send,
    ) -> Result<Gathered> {
        self.header.require_columns(columns)?;
        let mut readers = Vec::from_iter(columns.iter().map(|_| ColumnReader::Undecided));
        let mut cells = Vec::new();
        let short = |part: &Self| part.short_numbers(columns);
        let mut take = |part: &Self, short| {
            for (&column, reader) in columns.iter().zip(&mut readers) {
                reader.decide(part, column, self.is_declared_categorical(column), Numbers::default);
            }
            part.append_cells((columns, short), &mut readers, &mut cells)?;
            visit(part);
            Ok::<_, Error>(part.finding)
        };
        let mut finding = take(self, short(self))?;
        let mut later = later.into_iter().peekable();
        if later.peek().is_some() {
            let checked = later.map(|part| match part? {
                Contents::Table(part) if part.names() == self.names() => Ok(part),
                _ => Err(Error::in_file(self.file(), "these are not its later parts")),
            });
            overlapped(checked, short, |part, short| {
                take(part, short).map(|found| finding = found)
            })?;
        }
        let mut writing = Writing::clone(&self.writing);
        let features = (!columns.is_empty())
            .then(|| self.features_of(cells, columns, readers, &mut writing))
            .transpose()?;
        Ok(Gathered { features, writing, finding })
    }

    /// The short numbers in `columns`, row by row, and NaN for all else. Most cells are such, and
    /// they need nothing of earlier parts.
    fn short_numbers(&self, columns: &[usize]) -> Vec<f64> {
        let decimal = self.notation().decimal();
        let mut cells = Vec::with_capacity(self.n_rows() * columns.len());
        for record in self.records.iter() {
            let parse = |&at: &usize| decimal.parse_short(record.bytes(at)).unwrap_or(f64::NAN);
            cells.extend(columns.iter().map(parse));
        }
        cells
    }

    fn append_cells(
        &self,
        (columns, short): (&[usize], Vec<f64>),
        readers: &mut [ColumnReader],
        cells: &mut Vec<f64>,
    ) -> Result<()> {
        let no_room = |_| Error::in_file(self.file(), "it needs more memory than there is");
        cells.try_reserve(short.len()).map_err(no_room)?;
        let (notation, start) = (self.notation(), cells.len());
        cells.extend(short);
        let rows = cells[start..].chunks_exact_mut(columns.len().max(1));
        for (record, row) in self.records.iter().zip(rows) {
            for ((&column, reader), cell) in columns.iter().zip(&mut *readers).zip(row) {
                let is_done = matches!(reader, ColumnReader::Numbers(numbers)
                    if !cell.is_nan() && numbers.expects(*cell, || record.bytes(column)));
                if !is_done {
                    *cell = (reader.read(&notation, record, column))
                        .map_err(|fault| self.refuse(&fault, record, column))?;
                }
            }
        }
        Ok(())
    }

    fn features_of(
        &self,
        cells: Vec<f64>,
        columns: &[usize],
        readers: Vec<ColumnReader>,
        writing: &mut Writing,
    ) -> Result<Features> {
        let shape = (cells.len() / columns.len(), columns.len());
        let mut cells = Array2::from_shape_vec(shape, cells).expect("each row gave each cell");
        let mut schema = Vec::new();
        for ((&column, reader), cells) in columns.iter().zip(readers).zip(cells.columns_mut()) {
            let name = &self.names()[column];
            schema.push(match reader {
                ColumnReader::Undecided => Column::numeric(name),
                ColumnReader::Numbers(numbers) => {
                    numbers.describe(name, writing);
                    Column::numeric(name)
                }
                ColumnReader::Levels(levels) => {
                    if !self.is_declared_categorical(column)
                        && let Some((line, cell)) = first_oddity(levels.places(), &self.gaps)
                    {
                        let fault = Fault::NotANumber.describe(cell, WAYS_OUT);
                        return Err(self.fault(line, column, &fault));
                    }
                    Column::categorical(name, levels.sorted(cells))
                }
            });
        }
        let features = Schema::new(schema).and_then(|schema| Features::table(cells, schema));
        features.map_err(|error| Error::in_file(self.file(), error))
    }
}

impl ColumnReader {
    pub(super) fn decide(
        &mut self,
        part: &Table,
        column: usize,
        is_declared: bool,
        numbers: impl FnOnce() -> Numbers,
    ) {
        let has_value = || part.cells(column).any(|cell| !part.gaps.among_numbers(cell));
        if matches!(self, Self::Undecided) && (is_declared || has_value()) {
            *self = match is_declared || part.is_categorical(column) {
                true => Self::Levels(Levels::default()),
                false => Self::Numbers(numbers()),
            };
        }
    }

    #[inline(always)]
    pub(super) fn read(
        &mut self,
        notation: &Notation<'_>,
        record: Record<'_>,
        column: usize,
    ) -> Result<f64, Fault> {
        match self {
            Self::Undecided => Ok(f64::NAN),
            Self::Numbers(numbers) => numbers.read(notation, record.cell(column)),
            Self::Levels(levels) => {
                Ok(levels.read(notation.gaps, record.cell(column), record.line))
            }
        }
    }
}

/// Has another thread `consume` each item while this one makes the next, until the first error.
/// Whichever has time to spare does the work to `prepare` it.
fn overlapped<T: Send, P: Send>(
    mut items: impl Iterator<Item = Result<T>>,
    prepare: impl Fn(&T) -> P + Sync,
    mut consume: impl FnMut(&T, P) -> Result<()> + Send,
) -> Result<()> {
    if rayon::current_num_threads() == 1 {
        return items.try_for_each(|item| item.and_then(|item| consume(&item, prepare(&item))));
    }
    let n_waiting = AtomicUsize::new(0);
    let take = |(item, prepared): (Result<T>, Option<P>)| {
        n_waiting.fetch_sub(1, Relaxed);
        item.and_then(|item| consume(&item, prepared.unwrap_or_else(|| prepare(&item))))
    };
    std::thread::scope(|scope| {
        let (sender, receiver) = mpsc::sync_channel(MOST_WAITING);
        let consumer = scope.spawn(|| receiver.into_iter().try_for_each(take));
        // Sending fails only once the consumer has stopped, and it then has the reason.
        items.all(|item| {
            let is_ahead = n_waiting.fetch_add(1, Relaxed) >= MOST_WAITING / 2;
            let prepared = item.as_ref().ok().filter(|_| is_ahead).map(&prepare);
            sender.send((item, prepared)).is_ok()
        });
        drop(sender);
        consumer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

#[cfg(test)]
mod tests {
    use std::thread;

    #[test]
    fn a_second_thread_helps_only_if_the_pool_has_one() {
        for threads in [1, 2] {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let mut helped = Vec::new();
            let makers = (0..3).map(|_| Ok(thread::current().id()));
            let consume = |&maker: &_, ()| {
                helped.push(maker != thread::current().id());
                Ok(())
            };
            pool.install(|| super::overlapped(makers, |_| (), consume)).unwrap();
            assert_eq!(helped, [threads > 1; 3]);
        }
    }
}
