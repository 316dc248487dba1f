//! How a table is written: worked out from its first part, and then applied to the others.

use std::ops::RangeInclusive;

use super::Table;
use super::arff::{self, Attribute};
use super::body::Body;
use super::decimal::Precedent;
use super::layout;
use super::records::Records;
use crate::cells::{Decimal, Finding, Gaps};
use crate::read::lines::Passage;
use crate::read::notes::{Notes, Skipped};
use crate::read::{Reader, no_row};
use crate::{Error, Header, Result};

pub(in crate::read) struct Dialect {
    pub(super) syntax: Syntax,
    /// The first part, without its rows.
    pub(super) columns: Table,
}

pub(super) enum Syntax {
    Delimited {
        delimiter: u8,
        precedent: Precedent,
        body: Body,
        /// How many cells a row may have.
        widths: RangeInclusive<usize>,
    },
    Arff(Vec<Attribute>),
}

impl Table {
    /// The table in `passage`, if that has a row. What could not be used yet stays in `passage`.
    pub(in crate::read) fn parse(
        passage: &mut Passage,
        dialect: &mut Option<Dialect>,
        file: &str,
        options: &Reader,
        notes: &mut Notes,
    ) -> Result<Option<Self>> {
        let (dialect, records) = match dialect {
            Some(dialect) => {
                let records = dialect.later_part(passage, file, notes)?;
                (dialect, records)
            }
            None => {
                let first = match arff::recognises(&passage.text) {
                    true => Dialect::of_arff(passage, file, options, notes)?,
                    false => layout::first_part(passage, file, options, notes)?,
                };
                let Some((mut found, records)) = first else { return Ok(None) };
                found.declare(options)?;
                (dialect.insert(found), records)
            }
        };
        Ok((records.len() > 0).then(|| dialect.table(records, notes)))
    }

    /// The table on a sheet, of which `records` are all the rows.
    #[cfg(feature = "excel")]
    pub(in crate::read) fn of_sheet(
        records: Records,
        file: &str,
        options: &Reader,
        notes: &mut Notes,
    ) -> Result<Self> {
        let (mut dialect, records) =
            layout::arrange(records, "", b',', true, file, options, notes)?;
        dialect.declare(options)?;
        // A model must not take a later CSV file for written as this one was.
        std::sync::Arc::make_mut(&mut dialect.columns.writing).delimiter = None;
        Ok(dialect.table(records, notes))
    }
}

impl Dialect {
    fn declare(&mut self, options: &Reader) -> Result<()> {
        for name in &options.categorical {
            self.columns.set_categorical(self.columns.position(name)?);
        }
        Ok(())
    }

    fn table(&self, records: Records, notes: &Notes) -> Table {
        Table {
            records,
            notes: notes.sentences(self.columns.file()),
            n_empty_at_end: notes.lines_of(Skipped::EmptyEnd),
            ..self.columns.clone()
        }
    }

    fn of_arff(
        passage: &mut Passage,
        file: &str,
        options: &Reader,
        notes: &mut Notes,
    ) -> Result<Option<(Self, Records)>> {
        let found = arff::header(&passage.text, file)?;
        let Some((attributes, start)) = found.filter(|it| arff::has_row(&passage.text, it.1))
        else {
            return if passage.is_last { Err(no_row(file)) } else { Ok(None) };
        };
        let records = arff::records(passage, start, &attributes, file, notes)?;
        let header: Vec<_> = attributes.iter().map(|it| it.name.clone()).collect();
        // The format has its own mark for a gap, so `NA` may be a level.
        let gaps = Gaps::new(Some(options.missing_words().unwrap_or_default()));
        let mut columns =
            Table::new(file, true, b',', gaps, Finding::Shown(Decimal::Point), options);
        let names = layout::names(&header).map_err(|reason| Error::on_line(file, start, reason))?;
        columns.header = Header::new(file, names, true);
        // The words of a string or a date attribute may yet be found to be free text or times.
        let are_words = |at| columns.notation().are_words(records.iter().map(|it| it.cell(at)));
        let is_declared = |&at: &usize| {
            attributes[at].is_categorical && (attributes[at].levels.is_some() || !are_words(at))
        };
        columns.header.declared = (0..header.len()).filter(is_declared).collect();
        passage.consume(passage.text.len());
        Ok(Some((Self { syntax: Syntax::Arff(attributes), columns }, records)))
    }

    fn later_part(
        &mut self,
        passage: &mut Passage,
        file: &str,
        notes: &mut Notes,
    ) -> Result<Records> {
        let columns = &mut self.columns;
        let (records, used) = match &mut self.syntax {
            Syntax::Arff(attributes) => {
                (arff::records(passage, 0, attributes, file, notes)?, passage.text.len())
            }
            Syntax::Delimited { delimiter, precedent, body, widths } => {
                let (mut records, used) = Records::split(passage, *delimiter);
                records.require_whole(file)?;
                columns.finding = columns.finding.after(&records, *delimiter, precedent, file)?;
                body.sift(&mut records, columns, passage.is_last, notes);
                layout::require_width(&records, widths, columns.has_header(), file)?;
                (records, used)
            }
        };
        passage.consume(used);
        Ok(records)
    }
}
