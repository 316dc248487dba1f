//! Tells a table's title, header and body apart.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use learnable_core::quoted;

use super::body::{Body, is_comment};
use super::decimal::Precedent;
use super::dialect::{Dialect, Syntax};
use super::header::Clues;
use super::known::Known;
use super::records::{Record, Records};
use super::{Table, delimiter};
use crate::cells::{Finding, Gaps, is_amount};
use crate::read::limits::{LONGEST_LINE, MOST_COLUMNS};
use crate::read::lines::Passage;
use crate::read::notes::{Notes, Skipped};
use crate::read::{Reader, no_row};
use crate::{Error, Result};

/// A file's form is not judged by fewer records, unless it has no more.
const LEAST_RECORDS: usize = 12;

/// `None` asks for more lines.
pub(super) fn first_part(
    passage: &mut Passage,
    file: &str,
    options: &Reader,
    notes: &mut Notes,
) -> Result<Option<(Dialect, Records)>> {
    require_delimited_text(&passage.text, file)?;
    let delimiter = delimiter::choose(&passage.text, file, options)?;
    let (mut records, used) = Records::split(passage, delimiter);
    if let Some(record) = records.iter().find(|record| record.width() > MOST_COLUMNS) {
        let reason = format!("a table has at most {MOST_COLUMNS} columns");
        return Err(Error::on_line(file, record.line, reason));
    }
    if delimiter::declared(&passage.text).is_some() {
        records.retain(|_, record| record.line > 1);
    }
    let rows = records.iter().filter(|record| !record.reads_as_comment()).count();
    if !passage.is_last && rows < LEAST_RECORDS && (rows < 3 || used < LONGEST_LINE / 4) {
        return Ok(None);
    }
    records.require_whole(file)?;
    let found = arrange(records, &passage.text, delimiter, passage.is_last, file, options, notes)?;
    passage.consume(used);
    Ok(Some(found))
}

/// Leaves the rows among a file's first `records`, which were cut from `text`.
pub(super) fn arrange(
    mut records: Records,
    text: &str,
    delimiter: u8,
    is_last: bool,
    file: &str,
    options: &Reader,
    notes: &mut Notes,
) -> Result<(Dialect, Records)> {
    let (usual_width, _) = records.usual_width();
    let (gaps, known) = (options.gaps(), options.known.as_deref());
    let top = Top::take(&mut records, usual_width, &gaps, file, options, notes)?;
    let mut header = match top.header.clone() {
        Some(header) if omits_row_names(&header, &records, text, delimiter) => {
            [vec![String::new()], header].concat()
        }
        header => header.unwrap_or_else(|| vec![String::new(); usual_width]),
    };
    // A single column was cut at nothing, so it cannot have been written otherwise than in training.
    let is_alike = |it: &&Known| usual_width == 1 || it.delimiter() == Some(delimiter);
    let precedent = Precedent {
        mark: known.filter(is_alike).and_then(Known::decimal),
        numeric: known.map_or(Vec::new(), |known| known.numeric_columns(&header)),
    };
    let decimal = options.decimal.map_or(Finding::Open, Finding::Shown);
    let decimal = decimal.after(&records, delimiter, &precedent, file)?;

    let has_header = top.header.is_some();
    let mut body = Body::new(usual_width, header.len(), top.header.filter(|_| top.may_recur));
    let mut columns = Table::new(file, has_header, delimiter, gaps, decimal, options);
    body.sift(&mut records, &columns, is_last, notes);
    require_rows(&records, file)?;
    let width = used_width(&header, &records);
    // Without names, only its place tells a model which column is which, even if it is empty here.
    header.truncate(if has_header || known.is_none() { width } else { usual_width });
    let widths = width..=header.len();
    require_width(&records, &widths, has_header, file)?;
    columns.header.names =
        names(&header).map_err(|reason| Error::on_line(file, top.line, reason))?;
    if has_header
        && is_numpy_comment(&header[0], &records)
        && !header[1..].contains(&header[0][2..].into())
    {
        columns.header.names[0].drain(..2);
    }
    columns.header.data_columns =
        data_columns(&header, &records, has_header, is_last || known.is_some(), notes);
    let syntax = Syntax::Delimited { delimiter, precedent, body, widths };
    Ok((Dialect { syntax, columns }, records))
}

/// What stands above the rows.
struct Top {
    header: Option<Vec<String>>,
    /// That of the header, or of the first row.
    line: usize,
    may_recur: bool,
}

impl Top {
    /// Takes the comments, the title and the header out of `records`.
    fn take(
        records: &mut Records,
        width: usize,
        gaps: &Gaps,
        file: &str,
        options: &Reader,
        notes: &mut Notes,
    ) -> Result<Self> {
        let known = options.known.as_deref();
        // Above the table, any `#` line of another width is a comment. Within it, it may be a bad row.
        let is_preamble = |it: &Record<'_>| {
            it.cell(0).starts_with('#') && it.width() != width || is_comment(*it, width)
        };
        let preamble = records.iter().take_while(is_preamble).count();
        let commented = preamble.checked_sub(1).map(|last| records.get(last));
        let commented = commented.and_then(|it| Some((it.line, names_in_comment(it, width)?)));
        let mut comments = Vec::new();
        records.retain(|index, record| {
            let is_comment = index < preamble || is_comment(record, width);
            comments.extend(is_comment.then_some(record.line));
            !is_comment
        });
        require_rows(records, file)?;

        let thin = count_thin(records, known);
        let clues = Clues::new(records, thin, gaps, known);
        let line = records.get(thin).line;
        let has_header = options.header.or_else(|| clues.is_header()).ok_or_else(|| {
            let reason =
                "this may be a header or a row of data; set the option `header` to `yes` or `no`";
            Error::on_line(file, line, reason)
        })?;
        let commented =
            commented.filter(|_| !clues.cannot_be_a_row() && options.header != Some(false));
        let (top, above) = match commented {
            Some((line, names)) if !has_header || options.header.is_some() => {
                comments.retain(|&comment| comment != line);
                (Self { header: Some(names), line, may_recur: false }, 0)
            }
            _ if has_header => {
                let names = records.get(thin).cells().map(Into::into).collect();
                (Self { header: Some(names), line, may_recur: clues.cannot_be_a_row() }, thin + 1)
            }
            _ => {
                // Without a header, `north,,` is a row with gaps, unless it could be none.
                let is_title = |&at: &usize| cannot_be_a_row(records, at, thin, width);
                let titles = (0..thin).rfind(is_title).map_or(0, |last| last + 1);
                (Self { header: None, line: records.get(titles).line, may_recur: false }, titles)
            }
        };
        comments.into_iter().for_each(|line| notes.count(Skipped::Comment, line));
        let titles = records.iter().take(above.min(thin));
        titles.for_each(|title| notes.count(Skipped::Title, title.line));
        if top.header.is_some() || above > 0 {
            records
                .drop_empty_lines_before(top.line)
                .for_each(|it| notes.count(Skipped::Title, it));
        }
        records.retain(|index, _| index >= above);
        Ok(top)
    }
}

/// NumPy writes its header as a comment, `# x y`.
fn names_in_comment(comment: Record<'_>, width: usize) -> Option<Vec<String>> {
    let is_header = comment.is_cut_at_blanks() && comment.cell(0) == "#";
    (is_header && comment.width() == width + 1)
        .then(|| comment.cells().skip(1).map(|name| name.trim_end_matches(',').into()).collect())
}

/// Whether the first name is like `# x` above nothing but numbers, and not like `# of rooms`.
fn is_numpy_comment(name: &str, rows: &Records) -> bool {
    name.strip_prefix("# ").is_some_and(|rest| !rest.contains(' '))
        && rows.sample().flat_map(Record::cells).all(|cell| cell.parse::<f64>().is_ok())
}

/// The number of leading records that hold a word and are too thin to be a header.
fn count_thin(records: &Records, known: Option<&Known>) -> usize {
    // A spreadsheet pads every line to the width of the widest, or beyond.
    let filled = |record: Record<'_>| Vec::from_iter(record.filled_columns());
    let used = BTreeSet::from_iter(records.sample().flat_map(filled));
    let (width, end) = (used.len(), used.last().map_or(0, |last| last + 1));
    let is_thin = |&record: &Record<'_>| {
        let columns = filled(record);
        let is_thin = match columns[..] {
            [_] => width > 2 || record.used_width() < end,
            [one, other] => width > 3 && used.first() == Some(&one) && other == one + 1,
            _ => false,
        };
        is_thin
            && !is_amount(record.cell(columns[0]))
            && !known.is_some_and(|known| known.is_header(record))
    };
    let thin = records.iter().take_while(is_thin).count();
    if thin == records.len() { 0 } else { thin }
}

/// Whether the record `at` is narrower than the rows from `first` on, or has a word above numbers.
fn cannot_be_a_row(records: &Records, at: usize, first: usize, width: usize) -> bool {
    let (record, row) = (records.get(at), records.get(first));
    let is_name = |column: usize| !is_amount(record.cell(column)) && is_amount(row.cell(column));
    let is_gap = |column: usize| Gaps::default().among_numbers(record.cell(column));
    record.width() < width || record.filled_columns().any(|it| is_name(it) && !is_gap(it))
}

/// Whether the rows begin with names for which the header has no cell, as R writes them.
fn omits_row_names(header: &[String], rows: &Records, text: &str, delimiter: u8) -> bool {
    let is_fraction = |cell: &str| cell.contains(['.', ',']) && is_amount(cell);
    // Rows that were cut at their decimal commas are wider than their header too.
    (delimiter != b',' || text.starts_with('"'))
        && rows.sample().all(|row| row.width() == header.len() + 1)
        && rows.sample().any(|row| row.used_width() > header.len())
        && BTreeSet::from_iter(rows.iter().map(|row| row.cell(0))).len() == rows.len()
        && (text.starts_with('"') || !rows.sample().any(|row| is_fraction(row.cell(0))))
}

/// All columns but the nameless ones that are empty, and the row names of pandas and R.
fn data_columns(
    header: &[String],
    rows: &Records,
    is_named: bool,
    has_all_rows: bool,
    notes: &mut Notes,
) -> Vec<usize> {
    let is_blank = |&column: &usize| {
        // Later rows may fill it, unless it is the margin beside a header.
        (has_all_rows || is_named && header[..column].iter().all(String::is_empty))
            && header[column].is_empty()
            && rows.iter().all(|row| row.cell(column).is_empty())
    };
    let mut columns = Vec::from_iter((0..header.len()).filter(|column| !is_blank(column)));
    let indices = columns.iter().take_while(|&&at| is_nameless(&header[at])).count();
    if is_named && indices < columns.len() {
        for column in columns.drain(..indices) {
            notes.remark(format!("passed over the nameless column {} as row names", column + 1));
        }
    }
    columns
}

/// Each time that pandas reads a file with row names and saves it again, it adds such a column.
pub(in crate::read) fn is_nameless(name: &str) -> bool {
    name.is_empty() || name.starts_with("Unnamed: 0")
}

fn require_delimited_text(text: &str, file: &str) -> Result<()> {
    let first = text.lines().map(str::trim).find(|line| !line.is_empty());
    let start = first.unwrap_or_default().chars().take(9).collect::<String>().to_lowercase();
    let format = match start.as_str() {
        start
            if ["{", "["].contains(&start)
                || start.starts_with("{\"")
                || start.starts_with("[{") =>
        {
            "JSON"
        }
        start if ["<!doctype", "<html", "<?xml"].iter().any(|tag| start.starts_with(tag)) => {
            "HTML or XML"
        }
        _ => return Ok(()),
    };
    Err(Error::in_file(file, format!("this is {format}, which is not read; save it as CSV")))
}

fn require_rows(records: &Records, file: &str) -> Result<()> {
    if records.len() == 0 { Err(no_row(file)) } else { Ok(()) }
}

/// The width of the header and the rows, without the empty cells at their ends.
fn used_width(header: &[String], records: &Records) -> usize {
    let named = header.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
    records.iter().map(Record::used_width).max().unwrap_or(0).clamp(named, header.len())
}

pub(super) fn require_width(
    records: &Records,
    widths: &RangeInclusive<usize>,
    is_named: bool,
    file: &str,
) -> Result<()> {
    let width = *widths.end();
    let is_ragged = |row: &Record<'_>| row.width() < *widths.start() || row.used_width() > width;
    match records.iter().filter(|row| !row.is_empty()).find(is_ragged) {
        None => Ok(()),
        Some(row) => {
            let other = if is_named { "the header has" } else { "most rows have" };
            Err(Error::on_line(file, row.line, ragged(row.cell(0), row.width(), other, width)))
        }
    }
}

pub(super) fn ragged(first: &str, found: usize, other: &str, width: usize) -> String {
    let (first, cells) = (quoted(first), if found == 1 { "cell" } else { "cells" });
    format!("the row that begins with {first} has {found} {cells}, but {other} {width}")
}

/// A column without a name is called by its number.
pub(in crate::read) fn names(header: &[String]) -> Result<Vec<String>, String> {
    let mut seen = BTreeMap::new();
    for (column, name) in header.iter().enumerate().filter(|(_, name)| !name.is_empty()) {
        if let Some(earlier) = seen.insert(name, column) {
            let (name, a, b) = (quoted(name), earlier + 1, column + 1);
            return Err(format!("columns {a} and {b} are both named {name}; rename one"));
        }
    }
    let name = |(column, name): (usize, &String)| {
        let mut own = if name.is_empty() { (column + 1).to_string() } else { name.clone() };
        while name.is_empty() && seen.contains_key(&own) {
            own.insert(0, '#');
        }
        own
    };
    Ok(header.iter().enumerate().map(name).collect())
}
