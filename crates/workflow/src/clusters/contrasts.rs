//! Each cluster against all other rows, column by column.

use std::collections::BTreeMap;

use learnable_core::calendar::{DAY, MONTHS, WEEKDAYS};
use learnable_core::ndarray::Axis;
use learnable_core::prelude::*;
use learnable_data::{Kind, spell_time};
use learnable_model::Model;

use super::{Contrast, Difference, words};

/// A smaller difference, in standard deviations, is not worth a mention.
const LEAST_STRENGTH: f64 = 0.25;

/// A difference, and its strength.
pub(super) type Finding = (Difference, f64);

/// The cluster of each row, and the rows of each cluster.
struct Groups<'a> {
    labels: &'a [usize],
    sizes: Vec<f64>,
}

/// For each of `n_clusters`, the strongest contrast in each column that has one.
pub(super) fn of(
    model: &Model,
    rows: &Features,
    labels: &[usize],
    n_clusters: usize,
    context: &Context,
) -> Result<Vec<Vec<Contrast>>> {
    let shape = (2 * n_clusters, rows.n_features());
    context.allow_table(shape, "each cluster's means", "use fewer clusters or features")?;
    let mut groups = Groups { labels, sizes: vec![0.0; n_clusters] };
    labels.iter().for_each(|&label| groups.sizes[label] += 1.0);
    let moments = Moments::of(rows, &groups);

    let mut contrasts = vec![Vec::new(); n_clusters];
    for column in model.input_columns() {
        let at = column.place;
        let cells =
            || rows.cells().iter().map(move |row| Some(row.get(at)).filter(|it| !it.is_nan()));
        let numbers = |spell: fn(f64, f64) -> Difference| {
            Vec::from_iter((0..n_clusters).map(|own| moments.means(own, at, &groups, spell)))
        };
        let levels = rows.schema().and_then(|schema| schema.columns()[at].levels());
        let mut findings = match (levels, column.kind) {
            (Some(texts), Kind::Text) => {
                vec![words::telling(texts, &Vec::from_iter(cells()), labels, n_clusters, context)]
            }
            (Some(levels), _) => {
                vec![groups.levels(cells().map(|cell| Some(&*levels[cell? as usize])))]
            }
            (None, Kind::Time) => vec![
                numbers(times),
                groups.levels(cells().map(|cell| cell.map(weekday))),
                groups.levels(cells().map(|cell| month(cell?))),
            ],
            (None, _) => vec![numbers(|mean, elsewhere| Difference::Number { mean, elsewhere })],
        };
        findings.push(Vec::from_iter((0..n_clusters).map(|own| moments.gaps(own, at, &groups))));
        for (own, contrasts) in contrasts.iter_mut().enumerate() {
            let found = findings.iter_mut().filter_map(|of_clusters| of_clusters[own].take());
            let strongest = found.max_by(|a, b| a.1.total_cmp(&b.1));
            contrasts.extend(strongest.map(|(difference, strength)| Contrast {
                column: column.name.clone(),
                difference,
                strength,
            }));
        }
    }
    Ok(contrasts)
}

impl Groups<'_> {
    /// The shares of cluster `own` and of the other rows that have something, and how strongly the
    /// first exceeds the second, if that is worth a mention.
    fn excess(&self, own: usize, counts: &[f64], total: f64) -> Option<(f64, f64, f64)> {
        let others = self.labels.len() as f64 - self.sizes[own];
        let (share, elsewhere) = (counts[own] / self.sizes[own], (total - counts[own]) / others);
        let strength = 2.0 * (share - elsewhere);
        (strength >= LEAST_STRENGTH).then_some((share, elsewhere, strength))
    }

    /// For each cluster, the level that is most in excess there.
    fn levels<'a>(&self, cells: impl Iterator<Item = Option<&'a str>>) -> Vec<Option<Finding>> {
        let mut counts = BTreeMap::new();
        for (level, &label) in cells.zip(self.labels).filter_map(|(it, label)| Some((it?, label))) {
            counts.entry(level).or_insert_with(|| vec![0.0; self.sizes.len()])[label] += 1.0;
        }
        let mut best: Vec<Option<Finding>> = vec![None; self.sizes.len()];
        for (level, counts) in counts {
            let total = counts.iter().sum();
            for (own, best) in best.iter_mut().enumerate() {
                if let Some((share, elsewhere, strength)) = self.excess(own, &counts, total)
                    && best.as_ref().is_none_or(|best| strength > best.1)
                {
                    let level = level.into();
                    *best = Some((Difference::Level { level, share, elsewhere }, strength));
                }
            }
        }
        best
    }
}

/// What two passes over the stored cells tell of all columns, so that sparse rows stay cheap.
struct Moments {
    /// Columns × clusters.
    sums: Array2<f64>,
    gaps: Array2<f64>,
    /// For each column, over all clusters.
    total_sums: Array1<f64>,
    total_gaps: Array1<f64>,
    deviations: Array1<f64>,
}

impl Moments {
    fn of(rows: &Features, groups: &Groups<'_>) -> Self {
        let mut sums = Array2::<f64>::zeros((rows.n_features(), groups.sizes.len()));
        let mut gaps = sums.clone();
        for (row, &label) in rows.cells().iter().zip(groups.labels) {
            row.entries().for_each(|(at, cell)| match cell.is_nan() {
                true => gaps[(at, label)] += 1.0,
                false => sums[(at, label)] += cell,
            });
        }
        let (total_sums, total_gaps) = (sums.sum_axis(Axis(1)), gaps.sum_axis(Axis(1)));
        let known = rows.n_rows() as f64 - &total_gaps;
        let (means, mut zeros) = (&total_sums / &known, known.clone());
        let mut squares = Array1::<f64>::zeros(rows.n_features());
        for row in rows.cells().iter() {
            row.entries().filter(|(_, cell)| !cell.is_nan()).for_each(|(at, cell)| {
                squares[at] += (cell - means[at]).powi(2);
                zeros[at] -= 1.0;
            });
        }
        let deviations = ((squares + zeros * means.pow2()) / known).sqrt();
        Self { sums, gaps, total_sums, total_gaps, deviations }
    }

    fn means(
        &self,
        own: usize,
        at: usize,
        groups: &Groups<'_>,
        spell: fn(f64, f64) -> Difference,
    ) -> Option<Finding> {
        let known = groups.sizes[own] - self.gaps[(at, own)];
        let others = groups.labels.len() as f64 - self.total_gaps[at] - known;
        let mean = self.sums[(at, own)] / known;
        let elsewhere = (self.total_sums[at] - self.sums[(at, own)]) / others;
        let strength = (mean - elsewhere).abs() / self.deviations[at];
        // The means of a constant column differ by rounding, as its cells do from their mean.
        let varies = self.deviations[at] > 1e-9 * mean.abs();
        (varies && others > 0.0 && strength >= LEAST_STRENGTH)
            .then(|| (spell(mean, elsewhere), strength))
    }

    fn gaps(&self, own: usize, at: usize, groups: &Groups<'_>) -> Option<Finding> {
        let counts = self.gaps.row(at).to_slice()?;
        let (share, elsewhere, strength) = groups.excess(own, counts, self.total_gaps[at])?;
        Some((Difference::Gaps { share, elsewhere }, strength))
    }
}

/// To the day, unless the two are so close that the hour matters.
fn times(mean: f64, elsewhere: f64) -> Difference {
    let unit = if (mean - elsewhere).abs() >= 7.0 * DAY { DAY } else { 1.0 };
    let [mean, elsewhere] = [mean, elsewhere].map(|time| spell_time((time / unit).floor() * unit));
    Difference::Time { mean, elsewhere }
}

fn weekday(seconds: f64) -> &'static str {
    // The first day of 1970 was a Thursday.
    WEEKDAYS[(seconds / DAY + 3.0).floor().rem_euclid(7.0) as usize]
}

fn month(seconds: f64) -> Option<&'static str> {
    let number: usize = spell_time(seconds).get(5..7)?.parse().ok()?;
    MONTHS.get(number.checked_sub(1)?).copied()
}
