//! Cuts text into records of cells.

use std::collections::BTreeMap;

use crate::cells::Decimal;
use crate::read::limits::LONGEST_LINE;
use crate::read::lines::{Passage, too_long};
use crate::{Error, Result};

/// Stands for any run of blanks.
pub(super) const BLANKS: u8 = b' ';

/// How many records a file's form is judged by.
pub(super) const SAMPLED_RECORDS: usize = 200;

/// The trimmed cells of some records. An empty row is a record without cells.
#[derive(Clone, Debug)]
pub(in crate::read) struct Records {
    /// The cells, each followed by one byte that is no part of it.
    text: String,
    /// Where each cell starts in `text`, and where one more would.
    bounds: Vec<usize>,
    records: Vec<Entry>,
    /// The lines, such as `,,`, whose cells are all empty. They are not yet among the records.
    empty_lines: Vec<usize>,
    is_cut_at_blanks: bool,
    /// The line and the column, from 1, of the first quote that is not closed.
    open_quote: Option<(usize, usize)>,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    line: usize,
    first_cell: usize,
    width: usize,
}

struct Start {
    byte: usize,
    line: usize,
}

/// One record of some [`Records`].
#[derive(Clone, Copy)]
pub(super) struct Record<'a> {
    pub(super) line: usize,
    text: &'a str,
    bounds: &'a [usize],
    is_cut_at_blanks: bool,
}

impl<'a> Record<'a> {
    pub(super) fn width(self) -> usize {
        self.bounds.len() - 1
    }

    pub(super) fn is_empty(self) -> bool {
        self.width() == 0
    }

    pub(super) fn is_cut_at_blanks(self) -> bool {
        self.is_cut_at_blanks
    }

    /// The cell in `column`, which is empty beyond the record's end.
    #[inline]
    pub(super) fn cell(self, column: usize) -> &'a str {
        self.bounds.get(column + 1).map_or("", |&end| &self.text[self.bounds[column]..end - 1])
    }

    /// The same as bytes, which spares the check that it is whole text.
    #[inline]
    pub(super) fn bytes(self, column: usize) -> &'a [u8] {
        match self.bounds.get(column..column + 2) {
            Some(&[start, end]) => &self.text.as_bytes()[start..end - 1],
            _ => &[],
        }
    }

    pub(super) fn cells(self) -> impl Iterator<Item = &'a str> + Clone {
        (0..self.width()).map(move |column| self.cell(column))
    }

    pub(super) fn filled(self) -> impl Iterator<Item = &'a str> + Clone {
        self.cells().filter(|cell| !cell.is_empty())
    }

    pub(super) fn filled_columns(self) -> impl Iterator<Item = usize> + 'a {
        (0..self.width()).filter(move |&column| !self.cell(column).is_empty())
    }

    /// Whether it reads as `# note 1` and `#by,me` do, and not as the row `#fff,2` does.
    pub(super) fn reads_as_comment(self) -> bool {
        self.cell(0).strip_prefix('#').is_some_and(|rest| {
            let is_words = self.cells().skip(1).all(|cell| Decimal::Point.parse(cell).is_none());
            is_words || rest.is_empty() || rest.starts_with([' ', '\t', '#'])
        })
    }

    /// The width without the empty cells at the end.
    pub(super) fn used_width(self) -> usize {
        (0..self.width()).rfind(|&column| !self.cell(column).is_empty()).map_or(0, |last| last + 1)
    }
}

impl Default for Records {
    fn default() -> Self {
        Self {
            text: String::new(),
            bounds: vec![0],
            records: Vec::new(),
            empty_lines: Vec::new(),
            is_cut_at_blanks: false,
            open_quote: None,
        }
    }
}

impl Records {
    /// The records of `passage`, and the bytes that they take. Unless the file ends here, the last
    /// record is left, since it may have been cut inside a quote.
    pub(super) fn split(passage: &Passage, delimiter: u8) -> (Self, usize) {
        if is_bare(&passage.text, delimiter) {
            return (Self::of_bare(passage, delimiter), passage.text.len());
        }
        let (mut all, start) =
            Self::first(usize::MAX, &passage.text, passage.first_line, delimiter);
        if passage.is_last {
            return (all, passage.text.len());
        }
        all.records.pop_if(|last| last.line >= start.line);
        all.empty_lines.pop_if(|line| *line >= start.line);
        all.open_quote.take_if(|(line, _)| *line >= start.line);
        (all, start.byte)
    }

    /// Large files are mostly bare numbers. Their cells can stay where they are, which takes a
    /// third of the parser's time.
    fn of_bare(passage: &Passage, delimiter: u8) -> Self {
        let mut all =
            Self { text: String::with_capacity(passage.text.len() + 1), ..Self::default() };
        all.bounds.reserve(passage.text.len() / 8);
        for (line, text) in (passage.first_line..).zip(passage.text.lines()) {
            let (first_cell, start) = (all.bounds.len() - 1, all.text.len());
            each_place(text.as_bytes(), delimiter, |at| all.bounds.push(start + at + 1));
            let width = all.bounds.len() - first_cell;
            if width <= text.len() {
                all.records.push(Entry { line, first_cell, width });
                all.text.extend([text, ","]);
                all.bounds.push(all.text.len());
            } else {
                all.bounds.truncate(first_cell + 1);
                all.empty_lines.extend((!text.is_empty()).then_some(line));
            }
        }
        all
    }

    /// The first records of `text`, by which its form is judged.
    pub(super) fn sample_of(text: &str, delimiter: u8) -> Self {
        Self::first(SAMPLED_RECORDS, text, 1, delimiter).0
    }

    /// Also where the last record that was read starts.
    fn first(count: usize, text: &str, first_line: usize, delimiter: u8) -> (Self, Start) {
        let (mut all, mut last_start) = (Self::default(), Start { byte: text.len(), line: 0 });
        all.is_cut_at_blanks = delimiter == BLANKS;
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes());
        let mut record = csv::StringRecord::new();
        while all.len() < count {
            // The reader's position is that of the blank lines before the record.
            let start = reader.position().byte() as usize;
            let blank = text.as_bytes()[start..].iter().take_while(|&&byte| byte == b'\n').count();
            let line = first_line + reader.position().line() as usize - 1 + blank;
            if !reader.read_record(&mut record).expect("text cut at ASCII characters is text") {
                break;
            }
            let is_filled = match delimiter {
                BLANKS => all.push_if_filled(line, record.iter().flat_map(words)),
                _ => all.push_if_filled(line, record.iter().map(tidy)),
            };
            let end = reader.position().byte() as usize;
            let written = &text.as_bytes()[start + blank..end];
            if !is_filled && (record.len() > 1 && delimiter != BLANKS || written.contains(&b'"')) {
                all.empty_lines.push(line);
            }
            // The parser never complains: it lets a quote run to the next one, or to the end.
            if all.open_quote.is_none() && (end == text.len() || record.as_slice().contains('\n')) {
                all.open_quote = open_quote(written, delimiter).map(|column| (line, column));
            }
            last_start = Start { byte: start + blank, line };
        }
        (all, last_start)
    }

    fn push_if_filled<'a>(&mut self, line: usize, cells: impl Iterator<Item = &'a str>) -> bool {
        let (n_bounds, length) = (self.bounds.len(), self.text.len());
        self.push(line, cells);
        let is_filled = self.text.len() - length > self.bounds.len() - n_bounds;
        if !is_filled {
            self.text.truncate(length);
            self.bounds.truncate(n_bounds);
            self.records.pop();
        }
        is_filled
    }

    pub(in crate::read) fn push<'a>(&mut self, line: usize, cells: impl Iterator<Item = &'a str>) {
        let first_cell = self.bounds.len() - 1;
        for cell in cells {
            self.text.push_str(cell);
            self.text.push(',');
            self.bounds.push(self.text.len());
        }
        self.records.push(Entry { line, first_cell, width: self.bounds.len() - 1 - first_cell });
    }

    #[cfg(feature = "excel")]
    pub(in crate::read) fn push_empty_lines(&mut self, lines: std::ops::Range<usize>) {
        self.empty_lines.extend(lines);
    }

    pub(super) fn take_empty_lines(&mut self) -> Vec<usize> {
        std::mem::take(&mut self.empty_lines)
    }

    pub(super) fn drop_empty_lines_before(&mut self, line: usize) -> impl Iterator<Item = usize> {
        let above = self.empty_lines.partition_point(|&empty| empty < line);
        self.empty_lines.drain(..above)
    }

    /// Puts a record without cells on each of `lines`.
    pub(super) fn insert_empty_rows(&mut self, lines: impl Iterator<Item = usize>) {
        self.records.extend(lines.map(|line| Entry { line, first_cell: 0, width: 0 }));
        self.records.sort_by_key(|entry| entry.line);
    }

    /// Refuses a stray quote, which would swallow the rows after it into one cell, and a record
    /// whose lines together pass the limit of a row.
    pub(super) fn require_whole(&self, file: &str) -> Result<()> {
        if let Some((line, column)) = self.open_quote {
            let reason = format!("the quote that opens column {column} is not closed");
            return Err(Error::on_line(file, line, reason));
        }
        let is_too_long = |it: &Record<'_>| it.bounds[it.width()] - it.bounds[0] > LONGEST_LINE + 1;
        self.iter().find(is_too_long).map_or(Ok(()), |record| Err(too_long(file, record.line)))
    }

    pub(super) fn len(&self) -> usize {
        self.records.len()
    }

    pub(super) fn get(&self, index: usize) -> Record<'_> {
        let Entry { line, first_cell, width } = self.records[index];
        let bounds = &self.bounds[first_cell..=first_cell + width];
        Record { line, text: &self.text, bounds, is_cut_at_blanks: self.is_cut_at_blanks }
    }

    pub(super) fn iter(
        &self,
    ) -> impl ExactSizeIterator<Item = Record<'_>> + DoubleEndedIterator + Clone {
        (0..self.len()).map(|index| self.get(index))
    }

    pub(super) fn sample(&self) -> impl Iterator<Item = Record<'_>> + Clone {
        self.iter().take(SAMPLED_RECORDS)
    }

    /// Keeps the records for whose index and content `keep` holds.
    pub(super) fn retain(&mut self, mut keep: impl FnMut(usize, Record<'_>) -> bool) {
        let kept = (0..self.len()).filter(|&index| keep(index, self.get(index)));
        self.records = kept.map(|index| self.records[index]).collect();
    }

    /// The commonest width among the first records, and the share of them that have it.
    pub(super) fn usual_width(&self) -> (usize, f64) {
        let mut counts = BTreeMap::<usize, usize>::new();
        for record in self.sample().filter(|record| !record.reads_as_comment()) {
            *counts.entry(record.width()).or_default() += 1;
        }
        let total = counts.values().sum::<usize>() as f64;
        let commonest = counts.into_iter().max_by_key(|&(width, count)| (count, width));
        let widest = || (self.sample().map(Record::width).max().unwrap_or(0), 1.0);
        commonest.map_or_else(widest, |(width, count)| (width, count as f64 / total))
    }
}

/// The column, from 1, of a cell in the `written` record whose quote never closes, or closes on a
/// later line in the middle of a cell.
fn open_quote(written: &[u8], delimiter: u8) -> Option<usize> {
    let (mut column, mut may_open, mut is_quoted, mut spans_lines) = (1, true, false, false);
    for &byte in written {
        match byte {
            // Of a doubled quote, the first closes and the second opens again.
            b'"' if is_quoted || may_open => (is_quoted, may_open) = (!is_quoted, true),
            _ if is_quoted => spans_lines |= byte == b'\n',
            _ if byte == delimiter => (column, may_open, spans_lines) = (column + 1, true, false),
            _ if spans_lines && byte.is_ascii_graphic() => return Some(column),
            _ => may_open = false,
        }
    }
    is_quoted.then_some(column)
}

/// Whether `text` has no quote, and nothing that could be padding.
fn is_bare(text: &str, delimiter: u8) -> bool {
    let is_plain = |byte: u8| {
        (byte.is_ascii_graphic() & (byte != b'"')) | (byte == b'\n') | (byte == delimiter)
    };
    // No early exit, so that the loop vectorises.
    delimiter != BLANKS && text.bytes().fold(true, |all, byte| all & is_plain(byte))
}

/// Visits each place of `wanted` in `bytes`. A search for the next one would end in a branch that
/// could not be predicted, so a whole block is first turned into a bit for each byte.
#[inline]
fn each_place(bytes: &[u8], wanted: u8, mut visit: impl FnMut(usize)) {
    /// A product with this has the lowest bits of eight bytes in its top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    const BLOCK: usize = u64::BITS as usize;
    let ((blocks, rest), mut last) = (bytes.as_chunks::<BLOCK>(), [!wanted; BLOCK]);
    last[..rest.len()].copy_from_slice(rest);
    for (block, first) in blocks.iter().chain([&last]).zip((0..).step_by(BLOCK)) {
        let hits = block.map(|byte| u8::from(byte == wanted));
        let eights = hits.as_chunks().0.iter().map(|&eight| u64::from_le_bytes(eight));
        let mut bits =
            eights.rfold(0u64, |bits, eight| bits << 8 | eight.wrapping_mul(GATHER) >> 56);
        while bits != 0 {
            visit(first + bits.trailing_zeros() as usize);
            bits &= bits - 1;
        }
    }
}

fn words(cell: &str) -> impl Iterator<Item = &str> {
    cell.split('\t').map(tidy).filter(|word| !word.is_empty())
}

/// The text of a typed file or a workbook, as a cell of delimited text would have come to be.
#[cfg(any(feature = "arrow", feature = "excel"))]
pub(in crate::read) fn cleaned(text: &str) -> std::borrow::Cow<'_, str> {
    use unicode_normalization::{UnicodeNormalization, is_nfc};
    let text = text.trim_matches(is_padding);
    match text.contains('\r') || !text.is_ascii() && !is_nfc(text) {
        true => text.replace("\r\n", "\n").replace('\r', "\n").nfc().collect(),
        false => text.into(),
    }
}

fn is_padding(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}' | '\u{1a}')
}

#[inline]
fn tidy(cell: &str) -> &str {
    let ends = [cell.as_bytes().first(), cell.as_bytes().last()];
    if ends.into_iter().flatten().all(u8::is_ascii_graphic) {
        return cell;
    }
    let trimmed = cell.trim_matches(is_padding);
    // After `, ` the parser does not take a quote for one.
    let unquoted = trimmed.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    unquoted.filter(|_| cell.starts_with(' ')).unwrap_or(trimmed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bare_text_is_cut_as_the_parser_cuts_it() {
        let byte = |length: usize, at: usize| if at * at % 11 < length % 12 { ',' } else { '7' };
        let line = |length| (0..length).map(move |at| byte(length, at)).chain(['\n']);
        let text: String = (0..200).flat_map(line).collect();
        let listed = |records: Records| -> Vec<(usize, Vec<String>)> {
            records.iter().map(|it| (it.line, it.cells().map(Into::into).collect())).collect()
        };
        let expected = listed(Records::first(usize::MAX, &text, 1, b',').0);
        let passage = Passage { text, first_line: 1, is_last: true };
        assert!((150..200).contains(&expected.len()));
        assert_eq!(listed(Records::of_bare(&passage, b',')), expected);
    }
}
