//! A column of dates and times, which settles together what each of its cells leaves open.

mod spelling;

use learnable_core::TimeForm;

use super::{Fault, Gaps};
use spelling::Readings;
pub use spelling::spell_time;

/// As seconds since 1970, these are the years from 1973 to 5138. A larger number is milliseconds,
/// and a smaller one is no time unless its column was said to hold them.
const SECONDS: std::ops::Range<f64> = 1e8..1e11;
/// A word beside so few dates is one more level.
const FEW: usize = 5;

/// Whether a column with these distinct `cells` is one of dates or times, though some may be faulty.
pub(crate) fn are_times<'a>(cells: impl ExactSizeIterator<Item = &'a str>, gaps: &Gaps) -> bool {
    let (mut times, mut others, mut is_sure, mut has_code) = (0, 0, false, false);
    let half = cells.len() / 2;
    for cell in cells.filter(|cell| !is_gap(cell, gaps)) {
        match Readings::of(cell) {
            Some(readings) => (times, is_sure) = (times + 1, is_sure || !readings.may_be_code),
            None if others >= half => return false,
            None => (others, has_code) = (others + 1, has_code || cell.contains(char::is_numeric)),
        }
    }
    match others {
        0 => is_sure || times > FEW,
        _ => times > FEW.max(others) && (is_sure || !has_code),
    }
}

/// Whether all `numbers` are dates such as 20241231, and too many to be so by chance.
pub(crate) fn are_digit_dates(numbers: impl Iterator<Item = f64>) -> bool {
    let mut dates = std::collections::HashSet::new();
    let is_date = |number: f64| !dates.insert(number.to_bits()) || as_digits(number).is_some();
    // Codes such as 20240101 to 20240112 are counted up, and stay within one month.
    let spans_months = |dates: &std::collections::HashSet<u64>| {
        let mut months = dates.iter().map(|&bits| (f64::from_bits(bits) / 100.0).floor());
        months.next().is_some_and(|first| months.any(|month| month != first))
    };
    numbers.filter(|number| !number.is_nan()).all(is_date)
        && dates.len() > FEW
        && spans_months(&dates)
}

/// The form of `numbers` that are said to be times.
pub(crate) fn form_of_numbers(numbers: impl Iterator<Item = f64> + Clone) -> TimeForm {
    let mut known = numbers.filter(|number| !number.is_nan());
    match known.clone().all(|number| as_digits(number).is_some()) {
        true => TimeForm::Digits,
        false if known.any(|number| number.abs() >= SECONDS.end) => TimeForm::Milliseconds,
        false => TimeForm::Seconds,
    }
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
    spelling::of_digits(&number.to_string())
}

/// pandas writes the first of these, and MySQL the others.
fn is_gap(cell: &str, gaps: &Gaps) -> bool {
    gaps.among_numbers(cell) || ["NaT", "0000-00-00", "0000-00-00 00:00:00"].contains(&cell)
}
