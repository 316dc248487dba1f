//! Measures of how near rows are. Each is a score on a logarithmic scale, and higher is nearer.

use std::collections::HashSet;

use learnable_core::Random;
use learnable_core::prelude::*;
use learnable_core::rand::seq::{IndexedRandom, SliceRandom};

use super::cells::{Cells, GAP};

/// The most rows that show how a column's values are spread.
const SURVEYED: usize = 4096;
/// Points are padded to a multiple of this, so that the loops vectorise.
const LANES: usize = 8;
/// Values that are so many standard deviations apart are just different, as two levels are.
const FAR: f32 = 2.0;
/// A column is a measurement if it tells apart values that differ by so many standard deviations.
const FINE: f64 = 0.2;
/// Copies differ by at most so many standard deviations in a typical column.
const MOST_NOISE: f32 = 0.2;
/// Copies have at least this share of the surprise that equal rows would have.
const LEAST_SHARED: f32 = 0.55;

pub(super) struct Space<'a> {
    pub(super) cells: Cells<'a>,
    /// The columns that are not constant.
    varying: Vec<usize>,
    measure: Measure,
}

enum Measure {
    /// Minus the logarithm of the distance in standard deviations. It suits noise in every column.
    Distance {
        axes: Vec<Axis>,
        /// The squared distance below which rounding hides all differences.
        blur: f32,
        /// How many of the columns are measurements.
        measurements: usize,
        /// Whether the column in which two rows differ most hardly counts.
        forgives: bool,
    },
    /// Minus the logarithm of the chance that independent columns put a row between the two. It suits
    /// categories, and copies that differ wholly in a few columns. Each column's values are sorted.
    Surprise(Vec<Vec<f64>>),
}

#[derive(Clone)]
struct Axis {
    centre: f64,
    scale: f64,
    /// The step between its values, in standard deviations, if it is a measurement.
    step: Option<f64>,
}

impl<'a> Space<'a> {
    /// Those that suit the `deciding` rows, the plainest first.
    pub(super) fn all(cells: Cells<'a>, deciding: &[usize], context: &Context) -> Vec<Self> {
        // Among distinct rows, so that copies do not make their own values look common.
        let mut seen = HashSet::new();
        let surveyed = deciding.sample(&mut context.random(), SURVEYED);
        let distinct = surveyed.filter(|&&row| seen.insert(cells.digest(row)));
        let rows = Vec::from_iter(distinct.map(|&row| cells.row(row)));
        let sorted = Vec::from_iter((0..cells.width()).map(|column| {
            let mut values = Vec::from_iter(rows.iter().map(|row| row[column]));
            values.sort_unstable_by(f64::total_cmp);
            values
        }));
        let varying =
            Vec::from_iter((0..sorted.len()).filter(|&at| sorted[at].first() != sorted[at].last()));
        if varying.is_empty() {
            return Vec::new();
        }
        let axes = sorted.iter().enumerate().map(|(at, it)| Axis::new(it, cells.is_category(at)));
        let axes = Vec::from_iter(axes);
        let steps = axes.iter().filter_map(|axis| axis.step);
        let blur = steps.clone().map(|step| step * step).sum::<f64>().max(1e-12) as f32;
        let measurements = steps.count();
        let distance = |forgives: bool| {
            let measurements = measurements - usize::from(forgives);
            Measure::Distance { axes: axes.clone(), blur, measurements, forgives }
        };
        let measures = [
            (measurements > 0).then(|| distance(false)),
            Some(Measure::Surprise(sorted)),
            (measurements > 3).then(|| distance(true)),
        ];
        let measures = measures.into_iter().flatten();
        measures.map(|measure| Self { cells, varying: varying.clone(), measure }).collect()
    }

    /// How many numbers a point has.
    pub(super) fn size(&self) -> usize {
        let padded = self.cells.width().next_multiple_of(LANES);
        if matches!(self.measure, Measure::Distance { .. }) { padded } else { 2 * padded }
    }

    /// The points of `rows`, one after the other. For the surprise, a point is the share of rows
    /// below each of its cells, and then the share up to each.
    pub(super) fn points(&self, rows: &[usize]) -> Vec<f32> {
        let mut points = vec![0.0; rows.len() * self.size()];
        for (point, &row) in points.chunks_exact_mut(self.size()).zip(rows) {
            let cells = self.cells.row(row);
            match &self.measure {
                Measure::Distance { axes, .. } => {
                    let places = axes.iter().zip(cells).map(|(axis, cell)| axis.place(cell));
                    point.iter_mut().zip(places).for_each(|(own, place)| *own = place);
                }
                Measure::Surprise(sorted) => {
                    let (below, up_to) = point.split_at_mut(self.size() / 2);
                    up_to.fill(1.0);
                    for (at, (values, cell)) in sorted.iter().zip(cells).enumerate() {
                        let share = |count: usize| count as f32 / (values.len() + 1) as f32;
                        below[at] = share(values.partition_point(|&it| it < cell));
                        up_to[at] = share(values.partition_point(|&it| it <= cell) + 1);
                    }
                }
            }
        }
        points
    }

    #[inline]
    pub(super) fn score(&self, a: &[f32], b: &[f32]) -> f32 {
        match &self.measure {
            Measure::Distance { blur, forgives, .. } => {
                let (mut sums, mut worst) = ([0.0; LANES], [0.0; LANES]);
                for (a, b) in a.as_chunks::<LANES>().0.iter().zip(b.as_chunks::<LANES>().0) {
                    for lane in 0..LANES {
                        let square = lesser((a[lane] - b[lane]).powi(2), FAR * FAR);
                        sums[lane] += square;
                        worst[lane] = greater(worst[lane], square);
                    }
                }
                let forgiven =
                    if *forgives { 0.999 * worst.into_iter().fold(0.0, greater) } else { 0.0 };
                -0.5 * (sums.iter().sum::<f32>() - forgiven + blur).ln()
            }
            Measure::Surprise(_) => {
                let (a, b) = (a.split_at(a.len() / 2), b.split_at(a.len() / 2));
                let ends = a.0.iter().zip(b.0).zip(a.1.iter().zip(b.1));
                // A float's bits are its binary logarithm, to within 0.09.
                let bits = ends.fold(0_u32, |sum, ((&low_a, &low_b), (&high_a, &high_b))| {
                    let between = greater(high_a, high_b) - lesser(low_a, low_b);
                    sum.wrapping_add(1_f32.to_bits().wrapping_sub(between.to_bits()) >> 8)
                });
                bits as f32 * (std::f32::consts::LN_2 / (1 << 15) as f32)
            }
        }
    }

    /// The least score of a copy of a row that scores `own` against itself.
    pub(super) fn least_score(&self, own: f32) -> f32 {
        match self.measure {
            Measure::Distance { blur, .. } => {
                -0.5 * (MOST_NOISE * MOST_NOISE * self.varying.len() as f32 + blur).ln()
            }
            Measure::Surprise(_) => LEAST_SHARED * own,
        }
    }

    /// How far the score falls while the neighbours grow e-fold, if the columns are independent.
    pub(super) fn least_unit(&self) -> f32 {
        match self.measure {
            Measure::Distance { measurements, .. } => 1.0 / measurements as f32,
            Measure::Surprise(_) => 1.0,
        }
    }

    /// Where a `point` lies along `column`. Most rows lie within a span of 1.
    #[inline]
    pub(super) fn position(&self, point: &[f32], column: usize) -> f32 {
        match self.measure {
            Measure::Distance { .. } => point[column] / 4.0,
            Measure::Surprise(_) => (point[column] + point[point.len() / 2 + column]) / 2.0,
        }
    }

    /// Some columns to divide rows by. Others are left out, as copies may differ in those.
    pub(super) fn some_columns(&self, random: &mut Random) -> Vec<usize> {
        let mut columns = self.varying.clone();
        columns.shuffle(random);
        columns.truncate((columns.len() / 2).clamp(3, 16));
        columns
    }
}

impl Axis {
    fn new(sorted: &[f64], is_category: bool) -> Self {
        let known = &sorted[sorted.partition_point(|&it| it == GAP)..];
        if is_category || known.first() == known.last() {
            // No multiple of this is a whole number, so levels differ in their positions' fractions.
            let (centre, scale) = (known.first().copied().unwrap_or(0.0), std::f64::consts::E);
            return Self { centre, scale, step: None };
        }
        let inner = &known[known.len() / 100..known.len() - known.len() / 100];
        let centre = inner.iter().map(|it| it / inner.len() as f64).sum::<f64>();
        let deviation = |values: &[f64]| {
            (values.iter().map(|it| (it - centre).powi(2)).sum::<f64>() / values.len() as f64)
                .sqrt()
        };
        // A few outliers must not set the scale, unless they are nearly all that varies.
        let scale = deviation(inner).max(deviation(known) / 4.0).recip().min(f64::MAX);

        let steps = known.windows(2).map(|pair| pair[1] - pair[0]).filter(|&step| step > 0.0);
        let pairs = |values: &[f64]| (values.len() * (values.len() - 1)) as f64;
        let ties = known.chunk_by(|a, b| a == b).map(pairs).sum::<f64>() / pairs(known);
        // Normal values that are rounded to a step s tie with a chance of s / 3.5.
        let step = (scale * steps.fold(f64::INFINITY, f64::min)).max(3.5 * ties);
        Self { centre, scale, step: (step <= FINE).then_some(step) }
    }

    fn place(&self, cell: f64) -> f32 {
        const BEYOND: f64 = 1e7;
        if cell == GAP {
            return -1002.0;
        }
        ((cell - self.centre) * self.scale).clamp(-BEYOND, BEYOND) as f32
    }
}

/// Unlike `min`, this is one instruction.
#[inline]
fn lesser(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline]
fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}
