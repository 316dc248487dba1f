//! From a file to a [`Frame`].

use std::path::Path;

use learnable_core::Schema;

use super::{Array, Contents, Libsvm, Parts, Reader, no_row};
use crate::frame::{Listed, Origin};
use crate::{Error, Frame, Header, Result};

/// The columns of a table that are to be read, by index. The others cost no time or memory.
#[derive(Clone, Debug, Default)]
pub struct Wanted {
    /// Those that will be the features, in that order. They are kept as learners take them, so that
    /// a fit does not copy them.
    pub features: Vec<usize>,
    /// Any others, such as the target.
    pub others: Vec<usize>,
    /// Further ones that are only searched for identifiers and dates. Each stays unread if it turns
    /// out to hold fractions or long texts, and nothing in its cells is an error.
    pub searched: Vec<usize>,
    /// Those that are categorical, even if their cells look like numbers.
    pub categorical: Vec<usize>,
    /// Those that are also [kept](Frame::kept) as they were written.
    pub kept: Vec<usize>,
}

/// The columns of a table of new rows that a model needs, by index.
#[derive(Clone, Debug, Default)]
pub struct Needed {
    /// In the order of the model's schema.
    pub features: Vec<usize>,
    /// The one that gives the frame's own [targets](Frame::targets).
    pub target: Option<usize>,
    /// Those that are [kept](Frame::kept) as they were written.
    pub kept: Vec<usize>,
}

/// How much of a file is taken at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// The next few megabytes.
    Part,
    /// All the rows that are left.
    Rest,
}

impl Wanted {
    /// Whether texts of these lengths are too long for a [searched](Self::searched) column.
    pub(super) fn are_long(lengths: impl Iterator<Item = usize>) -> bool {
        const MOST_BYTES: usize = 100;
        let (count, bytes) = lengths.fold((0, 0), |(count, bytes), it| (count + 1, bytes + it));
        bytes > MOST_BYTES * count
    }

    /// Whether these `cells` are measurements, and so of no use in a searched column.
    pub(super) fn have_fraction(cells: &[f64]) -> bool {
        cells.iter().any(|cell| cell.fract().abs() > 0.0)
    }

    pub(super) fn all(header: &Header) -> Self {
        Self { others: (0..header.names().len()).collect(), ..Self::default() }
    }
}

impl Frame {
    /// Reads the file at `path`, whose content tells its format and how it is written. It may also
    /// be a folder of Parquet files.
    ///
    /// # Errors
    /// If the file cannot be read, is malformed, or can be read in two ways. The message names the
    /// path, and the option of a [`Reader`] that settles the doubt.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Self::read_with(path, &Reader::new())
    }

    /// As [`read`](Self::read), with the options of `reader`.
    pub fn read_with(path: impl AsRef<Path>, reader: &Reader) -> Result<Self> {
        reader.with_parts(path, |parts| parts.frame())
    }
}

impl Parts<'_> {
    /// All the rows that are left, with every column.
    ///
    /// # Errors
    /// Also if no row is left.
    pub fn frame(&mut self) -> Result<Frame> {
        self.frame_of(|header| Ok(Wanted::all(header)))
    }

    /// All the rows that are left. Of a table, only the columns that `choose` wants are read, in
    /// little more memory than their values take.
    ///
    /// # Errors
    /// Also if no row is left, `choose` fails, or a feature is refused as by [`Frame::features`].
    pub fn frame_of(
        &mut self,
        choose: impl FnOnce(&Header) -> learnable_core::Result<Wanted>,
    ) -> Result<Frame> {
        #[cfg(feature = "arrow")]
        if let Some(mut typed) = self.take_typed() {
            let frame = typed.frame(&choose(&typed.header)?, Extent::Rest)?;
            return Ok(frame.ok_or_else(|| no_row(self.name))?.with_notes(self.notes()));
        }
        let first = if self.are_tables() { self.next() } else { Some(self.rest()) };
        let mut frame = match first.ok_or_else(|| no_row(self.name))?? {
            Contents::Table(mut first) => {
                let wanted = choose(first.header())?;
                wanted.categorical.iter().for_each(|&column| first.set_categorical(column));
                self.shorten();
                first.gather_frame(&mut *self, &wanted)?
            }
            other => other.try_into()?,
        };
        std::sync::Arc::make_mut(&mut frame.origin).total_words = self.notes.total_words.clone();
        Ok(frame.with_notes(self.notes()))
    }

    /// The next rows, if any are left. Of a table, the frame has just the columns that `choose`
    /// needs, under the names of a model's `schema`, or as an array if the model has none. `choose`
    /// is not asked about a file that is no table.
    ///
    /// # Errors
    /// Also if `choose` fails, or a column cannot be read as in training.
    pub fn frame_as(
        &mut self,
        schema: Option<&Schema>,
        extent: Extent,
        choose: impl FnOnce(&Header) -> learnable_core::Result<Needed>,
    ) -> Result<Option<Frame>> {
        #[cfg(feature = "arrow")]
        if let Some(mut typed) = self.take_typed() {
            let part = typed.frame_as(&choose(&typed.header)?, schema, extent)?;
            return Ok(self.resume(typed, part));
        }
        match self.advance(extent == Extent::Rest)? {
            Some(Contents::Table(table)) => {
                table.frame_as(&choose(table.header())?, schema).map(Some)
            }
            other => other.map(Frame::try_from).transpose(),
        }
    }
}

/// An array's values are not copied.
impl TryFrom<Contents> for Frame {
    type Error = Error;

    fn try_from(contents: Contents) -> Result<Self> {
        match contents {
            Contents::Table(table) => table.gather_frame([], &Wanted::all(table.header())),
            Contents::Frame(frame) => Ok(*frame),
            Contents::Array(array) => {
                let origin = Origin::typed(array.source());
                Ok(Self::of_matrix(array.into_features()?, origin))
            }
            Contents::Libsvm(file) => {
                let indexed = file.indexed()?;
                let frame = Self::of_matrix(indexed.rows.clone(), Origin::typed(&indexed.source));
                Ok(Self { indexed: Some(indexed), targets: Some(file.into_targets()), ..frame })
            }
        }
    }
}

impl Listed for Array {
    fn count(&self) -> usize {
        self.n_rows()
    }

    fn as_labels(&self) -> Result<Vec<Option<String>>> {
        self.known_labels()
    }

    fn as_numbers(&self) -> Result<Vec<Option<f64>>> {
        self.known_numbers()
    }
}

impl Listed for Libsvm {
    fn count(&self) -> usize {
        self.n_rows()
    }

    fn as_labels(&self) -> Result<Vec<Option<String>>> {
        Ok(self.labels()?.into_iter().map(Some).collect())
    }

    fn as_numbers(&self) -> Result<Vec<Option<f64>>> {
        Ok(self.numbers()?.into_iter().map(Some).collect())
    }
}
