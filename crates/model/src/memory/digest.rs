//! Numbers that stand for rows. Files keep what follows from them, so they must never change.

use std::hint::select_unpredictable;

use learnable_core::{Column, Features, Row, Storage};
use rayon::prelude::*;

/// Fewer cells or digests stay on the caller's thread.
const LEAST_SHARED: usize = 1 << 17;

/// The finalizer of SplitMix64. Each bit of the result depends on each bit of `value`.
#[inline]
pub fn mix(value: u64) -> u64 {
    let value = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ (value >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ (value >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ (value >> 31)
}

/// The digest of two others, in this order.
pub fn joined(first: u64, second: u64) -> u64 {
    mix(mix(first) ^ second)
}

/// The digest of several others, in any order.
pub fn of_bag(digests: &[u64]) -> u64 {
    digests.iter().fold(0, |sum, &digest| sum.wrapping_add(mix(digest)))
}

/// Single precision is what survives when a file is saved in another format. Only 0 gives 0.
#[inline]
pub fn of_number(number: f64) -> u64 {
    if number.is_nan() { u64::MAX } else { (number as f32 + 0.0).to_bits().into() }
}

/// A text that spells a number stands for that number, so `1.0` is `1`.
pub fn of_text(text: &str) -> u64 {
    const MOST_EXACT: f64 = (1_u64 << 53) as f64;
    match text.parse::<f64>() {
        Ok(number) if number.abs() < MOST_EXACT => mix((number + 0.0).to_bits()),
        _ => text.bytes().fold(1, |digest, byte| mix(digest ^ u64::from(byte))),
    }
}

/// Each row's digest, from its first `width` cells, however they are stored and their levels numbered.
pub(super) fn of_rows(features: &Features, width: usize) -> Vec<u64> {
    let named = |column: &Column| Some(column.levels()?.iter().map(|it| of_text(it)).collect());
    let columns = features.schema().into_iter().flat_map(|schema| schema.columns());
    let levels: Vec<Option<Vec<u64>>> = columns.map(named).collect();
    let of_cell = |(column, cell): (usize, f64)| {
        let value = match levels.get(column) {
            Some(Some(levels)) if !cell.is_nan() => levels[cell as usize],
            _ => of_number(cell),
        };
        if column < width { of_value(mix(column as u64), value) } else { 0 }
    };
    let (rows, has_levels) = (features.cells(), levels.iter().any(Option::is_some));
    let is_plain = !has_levels && features.storage() != Storage::Sparse;
    let n_keys = if is_plain { width.min(rows.n_features()) } else { 0 };
    let keys = Vec::from_iter((0..n_keys as u64).map(mix));
    let of_row = |row: usize| {
        mix(match rows.row(row) {
            Row::F64(cells) if is_plain => of_numbers(&keys, cells),
            Row::F32(cells) if is_plain => of_numbers(&keys, cells),
            row => row.entries().map(of_cell).fold(0, u64::wrapping_add),
        })
    };
    match rows.n_rows().saturating_mul(width) < LEAST_SHARED {
        true => (0..rows.n_rows()).map(of_row).collect(),
        false => (0..rows.n_rows()).into_par_iter().map(of_row).collect(),
    }
}

/// What a cell adds to its row's digest: it is [`joined`] to its column, whose mix is `key`.
#[inline]
fn of_value(key: u64, value: u64) -> u64 {
    select_unpredictable(value == 0, 0, mix(key ^ value))
}

fn of_numbers<T: Copy + Into<f64>>(keys: &[u64], cells: &[T]) -> u64 {
    let of_cell = |(&key, &cell): (&u64, &T)| of_value(key, of_number(cell.into()));
    keys.iter().zip(cells).map(of_cell).fold(0, u64::wrapping_add)
}

/// Each distinct digest, ascending, and how often it occurs.
pub fn counted(digests: impl IntoIterator<Item = u64>) -> Vec<(u64, usize)> {
    let mut sorted = Vec::from_iter(digests);
    if sorted.len() < LEAST_SHARED {
        sorted.sort_unstable()
    } else {
        sorted.par_sort_unstable()
    }
    sorted.chunk_by(u64::eq).map(|same| (same[0], same.len())).collect()
}

/// How many pairs of rows were equal, out of how many.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Pairs {
    equal: u64,
    all: u64,
}

impl Pairs {
    /// Those among rows whose distinct values occur so often.
    pub fn among(counts: impl Iterator<Item = usize> + Clone) -> Self {
        let pairs = |rows: usize| (rows as u64).saturating_mul(rows.saturating_sub(1) as u64) / 2;
        Self {
            equal: counts.clone().map(pairs).fold(0, u64::saturating_add),
            all: pairs(counts.sum()),
        }
    }

    /// These and the `other` ones.
    #[must_use]
    pub fn and(self, other: Self) -> Self {
        Self {
            equal: self.equal.saturating_add(other.equal),
            all: self.all.saturating_add(other.all),
        }
    }

    /// The chance that two fresh rows are equal, which is 1 where nothing is known.
    pub fn chance(self) -> f64 {
        (self.equal as f64 + 1.0) / (self.all as f64 + 1.0)
    }
}
