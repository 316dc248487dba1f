//! The cells in which rows without an identifier are held against each other.

use learnable_core::Rows;

use super::levels::Pair;
use super::witness::Witness;

pub(super) struct Table<'a> {
    pub(super) rows: Rows<'a>,
    /// Those that are looked at.
    pub(super) columns: Vec<usize>,
    /// For each column of the rows, whether it has numbers.
    pub(super) has_numbers: Vec<bool>,
    /// That of a row, which must be a deciding one.
    pub(super) target: &'a dyn Fn(usize) -> f64,
    pub(super) regresses: bool,
}

impl Table<'_> {
    #[inline]
    pub(super) fn cell(&self, row: usize, column: usize) -> f64 {
        self.rows.row(row).get(column)
    }

    pub(super) fn witness(&self, pairs: &[Pair], column: usize) -> Witness {
        Witness::new(pairs, self.has_numbers[column], |row| self.cell(row, column))
    }

    pub(super) fn target(&self, pairs: &[Pair]) -> Witness {
        Witness::new(pairs, self.regresses, self.target)
    }
}
