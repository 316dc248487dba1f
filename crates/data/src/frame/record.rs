//! The values of one record, read just as [`Frame::record`](crate::Frame::record) and a model would
//! read them, but without allocating.

use std::borrow::Cow;
use std::fmt::Write;

use learnable_core::Writing;

use super::series::tidy;
use super::{Cell, Origin, RECORD};
use crate::cells::time::read_time;
use crate::cells::{Decimal, Numbers};

/// Reads values by the conventions of a model's training file.
#[derive(Debug)]
pub struct RecordReader(Origin);

/// What a [`RecordReader`] knows of a column of numbers or times.
#[derive(Debug)]
pub struct NumberColumn {
    numbers: Numbers,
    /// Its name, if it has times.
    times: Option<String>,
}

impl RecordReader {
    /// One for a model whose `training` file was written so.
    pub fn like(training: &Writing) -> Self {
        Self(Origin::typed(RECORD).like(training))
    }

    /// The model's numeric column of this `name`.
    pub fn number_column(&self, name: &str) -> NumberColumn {
        let training = self.0.training.as_deref();
        let has_times = training.is_some_and(|it| it.times.contains_key(name));
        NumberColumn {
            numbers: Numbers::like(name, training),
            times: has_times.then(|| name.into()),
        }
    }

    /// The number in `cell`, or NaN for a gap. `None` if it is faulty, and then a frame of the record
    /// says how. `room` is working memory.
    #[inline]
    pub fn number(&self, column: &NumberColumn, cell: &Cell<'_>, room: &mut String) -> Option<f64> {
        match (cell, &column.times) {
            (Cell::Number(number), _) if number.is_infinite() => None,
            (&Cell::Number(number), None) => {
                Some(if self.0.gaps.has_code(number) { f64::NAN } else { number })
            }
            (_, None) => {
                let text = spelled(cell, Decimal::Point, room);
                column.numbers.clone().read(&self.0.notation_of(&text).ok()?, &text).ok()
            }
            (_, Some(name)) => {
                let text = spelled(cell, Decimal::Point, room);
                let form = self.0.notation().time_form(name, [&text].into_iter())?;
                read_time(&text, form, &self.0.gaps).ok()
            }
        }
    }

    /// The text of `cell` in a column of categories, unless it is an infinite number.
    #[inline]
    pub fn level<'a>(&self, cell: &'a Cell<'_>, room: &'a mut String) -> Option<Cow<'a, str>> {
        let is_infinite = matches!(cell, Cell::Number(number) if number.is_infinite());
        (!is_infinite).then(|| spelled(cell, self.0.notation().decimal(), room))
    }

    /// Whether `text` is a gap in a column of categories, if it is none of training's levels.
    pub fn is_gap(&self, text: &str) -> bool {
        self.0.gaps.among_words(text)
    }

    /// `text` as a program would write it, if it is a number with a comma.
    pub fn without_comma<'a>(&self, text: &str, room: &'a mut String) -> Option<&'a str> {
        let number = text.contains(',').then(|| self.0.notation().decimal().parse(text))??;
        Some(written(number, Decimal::Point, room))
    }
}

#[inline]
fn spelled<'a>(cell: &'a Cell<'_>, decimal: Decimal, room: &'a mut String) -> Cow<'a, str> {
    match *cell {
        Cell::Text(ref text) => tidy(text),
        Cell::Number(number) if !number.is_nan() => written(number, decimal, room).into(),
        _ => "".into(),
    }
}

fn written(number: f64, decimal: Decimal, room: &mut String) -> &str {
    room.clear();
    write!(room, "{number}").expect("a string takes any text");
    if let Some(at) = room.find('.').filter(|_| decimal == Decimal::Comma) {
        room.replace_range(at..=at, ",");
    }
    room
}
