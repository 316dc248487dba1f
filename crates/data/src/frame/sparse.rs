//! The columns of a LIBSVM file, which records neither its width nor its first index.

use std::ops::Range;

use learnable_core::Features;
use learnable_core::sprs::CsMat;

use crate::{Error, Result};

/// Sparse rows whose columns are called by their indices.
#[derive(Clone, Debug)]
pub struct Indexed {
    pub(crate) source: String,
    /// With a column for each of `indices`, and at least one.
    pub(crate) rows: Features,
    pub(crate) indices: Range<usize>,
    pub(crate) first_index: Option<usize>,
}

impl Indexed {
    /// From 1, or from 0 if that occurs, to the largest index.
    pub fn indices(&self) -> Range<usize> {
        self.indices.clone()
    }

    /// The index of the first column, if the reader was told it.
    pub fn first_index(&self) -> Option<usize> {
        self.first_index
    }

    /// The rows with a column for each of `indices`. Other entries are left out. With the rows' own
    /// indices, nothing is copied.
    ///
    /// # Errors
    /// If `indices` is empty.
    pub fn within(&self, indices: Range<usize>) -> Result<Features> {
        if indices == self.indices && !indices.is_empty() {
            return Ok(self.rows.clone());
        }
        let (mut starts, mut columns, mut values) = (vec![0], Vec::new(), Vec::new());
        for row in self.rows.cells().iter() {
            let entries = row.entries().map(|(column, value)| (self.indices.start + column, value));
            for (index, value) in entries.filter(|(index, _)| indices.contains(index)) {
                columns.push(index - indices.start);
                values.push(value);
            }
            starts.push(values.len());
        }
        Features::new(CsMat::new((self.rows.n_rows(), indices.len()), starts, columns, values))
            .map_err(|error| Error::in_file(&self.source, error))
    }
}
