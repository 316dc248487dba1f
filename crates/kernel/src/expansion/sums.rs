//! Weighted sums of a kernel matrix's columns.

use learnable_linalg::pairwise::{Strip, TILE};
use learnable_linalg::vector::Real;
use rayon::prelude::*;

use crate::matrix::{COLUMNS_AT_ONCE, Matrix, Tile};

/// One sum's terms: a place in the list of columns, ascending, and its coefficient.
pub(crate) type Terms = Vec<(usize, f64)>;

/// Adds each of `sums`, for one tile, to its strip in `totals`. A column that several sums share
/// is computed once.
pub(crate) fn add_sums<T: Real>(
    tile: &Tile<'_, T>,
    columns: &[usize],
    sums: &[Terms],
    totals: &mut [Strip<f64>],
) {
    let mut strips = vec![Strip::default(); columns.len().min(COLUMNS_AT_ONCE)];
    let mut remaining: Vec<_> = sums.iter().map(Vec::as_slice).collect();
    for (number, batch) in columns.chunks(COLUMNS_AT_ONCE).enumerate() {
        let start = number * COLUMNS_AT_ONCE;
        tile(batch, &mut strips[..batch.len()]);
        for (terms, total) in remaining.iter_mut().zip(&mut *totals) {
            let count = terms.iter().take_while(|term| term.0 < start + batch.len()).count();
            if let Some(due @ [_, ..]) = terms.split_off(..count) {
                total.add_scaled(due.iter().map(|&(place, scale)| (scale, &strips[place - start])));
            }
        }
    }
}

/// Σⱼ `coefficients[j]` · K(row, `columns[j]`) for each of `rows`.
pub(crate) fn weighted_sum<T: Real>(
    matrix: &Matrix<'_, T>,
    rows: &[usize],
    columns: &[usize],
    coefficients: &[f64],
) -> Vec<f64> {
    let sums = [coefficients.iter().copied().enumerate().collect()];
    let mut values = vec![0.0; rows.len()];
    let tiles = rows.par_chunks(TILE).zip(values.par_chunks_mut(TILE));
    tiles.with_min_len(matrix.tiles_per_task(columns.len())).for_each(|(rows, values)| {
        let mut total = [Strip::default()];
        add_sums(&matrix.tile(rows), columns, &sums, &mut total);
        values.copy_from_slice(&total[0][..rows.len()]);
    });
    values
}
