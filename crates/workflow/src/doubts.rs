//! Notices about columns that can be read, but may not be what the user meant.

use std::collections::{BTreeMap, BTreeSet};

use learnable_core::{Error, Features, Result, quoted};
use learnable_data::{Frame, Targets};
use learnable_model::Notice;
use unicode_normalization::UnicodeNormalization;

use crate::Notify;
use crate::columns::columns_of;

/// With fewer rows, a column may well have a value of its own for each.
const LEAST_ROWS: usize = 20;

pub(crate) fn of_columns(features: &Features, notify: Notify<'_>) {
    of_identifiers(features, notify);
    for column in columns_of(features) {
        of_twins(column.levels().unwrap_or_default(), &quoted(column.name()), notify);
    }
}

/// Names that differ only in case, in a final full stop or in Unicode form are likely meant as one.
pub(crate) fn of_twins(names: &[String], place: &str, notify: Notify<'_>) {
    let plain = |name: &str| name.trim_end_matches('.').nfkc().collect::<String>().to_lowercase();
    let mut seen = BTreeMap::new();
    let twins = names.iter().find_map(|name| Some((seen.insert(plain(name), name)?, name)));
    if let Some((one, other)) = twins {
        notify(Notice::Twins { one: one.clone(), other: other.clone(), place: place.into() });
    }
}

/// A model would memorise such a column, or learn the order of the file from it.
fn of_identifiers(features: &Features, notify: Notify<'_>) {
    let Some(schema) = features.schema().filter(|_| features.n_rows() >= LEAST_ROWS) else {
        return;
    };
    for (index, column) in schema.columns().iter().enumerate() {
        let values = || features.cells().iter().map(|row| row.get(index));
        let is_mostly = |count: usize| 10 * count >= 9 * features.n_rows();
        let looks_like_one = match column.levels() {
            Some(levels) => is_mostly(levels.len()),
            None if !values().all(|value| value.fract() == 0.0) => false,
            None if is_called_id(column.name()) => {
                is_mostly(BTreeSet::from_iter(values().map(f64::to_bits)).len())
            }
            None => values().zip(values().skip(1)).all(|(value, next)| next == value + 1.0),
        };
        if looks_like_one {
            notify(Notice::Identifier { column: column.name().into() });
        }
    }
}

fn is_called_id(name: &str) -> bool {
    let is_id = |word: &str| ["id", "no", "nr", "key", "index"].contains(&&*word.to_lowercase());
    name.split(|c: char| !c.is_alphanumeric()).any(is_id)
        || name.ends_with("Id")
        || name.ends_with("ID")
}

/// The rows of `frame` for which a target `is_known`. The others are counted in a notice, unless the
/// reader has already counted them as empty.
pub(crate) fn rows_with_target(
    frame: &Frame,
    targets: &Targets,
    is_known: impl Fn(usize) -> bool,
    notify: Notify<'_>,
) -> Result<Vec<usize>> {
    let (source, target) = (frame.source().to_owned(), targets.called());
    let known = Vec::from_iter((0..frame.n_rows()).filter(|&row| is_known(row)));
    if known.is_empty() {
        return Err(Error::data(format!("{source}: {target} is missing in every row")));
    }
    let mut missing = (0..frame.n_rows()).filter(|&row| !is_known(row) && !frame.is_empty_row(row));
    if let Some(first) = missing.next() {
        let (rows, first) = (1 + missing.count(), targets.whereabouts(first));
        notify(Notice::RowsWithoutTarget { source, target, rows, first });
    }
    Ok(known)
}
