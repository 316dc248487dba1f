//! Columns of names, keys or free text, in which nearly every row has a level of its own.
//!
//! Such a column parts any rows perfectly, so it would win every split, tell nothing about a new
//! row, and put its values into the model. Only its gaps are split off.

use super::{Ranked, Ranks};

/// Among fewer rows, levels may well be distinct by chance.
const LEAST_ROWS: usize = 16;
/// The share of the filled cells whose level no other row has.
const LEAST_SHARE: f64 = 0.9;

impl Ranks {
    /// The columns, ascending, that identify `rows`. There are none if no other would be left.
    pub(crate) fn identifiers(&self, rows: impl Iterator<Item = u32> + Clone) -> Vec<u32> {
        let columns = (0..).zip(&self.ranked).filter(|(_, it)| it.identifies(rows.clone()));
        let columns = Vec::from_iter(columns.map(|(column, _)| column));
        if columns.len() < self.ranked.len() { columns } else { Vec::new() }
    }
}

impl Ranked {
    pub(crate) fn identifies(&self, rows: impl Iterator<Item = u32>) -> bool {
        if !self.is_categorical || (self.values.len() as f64) < LEAST_SHARE * LEAST_ROWS as f64 {
            return false;
        }
        let mut counts = vec![0; self.n_codes()];
        rows.for_each(|row| counts[self.code(row) as usize] += 1);
        counts.pop();
        are_identifiers(counts.into_iter())
    }
}

/// Whether levels with these numbers of rows identify them.
pub(crate) fn are_identifiers(counts: impl Iterator<Item = usize> + Clone) -> bool {
    let (filled, single) = (counts.clone().sum::<usize>(), counts.filter(|&n| n == 1).count());
    filled >= LEAST_ROWS && single as f64 >= LEAST_SHARE * filled as f64
}
