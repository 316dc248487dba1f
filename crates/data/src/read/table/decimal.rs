//! Works out whether a file's decimal mark is a point or a comma.

use learnable_core::quoted;

use super::records::Records;
use crate::cells::{Amount, Decimal, Finding, is_amount};
use crate::{Error, Result};

/// After so many more cells for one mark than for the other, the rest are not looked at.
const DECISIVE_LEAD: isize = 1000;

/// What the training file says about a file's numbers. Without a model it says nothing.
#[derive(Clone, Debug, Default)]
pub(super) struct Precedent {
    /// Its mark, if it was written alike.
    pub(super) mark: Option<Decimal>,
    /// The columns that the model reads as numbers.
    pub(super) numeric: Vec<usize>,
}

impl Finding {
    /// As [`after`](Self::after), for the cells that a typed file or a workbook stores as text.
    #[cfg(any(feature = "arrow", feature = "excel"))]
    pub(in crate::read) fn after_texts(
        self,
        texts: &Records,
        options: &crate::read::Reader,
        file: &str,
    ) -> Result<Self> {
        let mark = options.known.as_ref().and_then(|known| known.decimal());
        self.after(texts, b',', &Precedent { mark, numeric: Vec::new() }, file)
    }

    /// What is known once `records` are seen too.
    ///
    /// # Errors
    /// If a cell can be read both ways and nothing says which, or earlier ones were misread.
    pub(super) fn after(
        self,
        records: &Records,
        delimiter: u8,
        precedent: &Precedent,
        file: &str,
    ) -> Result<Self> {
        if matches!(self, Self::Shown(_)) {
            return Ok(self);
        }
        // A model's own numbers speak first. A version such as `2.25` may stand beside `2,5`.
        let (in_training, is_own) =
            (precedent.mark, |at| precedent.numeric.binary_search(&at).is_ok());
        let (own_lead, own_doubtful) = match precedent.numeric.is_empty() {
            true => Default::default(),
            false => tally(records, is_own),
        };
        let (lead_of_points, doubtful) = match own_lead {
            0 => tally(records, |_| true),
            _ => (own_lead, own_doubtful),
        };
        let shown = if lead_of_points < 0 { Decimal::Comma } else { Decimal::Point };
        let is_grouped =
            |cell: &&Doubtful<'_>| has_points_for_thousands(records, cell.column, delimiter);
        let grouped = doubtful.iter().find(is_grouped).filter(|_| in_training.is_none());
        // A version or a day such as `3.11` in another column is too little against that.
        if let Some(cell) = grouped.filter(|_| lead_of_points >= 0) {
            return Err(ambiguous(file, cell.line, cell.column, cell.text));
        }
        if lead_of_points != 0 {
            let is_contested = own_lead == 0 && in_training.is_some_and(|mark| mark != shown);
            if let Some(cell) = doubtful.iter().find(|it| is_contested && is_own(it.column)) {
                return Err(ambiguous(file, cell.line, cell.column, cell.text));
            }
            let reason = "earlier numbers have another decimal mark than those from here on; \
                          set the option `decimal` to `point` or `comma`";
            return match self.mark().is_some_and(|assumed| assumed != shown) {
                true => Err(Error::on_line(file, records.get(0).line, reason)),
                false if is_contested => Ok(Self::Assumed(shown)),
                false => Ok(Self::Shown(shown)),
            };
        }
        if doubtful.is_empty() {
            return Ok(self);
        }
        let is_unlikely_a_point =
            |cell: &&Doubtful<'_>| cell.text.contains(',') || delimiter == b';';
        match (in_training, doubtful.iter().find(is_unlikely_a_point)) {
            (None, Some(cell)) => Err(ambiguous(file, cell.line, cell.column, cell.text)),
            (mark, _) => Ok(Self::Assumed(mark.unwrap_or(Decimal::Point))),
        }
    }
}

pub(super) fn ambiguous(file: &str, line: usize, column: usize, cell: &str) -> Error {
    let reason = format!(
        "{} in column {} may have a decimal mark or a thousands mark; \
         set the option `decimal` to `point` or `comma`",
        quoted(cell),
        column + 1
    );
    Error::on_line(file, line, reason)
}

/// A cell that is a number under both marks.
struct Doubtful<'a> {
    line: usize,
    column: usize,
    text: &'a str,
}

/// How many more cells are numbers only with a point than only with a comma, and each column's
/// first doubtful cell. A stray `1,2` in a column of words has no say.
fn tally(records: &Records, has_say: impl Fn(usize) -> bool) -> (isize, Vec<Doubtful<'_>>) {
    let width = records.usual_width().0;
    let is_wordy = |column: usize| {
        let cells = records.sample().map(|record| record.cell(column));
        let words = cells.clone().filter(|cell| cell.len() > 4 && !is_amount(cell)).count();
        words > cells.filter(|cell| is_amount(cell)).count()
    };
    let (mut wordy, mut is_listed) = (vec![None; width], vec![false; width]);
    let (mut lead_of_points, mut doubtful) = (0isize, Vec::new());
    for record in records.iter() {
        for (column, text) in record.cells().take(width).enumerate() {
            if !text.bytes().any(|byte| matches!(byte, b'.' | b','))
                || !has_say(column)
                || *wordy[column].get_or_insert_with(|| is_wordy(column))
            {
                continue;
            }
            let amount = Amount::of(text);
            match (amount.value(Decimal::Point), amount.value(Decimal::Comma)) {
                (Some(_), None) => lead_of_points += 1,
                (None, Some(_)) => lead_of_points -= 1,
                (Some(_), Some(_)) if !std::mem::replace(&mut is_listed[column], true) => {
                    doubtful.push(Doubtful { line: record.line, column, text });
                }
                _ => {}
            }
        }
        if lead_of_points.abs() >= DECISIVE_LEAD {
            break;
        }
    }
    (lead_of_points, doubtful)
}

/// Whether `column` has nothing but numbers like `4.098` and `850`. A program that writes three
/// decimals writes them for every number, or else leaves some with one or two.
fn has_points_for_thousands(records: &Records, column: usize, delimiter: u8) -> bool {
    const TOO_MANY_FOR_CHANCE: usize = 30;
    let (mut pointed, mut has_end_zero, mut largest_bare) = (0, false, 0.0);
    for amount in records.iter().map(|record| Amount::of(record.cell(column))) {
        match (amount.value(Decimal::Point), amount.value(Decimal::Comma)) {
            (Some(one), Some(other)) if one == other => largest_bare = one.abs().max(largest_bare),
            (Some(_), Some(_)) if amount.numeral.contains('.') => {
                pointed += 1;
                has_end_zero |= amount.numeral.ends_with('0');
            }
            (Some(_), _) => return false,
            (None, _) => {}
        }
    }
    // Where points part thousands, cells are mostly parted by tabs or semicolons.
    let is_likely = matches!(delimiter, b'\t' | b';') && largest_bare >= 100.0;
    (1.0..1000.0).contains(&largest_bare)
        && (is_likely || has_end_zero || pointed >= TOO_MANY_FOR_CHANCE)
}
