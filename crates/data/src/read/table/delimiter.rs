//! Finds the character between a table's cells.

use std::cmp::Reverse;

use super::known::Known;
use super::records::{BLANKS, Record, Records};
use crate::cells::{Decimal, is_amount, is_number};
use crate::read::Reader;
use crate::{Error, Result};

/// Commas come last among equals, since they may be decimal marks in the other kinds of file.
const DELIMITERS: [u8; 4] = *b"\t;|,";

/// The delimiter that Excel's first line `sep=;` declares.
pub(super) fn declared(text: &str) -> Option<char> {
    let mut rest = text.lines().next()?.trim_matches('"').strip_prefix("sep=")?.chars();
    rest.next().filter(|_| rest.next().is_none())
}

pub(super) fn choose(text: &str, file: &str, options: &Reader) -> Result<u8> {
    match options.delimiter.or_else(|| declared(text)) {
        Some(chosen) if chosen.is_ascii() && !matches!(chosen, '"' | '\n' | '\r') => {
            Ok(chosen as u8)
        }
        Some(chosen) => {
            let expected = "an ASCII character other than a quote or a line end";
            Err(learnable_core::Error::setting("delimiter", chosen, expected).into())
        }
        None => find(text, file, options),
    }
}

/// How well a delimiter cuts a file. The earlier fields matter more.
#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
struct Fit {
    shows_known_names: bool,
    /// The millionths of the records that have the commonest width.
    agreement: u32,
    is_as_in_training: bool,
    numbers: usize,
    /// 0 if there are numbers, since a cut through `1,5` also adds a cell.
    width: usize,
}

fn find(text: &str, file: &str, options: &Reader) -> Result<u8> {
    let known = options.known.as_deref();
    let in_training = known.and_then(Known::delimiter);
    if is_one_column_with_commas(text, known) {
        return Ok(b';');
    }
    // R quotes its names and parts them by blanks.
    if text.lines().next().is_some_and(|line| line.starts_with('"') && line.contains("\" \"")) {
        return Ok(BLANKS);
    }
    let fit = |delimiter: u8| {
        let records = Records::sample_of(text, delimiter);
        let (width, share) = records.usual_width();
        let shows_known_names = known.is_some_and(|it| records.iter().any(|r| it.is_header(r)));
        let parted = records.iter().filter(|record| record.width() > 1).count();
        let cuts = width > 1 || 2 * parted >= records.len().max(1);
        let numbers = records.iter().flat_map(Record::cells).filter(|it| is_amount(it)).count();
        let fit = Fit {
            shows_known_names,
            agreement: (share * 1e6) as u32,
            is_as_in_training: in_training == Some(delimiter),
            numbers,
            width: if numbers == 0 { width } else { 0 },
        };
        (cuts || shows_known_names).then_some((delimiter, fit))
    };
    let unusual = in_training.filter(|it| !DELIMITERS.contains(it) && *it != BLANKS);
    let mut fits = Vec::from_iter(DELIMITERS.into_iter().chain(unusual).filter_map(fit));
    fits.sort_by_key(|&(_, fit)| Reverse(fit));
    match fits[..] {
        [(one, best), (other, next), ..] if best == next && best.width > 1 && one != b'\t' => {
            let (one, other) = (char::from(one), char::from(other));
            let reason = format!(
                "its cells may be parted by `{one}` or by `{other}`; set the option `delimiter`"
            );
            Err(Error::in_file(file, reason))
        }
        [(delimiter, _), ..] => Ok(delimiter),
        [] if options.keep_blanks => Ok(b','),
        [] if blanks_part_cells(text, known) => Ok(BLANKS),
        [] => Ok(b','),
    }
}

/// Whether the lines are numbers such as `1,5`, and something says that they are one column: a
/// name above them, or a model of one feature that had decimal commas.
fn is_one_column_with_commas(text: &str, known: Option<&Known>) -> bool {
    let lines = Records::sample_of(text, b';');
    let cells = || lines.iter().map(|line| line.cell(0));
    let is_named = cells().next().is_some_and(|first| !first.contains(',') && !is_number(first));
    let is_expected = |it: &Known| it.has_one_feature() && it.decimal() == Some(Decimal::Comma);
    let with_commas = || cells().filter(|cell| cell.contains(','));
    (is_named || known.is_some_and(is_expected))
        && lines.usual_width().0 == 1
        && with_commas().next().is_some()
        && with_commas().all(is_amount)
}

/// Blanks also occur within a single column of names, so they must part numbers or known names.
fn blanks_part_cells(text: &str, known: Option<&Known>) -> bool {
    let words = Records::sample_of(text, BLANKS);
    let is_plain = |cell: &&str| Decimal::Point.parse(cell).is_some();
    // `Store 12` is one cell, unless every line is cut alike.
    let is_even = words.usual_width().1 == 1.0;
    let is_numeric = |record: &Record<'_>| {
        let least = if is_even || is_plain(&record.cell(0)) { 1 } else { 2 };
        record.width() > 1 && record.cells().filter(is_plain).count() >= least
    };
    match known {
        Some(known) if !known.has_one_feature() => words.usual_width().0 > 1,
        Some(known) if known.delimiter().is_some_and(|it| it != BLANKS) => false,
        _ => 2 * words.iter().filter(is_numeric).count() >= words.len(),
    }
}
