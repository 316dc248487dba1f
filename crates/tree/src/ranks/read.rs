//! Reading rows into columns.

use std::ops::Range;

use learnable_core::{Row, Rows};

use crate::columns::Renumbering;

/// Columns are read this many at a time, which is one or two cache lines of each row.
const BLOCK: usize = 16;
/// Rows are copied this many at a time before any is looked at, so their cache misses overlap.
const ROWS_AT_ONCE: usize = 128;

/// Up to this many rows, a whole block takes at most 16 MB.
const FEW_ROWS: usize = 1 << 16;

/// How many columns to read at a time. Their cells take 16 bytes each, which among many rows of few
/// columns would be more than all the features do.
pub(super) fn block_width(n_rows: usize, width: usize) -> usize {
    if n_rows <= FEW_ROWS { BLOCK } else { (width / 24).clamp(4, BLOCK) }
}

/// The non-zero cells of each column in `block`, with their rows.
pub(super) fn non_zeros(rows: Rows<'_>, block: Range<usize>) -> Vec<Vec<(f64, u32)>> {
    let mut columns = vec![Vec::new(); block.len()];
    let (mut tile, mut kept) = ([[0.0; BLOCK]; ROWS_AT_ONCE], [(0.0, 0); ROWS_AT_ONCE]);
    for first in (0..rows.n_rows()).step_by(ROWS_AT_ONCE) {
        let batch: Vec<_> =
            (first..rows.n_rows()).take(ROWS_AT_ONCE).map(|row| rows.row(row)).collect();
        batch.iter().zip(&mut tile).for_each(|(&row, cells)| copy(row, block.clone(), cells));
        for (offset, column) in columns.iter_mut().enumerate() {
            let mut n_kept = 0;
            for (cells, row) in tile[..batch.len()].iter().zip(first as u32..) {
                kept[n_kept] = (cells[offset], row);
                n_kept += usize::from(cells[offset] != 0.0);
            }
            column.extend_from_slice(&kept[..n_kept]);
        }
    }
    columns
}

/// The non-zero cells of a categorical column that had `cells`, once its levels have other numbers.
pub(super) fn renumbered(
    cells: &[(f64, u32)],
    n_rows: usize,
    mut renumbering: Renumbering<'_>,
) -> Vec<(f64, u32)> {
    let mut all = vec![0.0; n_rows];
    cells.iter().for_each(|&(cell, row)| all[row as usize] = cell);
    let cells = all.into_iter().map(|cell| renumbering.of(cell)).zip(0..);
    cells.filter(|&(cell, _)| cell != 0.0).collect()
}

#[inline]
fn copy(row: Row<'_>, block: Range<usize>, cells: &mut [f64; BLOCK]) {
    match row {
        Row::F64(values) => cells[..block.len()].copy_from_slice(&values[block]),
        Row::F32(values) => cells.iter_mut().zip(&values[block]).for_each(|(c, &v)| *c = v.into()),
        Row::Sparse { columns, values } => {
            cells.fill(0.0);
            let first = columns.partition_point(|&column| column < block.start);
            let inside = (first..columns.len()).take_while(|&at| columns[at] < block.end);
            inside.for_each(|at| cells[columns[at] - block.start] = values[at]);
        }
    }
}
