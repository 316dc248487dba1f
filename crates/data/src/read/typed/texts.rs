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

/// How the program that wrote a file spells false and true.
pub(crate) type Truths = [&'static str; 2];

/// Adds the text of a cell that is not null.
type Spell<'a> = Box<dyn Fn(usize, &mut String) + 'a>;

/// Gives the text of any cell of one array.
pub(super) struct Speller<'a> {
    array: &'a dyn Array,
    spell: Spell<'a>,
    text: String,
}

impl<'a> Speller<'a> {
    pub(super) fn new(array: &'a dyn Array, truths: Truths) -> Self {
        Self { array, spell: spelling(array, truths), text: String::new() }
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
pub(crate) fn texts(array: &dyn Array, truths: Truths) -> Option<Vec<String>> {
    (Family::of(array.data_type()) != Family::Other).then(|| {
        let mut speller = Speller::new(array, truths);
        (0..array.len()).map(|row| speller.text(row).into()).collect()
    })
}

fn spelling<'a>(array: &'a dyn Array, truths: Truths) -> Spell<'a> {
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
            .push_str(truths[usize::from(it.value(row))])),
        Int64 => each!(mapped(array, |it: i64| it), |it, row, out| write!(out, "{}", it[row])),
        UInt64 => each!(mapped(array, |it: u64| it), |it, row, out| write!(out, "{}", it[row])),
        Decimal32(..) => decimals!(Decimal32Type),
        Decimal64(..) => decimals!(Decimal64Type),
        Decimal128(..) => decimals!(Decimal128Type),
        Decimal256(..) => decimals!(Decimal256Type),
        Date32 => moments(
            array,
            mapped(array, |days: i32| SignedDuration::from_hours(24 * i64::from(days))),
            false,
        ),
        Date64 => moments(array, spans(array, TimeUnit::Millisecond), false),
        Timestamp(unit, ref zone) => moments(array, spans(array, unit), zone.is_some()),
        Time32(unit) | Time64(unit) => each!(spans(array, unit), |it, row, out| {
            clock::reading(it[row]).map(|moment| write!(out, "{}", moment.time()))
        }),
        Dictionary(..) if !array.as_any_dictionary().values().is_empty() => {
            let coded = array.as_any_dictionary();
            let (values, spell) = (coded.values(), spelling(coded.values(), truths));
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

/// As pandas does, this leaves the time out if it is midnight in every cell.
fn moments<'a>(array: &dyn Array, since_1970: Vec<SignedDuration>, has_zone: bool) -> Spell<'a> {
    let has_time = |(row, it): (usize, &SignedDuration)| {
        array.is_valid(row) && (it.as_secs() % SECONDS_A_DAY != 0 || it.subsec_nanos() != 0)
    };
    let with_time = has_zone || since_1970.iter().enumerate().any(has_time);
    Box::new(move |row, out| match clock::reading(since_1970[row]) {
        Some(moment) => {
            clock::spell(moment, with_time, out);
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
