//! The periods of pandas, which it stores as their number since 1970.

use arrow_schema::Field;
use jiff::SignedDuration;
use serde_json::Value;

use crate::read::clock;

/// What the numbers count.
#[derive(Clone, Copy)]
pub(super) enum Period {
    /// An hour or less, in nanoseconds.
    Tick(i64),
    Day,
    Weekday,
    /// It ends so many days after a Sunday.
    Week(i64),
    Month,
    Quarter,
    Year,
}

impl Period {
    pub(super) fn of(field: &Field) -> Option<Self> {
        const DAYS: [&str; 7] = ["SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"];
        const SECOND: i64 = 1_000_000_000;
        let is_period = field.extension_type_name() == Some("pandas.period");
        let notes = field.extension_type_metadata().filter(|_| is_period)?;
        let notes = serde_json::from_str::<Value>(notes).ok()?;
        // Periods of `3h` are numbered in hours too.
        let length = notes["freq"].as_str()?.trim_start_matches(|c: char| c.is_ascii_digit());
        let (unit, end) = length.split_once('-').unwrap_or((length, ""));
        // The second spellings are those before pandas 2.2.
        Some(match unit {
            "ns" | "N" => Self::Tick(1),
            "us" | "U" => Self::Tick(1_000),
            "ms" | "L" => Self::Tick(1_000_000),
            "s" | "S" => Self::Tick(SECOND),
            "min" | "T" => Self::Tick(60 * SECOND),
            "h" | "H" => Self::Tick(3600 * SECOND),
            "D" => Self::Day,
            "B" => Self::Weekday,
            "W" => Self::Week(DAYS.iter().position(|&day| day == end)? as i64),
            "M" => Self::Month,
            "Q" => Self::Quarter,
            "Y" | "A" => Self::Year,
            _ => return None,
        })
    }

    /// As pandas prints it, but a time of day always has its seconds.
    pub(super) fn spell(self, number: i64) -> Option<String> {
        let count = i32::try_from(number).ok().map(i64::from);
        let day = |days: i64| Some(clock::reading(SignedDuration::from_hours(24 * days))?.date());
        let within =
            |parts: i64| Some((1970 + count?.div_euclid(parts), count?.rem_euclid(parts) + 1));
        Some(match self {
            Self::Tick(nanos) => {
                let since_1970 = i128::from(number) * i128::from(nanos);
                let mut text = String::new();
                let moment = clock::reading(SignedDuration::try_from_nanos_i128(since_1970)?)?;
                clock::spell(moment, true, &mut text);
                text
            }
            Self::Day => day(count?)?.to_string(),
            // 1970 began on a Thursday.
            Self::Weekday => day(count? + 2 * (count? + 3).div_euclid(5))?.to_string(),
            Self::Week(end) => {
                let last = 7 * count? - 4 + end;
                format!("{}/{}", day(last - 6)?, day(last)?)
            }
            Self::Month => within(12).map(|(year, month)| format!("{year}-{month:02}"))?,
            Self::Quarter => within(4).map(|(year, quarter)| format!("{year}Q{quarter}"))?,
            Self::Year => within(1)?.0.to_string(),
        })
    }
}
