//! Rows of any storage and width, as a few numbers each.

use learnable_core::prelude::*;
use learnable_core::{Row, Rows};

/// Wider rows are folded: each of so many columns is a weighted sum of some of theirs.
pub(super) const MOST_COLUMNS: usize = 64;
/// A gap is a value of its own, below all others.
pub(super) const GAP: f64 = f64::NEG_INFINITY;

#[derive(Clone, Copy)]
pub(super) struct Cells<'a> {
    features: &'a Features,
    rows: Rows<'a>,
    /// The columns that are read as 0.
    ignored: &'a [usize],
}

impl<'a> Cells<'a> {
    pub(super) fn new(features: &'a Features, ignored: &'a [usize]) -> Self {
        Self { features, rows: features.cells(), ignored }
    }

    pub(super) fn n_rows(&self) -> usize {
        self.rows.n_rows()
    }

    pub(super) fn width(&self) -> usize {
        self.rows.n_features().min(MOST_COLUMNS)
    }

    #[inline]
    fn counts(&self, column: usize) -> bool {
        !self.ignored.contains(&column)
    }

    fn is_folded(&self) -> bool {
        self.rows.n_features() > MOST_COLUMNS
    }

    pub(super) fn is_category(&self, column: usize) -> bool {
        let schema = self.features.schema().filter(|_| !self.is_folded());
        schema.is_some_and(|it| it.columns()[column].levels().is_some())
    }

    /// The `column` must not be an ignored one.
    #[inline(always)]
    pub(super) fn get(&self, row: usize, column: usize) -> f64 {
        let row = self.rows.row(row);
        if self.is_folded() { self.folded(row, column) } else { plain(row.get(column)) }
    }

    fn folded(&self, row: Row<'_>, column: usize) -> f64 {
        match row {
            row @ Row::Sparse { .. } => {
                let own = row.entries().filter(|it| it.0 % MOST_COLUMNS == column);
                own.filter(|it| self.counts(it.0)).map(weighted).sum()
            }
            row => {
                let own = (column..self.rows.n_features()).step_by(MOST_COLUMNS);
                own.filter(|&at| self.counts(at)).map(|at| weighted((at, row.get(at)))).sum()
            }
        }
    }

    /// All cells of `row`, and zeros beyond the width.
    pub(super) fn row(&self, row: usize) -> [f64; MOST_COLUMNS] {
        let mut cells = [0.0; MOST_COLUMNS];
        let entries = self.rows.row(row).entries().filter(|it| self.counts(it.0));
        match self.is_folded() {
            true => entries.for_each(|it| cells[it.0 % MOST_COLUMNS] += weighted(it)),
            false => entries.for_each(|(column, cell)| cells[column] = plain(cell)),
        }
        cells
    }

    /// A hash of the whole `row`, which its storage does not change.
    pub(super) fn digest(&self, row: usize) -> u64 {
        let entries = self.rows.row(row).entries().filter(|it| it.1 != 0.0 && self.counts(it.0));
        entries.fold(0, |sum, (column, cell)| {
            sum.wrapping_add(mixed(mixed(column as u64) ^ plain(cell).to_bits()))
        })
    }
}

#[inline]
fn plain(cell: f64) -> f64 {
    // Adding 0 makes −0 the same as 0.
    if cell.is_nan() { GAP } else { cell + 0.0 }
}

/// Unequal weights keep a 1 in one column apart from a 1 in another. Small ones keep sums finite.
#[inline]
fn weighted((column, cell): (usize, f64)) -> f64 {
    let weight = f64::from((1 << 20) | (mixed(column as u64) >> 44) as u32) / (1_u64 << 50) as f64;
    weight * if cell.is_nan() { -1.0 } else { cell }
}

/// The finaliser of SplitMix64.
#[inline]
fn mixed(bits: u64) -> u64 {
    let bits = bits.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}
