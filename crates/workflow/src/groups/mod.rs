//! Finds a column that marks rows which belong together, such as one patient's.
#![allow(dead_code)]

use std::collections::HashMap;

use learnable_core::Target;
use learnable_core::prelude::*;
use learnable_data::Frame;

use crate::kinds::words_of;
use crate::training::{Training, some_rows};

/// Which column marks rows that belong together, so that folds and certificates keep them together.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Group {
    /// For a certificate, a column that behaves like a person's or a thing's identifier, even a
    /// dropped one. Otherwise none.
    #[default]
    Auto,
    /// None does.
    None,
    /// This one, by name or by number from 1.
    Column(String),
}

impl<S: Into<String>> From<S> for Group {
    fn from(column: S) -> Self {
        Self::Column(column.into())
    }
}

/// A column that groups rows.
pub(crate) struct Found {
    /// Its index in the frame.
    pub(crate) column: usize,
    pub(crate) name: String,
    /// One for each of the rows. A row with a gap is a group of its own.
    pub(crate) groups: Vec<usize>,
}

/// The one of the `columns` of `frame` that groups its rows at the ascending `places`, if any does.
///
/// There is one of the `targets` for each place. Only the `deciding` ones are judged, which are
/// ascending indices into both. Columns that were not read are passed over.
pub(crate) fn find<T: Target>(
    frame: &Frame,
    columns: &[usize],
    places: &[usize],
    deciding: &[usize],
    _targets: &[T],
) -> Option<Found> {
    columns.iter().find_map(|&column| {
        let (view, name) = (frame.view(column)?, frame.header().names()[column].clone());
        words_of(&name).last().filter(|word| *word == "id")?;
        let groups = numbered(places.iter().map(|&place| view.get(place)));
        let mut levels = Vec::from_iter(deciding.iter().map(|&row| groups[row]));
        levels.sort_unstable();
        levels.dedup();
        (20..=deciding.len() * 4 / 5).contains(&levels.len()).then_some(Found {
            column,
            name,
            groups,
        })
    })
}

/// Numbers the distinct `cells` from 0 in ascending order, and then each gap.
fn numbered(cells: impl Iterator<Item = f64>) -> Vec<usize> {
    let mut firsts = HashMap::new();
    let first = |(row, cell): (usize, f64)| {
        if cell.is_nan() { row } else { *firsts.entry(cell.to_bits()).or_insert(row) }
    };
    cells.enumerate().map(first).collect()
}

impl Training {
    /// A column that groups the rows, as far as the ascending `deciding` ones show. `targets` has
    /// one for each row. It finds none unless `group` is [`Group::Auto`], and is called before the
    /// columns are [settled](Self::settle_columns).
    pub(crate) fn find_group<T: Target>(
        &self,
        group: &Group,
        deciding: &[usize],
        targets: &[T],
    ) -> Option<Found> {
        let (frame, chosen) = self.table.as_ref().filter(|_| *group == Group::Auto)?;
        let mut columns = [&chosen.features[..], &chosen.identifiers, &chosen.dropped].concat();
        columns.retain(|&column| Some(column) != chosen.time);
        columns.sort_unstable();
        // Without its only feature, a table has nothing to learn from.
        find(frame, &columns, &self.rows, deciding, targets)
            .filter(|it| chosen.features != [it.column])
    }

    /// Groups the rows as if the user had named the column, which is then no feature.
    pub(crate) fn adopt_group(&mut self, found: Found) -> Result<()> {
        self.groups = Some(found.groups);
        let Some((frame, chosen)) = &mut self.table else { return Ok(()) };
        chosen.group = Some(found.column);
        chosen.identifiers.retain(|&column| column != found.column);
        chosen.dropped.retain(|&column| column != found.column);
        if let Ok(place) = chosen.features.binary_search(&found.column) {
            chosen.features.remove(place);
            self.features = some_rows(&frame.features(&chosen.features)?, &self.rows)?;
        }
        Ok(())
    }
}
