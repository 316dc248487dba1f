//! A classifier at every threshold: its ROC, precision-recall and calibration curves.

use learnable_selection::metrics::Roc;

use super::chance::{CLEAR, interval};
use super::chart::{Axis, Chart, PENS, Unit};
use super::page::{Block, Cell, Figure, Section, Table};
use super::words::{count, decimal, name, number, percent};
use crate::score::outputs::Labelled;
use crate::score::quality::mean;

/// One class against the rest.
struct Ranked {
    name: String,
    /// Its share of the rows.
    share: f64,
    roc: Roc,
}

/// `None` if the rows are all of one class, and the model has no probabilities.
pub(super) fn section(outputs: &Labelled) -> Option<Section> {
    let (ranked, mut blocks, mut charts) = (ranked(outputs), Vec::new(), Vec::new());
    if outputs.positive.is_none() && !ranked.is_empty() {
        let which = match ranked.len() < outputs.n_classes {
            true => format!(" Those shown are the {} with the most missed rows.", ranked.len()),
            false => String::new(),
        };
        blocks.push(Block::Paragraph(format!("Each class is set against the rest.{which}")));
    }
    if !ranked.is_empty() {
        charts.extend([roc(&ranked), precision_recall(&ranked)]);
    }
    charts.extend(calibration(outputs));
    if charts.is_empty() {
        return None;
    }
    blocks.push(Block::Charts(charts.into_iter().map(Figure::Chart).collect()));
    if outputs.probabilities().is_none() {
        blocks.push(Block::Note(
            "This model gives scores and no probabilities, so it has no calibration.".into(),
        ));
    }
    if let ([class], Some(_)) = (&ranked[..], outputs.positive) {
        blocks.extend(thresholds(class, outputs));
    }
    Some(Section { id: "curves", title: "Curves", blocks })
}

/// The class to find, or else those with the most missed rows.
fn ranked(outputs: &Labelled) -> Vec<Ranked> {
    let mut missed_and_all = vec![(0, 0); outputs.names.len()];
    for (&own, &said) in outputs.truth.iter().zip(&outputs.predicted) {
        missed_and_all[own].0 += usize::from(own != said);
        missed_and_all[own].1 += 1;
    }
    let mut classes =
        Vec::from_iter(outputs.positive.map_or(0..outputs.n_classes, |it| it..it + 1));
    classes.sort_by_key(|&class| std::cmp::Reverse(missed_and_all[class]));
    classes.truncate(PENS.len());
    classes.sort_unstable();
    let rows = Vec::from_iter(0..outputs.truth.len());
    let rank = |class: usize| {
        let share = missed_and_all[class].1 as f64 / rows.len() as f64;
        Some(Ranked { name: name(&outputs.names[class]), share, roc: outputs.roc(class, &rows)? })
    };
    classes.into_iter().filter_map(rank).collect()
}

fn keyed(chart: Chart, ranked: &[Ranked], figure: &str, area: fn(&Roc) -> f64) -> Chart {
    ranked.iter().enumerate().fold(chart, |chart, (pen, class)| {
        chart.key(pen, format!("{}: {figure} {}", class.name, decimal(area(&class.roc))))
    })
}

fn roc(ranked: &[Ranked]) -> Chart {
    let chart = Chart::new(
        "ROC",
        Axis::of_shares("Other rows that raise an alarm"),
        Axis::of_shares("Recall"),
    )
    .guide((0.0, 0.0), (1.0, 1.0))
    .caption("The nearer to the top left, the better. The dashed line is guessing.");
    let chart = ranked.iter().enumerate().fold(chart, |chart, (pen, class)| {
        let points = class.roc.points().iter();
        chart.line(pen, points.map(|it| (it.false_positive_rate, it.true_positive_rate)))
    });
    keyed(chart, ranked, "AUC", Roc::area)
}

fn precision_recall(ranked: &[Ranked]) -> Chart {
    let chart =
        Chart::new("Precision and recall", Axis::of_shares("Recall"), Axis::of_shares("Precision"));
    let chart = match ranked {
        [only] => chart
            .guide((0.0, only.share), (1.0, only.share))
            .caption("The nearer to the top right, the better. The dashed line is guessing."),
        _ => chart.caption("The nearer to the top right, the better."),
    };
    let chart = ranked.iter().enumerate().fold(chart, |chart, (pen, class)| {
        // The area under these steps is the average precision.
        let steps = class.roc.points().windows(2).flat_map(|step| {
            [&step[0], &step[1]].map(|end| (end.true_positive_rate, step[1].precision))
        });
        chart.line(pen, steps)
    });
    keyed(chart, ranked, "average", Roc::average_precision)
}

/// Of the class to find, or else of each row's predicted class.
fn calibration(outputs: &Labelled) -> Option<Chart> {
    let probabilities = outputs.probabilities()?;
    let mut claims = Vec::from_iter(outputs.truth.iter().enumerate().map(|(row, &own)| {
        let class = outputs.positive.unwrap_or(outputs.predicted[row]);
        (probabilities[(row, class)], own == class)
    }));
    claims.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let bins = Vec::from_iter(bins(&claims).into_iter().map(|bin| {
        let happened = mean(bin.iter().map(|claim| f64::from(claim.1)));
        (mean(bin.iter().map(|claim| claim.0)), happened, bin.len())
    }));
    let whiskers = Vec::from_iter(bins.iter().map(|&(claimed, happened, rows)| {
        let (low, high) = interval(happened, rows);
        ((claimed, low), (claimed, high))
    }));
    let top = whiskers.iter().fold(0.0, |top, (_, (x, y))| x.max(*y).max(top));
    let top = if top > 0.7 { 1.0 } else { top };
    let (claimed, happened) = match outputs.positive.map(|class| name(&outputs.names[class])) {
        Some(class) => (format!("Probability of {class}"), format!("Rows that are {class}")),
        None => ("Probability of the predicted class".into(), "Rows that are right".into()),
    };
    let [x, y] = [claimed, happened].map(|label| Axis::new(label, Unit::Percent, [0.0, top]));
    let points = Vec::from_iter(bins.iter().map(|&(claimed, happened, _)| (claimed, happened)));
    let caption = format!("On the dashed line, a probability means what it says. {}", fit(&bins));
    let chart = Chart::new("Calibration", x, y).guide((0.0, 0.0), (top, top)).whiskers(whiskers);
    Some(chart.line(0, points.iter().copied()).dots(0, &points).caption(caption))
}

/// How far the bins' claims are from what happened, in a sentence.
fn fit(bins: &[(f64, f64, usize)]) -> String {
    let gap =
        |&(claimed, happened, rows): &(f64, f64, usize)| (claimed - happened).abs() * rows as f64;
    let gap = bins.iter().map(gap).sum::<f64>() / bins.iter().map(|bin| bin.2 as f64).sum::<f64>();
    let is_off = |&&(claimed, happened, rows): &&(f64, f64, usize)| {
        (claimed - happened).abs()
            > CLEAR * ((claimed * (1.0 - claimed) + 1.0 / rows as f64) / rows as f64).sqrt()
    };
    match bins.iter().filter(is_off).count() {
        0 => "These are as near to it as chance allows.".into(),
        _ => format!("These are off by {:.1} points on average.", 100.0 * gap),
    }
}

/// Runs of the sorted `claims` that are large enough to read, yet narrow, and that part no ties.
fn bins(claims: &[(f64, bool)]) -> Vec<&[(f64, bool)]> {
    let least = (claims.len() / 200).max(20);
    let (most, width) = (least.max(claims.len() / 4), claims[claims.len() - 1].0 / 10.0);
    let (mut bins, mut start) = (Vec::new(), 0);
    for end in 1..claims.len() {
        let is_full = end - start >= most || claims[end].0 - claims[start].0 >= width;
        let may_end =
            (end - start).min(claims.len() - end) >= least && claims[end].0 > claims[end - 1].0;
        if is_full && may_end {
            bins.push(&claims[start..end]);
            start = end;
        }
    }
    bins.push(&claims[start..]);
    bins
}

fn thresholds(class: &Ranked, outputs: &Labelled) -> [Block; 3] {
    let (points, rows) = (class.roc.points(), outputs.truth.len() as f64);
    let reaching = |recall| points.partition_point(|it| it.true_positive_rate < recall);
    let mut places = Vec::from([0.25, 0.5, 0.75, 0.9, 0.99].map(reaching));
    places.dedup();
    let row = |at: usize| {
        let point = points[at];
        let alarms = (point.false_positive_rate * (1.0 - class.share) * rows).round() as usize;
        let (recall, precision) = (percent(point.true_positive_rate), percent(point.precision));
        [number(point.threshold), recall, precision, count(alarms)].map(Cell::number).into()
    };
    let strength = if outputs.probabilities().is_some() { "probability" } else { "score" };
    [
        Block::Heading("Other thresholds".into()),
        Block::Paragraph(format!(
            "This is what comes of taking every row for {} whose {strength} is at least the threshold.",
            class.name
        )),
        Block::Table(Table::new(
            ["Threshold", "Recall", "Precision", "False alarms"],
            places.into_iter().map(row),
        )),
    ]
}
