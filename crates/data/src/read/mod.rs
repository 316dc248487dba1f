//! Readers for CSV and its kin, Parquet, Arrow IPC, workbooks, ARFF, LIBSVM, IDX and `.npy`, each gzipped or not.
//!
//! ```
//! use learnable_data::read::Reader;
//!
//! let saved = "Trial 7\n\nheight;kind\n1,5;low\n12,25;high\n";
//! let table = Reader::new().table(saved.as_bytes(), "trial.csv")?;
//! assert_eq!(table.numbers(table.position("height")?)?, [1.5, 12.25]);
//! assert_eq!(table.labels(1)?, ["low", "high"]);
//! # Ok::<(), learnable_data::Error>(())
//! ```

mod array;
#[cfg(any(feature = "arrow", feature = "excel"))]
mod clock;
#[cfg(any(feature = "arrow", feature = "excel"))]
mod damage;
mod frames;
mod idx;
mod label_files;
mod libsvm;
mod limits;
mod lines;
mod notes;
mod npy;
mod parts;
mod sequences;
mod stream;
mod table;
#[cfg(feature = "arrow")]
pub(crate) mod typed;
#[cfg(feature = "excel")]
mod workbook;

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use learnable_core::{Schema, Writing};

pub use array::Array;
pub use frames::{Extent, Needed, Wanted};
pub use libsvm::Libsvm;
pub use parts::Parts;
pub use sequences::Sequences;
pub use table::Table;

pub use crate::cells::Decimal;
use crate::cells::Gaps;
use crate::{Error, Frame, Result};
use lines::{Lines, Passage};
use notes::Notes;
use stream::Stream;
use table::Known;

const PART_SIZE: usize = 4 << 20;

/// What a file turned out to hold.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Contents {
    /// Delimited text, ARFF, or a workbook's sheet.
    Table(Table),
    /// LIBSVM's sparse text.
    Libsvm(Libsvm),
    /// An IDX or `.npy` array.
    Array(Array),
    /// Parquet or Arrow IPC, whose columns have their types.
    Frame(Box<Frame>),
}

/// Reads files. It works out how each is written, and its options settle what is ambiguous.
///
/// The methods that take a stream also take its `name`, for their error messages.
#[derive(Clone, Debug)]
pub struct Reader {
    delimiter: Option<char>,
    keep_blanks: bool,
    header: Option<bool>,
    decimal: Option<Decimal>,
    day_first: Option<bool>,
    encoding: Option<String>,
    missing: Option<Vec<String>>,
    categorical: Vec<String>,
    first_index: Option<usize>,
    #[cfg_attr(not(feature = "excel"), allow(dead_code))]
    sheet: Option<String>,
    known: Option<Arc<Known>>,
    part_size: usize,
}

impl Default for Reader {
    fn default() -> Self {
        Self {
            delimiter: None,
            keep_blanks: false,
            header: None,
            decimal: None,
            day_first: None,
            encoding: None,
            missing: None,
            categorical: Vec::new(),
            first_index: None,
            sheet: None,
            known: None,
            part_size: PART_SIZE,
        }
    }
}

impl Reader {
    /// A reader with no option set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the ASCII character between a table's cells. A space stands for any run of blanks.
    #[must_use]
    pub fn delimiter(self, delimiter: char) -> Self {
        Self { delimiter: Some(delimiter), ..self }
    }

    /// Sets whether blanks are never taken for the delimiter, unless that is set to a space. This
    /// suits a file of labels such as `5 stars`. The default is `false`.
    #[must_use]
    pub fn keep_blanks(self, keep_blanks: bool) -> Self {
        Self { keep_blanks, ..self }
    }

    /// Sets whether a table's first row names its columns.
    #[must_use]
    pub fn header(self, header: bool) -> Self {
        Self { header: Some(header), ..self }
    }

    /// Sets the decimal mark of a table's numbers.
    #[must_use]
    pub fn decimal(self, decimal: Decimal) -> Self {
        Self { decimal: Some(decimal), ..self }
    }

    /// Sets whether `03/04/2024` is the third of April. By default the other dates of its column
    /// must show that.
    #[must_use]
    pub fn day_first(self, day_first: bool) -> Self {
        Self { day_first: Some(day_first), ..self }
    }

    /// Sets the encoding, such as `windows-1252`, of text without a byte-order mark. The default
    /// is UTF-8.
    #[must_use]
    pub fn encoding(self, label: impl Into<String>) -> Self {
        Self { encoding: Some(label.into()), ..self }
    }

    /// Sets the words that mean a gap, in place of `NA`, `?` and the other usual ones. An empty cell
    /// is always a gap, and so are the usual words in a column of numbers.
    #[must_use]
    pub fn missing(self, words: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { missing: Some(words.into_iter().map(Into::into).collect()), ..self }
    }

    /// Sets the columns, by name or by number from 1, that hold categories even if their cells look
    /// like numbers.
    #[must_use]
    pub fn categorical(self, columns: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { categorical: columns.into_iter().map(Into::into).collect(), ..self }
    }

    /// Sets the index, 0 or 1, of the first column of a [`Frame`] from a LIBSVM file.
    #[must_use]
    pub fn first_index(self, first_index: usize) -> Self {
        Self { first_index: Some(first_index), ..self }
    }

    /// Sets the sheet of a workbook, by name or by number from 1. Without it, only one visible sheet
    /// may hold data.
    #[must_use]
    pub fn sheet(self, sheet: impl Into<String>) -> Self {
        Self { sheet: Some(sheet.into()), ..self }
    }

    /// Reads new rows for a model of the columns `features`, whose file had this
    /// [`writing`](Table::writing). Whatever the new file and the other options leave open, such as
    /// whether its first line is a header, is then settled by those and not guessed.
    #[must_use]
    pub fn like(self, features: &Schema, writing: &Writing) -> Self {
        Self { known: Some(Arc::new(Known::new(features, writing))), ..self }
    }

    /// Sets about how many bytes of the file each of its [`parts`](Reader::parts) takes; 4 MiB by
    /// default.
    #[must_use]
    pub fn part_size(self, bytes: usize) -> Self {
        Self { part_size: bytes.max(1), ..self }
    }

    /// Reads the file at `path`, whose content tells its format.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Contents> {
        self.with_parts(path, |parts| parts.rest())
    }

    /// Lets `read` take the [`parts`](Self::parts) of the file at `path`, or of a folder of Parquet
    /// files.
    pub fn with_parts<T, E: From<Error>>(
        &self,
        path: impl AsRef<Path>,
        read: impl FnOnce(&mut Parts<'_>) -> Result<T, E>,
    ) -> Result<T, E> {
        let name = path.as_ref().to_string_lossy();
        read(&mut Parts::at(self.clone(), path.as_ref(), &name)?)
    }

    /// Reads a stream, whose content tells its format.
    pub fn read(&self, input: impl Read, name: &str) -> Result<Contents> {
        self.parts(input, name)?.rest()
    }

    /// Starts to read a stream in parts. Parquet and Arrow files are read from their end, so all
    /// their bytes are held, which [`with_parts`](Self::with_parts) avoids.
    pub fn parts<'a>(&self, input: impl Read + 'a, name: &'a str) -> Result<Parts<'a>> {
        Parts::new(self.clone(), Stream::any(input, name)?, None)
    }

    /// Reads ARFF, or a table whose cells are parted by commas, semicolons, tabs, bars or blanks.
    pub fn table(&self, input: impl Read, name: &str) -> Result<Table> {
        let (mut passage, mut notes) = (self.passage(input, name)?, Notes::default());
        let table = Table::parse(&mut passage, &mut None, name, self, &mut notes)?;
        table.ok_or_else(|| no_row(name))
    }

    /// Reads plain text, whose lines then end in `\n`.
    pub fn text(&self, input: impl Read, name: &str) -> Result<String> {
        Ok(self.passage(input, name)?.text)
    }

    /// Reads LIBSVM's format.
    pub fn libsvm(&self, input: impl Read, name: &str) -> Result<Libsvm> {
        let passage = self.passage(input, name)?;
        let rows = Libsvm::parse(&passage, name, self.first_index, &mut Notes::default())?;
        rows.ok_or_else(|| no_row(name))
    }

    /// Reads IDX, the format of MNIST.
    pub fn idx(&self, input: impl Read, name: &str) -> Result<Array> {
        Array::read(Stream::new(input, name)?, idx::layout)
    }

    /// Reads NumPy's `.npy`, in either byte order and either memory order.
    pub fn npy(&self, input: impl Read, name: &str) -> Result<Array> {
        Array::read(Stream::new(input, name)?, npy::layout)
    }

    fn missing_words(&self) -> Option<Vec<String>> {
        self.missing.clone().or_else(|| self.known.as_ref()?.writing.missing.clone())
    }

    fn gaps(&self) -> Gaps {
        Gaps::new(self.missing_words())
    }

    fn passage(&self, input: impl Read, name: &str) -> Result<Passage> {
        let mut lines = Lines::new(Stream::new(input, name)?, self.encoding.as_deref())?;
        let first = lines.next(self.part_size)?;
        lines.finish(first)
    }
}

fn no_row(file: &str) -> Error {
    Error::in_file(file, "there is no row of data")
}
