//! The segments that a certificate bounds. The rows that are trained on name them, so the scored rows
//! have no say in how δ is shared.

use std::collections::HashMap;

use learnable_certify::Segments;
use learnable_core::prelude::*;
use learnable_data::Frame;

use crate::score::segments::{Division, cells_of};

/// Rarer levels, and those beyond so many, are one segment.
const LEAST_ROWS: usize = 5;
const MOST_LEVELS: usize = 50;

/// Divides the `rows` of `frame` by each of `columns`. `deciding` are places among the rows.
pub(crate) fn by_columns(
    frame: &Frame,
    columns: &[String],
    rows: &[usize],
    deciding: &[usize],
) -> Result<Vec<Segments>> {
    let mut all = Vec::<Segments>::new();
    for column in columns {
        let series = frame.interpreted(column)?;
        let cells = cells_of(&series, rows)?;
        let known = Vec::from_iter(deciding.iter().map(|&place| cells[place]));
        let Division { column, mut parts } =
            Division::new(series.name(), &known, series.levels(), series.kind());
        let gaps = parts.pop_if(|(name, _)| name.is_none());
        let mut names = Vec::from_iter(parts.iter().map(|(name, _)| name.clone()));
        let place: Box<dyn Fn(f64) -> Option<usize>> = if series.levels().is_some() {
            let common =
                parts.iter().take(MOST_LEVELS).take_while(|(_, rows)| rows.len() >= LEAST_ROWS);
            let places = HashMap::<_, _>::from_iter(
                common.map(|(_, rows)| known[rows[0]] as usize).zip(0..),
            );
            let other = (places.len() < parts.len()).then_some(places.len());
            names.splice(places.len().., other.map(|_| Some("(other)".into())));
            Box::new(move |cell| places.get(&(cell as usize)).copied().or(other))
        } else {
            let top = |(_, rows): &(_, Vec<usize>)| {
                rows.iter().map(|&row| known[row]).fold(f64::MIN, f64::max)
            };
            let tops = Vec::from_iter(parts.iter().map(top));
            Box::new(move |cell| {
                Some(tops.partition_point(|&top| top < cell).min(tops.len().checked_sub(1)?))
            })
        };
        let of_gaps = gaps.map(|_| names.len());
        names.extend(of_gaps.map(|_| None));
        let of_row =
            cells.iter().map(|&cell| if cell.is_nan() { of_gaps } else { place(cell) }).collect();
        if all.iter().all(|earlier| earlier.column != column) {
            all.push(Segments { column, names, of_row });
        }
    }
    Ok(all)
}
