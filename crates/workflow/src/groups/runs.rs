//! Finds runs of adjacent rows that belong together, as one person's years do.
//!
//! A row is then far more like the next one than like one some dozens of rows on. In a file that is
//! merely sorted it is like both. A run ends where two rows differ as much as such strangers do.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use learnable_model::internal::digest::mix;

use super::cells::Table;
use super::levels::Pair;

const LEAST_PAIRS: usize = 60;
const MOST_PAIRS: usize = 4000;
/// A stranger is between so many rows on and twice as many.
const FAR: usize = 24;
/// So many columns must be alike in adjacent rows, each by this share of what any two rows differ.
const LEAST_COLUMNS: usize = 3;
const LEAST_GAIN: f64 = 0.3;
/// The target has more of chance in it.
const LEAST_TARGET_GAIN: f64 = 0.2;
/// Of this share of the rows each ends a run. Longer runs are a drift or a category.
const ENDS: RangeInclusive<f64> = 0.05..=0.65;
const LEAST_RUNS: f64 = 30.0;

/// A column that tells whether two rows are strangers.
struct Clue {
    column: usize,
    /// It has changed if it differs by more.
    tolerance: f64,
    /// The logarithm of how much a change raises the odds for strangers.
    weight: f64,
}

/// The run of each of the rows, if the ascending `deciding` ones show any. No other target is read.
pub(super) fn find(table: &Table<'_>, deciding: &[usize]) -> Option<Vec<usize>> {
    let pairs = pairs(deciding);
    let target = table.target(&pairs);
    if pairs.len() < LEAST_PAIRS || !target.is_alike() || target.gain() < LEAST_TARGET_GAIN {
        return None;
    }
    let alike = table.columns.iter().map(|&column| (column, table.witness(&pairs, column)));
    let alike = Vec::from_iter(alike.filter(|it| it.1.is_alike() && it.1.gain() >= LEAST_GAIN));
    // The runs of a column that the file is sorted by are its levels, which were judged as such.
    let is_merely_sorted = is_sorted(deciding, table.target)
        || alike.iter().any(|it| is_sorted(deciding, |row| table.cell(row, it.0)));
    if alike.len() < LEAST_COLUMNS || is_merely_sorted {
        return None;
    }
    let clues = Vec::from_iter(alike.iter().map(|(column, witness)| {
        let (tolerance, weight) = witness.best_test();
        Clue { column: *column, tolerance, weight }
    }));
    let strangeness = |a: usize, b: usize| {
        let has_changed =
            |it: &&Clue| (table.cell(a, it.column) - table.cell(b, it.column)).abs() > it.tolerance;
        clues.iter().filter(has_changed).fold(0.0, |sum, it| sum + it.weight)
    };
    let adjacent = Vec::from_iter(pairs.iter().map(|it| strangeness(it.row, it.mate)));
    let mut far = Vec::from_iter(pairs.iter().map(|it| strangeness(it.row, it.next)));
    far.sort_unstable_by(f64::total_cmp);
    // The share of adjacent rows that are strangers, if only strangers reach `least`.
    let ends = |least: f64| {
        let reach = |all: &[f64]| all.iter().filter(|&&it| it >= least).count() as f64;
        reach(&adjacent) / reach(&far)
    };
    let tenth = |tenths: usize| far[far.len() * tenths / 10];
    let rate = ends(tenth(5));
    let n_rows = table.rows.n_rows();
    // Neighbours in a street differ by all degrees. One person's rows are far from being strangers.
    let has_breaks = ends(tenth(1)) <= 1.35 * rate;
    if !has_breaks || !ENDS.contains(&rate) || rate * (n_rows as f64) < LEAST_RUNS {
        return None;
    }
    // To miss an end joins two people, which is harmless. A false end parts one.
    let least = (1..=5).map(tenth).find(|&least| ends(least) <= 1.15 * rate)?;
    let runs = (0..n_rows).scan((0, 0), |(run, start), row| {
        // One long run makes the bound loose, and is more likely to have an end that was missed.
        let least = if (row - *start) as f64 * rate > 2.0 { least / 2.0 } else { least };
        if row > 0 && strangeness(row - 1, row) >= least {
            (*run, *start) = (*run + 1, row);
        }
        Some(*run)
    });
    Some(runs.collect())
}

/// Some of the `deciding` rows, each with the row after it and one that is further on.
fn pairs(deciding: &[usize]) -> Vec<Pair> {
    let draw = |row: usize, salt: u64, count: usize| mix(row as u64 | salt << 60) as usize % count;
    let step = deciding.len().div_ceil(MOST_PAIRS).max(1);
    let is_taken = |two: &&[usize]| two[0] + 1 == two[1] && draw(two[0], 1, step) == 0;
    let pair = |two: &[usize]| {
        let (row, mate) = (two[0], two[1]);
        let far = row + FAR + draw(row, 2, FAR);
        let next = *deciding.get(deciding.partition_point(|&other| other < far))?;
        Some(Pair { row, mate, next, any: deciding[draw(row, 3, deciding.len())] })
    };
    deciding.windows(2).filter(is_taken).filter_map(pair).collect()
}

/// Whether values repeat, and hardly any comes back after another, among the first of the `rows`.
fn is_sorted(rows: &[usize], cell: impl Fn(usize) -> f64) -> bool {
    let cells = Vec::from_iter(rows.iter().take(MOST_PAIRS).map(|&row| cell(row).to_bits()));
    let (runs, distinct) = (cells.chunk_by(|a, b| a == b).count(), HashSet::<_>::from_iter(&cells));
    2 * runs < cells.len() && 4 * runs <= 5 * distinct.len()
}
