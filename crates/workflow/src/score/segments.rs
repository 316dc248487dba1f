//! Divides rows into segments by one column: its levels, its ranges or its periods.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use learnable_core::calendar::DAY;
use learnable_core::prelude::*;
use learnable_data::{Cell, Kind, Series, spell_time};

/// A column of numbers with no more values than this has a segment for each.
const FEW_VALUES: usize = 12;
const RANGES: usize = 5;
/// The ends of the ranges are quantiles of at most so many values.
const MOST_SORTED: usize = 20_000;
const MOST_PERIODS: usize = 20;
/// Beyond so many levels, the rarest are one segment.
const MOST_LEVELS: usize = 1000;

/// Rows, divided by one column.
#[derive(Clone, Debug)]
pub(crate) struct Division {
    pub(crate) column: String,
    /// Each segment's name and rows. The segment of gaps has no name, and none is empty.
    pub(crate) parts: Vec<(Option<String>, Vec<usize>)>,
}

type Named = Vec<(String, Vec<usize>)>;

impl Division {
    /// By the column at `place` of `features`, which is called `column`.
    pub(crate) fn of_feature(column: &str, features: &Features, place: usize, kind: Kind) -> Self {
        let cells = Vec::from_iter(features.cells().iter().map(|row| row.get(place)));
        let levels = features.schema().and_then(|schema| schema.columns()[place].levels());
        Self::new(column, &cells, levels, kind)
    }

    /// Of these `rows` of a column.
    pub(super) fn of_series(series: &Series, rows: &[usize]) -> Result<Self> {
        Ok(Self::new(series.name(), &cells_of(series, rows)?, series.levels(), series.kind()))
    }

    /// Levels come largest first, ranges and periods in order, and gaps last.
    pub(crate) fn new(column: &str, cells: &[f64], levels: Option<&[String]>, kind: Kind) -> Self {
        let (gaps, known): (Vec<_>, Vec<_>) =
            (0..cells.len()).partition(|&row| cells[row].is_nan());
        let named = match (levels, kind) {
            (Some(levels), _) => by_level(cells, &known, levels),
            (None, Kind::Time) => {
                by_period(cells, &known).unwrap_or_else(|| by_range(cells, &known, spell_time))
            }
            (None, _) => by_range(cells, &known, spell_number),
        };
        let parts = named.into_iter().map(|(name, rows)| (Some(name), rows)).chain([(None, gaps)]);
        Self { column: column.into(), parts: parts.filter(|(_, rows)| !rows.is_empty()).collect() }
    }
}

/// The number or the place of the level in each of `rows`, or NaN.
pub(crate) fn cells_of(series: &Series, rows: &[usize]) -> Result<Vec<f64>> {
    let levels = series.levels().into_iter().flatten();
    let places = HashMap::<&str, usize>::from_iter(levels.map(|it| &**it).zip(0..));
    let all = Vec::from_iter(series.cells().map(|cell| match cell {
        Cell::Number(number) => number,
        Cell::Text(level) => places[&*level] as f64,
        _ => f64::NAN,
    }));
    let cells = rows.iter().map(|&row| all.get(row).copied()).collect::<Option<Vec<_>>>();
    cells.ok_or_else(|| Error::data("the frame lacks some of the test rows"))
}

fn grouped(rows: &[usize], count: usize, place: impl Fn(usize) -> usize) -> Vec<Vec<usize>> {
    let mut groups = vec![Vec::new(); count];
    rows.iter().for_each(|&row| groups[place(row)].push(row));
    groups
}

fn by_level(cells: &[f64], known: &[usize], levels: &[String]) -> Named {
    let groups = grouped(known, levels.len(), |row| cells[row] as usize);
    let mut all = Vec::from_iter(levels.iter().zip(groups).filter(|(_, rows)| !rows.is_empty()));
    all.sort_by_key(|(name, rows)| (Reverse(rows.len()), *name));
    let rare = all.split_off(if all.len() > MOST_LEVELS { MOST_LEVELS - 1 } else { all.len() });
    let others = format!("({} other levels)", rare.len());
    let others = (others, rare.into_iter().flat_map(|(_, rows)| rows).collect());
    all.into_iter().map(|(name, rows)| (name.clone(), rows)).chain([others]).collect()
}

fn by_range(cells: &[f64], known: &[usize], spell: fn(f64) -> String) -> Named {
    let values = || known.iter().map(|&row| cells[row]);
    let tops = few_values(values()).unwrap_or_else(|| {
        let mut sorted = Vec::from_iter(values().step_by(known.len().div_ceil(MOST_SORTED)));
        sorted.sort_unstable_by(f64::total_cmp);
        let quantile = |part: usize| sorted[(part * sorted.len()).div_ceil(RANGES).max(1) - 1];
        // A value that fills a whole range, as 0 often does, has a segment to itself.
        let top = |part| match quantile(part) {
            top if top == quantile(part - 1) => vec![top.next_down(), top],
            top if part < RANGES => vec![top],
            _ => Vec::new(),
        };
        let mut tops = Vec::from_iter((1..=RANGES).flat_map(top));
        tops.sort_unstable_by(f64::total_cmp);
        tops
    });
    let groups =
        grouped(known, tops.len() + 1, |row| tops.partition_point(|&top| top < cells[row]));
    let named = |rows: Vec<usize>| {
        let end = |pick: fn(f64, f64) -> f64| rows.iter().map(|&row| cells[row]).reduce(pick);
        let (low, high) = (end(f64::min)?, end(f64::max)?);
        Some((
            if low < high { format!("{} to {}", spell(low), spell(high)) } else { spell(low) },
            rows,
        ))
    };
    groups.into_iter().filter_map(named).collect()
}

/// The distinct values in order, if they are few.
fn few_values(values: impl Iterator<Item = f64>) -> Option<Vec<f64>> {
    let mut distinct = Vec::new();
    for value in values {
        if let Err(place) = distinct.binary_search_by(|it: &f64| it.total_cmp(&(value + 0.0))) {
            distinct.insert(place, value + 0.0);
        }
        if distinct.len() > FEW_VALUES {
            return None;
        }
    }
    Some(distinct)
}

/// The shortest of days, months, quarters and years of which there are not too many. `None` if all
/// rows lie in one day, or in too many years.
fn by_period(cells: &[f64], known: &[usize]) -> Option<Named> {
    let day = |row: usize| (cells[row] / DAY).floor() as i64;
    let days = Vec::from_iter(BTreeSet::from_iter(known.iter().map(|&row| day(row))));
    let dates = Vec::from_iter(days.iter().map(|&day| spell_time(day as f64 * DAY)));
    let periods: [fn(&str) -> Option<String>; 4] = [
        |date| Some(date.get(..10)?.into()),
        |date| Some(date.get(..7)?.into()),
        |date| {
            Some(format!("{} Q{}", date.get(..4)?, date.get(5..7)?.parse::<u8>().ok()?.div_ceil(3)))
        },
        |date| Some(date.get(..4)?.into()),
    ];
    periods.into_iter().find_map(|period| {
        let own = dates.iter().map(|date| period(date)).collect::<Option<Vec<_>>>()?;
        let names = Vec::from_iter(BTreeSet::from_iter(&own));
        (2..=MOST_PERIODS).contains(&names.len()).then(|| {
            let places =
                Vec::from_iter(own.iter().map(|it| names.partition_point(|&name| name < it)));
            let place = |row| places[days.partition_point(|&it| it < day(row))];
            names.iter().map(|&name| name.clone()).zip(grouped(known, names.len(), place)).collect()
        })
    })
}

/// Whole numbers in full, and others to seven significant digits.
fn spell_number(number: f64) -> String {
    match number.abs() {
        size if size < 1e15 && number.fract() == 0.0 => format!("{}", number + 0.0),
        _ => format!("{:?}", format!("{number:.6e}").parse().unwrap_or(number)),
    }
}
