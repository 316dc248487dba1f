//! Settles the kind of a column that no model speaks for.

use std::borrow::Cow;

use learnable_core::Classes;

use super::series::tidy;
use super::{Frame, Header, Kept, Series, Slot};
use crate::Result;

impl Frame {
    /// Any column, or one that is [kept](Self::kept) beside them, as times or numbers if its cells
    /// are, and otherwise as categories. So one word among numbers makes them codes, and is no gap.
    ///
    /// # Errors
    /// As [`column`](Self::column) and [`set_times`](Self::set_times).
    pub fn interpreted(&self, column: &str) -> Result<Series> {
        let kept = self.kept.iter().find(|kept| kept.name() == column);
        let (mut frame, at) = match kept.filter(|_| {
            self.header.named(column).is_none_or(|at| matches!(self.columns[at], Slot::Unread))
        }) {
            Some(kept) => (self.with_only(kept)?, 0),
            None => (self.clone(), self.header.position(column)?),
        };
        if frame.has_times(at, 0..frame.n_rows) {
            frame.set_times(at)?;
        } else {
            let series = frame.series(at)?;
            if series.levels().is_none() && series.as_numbers(series.name(), &frame.origin).is_err()
            {
                frame.set_categorical(at)?;
            }
        }
        frame.series(at).map(Cow::into_owned)
    }

    /// A frame of just that column, whose gaps and decimal mark are those of this one's file.
    fn with_only(&self, kept: &Kept) -> Result<Self> {
        let (name, texts) = (kept.name(), kept.texts()?);
        let cells = texts
            .iter()
            .enumerate()
            .map(|(row, text)| tidy(if self.is_empty_row(row) { "" } else { text }));
        let words = Series::of_levels(name, cells, &self.origin.gaps);
        let has_codes = words.levels().into_iter().flatten().any(|level| Classes::is_code(level));
        let numbers = words.as_numbers(name, &self.origin).ok().filter(|_| !has_codes);
        let numbers = numbers.map(|numbers| Series::numbers(name, numbers.iter().copied()));
        let header = Header::new(self.source(), vec![name.into()], true);
        let columns = vec![Slot::Own(numbers.unwrap_or(words).into())];
        Ok(Self { columns, ..Self::bare(header, self.n_rows, (*self.origin).clone()) })
    }
}
