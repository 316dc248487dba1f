//! Targets that come in a file of their own, and must be lined up with the rows of another.

use anyhow::{Context, Result, bail};
use learnable_data::read::Contents;

use super::targets::Cells;
use super::{Format, Source, Targets};
use crate::output;

const PREDICTION: &str = "prediction";

/// A first line that is one of these is a header, whatever the number of rows says.
const USUAL_NAMES: [&str; 5] = [PREDICTION, "label", "labels", "class", "target"];

impl Targets {
    /// Reads an array, or the last column of a table. `is_empty` says of each row whether the file
    /// of rows has nothing in it; such rows need no line here.
    pub(crate) fn read(source: &Source, is_empty: &[bool], format: &Format) -> Result<Self> {
        read(source, "targets", is_empty, format).map(|(cells, places)| Self::placed(cells, places))
    }

    /// As [`read`](Self::read), but of several columns it takes the one that `predict` writes them
    /// in, since probabilities or sets may follow.
    pub(crate) fn read_predictions(
        source: &Source,
        is_empty: &[bool],
        format: &Format,
    ) -> Result<Self> {
        let (mut cells, places) = read(source, "predictions", is_empty, format)?;
        if let Cells::Column(table, column) = &mut cells
            && table.data_columns().len() > 1
        {
            *column = table.named(PREDICTION).with_context(|| {
                format!("{source} has several columns; call the right one `{PREDICTION}`")
            })?;
        }
        Ok(Self::placed(cells, places))
    }
}

/// In one column of words a header looks like any other row, but the number of rows tells.
fn read(
    source: &Source,
    noun: &str,
    is_empty: &[bool],
    format: &Format,
) -> Result<(Cells, Vec<Option<usize>>)> {
    let source = &source.kept()?;
    let read = |has_header| {
        let (contents, notes) = format.for_targets(has_header).read_quietly(source)?;
        let cells = match contents {
            Contents::Table(table) => {
                table.data_columns().last().copied().map(|last| Cells::Column(table, last))
            }
            Contents::Libsvm(file) => Some(Cells::Libsvm(file)),
            Contents::Array(array) => Some(Cells::Array(array)),
            _ => None,
        };
        anyhow::Ok((cells.with_context(|| format!("{source} holds no {noun}"))?, notes))
    };
    let mut readings = vec![read(false)?];
    if readings[0].0.len() > 1 && may_start_with_name(&readings[0].0) {
        readings.push(read(true)?);
        let is_usual = |name: &String| USUAL_NAMES.contains(&&*name.to_lowercase());
        if matches!(&readings[1].0, Cells::Column(table, at) if is_usual(&table.names()[*at])) {
            readings.remove(0);
        }
    }
    let ways = [to_the_last_line, to_the_last_target, without_empty_rows];
    let mut tries = ways.into_iter().flat_map(|way| (0..readings.len()).map(move |at| (way, at)));
    let Some((at, places)) =
        tries.find_map(|(way, at)| Some((at, way(&readings[at].0, is_empty)?)))
    else {
        let found = readings[0].0.len();
        bail!("{source} has {found} {noun}, but there are {} rows", is_empty.len());
    };
    let (cells, notes) = readings.swap_remove(at);
    notes.iter().for_each(output::note);
    if matches!(&cells, Cells::Column(table, _) if table.has_header() && table.names() == ["0"]) {
        output::note(format_args!(
            "{source}: took the first `0` for the header that pandas writes"
        ));
    }
    Ok((cells, places))
}

/// Whether the first row may be a header: a word that does not recur, or the `0` of pandas.
fn may_start_with_name(cells: &Cells) -> bool {
    let Cells::Column(table, column) = cells else { return false };
    let is_name = |labels: Vec<Option<String>>| match labels[0].as_deref() {
        Some(first) if first.parse::<f64>().is_err() => !labels[1..].contains(&labels[0]),
        first => first == Some("0"),
    };
    table.data_columns().len() > 1 || table.known_labels(*column).is_ok_and(is_name)
}

/// Empty cells at the end are the missing targets of the last rows.
fn to_the_last_line(cells: &Cells, is_empty: &[bool]) -> Option<Vec<Option<usize>>> {
    let at_end = if let Cells::Column(table, _) = cells { table.n_empty_at_end() } else { 0 };
    let places = (0..is_empty.len()).map(|row| (row < cells.len()).then_some(row));
    (cells.len() + at_end == is_empty.len()).then(|| places.collect())
}

fn to_the_last_target(cells: &Cells, is_empty: &[bool]) -> Option<Vec<Option<usize>>> {
    (cells.len() == is_empty.len()).then(|| (0..cells.len()).map(Some).collect())
}

fn without_empty_rows(cells: &Cells, is_empty: &[bool]) -> Option<Vec<Option<usize>>> {
    let mut next = 0..;
    let places = is_empty.iter().map(|&is_empty| if is_empty { None } else { next.next() });
    (cells.len() == is_empty.iter().filter(|&&it| !it).count()).then(|| places.collect())
}
