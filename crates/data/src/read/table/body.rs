//! Sorts the records below a header into rows and others. Each of the others is counted.

use super::Table;
use super::records::{Record, Records};
use super::totals::Totals;
use crate::cells::is_amount;
use crate::read::notes::{Notes, Skipped};

/// A total may be followed by a mean, a count and the like.
const RECORDS_AT_END: usize = 6;

pub(super) struct Body {
    usual_width: usize,
    /// The header, if a record that equals it is no row.
    header: Option<Vec<String>>,
    totals: Totals,
    is_at_start: bool,
    /// The lines of the empty rows and totals since the last row that had something in it, and
    /// whether each is a total. They are rows only if such a row is still to come.
    pending: Vec<(usize, bool)>,
}

impl Body {
    pub(super) fn new(usual_width: usize, width: usize, header: Option<Vec<String>>) -> Self {
        Self {
            usual_width,
            header,
            totals: Totals::new(width),
            is_at_start: true,
            pending: Vec::new(),
        }
    }

    /// Leaves the rows in `records`. A subtotal stays as an empty row, so that what is written for
    /// each row still lines up with the file.
    pub(super) fn sift(
        &mut self,
        records: &mut Records,
        table: &Table,
        is_last: bool,
        notes: &mut Notes,
    ) {
        let end = if is_last { records.len().saturating_sub(RECORDS_AT_END) } else { usize::MAX };
        self.pending.extend(records.take_empty_lines().into_iter().map(|line| (line, false)));
        let (decimal, known) = (table.notation().decimal(), table.known.as_deref());
        let is_whole = std::mem::replace(&mut self.is_at_start, false) && is_last;
        let starts_with_total =
            records.iter().next().filter(|_| is_whole).is_some_and(|first| {
                Totals::is_above(first, records.iter().skip(1), decimal, known)
            });
        records.retain(|index, record| {
            let skipped = if is_comment(record, self.usual_width) {
                Skipped::Comment
            } else if self.header.as_ref().is_some_and(|names| record.cells().eq(names)) {
                Skipped::Header
            } else if index == 0 && starts_with_total
                || self.totals.meet(record, decimal, known, index >= end)
            {
                self.pending.push((record.line, true));
                let words = record.filled().filter(|cell| !is_amount(cell));
                notes.total_words.extend(words.map(str::to_lowercase));
                Skipped::Total
            } else {
                return true;
            };
            notes.count(skipped, record.line);
            false
        });
        self.totals.follow_few();

        self.pending.sort_unstable();
        let last_line = records.iter().next_back().map_or(0, |record| record.line);
        let inner = self.pending.partition_point(|&(line, _)| line < last_line);
        for &(line, _) in self.pending[..inner].iter().filter(|(_, is_total)| !is_total) {
            notes.count(Skipped::EmptyRow, line);
        }
        records.insert_empty_rows(self.pending.drain(..inner).map(|(line, _)| line));
        if is_last {
            let trailing = self.pending.drain(..).filter(|(_, is_total)| !is_total);
            trailing.for_each(|(line, _)| notes.count(Skipped::EmptyEnd, line));
        }
    }
}

/// A record of full width is no comment: it may be a header `# x,y` or begin with a colour `#fff`.
pub(super) fn is_comment(record: Record<'_>, width: usize) -> bool {
    record.reads_as_comment()
        && (record.width() != width
            || record.cell(0) == "#" && record.is_cut_at_blanks()
            || width == 1 && record.cell(0).starts_with("# "))
}
