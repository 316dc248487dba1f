//! The filled cells of a sheet, which become the records of a table.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;

use calamine::DataRef;

use super::archive::too_large;
use super::cells::{Format, Held, spell};
use crate::cells::{Decimal, Finding, is_amount};
use crate::read::limits::{FREE_SHEET_CELLS, MOST_CELLS_A_FILLED_ONE, MOST_SHEET_CELLS};
use crate::read::notes::Notes;
use crate::read::table::Records;
use crate::read::{Reader, Table};
use crate::{Error, Result};

/// A row and a column, from 0.
pub(super) type Position = (u32, u32);

pub(super) struct Grid<'a> {
    file: &'a str,
    text: String,
    cells: Vec<Filled>,
    /// How long the text may get. One long shared string can fill any number of cells.
    allowance: u64,
}

struct Filled {
    position: Position,
    text: Range<u32>,
    held: Held,
}

impl<'a> Grid<'a> {
    pub(super) fn new(file: &'a str, allowance: u64) -> Self {
        Self { file, text: String::new(), cells: Vec::new(), allowance }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    /// It takes the place of whatever was put at `position` before.
    pub(super) fn put(
        &mut self,
        position: Position,
        cell: &DataRef<'_>,
        format: Format,
    ) -> Result<()> {
        let start = self.text.len();
        let held = spell(cell, format, &mut self.text);
        if self.text.len() as u64 > self.allowance {
            return Err(too_large(self.file));
        }
        if self.text.len() > start {
            self.cells.push(Filled { position, text: start as u32..self.text.len() as u32, held });
        }
        match self.cells.len() as u64 > MOST_SHEET_CELLS {
            true => Err(self.too_many_cells()),
            false => Ok(()),
        }
    }

    /// Each row of the sheet is read as the line of that number in a CSV file would be.
    pub(super) fn into_table(mut self, options: &Reader, notes: &mut Notes) -> Result<Table> {
        self.cells.sort_by_key(|cell| cell.position);
        let width = self.cells.iter().map(|cell| cell.position.1 as usize + 1).max().unwrap_or(0);
        self.require_modest_reach(width)?;
        let decimal = self.decimal(width, options)?;
        let with_times = self.cells.iter().filter(|cell| cell.held == Held::Moment);
        let with_times = BTreeSet::from_iter(with_times.map(|cell| cell.position.1));
        let records = self.records(width, |cell, text| match cell.held {
            Held::Number if decimal == Decimal::Comma => text.replace('.', ",").into(),
            Held::Day if with_times.contains(&cell.position.1) => format!("{text} 00:00:00").into(),
            _ => text.into(),
        });
        let file = self.file;
        drop(self);
        Table::of_sheet(records, file, &options.clone().decimal(decimal), notes)
    }

    /// Only the numbers that are stored as text have a decimal mark to show.
    fn decimal(&self, width: usize, options: &Reader) -> Result<Decimal> {
        let is_marked = |cell: &Filled| {
            let text = self.text_of(cell);
            cell.held == Held::Text && text.contains(['.', ',']) && is_amount(text)
        };
        let mut finding = options.decimal.map_or(Finding::Open, Finding::Shown);
        if options.decimal.is_none() && self.cells.iter().any(is_marked) {
            let texts = self.records(width, |cell, text| {
                if cell.held == Held::Text { text } else { "" }.into()
            });
            finding = finding.after_texts(&texts, options, self.file)?;
        }
        Ok(finding.mark().unwrap_or(Decimal::Point))
    }

    fn records(
        &self,
        width: usize,
        text: impl for<'t> Fn(&Filled, &'t str) -> Cow<'t, str>,
    ) -> Records {
        let (mut records, mut cells, mut next_line) =
            (Records::default(), vec![Cow::from(""); width], None);
        for row in self.cells.chunk_by(|a, b| a.position.0 == b.position.0) {
            let line = row[0].position.0 as usize + 1;
            records.push_empty_lines(next_line.replace(line + 1).unwrap_or(line)..line);
            cells.fill("".into());
            row.iter().for_each(|it| cells[it.position.1 as usize] = text(it, self.text_of(it)));
            records.push(line, cells.iter().map(|cell| &**cell));
        }
        records
    }

    fn text_of(&self, cell: &Filled) -> &str {
        &self.text[cell.text.start as usize..cell.text.end as usize]
    }

    fn require_modest_reach(&self, width: usize) -> Result<()> {
        let rightmost = self.cells.iter().max_by_key(|cell| cell.position.1);
        let Some((lowest, rightmost)) = self.cells.last().zip(rightmost) else { return Ok(()) };
        let (reach, filled) =
            ((u64::from(lowest.position.0) + 1) * width as u64, self.cells.len() as u64);
        if reach > FREE_SHEET_CELLS.max(filled * MOST_CELLS_A_FILLED_ONE) {
            let ends = BTreeSet::from([lowest, rightmost].map(|cell| address(cell.position)));
            let reason = format!(
                "the sheet reaches as far as {}, and under 1 in {MOST_CELLS_A_FILLED_ONE} of those \
                 {reach} cells are filled; clear the stray cell",
                Vec::from_iter(ends).join(" and ")
            );
            return Err(Error::in_file(self.file, reason));
        }
        if reach > MOST_SHEET_CELLS { Err(self.too_many_cells()) } else { Ok(()) }
    }

    fn too_many_cells(&self) -> Error {
        let reason =
            format!("the sheet has over {MOST_SHEET_CELLS} cells; save it as CSV or Parquet");
        Error::in_file(self.file, reason)
    }
}

/// Such as `AB12`.
pub(super) fn address((row, column): Position) -> String {
    let places = std::iter::successors(Some(column), |place| (place / 26).checked_sub(1));
    let letters = Vec::from_iter(places.map(|place| char::from(b'A' + (place % 26) as u8)));
    format!("{}{}", String::from_iter(letters.iter().rev()), u64::from(row) + 1)
}
