//! A typed column on its way into a frame.

use std::borrow::Cow;

use arrow_array::Array;
use learnable_core::{TimeForm, Writing};

use super::columns::Family;
use super::numbers::numbers;
use super::texts::{Speller, Style};
use super::words::Coder;
use crate::Series;
use crate::cells::{Gaps, Numbers};
use crate::frame::{Meaning, Spellings};
use crate::read::Wanted;

/// From here on a double may not keep every digit of a whole number.
const LONG_CODE: f64 = 1e15;

pub(super) enum Growing {
    /// Numbers or times that go straight into the matrix of features.
    Feature(Passing),
    /// Numbers or times that become a series.
    Measures(Measures),
    Texts(Coder),
    /// It is only kept.
    Unused,
}

pub(super) struct Passing {
    is_time: bool,
    /// The first number that was not whole.
    fraction: Option<f64>,
}

pub(super) struct Measures {
    is_time: bool,
    cells: Vec<f64>,
    spellings: Spellings,
}

/// The row and the value of an infinite feature.
pub(super) struct Infinite(pub(super) usize, pub(super) f64);

impl Growing {
    pub(super) fn new(family: Family, is_declared: bool, is_series: bool) -> Self {
        let is_time = matches!(family, Family::Time { .. });
        if is_declared || family == Family::Text {
            Self::Texts(Coder::default())
        } else if is_series {
            Self::Measures(Measures { is_time, cells: Vec::new(), spellings: Spellings::default() })
        } else {
            Self::Feature(Passing { is_time, fraction: None })
        }
    }

    /// Takes the next rows, and hands them back if they are for the matrix.
    pub(super) fn take<'a>(
        &mut self,
        array: &'a dyn Array,
        gaps: &Gaps,
        style: Style,
    ) -> Result<Option<Cow<'a, [f64]>>, Infinite> {
        match self {
            Self::Feature(feature) => return feature.pass(array, gaps).map(Some),
            Self::Measures(measures) => measures.extend(array, gaps, style),
            Self::Texts(coder) => coder.extend(array, style),
            Self::Unused => {}
        }
        Ok(None)
    }

    /// Whether it is still worth [searching](Wanted::searched), after the rows from `start` on.
    pub(super) fn may_identify(&self, start: usize) -> bool {
        match self {
            Self::Measures(it) => it.is_time || !Wanted::have_fraction(&it.cells[start..]),
            Self::Texts(coder) => start > 0 || !Wanted::are_long(coder.lengths()),
            Self::Feature(_) | Self::Unused => false,
        }
    }
}

impl Passing {
    fn pass<'a>(&mut self, array: &'a dyn Array, gaps: &Gaps) -> Result<Cow<'a, [f64]>, Infinite> {
        let mut cells = numbers(array);
        if gaps.has_codes() && !self.is_time {
            cells
                .to_mut()
                .iter_mut()
                .filter(|it| gaps.has_code(**it))
                .for_each(|it| *it = f64::NAN);
        }
        // No early exit, so that the loop vectorises.
        if cells.iter().fold(false, |any, cell| any | cell.is_infinite())
            && let Some(row) = cells.iter().position(|cell| cell.is_infinite())
        {
            return Err(Infinite(row, cells[row]));
        }
        if self.fraction.is_none() && !array.data_type().is_integer() {
            self.fraction =
                cells.iter().copied().find(|&it| it != it as i64 as f64 && !it.is_nan());
        }
        Ok(cells)
    }

    pub(super) fn describe(&self, name: &str, writing: &mut Writing) {
        match self.is_time {
            true => drop(writing.times.insert(name.into(), TimeForm::Plain)),
            false => Numbers::after(self.fraction.as_slice(), None).describe(name, writing),
        }
    }
}

impl Measures {
    fn extend(&mut self, array: &dyn Array, gaps: &Gaps, style: Style) {
        let start = self.cells.len();
        self.cells.extend_from_slice(&numbers(array));
        let limit = if array.data_type().is_floating() { f64::INFINITY } else { LONG_CODE };
        let needs_text = |cell: f64| cell.abs() >= limit || gaps.has_code(cell);
        if self.is_time || !self.cells[start..].iter().any(|&cell| needs_text(cell)) {
            return;
        }
        let mut speller = Speller::new(array, style);
        for (row, cell) in self.cells[start..].iter_mut().enumerate().filter(|it| needs_text(*it.1))
        {
            if gaps.has_code(*cell) || cell.is_infinite() {
                self.spellings.keep(start + row, speller.text(row));
                *cell = if cell.is_infinite() { *cell } else { f64::NAN };
            } else {
                self.spellings.keep_number(start + row, speller.text(row), '.', usize::MAX);
            }
        }
    }

    pub(super) fn finish(self, name: &str) -> Series {
        let Self { is_time, mut cells, spellings } = self;
        let meaning = if is_time {
            Meaning::Times(TimeForm::Plain)
        } else if cells.iter().any(|cell| cell.is_infinite()) {
            cells.iter_mut().filter(|it| it.is_infinite()).for_each(|it| *it = f64::NAN);
            Meaning::SomeNumbers(Numbers::after(&cells, None))
        } else if cells.iter().all(|cell| cell.is_nan()) {
            Meaning::Nothing
        } else {
            Meaning::Numbers(Numbers::after(&cells, None))
        };
        Series { spellings, ..Series::new(name, meaning, cells) }
    }
}
