//! The scores beside the best constant's, and how each class fares.

use std::cmp::Reverse;

use super::chance::interval;
use super::page::{Block, Cell, Section, Table};
use super::words::{count, counted, decimal, name, number, percent};
use crate::{ClassScore, Confusion, Coverage, Quality, Score};

const MOST_IN_MATRIX: usize = 12;

pub(super) fn section(score: &Score) -> Section {
    let mut blocks = vec![
        Block::Paragraph(
            "The constant is the best single answer for these very rows. A model is of use as far \
             as it does better."
                .into(),
        ),
        Block::Table(Table::new(["Figure", "Model", "Constant"], figures(score))),
    ];
    if let Quality::Classes { per_class, confusion, .. } = &score.quality {
        blocks.push(Block::Heading("Each class".into()));
        blocks.extend(classes(per_class));
        blocks.push(Block::Heading("Confusion matrix".into()));
        blocks.extend(matrix(confusion));
    }
    Section { id: "scores", title: "Scores", blocks }
}

fn figures(score: &Score) -> Vec<Vec<Cell>> {
    let row =
        |label: &str, meaning: &str, show: fn(f64) -> String, own: f64, constant: Option<f64>| {
            vec![
                Cell::text(label).remark(meaning),
                Cell::number(show(own)),
                Cell::maybe(constant.map(show)),
            ]
        };
    let likely = |share| {
        let (low, high) = interval(share, score.rows);
        format!("Its 95% interval is {} to {}.", percent(low), percent(high))
    };
    let covering = |coverage: Option<Coverage>, noun: &str, size: &str| {
        Vec::from_iter(coverage.into_iter().flat_map(|it| {
            let meaning = format!("The {noun} that lack the truth. {}", likely(it.miss_rate));
            [
                row("Miss rate", &meaning, percent, it.miss_rate, None),
                row("Mean size", size, number, it.mean_size, None),
            ]
        }))
    };
    let mut rows = Vec::new();
    match &score.quality {
        Quality::Classes {
            error,
            baseline,
            balanced_accuracy,
            positive,
            likelihood,
            ranking,
            coverage,
            per_class,
            ..
        } => {
            let meaning = format!("The rows that are wrong. {}", likely(*error));
            rows.push(row("Error", &meaning, percent, *error, Some(*baseline)));
            let even = 1.0 / per_class.iter().filter(|class| class.rows > 0).count() as f64;
            let meaning =
                "The mean of the classes’ recalls, so a rare class counts as much as any.";
            rows.push(row("Balanced accuracy", meaning, percent, *balanced_accuracy, Some(even)));
            rows.extend(likelihood.map(|it| {
                let meaning = "How far the probabilities are from the truth. Less is better.";
                row("Log loss", meaning, decimal, it.log_loss, Some(it.baseline_log_loss))
            }));
            let class = positive.as_deref().map_or("a class".into(), name);
            let over = if positive.is_some() { "" } else { ", averaged over the classes" };
            rows.extend(ranking.iter().flat_map(|it| {
                let outranks =
                    format!("The chance that a row of {class} outranks another row{over}.");
                let precise = format!("The precision at each recall of {class}{over}.");
                let constant = Some(it.baseline_average_precision);
                [
                    row("AUC", &outranks, decimal, it.auc, Some(0.5)),
                    row("Average precision", &precise, decimal, it.average_precision, constant),
                ]
            }));
            rows.extend(covering(*coverage, "sets", "The classes in a set."));
        }
        &Quality::Numbers { rmse, baseline, mae, baseline_mae, bias, r_squared, coverage } => {
            rows.extend([
                row("RMSE", "The root of the mean squared error.", number, rmse, Some(baseline)),
                row("MAE", "The mean absolute error.", number, mae, Some(baseline_mae)),
                row("Bias", "The mean prediction less the mean target.", number, bias, Some(0.0)),
            ]);
            let meaning = "The share of the variance that is explained.";
            rows.extend(r_squared.map(|share| row("R²", meaning, decimal, share, Some(0.0))));
            rows.extend(covering(coverage, "intervals", "The width of an interval."));
        }
    }
    rows
}

fn classes(per_class: &[ClassScore]) -> Vec<Block> {
    let mut classes = Vec::from_iter(per_class);
    let mut meaning =
        "Recall is the share of a class’s rows that are found. Precision is the share \
                       of the rows predicted as it that belong to it."
            .to_owned();
    if classes.len() > MOST_IN_MATRIX {
        classes.sort_by_key(|class| Reverse(class.rows - class.found));
        meaning += " The classes with the most missed rows come first.";
    }
    let row = |class: &ClassScore| {
        let is_missed = class.rows > 0 && class.found == 0;
        vec![
            Cell::text(name(&class.name)),
            Cell::number(count(class.rows)),
            Cell::number(count(class.found)).alarm_if(is_missed),
            Cell::maybe(class.recall.map(percent)).alarm_if(is_missed),
            Cell::maybe(class.precision.map(percent)),
        ]
    };
    let headings = ["Class", "Rows", "Found", "Recall", "Precision"];
    let mut blocks = Table::folded(&headings, classes.into_iter().map(row), MOST_IN_MATRIX);
    blocks.push(Block::Note(meaning));
    blocks
}

/// Of many classes, it has those that are most confused with each other.
fn matrix(Confusion { names, n_classes, counts }: &Confusion) -> Vec<Block> {
    let mut mistakes = Vec::from_iter(counts.cells().filter(|(own, said, _)| own != said));
    mistakes.sort_by_key(|&(.., rows)| Reverse(rows));
    let mut shown = Vec::new();
    for class in mistakes.iter().flat_map(|&(own, said, _)| [own, said]).chain(0..names.len()) {
        if shown.len() < MOST_IN_MATRIX && !shown.contains(&class) {
            shown.push(class);
        }
    }
    shown.sort_unstable();
    let across = Vec::from_iter(shown.iter().copied().filter(|class| class < n_classes));
    let letters: usize = across.iter().map(|&class| names[class].chars().count()).sum();
    let is_numbered = across.len() > 2 && letters > 36;
    let heading = |(at, &class): (usize, &usize)| match is_numbered {
        true => (at + 1).to_string(),
        false => name(&names[class]),
    };
    let headings =
        ["True ↓ predicted →".into()].into_iter().chain(across.iter().enumerate().map(heading));
    let row = |(at, &own): (usize, &usize)| {
        let number = if is_numbered { format!("{}. ", at + 1) } else { String::new() };
        let cell = |&said: &usize| {
            let rows = counts.count(own, said);
            // The root lets a rare mistake show.
            let depth = (rows as f64 / counts.actual(own) as f64).sqrt();
            Cell::shaded(count(rows), depth, own == said)
        };
        [Cell::text(number + &name(&names[own]))]
            .into_iter()
            .chain(across.iter().map(cell))
            .collect()
    };
    let table =
        Table { class: "matrix", ..Table::new(headings, shown.iter().enumerate().map(row)) };

    let mut blocks = Vec::new();
    if let Some(&(own, said, rows)) = mistakes.first().filter(|_| names.len() > 2) {
        let (own, said, rows) = (name(&names[own]), name(&names[said]), counted(rows, "row"));
        blocks.push(Block::Paragraph(format!(
            "The commonest mistake takes {own} for {said}, in {rows}."
        )));
    }
    blocks.push(Block::Table(table));
    if shown.len() < names.len() {
        let (shown, all) = (shown.len(), count(names.len()));
        blocks.push(Block::Note(format!(
            "These are the {shown} of {all} classes with the commonest mistakes."
        )));
    }
    blocks
}
