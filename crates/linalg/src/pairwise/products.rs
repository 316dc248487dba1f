//! The innermost loops: dot products of streamed rows with a transposed tile.

use std::borrow::Cow;

use pulp::Simd;

use super::points::{Entry, RowForm};
use super::{Points, Strip, TILE};
use crate::vector::{Real, prefetch};

/// Dense rows that stream together, so that each load from the tile serves them all.
pub(super) const TOGETHER: usize = 6;

/// Up to this width, a strip for every column is cheap however few of them are used.
const NARROW: usize = 1024;

/// A tile's values, by column.
#[derive(Clone, Debug)]
pub(super) enum Transposed<T> {
    /// A strip for each column.
    Strips(Vec<Strip<T>>),
    /// The non-zero values as column, lane and value, sorted. Its size does not grow with the width.
    Postings(Vec<(u32, u8, T)>),
}

impl<T: Real> Transposed<T> {
    pub(super) fn new(points: &Points<'_, T>, rows: &[usize]) -> Self {
        let lanes = rows.iter().copied().enumerate();
        if points.n_features() > NARROW.max(TILE * points.values_per_row()) {
            let mut postings = Vec::new();
            for (lane, row) in lanes {
                points.form.fold(row, (), |(), at, x| postings.push((at as u32, lane as u8, x)));
            }
            postings.sort_by_key(|posting| posting.0);
            return Self::Postings(postings);
        }
        let mut strips = vec![Strip::default(); points.n_features()];
        let filled = match &points.form {
            RowForm::Dense(values) => transpose_groups(values, rows, &mut strips),
            RowForm::Lists(_) => 0,
        };
        for (lane, row) in lanes.skip(filled) {
            points.form.fold(row, (), |(), column, value| strips[column][lane] = value);
        }
        Self::Strips(strips)
    }

    /// Writes the products with each of `rows` to the matching strip of `out`.
    #[inline(always)]
    pub(super) fn multiply<S: Simd>(
        &self,
        simd: S,
        form: &RowForm<'_, T>,
        rows: &[usize],
        out: &mut [Strip<T>],
    ) {
        match (self, form) {
            // The sums, one strip's part and one streamed value must all fit in registers.
            (Self::Strips(tile), RowForm::Dense(values)) if S::REGISTER_COUNT >= 32 => {
                dense_rows::<S, T, 4>(simd, tile, values, rows, out);
            }
            (Self::Strips(tile), RowForm::Dense(values)) => {
                dense_rows::<S, T, 2>(simd, tile, values, rows, out);
            }
            (Self::Strips(_), RowForm::Lists(lists)) => {
                for (at, (&row, out)) in rows.iter().zip(out).enumerate() {
                    if let Some(&next) = rows.get(at + 1) {
                        prefetch(&lists[next]);
                    }
                    self.multiply_list(simd, &lists[row], out);
                }
            }
            (Self::Postings(postings), _) => {
                for (&row, out) in rows.iter().zip(out) {
                    *out = look_up(postings, &form.entries(row));
                }
            }
        }
    }

    /// Writes the products with one row, given by its non-zero `entries`, to `out`.
    #[inline(always)]
    pub(super) fn multiply_list<S: Simd>(&self, simd: S, entries: &[Entry<T>], out: &mut Strip<T>) {
        match (self, size_of::<Strip<T>>() / size_of::<T::Vector<S>>()) {
            (Self::Strips(tile), 4) => listed_row::<S, T, 4>(simd, tile, entries, out),
            (Self::Strips(tile), _) => listed_row::<S, T, 8>(simd, tile, entries, out),
            (Self::Postings(postings), _) => *out = look_up(postings, entries),
        }
    }
}

/// Fills the lanes of whole groups of `rows`, and counts them. Reading a group side by side overlaps
/// its waits for memory, and is nearly three times as fast as a row at a time.
fn transpose_groups<T: Real>(
    values: &[Cow<'_, [T]>],
    rows: &[usize],
    strips: &mut [Strip<T>],
) -> usize {
    const GROUP: usize = 8;
    let groups = rows.as_chunks::<GROUP>().0;
    for (number, group) in groups.iter().enumerate() {
        let group: [&[T]; GROUP] = std::array::from_fn(|at| &values[group[at]][..strips.len()]);
        for (column, strip) in strips.iter_mut().enumerate() {
            strip.as_chunks_mut::<GROUP>().0[number] = std::array::from_fn(|at| group[at][column]);
        }
    }
    groups.len() * GROUP
}

#[inline(always)]
fn dense_rows<S: Simd, T: Real, const WIDE: usize>(
    simd: S,
    tile: &[Strip<T>],
    values: &[Cow<'_, [T]>],
    rows: &[usize],
    out: &mut [Strip<T>],
) {
    let (groups, rest) = rows.as_chunks::<TOGETHER>();
    let (out_groups, out_rest) = out.as_chunks_mut::<TOGETHER>();
    for (group, out) in groups.iter().zip(out_groups) {
        let group = std::array::from_fn(|at| &*values[group[at]]);
        dense_group::<S, T, TOGETHER, WIDE>(simd, tile, group, out);
    }
    for (&row, out) in rest.iter().zip(out_rest) {
        dense_group::<S, T, 1, WIDE>(simd, tile, [&values[row]], std::array::from_mut(out));
    }
}

/// `ROWS` rows against `WIDE` vectors of the tile at a time.
#[inline(always)]
fn dense_group<S: Simd, T: Real, const ROWS: usize, const WIDE: usize>(
    simd: S,
    tile: &[Strip<T>],
    mut rows: [&[T]; ROWS],
    out: &mut [Strip<T>; ROWS],
) {
    // Proving the lengths here spares the loop its bounds checks.
    for row in &mut rows {
        *row = &row[..tile.len()];
    }
    for part in 0..parts::<S, T, WIDE>(&out[0]).len() {
        let mut sums = [[T::splat(simd, T::default()); WIDE]; ROWS];
        for (column, strip) in tile.iter().enumerate() {
            let vectors = parts::<S, T, WIDE>(strip)[part];
            for (sums, row) in sums.iter_mut().zip(&rows) {
                add_multiple(simd, sums, row[column], &vectors);
            }
        }
        for (out, sums) in out.iter_mut().zip(sums) {
            T::vectors_mut::<S>(&mut **out).as_chunks_mut().0[part] = sums;
        }
    }
}

#[inline(always)]
fn listed_row<S: Simd, T: Real, const WIDE: usize>(
    simd: S,
    tile: &[Strip<T>],
    entries: &[Entry<T>],
    out: &mut Strip<T>,
) {
    let out_parts = T::vectors_mut::<S>(&mut **out).as_chunks_mut::<WIDE>().0;
    for (part, out) in out_parts.iter_mut().enumerate() {
        let mut sums = [T::splat(simd, T::default()); WIDE];
        for &(column, value) in entries {
            add_multiple(
                simd,
                &mut sums,
                value,
                &parts::<S, T, WIDE>(&tile[column as usize])[part],
            );
        }
        *out = sums;
    }
}

#[inline(always)]
fn parts<S: Simd, T: Real, const WIDE: usize>(strip: &Strip<T>) -> &[[T::Vector<S>; WIDE]] {
    T::vectors::<S>(&**strip).as_chunks().0
}

#[inline(always)]
fn add_multiple<S: Simd, T: Real, const WIDE: usize>(
    simd: S,
    sums: &mut [T::Vector<S>; WIDE],
    factor: T,
    vectors: &[T::Vector<S>; WIDE],
) {
    let factor = T::splat(simd, factor);
    for (sum, &vector) in sums.iter_mut().zip(vectors) {
        *sum = T::mul_add_vectors(simd, [factor, vector, *sum]);
    }
}

fn look_up<T: Real>(mut postings: &[(u32, u8, T)], entries: &[Entry<T>]) -> Strip<T> {
    let mut sums = Strip::default();
    for &(column, value) in entries {
        postings = &postings[postings.partition_point(|posting| posting.0 < column)..];
        for &(_, lane, other) in postings.iter().take_while(|posting| posting.0 == column) {
            sums[usize::from(lane)] += value * other;
        }
    }
    sums
}
