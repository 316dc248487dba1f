//! Cuts the columns of finished trees down to what their tests need.

use std::collections::{BTreeMap, HashMap, HashSet};

use learnable_core::{LevelIndex, levels_to_keep};

use super::Columns;
use crate::Structure;

/// A tested column with so few levels keeps them all, which lets a reader recognise them.
const FEW_LEVELS: usize = 32;

/// For each column, the numbers among new levels that an old number stands for.
type Translation = BTreeMap<usize, HashMap<u32, Vec<u32>>>;

/// Gives `trees` one set of columns with just the levels that they need, and returns it. Every tree
/// answers as before, and its columns must be [like](Columns::is_like) `pattern`.
pub fn unite<'a>(pattern: &Columns, trees: impl IntoIterator<Item = &'a mut Structure>) -> Columns {
    let Some(schema) = pattern.schema() else { return pattern.clone() };
    let mut trees = Vec::from_iter(trees);
    let mut runs = Vec::from_iter(trees.chunk_by_mut(|a, b| a.columns() == b.columns()));

    let mut kept = BTreeMap::<usize, Vec<&String>>::new();
    for run in &runs {
        for (column, listed) in listed_levels(run) {
            let levels = run[0].columns().levels(column).unwrap_or_default();
            let places = match levels.len() {
                few @ ..=FEW_LEVELS => Vec::from_iter(0..few),
                _ => levels_to_keep(levels, |level| listed.contains(&(level as u32))),
            };
            kept.entry(column).or_default().extend(places.into_iter().map(|at| &levels[at]));
        }
    }
    let united =
        Columns::with_levels(schema, |column, _| kept.get(&column).cloned().unwrap_or_default());

    for run in &mut runs {
        let translation = translation(run[0].columns(), &united);
        for tree in run.iter_mut() {
            tree.relist(|column, level| {
                let numbers = translation.get(&column).and_then(|numbers| numbers.get(&level));
                numbers.into_iter().flatten().copied()
            });
            tree.set_columns(united.clone());
        }
    }
    united
}

/// The levels that `trees` list, for each categorical column that they test.
fn listed_levels(trees: &[&mut Structure]) -> BTreeMap<usize, HashSet<u32>> {
    let mut listed = BTreeMap::<_, HashSet<_>>::new();
    for (_, step, levels) in trees.iter().flat_map(|tree| tree.steps().listed()) {
        let all = listed.entry(step.column()).or_default();
        levels.for_each(|level| _ = all.insert(level));
    }
    listed
}

fn translation(old: &Columns, new: &Columns) -> Translation {
    let of = |column: usize| {
        let levels = new.levels(column).filter(|levels| !levels.is_empty())?;
        let (old, new) = (LevelIndex::new(old.levels(column)?), LevelIndex::new(levels));
        let mut numbers = HashMap::<_, Vec<_>>::new();
        for (level, number) in levels.iter().zip(0..) {
            numbers.entry(old.code(level)).or_default().push(number);
            let respelt = new.code_of_respelt(level);
            if respelt != number {
                numbers.entry(old.code_of_respelt(level)).or_default().push(respelt);
            }
        }
        Some((column, numbers))
    };
    (0..new.n_features()).filter_map(of).collect()
}
