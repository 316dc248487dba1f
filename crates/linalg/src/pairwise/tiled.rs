//! A model's own rows, transposed once, for new rows that come one at a time.
//!
//! A panel of one new row would waste all its other lanes. Here the model's rows fill the lanes, and
//! only the columns in which the new row is not 0 are read.

use learnable_core::{Row, Rows};
use pulp::{Simd, WithSimd};

use super::panel::Tile;
use super::points::Entry;
use super::{Points, Shape, Strip, TILE};
use crate::vector::{dispatch, mul_add};

/// Rows in tiles.
#[derive(Debug)]
pub struct Tiled(Vec<Tile<f64>>);

/// One row's values against some [`Tiled`] rows. It allocates only when it is first used.
#[derive(Debug, Default)]
pub struct Query {
    entries: Vec<Entry<f64>>,
    squared_norm: f64,
    strips: Vec<Strip<f64>>,
}

impl Tiled {
    /// Transposes all `points`.
    pub fn new(points: &Points<'_, f64>) -> Self {
        let rows = Vec::from_iter(0..points.n_rows());
        Self(rows.chunks(TILE).map(|rows| Tile::new(points, rows)).collect())
    }

    /// Sets `query` to the `shape` of `row` with each tiled one, as a [`Panel`](super::Panel) would.
    /// `own` are the rows that were tiled.
    ///
    /// # Panics
    /// If `row` is wider than they are.
    pub fn pair(&self, shape: Shape, own: Rows<'_>, row: &[f64], query: &mut Query) {
        query.entries.clear();
        query.entries.reserve(row.len());
        query.entries.extend((0..).zip(row.iter().copied()).filter(|entry| entry.1 != 0.0));
        query.squared_norm = query.entries.iter().fold(0.0, |sum, (_, x)| sum + x * x);
        query.strips.resize(self.0.len(), Strip::default());
        dispatch(Pairing { tiles: &self.0, shape, own, row, query });
    }
}

impl Query {
    /// That of the row.
    pub fn squared_norm(&self) -> f64 {
        self.squared_norm
    }

    /// Multiplies each value by its one of `factors`.
    pub fn scale(&mut self, factors: impl Iterator<Item = f64>) {
        let values = self.strips.iter_mut().flat_map(|strip| strip.iter_mut());
        values.zip(factors).for_each(|(value, factor)| *value *= factor);
    }

    /// Sets `totals` to the `sums`, whose terms are each a tiled row and the coefficient of its value.
    /// They are added as [`Strip::add_scaled`] does.
    pub fn add_up(&self, sums: &[Vec<(usize, f64)>], totals: &mut [f64]) {
        struct Adding<'a>(&'a [Strip<f64>], &'a [Vec<(usize, f64)>], &'a mut [f64]);

        impl WithSimd for Adding<'_> {
            type Output = ();

            #[inline(always)]
            fn with_simd<S: Simd>(self, _: S) {
                for (terms, total) in self.1.iter().zip(self.2) {
                    let mut sum = 0.0;
                    for &(row, coefficient) in terms {
                        sum = mul_add::<S, f64>(coefficient, self.0[row / TILE][row % TILE], sum);
                    }
                    *total = sum;
                }
            }
        }

        dispatch(Adding(&self.strips, sums, totals));
    }
}

struct Pairing<'a> {
    tiles: &'a [Tile<f64>],
    shape: Shape,
    own: Rows<'a>,
    row: &'a [f64],
    query: &'a mut Query,
}

impl WithSimd for Pairing<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Query { entries, squared_norm, strips } = self.query;
        for (number, (tile, strip)) in self.tiles.iter().zip(strips).enumerate() {
            let distance = |lane: usize| {
                let pairs = self.own.row(number * TILE + lane).zip(Row::F64(self.row));
                pairs.map(|(_, a, b)| (a - b) * (a - b)).sum()
            };
            tile.transposed.multiply_list(simd, entries, strip);
            tile.finish::<S>(self.shape, (*squared_norm, distance), strip);
        }
    }
}
