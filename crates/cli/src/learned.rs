//! What a model learned about its features, as a table and as JSON.

use anyhow::Result;
use learnable_core::Learned;
use learnable_model::LearnedTable;
use serde_json::{Map, Value, json};

use crate::output::{self, counted, rounded, shortened};

/// What fits a screen.
const MOST_FEATURES: usize = 20;
const MOST_ROWS: usize = 10;

/// A value below this share of its feature's largest is what rounding left of 0.
const DUST: f64 = 1e-12;

/// The array's name, and each of its rows under a heading.
fn columns(table: &LearnedTable) -> (&'static str, Vec<(&str, Vec<f64>)>) {
    let (name, rows) = match &table.array {
        Learned::Importances(shares) => return ("importances", vec![("share", shares.clone())]),
        Learned::Coefficients { weights, .. } => ("coefficients", weights),
        Learned::Centers(rows) => ("centers", rows),
        Learned::Components(rows) => ("components", rows),
    };
    let headings = table.rows.iter().map(String::as_str);
    (name, headings.zip(rows.outer_iter().map(|row| row.to_vec())).collect())
}

fn intercepts(table: &LearnedTable) -> Option<Vec<f64>> {
    let Learned::Coefficients { intercepts, .. } = &table.array else { return None };
    Some(intercepts.to_vec())
}

pub(crate) fn json(table: &LearnedTable) -> Map<String, Value> {
    let named = |names: &[String], values: Vec<f64>| Value::from_iter(names.iter().zip(values));
    let (name, columns) = columns(table);
    let mut each = columns.into_iter().map(|(row, values)| (row, named(&table.features, values)));
    let array = match table.array {
        Learned::Importances(_) => json!(each.next().map(|(_, shares)| shares)),
        _ => each.collect(),
    };
    let intercepts = intercepts(table).map(|it| ("intercepts".into(), named(&table.rows, it)));
    Map::from_iter([(name.into(), array)].into_iter().chain(intercepts))
}

pub(crate) fn print(table: &LearnedTable) -> Result<()> {
    let (name, columns) = columns(table);
    let shown = &columns[..columns.len().min(MOST_ROWS)];
    let line = |first: &str, cell: &dyn Fn(usize) -> String| {
        Vec::from_iter([shortened(first)].into_iter().chain((0..shown.len()).map(cell)))
    };
    let mut lines = vec![line(name, &|row| shortened(shown[row].0))];
    let mut features = table.ranking.clone().unwrap_or_else(|| (0..table.features.len()).collect());
    features.truncate(MOST_FEATURES);
    if !matches!(table.array, Learned::Importances(_)) {
        // The levels of a column then stand together.
        features.sort_unstable();
    }
    lines.extend(features.into_iter().map(|at| {
        let largest = columns.iter().fold(0.0, |largest, it| it.1[at].abs().max(largest));
        let without_dust = |value: f64| if value.abs() < DUST * largest { 0.0 } else { value };
        line(&table.features[at], &|row| rounded(without_dust(shown[row].1[at])))
    }));
    lines.extend(intercepts(table).map(|all| line("(intercept)", &|row| rounded(all[row]))));
    output::line("")?;
    output::table(&lines)?;

    let left = |all: usize, most, noun| (all > most).then(|| counted(all - most, noun));
    let noun = if table.ranking.is_some() { "lesser feature" } else { "later feature" };
    let features = left(table.features.len(), MOST_FEATURES, noun);
    let left = Vec::from_iter(features.into_iter().chain(left(columns.len(), MOST_ROWS, "column")));
    if left.is_empty() {
        return Ok(());
    }
    output::line(format_args!("Left out: {}. --json has all.", left.join(" and ")))
}
