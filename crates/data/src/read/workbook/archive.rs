//! Looks through a workbook's zip archive before any of it is believed.

use std::io::{self, Cursor, Read, Write};

use zip::ZipArchive;

use crate::read::damage::{damaged, decoding};
use crate::read::limits::{FREE_EXPANSION, LARGEST_WORKBOOK, MOST_WORKBOOK_EXPANSION};
use crate::{Error, Result};

/// The kinds of workbook that are zip archives.
#[derive(Clone, Copy)]
pub(super) enum Zipped {
    Xlsx(Formulas),
    Xlsb,
    Ods,
}

/// What the XML of a workbook says of its formulas.
#[derive(Clone, Copy, Default)]
pub(super) struct Formulas {
    pub(super) are_there: bool,
    /// Whether the program that wrote it left their calculation to the one that opens it.
    pub(super) are_pending: bool,
}

/// The bytes that a workbook of `size` bytes may unpack to.
pub(super) fn allowance(size: usize) -> u64 {
    (size as u64).saturating_mul(MOST_WORKBOOK_EXPANSION).clamp(FREE_EXPANSION, LARGEST_WORKBOOK)
}

pub(super) fn too_large(file: &str) -> Error {
    let reason = format!(
        "the workbook unpacks to over {MOST_WORKBOOK_EXPANSION} times its size, or over {} GiB; save \
         the sheet as CSV",
        LARGEST_WORKBOOK >> 30
    );
    Error::in_file(file, reason)
}

/// Unpacks every member once, since the decoder neither limits their size nor reads on to their
/// checksums.
pub(super) fn inspect(bytes: &[u8], file: &str) -> Result<Zipped> {
    let mut archive = decoding(file, || ZipArchive::new(Cursor::new(bytes)))?;
    let has = |member: &str| archive.index_for_name(member).is_some();
    let kind = if has("xl/workbook.bin") {
        Some(Zipped::Xlsb)
    } else if has("content.xml") {
        Some(Zipped::Ods)
    } else if has("[Content_Types].xml")
        && !has("word/document.xml")
        && !has("ppt/presentation.xml")
    {
        None
    } else {
        let reason = "this is a zip archive, such as .npz, and no workbook; unpack it first";
        return Err(Error::in_file(file, reason));
    };
    let mut claimed = 0u64;
    for member in 0..archive.len() {
        claimed = claimed
            .saturating_add(decoding(file, || archive.by_index_raw(member).map(|it| it.size()))?);
    }
    if claimed > allowance(bytes.len()) {
        return Err(too_large(file));
    }
    let mut search = Search::default();
    for member in 0..archive.len() {
        let is_as_claimed = decoding(file, || {
            let member = archive.by_index(member)?;
            let size = member.size();
            io::copy(&mut member.take(size + 1), &mut search).map(|found| found == size)
        })?;
        if !is_as_claimed {
            return Err(damaged(file, "a member has another size than it claims"));
        }
    }
    Ok(kind.unwrap_or(Zipped::Xlsx(search.found)))
}

/// Takes XML, and notes what it says of formulas.
#[derive(Default)]
struct Search {
    found: Formulas,
    /// The end of what came before, since a tag may lie across two writes.
    text: Vec<u8>,
}

impl Write for Search {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        const PENDING: &str = "fullCalcOnLoad=\"1\"";
        self.text.drain(..self.text.len().saturating_sub(PENDING.len()));
        self.text.extend_from_slice(bytes);
        let text = String::from_utf8_lossy(&self.text);
        self.found.are_there |= text.contains("</f>");
        self.found.are_pending |= text.contains(PENDING);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
