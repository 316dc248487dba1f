//! What a column's values do not tell of how they were written.
//!
//! A file is read before anyone has said that `007` is a code, or that `NA` is a country. Nearly
//! every cell is written as its value would be printed, so the few others are all that must be kept
//! for a model to read the column in its own way.

use std::collections::HashMap;
use std::sync::Arc;

use learnable_core::Classes;

/// So many digits always survive as a double.
const EXACT_DIGITS: usize = 15;

#[derive(Clone, Debug, Default)]
pub(crate) struct Spellings {
    words: Vec<Arc<str>>,
    places: HashMap<Arc<str>, u32>,
    /// For each row up to the last that has one, the place of its word from 1, or else 0.
    rows: Vec<u32>,
    /// Whether a number has a leading zero, or more digits than its value keeps.
    pub(crate) has_codes: bool,
    /// Whether some numbers' spellings were not kept.
    pub(crate) is_partial: bool,
}

impl Spellings {
    pub(crate) fn get(&self, row: usize) -> Option<&str> {
        let place = self.rows.get(row)?.checked_sub(1)?;
        Some(&self.words[place as usize])
    }

    /// For a gap, or a word among numbers. Rows must come in order.
    pub(crate) fn keep(&mut self, row: usize, cell: &str) {
        if cell.is_empty() {
            return;
        }
        let place = self.places.get(cell).copied().unwrap_or_else(|| {
            let (word, place) = (Arc::<str>::from(cell), self.words.len() as u32 + 1);
            self.words.push(word.clone());
            self.places.insert(word, place);
            place
        });
        self.rows.resize(row, 0);
        self.rows.push(place);
    }

    /// For a number with the decimal `mark`. Past the `most` spellings, a column without codes is
    /// taken for measurements such as `2.50`, and no more are kept.
    pub(crate) fn keep_number(&mut self, row: usize, cell: &str, mark: char, most: usize) {
        let digits = cell.strip_prefix('-').unwrap_or(cell);
        let is_code = Classes::is_code(digits) || digits.len() > EXACT_DIGITS && is_digits(digits);
        if !is_code && (self.is_partial || is_plain(digits, mark) && cell != "-0") {
            return;
        }
        self.keep(row, cell);
        self.has_codes |= is_code;
        self.is_partial |= !self.has_codes && self.words.len() > most;
    }
}

/// Whether a number without a sign or a leading zero is written as its value would be printed.
fn is_plain(number: &str, mark: char) -> bool {
    number.len() <= EXACT_DIGITS
        && match number.split_once(mark) {
            Some((whole, part)) => is_digits(whole) && is_digits(part) && !part.ends_with('0'),
            None => is_digits(number),
        }
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
