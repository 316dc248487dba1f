//! What the text of a cell means. Files, frames and single records all read their cells here, which
//! is why a model answers the same for each.
#![cfg_attr(not(feature = "read"), allow(dead_code, unreachable_pub))]

mod amount;
mod columns;
mod formula;
mod gaps;
mod number;
pub(crate) mod time;

use learnable_core::{TimeForm, Writing, quoted};

pub(crate) use amount::{Amount, is_amount};
pub(crate) use columns::{KnownLevels, Levels, Numbers, ends_like_thousands, first_oddity};
pub use formula::guarded;
pub(crate) use formula::unguarded;
pub(crate) use gaps::Gaps;
pub use number::Decimal;
#[cfg(feature = "read")]
pub(crate) use number::is_number;

/// What can be done about a word in a column of numbers to train on.
pub(crate) const WAYS_OUT: &str =
    "correct the cell, name it in the option `missing`, or declare the column `categorical`";
/// The same, where the column cannot become one of categories.
pub(crate) const NO_WAY_OUT: &str = "numbers are needed here";

/// What is known of a file's decimal mark.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Finding {
    /// No number has a mark.
    Open,
    /// Every number with a mark, such as `4.098`, could be read both ways.
    Assumed(Decimal),
    /// An option or a cell has shown it.
    Shown(Decimal),
}

impl Finding {
    #[inline]
    pub(crate) fn mark(self) -> Option<Decimal> {
        match self {
            Self::Open => None,
            Self::Assumed(decimal) | Self::Shown(decimal) => Some(decimal),
        }
    }
}

/// The conventions by which some cells are read.
#[derive(Clone, Copy)]
pub(crate) struct Notation<'a> {
    pub(crate) gaps: &'a Gaps,
    pub(crate) finding: Finding,
    /// How the training file was written, if these are new rows for a model.
    pub(crate) training: Option<&'a Writing>,
    /// The reader's option.
    pub(crate) day_first: Option<bool>,
}

impl Notation<'_> {
    #[inline]
    pub(crate) fn decimal(&self) -> Decimal {
        self.finding.mark().unwrap_or(Decimal::Point)
    }

    /// How to read the `cells` of a column that was called `name` in training, if it had times.
    ///
    /// Cells that contradict training are refused, and not believed: an earlier part of their file
    /// may already have been read in training's order.
    pub(crate) fn time_form(
        &self,
        name: &str,
        cells: impl Iterator<Item: AsRef<str>>,
    ) -> Option<TimeForm> {
        let told = time::told_order(self.day_first);
        Some(match *self.training?.times.get(name)? {
            form @ (TimeForm::Seconds | TimeForm::Milliseconds | TimeForm::Days) => form,
            form @ (TimeForm::DayFirst | TimeForm::MonthFirst) if told.is_none() => form,
            form => told.or_else(|| time::shown_order(cells)).unwrap_or(form),
        })
    }

    /// Whether at least half of the `cells` that are known are not numbers.
    pub(crate) fn are_words(&self, cells: impl Iterator<Item: AsRef<str>>) -> bool {
        let (mut numbers, mut words) = (0usize, 0usize);
        for cell in cells {
            let cell = cell.as_ref();
            match self.decimal().parse(cell) {
                Some(number) => numbers += usize::from(!self.gaps.has_code(number)),
                None if self.gaps.among_numbers(cell) => {}
                None if is_amount(cell) => numbers += 1,
                None => words += 1,
            }
        }
        words >= numbers.max(1)
    }
}

/// Why a cell of a column of numbers or times is refused.
#[derive(Debug)]
pub(crate) enum Fault {
    NotANumber,
    /// With what the other numbers have, and where they are.
    OtherUnit(Box<str>),
    /// Its mark may part the thousands or begin the fraction.
    Ambiguous,
    NotATime,
    /// Its day may come first, or its month.
    OpenOrder,
    /// With what comes first in the other dates.
    OtherOrder(&'static str),
}

impl Fault {
    /// Completes the words "column `x`". `way_out` is for a cell that is no number.
    pub(crate) fn describe(&self, cell: &str, way_out: &str) -> String {
        let cell = quoted(cell);
        match self {
            Self::NotANumber => format!("is {cell}, which is not a finite number; {way_out}"),
            Self::OtherUnit(others) => format!("is {cell}, but {others}; write all alike"),
            Self::NotATime if way_out == NO_WAY_OUT => {
                format!("is {cell}, but a date or a time is needed here, such as `2024-12-31`")
            }
            Self::NotATime => format!("is {cell}, which is not a date or a time; {way_out}"),
            Self::OpenOrder => format!(
                "is {cell}, and none of its dates shows whether the day or the month comes first; \
                 set the option `dates` to `day-first` or `month-first`"
            ),
            Self::OtherOrder(first) => format!(
                "is {cell}, but its other dates, training or the option `dates` put the {first} first; write \
                 all alike, or give a new file's own order in that option"
            ),
            Self::Ambiguous => format!(
                "is {cell}, which may have a decimal mark or a thousands mark; give it as a \
                 number, or read its file with the option `decimal`"
            ),
        }
    }
}

/// Completes the words "column `x`" for a gap where a value is needed.
pub(crate) fn describe_gap(cell: &str) -> String {
    match cell {
        "" => "is empty; fill it in, or remove the row".into(),
        cell => format!(
            "is missing ({}); fill it in, remove the row, or name the words that mean a gap in the \
             option `missing`",
            quoted(cell)
        ),
    }
}
