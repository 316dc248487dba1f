//! Readers for CSV and its kin, LIBSVM, IDX and `.npy`, each gzipped or not.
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
mod idx;
mod libsvm;
mod npy;
mod stream;
mod table;

use std::fs::File;
use std::io::Read;
use std::path::Path;

pub use array::Array;
pub use libsvm::Libsvm;
pub use table::{Decimal, Table};

use crate::{Error, Result};
use stream::Stream;

/// What a file turned out to hold.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Contents {
    /// Delimited text.
    Table(Table),
    /// LIBSVM's sparse text.
    Libsvm(Libsvm),
    /// An IDX or `.npy` array.
    Array(Array),
}

/// Reads files. It works out how each is written, and its options settle what is ambiguous.
///
/// The methods that take a stream also take its `name`, for their error messages.
#[derive(Clone, Debug, Default)]
pub struct Reader {
    delimiter: Option<char>,
    header: Option<bool>,
    decimal: Option<Decimal>,
    encoding: Option<String>,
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

    /// Sets the encoding, such as `windows-1252`, of text without a byte-order mark. The default
    /// is UTF-8.
    #[must_use]
    pub fn encoding(self, label: impl Into<String>) -> Self {
        Self { encoding: Some(label.into()), ..self }
    }

    /// Reads the file at `path`, whose content tells its format.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Contents> {
        let name = path.as_ref().to_string_lossy();
        self.read(File::open(&path).map_err(|cause| Error::io(&name, cause))?, &name)
    }

    /// Reads a stream, whose content tells its format.
    pub fn read(&self, input: impl Read, name: &str) -> Result<Contents> {
        let stream = Stream::new(input, name)?;
        if npy::recognises(stream.head()) {
            return npy::read(stream).map(Contents::Array);
        }
        if idx::recognises(stream.head()) {
            return idx::read(stream).map(Contents::Array);
        }
        let text = stream.into_text(self.encoding.as_deref())?;
        if self.delimiter.is_none() && libsvm::recognises(&text) {
            return Libsvm::parse(&text, name).map(Contents::Libsvm);
        }
        Table::parse(&text, name, self).map(Contents::Table)
    }

    /// Reads a table whose cells are parted by commas, semicolons, tabs, bars or blanks.
    pub fn table(&self, input: impl Read, name: &str) -> Result<Table> {
        Table::parse(&Stream::new(input, name)?.into_text(self.encoding.as_deref())?, name, self)
    }

    /// Reads plain text, whose lines then end in `\n`.
    pub fn text(&self, input: impl Read, name: &str) -> Result<String> {
        Stream::new(input, name)?.into_text(self.encoding.as_deref())
    }

    /// Reads LIBSVM's format.
    pub fn libsvm(&self, input: impl Read, name: &str) -> Result<Libsvm> {
        Libsvm::parse(&Stream::new(input, name)?.into_text(self.encoding.as_deref())?, name)
    }

    /// Reads IDX, the format of MNIST.
    pub fn idx(&self, input: impl Read, name: &str) -> Result<Array> {
        idx::read(Stream::new(input, name)?)
    }

    /// Reads NumPy's `.npy`, in either byte order and either memory order.
    pub fn npy(&self, input: impl Read, name: &str) -> Result<Array> {
        npy::read(Stream::new(input, name)?)
    }
}
