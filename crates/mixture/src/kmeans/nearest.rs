//! Distances from rows to centres, a tile of centres at a time.

use learnable_core::prelude::*;
use learnable_linalg::pairwise::{Panel, Points, Strip, TILE};
use learnable_linalg::vector::Real;
use ndarray::{Axis, ShapeBuilder};
use rayon::prelude::*;

const ROWS_PER_TASK: usize = 256;

#[derive(Clone, Copy)]
pub(super) struct Nearest {
    pub(super) centre: usize,
    pub(super) squared: f64,
    /// The squared distance to the second nearest centre.
    pub(super) runner_up: f64,
}

impl Nearest {
    const NONE: Self = Self { centre: 0, squared: f64::INFINITY, runner_up: f64::INFINITY };

    fn offer(self, centre: usize, squared: f64) -> Self {
        // Selections, since branches here could not be predicted.
        let is_nearer = squared < self.squared;
        let other = if is_nearer { self.squared } else { squared };
        Self {
            centre: if is_nearer { centre } else { self.centre },
            squared: if is_nearer { squared } else { self.squared },
            runner_up: if other < self.runner_up { other } else { self.runner_up },
        }
    }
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
    let centres = Points::<T>::new(centres.rows()?)?;
    let mut found = vec![Nearest::NONE; rows.len()];
    for tile in Vec::from_iter(0..centres.n_rows()).chunks(TILE) {
        let panel = Panel::new(&centres, tile);
        let tasks = found.par_chunks_mut(ROWS_PER_TASK).zip(rows.par_chunks(ROWS_PER_TASK));
        tasks.for_each_init(scratch, |strips, (found, rows)| {
            panel.squared_distances(points, rows, &mut strips[..rows.len()]);
            for (near, strip) in found.iter_mut().zip(strips) {
                let offers = tile.iter().zip(strip.iter());
                *near = offers.fold(*near, |near, (&centre, &x)| near.offer(centre, x.into()));
            }
        });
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
    for (tile, mut band) in chosen.chunks(TILE).zip(table.axis_chunks_iter_mut(Axis(1), TILE)) {
        let panel = Panel::new(centres, tile);
        let parts = band.axis_chunks_iter_mut(Axis(0), ROWS_PER_TASK);
        let tasks: Vec<_> = parts.zip(rows.chunks(ROWS_PER_TASK)).collect();
        tasks.into_par_iter().for_each_init(scratch, |strips, (mut part, rows)| {
            panel.squared_distances(points, rows, &mut strips[..rows.len()]);
            for (lane, mut column) in part.columns_mut().into_iter().enumerate() {
                column.iter_mut().zip(&*strips).for_each(|(cell, strip)| *cell = strip[lane]);
            }
        });
    }
    table
}

fn scratch<T: Real>() -> Vec<Strip<T>> {
    vec![Strip::default(); ROWS_PER_TASK]
}
