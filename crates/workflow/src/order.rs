//! Whether the rows are ordered in time.

use std::collections::HashSet;

use learnable_core::{Error, Features, Result, quoted};
use learnable_data::{Frame, Kind};

use crate::columns::columns_of;
use crate::kinds::words_of;

/// With fewer distinct times, there is no period for each of five folds.
const LEAST_TIMES: usize = 6;
/// The share of the changes from row to row that must go one way. The others let a file be sorted by
/// shop and then by date.
const ONE_WAY: f64 = 0.9;

/// The names of a date's parts from the largest, each with more than its greatest value.
const PARTS: [(&[&str], f64); 5] = [
    (&["year", "yr"], 10_000.0),
    (&["month", "mnth", "mon", "mo"], 13.0),
    (&["day", "dom"], 32.0),
    (&["hour", "hr"], 25.0),
    (&["minute"], 61.0),
];
const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

/// Which column orders the rows in time, so that tuning and early stopping validate on later rows.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Time {
    /// A feature of dates by which the file is sorted, or its columns of year, month and day.
    #[default]
    Auto,
    /// None does.
    None,
    /// This one, by name or by number from 1. It has dates or numbers, and may be dropped.
    Column(String),
}

impl<S: Into<String>> From<S> for Time {
    fn from(column: S) -> Self {
        Self::Column(column.into())
    }
}

/// A time for each training row, and the columns that gave it.
pub(crate) struct Order {
    pub(crate) columns: Vec<String>,
    pub(crate) times: Vec<f64>,
}

impl Order {
    /// That of the `column` of `frame`, for these of its `rows`.
    pub(crate) fn given(frame: &Frame, column: usize, rows: &[usize]) -> Result<Self> {
        let name = frame.header().names()[column].clone();
        let all = frame.features(&[column])?;
        if columns_of(&all)[0].levels().is_some() {
            let (source, name) = (frame.source(), quoted(&name));
            return Err(Error::data(format!(
                "{source}: {name} has neither dates nor numbers, so it cannot order the rows in time"
            )));
        }
        let times = rows.iter().map(|&row| all.cells().row(row).get(0)).collect();
        Ok(Self { columns: vec![name], times })
    }

    /// The first by which the `deciding` rows of `features` are sorted. `kinds` are its columns'.
    pub(crate) fn find(features: &Features, kinds: &[Kind], deciding: &[usize]) -> Option<Self> {
        let columns = columns_of(features);
        let of_dates = (0..kinds.len()).filter(|&at| kinds[at] == Kind::Time).map(|at| Self {
            columns: vec![columns[at].name().into()],
            times: features.cells().iter().map(|row| row.get(at)).collect(),
        });
        // A time of day alone comes round again.
        let of_dates =
            of_dates.filter(|it| deciding.iter().any(|&row| it.times[row].abs() > 86_400.0));
        // The hours of a day may come in any order, though the days do not.
        let of_parts = (1..=PARTS.len()).rev().filter_map(|most| Self::of_parts(features, most));
        of_dates.chain(of_parts).find(|order| order.is_followed_by(deciding))
    }

    /// That of the columns that are called as the `most` largest parts of a date, if the last is there.
    fn of_parts(features: &Features, most: usize) -> Option<Self> {
        let columns = columns_of(features);
        let called = |names: &[&str]| {
            // Of `arrival_date_day_of_month` the part is the day, and `day_of_week` is none.
            let part = |name: &str| {
                let words = words_of(name);
                let end = words.iter().position(|word| word == "of").unwrap_or(words.len());
                let is_of_month = words.get(end + 1).is_none_or(|whole| whole == "month");
                words[..end].last().filter(|_| is_of_month).cloned()
            };
            columns.iter().position(|it| part(it.name()).is_some_and(|it| names.contains(&&*it)))
        };
        let places = Vec::from_iter(PARTS[..most].iter().map(|(names, _)| called(names)));
        // A month needs no year beside it, but a day needs its month.
        let first = usize::from(places[0].is_none() && most > 1);
        let mut order = Self { columns: Vec::new(), times: vec![0.0; features.n_rows()] };
        for (&at, (_, span)) in places.iter().zip(PARTS).skip(first) {
            let column = &columns[at?];
            let month = |level: &String| {
                let start = level.get(..3).unwrap_or_default().to_lowercase();
                let place = MONTHS.iter().position(|&month| month == start);
                place.map(|place| place as f64 + 1.0).or(level.parse().ok()).unwrap_or(f64::NAN)
            };
            let levels = column.levels().map(|levels| Vec::from_iter(levels.iter().map(month)));
            for (time, row) in order.times.iter_mut().zip(features.cells().iter()) {
                let cell = row.get(at?);
                let value =
                    levels.as_ref().filter(|_| !cell.is_nan()).map_or(cell, |it| it[cell as usize]);
                *time = *time * span + if (0.0..span).contains(&value) { value } else { f64::NAN };
            }
            order.columns.push(column.name().into());
        }
        Some(order)
    }

    fn is_followed_by(&self, rows: &[usize]) -> bool {
        let times = rows.iter().map(|&row| self.times[row]).filter(|time| !time.is_nan());
        let (mut later, mut earlier) = (0.0, 0.0);
        for (before, time) in times.clone().zip(times.clone().skip(1)) {
            later += f64::from(time > before);
            earlier += f64::from(time < before);
        }
        let mut distinct = HashSet::new();
        let mut new = times.clone().filter(|time| distinct.insert(time.to_bits()));
        2 * times.count() > rows.len()
            && f64::max(later, earlier) >= ONE_WAY * (later + earlier)
            && new.nth(LEAST_TIMES - 1).is_some()
    }
}
