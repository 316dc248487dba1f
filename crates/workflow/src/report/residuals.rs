//! How a regressor misses.

use super::chart::{Axis, Chart, Point, Unit};
use super::page::{Block, Figure, Section};
use super::words::{count, number};
use crate::score::outputs::Measured;
use crate::score::quality::mean;

const MOST_DOTS: usize = 1500;
const BARS: usize = 30;

pub(super) fn section(Measured { truth, predicted, .. }: &Measured) -> Section {
    let mut pairs = Vec::from_iter(predicted.iter().copied().zip(truth.iter().copied()));
    pairs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let residuals = Vec::from_iter(pairs.iter().map(|&(said, own)| (said, own - said)));
    let mut sizes = Vec::from_iter(residuals.iter().map(|it| it.1.abs()));
    sizes.sort_unstable_by(f64::total_cmp);
    let within = |share: f64| sizes[(share * sizes.len() as f64).ceil() as usize - 1];

    let charts = [
        against_truth(&pairs),
        against_prediction(&residuals),
        histogram(&residuals, within(0.99)),
    ];
    let mut blocks = vec![
        Block::Paragraph(format!(
            "A residual is the truth less the prediction. Half of the rows are within {}, nine in \
             ten are within {}, and the largest miss is {}.",
            number(within(0.5)),
            number(within(0.9)),
            number(within(1.0))
        )),
        Block::Charts(charts.map(Figure::Chart).into()),
    ];
    if pairs.len() > MOST_DOTS {
        let (dots, rows) = (count(thinned(&pairs).len()), count(pairs.len()));
        blocks.push(Block::Note(format!(
            "The dots are {dots} of the {rows} rows. The line and the bars count all."
        )));
    }
    Section { id: "residuals", title: "Residuals", blocks }
}

/// Evenly spaced points, in an order that puts neighbours far apart.
fn thinned(points: &[Point]) -> Vec<Point> {
    const STRIDE: usize = 31;
    let some = Vec::from_iter(points.iter().copied().step_by(points.len().div_ceil(MOST_DOTS)));
    (0..STRIDE).flat_map(|first| some.iter().copied().skip(first).step_by(STRIDE)).collect()
}

fn against_truth(pairs: &[Point]) -> Chart {
    let dots = thinned(pairs);
    let [x, y] = ["Predicted", "True"]
        .map(|name| Axis::new(name, Unit::Plain, dots.iter().flat_map(|it| [it.0, it.1])));
    let [low, high] = x.ends();
    Chart::new("Truth against prediction", x, y)
        .cloud(&dots)
        .guide((low, low), (high, high))
        .caption("A perfect model would have every dot on the dashed line.")
}

fn against_prediction(residuals: &[Point]) -> Chart {
    let dots = thinned(residuals);
    let centre = |run: &[Point]| (mean(run.iter().map(|it| it.0)), mean(run.iter().map(|it| it.1)));
    let trend = Vec::from_iter(residuals.chunks(residuals.len().div_ceil(12).max(10)).map(centre));
    let all = || dots.iter().chain(&trend);
    let x = Axis::new("Predicted", Unit::Plain, all().map(|it| it.0));
    let y = Axis::new("Residual", Unit::Plain, all().map(|it| it.1).chain([0.0]));
    let [low, high] = x.ends();
    Chart::new("Residual against prediction", x, y)
        .cloud(&dots)
        .guide((low, 0.0), (high, 0.0))
        .line(1, trend)
        .caption(
            "The line is the mean residual. Where it is above 0, the model predicts too little.",
        )
}

/// From −`reach` to `reach`.
fn histogram(residuals: &[Point], reach: f64) -> Chart {
    let x = Axis::new("Residual", Unit::Plain, [-reach, reach]);
    let [low, high] = x.ends();
    let (mut rows, width) = ([0.0; BARS], (high - low) / BARS as f64);
    for (_, residual) in residuals {
        rows[(((residual - low) / width) as usize).min(BARS - 1)] += 1.0;
    }
    let edge = |at: usize| low + at as f64 * width;
    Chart::new(
        "Spread of the residuals",
        x,
        Axis::new("Rows", Unit::Plain, rows.into_iter().chain([0.0])),
    )
    .columns((0..BARS).map(|at| ((edge(at), 0.0), (edge(at + 1), rows[at]))))
    .caption("The outermost bars also count the rows beyond them.")
}
