//! Reads a file of new rows as a model's training file was written.

use std::path::Path;

use learnable_core::{Error, Result};
use learnable_data::read::{Extent, Needed, Parts, Reader};
use learnable_data::{Frame, Header};

use super::matching::{self, Aside, Found};
use crate::{Inputs, Model};

impl Inputs {
    /// `reader`, which now settles by the training file whatever a new one leaves open.
    pub fn reader(&self, reader: Reader) -> Reader {
        match (self, self.schema()) {
            (Self::Table(layout), Some(schema)) => reader.like(&schema, layout.writing()),
            _ => reader,
        }
    }

    /// All the rows of a file that such a [`reader`](Self::reader) has opened. The frame has just
    /// the columns that the model reads, the targets if they are there, and those that `aside` keeps.
    ///
    /// # Errors
    /// If there is no row, or a column is absent or cannot be read as in training.
    pub fn frame(&self, parts: &mut Parts<'_>, aside: &Aside) -> Result<Frame> {
        self.frame_with_group(parts, aside, None)
    }

    /// As [`frame`](Self::frame), and also keeps the column `group`, if the file has it.
    pub fn frame_with_group(
        &self,
        parts: &mut Parts<'_>,
        aside: &Aside,
        group: Option<&str>,
    ) -> Result<Frame> {
        let frame = self.take(parts, aside, group, Extent::Rest)?;
        frame.ok_or_else(|| Error::data(format!("{}: there is no row of data", parts.name())))
    }

    /// As [`frame`](Self::frame), but only the next few megabytes of the file, without targets.
    pub fn next_part(&self, parts: &mut Parts<'_>, aside: &Aside) -> Result<Option<Frame>> {
        self.take(parts, aside, None, Extent::Part)
    }

    fn take(
        &self,
        parts: &mut Parts<'_>,
        aside: &Aside,
        group: Option<&str>,
        extent: Extent,
    ) -> Result<Option<Frame>> {
        let mut is_table = false;
        let frame = parts.frame_as(self.schema().as_ref(), extent, |header| {
            is_table = true;
            let Found { features, target } = self.find_beside_kept(header, aside)?;
            let target = target.filter(|_| extent == Extent::Rest);
            let mut kept = aside.kept(header)?;
            kept.extend(group.and_then(|name| header.named(name)).filter(|it| !kept.contains(it)));
            Ok(Needed { features, target, kept })
        })?;
        if frame.is_some() && !is_table {
            aside.require_none(parts.name())?;
        }
        Ok(frame)
    }

    /// Where columns are matched by position, a kept one may be one of the model's or a further one.
    fn find_beside_kept(&self, header: &Header, aside: &Aside) -> Result<Found> {
        let with = matching::find(header, self, aside, true);
        if aside.keep.is_empty() {
            return with;
        }
        let dropped = Aside { drop: [&aside.drop[..], &aside.keep].concat(), ..aside.clone() };
        match (with, matching::find(header, self, &dropped, true)) {
            (Ok(with), Ok(without)) if with.features != without.features => {
                Err(Error::data(format!(
                    "{}: the columns can be matched only by position, and a kept one may or may not be \
                 a feature; name the column that is none in the option `drop` or `target`",
                    header.source()
                )))
            }
            (Err(_), Ok(without)) => Ok(without),
            (with, _) => with,
        }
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

    /// As [`Inputs::frame`]. It also keeps the column that the certificate was grouped by, if the file
    /// has that.
    pub fn frame(&self, parts: &mut Parts<'_>, aside: &Aside) -> Result<Frame> {
        self.inputs().frame_with_group(parts, aside, self.certificate().and_then(|it| it.group()))
    }

    /// As [`read`](Self::read), but the options of `reader` come first.
    pub fn read_with(&self, path: impl AsRef<Path>, reader: &Reader) -> Result<Frame> {
        self.inputs().reader(reader.clone()).with_parts(path, |parts| {
            Ok(self.frame(parts, &Aside::default())?.with_notes(parts.notes()))
        })
    }
}
