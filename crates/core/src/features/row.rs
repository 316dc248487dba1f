//! Borrowed access to rows, whatever their storage.

use ndarray::Array2;
use sprs::CsMat;

use super::Values;

/// The rows of some [`Features`](super::Features).
#[derive(Clone, Copy, Debug)]
pub struct Rows<'a> {
    values: Borrowed<'a>,
    shape: (usize, usize),
    selection: Option<&'a [usize]>,
}

/// A shared buffer is asked for its slice once, and not for each row.
#[derive(Clone, Copy, Debug)]
enum Borrowed<'a> {
    F64(&'a [f64]),
    F32(&'a [f32]),
    Sparse(&'a CsMat<f64>),
}

impl<'a> Rows<'a> {
    #[inline]
    pub(super) fn new(values: &'a Values, selection: Option<&'a [usize]>) -> Self {
        let (values, shape) = match values {
            Values::F64(dense) => (Borrowed::F64(dense.as_slice()), dense.shape()),
            Values::F32(dense) => (Borrowed::F32(dense.as_slice()), dense.shape()),
            Values::Sparse(matrix) => (Borrowed::Sparse(matrix), matrix.shape()),
        };
        Self { values, shape, selection }
    }

    /// The number of rows.
    #[inline]
    pub fn n_rows(self) -> usize {
        self.selection.map_or(self.shape.0, <[usize]>::len)
    }

    /// The number of features in a row.
    #[inline]
    pub fn n_features(self) -> usize {
        self.shape.1
    }

    /// Row number `index`.
    ///
    /// # Panics
    /// If it does not exist, as indexing does.
    #[inline(always)]
    pub fn row(self, index: usize) -> Row<'a> {
        let index = self.selection.map_or(index, |rows| rows[index]);
        let (n_rows, width) = self.shape;
        assert!(index < n_rows, "the row does not exist");
        match self.values {
            Borrowed::F64(values) => Row::F64(&values[index * width..][..width]),
            Borrowed::F32(values) => Row::F32(&values[index * width..][..width]),
            Borrowed::Sparse(matrix) => {
                let span = matrix.indptr().outer_inds_sz(index);
                let columns = &matrix.indices()[span.clone()];
                Row::Sparse { columns, values: &matrix.data()[span] }
            }
        }
    }

    /// The rows in order.
    pub fn iter(self) -> impl ExactSizeIterator<Item = Row<'a>> + Clone {
        (0..self.n_rows()).map(move |index| self.row(index))
    }

    /// Whether values from `least` to `greatest` differ only by the rounding of this storage, as
    /// 0.3 and 0.1 + 0.2 do. A column of such values is constant.
    #[doc(hidden)]
    pub fn is_constant(self, least: f64, greatest: f64) -> bool {
        // A spreadsheet writes 15 digits, the last of which is worth up to 45 ε.
        let rounding = match self.values {
            Borrowed::F32(_) => 2.0 * f64::from(f32::EPSILON),
            Borrowed::F64(_) | Borrowed::Sparse(_) => 64.0 * f64::EPSILON,
        };
        greatest - least <= rounding * least.abs().max(greatest.abs())
    }

    /// A dense `f64` copy.
    pub fn to_dense(self) -> Array2<f64> {
        let mut dense = Array2::zeros((self.n_rows(), self.n_features()));
        for (row, mut out) in self.iter().zip(dense.rows_mut()) {
            row.entries().for_each(|(column, value)| out[column] = value);
        }
        dense
    }

    /// A copy of the non-zero values, as compressed rows.
    pub fn to_sparse(self) -> CsMat<f64> {
        let (mut starts, mut columns, mut values) = (vec![0], Vec::new(), Vec::new());
        for row in self.iter() {
            for (column, value) in row.entries().filter(|&(_, value)| value != 0.0) {
                columns.push(column);
                values.push(value);
            }
            starts.push(values.len());
        }
        CsMat::new((self.n_rows(), self.n_features()), starts, columns, values)
    }
}

/// One row. Match on it for speed, or use the methods, which suit every storage.
///
/// The enum is exhaustive, so that a learner's `match` needs no arm for the unknown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Row<'a> {
    /// Every value, as `f64`.
    F64(&'a [f64]),
    /// Every value, as `f32`.
    F32(&'a [f32]),
    /// Some values; the others are zero.
    Sparse {
        /// The columns that have a value, ascending.
        columns: &'a [usize],
        /// Their values.
        values: &'a [f64],
    },
}

impl<'a> Row<'a> {
    /// The stored values with their columns, ascending. A dense row includes its zeros.
    #[inline]
    pub fn entries(self) -> impl Iterator<Item = (usize, f64)> + Clone + 'a {
        let (wide, narrow, columns, values): (&[f64], &[f32], &[usize], &[f64]) = match self {
            Self::F64(values) => (values, &[], &[], &[]),
            Self::F32(values) => (&[], values, &[], &[]),
            Self::Sparse { columns, values } => (&[], &[], columns, values),
        };
        let wide = wide.iter().copied().enumerate();
        let narrow = narrow.iter().map(|&value| f64::from(value)).enumerate();
        wide.chain(narrow).chain(columns.iter().copied().zip(values.iter().copied()))
    }

    /// Walks two rows of one width together: each column that either stores, ascending, with this
    /// row's value and the other's. Both rows are zero in every column that is left out.
    ///
    /// A distance or a kernel needs this, since [`entries`](Self::entries) leaves out the columns
    /// that only the other row has.
    ///
    /// ```
    /// use learnable_core::Row;
    ///
    /// let u = Row::Sparse { columns: &[0], values: &[1.0] };
    /// let v = Row::Sparse { columns: &[7], values: &[2.0] };
    /// assert_eq!(u.zip(v).map(|(_, x, y)| (x - y).abs()).sum::<f64>(), 3.0);
    /// ```
    #[inline]
    pub fn zip(self, other: Self) -> impl Iterator<Item = (usize, f64, f64)> + Clone + 'a {
        let (mut left, mut right) = (0, 0);
        std::iter::from_fn(move || {
            let found = match (self.entry(left), other.entry(right)) {
                (None, None) => return None,
                (Some((i, x)), Some((j, y))) if i == j => (i, Some(x), Some(y)),
                (Some((i, x)), Some((j, _))) if i < j => (i, Some(x), None),
                (Some((i, x)), None) => (i, Some(x), None),
                (_, Some((j, y))) => (j, None, Some(y)),
            };
            left += usize::from(found.1.is_some());
            right += usize::from(found.2.is_some());
            Some((found.0, found.1.unwrap_or(0.0), found.2.unwrap_or(0.0)))
        })
    }

    #[inline]
    fn entry(self, place: usize) -> Option<(usize, f64)> {
        match self {
            Self::F64(values) => Some((place, *values.get(place)?)),
            Self::F32(values) => Some((place, f64::from(*values.get(place)?))),
            Self::Sparse { columns, values } => Some((*columns.get(place)?, *values.get(place)?)),
        }
    }

    /// The value in `column`.
    ///
    /// # Panics
    /// If a dense row has no such column, as indexing does.
    #[inline]
    pub fn get(self, column: usize) -> f64 {
        match self {
            Self::F64(values) => values[column],
            Self::F32(values) => values[column].into(),
            Self::Sparse { columns, values } => {
                columns.binary_search(&column).map_or(0.0, |at| values[at])
            }
        }
    }

    /// The dot product with `weights`, summed in column order so that storage does not change it.
    ///
    /// # Panics
    /// If `weights` is shorter than the row.
    #[inline]
    pub fn dot(self, weights: &[f64]) -> f64 {
        self.entries().fold(0.0, |sum, (column, value)| sum + value * weights[column])
    }

    /// Adds `scale` times the row to `target`.
    ///
    /// # Panics
    /// If `target` is shorter than the row.
    #[inline]
    pub fn add_to(self, target: &mut [f64], scale: f64) {
        self.entries().for_each(|(column, value)| target[column] += scale * value);
    }

    /// The sum of the squared values.
    #[inline]
    pub fn squared_norm(self) -> f64 {
        self.entries().fold(0.0, |sum, (_, value)| sum + value * value)
    }

    pub(super) fn is_finite(self) -> bool {
        // No early exit, so that the loop vectorises.
        self.entries().fold(true, |finite, (_, value)| finite & value.is_finite())
    }
}
