//! Spreadsheets: `.xlsx`, `.xlsm`, `.xlsb`, `.xls` and `.ods`.
//!
//! A sheet's cells are spelled as text and handed to the reader of delimited files, which knows
//! titles, totals and all else that people put around a table.

mod archive;
mod book;
mod cells;
mod grid;

use calamine::{DataRef, Sheet, SheetType, SheetVisible};
use learnable_core::{listed, place_columns, quoted};

use super::notes::Notes;
use super::{Reader, Table, no_row};
use crate::{Error, Result};
use book::Book;
use cells::Format;
use grid::{Grid, address};

/// The table on the sheet that the `options` name, or else on the only one with data.
pub(super) fn table(
    bytes: &[u8],
    file: &str,
    options: &Reader,
    notes: &mut Notes,
) -> Result<Table> {
    let (mut book, allowance) = (Book::open(bytes, file)?, archive::allowance(bytes.len()));
    let mut sheets = book.sheets();
    sheets.retain(|sheet| sheet.typ == SheetType::WorkSheet);
    let sheet = match &options.sheet {
        Some(wanted) => named(&sheets, wanted, file)?,
        None if sheets.len() == 1 => &sheets[0].name,
        None => {
            let sheet = only_one_with_data(&mut book, &sheets, file)?;
            notes.remark(format!(
                "took the sheet {}, the only visible one with data",
                quoted(sheet)
            ));
            sheet
        }
    };
    let mut grid = Grid::new(file, allowance);
    book.each_cell(sheet, &mut |position, cell, format| {
        grid.put(position, cell, format).map(|()| true)
    })?;
    let formulas = book.uncalculated(sheet)?;
    if let Some((first, _)) = formulas.first() {
        notes.remark(format!(
            "took formulas without a result for text, the first in {}; to calculate them, open and \
             save the workbook in a spreadsheet program",
            address(*first)
        ));
    }
    for (position, formula) in formulas {
        grid.put(position, &DataRef::String(formula), Format::Plain)?;
    }
    drop(book);
    if grid.is_empty() {
        return Err(Error::in_file(file, format!("the sheet {} is empty", quoted(sheet))));
    }
    grid.into_table(options, notes)
}

/// A sheet is found as a column is: by its name, in another case, or else by its number from 1.
fn named<'a>(sheets: &'a [Sheet], wanted: &str, file: &str) -> Result<&'a str> {
    let names = Vec::from_iter(sheets.iter().map(|sheet| &*sheet.name));
    let numbered = || wanted.parse::<usize>().ok()?.checked_sub(1);
    let place = place_columns(&[wanted], &names)[0].or_else(numbered);
    place.and_then(|at| names.get(at).copied()).ok_or_else(|| {
        Error::in_file(
            file,
            format!("there is no sheet {}; it has {}", quoted(wanted), listed(&names)),
        )
    })
}

/// The first sheet is as often a cover or a summary as it is the data, so none is guessed.
fn only_one_with_data<'a>(book: &mut Book<'_>, sheets: &'a [Sheet], file: &str) -> Result<&'a str> {
    let mut filled = Vec::new();
    for sheet in sheets.iter().filter(|sheet| sheet.visible == SheetVisible::Visible) {
        let mut text = String::new();
        book.each_cell(&sheet.name, &mut |_, cell, format| {
            cells::spell(cell, format, &mut text);
            Ok(text.is_empty())
        })?;
        filled.extend((!text.is_empty()).then_some(&*sheet.name));
    }
    match filled[..] {
        [] => Err(no_row(file)),
        [only] => Ok(only),
        _ => {
            let reason =
                format!("the sheets {} hold data; name one in the option `sheet`", listed(&filled));
            Err(Error::in_file(file, reason))
        }
    }
}
