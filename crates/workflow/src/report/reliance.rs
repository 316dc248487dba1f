//! Which columns the model relies on, and how its answer follows each of them.

use std::ops::Range;

use learnable_core::prelude::*;
use learnable_model::Model;

use super::chart::{Axis, Chart, Unit};
use super::page::{Block, Cell, Figure, Section, Table};
use super::words::{counted, joined, name, number, percent};
use crate::{Dependence, Importances, Tried};

const MOST_BARS: usize = 12;
const MOST_CHARTS: usize = 6;
/// Of many classes, a chart has those that its column moves most.
const MOST_LINES: usize = 3;

/// For the head of the page.
pub(super) fn sentence(importances: &Importances) -> Option<String> {
    let most = importances.columns.first().filter(|_| importances.columns.len() > 1)?.1;
    let leaders = importances.columns.iter().take(3).filter(|(_, rise)| *rise > most.abs() / 5.0);
    let leaders = joined(leaders.map(|(column, _)| name(column)));
    (!leaders.is_empty()).then(|| format!("It relies most on {leaders}."))
}

pub(super) fn importances(Importances { measure, rows, columns }: &Importances) -> Section {
    let most = columns.first().map_or(0.0, |(_, rise)| rise.max(0.0));
    let largest = columns.iter().fold(0.0, |largest, (_, rise)| rise.abs().max(largest));
    // All have the decimals that give the largest three digits.
    let decimals = if largest > 0.0 { (2.0 - largest.log10().floor()).max(0.0) } else { 0.0 };
    let show = |rise: f64| match decimals as usize {
        0 => number(rise.round()),
        decimals @ 1..=8 if rise.abs() < 0.5 / 10f64.powi(decimals as i32) => "0".into(),
        decimals @ 1..=8 => format!("{rise:.decimals$}").replace('-', "−"),
        _ => number(rise),
    };
    let row = |(column, rise): &(String, f64)| {
        vec![Cell::text(name(column)), Cell::number(show(*rise)), Cell::bar(rise / most)]
    };
    let mut blocks = vec![Block::Paragraph(format!(
        "A column’s importance is {}, here among {}. Columns that say the same can stand in for \
         each other, so each may seem to matter little.",
        measure.about(),
        counted(*rows, "row")
    ))];
    blocks.extend(Table::folded(&["Column", "Importance", ""], columns.iter().map(row), MOST_BARS));
    Section { id: "importances", title: "What it relies on", blocks }
}

/// Of the most important columns that have values to try.
pub(super) fn dependences(
    model: &Model,
    features: &Features,
    importances: &Importances,
    context: &Context,
) -> Result<Vec<Dependence>> {
    let columns = importances.columns.iter().take(MOST_BARS);
    let each =
        columns.filter_map(|(it, _)| Dependence::of(model, features, it, context).transpose());
    each.filter(|it| !matches!(it, Ok(it) if it.counts.len() < 2)).take(MOST_CHARTS).collect()
}

/// What the means of a [`Dependence`] are.
#[derive(Default)]
pub(super) struct Output<'a> {
    /// None for a regressor.
    pub(super) classes: &'a [String],
    pub(super) positive: Option<usize>,
    pub(super) has_probabilities: bool,
}

impl Output<'_> {
    pub(super) fn section(&self, dependences: &[Dependence]) -> Option<Section> {
        let shown = |it: &Dependence| {
            let means = self
                .shown(it)
                .into_iter()
                .flat_map(|of| usual(it).map(move |at| it.means[(at, of)]));
            Vec::from_iter(means)
        };
        let (unit, floor) =
            if self.classes.is_empty() { (Unit::Plain, None) } else { (Unit::Percent, Some(0.0)) };
        let y = Axis::new(
            self.called(self.positive),
            unit,
            dependences.iter().flat_map(shown).chain(floor),
        );
        let figures = Vec::from_iter(dependences.iter().map(|it| match &it.values {
            Tried::Numbers(values) => self.chart(it, values, Unit::Plain, y.clone()),
            Tried::Times(values) => self.chart(it, values, Unit::Time, y.clone()),
            Tried::Levels(levels) => self.levels(it, levels, &y),
        }));
        let mut about =
            "Each chart gives every row the same value in one column, and shows the mean \
                         answer. This partial dependence describes the model, and not what would \
                         happen if the value were changed in the world. All share one scale."
                .to_owned();
        if self.positive.is_none() && !self.classes.is_empty() {
            about += " Each has the classes that its column moves most.";
        }
        (!figures.is_empty()).then(|| Section {
            id: "dependence",
            title: "How each column moves it",
            blocks: vec![Block::Paragraph(about), Block::Charts(figures)],
        })
    }

    /// The places among the means that are drawn.
    fn shown(&self, dependence: &Dependence) -> Vec<usize> {
        let span = |of: &usize| {
            let means = dependence.means.column(*of);
            means.fold(f64::MIN, |a, &b| a.max(b)) - means.fold(f64::MAX, |a, &b| a.min(b))
        };
        let mut all =
            Vec::from_iter(self.positive.map_or(0..dependence.means.ncols(), |it| it..it + 1));
        all.sort_by(|a, b| span(b).total_cmp(&span(a)));
        all.truncate(if matches!(dependence.values, Tried::Levels(_)) { 1 } else { MOST_LINES });
        all
    }

    fn called(&self, class: Option<usize>) -> String {
        let class =
            class.and_then(|it| self.classes.get(it)).map_or("the class".into(), |it| name(it));
        match (self.classes, self.has_probabilities) {
            ([], _) => "Mean prediction".into(),
            (_, true) => format!("Probability of {class}"),
            (_, false) => format!("Rows predicted as {class}"),
        }
    }

    fn chart(&self, dependence: &Dependence, values: &[f64], unit: Unit, y: Axis) -> Figure {
        let x = Axis::new("", unit, usual(dependence).map(|at| values[at]));
        let mut chart = Chart::new(name(&dependence.column), x, y);
        for (pen, of) in self.shown(dependence).into_iter().enumerate() {
            let points = Vec::from_iter(
                usual(dependence).map(|at| (values[at], dependence.means[(at, of)])),
            );
            chart = match unit {
                // A line would pass a weekday's effect off as a trend.
                Unit::Time => {
                    chart.caption("Each dot is one date, with its own weekday and season.")
                }
                _ => chart.line(pen, points.iter().copied()),
            };
            chart = chart.dots(pen, &points);
            if let (None, Some(class)) = (self.positive, self.classes.get(of)) {
                chart = chart.key(pen, name(class));
            }
        }
        Figure::Chart(chart)
    }

    fn levels(&self, dependence: &Dependence, levels: &[String], y: &Axis) -> Figure {
        let of = self.shown(dependence)[0];
        let mut means = Vec::from_iter(levels.iter().zip(dependence.means.column(of)));
        means.sort_by(|a, b| b.1.total_cmp(a.1));
        let show = if self.classes.is_empty() { number } else { percent };
        let row = |(level, &mean): (&String, &f64)| {
            vec![Cell::text(name(level)), Cell::number(show(mean)), Cell::spot(y.share(mean))]
        };
        let table = Table::new([""; 0], means.into_iter().map(row));
        Figure::Table { title: name(&dependence.column), unit: self.called(Some(of)), table }
    }
}

/// The places of the values that are drawn. A few outlying rows would otherwise set every scale.
fn usual(dependence: &Dependence) -> Range<usize> {
    let counts = &dependence.counts;
    let few = counts.iter().sum::<usize>() / 200;
    let outlying = |from_end: &mut dyn Iterator<Item = &usize>| {
        let totals = from_end.scan(0, |total, rows| {
            *total += rows;
            Some(*total)
        });
        totals.take_while(|&total| total < few).count()
    };
    let inner = outlying(&mut counts.iter())..counts.len() - outlying(&mut counts.iter().rev());
    match dependence.values {
        Tried::Numbers(_) | Tried::Times(_) if inner.len() > 1 => inner,
        _ => 0..counts.len(),
    }
}
