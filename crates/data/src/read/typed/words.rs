//! A column of text, whose distinct cells are each read once, as a CSV file's would be.

use std::collections::HashMap;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef};

use super::texts::{Speller, Style};
use crate::Series;
use crate::cells::{Gaps, Notation, Numbers};
use crate::frame::{Meaning, Spellings};
use crate::read::table::cleaned;

/// The code of an entry of a dictionary that no row has had yet.
const UNMET: u32 = u32::MAX;

/// The texts of a column that is being read.
#[derive(Default)]
pub(super) struct Coder {
    known: HashMap<String, u32, foldhash::fast::RandomState>,
    codes: Vec<u32>,
    /// The last array's dictionary, and the codes of its entries.
    dictionary: Option<(ArrayRef, Vec<u32>)>,
}

/// The texts of a whole column.
pub(super) struct Words {
    /// In the order in which they first came.
    words: Vec<String>,
    /// Each row's place among them.
    codes: Vec<u32>,
}

impl Coder {
    pub(super) fn extend(&mut self, array: &dyn Array, style: Style) {
        let Self { known, codes, dictionary } = self;
        let mut code_of = |text: &str| {
            let (text, next) = (cleaned(text), known.len() as u32);
            known.get(&*text).copied().unwrap_or_else(|| *known.entry(text.into()).or_insert(next))
        };
        if let Some(truth) = array.as_boolean_opt() {
            let mut met = [UNMET; 3];
            return codes.extend(truth.iter().map(|cell| {
                let entry = cell.map_or(2, usize::from);
                remembered(&mut met[entry], || code_of(style.truths.get(entry).unwrap_or(&"")))
            }));
        }
        let Some(coded) = array.as_any_dictionary_opt().filter(|it| !it.values().is_empty()) else {
            let mut speller = Speller::new(array, style);
            return codes.extend((0..array.len()).map(|row| code_of(speller.text(row))));
        };
        let values = coded.values();
        dictionary.take_if(|(last, _)| !last.to_data().ptr_eq(&values.to_data()));
        let (_, met) =
            dictionary.get_or_insert_with(|| (values.clone(), vec![UNMET; values.len()]));
        let (mut speller, nulls, mut gap) = (Speller::new(values, style), array.nulls(), UNMET);
        codes.extend(coded.normalized_keys().into_iter().enumerate().map(|(row, key)| {
            match nulls.is_some_and(|nulls| nulls.is_null(row)) {
                true => remembered(&mut gap, || code_of("")),
                false => remembered(&mut met[key], || code_of(speller.text(key))),
            }
        }));
    }

    /// Those of the distinct texts so far.
    pub(super) fn lengths(&self) -> impl Iterator<Item = usize> {
        self.known.keys().map(String::len)
    }

    pub(super) fn finish(self) -> Words {
        let mut words = vec![String::new(); self.known.len()];
        self.known.into_iter().for_each(|(word, code)| words[code as usize] = word);
        Words { words, codes: self.codes }
    }
}

#[inline]
fn remembered(code: &mut u32, find: impl FnOnce() -> u32) -> u32 {
    if *code == UNMET {
        *code = find();
    }
    *code
}

impl Words {
    pub(super) fn get(&self, row: usize) -> &str {
        &self.words[self.codes[row] as usize]
    }

    /// Whether at least half of the cells that are known are not numbers.
    pub(super) fn are_levels(&self, notation: &Notation<'_>) -> bool {
        let mut counts = vec![0usize; self.words.len()];
        self.codes.iter().for_each(|&code| counts[code as usize] += 1);
        let is_code = |word: &str| word.parse().is_ok_and(|it| notation.gaps.has_code(it));
        let (mut numbers, mut words) = (0, 0);
        for (word, count) in self.words.iter().zip(counts) {
            if notation.are_words([word].into_iter()) {
                words += count;
            } else if !notation.gaps.among_numbers(word) && !is_code(word) {
                numbers += count;
            }
            if 2 * words > self.codes.len() {
                break;
            }
        }
        words >= numbers.max(1)
    }

    pub(super) fn into_levels(mut self, name: &str, gaps: &Gaps) -> Series {
        // The first bytes settle most comparisons without a visit to the text.
        let start = |word: &str| {
            let mut bytes = [0; 8];
            bytes.iter_mut().zip(word.bytes()).for_each(|(place, byte)| *place = byte);
            u64::from_be_bytes(bytes)
        };
        let levels = self.words.iter().enumerate().filter(|(_, word)| !gaps.among_words(word));
        let mut order = Vec::from_iter(levels.map(|(code, word)| (start(word), word, code)));
        order.sort_unstable();
        let order = Vec::from_iter(order.into_iter().map(|(.., code)| code));
        let mut ranks = vec![f64::NAN; self.words.len()];
        order.iter().enumerate().for_each(|(rank, &code)| ranks[code] = rank as f64);
        let cells = Vec::from_iter(self.codes.iter().map(|&code| ranks[code as usize]));
        let mut spellings = Spellings::default();
        if self.words.iter().any(|word| !word.is_empty() && gaps.among_words(word)) {
            let gaps = (0..cells.len()).filter(|&row| cells[row].is_nan());
            gaps.for_each(|row| spellings.keep(row, self.get(row)));
        }
        let levels = order.into_iter().map(|code| std::mem::take(&mut self.words[code]));
        Series { spellings, ..Series::new(name, Meaning::Levels(levels.collect()), cells) }
    }

    /// For numbers that are stored as text. The spellings of `most` measurements are kept.
    pub(super) fn into_numbers(self, name: &str, notation: &Notation<'_>, most: usize) -> Series {
        let mut reader = Numbers::like(name, notation.training);
        let read = Vec::from_iter(self.words.iter().map(|word| reader.read(notation, word).ok()));
        let cells = self.codes.iter().map(|&code| read[code as usize].unwrap_or(f64::NAN));
        let (cells, mut spellings) = (Vec::from_iter(cells), Spellings::default());
        for (row, cell) in cells.iter().enumerate() {
            match cell.is_nan() {
                true => spellings.keep(row, self.get(row)),
                false => spellings.keep_number(row, self.get(row), notation.decimal().mark(), most),
            }
        }
        let meaning = match read.contains(&None) {
            true => Meaning::SomeNumbers(reader),
            false if cells.iter().all(|cell| cell.is_nan()) => Meaning::Nothing,
            false => Meaning::Numbers(reader),
        };
        Series { spellings, ..Series::new(name, meaning, cells) }
    }
}
