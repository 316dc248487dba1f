//! One cell that may be a date, a time of day, or both.

use jiff::Timestamp;
use jiff::civil::{Date, ISOWeekDate, Weekday};
use learnable_core::calendar::{DAY, MONTHS, WEEKDAYS, place_of};

use crate::cells::Decimal;

/// Seven of these begin as the English ones do, and a column must be read whole.
const GERMAN_MONTHS: [&str; 12] = [
    "Januar",
    "Februar",
    "März",
    "April",
    "Mai",
    "Juni",
    "Juli",
    "August",
    "September",
    "Oktober",
    "November",
    "Dezember",
];
/// Years of two digits begin with this one.
pub(super) const FIRST_YEAR: i16 = 1940;
/// No spelling is longer, so a review is turned away at once.
const LONGEST: usize = 64;

/// The seconds since 1970 that a cell stands for, under each order of day and month. A cell without
/// a zone counts as UTC, and a time of day alone or a duration from the start of 1970.
#[derive(Clone, Copy, Debug)]
pub(super) struct Readings {
    pub(super) day_first: Option<f64>,
    pub(super) month_first: Option<f64>,
    /// Whether a code may well look like this, as `2011-12`, `10.11.12` and `3:45` do.
    pub(super) may_be_code: bool,
    /// The year, if it has two digits.
    pub(super) short_year: Option<i16>,
    /// The date if it were written as `24/12/31`.
    pub(super) year_first: Option<f64>,
}

impl Readings {
    pub(super) fn of(cell: &str) -> Option<Self> {
        if cell.len() > LONGEST {
            return None;
        }
        let (date, clock, year) = split_off_clock(cell)?;
        let dates = match date.trim_end_matches([' ', ',', 'T', ':']) {
            "" if cell.contains(':') && year.is_empty() => Self::plain(0.0, true),
            date if let Some(days) = date.strip_suffix(" days") => {
                Self::plain(f64::from(days.parse::<u16>().ok()?) * DAY, false)
            }
            _ if clock > 2.0 * DAY => return None,
            date => Self::of_date(date, year)?,
        };
        let [day_first, month_first] =
            [dates.day_first, dates.month_first].map(|it| Some(it? + clock));
        day_first.or(month_first).map(|_| Self { day_first, month_first, ..dates })
    }

    fn plain(seconds: f64, may_be_code: bool) -> Self {
        let [day_first, month_first] = [Some(seconds); 2];
        Self { day_first, month_first, may_be_code, short_year: None, year_first: None }
    }

    fn of_date(date: &str, year_after_clock: &str) -> Option<Self> {
        let (mut numbers, mut count, mut month, mut period) = ([""; 3], 0, None, None);
        for run in runs(date).chain(runs(year_after_clock)) {
            if is_digits(run) {
                *numbers.get_mut(count)? = run;
                count += 1;
                continue;
            }
            match place_of(run, &MONTHS).or_else(|| place_of(run, &GERMAN_MONTHS)) {
                Some(place) if month.is_none() => month = Some(place as i8 + 1),
                _ if matches!(run, "Q" | "W") && period.is_none() => period = Some(run),
                _ if place_of(run, &WEEKDAYS).is_some() => {}
                _ if ["st", "nd", "rd", "th", "at"].contains(&run) && count > 0 => {}
                _ => return None,
            }
        }
        let numbers = &numbers[..count];
        let small = |digits: &str| digits.parse::<i8>().ok().filter(|_| digits.len() <= 2);
        let on = |year, month: Option<i8>, day| midnight(year_of(year)?, month?, small(day)?);
        let short_year = numbers.last().filter(|_| numbers.iter().all(|it| it.len() <= 2));
        let short_year = short_year.and_then(|digits| year_of(digits));
        let (seconds, may_be_code) = match (month, numbers) {
            (None, &[year, number] | &[number, year]) if period.is_some() && year.len() == 4 => {
                (start_of(period == Some("Q"), year_of(year)?, small(number)?), false)
            }
            _ if period.is_some() => return None,
            (Some(_), &[year]) if year.len() == 4 => (on(year, month, "1"), false),
            // Excel writes a month as `Apr-24`, and a day as `24-Apr`.
            (Some(_), &[year]) if date.strip_suffix(year).is_some_and(|it| it.ends_with('-')) => {
                (on(year, month, "1"), true)
            }
            (Some(_), &[year, day]) if year.len() == 4 => (on(year, month, day), false),
            (Some(_), &[day, year]) => (on(year, month, day), false),
            (None, &[digits]) => (of_digits(digits.parse().ok()?), true),
            (None, &[year, month]) | (None, &[month, year])
                if year.len() == 4 && month.len() == 2 && date.contains(['-', '/', '年']) =>
            {
                (on(year, small(month), "1"), true)
            }
            (None, &[year, month, day]) if year.len() == 4 => (on(year, small(month), day), false),
            (None, &[one, other, year]) => {
                let may_be_code = year.len() == 2 && !date.contains('/');
                if may_be_code && (one.len(), other.len()) != (2, 2) {
                    return None;
                }
                let (day_first, month_first) =
                    (on(year, small(other), one), on(year, small(one), other));
                let year_first = on(one, small(other), year).filter(|_| short_year.is_some());
                return Some(Self { day_first, month_first, may_be_code, short_year, year_first });
            }
            _ => return None,
        };
        Some(Self { short_year, ..Self::plain(seconds?, may_be_code) })
    }
}

/// The runs of digits, and those of anything else but the marks that part them.
fn runs(text: &str) -> impl Iterator<Item = &str> {
    text.split([' ', '-', '/', '.', ',', '年', '月', '日']).flat_map(|mut piece| {
        std::iter::from_fn(move || {
            let is_digit = piece.chars().next()?.is_ascii_digit();
            let end = piece.find(|c: char| c.is_ascii_digit() != is_digit).unwrap_or(piece.len());
            let run;
            (run, piece) = piece.split_at(end);
            Some(run)
        })
    })
}

/// What comes before the time of day, that time in seconds less its zone's offset, and the year if
/// that comes last, as in `Wed Apr 3 10:00:00 2024`.
fn split_off_clock(cell: &str) -> Option<(&str, f64, &str)> {
    let (date, clock) = match (cell.find(':'), cell.split_once('T')) {
        (Some(colon), _) => {
            let hour = cell[..colon].trim_end_matches(|c: char| c.is_ascii_digit()).len();
            // A web server's log has a colon after the year.
            cell.split_at(if colon - hour == 4 { colon + 1 } else { hour })
        }
        (None, Some((date, clock))) if date.len() == 8 && is_digits(date) => (date, clock),
        _ => return Some((cell, 0.0, "")),
    };
    let end =
        clock.find(|c: char| !c.is_ascii_digit() && !":.,".contains(c)).unwrap_or(clock.len());
    let (face, mut rest) = clock.split_at(end);
    let mut fields = face.split(':');
    let (hour, minute, second) = match (fields.next()?, fields.next(), fields.next(), fields.next())
    {
        (all, None, ..) => {
            (all.get(..2)?, all.get(2..4)?, all.get(4..).filter(|it| !it.is_empty()))
        }
        (hour, Some(minute), second, None) if hour.len() <= 2 && minute.len() == 2 => {
            (hour, minute, second)
        }
        _ => return None,
    };
    let (mut hour, minute) = (hour.parse::<u32>().ok()?, minute.parse::<u32>().ok()?);
    let second = second.map_or(Some(0.0), |it| match it.contains(',') {
        true => Decimal::Comma.parse(it),
        false => it.parse().ok(),
    })?;
    if take(&mut rest, &["am", "a.m."]) {
        hour = (hour <= 12).then_some(hour % 12)?;
    } else if take(&mut rest, &["pm", "p.m."]) {
        hour = (hour <= 12).then_some(hour % 12 + 12)?;
    }
    let seconds = f64::from(3600 * hour + 60 * minute) + second;
    let offset = take_zone(&mut rest)?;
    let year = rest.trim();
    (minute < 60 && second < 61.0 && (year.is_empty() || is_digits(year))).then_some((
        date,
        seconds - offset,
        year,
    ))
}

/// Whether `rest` began with one of `words`, in any case. It then loses that.
fn take(rest: &mut &str, words: &[&str]) -> bool {
    let text = rest.trim_start();
    let found =
        words.iter().find(|it| text.get(..it.len()).is_some_and(|s| s.eq_ignore_ascii_case(it)));
    found.map(|word| *rest = &text[word.len()..]).is_some()
}

/// The seconds by which the zone that `rest` may begin with is ahead of UTC.
fn take_zone(rest: &mut &str) -> Option<f64> {
    /// The names that RFC 5322 gives a meaning, and two of Europe. Others stand for several zones.
    const NAMED: [(&str, f64); 13] = [
        ("UTC", 0.0),
        ("GMT", 0.0),
        ("Z", 0.0),
        ("EST", -5.0),
        ("EDT", -4.0),
        ("CST", -6.0),
        ("CDT", -5.0),
        ("MST", -7.0),
        ("MDT", -6.0),
        ("PST", -8.0),
        ("PDT", -7.0),
        ("CET", 1.0),
        ("CEST", 2.0),
    ];
    let named = NAMED.iter().find(|(name, _)| take(rest, &[name])).map_or(0.0, |it| it.1);
    let sign = match take(rest, &["+"]) {
        true => 1.0,
        false if take(rest, &["-"]) => -1.0,
        false => return Some(3600.0 * named),
    };
    let offset;
    (offset, *rest) = rest.split_once(' ').unwrap_or((rest, ""));
    let (hours, minutes) =
        offset.split_once(':').or(offset.split_at_checked(2)).unwrap_or((offset, ""));
    let minutes = if minutes.is_empty() { 0 } else { minutes.parse::<u8>().ok()? };
    let hours = hours.parse::<u8>().ok().filter(|&hours| hours <= 14 && minutes < 60)?;
    Some(sign * (3600.0 * f64::from(hours) + 60.0 * f64::from(minutes)))
}

fn year_of(digits: &str) -> Option<i16> {
    match (digits.len(), digits.parse::<i16>().ok()?) {
        (2, year) => Some(FIRST_YEAR + (year - FIRST_YEAR).rem_euclid(100)),
        (4, year @ 1..) => Some(year),
        _ => None,
    }
}

/// The date that is written as `20241231`. Of other centuries, those are more likely just numbers.
pub(super) fn of_digits(number: i32) -> Option<f64> {
    let number = Some(number).filter(|it| (19_000_000..21_000_000).contains(it))?;
    midnight((number / 10_000) as i16, (number / 100 % 100) as i8, (number % 100) as i8)
}

/// The start of a quarter, or else of a week of ISO 8601.
fn start_of(is_quarter: bool, year: i16, number: i8) -> Option<f64> {
    if is_quarter {
        return midnight(year, number.checked_mul(3)? - 2, 1);
    }
    let monday = ISOWeekDate::new(year, number, Weekday::Monday).ok()?.date();
    midnight(monday.year(), monday.month(), monday.day())
}

fn midnight(year: i16, month: i8, day: i8) -> Option<f64> {
    const EPOCH: Date = Date::constant(1970, 1, 1);
    // Both orders of day and month are tried, and the error of a wrong one would allocate.
    (1..=12).contains(&month).then_some(())?;
    (1..=Date::new(year, month, 1).ok()?.days_in_month()).contains(&day).then_some(())?;
    Some(Date::new(year, month, day).ok()?.duration_since(EPOCH).as_secs() as f64)
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// `seconds` since 1970 in ISO 8601, to the microsecond, and without a time of day at midnight.
///
/// ```
/// assert_eq!(learnable_data::spell_time(86_400.0), "1970-01-02");
/// assert_eq!(learnable_data::spell_time(-0.5), "1969-12-31 23:59:59.5");
/// ```
pub fn spell_time(seconds: f64) -> String {
    match Timestamp::from_microsecond((seconds * 1e6).round() as i64) {
        Ok(moment) if seconds % DAY == 0.0 => moment.strftime("%Y-%m-%d").to_string(),
        Ok(moment) => moment.strftime("%Y-%m-%d %H:%M:%S%.f").to_string(),
        Err(_) => seconds.to_string(),
    }
}
