//! The one input type of every learner.

mod convert;
mod dense;
pub(crate) mod levels;
mod names;
mod row;
mod schema;

use std::collections::HashMap;
use std::sync::Arc;

use ndarray::Array2;
use serde::{Deserialize, Serialize};
use sprs::{CsMat, TriMat};

pub use convert::IntoFeatures;
use dense::Dense;
pub use dense::Float;
pub(crate) use levels::exact_number;
pub use levels::{LevelIndex, NEW_LEVEL, RESPELT_LEVEL, levels_to_keep};
pub use names::{ColumnNames, find_columns, place_columns};
pub use row::{Row, Rows};
pub use schema::{Column, Schema};

use crate::{Error, Result};

/// Rows of features: dense `f64`, dense `f32`, sparse, or a table with a [`Schema`].
///
/// The values are checked once, on construction. Clones and row subsets share them, and
/// [`Features::shared`] reads a buffer that stays the caller's.
///
/// ```
/// use learnable_core::prelude::*;
///
/// let features = Features::new(array![[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]])?;
/// assert_eq!(features.select(&[2, 0])?.to_dense()?, array![[5.0, 6.0], [1.0, 2.0]]);
/// assert!(Features::new(array![[1.0, f64::NAN]]).is_err());
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "convert::Stored", into = "convert::Stored")]
pub struct Features {
    values: Arc<Values>,
    /// The rows of `values` that a subset shows; `None` shows all.
    selection: Option<Arc<[usize]>>,
    meaning: Meaning,
}

/// Always row-major.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Values {
    F64(Dense<f64>),
    F32(Dense<f32>),
    Sparse(#[serde(with = "crate::packed")] CsMat<f64>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Meaning {
    Numbers,
    Table(Arc<Schema>),
    Gram,
}

/// How [`Features`] keep their values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Storage {
    /// Every value, as `f64`.
    F64,
    /// Every value, as `f32`. Learners may compute in `f32`.
    F32,
    /// The non-zero values, as `f64`.
    Sparse,
}

impl Features {
    /// Takes an array or view of `f64` or `f32` in any layout, or a sparse matrix.
    ///
    /// An owned row-major array, or an owned matrix of compressed rows, is not copied.
    ///
    /// # Errors
    /// If there is no column, or a value is NaN or infinite.
    pub fn new(values: impl IntoFeatures) -> Result<Self> {
        values.into_features()
    }

    /// Reads the rows from a buffer of `f32` or `f64`, one row after another, without a copy.
    ///
    /// The buffer may be an `Arc<[f32]>`, or any handle that lends a slice, such as one to a NumPy
    /// array. Its values must not change while these features or a subset of them exist. No
    /// built-in model keeps the buffer: one that needs rows copies them.
    ///
    /// ```
    /// use std::sync::Arc;
    /// # use learnable_core::prelude::*;
    ///
    /// let buffer: Arc<[f32]> = Arc::new([1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
    /// let features = Features::shared(Arc::clone(&buffer), (3, 2))?;
    /// assert_eq!(features.select(&[1])?.to_dense()?, array![[3.0, 4.0]]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// If the buffer does not hold exactly `shape`, which is rows × columns, or as [`Features::new`].
    pub fn shared<T: Float>(
        buffer: impl AsRef<[T]> + Send + Sync + 'static,
        shape: (usize, usize),
    ) -> Result<Self> {
        Self::checked(Dense::shared(buffer, shape)?.into_values(), Meaning::Numbers)
    }

    /// A table of `f64` or `f32` with named columns. A categorical cell holds the index of its
    /// level, and a missing cell holds NaN.
    ///
    /// # Errors
    /// If the schema has another number of columns, or a cell is infinite or names no level.
    pub fn table<T: Float>(cells: Array2<T>, schema: Schema) -> Result<Self> {
        Self::checked(Dense::owned(cells).into_values(), Meaning::Table(Arc::new(schema)))
    }

    /// A [`table`](Features::table) whose cells are read from a [`shared`](Features::shared) buffer.
    ///
    /// # Errors
    /// As those two.
    pub fn shared_table<T: Float>(
        buffer: impl AsRef<[T]> + Send + Sync + 'static,
        shape: (usize, usize),
        schema: Schema,
    ) -> Result<Self> {
        Self::checked(Dense::shared(buffer, shape)?.into_values(), Meaning::Table(Arc::new(schema)))
    }

    /// A precomputed kernel matrix, whose columns stand for its rows: a subset cuts both axes.
    ///
    /// # Errors
    /// If the matrix is not square, or as [`Features::new`].
    pub fn gram(matrix: Array2<f64>) -> Result<Self> {
        Self::checked(Dense::owned(matrix).into_values(), Meaning::Gram)
    }

    /// The number of rows, which may be zero.
    pub fn n_rows(&self) -> usize {
        self.selection.as_ref().map_or(self.values.shape().0, |rows| rows.len())
    }

    /// The number of features in a row, which is at least one.
    pub fn n_features(&self) -> usize {
        self.values.shape().1
    }

    /// How the values are kept.
    pub fn storage(&self) -> Storage {
        match *self.values {
            Values::F64(_) => Storage::F64,
            Values::F32(_) => Storage::F32,
            Values::Sparse(_) => Storage::Sparse,
        }
    }

    /// The columns' names and levels, if this is a table.
    pub fn schema(&self) -> Option<&Schema> {
        match &self.meaning {
            Meaning::Table(schema) => Some(schema),
            _ => None,
        }
    }

    /// Whether this is a [`gram`](Features::gram) matrix.
    pub fn is_gram(&self) -> bool {
        matches!(self.meaning, Meaning::Gram)
    }

    /// The rows as finite numbers.
    ///
    /// # Errors
    /// If a table has a categorical column, or a missing cell in these rows.
    pub fn rows(&self) -> Result<Rows<'_>> {
        if let Some(schema) = self.schema() {
            schema.require_numbers(self.cells())?;
        }
        Ok(self.cells())
    }

    /// The rows as they are kept, with level indices and with NaN for missing cells.
    #[inline]
    pub fn cells(&self) -> Rows<'_> {
        Rows::new(&self.values, self.selection.as_deref())
    }

    /// A dense `f64` copy.
    ///
    /// # Errors
    /// As [`Features::rows`].
    pub fn to_dense(&self) -> Result<Array2<f64>> {
        Ok(self.rows()?.to_dense())
    }

    /// For a fitted model to call first.
    ///
    /// # Errors
    /// [`Error::Width`] unless the rows have `expected` features.
    pub fn require_width(&self, expected: usize) -> Result<()> {
        let found = self.n_features();
        if found == expected { Ok(()) } else { Err(Error::Width { expected, found }) }
    }

    /// The given rows, in that order; a row may be repeated.
    ///
    /// Nothing is copied, except from a [`gram`](Features::gram) matrix, which also keeps only the
    /// matching columns.
    ///
    /// # Errors
    /// If a row does not exist.
    pub fn select(&self, rows: &[usize]) -> Result<Self> {
        Ok(Self { meaning: self.meaning.clone(), ..self.select_against(rows, rows)? })
    }

    /// The given rows, as input to a model that was fitted on `self.select(train)`.
    ///
    /// This is `select(rows)`, except that a [`gram`](Features::gram) matrix keeps the columns of
    /// `train`.
    ///
    /// # Errors
    /// If a row does not exist.
    pub fn select_against(&self, rows: &[usize], train: &[usize]) -> Result<Self> {
        let n_rows = self.n_rows();
        if let Some(row) = rows.iter().chain(train).find(|&&row| row >= n_rows) {
            return Err(Error::data(format!("row {row} does not exist among {n_rows} rows")));
        }
        if let (Meaning::Gram, Values::F64(gram)) = (&self.meaning, &*self.values) {
            let gram = gram.view();
            let entry = |(i, j): (usize, usize)| gram[(rows[i], train[j])];
            return Self::new(Array2::from_shape_fn((rows.len(), train.len()), entry));
        }
        let selection = match &self.selection {
            Some(shown) => rows.iter().map(|&row| shown[row]).collect(),
            None => rows.into(),
        };
        Ok(Self { selection: Some(selection), ..self.clone() })
    }

    /// A copy of the given columns, in that order.
    ///
    /// # Errors
    /// If there is none, one does not exist or is given twice, or this is a kernel matrix.
    pub fn select_columns(&self, columns: &[usize]) -> Result<Self> {
        let (cells, width) = (self.cells(), self.n_features());
        let places: HashMap<_, _> = columns.iter().copied().zip(0..).collect();
        if self.is_gram() || places.len() < columns.len() || columns.iter().any(|&at| at >= width) {
            return Err(Error::data(format!("choose distinct columns among {width} features")));
        }
        let shape = (self.n_rows(), columns.len());
        let cell = |(row, at): (usize, usize)| cells.row(row).get(columns[at]);
        let values = match self.storage() {
            Storage::F64 => Dense::owned(Array2::from_shape_fn(shape, cell)).into_values(),
            Storage::F32 => {
                Dense::owned(Array2::from_shape_fn(shape, |at| cell(at) as f32)).into_values()
            }
            Storage::Sparse => {
                let mut chosen = TriMat::new(shape);
                for (index, row) in cells.iter().enumerate() {
                    let kept = row.entries().filter_map(|(at, x)| Some((*places.get(&at)?, x)));
                    kept.for_each(|(place, value)| chosen.add_triplet(index, place, value));
                }
                Values::Sparse(chosen.to_csr())
            }
        };
        let meaning = match self.schema().map(Schema::columns) {
            Some(all) => {
                let chosen = columns.iter().map(|&at| all[at].clone()).collect();
                Meaning::Table(Arc::new(Schema::new(chosen)?))
            }
            None => Meaning::Numbers,
        };
        Self::checked(values, meaning)
    }

    /// The same rows, for a model to keep. They hold on neither to the rest of the data that they
    /// were selected from, nor to a [`shared`](Features::shared) buffer.
    #[must_use]
    pub fn compact(&self) -> Self {
        let rows = self.selection.as_deref();
        if rows.is_none() && !self.values.is_shared() {
            return self.clone();
        }
        let values = match &*self.values {
            Values::F64(dense) => dense.copy(rows),
            Values::F32(dense) => dense.copy(rows),
            Values::Sparse(_) => Values::Sparse(self.cells().to_sparse()),
        };
        Self { values: Arc::new(values), selection: None, meaning: self.meaning.clone() }
    }
}

impl Values {
    fn shape(&self) -> (usize, usize) {
        match self {
            Self::F64(dense) => dense.shape(),
            Self::F32(dense) => dense.shape(),
            Self::Sparse(sparse) => sparse.shape(),
        }
    }

    fn is_shared(&self) -> bool {
        matches!(self, Self::F64(Dense::Shared { .. }) | Self::F32(Dense::Shared { .. }))
    }
}
