//! A kernel matrix that is never stored: any tile of it is computed on request.

use std::sync::Arc;

use learnable_core::ndarray::Array2;
use learnable_core::{Error, Features, Result, Row, Rows};
use learnable_linalg::InTasks;
use learnable_linalg::pairwise::{Panel, Points, Shape, Strip, TILE};
use learnable_linalg::vector::Real;
use rayon::prelude::*;

use crate::expansion::weighted_sum;
use crate::kernel::{Form, KernelFunction};

/// Columns that are computed at once where there may be many; their strips stay in cache.
pub(crate) const COLUMNS_AT_ONCE: usize = 128;

/// Rows whose kernel values are held at once, to go into a matrix product.
pub(crate) const ROWS_AT_ONCE: usize = 2048;

/// Roughly the multiplications that pay for handing work to another thread.
const TASK_COST: usize = 1 << 23;

/// Roughly the multiplications that take as long as fetching a value that is in no cache.
const FETCH_COST: usize = 256;

/// Tiles that take no more than this together stay in the processor's cache, and are always kept.
const FEW_TILE_BYTES: usize = 1 << 19;

/// Sets `strips[j][i]` to the entry in the tile's row `i` and the matrix's column `columns[j]`.
pub(crate) type Tile<'a, T> = Box<dyn Fn(&[usize], &mut [Strip<T>]) + Send + Sync + 'a>;

pub(crate) enum Matrix<'a, T: Real> {
    Builtin {
        shape: Shape,
        rows: Arc<Side<'a, T>>,
        columns: Arc<Side<'a, T>>,
    },
    /// Column `j` is the feature `picks[j]`, or `j` itself.
    Precomputed {
        rows: Rows<'a>,
        picks: Option<&'a [usize]>,
    },
    Custom {
        function: &'a dyn KernelFunction,
        rows: Rows<'a>,
        columns: Rows<'a>,
    },
}

#[derive(Debug)]
pub(crate) struct Side<'a, T: Real> {
    pub(crate) points: Points<'a, T>,
    /// 1 / √K(u, u) for each row, under a cosine kernel.
    pub(crate) scales: Option<Vec<T>>,
}

impl<'a, T: Real> Side<'a, T> {
    pub(crate) fn new(points: Points<'a, T>, shape: Shape, cosine: bool) -> Arc<Self> {
        let scale = |&norm: &T| cosine_scale(shape, norm);
        let scales = cosine.then(|| points.squared_norms().iter().map(scale).collect());
        Arc::new(Self { points, scales })
    }
}

/// 1 / √K(u, u) for a row of this squared `norm`.
pub(crate) fn cosine_scale<T: Real>(shape: Shape, norm: T) -> T {
    match T::nearest(shape.of_itself(norm.into())).into() {
        // An overflow must not pass for a row of zeros.
        f64::INFINITY => T::nearest(f64::NAN),
        own if own > 0.0 => T::nearest(own.sqrt().recip()),
        _ => T::default(),
    }
}

impl<'a, T: Real> Matrix<'a, T> {
    /// The training rows against themselves.
    pub(crate) fn square(form: Form<'a>, features: &'a Features) -> Result<Self> {
        if features.is_gram() && !matches!(form, Form::Precomputed) {
            return Err(Error::data(
                "these features are a kernel matrix; set `kernel` to `precomputed`",
            ));
        }
        let rows = features.rows()?;
        Ok(match form {
            Form::Builtin { shape, cosine } => {
                let side = Side::new(Points::new(rows)?, shape, cosine);
                Self::Builtin { shape, rows: side.clone(), columns: side }
            }
            Form::Precomputed => Self::Precomputed { rows, picks: None },
            Form::Custom(function) => Self::Custom { function, rows, columns: rows },
        })
    }

    /// New `rows` against the training rows numbered `support`, of which `vectors` is the copy.
    pub(crate) fn against(
        form: Form<'a>,
        rows: Rows<'a>,
        support: &'a [usize],
        vectors: Option<&'a Features>,
    ) -> Result<Self> {
        Ok(match (form, vectors.map(Features::rows).transpose()?) {
            (Form::Builtin { shape, cosine }, Some(columns)) => {
                let side = |own| {
                    Points::for_queries(own, rows.n_rows()).map(|it| Side::new(it, shape, cosine))
                };
                Self::Builtin { shape, rows: side(rows)?, columns: side(columns)? }
            }
            (Form::Custom(function), Some(columns)) => Self::Custom { function, rows, columns },
            _ => Self::Precomputed { rows, picks: Some(support) },
        })
    }

    /// Σⱼ `coefficients[j]` · K(row, `columns[j]`) for each of `rows`, with kernel values in `f64`.
    pub(crate) fn precise_sums(
        &self,
        rows: &[usize],
        columns: &[usize],
        coefficients: &[f64],
    ) -> Vec<f64> {
        let sums = |matrix: Matrix<'_, f64>, rows: &[usize], columns: &[usize]| {
            weighted_sum(&matrix, rows, columns, coefficients)
        };
        match *self {
            Self::Builtin { shape, rows: ref own, columns: ref others } => {
                let copy = |side: &Side<'_, T>, picked: &[usize]| {
                    let side = Side::new(side.points.widened(picked), shape, side.scales.is_some());
                    (side, Vec::from_iter(0..picked.len()))
                };
                let ((own, rows), (others, columns)) = (copy(own, rows), copy(others, columns));
                sums(Matrix::Builtin { shape, rows: own, columns: others }, &rows, &columns)
            }
            Self::Precomputed { rows: own, picks } => {
                sums(Matrix::Precomputed { rows: own, picks }, rows, columns)
            }
            Self::Custom { function, rows: own, columns: others } => {
                sums(Matrix::Custom { function, rows: own, columns: others }, rows, columns)
            }
        }
    }

    /// Prepares up to [`TILE`] rows.
    pub(crate) fn tile<'b>(&'b self, tile: &'b [usize]) -> Tile<'b, T> {
        match self {
            Self::Builtin { shape, rows, columns: others } => {
                let panel = Panel::new(&rows.points, tile);
                let own_scales: Vec<T> =
                    rows.scales.iter().flat_map(|all| tile.iter().map(|&row| all[row])).collect();
                Box::new(move |columns, strips| {
                    panel.pair(*shape, &others.points, columns, strips);
                    let Some(scales) = &others.scales else { return };
                    for (strip, &column) in strips.iter_mut().zip(columns) {
                        let scale = scales[column];
                        strip.iter_mut().zip(&own_scales).for_each(|(x, &own)| *x *= own * scale);
                    }
                })
            }
            Self::Precomputed { rows, picks } => entry_by_entry(*rows, tile, move |row, column| {
                row.get(picks.map_or(column, |picks| picks[column]))
            }),
            Self::Custom { function, rows, columns } => {
                entry_by_entry(*rows, tile, |row, column| function.value(row, columns.row(column)))
            }
        }
    }

    /// The values in these `rows` and `columns`.
    pub(crate) fn block(&self, rows: &[usize], columns: &[usize]) -> Result<Array2<f64>> {
        let width = columns.len();
        let mut values = vec![0.0; rows.len() * width];
        let tiles = rows.par_chunks(TILE).zip(values.par_chunks_mut(TILE * width.max(1)));
        let failed =
            tiles.in_tasks_of(self.tiles_per_task(width)).find_map_first(|(rows, band)| {
                let (tile, mut strips) = (self.tile(rows), vec![Strip::default(); COLUMNS_AT_ONCE]);
                for (number, batch) in columns.chunks(COLUMNS_AT_ONCE).enumerate() {
                    tile(batch, &mut strips[..batch.len()]);
                    for (lane, row) in band.chunks_mut(width).enumerate() {
                        let cells = row[number * COLUMNS_AT_ONCE..].iter_mut().zip(&strips);
                        cells.for_each(|(cell, strip)| *cell = strip[lane].into());
                    }
                }
                let is_finite = |row: &[f64]| row.iter().fold(true, |all, it| all & it.is_finite());
                band.chunks(width).position(|row| !is_finite(row)).map(|lane| rows[lane])
            });
        match failed {
            Some(row) => Err(not_finite(row)),
            None => Array2::from_shape_vec((rows.len(), width), values).map_err(Error::other),
        }
    }

    /// What the tiles of so many rows take, if they are worth keeping. Many tiles of rows that are
    /// mostly zeros are sooner made again than fetched.
    pub(crate) fn tile_bytes(&self, n_rows: usize) -> Option<usize> {
        let Self::Builtin { rows, .. } = self else { return None };
        let (width, strips) = (rows.points.n_features(), n_rows.div_ceil(TILE));
        let bytes = (strips * size_of::<Strip<T>>()).saturating_mul(width + 1);
        (bytes <= FEW_TILE_BYTES || rows.points.values_per_row() == width).then_some(bytes)
    }

    /// All tiles of `rows`, if they are worth keeping and there is `room` for their bytes.
    pub(crate) fn kept_tiles<'b>(
        &'b self,
        rows: &'b [usize],
        room: usize,
    ) -> Option<Vec<Tile<'b, T>>> {
        self.tile_bytes(rows.len()).filter(|&bytes| bytes <= room.max(FEW_TILE_BYTES))?;
        let tiles = rows.par_chunks(TILE).in_tasks_of(self.tiles_per_task(TILE));
        Some(tiles.map(|tile| self.tile(tile)).collect())
    }

    /// K(u, u) for a row. If the kernel is precomputed, the matrix must be [square](Matrix::square).
    pub(crate) fn diagonal(&self, row: usize) -> f64 {
        match self {
            Self::Builtin { shape, rows, .. } => {
                let own = shape.of_itself(rows.points.squared_norms()[row].into());
                own * rows.scales.as_ref().map_or(1.0, |scales| scales[row].into().powi(2))
            }
            Self::Precomputed { rows, .. } => rows.row(row).get(row),
            Self::Custom { function, rows, .. } => function.value(rows.row(row), rows.row(row)),
        }
    }

    /// How many tiles make one thread's task, when each meets `n_columns` columns.
    pub(crate) fn tiles_per_task(&self, n_columns: usize) -> usize {
        TASK_COST.div_ceil(TILE * n_columns.max(1) * self.entry_cost())
    }

    /// Whether an entry takes longer to compute than to fetch from anywhere in memory.
    pub(crate) fn is_costly(&self) -> bool {
        self.entry_cost() >= FETCH_COST
    }

    /// In multiplications, of which the kernel's own function costs about 16.
    fn entry_cost(&self) -> usize {
        match self {
            Self::Builtin { columns, .. } => 16 + columns.points.values_per_row(),
            Self::Precomputed { .. } => 64,
            Self::Custom { .. } => 1024,
        }
    }
}

fn entry_by_entry<'a, T: Real>(
    rows: Rows<'a>,
    tile: &'a [usize],
    entry: impl Fn(Row<'_>, usize) -> f64 + Send + Sync + 'a,
) -> Tile<'a, T> {
    Box::new(move |columns, strips| {
        for (lane, &row) in tile.iter().enumerate() {
            let row = rows.row(row);
            for (strip, &column) in strips.iter_mut().zip(columns) {
                strip[lane] = T::nearest(entry(row, column));
            }
        }
    })
}

/// For kernel values that are infinite or NaN.
pub(crate) fn not_finite(row: usize) -> Error {
    Error::numerical(format!(
        "the kernel is not finite at row {row}; scale the features, or lower `gamma` or `degree`"
    ))
}
