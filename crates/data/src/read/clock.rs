//! Spells the dates and times of typed cells as a CSV file has them.

use std::fmt::Write;

use jiff::SignedDuration;
use jiff::civil::{DateTime, date};

pub(super) const SECONDS_A_DAY: i64 = 86_400;

/// What a clock shows so long after the start of 1970, unless that is beyond the year 9999.
pub(super) fn reading(since_1970: SignedDuration) -> Option<DateTime> {
    date(1970, 1, 1).at(0, 0, 0, 0).checked_add(since_1970).ok()
}

/// As `2024-04-03`, or `with_time` as `2024-04-03 10:30:00`.
pub(super) fn spell(moment: DateTime, with_time: bool, out: &mut String) {
    let _ = match with_time {
        true => write!(out, "{} {}", moment.date(), moment.time()),
        false => write!(out, "{}", moment.date()),
    };
}
