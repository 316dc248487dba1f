//! Joins a table's parts without keeping the text of their features.

use std::sync::mpsc;

use learnable_core::ndarray::Array2;
use learnable_core::{Column, Features, Schema, Writing};

use super::Table;
use super::columns::{Levels, Numbers};
use super::records::Records;
use crate::read::Contents;
use crate::{Error, Result};

/// A column's kind, which the first part with a value in it decides.
enum Kind {
    Undecided,
    Numbers(Numbers),
    Levels(Levels),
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
        self.require_columns(&[columns, kept].concat())?;
        let mut kinds = Vec::from_iter(columns.iter().map(|_| Kind::Undecided));
        let (mut cells, mut records) = (Vec::new(), Records::default());
        let mut take = |part: &Self| {
            for (&column, kind) in columns.iter().zip(&mut kinds) {
                kind.decide(part, column, self.is_declared_categorical(column));
            }
            part.append_cells(columns, &mut kinds, &mut cells)?;
            for record in part.records.iter() {
                // A row's weight stands after the last column.
                let places = kept.iter().copied().chain([part.names.len()]);
                let cells = places.filter(|_| !record.is_empty()).map(|at| record.cell(at));
                records.push(record.line, cells);
            }
            Ok::<_, Error>(part.finding)
        };
        let mut finding = take(self)?;
        let mut later = later.into_iter().peekable();
        if later.peek().is_some() {
            let checked = later.map(|part| match part? {
                Contents::Table(part) if part.names == self.names => Ok(part),
                _ => Err(Error::in_file(&self.file, "these are not its later parts")),
            });
            overlapped(checked, |part| take(&part?).map(|found| finding = found))?;
        }

        let shape = (records.len(), columns.len());
        let mut cells = Array2::from_shape_vec(shape, cells).expect("each row gave each cell");
        let (mut schema, mut writing) = (Vec::new(), Writing::clone(&self.writing));
        for ((&column, kind), mut cells) in columns.iter().zip(kinds).zip(cells.columns_mut()) {
            let name = &self.names[column];
            schema.push(match kind {
                Kind::Undecided => Column::numeric(name),
                Kind::Numbers(numbers) => {
                    numbers.describe(name, &mut writing);
                    Column::numeric(name)
                }
                Kind::Levels(levels) => {
                    if !self.is_declared_categorical(column) {
                        levels.require_no_quantity(self, column)?;
                    }
                    let (levels, ranks) = levels.sorted();
                    cells.mapv_inplace(|it| if it.is_nan() { it } else { ranks[it as usize] });
                    Column::categorical(name, levels)
                }
            });
        }
        let features = Schema::new(schema).and_then(|schema| Features::table(cells, schema));
        let rest = Self {
            file: self.file.clone(),
            names: kept.iter().map(|&at| self.names[at].clone()).collect(),
            data_columns: (0..kept.len()).collect(),
            declared: (0..kept.len()).filter(|&at| self.declared.contains(&kept[at])).collect(),
            writing: writing.into(),
            gaps: self.gaps.clone(),
            finding,
            known: self.known.clone(),
            records,
            notes: Vec::new(),
            n_empty_at_end: 0,
        };
        Ok((features.map_err(|error| Error::in_file(&self.file, error))?, rest))
    }

    fn append_cells(
        &self,
        columns: &[usize],
        kinds: &mut [Kind],
        cells: &mut Vec<f64>,
    ) -> Result<()> {
        let no_room = |_| Error::in_file(&self.file, "it needs more memory than there is");
        cells.try_reserve(self.n_rows() * columns.len()).map_err(no_room)?;
        for record in self.records.iter() {
            for (&column, kind) in columns.iter().zip(&mut *kinds) {
                cells.push(match kind {
                    Kind::Undecided => f64::NAN,
                    Kind::Numbers(numbers) => numbers.read(self, record, column)?,
                    Kind::Levels(levels) => levels.read(self, record, column),
                });
            }
        }
        Ok(())
    }
}

impl Kind {
    fn decide(&mut self, part: &Table, column: usize, is_declared: bool) {
        let has_value = || part.cells(column).any(|cell| !part.gaps.among_numbers(cell));
        if matches!(self, Self::Undecided) && (is_declared || has_value()) {
            *self = match is_declared || part.is_categorical(column) {
                true => Self::Levels(Levels::default()),
                false => Self::Numbers(Numbers::default()),
            };
        }
    }
}

/// Has another thread `consume` each item while this one makes the next, until the first error.
fn overlapped<T: Send>(
    mut items: impl Iterator<Item = T>,
    consume: impl FnMut(T) -> Result<()> + Send,
) -> Result<()> {
    if rayon::current_num_threads() == 1 {
        return items.try_for_each(consume);
    }
    std::thread::scope(|scope| {
        let (sender, receiver) = mpsc::sync_channel(1);
        let consumer = scope.spawn(|| receiver.into_iter().try_for_each(consume));
        // Sending fails only once the consumer has stopped, and it then has the reason.
        let _ = items.try_for_each(|item| sender.send(item));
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
            let makers = (0..3).map(|_| thread::current().id());
            let consume = |maker| {
                helped.push(maker != thread::current().id());
                Ok(())
            };
            pool.install(|| super::overlapped(makers, consume)).unwrap();
            assert_eq!(helped, [threads > 1; 3]);
        }
    }
}
