//! Reads a file a part at a time, so that memory need not grow with it.

use std::fmt;
use std::fs::File;
use std::path::Path;

use super::array::{Array, Layout};
use super::limits::LONGEST_LINE;
use super::lines::{Lines, Passage, too_long};
use super::notes::Notes;
use super::stream::{Container, Stream};
use super::table::Dialect;
use super::{Contents, Libsvm, Reader, Table, idx, libsvm, no_row, npy};
#[cfg(feature = "arrow")]
use super::{
    Extent, Wanted,
    typed::{Store, Typed},
};
#[cfg(feature = "arrow")]
use crate::Frame;
use crate::{Error, Result};

/// A file's rows in consecutive parts of a few megabytes, all of one kind and with the same columns.
///
/// How a table is written is worked out from its first part. An array in column order is one part,
/// and so is a workbook.
///
/// ```
/// use learnable_data::read::{Contents, Reader};
///
/// let text = "x,y\n".to_owned() + &"1,2\n".repeat(1000);
/// let mut rows = 0;
/// for part in Reader::new().part_size(500).parts(text.as_bytes(), "ones.csv")? {
///     let Contents::Table(table) = part? else { unreachable!() };
///     rows += table.n_rows();
/// }
/// assert_eq!(rows, 1000);
/// # Ok::<(), learnable_data::Error>(())
/// ```
pub struct Parts<'a> {
    options: Reader,
    pub(super) name: &'a str,
    /// `None` after the last part, or an error.
    state: Option<State<'a>>,
    pub(super) notes: Notes,
}

enum State<'a> {
    /// With the number of rows that were read.
    Array(Stream<'a>, Layout, usize),
    /// With the lines that were read and not yet used.
    Libsvm(Lines<'a>, Passage),
    Table(Lines<'a>, Passage, Box<Option<Dialect>>),
    #[cfg(feature = "excel")]
    Sheet(Box<Table>),
    #[cfg(feature = "arrow")]
    Typed(Box<Typed<'a>>),
}

impl<'a> Parts<'a> {
    pub(super) fn at(options: Reader, path: &Path, name: &'a str) -> Result<Self> {
        #[cfg(feature = "arrow")]
        if path.is_dir() {
            let mut notes = Notes::default();
            let state = Some(State::Typed(Typed::folder(path, name, &options, &mut notes)?.into()));
            return Ok(Self { options, name, state, notes });
        }
        let file = File::open(path).map_err(|cause| Error::io(name, cause))?;
        let again = path.is_file().then(|| file.try_clone().ok()).flatten();
        let stream = Stream::any(file, name)?;
        let again = again.filter(|_| !stream.is_gzipped());
        Self::new(options, stream, again)
    }

    /// `file` has the bytes of `stream`, if those can be read in any order.
    pub(super) fn new(options: Reader, mut stream: Stream<'a>, file: Option<File>) -> Result<Self> {
        let (name, mut notes) = (stream.name(), Notes::default());
        let state = if let Some(container) = stream.container() {
            State::of(container, stream, file, &options, &mut notes)?
        } else if npy::recognises(stream.head()) {
            npy::layout(&mut stream).map(|layout| State::Array(stream, layout, 0))?
        } else if idx::recognises(stream.head()) {
            idx::layout(&mut stream).map(|layout| State::Array(stream, layout, 0))?
        } else {
            let mut lines = Lines::new(stream, options.encoding.as_deref())?;
            let first = lines.next(options.part_size)?;
            match options.delimiter.is_none() && libsvm::recognises(&first.text) {
                true => State::Libsvm(lines, first),
                false => State::Table(lines, first, Box::default()),
            }
        };
        Ok(Self { options, name, state: Some(state), notes })
    }

    /// What messages call the file.
    pub fn name(&self) -> &str {
        self.name
    }

    /// The lines so far that are no rows, and the empty rows, in sentences for the user.
    pub fn notes(&self) -> Vec<String> {
        self.notes.sentences(self.name)
    }

    /// Makes the later parts small enough to stay in the processor's cache while they are parsed.
    pub(super) fn shorten(&mut self) {
        self.options.part_size = self.options.part_size.min(1 << 20);
    }

    pub(super) fn are_tables(&self) -> bool {
        match self.state {
            #[cfg(feature = "excel")]
            Some(State::Sheet(_)) => true,
            _ => matches!(self.state, Some(State::Table(..))),
        }
    }

    /// The typed table that is being read, if it is one. After an error no part is left.
    #[cfg(feature = "arrow")]
    pub(super) fn take_typed(&mut self) -> Option<Box<Typed<'a>>> {
        match self.state.take_if(|state| matches!(state, State::Typed(_))) {
            Some(State::Typed(typed)) => Some(typed),
            _ => None,
        }
    }

    /// Goes on with `typed`, which gave this `part`, unless it had none left.
    #[cfg(feature = "arrow")]
    pub(super) fn resume(&mut self, typed: Box<Typed<'a>>, part: Option<Frame>) -> Option<Frame> {
        self.state = part.is_some().then_some(State::Typed(typed));
        part
    }

    /// All the rows that are left, as one part.
    ///
    /// # Errors
    /// Also if no row is left.
    pub fn rest(&mut self) -> Result<Contents> {
        let rest = self.advance(true)?;
        rest.ok_or_else(|| no_row(self.name))
    }

    pub(super) fn advance(&mut self, to_the_end: bool) -> Result<Option<Contents>> {
        loop {
            let Some(state) = self.state.take() else { return Ok(None) };
            if let Some(part) = self.step(state, to_the_end)? {
                return Ok(Some(part));
            }
        }
    }

    /// Takes one part's worth of the file, which may have no row.
    fn step(&mut self, state: State<'a>, to_the_end: bool) -> Result<Option<Contents>> {
        let size = self.options.part_size;
        match state {
            #[cfg(feature = "excel")]
            State::Sheet(table) => Ok(Some(Contents::Table(*table))),
            #[cfg(feature = "arrow")]
            State::Typed(mut typed) => {
                let extent = if to_the_end { Extent::Rest } else { Extent::Part };
                let part = typed.frame(&Wanted::all(&typed.header), extent)?;
                Ok(self.resume(typed, part).map(|frame| Contents::Frame(frame.into())))
            }
            State::Array(mut stream, layout, done) => {
                let most = if to_the_end { usize::MAX } else { size };
                let (array, is_last) = Array::read_part(&mut stream, &layout, done, most)?;
                self.state =
                    (!is_last).then(|| State::Array(stream, layout, done + array.n_rows()));
                Ok(Some(Contents::Array(array)))
            }
            State::Libsvm(mut lines, passage) => {
                let passage = if to_the_end { lines.finish(passage)? } else { passage };
                let part =
                    Libsvm::parse(&passage, self.name, self.options.first_index, &mut self.notes)?;
                if !passage.is_last {
                    let next = lines.next(size)?;
                    self.state = Some(State::Libsvm(lines, next));
                }
                Ok(part.map(Contents::Libsvm))
            }
            State::Table(mut lines, passage, mut dialect) => {
                let mut passage = if to_the_end { lines.finish(passage)? } else { passage };
                let part = Table::parse(
                    &mut passage,
                    &mut dialect,
                    self.name,
                    &self.options,
                    &mut self.notes,
                )?;
                if !passage.is_last {
                    if passage.text.len() > LONGEST_LINE {
                        return Err(too_long(self.name, passage.first_line));
                    }
                    // What is left is parsed again, so it must not grow by small steps.
                    passage.extend(lines.next(size.max(passage.text.len()))?);
                    self.state = Some(State::Table(lines, passage, dialect));
                }
                Ok(part.map(Contents::Table))
            }
        }
    }
}

#[cfg(feature = "arrow")]
impl Reader {
    /// Starts to read Arrow's `batches` from memory, as it would the file that they make.
    pub fn batches<'a>(
        &self,
        batches: impl arrow_array::RecordBatchReader + 'a,
        name: &'a str,
    ) -> Result<Parts<'a>> {
        let mut notes = Notes::default();
        let typed = Typed::arrow_batches(Box::new(batches), name, self, &mut notes)?;
        Ok(Parts { options: self.clone(), name, state: Some(State::Typed(typed.into())), notes })
    }
}

impl<'a> State<'a> {
    #[cfg_attr(not(all(feature = "arrow", feature = "excel")), allow(unused_variables))]
    fn of(
        container: Container,
        stream: Stream<'a>,
        file: Option<File>,
        options: &Reader,
        notes: &mut Notes,
    ) -> Result<Self> {
        let name = stream.name();
        #[cfg(feature = "arrow")]
        let store = |stream: Stream<'_>| match file {
            Some(file) => Store::of_file(file).map_err(|cause| Error::io(name, cause)),
            None => Ok(Store::Memory(stream.into_bytes()?.into())),
        };
        match container {
            #[cfg(feature = "arrow")]
            Container::Parquet => {
                Ok(Self::Typed(Typed::parquet(store(stream)?, name, options, notes)?.into()))
            }
            #[cfg(feature = "arrow")]
            Container::ArrowFile => {
                Ok(Self::Typed(Typed::arrow_file(store(stream)?, name, options, notes)?.into()))
            }
            #[cfg(feature = "arrow")]
            Container::ArrowStream => {
                Ok(Self::Typed(Typed::arrow_stream(stream, options, notes)?.into()))
            }
            #[cfg(feature = "excel")]
            Container::Workbook => Ok(Self::Sheet(
                super::workbook::table(&stream.into_bytes()?, name, options, notes)?.into(),
            )),
            #[cfg(not(all(feature = "arrow", feature = "excel")))]
            _ => {
                let feature = if container == Container::Workbook { "excel" } else { "arrow" };
                let what = container.called();
                Err(Error::in_file(
                    name,
                    format!("this is {what}, which needs the feature `{feature}`"),
                ))
            }
        }
    }
}

impl fmt::Debug for Parts<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Parts").field("name", &self.name).field("options", &self.options))
            .finish_non_exhaustive()
    }
}

impl Iterator for Parts<'_> {
    type Item = Result<Contents>;

    fn next(&mut self) -> Option<Self::Item> {
        self.advance(false).transpose()
    }
}
