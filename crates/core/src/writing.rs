//! How a training file was written.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

/// How a table's file was written. A model keeps this, so that nothing about a file of new rows
/// need be guessed where that file leaves it open.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Writing {
    /// Whether the file named its columns, so that the names mean something in another.
    pub has_header: bool,
    /// The character between cells.
    pub delimiter: Option<char>,
    /// The decimal mark, if any number had a mark or the reader was told it.
    pub decimal_mark: Option<char>,
    /// The words that meant a gap, unless they were the usual ones.
    pub missing: Option<Vec<String>>,
    /// By column, the currency or `%` that its numbers had.
    pub units: BTreeMap<String, String>,
    /// The columns whose numbers were all whole, so that `4.098` there is more likely 4098.
    pub whole_columns: BTreeSet<String>,
    /// Whether `03/04/2024` is the third of April, if the reader was told.
    pub day_first: Option<bool>,
    /// The columns of dates and times. A model has those as seconds since 1970.
    pub times: BTreeMap<String, TimeForm>,
}

/// How a column's dates were written. Those that cannot be mistaken, such as `2024-04-03` and
/// `3 Apr 2024`, are read under any form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum TimeForm {
    /// None had its day or its month first, as a number.
    Plain,
    /// As `31/12/2024`.
    DayFirst,
    /// As `12/31/2024`.
    MonthFirst,
    /// As the number 20241231.
    Digits,
    /// As seconds since 1970.
    Seconds,
    /// As milliseconds since 1970.
    Milliseconds,
    /// As a spreadsheet's count of days, in which 25569 is the first of 1970.
    Days,
}
