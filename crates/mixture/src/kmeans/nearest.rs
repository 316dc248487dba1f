//! Distances from rows to centres.
//!
//! Rows stream past a tile of centres. Where the centres would leave most of a tile empty and rows
//! are short, the two swap places, which changes no distance.

use learnable_core::prelude::*;
use learnable_linalg::InTasks;
use learnable_linalg::pairwise::{Panel, Points, Strip, TILE};
use learnable_linalg::vector::{Real, vectorized};
use ndarray::{Axis, ShapeBuilder, aview1};
use rayon::prelude::*;

const ROWS_PER_TASK: usize = 256;
const TILES_PER_TASK: usize = 16;

#[derive(Clone, Copy)]
pub(super) struct Nearest {
    pub(super) centre: usize,
    pub(super) squared: f64,
    /// The squared distance to the second nearest centre.
    pub(super) runner_up: f64,
}

impl Nearest {
    pub(super) const NONE: Self =
        Self { centre: 0, squared: f64::INFINITY, runner_up: f64::INFINITY };

    /// The nearest among the first `count` lanes of `strip`, which are the centres from `first` on.
    #[inline(always)]
    pub(super) fn in_strip<T: Real>(strip: &Strip<T>, first: usize, count: usize) -> Self {
        // Distances sort as their bits do, and the least of some integers vectorises.
        const FAR: u64 = f64::INFINITY.to_bits();
        let (mut keys, mut least) = ([FAR; TILE], FAR);
        for lane in 0..TILE {
            keys[lane] = if lane < count { strip[lane].into().to_bits() } else { FAR };
            least = least.min(keys[lane]);
        }
        let (mut place, mut second) = (TILE, FAR);
        for (lane, &key) in keys.iter().enumerate() {
            place = place.min(if key == least { lane } else { TILE });
        }
        for (lane, &key) in keys.iter().enumerate() {
            second = second.min(if lane == place { FAR } else { key });
        }
        let [squared, runner_up] = [least, second].map(f64::from_bits);
        Self { centre: first + place, squared, runner_up }
    }

    /// Ties go to `self`.
    #[inline(always)]
    pub(super) fn or(self, other: Self) -> Self {
        // Selections, since branches here could not be predicted.
        let lesser = |a: f64, b: f64| if a < b { a } else { b };
        let is_nearer = other.squared < self.squared;
        let loser = if is_nearer { self.squared } else { other.squared };
        Self {
            centre: if is_nearer { other.centre } else { self.centre },
            squared: if is_nearer { other.squared } else { self.squared },
            runner_up: lesser(loser, lesser(other.runner_up, self.runner_up)),
        }
    }
}

/// A share of a distance that is far wider than its rounding error.
#[inline(always)]
pub(super) fn margin<T: Real>() -> f64 {
    T::EPSILON.sqrt()
}

/// The distance, or less if its square has overflowed.
#[inline(always)]
pub(super) fn least_distance(squared: f64) -> f64 {
    if squared < f64::INFINITY { squared.sqrt() } else { 0.0 }
}

pub(super) fn nearest_of_all<T: Real>(
    centres: &Features,
    points: &Points<'_, T>,
) -> Result<Vec<Nearest>> {
    nearest(centres, points, &Vec::from_iter(0..points.n_rows()))
}

/// The nearest centre of each of `rows`. Ties go to the lowest.
pub(super) fn nearest<T: Real>(
    centres: &Features,
    points: &Points<'_, T>,
    rows: &[usize],
) -> Result<Vec<Nearest>> {
    let centres = Points::<T>::for_queries(centres.rows()?, rows.len())?;
    let mut found = vec![Nearest::NONE; rows.len()];
    let all = Vec::from_iter(0..centres.n_rows());
    if are_few(&all, points) {
        let tasks =
            found.par_chunks_mut(TILE).zip(rows.par_chunks(TILE)).in_tasks_of(TILES_PER_TASK);
        tasks.for_each_init(
            || scratch(all.len()),
            |strips, (found, rows)| {
                Panel::new(points, rows).squared_distances(&centres, &all, strips);
                for (centre, strip) in strips.iter().enumerate() {
                    for (near, &squared) in found.iter_mut().zip(strip.iter()) {
                        *near =
                            near.or(Nearest { centre, squared: squared.into(), ..Nearest::NONE });
                    }
                }
            },
        );
        return Ok(found);
    }
    for tile in all.chunks(TILE) {
        let panel = Panel::new(&centres, tile);
        let tasks = found.par_chunks_mut(ROWS_PER_TASK).zip(rows.par_chunks(ROWS_PER_TASK));
        tasks.in_tasks_of(1).for_each_init(
            || scratch(ROWS_PER_TASK),
            |strips, (found, rows)| {
                panel.squared_distances(points, rows, &mut strips[..rows.len()]);
                vectorized(
                    #[inline(always)]
                    |_| {
                        for (near, strip) in found.iter_mut().zip(strips) {
                            *near = near.or(Nearest::in_strip(strip, tile[0], tile.len()));
                        }
                    },
                );
            },
        );
    }
    Ok(found)
}

/// The squared distances of all `points` to the `chosen` rows of `centres`, stored by column.
pub(super) fn distances<T: Real>(
    centres: &Points<'_, T>,
    chosen: &[usize],
    points: &Points<'_, T>,
) -> Array2<T> {
    let rows = Vec::from_iter(0..points.n_rows());
    let mut table = Array2::default((rows.len(), chosen.len()).f());
    if are_few(chosen, points) {
        let tasks: Vec<_> =
            table.axis_chunks_iter_mut(Axis(0), TILE).zip(rows.chunks(TILE)).collect();
        let tasks = tasks.into_par_iter().in_tasks_of(TILES_PER_TASK);
        tasks.for_each_init(
            || scratch(chosen.len()),
            |strips, (mut part, rows)| {
                Panel::new(points, rows).squared_distances(centres, chosen, strips);
                for (mut column, strip) in part.columns_mut().into_iter().zip(strips) {
                    column.assign(&aview1(&strip[..rows.len()]));
                }
            },
        );
        return table;
    }
    for (tile, mut band) in chosen.chunks(TILE).zip(table.axis_chunks_iter_mut(Axis(1), TILE)) {
        let panel = Panel::new(centres, tile);
        let parts = band.axis_chunks_iter_mut(Axis(0), ROWS_PER_TASK);
        let tasks: Vec<_> = parts.zip(rows.chunks(ROWS_PER_TASK)).collect();
        tasks.into_par_iter().in_tasks_of(1).for_each_init(
            || scratch(ROWS_PER_TASK),
            |strips, (mut part, rows)| {
                panel.squared_distances(points, rows, &mut strips[..rows.len()]);
                for (lane, mut column) in part.columns_mut().into_iter().enumerate() {
                    column.iter_mut().zip(&*strips).for_each(|(cell, strip)| *cell = strip[lane]);
                }
            },
        );
    }
    table
}

/// Whether the rows should make the panels.
fn are_few<T: Real>(centres: &[usize], points: &Points<'_, T>) -> bool {
    centres.len() <= TILE / 2 && points.n_features() <= TILE
}

fn scratch<T: Real>(strips: usize) -> Vec<Strip<T>> {
    vec![Strip::default(); strips]
}
