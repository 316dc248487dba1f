//! Targets that come in a file of their own, and must be lined up with the rows of another.

use std::io::Read;
use std::path::Path;

use super::{Contents, Parts, Reader, Table};
use crate::{Error, Frame, Header, Result, Targets};

const PREDICTION: &str = "prediction";

/// A first line that is one of these is a header, whatever the number of rows says.
const USUAL_NAMES: [&str; 5] = [PREDICTION, "label", "labels", "class", "target"];

/// One way to read the file: with a header, or without.
struct Reading {
    targets: Targets,
    /// If the file is one. The targets are its last column.
    table: Option<Table>,
    /// The same, if it is a typed one.
    frame: Option<Box<Frame>>,
    notes: Vec<String>,
}

/// The file, which may have to be read twice.
enum Labels<'a> {
    Bytes(Vec<u8>),
    Folder(&'a Path),
}

#[derive(Clone, Copy, PartialEq)]
enum Noun {
    Targets,
    Predictions,
}

/// Each row's place among a file's targets, if it has one.
type Places = Vec<Option<usize>>;

impl Reader {
    /// Reads a target for each of the `rows`, from an array or the last column of a table. An empty
    /// row needs no line here. Also gives the notes on lines that were passed over.
    ///
    /// # Errors
    /// Also if the targets are not as many as the rows.
    pub fn targets(
        &self,
        input: impl Read,
        name: &str,
        rows: &Frame,
    ) -> Result<(Targets, Vec<String>)> {
        self.lined_up(Labels::of(input, name)?, name, Noun::Targets, rows)
    }

    /// As [`targets`](Self::targets), from the file or the folder of Parquet files at `path`.
    pub fn targets_at(
        &self,
        path: impl AsRef<Path>,
        rows: &Frame,
    ) -> Result<(Targets, Vec<String>)> {
        let name = path.as_ref().to_string_lossy();
        self.lined_up(Labels::at(path.as_ref(), &name)?, &name, Noun::Targets, rows)
    }

    /// As [`targets`](Self::targets), but of several columns it takes the one called `prediction`,
    /// since probabilities or sets may follow.
    pub fn predictions(
        &self,
        input: impl Read,
        name: &str,
        rows: &Frame,
    ) -> Result<(Targets, Vec<String>)> {
        self.lined_up(Labels::of(input, name)?, name, Noun::Predictions, rows)
    }

    /// As [`predictions`](Self::predictions), from the file or the folder of Parquet files at `path`.
    pub fn predictions_at(
        &self,
        path: impl AsRef<Path>,
        rows: &Frame,
    ) -> Result<(Targets, Vec<String>)> {
        let name = path.as_ref().to_string_lossy();
        self.lined_up(Labels::at(path.as_ref(), &name)?, &name, Noun::Predictions, rows)
    }

    /// In one column of words a header looks like any other row, but the number of rows tells.
    fn lined_up(
        &self,
        labels: Labels<'_>,
        name: &str,
        wanted: Noun,
        rows: &Frame,
    ) -> Result<(Targets, Vec<String>)> {
        let noun = if wanted == Noun::Targets { "targets" } else { "predictions" };
        let last = |header: &Header| {
            header
                .data_columns()
                .last()
                .copied()
                .ok_or_else(|| refusal(format!("{name} holds no {noun}")))
        };
        let read = |has_header| {
            // A blank belongs to a label such as `5 stars`.
            let reader = Self { categorical: Vec::new(), ..self.clone() };
            let reader = reader.header(has_header).keep_blanks(true);
            let mut parts = match &labels {
                Labels::Bytes(bytes) => reader.parts(&bytes[..], name),
                Labels::Folder(path) => Parts::at(reader, path, name),
            }?;
            let (targets, table, frame) = match parts.rest()? {
                Contents::Table(table) => {
                    (table.targets(last(table.header())?)?, Some(table), None)
                }
                Contents::Frame(frame) => {
                    (frame.targets_in(last(frame.header())?)?, None, Some(frame))
                }
                Contents::Libsvm(file) => (file.into_targets(), None, None),
                Contents::Array(array) => (Targets::listed(array), None, None),
            };
            Ok::<_, Error>(Reading { targets, table, frame, notes: parts.notes() })
        };
        let mut readings = vec![read(false)?];
        if readings[0].may_start_with_name() {
            readings.push(read(true)?);
            if readings[1].name().is_some_and(|name| USUAL_NAMES.contains(&&*name.to_lowercase())) {
                readings.remove(0);
            }
        }
        let ways = [to_the_last_line, to_the_last_target, without_empty_rows];
        let mut tries =
            ways.into_iter().flat_map(|way| (0..readings.len()).map(move |at| (way, at)));
        let Some((at, places)) = tries.find_map(|(way, at)| Some((at, way(&readings[at], rows)?)))
        else {
            let (found, rows) = (readings[0].targets.n_rows(), rows.n_rows());
            return Err(refusal(format!("{name} has {found} {noun}, but there are {rows} rows")));
        };
        let mut reading = readings.swap_remove(at);
        if reading.table.as_ref().is_some_and(|it| it.has_header() && it.names() == ["0"]) {
            reading
                .notes
                .push(format!("{name}: took the first `0` for the header that pandas writes"));
        }
        let targets =
            if wanted == Noun::Targets { reading.targets } else { reading.predictions(name)? };
        Ok((targets.placed(places.into_iter()), reading.notes))
    }
}

fn refusal(message: String) -> Error {
    learnable_core::Error::data(message).into()
}

impl<'a> Labels<'a> {
    fn of(mut input: impl Read, name: &str) -> Result<Self> {
        let mut bytes = Vec::new();
        input.read_to_end(&mut bytes).map_err(|cause| Error::io(name, cause))?;
        Ok(Self::Bytes(bytes))
    }

    fn at(path: &'a Path, name: &str) -> Result<Self> {
        match path.is_dir() {
            true => Ok(Self::Folder(path)),
            false => std::fs::read(path).map(Self::Bytes).map_err(|cause| Error::io(name, cause)),
        }
    }
}

impl Reading {
    fn predictions(&self, file: &str) -> Result<Targets> {
        let column = |header: &Header| {
            let reason = format!("{file} has several columns; call the right one `{PREDICTION}`");
            header.named(PREDICTION).ok_or_else(|| refusal(reason))
        };
        let has_several = |header: &Header| header.data_columns().len() > 1;
        match (&self.table, &self.frame) {
            (Some(table), _) if has_several(table.header()) => {
                table.targets(column(table.header())?)
            }
            (_, Some(frame)) if has_several(frame.header()) => {
                frame.targets_in(column(frame.header())?)
            }
            _ => Ok(self.targets.clone()),
        }
    }

    fn name(&self) -> Option<&str> {
        let table = self.table.as_ref()?;
        Some(&table.names()[*table.data_columns().last()?])
    }

    /// Whether the first row may be a header: a word that does not recur, or the `0` of pandas.
    fn may_start_with_name(&self) -> bool {
        let Some(table) = self.table.as_ref().filter(|table| table.n_rows() > 1) else {
            return false;
        };
        let is_name = |labels: Vec<Option<String>>| match labels[0].as_deref() {
            Some(first) if first.parse::<f64>().is_err() => !labels[1..].contains(&labels[0]),
            first => first == Some("0"),
        };
        table.data_columns().len() > 1 || self.targets.labels(&[]).is_ok_and(is_name)
    }
}

/// Empty cells at the end are the missing targets of the last rows.
fn to_the_last_line(reading: &Reading, rows: &Frame) -> Option<Places> {
    let (count, at_end) =
        (reading.targets.n_rows(), reading.table.as_ref().map_or(0, Table::n_empty_at_end));
    let places = (0..rows.n_rows()).map(|row| (row < count).then_some(row));
    (count + at_end == rows.n_rows()).then(|| places.collect())
}

fn to_the_last_target(reading: &Reading, rows: &Frame) -> Option<Places> {
    (reading.targets.n_rows() == rows.n_rows()).then(|| (0..rows.n_rows()).map(Some).collect())
}

fn without_empty_rows(reading: &Reading, rows: &Frame) -> Option<Places> {
    let mut next = 0..;
    let place = |row| if rows.is_empty_row(row) { None } else { next.next() };
    let places = Vec::from_iter((0..rows.n_rows()).map(place));
    (next.start == reading.targets.n_rows()).then_some(places)
}
