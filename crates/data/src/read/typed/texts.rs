//! Typed cells as the text that a CSV file of the same table holds.

use std::fmt::Write;

use arrow_array::Array;
use arrow_array::cast::AsArray;
use arrow_array::types::{Decimal32Type, Decimal64Type, Decimal128Type, Decimal256Type};
use arrow_schema::{DataType, TimeUnit};
use jiff::SignedDuration;

use super::columns::Family;
use super::numbers::{mapped, numbers, ticks_a_second};
use crate::read::clock::{self, SECONDS_A_DAY};

/// What the types leave open about their text.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Style {
    /// False and true, as the program that wrote the file spells them.
    pub(super) truths: [&'static str; 2],
    /// Whether midnight is spelled out, and not only its day.
    pub(super) shows_midnight: bool,
}

/// Adds the text of a cell that is not null.
type Spell<'a> = Box<dyn Fn(usize, &mut String) + 'a>;

/// Gives the text of any cell of one array.
pub(super) struct Speller<'a> {
    array: &'a dyn Array,
    spell: Spell<'a>,
    text: String,
}

impl<'a> Speller<'a> {
    pub(super) fn new(array: &'a dyn Array, style: Style) -> Self {
        Self { array, spell: spelling(array, style), text: String::new() }
    }

    /// It is empty for a gap.
    pub(super) fn text(&mut self, row: usize) -> &str {
        self.text.clear();
        if self.array.is_valid(row) {
            (self.spell)(row, &mut self.text);
        }
        &self.text
    }
}

/// The text of every cell, unless the type has none.
pub(crate) fn texts(array: &dyn Array, style: Style) -> Option<Vec<String>> {
    (Family::of(array.data_type()) != Family::Other).then(|| {
        let mut speller = Speller::new(array, style);
        (0..array.len()).map(|row| speller.text(row).into()).collect()
    })
}

fn spelling<'a>(array: &'a dyn Array, style: Style) -> Spell<'a> {
    use DataType::*;
    macro_rules! each {
        ($cells:expr, |$own:ident, $row:ident, $out:ident| $spell:expr) => {{
            let $own = $cells;
            Box::new(move |$row, $out| _ = $spell)
        }};
    }
    macro_rules! decimals {
        ($type:ty) => {
            each!(array.as_primitive::<$type>(), |it, row, out| out
                .push_str(&it.value_as_string(row)))
        };
    }
    match *array.data_type() {
        Utf8 => each!(array.as_string::<i32>(), |it, row, out| out.push_str(it.value(row))),
        LargeUtf8 => each!(array.as_string::<i64>(), |it, row, out| out.push_str(it.value(row))),
        Utf8View => each!(array.as_string_view(), |it, row, out| out.push_str(it.value(row))),
        Binary => each!(array.as_binary::<i32>(), |it, row, out| bytes(it.value(row), out)),
        LargeBinary => each!(array.as_binary::<i64>(), |it, row, out| bytes(it.value(row), out)),
        BinaryView => each!(array.as_binary_view(), |it, row, out| bytes(it.value(row), out)),
        FixedSizeBinary(_) => {
            each!(array.as_fixed_size_binary(), |it, row, out| bytes(it.value(row), out))
        }
        Boolean => each!(array.as_boolean(), |it, row, out| out
            .push_str(style.truths[usize::from(it.value(row))])),
        Int64 => each!(mapped(array, |it: i64| it), |it, row, out| write!(out, "{}", it[row])),
        UInt64 => each!(mapped(array, |it: u64| it), |it, row, out| write!(out, "{}", it[row])),
        Decimal32(..) => decimals!(Decimal32Type),
        Decimal64(..) => decimals!(Decimal64Type),
        Decimal128(..) => decimals!(Decimal128Type),
        Decimal256(..) => decimals!(Decimal256Type),
        Date32 | Date64 | Timestamp(..) => moments(array, style),
        Time32(unit) | Time64(unit) => each!(spans(array, unit), |it, row, out| {
            clock::reading(it[row]).map(|moment| write!(out, "{}", moment.time()))
        }),
        Duration(unit) => each!(spans(array, unit), |it, row, out| duration(it[row], out)),
        Dictionary(..) if !array.as_any_dictionary().values().is_empty() => {
            let coded = array.as_any_dictionary();
            let (values, spell) = (coded.values(), spelling(coded.values(), style));
            each!(coded.normalized_keys(), |it, row, out| values
                .is_valid(it[row])
                .then(|| spell(it[row], out)))
        }
        ref kind if kind.is_integer() => {
            each!(numbers(array), |it, row, out| write!(out, "{}", it[row] as i64))
        }
        _ => each!(numbers(array), |it, row, out| (!it[row].is_nan()).then(|| write!(
            out,
            "{:?}",
            it[row]
        ))),
    }
}

fn spans(array: &dyn Array, unit: TimeUnit) -> Vec<SignedDuration> {
    let rate = ticks_a_second(unit);
    let span =
        |it: i64| SignedDuration::new(it / rate, (it % rate * (1_000_000_000 / rate)) as i32);
    match array.data_type() {
        DataType::Time32(_) => mapped(array, |it: i32| span(it.into())),
        _ => mapped(array, span),
    }
}

/// As pandas prints it: `1 days 02:30:00`, and half an hour less than none as `-1 days +23:30:00`.
fn duration(span: SignedDuration, out: &mut String) {
    let day = i128::from(SECONDS_A_DAY) * 1_000_000_000;
    let (days, rest) = (span.as_nanos().div_euclid(day), span.as_nanos().rem_euclid(day));
    if let Some(moment) = clock::reading(SignedDuration::from_nanos(rest as i64)) {
        let _ = write!(out, "{days} days {}{}", if days < 0 { "+" } else { "" }, moment.time());
    }
}

fn since_1970(array: &dyn Array) -> Vec<SignedDuration> {
    match *array.data_type() {
        DataType::Date32 => {
            mapped(array, |days: i32| SignedDuration::from_hours(24 * i64::from(days)))
        }
        DataType::Date64 => spans(array, TimeUnit::Millisecond),
        DataType::Timestamp(unit, _) => spans(array, unit),
        _ => Vec::new(),
    }
}

fn is_midnight(since_1970: SignedDuration) -> bool {
    since_1970.as_secs() % SECONDS_A_DAY == 0 && since_1970.subsec_nanos() == 0
}

/// Whether `array` has more than days, which pandas stores as timestamps too.
pub(super) fn has_time_of_day(array: &dyn Array) -> bool {
    since_1970(array)
        .into_iter()
        .enumerate()
        .any(|(row, it)| array.is_valid(row) && !is_midnight(it))
}

fn moments<'a>(array: &dyn Array, style: Style) -> Spell<'a> {
    let since_1970 = since_1970(array);
    let has_zone = matches!(array.data_type(), DataType::Timestamp(_, Some(_)));
    Box::new(move |row, out| match clock::reading(since_1970[row]) {
        Some(moment) => {
            clock::spell(
                moment,
                has_zone || style.shows_midnight || !is_midnight(since_1970[row]),
                out,
            );
            out.push_str(if has_zone { "+00:00" } else { "" });
        }
        None => _ = write!(out, "{}", since_1970[row].as_secs()),
    })
}

/// Old programs store text so. Other bytes are spelled in hexadecimal, and 16 of them as a UUID.
fn bytes(cell: &[u8], out: &mut String) {
    match str::from_utf8(cell) {
        Ok(text) if !text.contains(|c: char| c.is_control() && !c.is_whitespace()) => {
            out.push_str(text)
        }
        _ => {
            for (at, byte) in cell.iter().enumerate() {
                let dash = if cell.len() == 16 && [4, 6, 8, 10].contains(&at) { "-" } else { "" };
                let _ = write!(out, "{dash}{byte:02x}");
            }
        }
    }
}
