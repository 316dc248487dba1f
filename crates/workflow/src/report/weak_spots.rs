//! The segments where the model does worst, and those that the user asked for.

use learnable_core::prelude::*;

use super::chance::moments;
use super::page::{Block, Cell, Section, Table};
use super::words::{count, counted, name, number, percent};
use crate::score::outputs::Outputs;
use crate::score::segments::Division;
use crate::{Quality, Score, Segment};

/// The mean loss of fewer rows is too far from normal for the test.
const LEAST_ROWS: usize = 30;
/// The chance that any segment is named though none is worse than the rest.
const FALSE_ALARM: f64 = 0.05;
/// Among many rows, even a difference that nobody cares about is clear.
const LEAST_RATIO: f64 = 1.2;
const MOST_NAMED: usize = 8;

/// The segments whose loss is above that of the other rows by more than chance.
pub(super) struct WeakSpots {
    /// The worst of each column that has one, the clearest first.
    pub(super) segments: Vec<Segment>,
    columns: usize,
    tested: usize,
}

impl WeakSpots {
    /// A row's loss is whether it is wrong, or its absolute error.
    pub(super) fn find(
        outputs: &Outputs,
        divisions: impl Iterator<Item = Division>,
    ) -> Result<Self> {
        let losses: Vec<f64> = match outputs {
            Outputs::Classes(it) => {
                it.truth.iter().zip(&it.predicted).map(|(a, b)| f64::from(a != b)).collect()
            }
            Outputs::Numbers(it) => {
                it.truth.iter().zip(&it.predicted).map(|(a, b)| (a - b).abs()).collect()
            }
        };
        let (overall, variance) = moments(losses.iter().copied());
        // In standard errors. The larger of two variances keeps a few huge losses from counting as many.
        let excess = |rows: &[usize]| {
            let (own, spread) = moments(rows.iter().map(|&row| losses[row]));
            let (inside, outside) = (rows.len() as f64, (losses.len() - rows.len()) as f64);
            let others = overall - (own - overall) * inside / outside;
            let noise = (spread.max(variance) / inside + variance / outside).sqrt();
            if own > LEAST_RATIO * overall { (own - others) / noise } else { 0.0 }
        };
        let (mut worst, mut columns, mut tested) = (Vec::new(), 0, 0);
        for Division { column, mut parts } in divisions {
            parts.retain(|(_, rows)| rows.len().min(losses.len() - rows.len()) >= LEAST_ROWS);
            (columns, tested) = (columns + 1, tested + parts.len());
            let judged = parts.into_iter().map(|part| (excess(&part.1), part));
            let own = judged.max_by(|a, b| a.0.total_cmp(&b.0));
            worst.extend(own.map(|(excess, part)| (excess, column, part)));
            worst.sort_by(|a, b| b.0.total_cmp(&a.0));
            // Two columns that say the same would name the same rows.
            worst.dedup_by(|a, b| a.2.1 == b.2.1);
            worst.truncate(MOST_NAMED);
        }
        // A normal variable exceeds z with a chance below exp(−z²/2), and each test has its share.
        let bar = (2.0 * (tested as f64 / FALSE_ALARM).ln()).sqrt();
        let clear = worst.into_iter().filter(|(excess, ..)| *excess > bar);
        let segments = clear.map(|(_, column, part)| Segment::new(outputs, &column, part));
        Ok(Self { segments: segments.collect::<Result<_>>()?, columns, tested })
    }

    /// For the head of the page.
    pub(super) fn sentence(&self, score: &Score) -> Option<String> {
        let worst = self.segments.first()?;
        let (figure, own) = loss(&worst.quality);
        Some(format!(
            "It is weakest where {}: on those {} its {figure} is {own}, against {} overall.",
            condition(worst),
            counted(worst.rows, "row"),
            loss(&score.quality).1
        ))
    }

    pub(super) fn section(&self, score: &Score) -> Section {
        let (figure, overall) = loss(&score.quality);
        let searched =
            format!("{} of {}", counted(self.tested, "segment"), counted(self.columns, "column"));
        let mut blocks = match (self.tested, &self.segments[..]) {
            (0, _) => vec![Block::Paragraph(format!(
                "No segment could be judged. Each needs {LEAST_ROWS} rows, and as many outside it."
            ))],
            (_, []) => vec![Block::Paragraph(format!(
                "Among {searched}, none has an error that stands out by more than chance."
            ))],
            (_, segments) => {
                let mut blocks = vec![Block::Paragraph(format!(
                    "Over all rows the {figure} is {overall}. It is higher in these segments, by more \
                     than chance would give in a search of {searched}. The clearest come first."
                ))];
                blocks.extend(table(segments, "Rows where", condition));
                blocks.push(Block::Note(
                    "The constant is the best one for the segment alone. If it does badly too, the \
                     rows are hard, and the model may not be at fault.".into(),
                ));
                blocks
            }
        };
        for segments in score.segments.chunk_by(|a, b| a.column == b.column) {
            blocks.push(Block::Heading(format!("By {}", name(&segments[0].column))));
            blocks.extend(table(segments, "Segment", value));
        }
        Section { id: "segments", title: "Where it does worst", blocks }
    }
}

fn loss(quality: &Quality) -> (&'static str, String) {
    match *quality {
        Quality::Classes { error, .. } => ("error", percent(error)),
        Quality::Numbers { mae, .. } => ("mean absolute error", number(mae)),
    }
}

fn value(segment: &Segment) -> String {
    segment.name.as_deref().map_or("(missing)".into(), name)
}

fn condition(segment: &Segment) -> String {
    format!(
        "{} is {}",
        name(&segment.column),
        segment.name.as_deref().map_or("missing".into(), name)
    )
}

fn table(segments: &[Segment], heading: &str, label: fn(&Segment) -> String) -> Vec<Block> {
    let row = |segment: &Segment| {
        let mut cells = vec![Cell::text(label(segment)), Cell::number(count(segment.rows))];
        match segment.quality {
            Quality::Classes { error, baseline, .. } => {
                cells.extend([error, baseline].map(percent).map(Cell::number));
                cells.extend(segment.quality.of_positive().map(|class| {
                    let finds = format!("{} of {}", count(class.found), count(class.rows));
                    Cell::number(finds).alarm_if(class.found == 0 && class.rows > 0)
                }));
            }
            Quality::Numbers { mae, baseline_mae, bias, .. } => {
                cells.extend([mae, baseline_mae, bias].map(number).map(Cell::number));
            }
        }
        cells
    };
    let figures: &[&str] = match &segments[0].quality {
        Quality::Classes { positive: Some(_), .. } => &["Error", "Constant", "Finds"],
        Quality::Classes { .. } => &["Error", "Constant"],
        Quality::Numbers { .. } => &["MAE", "Constant", "Bias"],
    };
    Table::folded(&[&[heading, "Rows"], figures].concat(), segments.iter().map(row), 20)
}
