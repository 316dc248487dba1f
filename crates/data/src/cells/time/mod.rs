//! A column of dates and times, which settles together what each of its cells leaves open.

mod spelling;

use std::collections::BTreeSet;

use learnable_core::TimeForm;
use learnable_core::calendar::DAY;

use super::{Fault, Gaps};
pub use spelling::spell_time;
use spelling::{FIRST_YEAR, Readings};

/// As seconds since 1970, these are the years from 1973 to 5138. A larger number is milliseconds,
/// and a smaller one is no time unless its column was said to hold them.
const SECONDS: std::ops::Range<f64> = 1e8..1e11;
/// As a spreadsheet's days, these are the years from 1927 to 2119.
const DAYS: std::ops::Range<f64> = 1e4..8e4;
/// The first of 1970 among those.
pub(crate) const DAYS_FROM_1900: f64 = 25_569.0;
/// A word beside so few dates is one more level.
const FEW: usize = 5;

/// Whether a column with these distinct `cells` is one of dates or times, though some may be faulty.
pub(crate) fn are_times(cells: &[&str], gaps: &Gaps) -> bool {
    let (mut times, mut others, mut is_sure, mut has_code) = (0, 0, false, false);
    let half = cells.len() / 2;
    for cell in cells.iter().filter(|cell| !is_gap(cell, gaps)) {
        match Readings::of(cell) {
            Some(readings) => (times, is_sure) = (times + 1, is_sure || !readings.may_be_code),
            None if others >= half => return false,
            None => (others, has_code) = (others + 1, has_code || cell.contains(char::is_numeric)),
        }
    }
    match others {
        _ if !is_sure && are_something_else(cells) => false,
        0 => is_sure || times > FEW,
        _ => times > FEW.max(others) && (is_sure || !has_code),
    }
}

/// Whether `cells` that could each be a time are days of months such as `Jan-31`, or a mix of
/// `59:35` and `1:02:03`.
fn are_something_else(cells: &[&str]) -> bool {
    let day = |cell: &&str| {
        let (month, day) = cell.split_once('-')?;
        day.parse::<u8>().ok().filter(|_| month.starts_with(char::is_alphabetic))
    };
    let days = BTreeSet::from_iter(cells.iter().filter_map(day));
    let colons = |count| cells.iter().any(|cell| cell.matches(':').count() == count);
    matches!((days.first(), days.last()), (Some(1..), Some(28..=31))) || colons(1) && colons(2)
}

/// Whether nine in ten `numbers` are dates such as 20241231, and too many to be so by chance.
pub(crate) fn are_digit_dates(numbers: impl Iterator<Item = f64>) -> bool {
    let (mut dates, mut n_dates, mut others) = (BTreeSet::new(), 0, 0);
    for number in numbers.filter(|number| !number.is_nan()) {
        if as_digits(number).is_some() {
            dates.insert(number as u32);
            n_dates += 1;
        } else if others > 100 + n_dates {
            return false;
        } else {
            others += 1;
        }
    }
    // Codes such as 20240101 to 20240112 are counted up, and stay within one month.
    let month = |date: Option<&u32>| date.map(|date| date / 100);
    n_dates >= 9 * others && dates.len() > FEW && month(dates.first()) != month(dates.last())
}

/// The form of `numbers` that are said to be times. Seconds would not look like dates of digits in
/// even a quarter of the rows.
pub(crate) fn form_of_numbers(numbers: &[f64]) -> TimeForm {
    let known = || numbers.iter().filter(|number| !number.is_nan());
    match 4 * known().filter(|&&number| as_digits(number).is_some()).count() > known().count() {
        true => TimeForm::Digits,
        false if known().any(|number| number.abs() >= SECONDS.end) => TimeForm::Milliseconds,
        false if known().all(|number| DAYS.contains(number)) => TimeForm::Days,
        false => TimeForm::Seconds,
    }
}

/// What the two-digit years among these distinct `cells` leave open, to follow "column `x`". Unless
/// the order `is_told`, the year may also come first.
pub(crate) fn doubt_of_years(
    cells: &[String],
    form: TimeForm,
    is_told: bool,
) -> Option<&'static str> {
    let all = cells.iter().filter_map(|cell| Readings::of(cell));
    let short = Vec::from_iter(all.take_while(|it| it.short_year.is_some()));
    let has = |years: std::ops::Range<i16>| {
        short.iter().any(|it| it.short_year.is_some_and(|year| years.contains(&year)))
    };
    if has(FIRST_YEAR..FIRST_YEAR + 5) && has(FIRST_YEAR + 95..FIRST_YEAR + 100) {
        return Some("has years of two digits whose century is open; write them with four");
    }
    let span = |reading: fn(&Readings) -> Option<f64>| {
        let all = short.iter().map(reading).collect::<Option<Vec<_>>>()?;
        Some(all.iter().copied().reduce(f64::max)? - all.iter().copied().reduce(f64::min)?)
    };
    let own =
        span(if form == TimeForm::MonthFirst { |it| it.month_first } else { |it| it.day_first });
    // Days that are taken for years are spread over three decades.
    (!is_told && 2.0 * span(|it| it.year_first)? < own.unwrap_or(f64::INFINITY)).then_some(
        "seems to have its years first, in two digits; write them with four, or if they come last, \
         set the option `dates`",
    )
}

/// The order of day and month that the first telling one of `cells` shows.
pub(crate) fn shown_order(mut cells: impl Iterator<Item: AsRef<str>>) -> Option<TimeForm> {
    cells.find_map(|cell| match Readings::of(cell.as_ref())? {
        Readings { month_first: None, .. } => Some(TimeForm::DayFirst),
        Readings { day_first: None, .. } => Some(TimeForm::MonthFirst),
        _ => None,
    })
}

/// The order of a reader's option.
pub(crate) fn told_order(day_first: Option<bool>) -> Option<TimeForm> {
    day_first.map(|day_first| if day_first { TimeForm::DayFirst } else { TimeForm::MonthFirst })
}

/// The seconds since 1970 of a `cell` in a column of that `form`. NaN is a gap.
pub(crate) fn read_time(cell: &str, form: TimeForm, gaps: &Gaps) -> Result<f64, Fault> {
    if is_gap(cell, gaps) {
        return Ok(f64::NAN);
    }
    if let Some(number) = cell.parse::<f64>().ok().filter(|number| number.is_finite()) {
        return match form {
            _ if gaps.has_code(number) => Ok(f64::NAN),
            TimeForm::Seconds => Ok(number),
            TimeForm::Days => Ok(((number - DAYS_FROM_1900) * DAY).round()),
            TimeForm::Milliseconds => Ok(number / 1e3),
            _ if SECONDS.contains(&number.abs()) => Ok(number),
            _ => as_digits(number).ok_or(Fault::NotATime),
        };
    }
    let Readings { day_first, month_first, .. } = Readings::of(cell).ok_or(Fault::NotATime)?;
    match (form, day_first, month_first) {
        (TimeForm::DayFirst, seconds, _) => seconds.ok_or(Fault::OtherOrder("day")),
        (TimeForm::MonthFirst, _, seconds) => seconds.ok_or(Fault::OtherOrder("month")),
        (_, Some(one), Some(other)) if one != other => Err(Fault::OpenOrder),
        _ => day_first.or(month_first).ok_or(Fault::NotATime),
    }
}

fn as_digits(number: f64) -> Option<f64> {
    (number.fract() == 0.0).then(|| spelling::of_digits(number as i32))?
}

/// pandas writes the first of these, and MySQL the others.
fn is_gap(cell: &str, gaps: &Gaps) -> bool {
    gaps.among_numbers(cell) || ["NaT", "0000-00-00", "0000-00-00 00:00:00"].contains(&cell)
}
