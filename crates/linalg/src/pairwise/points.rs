//! Rows in the form in which they multiply fastest.

use std::borrow::Cow;

use learnable_core::{Error, Result, Row, Rows};
use rayon::prelude::*;

use crate::InTasks;
use crate::vector::{Real, vectorized};

/// A listed value costs about as much as this many values of a dense row.
const LIST_COST: usize = 3;

/// Fewer values than this are not worth another thread.
const VALUES_PER_TASK: usize = 1 << 16;
/// Nor are fewer rows, however wide.
const LEAST_ROWS: usize = 8;

/// Rows prepared for a [`Panel`](super::Panel), in the precision `T`.
///
/// Dense rows of that type are borrowed. Rows that are mostly zeros, taken together, are copied
/// as lists of their other values.
#[derive(Clone, Debug)]
pub struct Points<'a, T: Real> {
    pub(super) form: RowForm<'a, T>,
    squared_norms: Vec<T>,
    n_features: usize,
    n_values: usize,
}

#[derive(Clone, Debug)]
pub(super) enum RowForm<'a, T: Real> {
    Dense(Vec<Cow<'a, [T]>>),
    Lists(Vec<Vec<Entry<T>>>),
}

/// A column and its value.
pub(super) type Entry<T> = (u32, T);

impl<'a, T: Real> Points<'a, T> {
    /// Prepares `rows`. A value beyond the range of `T` becomes infinite.
    ///
    /// # Errors
    /// If there are more than 2³² − 1 columns.
    pub fn new(rows: Rows<'a>) -> Result<Self> {
        Self::for_queries(rows, usize::MAX)
    }

    /// Prepares a model's own `rows` to meet so many new ones. For a few, the pool is left alone.
    ///
    /// # Errors
    /// As [`Points::new`].
    pub fn for_queries(rows: Rows<'a>, n_queries: usize) -> Result<Self> {
        let (n_rows, n_features) = (rows.n_rows(), rows.n_features());
        if u32::try_from(n_features).is_err() {
            let most = u32::MAX;
            return Err(Error::data(format!("rows have {n_features} columns; {most} is the most")));
        }
        let task = match n_queries {
            ..=LEAST_ROWS => usize::MAX,
            _ => (VALUES_PER_TASK / n_features).max(LEAST_ROWS),
        };
        let each = || (0..n_rows).into_par_iter().in_tasks_of(task);
        let counts: Vec<usize> = each().map(|row| count_nonzero(rows.row(row))).collect();
        let listed: usize = counts.iter().sum();
        let (form, n_values): (RowForm<T>, _) =
            if listed * LIST_COST < n_rows.saturating_mul(n_features) {
                let lists = each().map(|row| list(rows.row(row), counts[row]));
                (RowForm::Lists(lists.collect()), listed)
            } else {
                let whole = each().map(|row| dense(rows.row(row), n_features));
                (RowForm::Dense(whole.collect()), n_rows * n_features)
            };
        let squared_norms = each().map(|row| form.squared_norm(row)).collect();
        Ok(Self { form, squared_norms, n_features, n_values })
    }

    /// The same, with copies of the rows that it borrowed.
    pub fn into_owned(self) -> Points<'static, T> {
        let Self { form, squared_norms, n_features, n_values } = self;
        let form = match form {
            RowForm::Dense(rows) => {
                RowForm::Dense(rows.into_iter().map(|row| row.into_owned().into()).collect())
            }
            RowForm::Lists(lists) => RowForm::Lists(lists),
        };
        Points { form, squared_norms, n_features, n_values }
    }

    /// A copy of these `rows` in `f64`.
    ///
    /// # Panics
    /// If one does not exist.
    pub fn widened(&self, rows: &[usize]) -> Points<'static, f64> {
        let n_features = self.n_features;
        let (form, n_values) = match &self.form {
            RowForm::Dense(all) => {
                let copy = |&row: &usize| all[row].iter().map(|&x| x.into()).collect();
                (RowForm::Dense(rows.iter().map(copy).collect()), rows.len() * n_features)
            }
            RowForm::Lists(all) => {
                let copy = |&row: &usize| all[row].iter().map(|&(at, x)| (at, x.into())).collect();
                let n_values = rows.iter().map(|&row| all[row].len()).sum();
                (RowForm::Lists(rows.iter().map(copy).collect()), n_values)
            }
        };
        let squared_norms = (0..rows.len()).map(|row| form.squared_norm(row)).collect();
        Points { form, squared_norms, n_features, n_values }
    }

    /// The number of rows.
    pub fn n_rows(&self) -> usize {
        self.squared_norms.len()
    }

    /// The number of features in a row.
    pub fn n_features(&self) -> usize {
        self.n_features
    }

    /// Each row's dot product with itself.
    pub fn squared_norms(&self) -> &[T] {
        &self.squared_norms
    }

    /// The mean number of values that a row streams, which is what a pair costs.
    pub fn values_per_row(&self) -> usize {
        self.n_values.div_ceil(self.n_rows().max(1))
    }

    /// The squared distance from `row` to `other_row` of `other`, summed from the differences.
    ///
    /// # Panics
    /// If either row does not exist.
    #[inline]
    pub fn squared_distance(&self, row: usize, other: &Points<'_, T>, other_row: usize) -> T {
        match (&self.form, &other.form) {
            (RowForm::Dense(a), RowForm::Dense(b)) => dense_distance(&a[row], &b[other_row]),
            (a, b) => listed_distance(&a.entries(row), &b.entries(other_row)),
        }
    }
}

impl<T: Real> RowForm<'_, T> {
    /// Folds over the stored values of `row` with their columns, ascending.
    #[inline(always)]
    pub(super) fn fold<A>(
        &self,
        row: usize,
        start: A,
        mut step: impl FnMut(A, usize, T) -> A,
    ) -> A {
        match self {
            Self::Dense(rows) => {
                rows[row].iter().enumerate().fold(start, |so_far, (at, &x)| step(so_far, at, x))
            }
            Self::Lists(rows) => {
                rows[row].iter().fold(start, |so_far, &(at, x)| step(so_far, at as usize, x))
            }
        }
    }

    fn squared_norm(&self, row: usize) -> T {
        T::nearest(self.fold(row, 0.0, |sum, _, x| sum + x.into() * x.into()))
    }

    pub(super) fn entries(&self, row: usize) -> Cow<'_, [Entry<T>]> {
        match self {
            Self::Dense(rows) => (0..).zip(rows[row].iter().copied()).collect(),
            Self::Lists(rows) => Cow::Borrowed(&rows[row]),
        }
    }
}

fn count_nonzero(row: Row<'_>) -> usize {
    vectorized(
        #[inline(always)]
        |_| match row {
            Row::F32(values) => count_nonzero_of(values),
            Row::F64(values) | Row::Sparse { values, .. } => count_nonzero_of(values),
        },
    )
}

#[inline(always)]
fn count_nonzero_of<V: Real>(values: &[V]) -> usize {
    // A row has fewer than 2³² values, and narrow counters fill a vector better.
    let mut count = 0u32;
    for &value in values {
        count = count.wrapping_add((value != V::default()).into());
    }
    count as usize
}

fn list<T: Real>(row: Row<'_>, count: usize) -> Vec<Entry<T>> {
    let mut entries = Vec::with_capacity(count);
    let mut keep = |column: usize, value: f64| entries.push((column as u32, T::nearest(value)));
    match row {
        Row::F32(values) => for_each_nonzero(values, keep),
        Row::F64(values) => for_each_nonzero(values, keep),
        Row::Sparse { columns, values } => {
            for_each_nonzero(values, |at, value| keep(columns[at], value));
        }
    }
    entries
}

/// Finds them 64 at a time, since a branch for each value could not be predicted.
fn for_each_nonzero<V: Real>(values: &[V], mut visit: impl FnMut(usize, f64)) {
    vectorized(
        #[inline(always)]
        |arithmetic| {
            for (group, values) in values.chunks(64).enumerate() {
                let mut flags = [false; 64];
                for (flag, &value) in flags.iter_mut().zip(values) {
                    *flag = value != V::default();
                }
                let mut left = arithmetic.bits(flags);
                while left != 0 {
                    let at = left.trailing_zeros() as usize;
                    visit(group * 64 + at, values[at].into());
                    left &= left - 1;
                }
            }
        },
    );
}

fn dense<T: Real>(row: Row<'_>, n_features: usize) -> Cow<'_, [T]> {
    T::borrow(row).map(Cow::Borrowed).unwrap_or_else(|| {
        let mut values = vec![T::default(); n_features];
        row.entries().for_each(|(column, value)| values[column] = T::nearest(value));
        Cow::Owned(values)
    })
}

#[inline(always)]
fn dense_distance<T: Real>(a: &[T], b: &[T]) -> T {
    // Independent partial sums let the loop vectorise.
    const SUMS: usize = 8;
    let mut sums = [T::default(); SUMS];
    let mut add = |a: &[T], b: &[T]| {
        for ((sum, &a), &b) in sums.iter_mut().zip(a).zip(b) {
            *sum += (a - b) * (a - b);
        }
    };
    let ((a_groups, a_rest), (b_groups, b_rest)) = (a.as_chunks::<SUMS>(), b.as_chunks::<SUMS>());
    a_groups.iter().zip(b_groups).for_each(|(a, b)| add(a, b));
    add(a_rest, b_rest);
    sums.into_iter().fold(T::default(), |total, sum| total + sum)
}

fn listed_distance<T: Real>(mut a: &[Entry<T>], mut b: &[Entry<T>]) -> T {
    let take = |entries: &mut &[Entry<T>], column| match entries.split_first() {
        Some((&(at, value), rest)) if at == column => {
            *entries = rest;
            value
        }
        _ => T::default(),
    };
    let mut sum = T::default();
    while let Some(column) = a.first().into_iter().chain(b.first()).map(|entry| entry.0).min() {
        let difference = take(&mut a, column) - take(&mut b, column);
        sum += difference * difference;
    }
    sum
}
