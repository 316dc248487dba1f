//! Reads a file of new rows as a model's training file was written.

use std::path::Path;

use learnable_core::Result;
use learnable_data::Frame;
use learnable_data::read::{Contents, Reader};

use super::matching::{self, Aside};
use crate::{Inputs, Model};

impl Inputs {
    /// `reader`, which now settles by the training file whatever a new one leaves open.
    pub fn reader(&self, reader: Reader) -> Reader {
        match (self, self.schema()) {
            (Self::Table(layout), Some(schema)) => reader.like(&schema, layout.writing()),
            _ => reader,
        }
    }

    /// The frame of what that [`reader`](Self::reader) gave, which may be one part of a large file.
    /// It has just the columns that the model reads, and `with_targets` those too, if they are there.
    ///
    /// # Errors
    /// If a column is absent, or cannot be read as in training.
    pub fn frame(&self, contents: Contents, aside: &Aside, with_targets: bool) -> Result<Frame> {
        let Contents::Table(table) = contents else {
            let frame = Frame::try_from(contents)?;
            return aside.require_none(frame.source()).map(|()| frame);
        };
        let found = matching::find(table.header(), self, aside, true)?;
        let target = found.target.filter(|_| with_targets);
        Ok(table.frame_as(&found.features, self.schema().as_ref(), target)?)
    }
}

impl Model {
    /// Reads the file at `path` as the training file was written: with its header or none, its
    /// decimal mark, its words for a gap and its kinds of columns. This is how the command reads.
    ///
    /// # Errors
    /// As [`Frame::read`] and [`Inputs::frame`].
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Frame> {
        self.read_with(path, &Reader::new())
    }

    /// As [`read`](Self::read), but the options of `reader` come first.
    pub fn read_with(&self, path: impl AsRef<Path>, reader: &Reader) -> Result<Frame> {
        self.inputs().reader(reader.clone()).with_parts(path, |parts| {
            Ok(self
                .inputs()
                .frame(parts.rest()?, &Aside::default(), true)?
                .with_notes(parts.notes()))
        })
    }
}
