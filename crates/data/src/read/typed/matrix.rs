//! Lays columns out row by row, as learners take them.

use learnable_core::ndarray::Array2;
use rayon::prelude::*;

use super::least_share;

/// So many cells are filled at a time, which the first cache holds.
const BLOCK: usize = 4096;

pub(super) struct Matrix {
    cells: Vec<f64>,
    width: usize,
}

impl Matrix {
    pub(super) fn new(width: usize) -> Self {
        Self { cells: Vec::new(), width }
    }

    /// Makes room for so many rows, if there is memory for them.
    pub(super) fn hold(&mut self, n_rows: usize) -> Option<()> {
        let length = n_rows.checked_mul(self.width)?;
        if self.cells.is_empty() {
            // Fresh zeros cost nothing until they are written, which all threads then do at once.
            Vec::<f64>::new().try_reserve_exact(length).ok()?;
            self.cells = vec![0.0; length];
        } else if length > self.cells.len() {
            self.cells.try_reserve(length - self.cells.len()).ok()?;
            self.cells.resize(length, 0.0);
        }
        Some(())
    }

    /// Writes some columns, each with its place in a row, from `first_row` on.
    pub(super) fn fill(&mut self, first_row: usize, columns: &[(usize, &[f64])]) {
        let Some(n_rows) = columns.first().map(|(_, cells)| cells.len()) else { return };
        let (width, block_rows) = (self.width, (BLOCK / self.width).max(8));
        let blocks =
            self.cells[first_row * width..][..n_rows * width].par_chunks_mut(block_rows * width);
        blocks.enumerate().with_min_len(least_share(n_rows * columns.len())).for_each(
            |(at, block)| {
                for &(place, cells) in columns {
                    for (row, &cell) in block.chunks_exact_mut(width).zip(&cells[at * block_rows..])
                    {
                        row[place] = cell;
                    }
                }
            },
        );
    }

    pub(super) fn finish(self) -> Array2<f64> {
        let shape = (self.cells.len() / self.width, self.width);
        Array2::from_shape_vec(shape, self.cells).expect("only whole rows are held")
    }
}
