//! Finds a column that marks rows which belong together, such as one patient's.
//!
//! A column of words or whole numbers does if it has two of five signs: a name like an identifier's,
//! which counts twice if it is a person's; adjacent rows; levels of equal size, or a column such as
//! the visit that never repeats within one; constant columns that tell the levels apart; and many
//! small levels, within which the target is alike or three columns are constant.

mod levels;
mod names;
mod signs;
mod witness;

use learnable_core::Target;
use learnable_core::prelude::*;
use learnable_data::{Frame, Kind};

use levels::Judged;
use signs::Table;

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
    targets: &[T],
) -> Option<Found> {
    find_among(frame, columns, &[], places, deciding, targets)
}

/// As [`find`], where some of the `columns` are `dropped`.
fn find_among<T: Target>(
    frame: &Frame,
    columns: &[usize],
    dropped: &[usize],
    places: &[usize],
    deciding: &[usize],
    targets: &[T],
) -> Option<Found> {
    let target = |place: usize| {
        let target = &targets[places.partition_point(|&other| other < place)];
        target.number().or(target.class().map(|class| class as f64)).unwrap_or(f64::NAN)
    };
    let table = Table {
        frame,
        columns: columns.iter().filter_map(|&at| Some((at, frame.view(at)?))).collect(),
        dropped,
        judged: Judged::new(deciding.iter().map(|&row| places[row]).collect()),
        target: &target,
        regresses: targets[*deciding.first()?].number().is_some(),
    };
    // Of equals, the first column is taken.
    let all = table.columns.iter().rev();
    let all = all.filter_map(|&(at, view)| Some((table.strength(at, view)?, at, view)));
    let (_, column, view) = all.max_by(|a, b| a.0.cmp(&b.0))?;
    let groups = numbered(&Vec::from_iter(places.iter().map(|&place| view.get(place) + 0.0)));
    Some(Found { column, name: frame.header().names()[column].clone(), groups })
}

/// Numbers the distinct `cells` from 0 in ascending order, and then each gap.
fn numbered(cells: &[f64]) -> Vec<usize> {
    let key = |cell: f64| if cell.is_nan() { f64::NAN } else { cell };
    let mut sorted = Vec::from_iter(cells.iter().map(|&cell| key(cell)).zip(0_usize..));
    sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut groups = vec![0; cells.len()];
    for (group, rows) in sorted.chunk_by(|a, b| a.0 == b.0).enumerate() {
        rows.iter().for_each(|&(_, row)| groups[row] = group);
    }
    groups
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
        let is_measure = |at| matches!(chosen.kinds.get(&at), Some(Kind::Number | Kind::Time));
        columns.retain(|&column| Some(column) != chosen.time && !is_measure(column));
        columns.sort_unstable();
        // Without its only feature, a table has nothing to learn from.
        find_among(frame, &columns, &chosen.dropped, &self.rows, deciding, targets)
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
