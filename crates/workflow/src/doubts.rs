//! Notices about columns that can be read, but may not be what the user meant.

use std::collections::BTreeMap;

use learnable_core::{Error, Features, Result};
use learnable_data::{Frame, Targets};
use learnable_model::Notice;
use unicode_normalization::UnicodeNormalization;

use crate::Notify;
use crate::columns::columns_of;
use crate::kinds::Probe;

/// With fewer rows, a column may predict them all by chance.
const LEAST_ROWS: usize = 30;
/// A column gives classes away if it leaves less than this share of their variance, which is about
/// one mistake in fifty. The best honest columns of classic tables, such as iris, leave more.
const LEFT_OF_CLASSES: f64 = 0.08;
/// The same for the ranks of numbers.
const LEFT_OF_RANKS: f64 = 0.015;

/// Names each of `features` that alone gives the target away, unless there is no other.
pub(crate) fn of_leaks(features: &Features, probe: &Probe, notify: Notify<'_>) {
    let columns = columns_of(features);
    let Some(signal) =
        probe.signal.as_ref().filter(|_| probe.rows.len() >= LEAST_ROWS && columns.len() > 1)
    else {
        return;
    };
    let least = if probe.classifies { LEFT_OF_CLASSES } else { LEFT_OF_RANKS };
    for (at, column) in columns.iter().enumerate() {
        if signal.left_by(&probe.cells(features, at), column.levels().is_none()) < least {
            notify(Notice::Leak { column: column.name().into() });
        }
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
