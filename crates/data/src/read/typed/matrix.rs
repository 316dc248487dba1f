//! Lays columns out row by row, as learners take them.

use learnable_core::ndarray::Array2;
use learnable_core::{Features, Result, Schema};
use memmap2::MmapMut;
use rayon::prelude::*;

use super::least_share;

/// So many cells are filled at a time, which the first cache holds.
const BLOCK: usize = 4096;

/// From so many cells on, the system is asked for large pages.
const LARGE: usize = 1 << 20;

pub(super) struct Matrix {
    cells: Cells,
    width: usize,
}

enum Cells {
    Growing(Vec<f64>),
    /// To be handed small pages one by one takes longer than to decode what fills them.
    Mapped(Pages),
}

struct Pages(MmapMut);

impl AsRef<[f64]> for Pages {
    fn as_ref(&self) -> &[f64] {
        bytemuck::cast_slice(&self.0)
    }
}

impl Matrix {
    /// For the number of rows that is `announced`, if any is, and if there is memory for them.
    pub(super) fn new(width: usize, announced: Option<usize>) -> Option<Self> {
        let length = announced.unwrap_or(0).checked_mul(width)?;
        if length < LARGE {
            return Some(Self { cells: Cells::Growing(Vec::with_capacity(length)), width });
        }
        let pages = MmapMut::map_anon(length.checked_mul(size_of::<f64>())?).ok()?;
        #[cfg(target_os = "linux")]
        let _ = pages.advise(memmap2::Advice::HugePage);
        Some(Self { cells: Cells::Mapped(Pages(pages)), width })
    }

    /// Makes room for so many rows, if there is memory for them.
    pub(super) fn hold(&mut self, n_rows: usize) -> Option<()> {
        let length = n_rows.checked_mul(self.width)?;
        if let Cells::Growing(cells) = &mut self.cells {
            cells.try_reserve(length - cells.len()).ok()?;
            cells.resize(length, 0.0);
        }
        Some(())
    }

    /// Writes some columns, each with its place in a row, from `first_row` on.
    pub(super) fn fill(&mut self, first_row: usize, columns: &[(usize, &[f64])]) {
        let Some(n_rows) = columns.first().map(|(_, cells)| cells.len()) else { return };
        let (width, block_rows) = (self.width, (BLOCK / self.width).max(8));
        let all = match &mut self.cells {
            Cells::Growing(cells) => &mut cells[..],
            Cells::Mapped(pages) => bytemuck::cast_slice_mut(&mut pages.0),
        };
        let blocks = all[first_row * width..][..n_rows * width].par_chunks_mut(block_rows * width);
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

    pub(super) fn into_features(self, schema: Schema) -> Result<Features> {
        match self.cells {
            Cells::Growing(cells) => {
                let cells = Array2::from_shape_vec((cells.len() / self.width, self.width), cells);
                Features::table(cells.expect("only whole rows are held"), schema)
            }
            Cells::Mapped(pages) => {
                let shape = (pages.as_ref().len() / self.width, self.width);
                Features::shared_table::<f64>(pages, shape, schema)
            }
        }
    }
}
