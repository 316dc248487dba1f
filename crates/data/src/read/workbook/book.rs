//! The kinds of workbook, each as cells at positions.

use std::io::Cursor;

use calamine::{Data, DataRef, Ods, Range, Reader, Sheet, Xls, XlsOptions, Xlsb, Xlsx, XlsxError};

use super::archive::{self, Formulas, Zipped};
use super::cells::Format;
use super::grid::Position;
use crate::read::damage::decoding;
use crate::read::limits::MOST_SHEET_CELLS;
use crate::{Error, Result};

type Bytes<'a> = Cursor<&'a [u8]>;

/// Takes a cell, and says whether it wants more.
pub(super) type Visit<'a> = &'a mut dyn FnMut(Position, &DataRef<'_>, Format) -> Result<bool>;

pub(super) struct Book<'a> {
    file: &'a str,
    kind: Kind<'a>,
}

enum Kind<'a> {
    Xlsx(Xlsx<Bytes<'a>>, Formulas),
    Xlsb(Xlsb<Bytes<'a>>),
    Xls(Xls<Bytes<'a>>),
    Ods(Ods<Bytes<'a>>),
}

impl<'a> Book<'a> {
    pub(super) fn open(bytes: &'a [u8], file: &'a str) -> Result<Self> {
        let cursor = Cursor::new(bytes);
        let kind =
            match bytes.starts_with(b"PK").then(|| archive::inspect(bytes, file)).transpose()? {
                Some(Zipped::Xlsx(formulas)) => {
                    Kind::Xlsx(decoding(file, || Xlsx::new(cursor))?, formulas)
                }
                Some(Zipped::Xlsb) => Kind::Xlsb(decoding(file, || Xlsb::new(cursor))?),
                Some(Zipped::Ods) => Kind::Ods(decoding(file, || Ods::new(cursor))?),
                None if is_locked(bytes, file) => {
                    return Err(Error::in_file(
                        file,
                        "the workbook has a password; save it without one",
                    ));
                }
                None => {
                    let mut options = XlsOptions::default();
                    options.max_cells = MOST_SHEET_CELLS as usize;
                    Kind::Xls(decoding(file, || Xls::new_with_options(cursor, options))?)
                }
            };
        Ok(Self { file, kind })
    }

    pub(super) fn sheets(&self) -> Vec<Sheet> {
        match &self.kind {
            Kind::Xlsx(book, _) => book.sheets_metadata().to_vec(),
            Kind::Xlsb(book) => book.sheets_metadata().to_vec(),
            Kind::Xls(book) => book.sheets_metadata().to_vec(),
            Kind::Ods(book) => book.sheets_metadata().to_vec(),
        }
    }

    pub(super) fn each_cell(&mut self, sheet: &str, visit: Visit<'_>) -> Result<()> {
        let file = self.file;
        match &mut self.kind {
            Kind::Xlsx(book, _) => {
                let mut cells = decoding(file, || book.worksheet_cells_reader(sheet))?;
                let formats = Vec::from_iter(cells.styles().iter().map(Format::of));
                while let Some((cell, style)) = decoding(file, || cells.next_cell_with_style_id())?
                {
                    let format = formats.get(style).copied().unwrap_or_default();
                    if !visit(cell.get_position(), cell.get_value(), format)? {
                        break;
                    }
                }
                Ok(())
            }
            Kind::Xlsb(book) => {
                let mut cells = decoding(file, || book.worksheet_cells_reader(sheet))?;
                while let Some(cell) = decoding(file, || cells.next_cell())? {
                    if !visit(cell.get_position(), cell.get_value(), Format::Plain)? {
                        break;
                    }
                }
                Ok(())
            }
            Kind::Xls(book) => each_in(decoding(file, || book.worksheet_range(sheet))?, visit),
            Kind::Ods(book) => each_in(decoding(file, || book.worksheet_range(sheet))?, visit),
        }
    }

    /// The formulas that have no result, as in a file that no spreadsheet program has saved. In its
    /// place openpyxl writes nothing, and XlsxWriter 0.
    pub(super) fn uncalculated(&mut self, sheet: &str) -> Result<Vec<(Position, String)>> {
        let Kind::Xlsx(book, Formulas { are_there: true, are_pending }) = &mut self.kind else {
            return Ok(Vec::new());
        };
        decoding(self.file, || {
            let mut cells = book.worksheet_cells_reader(sheet)?;
            let (mut empty, mut zeros) = (Vec::new(), are_pending.then(Vec::new));
            while let Some(cell) = cells.next_cell_with_formula()? {
                let Some(formula) = cell.formula.map(|it| (cell.pos, format!("={it}"))) else {
                    continue;
                };
                match (cell.value, &mut zeros) {
                    (DataRef::Empty, _) => empty.push(formula),
                    (DataRef::Float(0.0), Some(zeros)) => zeros.push(formula),
                    _ => zeros = None,
                }
            }
            empty.extend(zeros.into_iter().flatten());
            Ok::<_, XlsxError>(empty)
        })
    }
}

/// An `.xlsx` file with a password lies in the container of an `.xls` file.
fn is_locked(bytes: &[u8], file: &str) -> bool {
    let open =
        || Ok::<_, XlsxError>(matches!(Xlsx::new(Cursor::new(bytes)), Err(XlsxError::Password)));
    decoding(file, open).unwrap_or(false)
}

fn each_in(range: Range<Data>, visit: Visit<'_>) -> Result<()> {
    let (top, left) = range.start().unwrap_or_default();
    for (row, column, cell) in range.used_cells() {
        let cell = match cell {
            &Data::Int(whole) => DataRef::Int(whole),
            &Data::Float(real) => DataRef::Float(real),
            &Data::Bool(truth) => DataRef::Bool(truth),
            &Data::DateTime(serial) => DataRef::DateTime(serial),
            Data::String(text) => DataRef::SharedString(text),
            Data::DateTimeIso(text) => DataRef::DateTimeIso(text.clone()),
            Data::DurationIso(text) => DataRef::DurationIso(text.clone()),
            Data::Error(error) => DataRef::Error(error.clone()),
            Data::Empty => DataRef::Empty,
        };
        if !visit((top + row as u32, left + column as u32), &cell, Format::Plain)? {
            break;
        }
    }
    Ok(())
}
