//! A sheet's cells as the text that the sheet has when it is saved as CSV, but with every digit.

use std::fmt::Write;

use calamine::{DataRef, ExcelDateTime, ExcelDateTimeType, Style};
use jiff::SignedDuration;

use crate::cells::time::DAYS_FROM_1900;
use crate::read::clock::{self, SECONDS_A_DAY};
use crate::read::table::cleaned;

/// What a cell held, as far as that matters once it is spelled.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Held {
    Text,
    /// It is spelled with a point.
    Number,
    /// A date at midnight, which is spelled without its time.
    Day,
    Moment,
}

/// What the format of a number adds to its meaning.
#[derive(Clone, Copy, Default)]
pub(super) enum Format {
    #[default]
    Plain,
    Percent,
    /// A code of so many digits, such as a postcode.
    Padded(usize),
}

impl Format {
    pub(super) fn of(style: &Style) -> Self {
        const BUILT_IN_PERCENT: [Option<u32>; 2] = [Some(9), Some(10)];
        let Some(format) = &style.number_format else { return Self::Plain };
        let code = &format.format_code;
        // A sign in quotes or after a backslash is only shown, and does not scale the number.
        let mut unquoted = code.split('"').step_by(2);
        if BUILT_IN_PERCENT.contains(&format.format_id)
            || unquoted.any(|part| part.replace("\\%", "").replace("_%", "").contains('%'))
        {
            Self::Percent
        } else if (2..32).contains(&code.len()) && code.bytes().all(|byte| byte == b'0') {
            Self::Padded(code.len())
        } else {
            Self::Plain
        }
    }
}

/// Adds the text of `cell` to `out`.
pub(super) fn spell(cell: &DataRef<'_>, format: Format, out: &mut String) -> Held {
    match cell {
        &DataRef::Int(whole) => return number(whole as f64, format, out),
        &DataRef::Float(real) => return number(real, format, out),
        DataRef::DateTime(serial) => return moment(serial, out),
        DataRef::String(text) => out.push_str(&cleaned(text)),
        DataRef::SharedString(text) => out.push_str(&cleaned(text)),
        DataRef::Bool(truth) => out.push_str(if *truth { "TRUE" } else { "FALSE" }),
        DataRef::DateTimeIso(text) => out.push_str(&text.replacen('T', " ", 1)),
        DataRef::DurationIso(text) => match text.parse::<SignedDuration>() {
            Ok(span) if (0..SECONDS_A_DAY).contains(&span.as_secs()) => time_of_day(span, out),
            Ok(span) => {
                return number(span.as_secs_f64() / SECONDS_A_DAY as f64, Format::Plain, out);
            }
            Err(_) => out.push_str(text),
        },
        DataRef::Error(error) => _ = write!(out, "{error}"),
        DataRef::Empty => {}
    }
    Held::Text
}

fn number(number: f64, format: Format, out: &mut String) -> Held {
    let is_whole = number.fract() == 0.0 && number.abs() < 1e16;
    let _ = match format {
        Format::Percent if number.is_finite() => write!(out, "{}%", hundredfold(number)),
        Format::Padded(width) if is_whole => write!(out, "{:0width$}", number as i64),
        _ if is_whole => write!(out, "{}", number as i64),
        _ => write!(out, "{number:?}"),
    };
    Held::Number
}

/// By moving the point, since 0.07 × 100 is 7.000000000000001.
fn hundredfold(number: f64) -> f64 {
    format!("{number}e2").parse().unwrap_or(number * 100.0)
}

/// A duration stays its number of days.
fn moment(serial: &ExcelDateTime, out: &mut String) -> Held {
    const DAYS_FROM_1904: f64 = 24_107.0;
    // Excel keeps no more than milliseconds.
    let span =
        |days: f64| SignedDuration::from_millis((days * SECONDS_A_DAY as f64 * 1e3).round() as i64);
    let days = serial.as_f64();
    if serial.is_duration() {
        return number(days, Format::Plain, out);
    }
    if (0.0..1.0).contains(&days) {
        time_of_day(span(days), out);
        return Held::Text;
    }
    let days_before_1970 =
        match *serial == ExcelDateTime::new(days, ExcelDateTimeType::DateTime, true) {
            true => DAYS_FROM_1904,
            // Excel counts a 29 February 1900, which there was not.
            false if (1.0..60.0).contains(&days) => DAYS_FROM_1900 - 1.0,
            false => DAYS_FROM_1900,
        };
    let Some(moment) = clock::reading(span(days) - span(days_before_1970)) else {
        return number(days, Format::Plain, out);
    };
    let has_time = moment != moment.start_of_day();
    clock::spell(moment, has_time, out);
    if has_time { Held::Moment } else { Held::Day }
}

fn time_of_day(since_midnight: SignedDuration, out: &mut String) {
    out.extend(clock::reading(since_midnight).map(|moment| moment.time().to_string()));
}
