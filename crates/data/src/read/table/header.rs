//! Tells whether a table's first record names its columns.
//!
//! Each cell of that record is compared with the cells below it. It is a header if it does not look
//! like the rows, a row if it does, and otherwise the user is asked.

use std::collections::{HashMap, HashSet};

use super::known::Known;
use super::records::{Record, Records, SAMPLED_RECORDS};
use crate::cells::{Amount, Decimal, Gaps, is_amount};

/// With fewer rows below it, any cell may be unlike them.
const LEAST_NUMBERS: usize = 5;
const LEAST_WORDS: usize = 6;

/// What the first cell of a column is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Clue {
    /// A word above numbers.
    Name,
    /// A word that does not recur, above words that nearly all do.
    Outsider,
    /// Any other word that does not recur.
    Word,
    /// A number such as 2023 above fractions, or far outside the range below it.
    Stranger,
    /// A number like those below it.
    Number,
    /// A word that recurs below, or that the model knows.
    Level,
    Gap,
}

/// How the first record compares with the others.
pub(super) struct Clues<'a> {
    first: Record<'a>,
    known: Option<&'a Known>,
    clues: Vec<Clue>,
    /// The records that equal the first, which have no say, since they may be repeated headers.
    copies: usize,
    rows: usize,
    is_series: bool,
}

impl<'a> Clues<'a> {
    /// Of the record that follows the first `titles`.
    pub(super) fn new(
        records: &'a Records,
        titles: usize,
        gaps: &Gaps,
        known: Option<&'a Known>,
    ) -> Self {
        let (first, rows) = (records.get(titles), records.iter().skip(titles));
        let below = Vec::from_iter(rows.clone().filter(|it| !it.cells().eq(first.cells())));
        let clue = |(column, cell): (usize, &str)| match cell {
            _ if !is_amount(cell) && known.is_some_and(|it| it.has_level(cell)) => Clue::Level,
            _ if gaps.among_numbers(cell) => Clue::Gap,
            _ => {
                let cells = below.iter().map(|record| record.cell(column));
                Clue::of(cell, cells.filter(|cell| !gaps.among_numbers(cell)))
            }
        };
        Self {
            first,
            known,
            clues: first.cells().enumerate().map(clue).collect(),
            copies: rows.len() - below.len() - 1,
            rows: rows.len(),
            is_series: is_series(first, &below[..below.len().min(SAMPLED_RECORDS)]),
        }
    }

    /// `None` if it may be either.
    pub(super) fn is_header(&self) -> Option<bool> {
        let (names, numbers) = (self.count(Clue::Name), self.numbers());
        let is_all_words = numbers + self.count(Clue::Level) == 0;
        match self.known {
            Some(known) if known.is_header(self.first) => Some(true),
            // If this is wrong nothing is lost, since the model then finds no column of its own.
            Some(known) if known.writing.has_header => match names > 0
                || known.has_name_in(self.first)
                || is_all_words && self.count(Clue::Gap) < self.clues.len()
            {
                true => Some(true),
                false => (!self.has_odd_numbers()).then_some(false),
            },
            Some(_) if names == 0 && !counts_columns(self.first) => Some(false),
            _ => self.by_the_rows_alone(),
        }
    }

    fn by_the_rows_alone(&self) -> Option<bool> {
        let [names, outsiders, words, levels] =
            [Clue::Name, Clue::Outsider, Clue::Word, Clue::Level].map(|clue| self.count(clue));
        let (numbers, are_odd) = (self.numbers(), self.has_odd_numbers());
        let for_header = names + outsiders;
        let for_row = levels + if are_odd { 0 } else { numbers };
        match (names, numbers) {
            (0, 0) if levels == 0 && self.copies == 0 => Some(true),
            (0, 0) if levels == 0 => (!self.has_few_copies()).then_some(false),
            _ if for_header > for_row => Some(true),
            (1.., _) => (for_header == for_row && words > 0).then_some(true),
            _ if levels > outsiders => Some(false),
            _ => (!are_odd && (outsiders == 0 || !self.could_be_names())).then_some(false),
        }
    }

    /// Whether a record that equals this header is the header again, as where files were joined.
    /// Under the header `0,1`, the record `0,1` may well be a row.
    pub(super) fn cannot_be_a_row(&self) -> bool {
        let is_all_new_words = self.numbers() + self.count(Clue::Level) == 0;
        self.count(Clue::Name) + self.count(Clue::Stranger) > 0
            || is_all_new_words && (self.known.is_some() || self.has_few_copies())
    }

    fn has_few_copies(&self) -> bool {
        self.copies == 0 || self.clues.len() > 1 && 10 * self.copies <= self.rows
    }

    fn count(&self, wanted: Clue) -> usize {
        self.clues.iter().filter(|&&clue| clue == wanted).count()
    }

    fn numbers(&self) -> usize {
        self.count(Clue::Number) + self.count(Clue::Stranger)
    }

    /// Whether the record's numbers are more like names, such as years or codes, than like a row's.
    fn has_odd_numbers(&self) -> bool {
        self.are_distinct()
            && (self.count(Clue::Stranger) > self.count(Clue::Number) || self.is_series)
    }

    fn could_be_names(&self) -> bool {
        self.are_distinct() && self.first.cells().filter_map(value).all(|it| it.fract() == 0.0)
    }

    fn are_distinct(&self) -> bool {
        HashSet::<&str>::from_iter(self.first.filled()).len() == self.first.filled().count()
    }
}

impl Clue {
    fn of<'a>(first: &str, below: impl Iterator<Item = &'a str> + Clone) -> Self {
        let sample = below.clone().take(SAMPLED_RECORDS);
        let numbers = Vec::from_iter(sample.clone().filter_map(value));
        if 2 * numbers.len() > sample.count() {
            return match value(first) {
                Some(number) if is_stranger(number, &numbers) => Self::Stranger,
                Some(_) => Self::Number,
                None if below.clone().any(|cell| cell == first) => Self::Level,
                None => Self::Name,
            };
        }
        let mut counts = HashMap::<&str, usize>::new();
        below.for_each(|cell| *counts.entry(cell).or_default() += 1);
        let (words, singles) =
            (counts.values().sum::<usize>(), counts.values().filter(|&&it| it == 1).count());
        match counts.get(first) {
            Some(_) => Self::Level,
            None if is_amount(first) => Self::Number,
            None if words >= LEAST_WORDS && 10 * singles < words => Self::Outsider,
            None => Self::Word,
        }
    }
}

fn value(cell: &str) -> Option<f64> {
    let amount = || Amount::of(cell);
    (Decimal::Point.parse(cell))
        .or_else(|| amount().value(Decimal::Comma))
        .or_else(|| amount().value(Decimal::Point))
}

fn is_stranger(number: f64, below: &[f64]) -> bool {
    const RANGES_AWAY: f64 = 3.0;
    let [least, most] = [f64::min, f64::max].map(|pick| below.iter().copied().fold(below[0], pick));
    let is_far = (least - number).max(number - most) > RANGES_AWAY * (most - least) && least < most;
    let wholes = below.iter().filter(|it| it.fract() == 0.0).count();
    below.len() >= LEAST_NUMBERS && (is_far || number.fract() == 0.0 && 10 * wholes < below.len())
}

/// Whether the numbers of `first` run in an order that is no chance, and that no row has.
fn is_series(first: Record<'_>, below: &[Record<'_>]) -> bool {
    const TOO_LONG_FOR_CHANCE: usize = 7;
    // Whether its steps are even, whether many all go one way, and whether the numbers are years.
    let orders = |record: &Record<'_>| {
        let numbers = Vec::from_iter(record.cells().filter_map(value));
        let steps = Vec::from_iter(numbers.windows(2).map(|pair| pair[1] - pair[0]));
        let is_monotone = steps.iter().all(|step| step * steps[0] > 0.0);
        let is_even = steps.len() > 1 && steps.iter().all(|&step| step == steps[0]);
        let is_year = |it: &f64| it.fract() == 0.0 && (1900.0..2100.0).contains(it);
        let are_years = numbers.len() > 1 && numbers.iter().all(is_year);
        [is_monotone && is_even, is_monotone && numbers.len() >= TOO_LONG_FOR_CHANCE, are_years]
    };
    let is_alone =
        |order: usize| orders(&first)[order] && !below.iter().any(|it| orders(it)[order]);
    counts_columns(first) || !below.is_empty() && (0..3).any(is_alone)
}

/// Whether it is the header that pandas gives an array.
fn counts_columns(record: Record<'_>) -> bool {
    // The column of row names has no name.
    record.filled().count() + usize::from(record.cell(0).is_empty()) > 2
        && (0..).zip(record.filled()).all(|(n, cell)| cell == n.to_string())
}
