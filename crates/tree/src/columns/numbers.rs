//! The numbers by which tests list levels.
//!
//! A level's number is its [code](LevelIndex::code), as a rule its place among the column's levels.
//! *Twins* are levels that look alike, such as `ab` and `AB`. A further spelling, `Ab`, stands for
//! neither. But a tree whose bag held only `ab` must take `AB` and `Ab` for it, as it would if no row
//! outside its bag had `AB`. So further spellings of twins have a number too, which such a tree lists.

use std::collections::HashMap;

use learnable_core::{LevelIndex, RESPELT_LEVEL};

use super::Columns;

/// Whether `number` is the place of a level.
pub(crate) fn is_named(number: u32) -> bool {
    number < RESPELT_LEVEL
}

/// Turns the cells of a column that has some levels into numbers among others.
pub(crate) struct Renumbering<'a> {
    from: &'a [String],
    to: LevelIndex<'a>,
    /// Only the levels that rows have are looked up.
    found: Vec<Option<u32>>,
}

impl<'a> Renumbering<'a> {
    pub(crate) fn new(from: &'a [String], to: &'a [String]) -> Self {
        Self { from, to: LevelIndex::new(to), found: vec![None; from.len()] }
    }

    pub(crate) fn of(&mut self, cell: f64) -> f64 {
        if cell.is_nan() {
            return cell;
        }
        let level = cell as usize;
        (*self.found[level].get_or_insert_with(|| self.to.code(&self.from[level]))).into()
    }
}

/// The sets of twins in one column, each with the number of its further spellings last.
pub(crate) struct Twins {
    pub(crate) column: usize,
    sets: Vec<Vec<u32>>,
}

impl Twins {
    /// Those of each column that has some.
    pub(crate) fn among(columns: &Columns) -> Vec<Self> {
        let of = |column: usize| {
            let levels = columns.levels(column)?;
            let index = LevelIndex::new(levels);
            let sets = levels.iter().enumerate().filter_map(|(place, level)| {
                let twins = index.lookalikes(level);
                let numbers =
                    twins.iter().map(|&twin| twin as u32).chain([RESPELT_LEVEL + place as u32]);
                (twins.len() > 1 && twins[0] == place).then(|| numbers.collect())
            });
            Some(Self { column, sets: sets.collect() }).filter(|twins| !twins.sets.is_empty())
        };
        (0..columns.schema().map_or(0, |schema| schema.columns().len())).filter_map(of).collect()
    }

    /// For each level that is the only one of its set for which `is_seen` holds, the whole set.
    pub(crate) fn of_lone_levels(&self, is_seen: impl Fn(u32) -> bool) -> HashMap<u32, &[u32]> {
        let lone = |set: &[u32]| {
            let mut seen = set.iter().copied().filter(|&level| is_named(level) && is_seen(level));
            seen.next().filter(|_| seen.next().is_none())
        };
        self.sets.iter().filter_map(|set| Some((lone(set)?, &set[..]))).collect()
    }
}
