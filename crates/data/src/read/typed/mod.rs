//! Tables whose columns come with their types: Parquet, a folder of Parquet files, and Arrow IPC.
//!
//! Such a table gives the frame that its CSV file would. Numbers and times are taken as they are,
//! and text is read by the rules for a CSV file's cells.

mod columns;
mod folder;
mod frame;
mod growing;
mod ipc;
mod matrix;
mod numbers;
mod pandas;
mod parquet;
mod store;
mod texts;
mod words;

use std::collections::{HashMap, VecDeque};
use std::path::Path;
use std::sync::Arc;

use arrow_array::{ArrayRef, Int64Array, StringArray, new_null_array};
use arrow_schema::{DataType, SchemaRef};
use learnable_core::listed;

pub(super) use store::Store;
pub(crate) use texts::{Truths, texts};

use self::parquet::ParquetFile;
use super::Reader;
use super::damage::damaged;
use super::limits::{FREE_CELLS, MOST_CELLS_A_BYTE, MOST_COLUMNS};
use super::notes::Notes;
use super::stream::Stream;
use crate::cells::Finding;
use crate::{Error, Header, Result};
use columns::Column;
use folder::{Keys, Member};
use ipc::Ipc;
use pandas::Pandas;

/// A table of which some rows may have been read.
pub(super) struct Typed<'a> {
    pub(super) header: Header,
    columns: Vec<Column>,
    truths: Truths,
    options: Reader,
    /// The files that are not yet begun.
    files: VecDeque<Pending<'a>>,
    current: Option<Batches<'a>>,
    /// The columns that the first rows were read with.
    picks: Option<Vec<Pick>>,
    /// Of all files, if they say so before they are read.
    n_rows: Option<usize>,
    rows_read: usize,
    /// What the numbers that are stored as text have shown so far.
    finding: Finding,
}

enum Pending<'a> {
    Parquet(Box<ParquetFile>),
    Ipc(Ipc<'a>),
    Member(Member),
}

/// A column that is to be decoded.
#[derive(Clone, Copy, PartialEq)]
struct Pick {
    field: usize,
    /// Whether it must come with the file's own type.
    is_kept: bool,
}

/// Some rows, with an array for each [`Pick`].
struct Batch {
    n_rows: usize,
    arrays: Vec<ArrayRef>,
}

type Batches<'a> = Box<dyn Iterator<Item = Result<Batch>> + 'a>;

/// Where one file has a column's cells.
enum Place {
    /// In the batches of the file itself.
    Stored(usize),
    /// In the name of a folder.
    Key(Option<String>),
    Counter {
        start: i64,
        step: i64,
    },
}

impl<'a> Typed<'a> {
    pub(super) fn parquet(
        store: Store,
        name: &str,
        options: &Reader,
        notes: &mut Notes,
    ) -> Result<Self> {
        let file = ParquetFile::open(store, name)?;
        let (schema, n_rows) = (file.schema.clone(), Some(file.n_rows));
        let columns = columns::of_file(name, &schema, &Keys::new(), n_rows);
        let typed = Self::new(name, columns, &schema, options, notes)?;
        Ok(Self { files: [Pending::Parquet(file.into())].into(), n_rows, ..typed })
    }

    pub(super) fn arrow_file(
        store: Store,
        name: &'a str,
        options: &Reader,
        notes: &mut Notes,
    ) -> Result<Self> {
        Self::of_ipc(Ipc::of_file(store, name)?, name, options, notes)
    }

    pub(super) fn arrow_stream(
        stream: Stream<'a>,
        options: &Reader,
        notes: &mut Notes,
    ) -> Result<Self> {
        let name = stream.name();
        Self::of_ipc(Ipc::of_stream(stream)?, name, options, notes)
    }

    fn of_ipc(ipc: Ipc<'a>, name: &str, options: &Reader, notes: &mut Notes) -> Result<Self> {
        let columns = columns::of_file(name, &ipc.schema, &Keys::new(), None);
        let typed = Self::new(name, columns, &ipc.schema, options, notes)?;
        Ok(Self { files: [Pending::Ipc(ipc)].into(), ..typed })
    }

    /// Every file is looked at first, so that one which does not belong is refused at once.
    pub(super) fn folder(
        path: &Path,
        name: &str,
        options: &Reader,
        notes: &mut Notes,
    ) -> Result<Self> {
        let (mut files, mut n_rows, mut first) = (VecDeque::new(), 0usize, None);
        for member in folder::members(path)? {
            let (file, own_name) = (member.open()?, member.path.to_string_lossy());
            if file.n_rows == 0 {
                continue;
            }
            let own = columns::of_file(&own_name, &file.schema, &member.keys, Some(file.n_rows));
            match &mut first {
                Some((columns, _)) => columns::join(columns, own, &own_name)?,
                None => {
                    if !member.keys.is_empty() {
                        let keys = listed(member.keys.iter().map(|(key, _)| key));
                        notes.remark(format!("took {keys} from the names of the folders"));
                    }
                    first = Some((own, file.schema));
                }
            }
            n_rows = n_rows.saturating_add(file.n_rows);
            files.push_back(Pending::Member(member));
        }
        let no_file =
            || Error::in_file(name, "this is a folder, and no Parquet file in it has a row");
        let (columns, schema) = first.ok_or_else(no_file)?;
        Ok(Self {
            files,
            n_rows: Some(n_rows),
            ..Self::new(name, columns, &schema, options, notes)?
        })
    }

    fn new(
        name: &str,
        columns: Vec<Column>,
        schema: &SchemaRef,
        options: &Reader,
        notes: &mut Notes,
    ) -> Result<Self> {
        if columns.len() > MOST_COLUMNS {
            return Err(Error::in_file(
                name,
                format!("a table has at most {MOST_COLUMNS} columns"),
            ));
        }
        let mut header = columns::header(&columns, name, notes)?;
        for column in &options.categorical {
            header.declared.insert(header.position(column)?);
        }
        Ok(Self {
            header,
            columns,
            truths: if Pandas::of(schema).is_some() {
                ["False", "True"]
            } else {
                ["false", "true"]
            },
            options: options.clone(),
            files: VecDeque::new(),
            current: None,
            picks: None,
            n_rows: None,
            rows_read: 0,
            finding: options.decimal.map_or(Finding::Open, Finding::Shown),
        })
    }

    /// The next rows of the `picks`, which here are columns of the table and not of one file.
    fn next_batch(&mut self, picks: &[Pick]) -> Result<Option<Batch>> {
        if self.picks.get_or_insert_with(|| picks.to_vec()) != picks {
            let reason = "all parts of a typed file must be read with the same columns";
            return Err(Error::in_file(self.header.source(), reason));
        }
        loop {
            if let Some(batch) = self.current.as_mut().and_then(Iterator::next).transpose()? {
                self.rows_read += batch.n_rows;
                return Ok(Some(batch));
            }
            self.current = None;
            let Some(file) = self.files.pop_front() else { return Ok(None) };
            self.current = Some(self.begin(file, picks, &Keys::new())?);
        }
    }

    fn begin(&self, file: Pending<'a>, picks: &[Pick], keys: &Keys) -> Result<Batches<'a>> {
        let part_size = self.options.part_size;
        let (places, batches) = match file {
            Pending::Member(member) => {
                return self.begin(Pending::Parquet(member.open()?.into()), picks, &member.keys);
            }
            Pending::Parquet(file) => {
                let (places, stored) = self.places(&file.schema, picks, keys)?;
                (places, file.batches(&stored, part_size)?)
            }
            Pending::Ipc(file) => {
                let (places, stored) = self.places(&file.schema, picks, keys)?;
                (places, file.batches(&stored, part_size)?)
            }
        };
        let kinds = Vec::from_iter(picks.iter().map(|it| self.columns[it.field].kind.clone()));
        let mut first_row = 0;
        Ok(Box::new(batches.map(move |stored| {
            let stored = stored?;
            let arrays =
                places.iter().zip(&kinds).map(|(it, kind)| it.cells(&stored, first_row, kind));
            let arrays = arrays.collect();
            first_row += stored.n_rows;
            Ok(Batch { arrays, ..stored })
        })))
    }

    /// Where a file has each of the `picks`, and which of its own fields that takes.
    fn places(
        &self,
        schema: &SchemaRef,
        picks: &[Pick],
        keys: &Keys,
    ) -> Result<(Vec<Place>, Vec<Pick>)> {
        let fields =
            HashMap::<_, _>::from_iter(schema.fields().iter().map(|it| it.name()).zip(0..));
        let field_of = |pick: &Pick| fields.get(&self.columns[pick.field].name).copied();
        let mut stored = Vec::from_iter(
            picks.iter().filter_map(|it| Some(Pick { field: field_of(it)?, ..*it })),
        );
        stored.sort_unstable_by_key(|pick| pick.field);
        let place = |pick: &Pick| {
            let name = &self.columns[pick.field].name;
            let key =
                || keys.iter().find(|(key, _)| key == name).map(|it| Place::Key(it.1.clone()));
            let counter = || {
                let counter = Pandas::of(schema)?.counter.filter(|it| it.name == *name)?;
                Some(Place::Counter { start: counter.start, step: counter.step })
            };
            let own = field_of(pick).map(|field| stored.partition_point(|it| it.field < field));
            let changed = || damaged(self.header.source(), "it changed while it was read");
            own.map(Place::Stored).or_else(key).or_else(counter).ok_or_else(changed)
        };
        Ok((picks.iter().map(place).collect::<Result<_>>()?, stored))
    }
}

impl Place {
    /// For the rows of `batch`, which start at `first_row` of their file. Where the file has no
    /// type for them, they get the `kind` of the table's other files.
    fn cells(&self, batch: &Batch, first_row: usize, kind: &DataType) -> ArrayRef {
        let rows = first_row..first_row + batch.n_rows;
        match self {
            &Self::Stored(at) if batch.arrays[at].data_type().is_null() => {
                new_null_array(kind, rows.len())
            }
            &Self::Stored(at) => batch.arrays[at].clone(),
            Self::Key(value) => Arc::new(StringArray::from_iter(rows.map(|_| value.as_deref()))),
            Self::Counter { start, step } => {
                let count = |row: usize| start.wrapping_add(step.wrapping_mul(row as i64));
                Arc::new(Int64Array::from_iter_values(rows.map(count)))
            }
        }
    }
}

/// The rows that take about `part_size` bytes, as numbers or at their stored `bytes_a_row`.
fn rows_in_part(part_size: usize, n_columns: usize, bytes_a_row: usize) -> usize {
    (part_size / bytes_a_row.max(size_of::<f64>() * n_columns.max(1))).clamp(16, 1 << 16)
}

/// The fewest items that a thread takes of a job on so many cells. A small job stays on its thread.
fn least_share(n_cells: usize) -> usize {
    if n_cells < 1 << 15 { usize::MAX } else { 1 }
}

fn require_likely_size(file: &str, n_rows: usize, n_columns: usize, bytes: u64) -> Result<()> {
    let n_cells = (n_rows as u64).saturating_mul(n_columns.max(1) as u64);
    match n_cells > FREE_CELLS.max(bytes.saturating_mul(MOST_CELLS_A_BYTE)) {
        true => Err(Error::in_file(
            file,
            format!(
                "it claims {n_rows} rows in {bytes} bytes, which is over {MOST_CELLS_A_BYTE} cells a byte"
            ),
        )),
        false => Ok(()),
    }
}
