//! The effects of a column that only show beside the other columns.

use learnable_core::prelude::*;

use crate::signal::{Effect, Grouping, Signal};

/// The most cells that are read to take the other columns' effects away.
const MOST_ADJUSTING_CELLS: usize = 1 << 22;
/// The most columns that are tried for an interaction.
const MOST_PARTNERS: usize = 64;
/// Chance gives one of so many columns an effect of this many standard deviations in about one table
/// of fifty.
const INTERACTS: f64 = 4.5;

/// The targets of evenly spaced rows, less what the plain columns explain of them. A large effect
/// of those would hide a small one of another column.
pub(super) struct Adjusted {
    rows: Vec<usize>,
    signal: Signal,
    /// The plain columns in those rows, each with whether its groups are ranges in order.
    columns: Vec<(Grouping, bool)>,
}

impl Adjusted {
    pub(super) fn new(signal: &Signal, features: &Features, plain: &[usize]) -> Self {
        let weighty = Vec::from_iter((0..features.n_rows()).filter(|&it| signal.weights[it] > 0.0));
        let step = (weighty.len() * plain.len().min(256)).div_ceil(MOST_ADJUSTING_CELLS).max(1);
        let rows = Vec::from_iter(weighty.into_iter().step_by(step));
        let grouping = |&at: &usize| {
            let cells = rows.iter().map(|&row| features.cells().row(row).get(at));
            match features.schema().and_then(|schema| schema.columns()[at].levels()) {
                Some(levels) => (Grouping::of_levels(cells, levels.len()), false),
                None => (Grouping::of_numbers(&Vec::from_iter(cells)), true),
            }
        };
        let columns = Vec::from_iter(plain.iter().map(grouping));
        let signal = signal.select(&rows).without(columns.iter().map(|(groups, _)| groups));
        Self { rows, signal, columns }
    }

    pub(super) fn effect(&self, groups: &Grouping) -> Effect {
        self.signal.effect(&self.own(groups))
    }

    /// Whether `groups` differ in the effect of some plain column, as shops do that each have their
    /// own response to a price. A category counts by its two commonest levels.
    pub(super) fn interacts_with(&self, groups: &Grouping) -> bool {
        let groups = self.own(groups);
        self.columns.iter().take(MOST_PARTNERS).any(|(other, is_ordered)| {
            let products = match is_ordered {
                true => self.signal.times(other.of_row.iter().map(|&range| range.into())),
                false => self
                    .signal
                    .times(other.largest(2).of_row.iter().map(|&it| [1.0, -1.0, 0.0][it as usize])),
            };
            products.effect(&groups).surprise > INTERACTS
        })
    }

    fn own(&self, groups: &Grouping) -> Grouping {
        let of_row = self.rows.iter().map(|&row| groups.of_row[row]).collect();
        Grouping { of_row, count: groups.count }
    }
}
