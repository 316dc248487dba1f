//! Numbers with something around them: a currency, a percent sign, brackets, or some other mark.

use std::borrow::Cow;

use super::number::{Decimal, is_number};

pub(crate) const PERCENT: &str = "%";

/// Longer spellings come before those that they contain.
const UNITS: &[&str] = &[
    PERCENT, "US$", "CA$", "AU$", "NZ$", "HK$", "R$", "A$", "C$", "$", "€", "£", "¥", "￥", "₹",
    "₩", "₽", "₺", "₪", "₫", "₴", "₦", "₱", "฿", "zł", "Kč", "kr.", "kr", "Rs.", "Rs", "Fr.",
    "USD", "EUR", "GBP", "CHF", "JPY", "INR", "CNY", "CAD", "AUD", "SEK", "NOK", "DKK", "PLN",
    "BRL", "MXN",
];

/// The unit of this `name`, which need not be copied if it is one of ours.
pub(crate) fn unit_called(name: &str) -> Cow<'static, str> {
    UNITS
        .iter()
        .find(|&&unit| unit == name)
        .map_or_else(|| name.to_owned().into(), |&unit| unit.into())
}

/// A cell as a spreadsheet formats a number, such as `($5.00)` or `12 %`.
#[derive(Clone, Copy)]
pub(crate) struct Amount<'a> {
    /// What is left of the cell, which may be no number at all.
    pub(crate) numeral: &'a str,
    pub(crate) unit: Option<&'static str>,
    is_negated: bool,
}

impl<'a> Amount<'a> {
    pub(crate) fn of(cell: &'a str) -> Self {
        let (rest, minus_outside) = without_minus(cell);
        // Most cells are plain numbers or words, and are spared the list.
        let is_digit = |c: char| c.is_ascii_digit();
        let is_bare = rest.starts_with(is_digit) && rest.ends_with(is_digit);
        let units =
            if is_bare || !rest.contains(|c| is_digit(c) || c == '-') { &[] } else { UNITS };
        let without = |&unit: &&'static str| {
            let before = rest.strip_prefix(unit).filter(|_| unit != PERCENT);
            Some((before.or_else(|| rest.strip_suffix(unit))?.trim(), unit))
        };
        let shares_an_end = |unit: &&&str| {
            let (unit, rest) = (unit.as_bytes(), rest.as_bytes());
            unit.first() == rest.first() || unit.last() == rest.last()
        };
        match units.iter().filter(shares_an_end).find_map(without) {
            // The accounting format shows nought as a dash.
            Some(("-", unit)) => Self { numeral: "0", unit: Some(unit), is_negated: false },
            Some((rest, unit)) if !minus_outside => {
                let (numeral, is_negated) = without_minus(rest);
                Self { numeral, unit: Some(unit), is_negated }
            }
            Some((numeral, unit)) => Self { numeral, unit: Some(unit), is_negated: true },
            None => Self { numeral: rest, unit: None, is_negated: minus_outside },
        }
    }

    pub(crate) fn value(self, decimal: Decimal) -> Option<f64> {
        let size = decimal.parse(self.numeral).filter(|size| size.is_sign_positive())?;
        Some(if self.is_negated { -size } else { size })
    }
}

/// `text` without a minus sign or the brackets that stand for one, and whether it had them.
fn without_minus(text: &str) -> (&str, bool) {
    let bracketed = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    match bracketed.or_else(|| text.strip_prefix(['-', '−'])) {
        Some(rest) => (rest.trim(), true),
        None => (text.strip_prefix('+').unwrap_or(text), false),
    }
}

/// Whether `cell` is a number or an amount, under either decimal mark.
pub(crate) fn is_amount(cell: &str) -> bool {
    is_number(cell) || is_number(Amount::of(cell).numeral)
}

/// The number in `<0.5`, `5 cm` or `5 ± 1`, and what stands before and after it, if `cell` is of
/// that form. Letters before a number make it a name, like `A1`, and so do several words after it,
/// like `71 Elm Street`.
pub(crate) fn marked_number(cell: &str) -> Option<(&str, (&str, &str))> {
    let is_digit = |c: char| c.is_ascii_digit();
    let cell = cell.split_inclusive('±').next()?;
    let (start, end) = (cell.find(is_digit)?, cell.rfind(is_digit)? + 1);
    let before = cell[..start].trim_end_matches(['-', '−', '+', '.', ' ']);
    let is_name = before.contains(|c: char| c.is_alphabetic() || c == '#');
    let (number, after) = (&cell[start..end], cell[end..].trim());
    let is_name =
        is_name || after.starts_with(char::is_uppercase) && after.contains(' ') && after.len() > 5;
    (!is_name && is_number(number)).then_some((number, (before, after)))
}
