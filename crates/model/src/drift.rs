//! What a column was like in training, by which new rows of another sort are noticed.

use std::collections::BTreeMap;

use learnable_core::calendar::DAY;
use learnable_core::prelude::*;
use learnable_core::{Column, Schema};
use learnable_data::{Kind, spell_time};
use serde::{Deserialize, Serialize};

use crate::{Inputs, Notice, Role};

/// A column has far more gaps if their share has grown by this much, and by more than chance.
const MORE_GAPS: f64 = 0.2;
/// A heavy tail puts a few values far out in any new file, but not this share of them.
const FAR_SHARE: f64 = 0.05;

/// The share of gaps, and the range of numbers. The range is rounded outwards, so that the model
/// holds no row's value.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Usual(f32, Option<(f64, f64)>);

impl Usual {
    /// That of each column, by name, in the rows that have any weight.
    pub(crate) fn of<T>(sample: &Sample<T>, schema: &Schema) -> BTreeMap<String, Self> {
        let mut seen = vec![(0.0, f64::INFINITY, f64::NEG_INFINITY); schema.columns().len()];
        let rows = sample.features().cells().iter().enumerate();
        for (weight, row) in rows.map(|(at, row)| (sample.weight(at), row)).filter(|it| it.0 > 0.0)
        {
            for ((_, cell), (gaps, least, most)) in row.entries().zip(&mut seen) {
                *gaps += if cell.is_nan() { weight } else { 0.0 };
                (*least, *most) = (least.min(cell), most.max(cell));
            }
        }
        let total = sample.total_weight();
        let usual = |(column, (gaps, least, most)): (&Column, (f64, f64, f64))| {
            let range = column.levels().is_none().then(|| rounded_outwards(least, most)).flatten();
            (column.name().into(), Self((gaps / total) as f32, range))
        };
        schema.columns().iter().zip(seen).map(usual).collect()
    }

    fn has_more_gaps(self, gaps: usize, rows: usize) -> bool {
        let (share, rows) = (gaps as f64 / rows as f64, rows as f64);
        // By Hoeffding's inequality, chance exceeds the second once in a thousand files.
        share - f64::from(self.0) >= MORE_GAPS.max((3.5 / rows).sqrt())
    }

    /// Whether `cell` is further outside the range than that is wide. Below a range of positive
    /// numbers, a tenth of the least is far too, as amounts in thousands are.
    fn is_far(self, cell: f64) -> bool {
        self.1.is_some_and(|(least, most)| {
            let width = if most > least { most - least } else { most.abs().max(1.0) };
            let is_tiny = cell > 0.0 && cell < least / 10.0;
            cell > most + width || cell < least - width || is_tiny
        })
    }
}

/// To about a hundredth of the range's width. A positive lower end stays positive.
fn rounded_outwards(least: f64, most: f64) -> Option<(f64, f64)> {
    let rounded = |end: f64, size: f64, outwards: fn(f64) -> f64| {
        let power = size.log10().floor() - 1.0;
        let text = format!("{}e{power}", outwards(end / 10f64.powf(power)));
        if size == 0.0 { Some(0.0) } else { text.parse().ok().filter(|it: &f64| it.is_finite()) }
    };
    let size = if most > least { most - least } else { most.abs() };
    let lower_size = if least > 0.0 { size.min(least) } else { size };
    rounded(least, lower_size, f64::floor).zip(rounded(most, size, f64::ceil))
}

impl Inputs {
    /// What the user should hear of new rows for a model of these inputs: [levels that training never
    /// saw](Self::unseen_levels), and columns with far more gaps or far other numbers than it had.
    /// `source` is what the rows are called.
    pub fn doubts(&self, features: &Features, source: &str) -> Vec<Notice> {
        let mut notices = self.unseen_levels(features, source);
        let (Self::Table(layout), Some(schema)) = (self, features.schema()) else { return notices };
        let known = BTreeMap::from_iter(layout.with_role(Role::Feature).map(|it| (it.name(), it)));
        let usual = Vec::from_iter(schema.columns().iter().map(|it| layout.usual(it.name())));
        let (mut counts, mut rows) = (vec![(0, 0, f64::NAN); usual.len()], 0);
        // A row without any value has a notice of its own.
        let has_value = |row: &learnable_core::Row<'_>| row.entries().any(|it| !it.1.is_nan());
        for row in features.cells().iter().filter(|row| usual.len() == 1 || has_value(row)) {
            rows += 1;
            for ((at, cell), (gaps, far, example)) in row.entries().zip(&mut counts) {
                *gaps += usize::from(cell.is_nan());
                if usual[at].is_some_and(|usual| usual.is_far(cell)) {
                    (*far, *example) = (*far + 1, if *far == 0 { cell } else { *example });
                }
            }
        }
        for ((column, usual), (gaps, far, example)) in
            schema.columns().iter().zip(usual).zip(counts)
        {
            let (Some(usual), Some(known)) = (usual, known.get(column.name())) else { continue };
            let names = || (source.to_owned(), column.name().to_owned());
            if usual.has_more_gaps(gaps, rows) {
                let ((source, column), share) = (names(), gaps as f64 / rows as f64);
                notices.push(Notice::MoreGaps { source, column, share, usual: usual.0.into() });
            }
            let share = far as f64 / (rows - gaps) as f64;
            if let Some((least, most)) = usual.1.filter(|_| share >= FAR_SHARE) {
                let spelled = |number: f64| match layout.kind(known) {
                    Kind::Time if most - least > 30.0 * DAY => {
                        spell_time((number / DAY).floor() * DAY)
                    }
                    Kind::Time => spell_time(number),
                    _ => format!("{number:?}").trim_end_matches(".0").into(),
                };
                let ((source, column), [example, least, most]) =
                    (names(), [example, least, most].map(spelled));
                notices.push(Notice::FarValues { source, column, share, example, least, most });
            }
        }
        notices
    }
}
