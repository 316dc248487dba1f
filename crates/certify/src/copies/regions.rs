//! Random boxes with few rows each. Unlike a random sample, a box keeps copies together.

use learnable_core::Random;
use learnable_core::prelude::*;
use learnable_core::rand::RngExt;
use learnable_core::rand::seq::{IndexedRandom, SliceRandom};

use super::in_parts;
use super::space::Space;

/// A region has between so few rows and so many.
const LEAST_ROWS: usize = 300;
const MOST_ROWS: usize = 1500;
/// More rows than fit in one region are probed in so many.
const REGIONS: usize = 8;
/// Of more rows, a sample of so many gives the first cuts, which one pass then applies to all.
const SAMPLED: usize = 20_000;
/// A cut is chosen by so many rows, and keeps at most so many of them.
const GLANCED: usize = 101;
const MOST_KEPT: usize = 85;

struct Region {
    /// The columns that it is cut along in turn, as long as they can be cut.
    columns: Vec<usize>,
    cuts: Vec<Cut>,
    random: Random,
}

struct Cut {
    column: usize,
    value: f64,
    keeps_lower: bool,
}

/// Those of `rows` that are in each region, in random order.
pub(super) fn regions(
    space: &Space<'_>,
    rows: &[usize],
    context: &Context,
) -> Result<Vec<Vec<usize>>> {
    let count = if rows.len() > MOST_ROWS { REGIONS } else { 1 };
    let sample = Vec::from_iter(rows.sample(&mut context.random(), SAMPLED).copied());
    let mut regions = Vec::from_iter((0..count).map(|number| {
        let mut random = context.child(number).random();
        Region { columns: space.some_columns(&mut random), cuts: Vec::new(), random }
    }));
    let mut found = Vec::from_iter(regions.iter_mut().map(|it| it.narrow(space, sample.clone())));
    if rows.len() > SAMPLED {
        let parts = in_parts(rows, context, |part| {
            let mut inside = vec![Vec::new(); count];
            for &row in part {
                let cells = space.cells.row(row);
                for (inside, region) in inside.iter_mut().zip(&regions) {
                    // No early exit, since each cut is a toss of a coin.
                    if region.cuts.iter().fold(true, |all, cut| all & cut.keeps(cells[cut.column]))
                    {
                        inside.push(row);
                    }
                }
            }
            inside
        })?;
        let inside = |at: usize| Vec::from_iter(parts.iter().flat_map(|part| &part[at]).copied());
        found =
            regions.iter_mut().enumerate().map(|(at, it)| it.narrow(space, inside(at))).collect();
    }
    let shuffled = |(mut rows, mut region): (Vec<usize>, Region)| {
        rows.partial_shuffle(&mut region.random, MOST_ROWS).0.to_vec()
    };
    Ok(found.into_iter().zip(regions).map(shuffled).collect())
}

impl Region {
    /// Adds cuts until few of `rows` are left, or no more can be found.
    fn narrow(&mut self, space: &Space<'_>, mut rows: Vec<usize>) -> Vec<usize> {
        for attempt in 1..128 {
            if rows.len() <= MOST_ROWS {
                break;
            }
            if attempt % 24 == 0 {
                self.columns = space.some_columns(&mut self.random);
            }
            self.columns.rotate_left(1);
            let Some(cut) = Cut::new(space, &rows, self.columns[0], &mut self.random) else {
                continue;
            };
            let kept = rows.iter().filter(|&&row| cut.keeps(space.cells.get(row, cut.column)));
            let kept = Vec::from_iter(kept.copied());
            if kept.len() >= LEAST_ROWS {
                rows = kept;
                self.cuts.push(cut);
            }
        }
        rows
    }
}

impl Cut {
    /// The one nearest to the middle of `rows` that parts no equal values.
    fn new(space: &Space<'_>, rows: &[usize], column: usize, random: &mut Random) -> Option<Self> {
        let cells = rows.sample(random, GLANCED).map(|&row| space.cells.get(row, column));
        let mut cells = Vec::from_iter(cells);
        cells.sort_unstable_by(f64::total_cmp);
        let places = (1..GLANCED).filter(|&at| cells[at - 1] < cells[at]);
        let place = places.min_by_key(|at| at.abs_diff(GLANCED / 2))?;
        let mut sides = [(true, place), (false, GLANCED - place)];
        sides.rotate_left(random.random_range(0..2));
        let suits = |kept: usize| kept <= MOST_KEPT && kept * rows.len() >= LEAST_ROWS * GLANCED;
        let (keeps_lower, _) = sides.into_iter().find(|side| suits(side.1))?;
        Some(Self { column, value: cells[place], keeps_lower })
    }

    #[inline]
    fn keeps(&self, cell: f64) -> bool {
        (cell < self.value) == self.keeps_lower
    }
}
