//! Finds a quantity that gives a person away, as an income does together with an age and a region.

use std::collections::HashMap;

use super::cells::Table;
use super::levels::{Judged, Levels};
use super::witness::Witness;
use super::{count, numbered};

/// A quantity with fewer values is a category.
const LEAST_LEVELS: f64 = 50.0;
/// Two rows of one value are a person's if they agree in all of at least so many traits, and a
/// tenth of the columns. In a wide table a few agree just because they add up to the quantity.
const LEAST_TRAITS: usize = 2;
/// At least this share of such pairs must, and at most that of the pairs of neighbouring values.
const LEAST_MATCHES: f64 = 0.35;
const MOST_CHANCE: f64 = 0.04;
/// At least this share of the rows must repeat a person.
const LEAST_REPEATS: f64 = 0.2;
/// A value with so many times the rows of the average one is a round or a default one.
pub(crate) const CROWDED: usize = 4;

pub(super) struct Key {
    pub(super) column: usize,
    /// The columns in which the rows of one value often agree.
    pub(super) traits: Vec<usize>,
}

impl Key {
    /// One for each row. The many people of a crowded value, or of a gap, are told apart by their traits.
    pub(super) fn groups(&self, table: &Table<'_>) -> Vec<usize> {
        let cell = |row: usize, column: usize| (table.cell(row, column) + 0.0).max(f64::MIN);
        let mut groups =
            numbered(&Vec::from_iter((0..table.rows.n_rows()).map(|row| cell(row, self.column))));
        let (mut sizes, mut people) = (vec![0; count(&groups)], HashMap::new());
        groups.iter().for_each(|&group| sizes[group] += 1);
        let most = CROWDED * groups.len() / sizes.len();
        for (row, group) in groups.iter_mut().enumerate().filter(|it| sizes[*it.1] > most) {
            let traits = Vec::from_iter(self.traits.iter().map(|&at| cell(row, at).to_bits()));
            let new = sizes.len() + people.len();
            *group = *people.entry((*group, traits)).or_insert(new);
        }
        groups
    }
}

/// The finest of the `quantities` whose equal values mark one person's rows among the `deciding` ones.
/// Several people may share a value, which only makes a group larger than it need be.
pub(super) fn find(table: &Table<'_>, quantities: &[usize], deciding: &[usize]) -> Option<Key> {
    let judged = Judged::new(deciding.to_vec()).thinned();
    let share = judged.len() as f64 / deciding.len() as f64;
    let judge = |&column: &usize| {
        let levels = Levels::of_any(|row| table.cell(row, column), &judged)?;
        let count = levels.count();
        if count < LEAST_LEVELS || 4.0 * levels.mates() > count {
            return None;
        }
        let pairs = levels.pairs();
        if !table.target(&pairs).is_alike() {
            return None;
        }
        let others = table.columns.iter().filter(|&&other| other != column);
        let traits = others.map(|&other| (other, table.witness(&pairs, other)));
        let (traits, witnesses): (Vec<_>, Vec<_>) =
            traits.filter(|it| it.1.is_often_kept()).unzip();
        let [matches, by_chance] = Witness::all_equal(&witnesses, pairs.len());
        let repeats = matches * (levels.repeats() / share).min(1.0);
        let is_key = traits.len() >= LEAST_TRAITS.max(table.columns.len() / 10)
            && matches >= LEAST_MATCHES
            && by_chance <= MOST_CHANCE
            && repeats >= LEAST_REPEATS;
        is_key.then_some((count, Key { column, traits }))
    };
    quantities.iter().filter_map(judge).max_by(|a, b| a.0.total_cmp(&b.0)).map(|it| it.1)
}
