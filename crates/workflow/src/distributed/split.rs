//! Holds out whole groups by a seeded hash, on which all peers agree without a word.

use std::collections::BTreeSet;

use learnable_certify::{Grouping, default_share};
use learnable_core::prelude::*;
use learnable_core::{quoted, setting};
use learnable_model::internal::digest::{counted, joined, of_text};

use super::sizes::Sizes;
use super::source::Piece;
use crate::columns::positions;
use crate::groups::CROWDED;

/// By default no more rows are held out, unless that leaves fewer groups than these. More would
/// tighten a bound by less than 0.1 points.
const ENOUGH_ROWS: f64 = 500_000.0;
const FEW_GROUPS: f64 = 50.0;
/// A row is a default if it comes so many times as often as three in four of the copied ones, and more
/// often than in a small family.
const COMMON: usize = 3;
const SMALL_FAMILY: usize = 24;

/// What is held out or trained on as a whole.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Unit {
    Row,
    /// The rows with one value in the column of groups, which has this name.
    Group(String),
    /// The same for groups that came beside the columns.
    Beside(String),
    /// Those with one value in the feature `name`. The many people of a crowded value, or of a gap, are
    /// told apart by their `traits`.
    Key {
        name: String,
        traits: Vec<String>,
    },
    /// Those that are equal in these features, except a default row, which new rows will have as well.
    Copies(Vec<String>),
}

impl Unit {
    pub(super) fn grouping(&self) -> Grouping {
        match self {
            Self::Row => Grouping::Nothing,
            Self::Group(name) | Self::Beside(name) => Grouping::Column(name.clone()),
            Self::Key { name, .. } => Grouping::Unit(format!("value of {}", quoted(name))),
            Self::Copies(_) => Grouping::Copies,
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Split {
    pub(super) unit: Unit,
    salt: u64,
    /// The units with a lesser key are held out.
    threshold: u64,
    /// The keys that far more rows have than belong together.
    crowded: BTreeSet<u64>,
}

impl Split {
    /// One that holds nothing out.
    pub(super) fn new(unit: Unit, context: &Context) -> Self {
        let salt = context.named_child("certificate").seed_value();
        Self { unit, salt, threshold: 0, crowded: BTreeSet::new() }
    }

    /// One that parts the crowded units, if there are any. All have these `sizes` and so many `rows`, and
    /// a random sample of those has the `sampled` keys.
    pub(super) fn uncrowded(&self, sizes: &Sizes, rows: usize, sampled: &[u64]) -> Option<Self> {
        let most = match self.unit {
            Unit::Key { .. } => CROWDED * rows / sizes.count(),
            Unit::Copies(_) => {
                let mut copied = Vec::from_iter(sizes.kept().map(|it| it.1).filter(|&it| it > 1));
                let place = 3 * copied.len().checked_sub(1)? / 4;
                SMALL_FAMILY.max(COMMON * *copied.select_nth_unstable(place).1)
            }
            Unit::Row | Unit::Group(_) | Unit::Beside(_) => return None,
        };
        // The least keys are the held-out ones, which must not be treated otherwise than the rest.
        let known = match sizes.is_whole() {
            true => sizes.kept().collect(),
            false => counted(sampled.iter().copied()),
        };
        let crowded =
            BTreeSet::from_iter(known.into_iter().filter(|it| it.1 > most).map(|it| it.0));
        (!crowded.is_empty()).then(|| Self { crowded, ..self.clone() })
    }

    /// One that holds out a `share` of the units of so many `rows`. Any groups have these `sizes`.
    pub(super) fn holding(&self, share: Option<f64>, rows: u64, sizes: &Sizes) -> Result<Self> {
        let units = if self.has_groups() { sizes.count() } else { rows as usize };
        if units < 2 {
            return Err(Error::data("a certificate needs at least two rows, or two groups"));
        }
        let enough = (ENOUGH_ROWS / rows as f64).max(FEW_GROUPS / units as f64);
        let share = setting::fraction("share", share.unwrap_or(default_share(units).min(enough)))?;
        // A few groups would often all fall on one side, so a fixed number of them is held out.
        let count = ((share * units as f64).round() as usize).clamp(1, units - 1);
        let first_kept = sizes.kept().nth(count).map(|it| it.0);
        let threshold = first_kept.unwrap_or((share * u64::MAX as f64) as u64);
        Ok(Self { threshold, ..self.clone() })
    }

    pub(super) fn has_groups(&self) -> bool {
        self.unit != Unit::Row
    }

    pub(super) fn holds_out(&self, key: u64) -> bool {
        key < self.threshold
    }

    fn keys_beside(&self, piece: &Piece) -> Result<Vec<u64>> {
        let none =
            || Error::data(format!("partition {} has no groups, but others do", piece.number));
        let groups = piece.groups_beside.as_ref().ok_or_else(none)?.1.select(&piece.rows);
        let (names, labels) = groups.classes()?;
        let keys =
            Vec::from_iter(names.names().iter().map(|name| joined(self.salt, of_text(name))));
        Ok(groups.without_gaps(labels)?.into_iter().map(|label| keys[label]).collect())
    }

    /// For each row of `piece` that takes part, a random number that it shares with all of its unit.
    pub(super) fn keys(&self, piece: &Piece) -> Result<Vec<u64>> {
        let of_places = |rows: &[usize]| {
            let salt = joined(self.salt, piece.number as u64);
            Vec::from_iter(rows.iter().map(|&row| joined(salt, row as u64)))
        };
        let digests = |names: &[String], rows: &[usize]| {
            positions(piece.frame.header(), names).map(|columns| piece.digests(&columns, rows))
        };
        let names = match &self.unit {
            Unit::Row => return Ok(of_places(&piece.rows)),
            Unit::Beside(_) => return self.keys_beside(piece),
            Unit::Group(name) | Unit::Key { name, .. } => std::slice::from_ref(name),
            Unit::Copies(names) => names,
        };
        let mut keys = digests(names, &piece.rows)?;
        keys.iter_mut().for_each(|key| *key = joined(self.salt, *key));

        let crowded = keys.iter_mut().zip(&piece.rows).filter(|it| self.crowded.contains(&*it.0));
        let (crowded, rows): (Vec<&mut u64>, Vec<usize>) =
            crowded.map(|(key, &row)| (key, row)).unzip();
        let finer = match &self.unit {
            Unit::Key { traits, .. } => digests(traits, &rows)?,
            _ => of_places(&rows),
        };
        crowded.into_iter().zip(finer).for_each(|(key, finer)| *key = joined(*key, finer));
        Ok(keys)
    }
}

/// `keys`, numbered from 0 in ascending order.
pub(super) fn numbered(keys: &[u64]) -> Vec<usize> {
    let mut distinct = keys.to_vec();
    distinct.sort_unstable();
    distinct.dedup();
    keys.iter().map(|key| distinct.partition_point(|other| other < key)).collect()
}
