//! The k nearest rows met so far.

use std::collections::BinaryHeap;

/// A row at a distance. The order is by distance, then by row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Found {
    /// Numbers that are not negative sort as their bits do.
    squared_bits: u64,
    pub(crate) row: usize,
}

impl Found {
    pub(super) fn new(squared: f64, row: usize) -> Self {
        Self { squared_bits: squared.to_bits(), row }
    }

    pub(crate) fn squared(self) -> f64 {
        f64::from_bits(self.squared_bits)
    }

    pub(crate) fn distance(self) -> f64 {
        self.squared().sqrt()
    }
}

/// Always k entries, which begin as placeholders that any row displaces.
pub(super) struct Best(BinaryHeap<Found>);

impl Best {
    pub(super) fn new(k: usize) -> Self {
        Self(vec![Found::new(f64::INFINITY, usize::MAX); k].into())
    }

    /// What a row must come before, to be kept.
    #[inline]
    pub(super) fn worst(&self) -> Found {
        self.0.as_slice()[0]
    }

    #[inline]
    pub(super) fn offer(&mut self, found: Found) {
        if found < self.worst() {
            *self.0.peek_mut().expect("k is at least 1") = found;
        }
    }

    pub(super) fn into_sorted(self) -> Vec<Found> {
        self.0.into_sorted_vec()
    }
}
