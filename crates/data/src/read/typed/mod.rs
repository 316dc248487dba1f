//! Tables whose columns come with their types: Parquet, a folder of Parquet files, and Arrow IPC.
//!
//! Such a table gives the frame that its CSV file would. Numbers and times are taken as they are,
//! and text is read by the rules for a CSV file's cells.

mod columns;
mod encoding;
mod folder;
mod frame;
mod growing;
mod ipc;
mod matrix;
mod numbers;
mod pandas;
mod parquet;
mod period;
mod places;
mod store;
mod texts;
mod words;

use std::collections::VecDeque;
use std::path::Path;

use arrow_array::{ArrayRef, RecordBatchReader};
use arrow_schema::SchemaRef;
use learnable_core::listed;

pub(super) use store::Store;
pub(crate) use texts::{Style, texts};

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
use places::Places;

/// A table of which some rows may have been read.
pub(super) struct Typed<'a> {
    pub(super) header: Header,
    columns: Vec<Column>,
    style: Style,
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

    pub(super) fn arrow_batches(
        batches: Box<dyn RecordBatchReader + 'a>,
        name: &'a str,
        options: &Reader,
        notes: &mut Notes,
    ) -> Result<Self> {
        Self::of_ipc(Ipc::of_batches(batches, name), name, options, notes)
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
        let truths =
            if Pandas::of(schema).is_some() { ["False", "True"] } else { ["false", "true"] };
        Ok(Self {
            header,
            columns,
            style: Style { truths, shows_midnight: false },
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
        let places = |schema: &SchemaRef| {
            let changed = || damaged(self.header.source(), "it changed while it was read");
            Places::find(&self.columns, picks, schema, keys).ok_or_else(changed)
        };
        let (batches, mut places) = match file {
            Pending::Member(member) => {
                return self.begin(Pending::Parquet(member.open()?.into()), picks, &member.keys);
            }
            Pending::Parquet(file) => {
                let places = places(&file.schema)?;
                (file.batches(&places.stored, self.options.part_size)?, places)
            }
            Pending::Ipc(file) => {
                let places = places(&file.schema)?;
                (file.batches(&places.stored, self.options.part_size)?, places)
            }
        };
        Ok(Box::new(batches.map(move |stored| Ok(places.arrange(&stored?)))))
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
