//! The answer that the page leads with: whether the model is of use, in plain sentences.

use super::chance::{interval, is_clear};
use super::page::{Tile, Verdict};
use super::words::{count, counted, decimal, name, number, percent};
use crate::score::outputs::Outputs;
use crate::score::quality::mean;
use crate::{ClassScore, Quality, Score};

pub(super) fn of(score: &Score) -> Verdict {
    let (loss, baseline) = score.quality.loss_and_baseline();
    let gain = format!("{:.0}%", (100.0 * (1.0 - loss / baseline)).floor());
    let (tone, headline) = match (score.quality.of_positive(), &score.quality) {
        (Some(ClassScore { name: class, rows: rows @ 1.., found: 0, .. }), _) => (
            "bad",
            format!("The model finds 0 of the {} of {}", counted(*rows, "row"), name(class)),
        ),
        _ if baseline == 0.0 => {
            ("fair", "These rows all have the same target, so they say little of the model".into())
        }
        (Some(ClassScore { name: class, rows, found, .. }), _) if loss >= baseline && *rows > 0 => {
            let (tone, only) = if 2 * found < *rows { ("bad", " only") } else { ("fair", "") };
            let (found, rows, class) = (count(*found), counted(*rows, "row"), name(class));
            let finds = format!("The model finds{only} {found} of the {rows} of {class}");
            (tone, finds + ", and errs no less than a constant")
        }
        _ if loss >= baseline => ("bad", "The model does no better than a constant".into()),
        _ if !beats_constant(score) => {
            ("fair", "The model beats a constant, but by no more than chance might".into())
        }
        (Some(ClassScore { name: class, rows, found, .. }), _) if 2 * found < *rows => {
            let (found, rows) = (count(*found), counted(*rows, "row"));
            (
                "fair",
                format!(
                    "The model beats a constant, but finds only {found} of the {rows} of {}",
                    name(class)
                ),
            )
        }
        _ if loss == 0.0 => ("good", "The model makes no mistake on these rows".into()),
        (_, Quality::Classes { .. }) => {
            ("good", format!("The model makes {gain} fewer mistakes than a constant"))
        }
        _ => ("good", format!("The model’s error is {gain} below that of a constant")),
    };
    Verdict { tone, headline, sentences: sentences(score) }
}

/// By a paired test of each row's loss.
fn beats_constant(score: &Score) -> bool {
    match (&score.outputs, &score.quality) {
        (Outputs::Classes(rows), Quality::Classes { baseline_class, .. }) => {
            let constant = rows.names.iter().position(|name| name == baseline_class);
            let gain = |(&own, &said)| f64::from(Some(own) != constant) - f64::from(own != said);
            is_clear(rows.truth.iter().zip(&rows.predicted).map(gain))
        }
        _ => score.numbers().is_some_and(|(truth, predicted)| {
            let centre = mean(truth.iter().copied());
            let gain = |(own, said): (&f64, &f64)| (own - centre).powi(2) - (own - said).powi(2);
            is_clear(truth.iter().zip(predicted).map(gain))
        }),
    }
}

fn sentences(score: &Score) -> Vec<String> {
    match &score.quality {
        Quality::Classes { error, baseline, baseline_class, ranking, per_class, .. } => {
            let mut all = vec![format!(
                "It is wrong on {} of the rows. Always answering {} would be wrong on {}.",
                percent(*error),
                name(baseline_class),
                percent(*baseline)
            )];
            if let Some(class) = score.quality.of_positive().filter(|class| class.rows > 0) {
                let (found, rows) = (count(class.found), counted(class.rows, "row"));
                let alarms = counted(class.predicted - class.found, "false alarm");
                let mut finds = format!(
                    "Of the {rows} of {} it finds {found}, with {alarms}.",
                    name(&class.name)
                );
                if 2 * class.found < class.rows && ranking.is_some_and(|it| it.auc >= 0.65) {
                    finds += " It tends to rank them above the others, so a lower threshold would find more.";
                }
                all.push(finds);
            } else {
                all.extend(hardest(per_class));
            }
            all
        }
        &Quality::Numbers { rmse, baseline, mae, .. } => vec![format!(
            "Its predictions are off by {} on average. Its RMSE, in which large misses count for \
             more, is {}, where always answering the mean would have {}.",
            number(mae),
            number(rmse),
            number(baseline)
        )],
    }
}

/// The class whose recall is most surely low.
fn hardest(classes: &[ClassScore]) -> Option<String> {
    let at_most = |class: &ClassScore| interval(class.recall.unwrap_or(1.0), class.rows).1;
    let missed = classes.iter().filter(|class| class.found < class.rows);
    let class = missed.min_by(|a, b| at_most(a).total_cmp(&at_most(b)))?;
    let (found, rows) = (count(class.found), counted(class.rows, "row"));
    let never = match classes.iter().filter(|it| it.rows > 0 && it.found == 0).count() {
        0 | 1 => String::new(),
        never => format!(" In all, {} classes are never found.", count(never)),
    };
    Some(format!(
        "The hardest class is {}: it finds {found} of its {rows}.{never}",
        name(&class.name)
    ))
}

pub(super) fn tiles(score: &Score) -> Vec<Tile> {
    let tile = |label: &str, value, beside| Tile { label: label.into(), value, beside };
    let versus = |label, show: fn(f64) -> String, own, constant| {
        tile(label, show(own), format!("a constant has {}", show(constant)))
    };
    let mut tiles = Vec::new();
    let coverage = match score.quality {
        Quality::Classes {
            error,
            baseline,
            balanced_accuracy,
            likelihood,
            ranking,
            coverage,
            ..
        } => {
            tiles.push(versus("Error", percent, error, baseline));
            tiles.push(match score.quality.of_positive().and_then(|it| Some((it, it.recall?))) {
                Some((it, recall)) => {
                    let beside = format!("finds {} of {}", count(it.found), count(it.rows));
                    tile(&format!("Recall of {}", name(&it.name)), percent(recall), beside)
                }
                None => tile("Mean recall", percent(balanced_accuracy), "over the classes".into()),
            });
            tiles.extend(ranking.map(|it| versus("AUC", decimal, it.auc, 0.5)));
            tiles.extend(
                likelihood.map(|it| versus("Log loss", decimal, it.log_loss, it.baseline_log_loss)),
            );
            coverage.map(|it| ("Sets that miss", it, "size"))
        }
        Quality::Numbers { rmse, baseline, mae, baseline_mae, r_squared, coverage, .. } => {
            tiles.push(versus("RMSE", number, rmse, baseline));
            tiles.push(versus("MAE", number, mae, baseline_mae));
            tiles.extend(r_squared.map(|share| versus("R²", decimal, share, 0.0)));
            coverage.map(|it| ("Intervals that miss", it, "width"))
        }
    };
    tiles.extend(coverage.map(|(label, it, size)| {
        tile(label, percent(it.miss_rate), format!("mean {size} {}", number(it.mean_size)))
    }));
    tiles
}
