//! Rows in tiles, stored by column, so that every operation is on a whole strip of rows.

use std::ops::Range;

use learnable_core::Rows;
use learnable_core::prelude::*;
use learnable_linalg::pairwise::{Strip, TILE};
use learnable_linalg::vector::{Arithmetic, Eight, vectorized};
use ndarray::{ArrayView1, ArrayView2, Axis};
use rayon::prelude::*;

use super::{Covariance, Moments};

/// Sums are split at fixed places, so that they do not depend on the number of threads.
const TILES_PER_TASK: usize = 32;

/// A training sample, ready for many passes.
pub(crate) struct Tiles {
    tiles: Vec<Tile>,
    n_rows: usize,
    n_components: usize,
    has_correlations: bool,
}

pub(super) struct Tile {
    pub(super) columns: Vec<Strip<f64>>,
    /// 0 beyond the last row.
    pub(super) weights: Strip<f64>,
}

impl Tiles {
    pub(crate) fn new(
        sample: &Sample<()>,
        n_components: usize,
        covariance: Covariance,
        context: &Context,
    ) -> Result<Self> {
        let (rows, n_rows, width) =
            (sample.features().rows()?, sample.n_rows(), sample.n_features());
        // Each task also needs a tile of scratch.
        let padded = n_rows.next_multiple_of(TILE) + TILE;
        context.allow_table((padded, width), "a dense copy of the rows", "use k-means")?;
        let has_correlations = covariance.has_correlations();
        if has_correlations {
            // The matrices, their whiteners, and the sums of a few tasks.
            let shape = (n_components.saturating_mul(8 * width), width);
            context.allow_table(
                shape,
                "fitting full covariances",
                "set `covariance_type` to `diag`",
            )?;
        }
        let tile = |index: usize| {
            let mut weights = Strip::default();
            weights
                .iter_mut()
                .zip(index * TILE..n_rows)
                .for_each(|(w, row)| *w = sample.weight(row));
            Tile { columns: transposed(rows, index), weights }
        };
        let tiles = (0..n_rows.div_ceil(TILE)).into_par_iter().map(tile).collect();
        Ok(Self { tiles, n_rows, n_components, has_correlations })
    }

    /// The moments about `origins`, and the sum of what `share_out` returns. That gets a tile's
    /// number, the tile and a strip of scratch for each feature, and fills a strip of weights for
    /// each component.
    pub(super) fn moments(
        &self,
        origins: ArrayView2<'_, f64>,
        share_out: &(impl Fn(usize, &Tile, &mut [Strip<f64>], &mut [Strip<f64>]) -> f64 + Sync),
    ) -> (Moments, f64) {
        let task = |range: Range<usize>| {
            let (mut moments, mut sum) = (Moments::about(origins, self.has_correlations), 0.0);
            let tiles = &self.tiles[range.clone()];
            let [mut scratch, mut shares] = [origins.ncols(), origins.nrows() * tiles.len()]
                .map(|strips| vec![Strip::default(); strips]);
            for ((index, tile), shares) in range.zip(tiles).zip(shares.chunks_mut(origins.nrows()))
            {
                sum += share_out(index, tile, &mut scratch, shares);
            }
            vectorized(
                #[inline(always)]
                |arithmetic| moments.add(arithmetic, tiles, &shares, &mut scratch),
            );
            (moments, sum)
        };
        in_halves(0..self.tiles.len(), &task)
    }

    /// The moments where each row belongs to each component by `membership(row, component)`.
    pub(crate) fn moments_of(&self, membership: impl Fn(usize, usize) -> f64 + Sync) -> Moments {
        let share_out = |index: usize, tile: &Tile, _: &mut [_], shares: &mut [Strip<f64>]| {
            for (component, strip) in shares.iter_mut().enumerate() {
                *strip = tile.weights;
                let rows = strip.iter_mut().zip(index * TILE..self.n_rows);
                rows.for_each(|(share, row)| *share *= membership(row, component));
            }
            0.0
        };
        // A second pass, about the means, keeps the variances' digits.
        let first_row = Array1::from_iter(self.tiles[0].columns.iter().map(|column| column[0]));
        let origins = first_row.insert_axis(Axis(0)).select(Axis(0), &vec![0; self.n_components]);
        let means = self.moments(origins.view(), &share_out).0.means();
        self.moments(means.view(), &share_out).0
    }
}

fn in_halves(
    range: Range<usize>,
    task: &(impl Fn(Range<usize>) -> (Moments, f64) + Sync),
) -> (Moments, f64) {
    if range.len() <= TILES_PER_TASK {
        return task(range);
    }
    let middle = range.start.midpoint(range.end);
    let (first, second) =
        rayon::join(|| in_halves(range.start..middle, task), || in_halves(middle..range.end, task));
    (first.0.merged(&second.0), first.1 + second.1)
}

/// Tile number `index` of `rows`. The last row fills any lanes that are left.
pub(super) fn transposed(rows: Rows<'_>, index: usize) -> Vec<Strip<f64>> {
    let mut columns = vec![Strip::default(); rows.n_features()];
    for (lane, row) in (index * TILE..(index + 1) * TILE).enumerate() {
        let row = rows.row(row.min(rows.n_rows() - 1));
        row.entries().for_each(|(column, value)| columns[column][lane] = value);
    }
    columns
}

/// A strip, as it is held in registers.
pub(super) type Groups = [Eight; TILE / 8];

#[inline(always)]
pub(super) fn groups(strip: &Strip<f64>) -> &Groups {
    strip.as_chunks().0.try_into().expect("a tile is whole groups")
}

#[inline(always)]
pub(super) fn subtract(
    arithmetic: Arithmetic,
    columns: &[Strip<f64>],
    mean: ArrayView1<'_, f64>,
    out: &mut [Strip<f64>],
) {
    for (at, (out, column)) in out.iter_mut().zip(columns).enumerate() {
        let shift = [-mean[at]; 8];
        for (out, &values) in out.as_chunks_mut().0.iter_mut().zip(groups(column)) {
            *out = arithmetic.sum(values, shift);
        }
    }
}

#[inline(always)]
pub(super) fn add_scaled(
    arithmetic: Arithmetic,
    sums: &mut Groups,
    scale: f64,
    strip: &Strip<f64>,
) {
    for (sum, &values) in sums.iter_mut().zip(groups(strip)) {
        *sum = arithmetic.mul_add([scale; 8], values, *sum);
    }
}
