//! How a score is printed and drawn.

use anyhow::{Result, ensure};
use learnable_core::{Classes, quoted};
use learnable_report::{Plot, drawing};
use learnable_workflow::{ClassScore, Confusion, Coverage, Quality, Score, Segment, TestSet};

use crate::output::{self, Lines, rounded, shortened};

/// With more classes, a confusion matrix fits no screen.
pub(crate) const MOST_SHOWN: usize = 50;

/// Of more classes, or more segments of a column, only the largest are printed.
const MOST_LINES: usize = 30;

/// Refuses, before any long work, rows whose score will be too large to draw.
pub(crate) fn require_picture(test: &TestSet, classes: Option<&Classes>) -> Result<()> {
    let count = classes.map_or(0, |classes| test.n_labels(classes));
    ensure!(count <= MOST_SHOWN, "--plot shows at most {MOST_SHOWN} classes");
    Ok(())
}

/// The confusion matrix, or the predictions against the truth, as SVG.
pub(crate) fn picture(score: &Score) -> String {
    const MOST_POINTS: usize = 5000;
    match &score.quality {
        Quality::Classes { confusion: Confusion { names, n_classes, counts, .. }, .. } => {
            let (title, count) =
                ("True classes in rows, predicted in columns", |a, b| counts.count(a, b));
            drawing::matrix(title, names, &names[..*n_classes], count)
        }
        Quality::Numbers { .. } => {
            let (truth, predicted) = score.numbers().unwrap_or_default();
            let step = score.rows.div_ceil(MOST_POINTS);
            let [x, y] =
                [truth, predicted].map(|all| Vec::from_iter(all.iter().copied().step_by(step)));
            let ends = [f64::min, f64::max].map(|pick| x.iter().copied().fold(x[0], pick));
            Plot::new("Test rows", "true", "predicted")
                .points("", x, y)
                .dashed("", ends, ends)
                .svg()
        }
    }
}

/// The lines of a summary.
pub(crate) fn lines(score: &Score) -> Lines {
    let mut lines = vec![("test rows", score.rows.to_string())];
    let beside = |own: String, constant: String| format!("{own} (a constant has {constant})");
    match &score.quality {
        Quality::Classes {
            error,
            baseline,
            baseline_class,
            mistakes,
            likelihood,
            ranking,
            coverage,
            answering,
            ..
        } => {
            lines.push(("test error", format!("{} ({mistakes} wrong)", percent(*error))));
            lines.extend(answering.map(|it| {
                let wrong = it
                    .answered_error
                    .map_or(String::new(), |share| format!(", {} of them wrongly", percent(share)));
                (
                    "answers",
                    format!(
                        "{} of the rows{wrong}; all else is of its best guess for every row",
                        percent(it.answered)
                    ),
                )
            }));
            let always = quoted(baseline_class);
            lines.push(("baseline", format!("{} (always {always})", percent(*baseline))));
            let positive = score.quality.of_positive().filter(occurs);
            lines.extend(positive.map(|class| ("finds", finds(class))));
            lines.extend(
                likelihood.map(|it| {
                    ("log loss", beside(short(it.log_loss), short(it.baseline_log_loss)))
                }),
            );
            lines.extend(ranking.map(|it| {
                let (own, constant) = (it.average_precision, it.baseline_average_precision);
                let precision = beside(short(own), short(constant));
                ("ranking", format!("AUC {}, average precision {precision}", short(it.auc)))
            }));
            lines.extend(coverage.map(|Coverage { miss_rate, mean_size, .. }| {
                ("sets", format!("miss rate {}, mean size {mean_size:.2}", percent(miss_rate)))
            }));
        }
        &Quality::Numbers { rmse, baseline, mae, baseline_mae, r_squared, coverage, .. } => {
            lines.push(("test RMSE", rounded(rmse)));
            lines.push(("baseline", format!("{} (always the mean)", rounded(baseline))));
            lines.push(("test MAE", beside(rounded(mae), rounded(baseline_mae))));
            lines.extend(r_squared.map(|share| ("test R²", rounded(share))));
            lines.extend(coverage.map(|Coverage { miss_rate, mean_size, .. }| {
                let (miss_rate, width) = (percent(miss_rate), rounded(mean_size));
                ("coverage", format!("miss rate {miss_rate}, mean width {width}"))
            }));
        }
    }
    lines.push(("predict time", format!("{:.3} s", score.predict_seconds)));
    lines
}

fn occurs(class: &&ClassScore) -> bool {
    class.rows + class.predicted > 0
}

fn finds(ClassScore { name, rows, predicted, found, .. }: &ClassScore) -> String {
    let alarms = output::counted(predicted - found, "false alarm");
    format!("{found} of {rows} {}, with {alarms}", quoted(name))
}

/// Prints what follows the [`lines`]: the classes, and the segments of each column.
pub(crate) fn print_tables(score: &Score) -> Result<()> {
    if let Quality::Classes { per_class, .. } = &score.quality {
        print_table(
            &Vec::from_iter(per_class.iter().filter(occurs)),
            |class| class.rows,
            |class| {
                vec![
                    ("class", Some(shortened(&class.name))),
                    ("rows", Some(class.rows.to_string())),
                    ("found", Some(class.found.to_string())),
                    ("precision", class.precision.map(percent)),
                    ("recall", class.recall.map(percent)),
                ]
            },
        )?;
    }
    for segments in score.segments.chunk_by(|a, b| a.column == b.column) {
        let column = shortened(&segments[0].column);
        print_table(segments, |segment| segment.rows, |segment| segment_cells(&column, segment))?;
    }
    Ok(())
}

/// A line's cells, each under its heading.
type Cells<'a> = Vec<(&'a str, Option<String>)>;

fn segment_cells<'a>(column: &'a str, segment: &Segment) -> Cells<'a> {
    let name = segment.name.as_deref().map_or("(missing)".into(), shortened);
    let mut cells = vec![(column, Some(name)), ("rows", Some(segment.rows.to_string()))];
    let coverage = match segment.quality {
        Quality::Classes { error, baseline, likelihood, ranking, coverage, .. } => {
            let positive = segment.quality.of_positive();
            cells.extend([
                ("error", Some(percent(error))),
                ("baseline", Some(percent(baseline))),
                ("log loss", likelihood.map(|it| short(it.log_loss))),
                ("AUC", ranking.map(|it| short(it.auc))),
                ("finds", positive.map(|it| format!("{} of {}", it.found, it.rows))),
                ("precision", positive.and_then(|it| it.precision).map(percent)),
            ]);
            coverage
        }
        Quality::Numbers { rmse, baseline, mae, bias, coverage, .. } => {
            let figures = [("RMSE", rmse), ("baseline", baseline), ("MAE", mae), ("bias", bias)];
            cells.extend(figures.map(|(name, figure)| (name, Some(rounded(figure)))));
            coverage
        }
    };
    cells.push(("miss rate", coverage.map(|it| percent(it.miss_rate))));
    cells.push(("mean size", coverage.map(|it| rounded(it.mean_size))));
    cells
}

/// Prints the items of most `rows`, in their order, without the columns in which none has a figure.
fn print_table<'a, T>(
    items: &[T],
    rows: fn(&T) -> usize,
    cells: impl Fn(&T) -> Cells<'a>,
) -> Result<()> {
    let mut shown = Vec::from_iter(0..items.len());
    shown.sort_by_key(|&at| std::cmp::Reverse(rows(&items[at])));
    shown.truncate(MOST_LINES);
    shown.sort_unstable();
    let lines = Vec::from_iter(shown.iter().map(|&at| cells(&items[at])));
    let mut table = vec![Vec::new(); lines.len() + 1];
    for (at, (heading, _)) in lines.first().into_iter().flatten().enumerate() {
        if lines.iter().any(|line| line[at].1.is_some()) {
            let column = lines.iter().map(|line| line[at].1.as_deref().unwrap_or("-"));
            let column = [*heading].into_iter().chain(column);
            table.iter_mut().zip(column).for_each(|(line, cell)| line.push(cell.to_owned()));
        }
    }
    output::line("")?;
    output::table(&table)?;
    match items.len() - shown.len() {
        0 => Ok(()),
        more => output::line(format_args!("and {more} more, none larger; --json has all")),
    }
}

fn percent(share: f64) -> String {
    format!("{:.2}%", 100.0 * share)
}

fn short(figure: f64) -> String {
    format!("{figure:.4}")
}
