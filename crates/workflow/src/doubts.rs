//! Notices about columns that can be read, but may not be what the user meant.

use std::collections::BTreeMap;

use learnable_core::{Context, Error, Result};
use learnable_data::{Frame, Kind, Targets};
use learnable_model::Notice;
use learnable_selection::internal::text_scores;
use unicode_normalization::UnicodeNormalization;

use crate::Notify;
use crate::columns::columns_of;
use crate::kinds::Probe;
use crate::training::Training;

/// With fewer rows, a column may predict them all by chance.
const LEAST_ROWS: usize = 30;
/// A column gives classes away if it leaves less than this share of their variance, which is about
/// one mistake in fifty. The best honest columns of classic tables, such as iris, leave more.
const LEFT_OF_CLASSES: f64 = 0.08;
/// The same for the ranks of numbers.
const LEFT_OF_RANKS: f64 = 0.015;

/// Names each feature that alone gives the target away, unless there is no other.
pub(crate) fn of_leaks(
    training: &Training,
    probe: &Probe,
    context: &Context,
    notify: Notify<'_>,
) -> Result<()> {
    let (features, columns) = (&training.features, columns_of(&training.features));
    let is_large = probe.rows.len() >= LEAST_ROWS && columns.len() > 1;
    let Some(signal) = probe.signal.as_ref().filter(|_| is_large) else { return Ok(()) };
    let mut least = if probe.classifies { LEFT_OF_CLASSES } else { LEFT_OF_RANKS };
    // Whatever grows with time predicts a smooth series as well as time does, which is always known.
    if let Some(order) = &training.order {
        let times = Vec::from_iter(probe.rows.iter().map(|&row| order.times[row]));
        least = least.min(signal.left_by(&times, true) / 4.0);
    }
    for (at, (column, &kind)) in columns.iter().zip(&training.kinds).enumerate() {
        let cells = match kind {
            Kind::Text if signal.n_outputs() == 1 => {
                text_scores(&training.unlabelled()?.select(&probe.rows)?, at, signal, context)?
            }
            Kind::Text => continue,
            _ => probe.cells(features, at),
        };
        if signal.left_by(&cells, kind != Kind::Category) < least {
            notify(Notice::Leak { column: column.name().into() });
        }
    }
    Ok(())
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
