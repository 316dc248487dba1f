//! Finds a column that marks rows which belong together, such as one patient's.
//!
//! A column of words or whole numbers does if it has two of five signs: a name like an identifier's,
//! which counts twice if it is a person's; adjacent rows; levels of equal size, or a column such as
//! the visit that never repeats within one; constant columns that tell the levels apart; and many
//! small levels, within which the target is alike or three columns are constant.
//!
//! Without such a column, the rows themselves may show what belongs together (`related`).

mod cells;
mod keys;
mod levels;
mod names;
mod related;
mod runs;
mod signs;
mod witness;

use std::collections::HashSet;

use learnable_core::Target;
use learnable_core::prelude::*;
use learnable_data::{Frame, Kind};
use learnable_model::{Notice, Refusal};

pub(crate) use keys::CROWDED;
use levels::Judged;
use names::Name;
pub(crate) use related::{Link, Related, Search};
use signs::{Strength, Table};

use crate::Notify;
use crate::columns::Chosen;
use crate::training::{Training, picked, some_rows};

/// A group is remarked on if it has so many times the rows of any other, and a twentieth of all.
const FAR_LARGER: usize = 5;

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
    /// Whether it is named like an identifier. Any other column may repeat just because rows do.
    pub(crate) is_named: bool,
    pub(crate) strength: Strength,
}

impl Found {
    pub(crate) fn notice(&self) -> Notice {
        Notice::Grouped { column: self.name.clone(), groups: count(&self.groups) }
    }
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
    find_among(frame, columns, &[], &|_| true, places, deciding, targets)
}

/// As [`find`], where some of the `columns` are `dropped`, and only some `may_group` the rows.
fn find_among<T: Target>(
    frame: &Frame,
    columns: &[usize],
    dropped: &[usize],
    may_group: &dyn Fn(usize) -> bool,
    places: &[usize],
    deciding: &[usize],
    targets: &[T],
) -> Option<Found> {
    let target = |place: usize| number_of(&targets[places.partition_point(|&other| other < place)]);
    let table = Table {
        frame,
        columns: columns.iter().filter_map(|&at| Some((at, frame.view(at)?))).collect(),
        dropped,
        judged: Judged::new(picked(places, deciding)),
        target: &target,
        regresses: targets[*deciding.first()?].number().is_some(),
    };
    // Of equals, the first column is taken.
    let all = table.columns.iter().rev().filter(|it| may_group(it.0));
    let all = all.filter_map(|&(at, view)| Some((table.strength(at, view)?, at, view)));
    let (strength, column, view) = all.max_by(|a, b| a.0.cmp(&b.0))?;
    let groups = numbered(&Vec::from_iter(places.iter().map(|&place| view.get(place) + 0.0)));
    let name = frame.header().names()[column].clone();
    Some(Found { column, name, groups, is_named: strength.name >= Name::Identifier, strength })
}

fn number_of<T: Target>(target: &T) -> f64 {
    target.number().or(target.class().map(|class| class as f64)).unwrap_or(f64::NAN)
}

fn count(groups: &[usize]) -> usize {
    HashSet::<_>::from_iter(groups).len()
}

/// Names a level of the `column` that is far larger than all others, as the identifier 0 of guests is.
/// The rows at these `places` of `frame` have these `groups`, which are numbered from 0.
pub(crate) fn remark_on_largest(
    frame: &Frame,
    column: usize,
    places: &[usize],
    groups: &[usize],
    notify: Notify<'_>,
) -> Result<()> {
    let mut sizes = vec![(0, 0); groups.iter().max().map_or(0, |last| last + 1)];
    groups
        .iter()
        .zip(places)
        .for_each(|(&group, &place)| sizes[group] = (sizes[group].0 + 1, place));
    sizes.sort_unstable();
    if let [.., (second, _), (rows, place)] = sizes[..]
        && rows >= (FAR_LARGER * second).max(groups.len() / 20)
        && let Some(level) = frame.targets_in(column)?.select(&[place]).labels(&[])?.remove(0)
    {
        notify(Notice::LargeGroup { column: frame.header().names()[column].clone(), level, rows });
    }
    Ok(())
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

/// The greater, the more `name` is like that of a person's identifier.
pub(crate) fn rank_of_name(name: &str) -> impl Ord + use<> {
    Name::of(name, true)
}

impl Chosen {
    /// The columns that are searched for groups, ascending.
    pub(crate) fn searched(&self) -> Vec<usize> {
        let mut columns = [&self.features[..], &self.identifiers, &self.dropped].concat();
        let is_measure = |at| matches!(self.kinds.get(&at), Some(Kind::Number | Kind::Time));
        columns.retain(|&column| Some(column) != self.time && !is_measure(column));
        columns.sort_unstable();
        columns
    }

    /// As [`find`], among those of the searched columns that `may_group` the rows.
    pub(crate) fn find_group<T: Target>(
        &self,
        frame: &Frame,
        may_group: &dyn Fn(usize) -> bool,
        places: &[usize],
        deciding: &[usize],
        targets: &[T],
    ) -> Option<Found> {
        // Without its only feature, a table has nothing to learn from.
        find_among(frame, &self.searched(), &self.dropped, may_group, places, deciding, targets)
            .filter(|it| self.features != [it.column])
    }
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
        chosen.find_group(frame, &|_| true, &self.rows, deciding, targets)
    }

    /// Groups the rows as if the user had named the column, which is then no feature. A row with a gap
    /// in it is left out, since it could be trained on while the rest of its group is scored.
    pub(crate) fn adopt_group(&mut self, mut found: Found, notify: Notify<'_>) -> Result<()> {
        let view = self.table.as_ref().and_then(|(frame, _)| frame.view(found.column));
        let is_known = |at: &usize| view.is_none_or(|it| !it.get(self.rows[*at]).is_nan());
        let known = Vec::from_iter((0..self.rows.len()).filter(is_known));
        let (column, rows) = (found.name.clone(), self.rows.len());
        match rows - known.len() {
            0 => {}
            gaps if 5 * gaps > rows => {
                return Err(Refusal::GapsInGroup { column, gaps, rows }.into());
            }
            gaps => {
                notify(Notice::RowsWithoutGroup { column, rows: gaps });
                found.groups = picked(&found.groups, &known);
                self.keep(&known)?;
            }
        }
        notify(found.notice());
        let Some((frame, chosen)) = &mut self.table else { return Ok(()) };
        remark_on_largest(frame, found.column, &self.rows, &found.groups, notify)?;
        self.groups = Some(found.groups);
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
