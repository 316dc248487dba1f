//! How a score is printed and drawn.

use anyhow::{Result, ensure};
use learnable_core::Classes;
use learnable_report::{Plot, drawing};
use learnable_workflow::{Confusion, Quality, Score, TestSet};

use crate::output::{Lines, rounded};

/// With more classes, a confusion matrix fits no screen.
pub(crate) const MOST_SHOWN: usize = 50;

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
        Quality::Numbers { truth, predicted, .. } => {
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
    match score.quality {
        Quality::Classes { error, mistakes, .. } => {
            lines.push(("test error", format!("{:.2}% ({mistakes} wrong)", 100.0 * error)));
        }
        Quality::Numbers { rmse, mae, r_squared, .. } => {
            lines.extend([("test RMSE", rounded(rmse)), ("test MAE", rounded(mae))]);
            lines.extend(r_squared.map(|share| ("test R²", rounded(share))));
        }
    }
    lines.push(("predict time", format!("{:.3} s", score.predict_seconds)));
    lines
}
