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
use cells::{Format, Held};
use grid::{Grid, address};

/// A sheet of no more lines, each a single cell of text, is a cover or a note.
const MOST_REMARKS: usize = 20;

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
                "took the sheet {}, the only visible one with a table",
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

/// The first sheet is as often a summary as it is the data, so none is guessed.
fn only_one_with_data<'a>(book: &mut Book<'_>, sheets: &'a [Sheet], file: &str) -> Result<&'a str> {
    let (mut tables, mut remarks) = (Vec::new(), Vec::new());
    for sheet in sheets.iter().filter(|sheet| sheet.visible == SheetVisible::Visible) {
        let (mut rows, mut is_table) = (Vec::new(), false);
        book.each_cell(&sheet.name, &mut |(row, _), cell, format| {
            let mut text = String::new();
            let held = cells::spell(cell, format, &mut text);
            if !text.is_empty() {
                is_table = held != Held::Text || rows.contains(&row) || rows.len() == MOST_REMARKS;
                rows.push(row);
            }
            Ok(!is_table)
        })?;
        if !rows.is_empty() {
            if is_table { &mut tables } else { &mut remarks }.push(&*sheet.name);
        }
    }
    let filled = if tables.is_empty() { remarks } else { tables };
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
