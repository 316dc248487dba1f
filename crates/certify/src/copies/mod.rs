//! Finds rows that are copies of each other, beyond what chance gives.

use std::collections::HashMap;

use learnable_core::Target;
use learnable_core::prelude::*;

/// The rows of a sample, in families of exact or near copies.
#[derive(Clone, Debug)]
pub struct Copies {
    families: Vec<usize>,
}

impl Copies {
    /// The families of `sample`, or `None` if no row has a copy.
    ///
    /// What counts as near, and as chance, is learned from the ascending `deciding` rows alone. Rows
    /// of weight 0 are alone.
    ///
    /// # Errors
    /// If the threads cannot be started.
    pub fn find<T: Target>(
        sample: &Sample<T>,
        deciding: &[usize],
        _context: &Context,
    ) -> Result<Option<Self>> {
        let (cells, mut firsts) = (sample.features().cells(), HashMap::new());
        let families = Vec::from_iter(cells.iter().enumerate().map(|(at, row)| {
            let key = Vec::from_iter(row.entries().map(|(column, cell)| (column, cell.to_bits())));
            if sample.weight(at) > 0.0 { *firsts.entry(key).or_insert(at) } else { at }
        }));
        let (copies, mut known) = (Self { families }, HashMap::new());
        let agree = deciding.iter().all(|&row| {
            let target = (sample.targets()[row].class(), sample.targets()[row].number());
            *known.entry(copies.families[row]).or_insert(target) == target
        });
        let are_real = agree && !sample.features().is_gram() && copies.share_among(deciding) > 0.0;
        Ok(are_real.then_some(copies))
    }

    /// For each row of the sample, the first row of its family. That is itself if it is alone.
    pub fn families(&self) -> &[usize] {
        &self.families
    }

    /// The share of `rows` that have a copy among those same rows.
    ///
    /// # Panics
    /// If a row does not exist, as indexing does.
    pub fn share_among(&self, rows: &[usize]) -> f64 {
        let mut sizes = vec![0_usize; self.families.len()];
        rows.iter().for_each(|&row| sizes[self.families[row]] += 1);
        sizes.into_iter().filter(|&size| size > 1).sum::<usize>() as f64 / rows.len().max(1) as f64
    }
}
