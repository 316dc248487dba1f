//! Finds a quantity that gives a person away, as an income does together with an age and a region.

use super::cells::Table;
use super::levels::{Judged, Levels};
use super::witness::Witness;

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

/// The finest of the `quantities` whose equal values mark one person's rows among the `deciding` ones.
/// Several people may share a value, which only makes a group larger than it need be.
pub(super) fn find(table: &Table<'_>, quantities: &[usize], deciding: &[usize]) -> Option<usize> {
    let judged = Judged::new(deciding.to_vec()).thinned();
    let share = judged.len() as f64 / deciding.len() as f64;
    let count = |&column: &usize| {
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
        let traits = others.map(|&other| table.witness(&pairs, other));
        let traits = Vec::from_iter(traits.filter(Witness::is_often_kept));
        let [matches, by_chance] = Witness::all_equal(&traits, pairs.len());
        let repeats = matches * (levels.repeats() / share).min(1.0);
        let is_key = traits.len() >= LEAST_TRAITS.max(table.columns.len() / 10)
            && matches >= LEAST_MATCHES
            && by_chance <= MOST_CHANCE
            && repeats >= LEAST_REPEATS;
        is_key.then_some((count, column))
    };
    quantities.iter().filter_map(count).max_by(|a, b| a.0.total_cmp(&b.0)).map(|it| it.1)
}
