//! Warnings about columns that can be read, but may not be what the user meant.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use learnable_core::{Column, Features, LevelIndex, listed, quoted};
use learnable_data::read::Table;
use learnable_model::{Inputs, Role};
use unicode_normalization::UnicodeNormalization;

use super::{Source, Targets};
use crate::output;

/// With fewer rows, a column may well have a value of its own for each.
const LEAST_ROWS: usize = 20;

pub(super) fn warn_of_columns(features: &Features) {
    warn_of_identifiers(features);
    for column in features.schema().iter().flat_map(|schema| schema.columns()) {
        warn_of_twins(column.levels().unwrap_or_default(), &quoted(column.name()));
    }
}

/// Names that differ only in case, in a final full stop or in Unicode form are likely meant as one.
pub(crate) fn warn_of_twins(names: &[String], place: &str) {
    let plain = |name: &str| name.trim_end_matches('.').nfkc().collect::<String>().to_lowercase();
    let mut seen = BTreeMap::new();
    let twins = names.iter().find_map(|name| Some((seen.insert(plain(name), name)?, name)));
    if let Some((one, other)) = twins {
        let (one, other) = (quoted(one), quoted(other));
        output::warning(format_args!(
            "{one} and {other} in {place} look alike, but count as different"
        ));
    }
}

/// A model would memorise such a column, or learn the order of the file from it.
fn warn_of_identifiers(features: &Features) {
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
            let name = quoted(column.name());
            output::warning(format_args!(
                "{name} looks like an identifier, with a value of its own for nearly every row; \
                 --drop leaves it out"
            ));
        }
    }
}

fn is_called_id(name: &str) -> bool {
    let is_id = |word: &str| ["id", "no", "nr", "key", "index"].contains(&&*word.to_lowercase());
    name.split(|c: char| !c.is_alphanumeric()).any(is_id)
        || name.ends_with("Id")
        || name.ends_with("ID")
}

/// Such a row is often no case at all, but a line of dashes or a footnote. `features` are those of
/// the rows of `table`.
pub(super) fn warn_of_blank_row(table: &Table, features: &Features, source: &Source) {
    let is_blank = |&row: &usize| {
        features.cells().row(row).entries().all(|(_, x)| x.is_nan()) && !table.is_empty_row(row)
    };
    let blank = (0..features.n_rows()).filter(|_| features.schema().is_some()).find(is_blank);
    if let Some(line) = blank.and_then(|row| table.line(row)) {
        output::warn_once(
            format!("blank row in {source}"),
            format_args!(
                "{source}, line {line}: every feature is missing; such rows are kept, so remove \
                 any that are not data"
            ),
        );
    }
}

/// Names the levels of `features` that a model of `inputs` does not know.
pub(crate) fn warn_of_new_levels(features: &Features, inputs: &Inputs, source: &Source) {
    let (Inputs::Table(layout), Some(schema)) = (inputs, features.schema()) else { return };
    let places = BTreeMap::from_iter(schema.columns().iter().map(Column::name).zip(0usize..));
    for known in layout.with_role(Role::Feature).filter(|it| layout.has_all_levels(it.name())) {
        let Some(index) = known.levels().map(LevelIndex::new) else { continue };
        let Some(&at) = places.get(known.name()) else { continue };
        let levels = schema.columns()[at].levels().unwrap_or_default();
        let cells = features.cells().iter().map(|row| row.get(at)).filter(|cell| !cell.is_nan());
        let met = BTreeSet::from_iter(cells.map(|cell| cell as usize));
        let new = Vec::from_iter(
            met.into_iter().map(|it| &levels[it]).filter(|it| index.find(it).is_none()),
        );
        if !new.is_empty() {
            let (name, new) = (quoted(known.name()), listed(new));
            output::warn_once(
                format!("{source} {}", known.name()),
                format_args!(
                    "{source}: training never saw {new} in {name}; such cells count as none of \
                     its levels"
                ),
            );
        }
    }
}

/// The rows that have a target. Those that lack one are counted in a note, unless the reader has
/// already counted them as empty.
pub(crate) fn note_rows_without_target(
    targets: &Targets,
    is_known: &[bool],
    is_empty: &[bool],
    source: &Source,
) -> Result<Vec<usize>> {
    let (rows, target) = (0..is_known.len(), targets.called());
    let known = Vec::from_iter(rows.clone().filter(|&row| is_known[row]));
    ensure!(!known.is_empty(), "{source}: {target} is missing in every row");
    let mut missing = rows.filter(|&row| !is_known[row] && !is_empty[row]);
    if let Some(first) = missing.next() {
        let (rows, first) = (output::counted(1 + missing.count(), "row"), targets.place(first));
        output::note(format_args!(
            "{source}: left out {rows} where {target} is missing, the first on {first}"
        ));
    }
    Ok(known)
}
