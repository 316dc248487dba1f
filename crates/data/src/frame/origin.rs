//! Where a frame's rows came from, and by which conventions their text is read.

use std::collections::BTreeSet;
use std::sync::Arc;

use learnable_core::{Writing, quoted};

use crate::Error;
use crate::cells::{Amount, Decimal, Fault, Finding, Gaps, Notation, ends_like_thousands};

#[derive(Clone, Debug)]
pub(crate) struct Origin {
    pub(crate) source: String,
    /// Those of a table's file. Without them, the rows were made in memory or read from an array.
    pub(crate) lines: Option<Arc<Lines>>,
    /// Without what only the columns can tell.
    pub(crate) writing: Arc<Writing>,
    pub(crate) gaps: Arc<Gaps>,
    pub(crate) finding: Finding,
    /// How a model's training file was written, if the rows are read for that model.
    pub(crate) training: Option<Arc<Writing>>,
    /// The words, in lower case, of the lines that were passed over as totals.
    pub(crate) total_words: BTreeSet<String>,
}

#[derive(Debug, Default)]
pub(crate) struct Lines {
    /// The line on which each row starts.
    pub(crate) starts: Vec<usize>,
    /// The rows, ascending, in which the file has nothing.
    pub(crate) empty_rows: Vec<usize>,
    /// If the file has no lines, as Parquet has not, the number in it of the first row, from 1.
    pub(crate) first_row: Option<usize>,
}

impl Origin {
    /// For cells that come with their types, so that no word stands for a gap.
    pub(crate) fn typed(source: &str) -> Self {
        let mut writing = Writing::default();
        writing.has_header = true;
        Self {
            source: source.into(),
            lines: None,
            writing: writing.into(),
            gaps: Gaps::new(Some(Vec::new())).into(),
            finding: Finding::Open,
            training: None,
            total_words: BTreeSet::new(),
        }
    }

    /// What the same rows would have had, had they been read for a model with this `training` file.
    pub(crate) fn like(&self, training: &Writing) -> Self {
        let mut like = Self { training: Some(training.clone().into()), ..self.clone() };
        if self.is_typed() {
            like.finding = Decimal::of(training).map_or(Finding::Open, Finding::Assumed);
        }
        if self.is_typed() || self.writing.missing.is_none() && training.missing.is_some() {
            like.gaps = Gaps::new(training.missing.clone()).into();
        }
        like
    }

    pub(crate) fn is_typed(&self) -> bool {
        self.lines.is_none()
    }

    pub(crate) fn notation(&self) -> Notation<'_> {
        let (training, day_first) = (self.training.as_deref(), self.writing.day_first);
        Notation { gaps: &self.gaps, finding: self.finding, training, day_first }
    }

    /// That by which `cell` is read as a number. Text that comes in no file has no other rows to
    /// show its decimal mark, so it must show that itself or agree with training.
    pub(crate) fn notation_of(&self, cell: &str) -> Result<Notation<'_>, Fault> {
        use Decimal::{Comma, Point};
        if !self.is_typed() {
            return Ok(self.notation());
        }
        let amount = Amount::of(cell);
        if !amount.numeral.contains(',') && !ends_like_thousands(amount.numeral.as_bytes()) {
            return Ok(Notation { finding: Finding::Shown(Point), ..self.notation() });
        }
        let finding = match (amount.value(Point), amount.value(Comma)) {
            (Some(one), Some(other)) if one != other => {
                match (self.finding.mark(), amount.numeral.contains(',')) {
                    // A program writes 1.234 with a point, whatever the training file had.
                    (Some(Comma), false) | (None, true) => return Err(Fault::Ambiguous),
                    (mark, _) => Finding::Assumed(mark.unwrap_or(Point)),
                }
            }
            // Or else `2,5` would have a decimal mark beside `1,125` with a thousands mark.
            (None, Some(_)) if self.finding.mark() != Some(Point) => Finding::Shown(Comma),
            _ => Finding::Shown(Point),
        };
        Ok(Notation { finding, ..self.notation() })
    }

    pub(crate) fn line(&self, row: usize) -> Option<usize> {
        self.lines.as_ref()?.starts.get(row).copied()
    }

    pub(crate) fn is_empty_row(&self, row: usize) -> bool {
        self.lines.as_ref().is_some_and(|lines| lines.empty_rows.binary_search(&row).is_ok())
    }

    /// `fault` completes the words "column `name`".
    pub(crate) fn fault(&self, row: Option<usize>, name: &str, fault: &str) -> Error {
        let name = if self.writing.has_header { quoted(name) } else { name.into() };
        let reason = format!("column {name} {fault}");
        match row.map(|row| (row, self.line(row))) {
            Some((_, Some(line))) => Error::on_line(&self.source, line, reason),
            Some((row, None))
                if let Some(first) = self.lines.as_ref().and_then(|it| it.first_row) =>
            {
                Error::in_file(format!("{}, row {}", self.source, first + row), reason)
            }
            Some((row, None)) if self.source != super::RECORD => {
                Error::in_file(format!("{}, row {row}", self.source), reason)
            }
            _ => Error::in_file(&self.source, reason),
        }
    }
}
