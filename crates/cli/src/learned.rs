//! What a model learned about its features, as a table and as JSON.

use anyhow::Result;
use learnable_core::ndarray::ArrayView1;
use learnable_core::{Learned, quoted};
use learnable_model::{AnyClassifier, LearnedTable, Model};
use serde_json::{Map, Value, json};

use crate::output::{self, counted, rounded, shortened};

/// What fits a screen.
const MOST_FEATURES: usize = 20;
const MOST_ROWS: usize = 10;
const MOST_BRANCHES: usize = 200;
const MOST_DEPTH: usize = 4;
const MOST_CHANCES: usize = 6;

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
    let errors = table.standard_errors.clone();
    let errors = errors.map(|it| ("standard_errors".into(), named(&table.features, it)));
    Map::from_iter([(name.into(), array)].into_iter().chain(intercepts).chain(errors))
}

/// The rules of a single tree, which is made to be read.
pub(crate) fn print_branches(model: &Model) -> Result<()> {
    let lines = match model.as_classifier().map(|(pipeline, classes)| (pipeline.model(), classes)) {
        Some((AnyClassifier::MultiwayTree(tree), classes)) => {
            Vec::from_iter(tree.text(classes.names()).lines().map(String::from))
        }
        // Its tests are of scaled columns, and would be taken for the file's units.
        Some((AnyClassifier::ObliqueTree(_), _)) => return Ok(()),
        _ => {
            let Some(nodes) = model.outline(MOST_DEPTH) else { return Ok(()) };
            let heading = format!("The rules, to a depth of at most {MOST_DEPTH}:");
            let rules = nodes.into_iter().map(|(depth, words)| "|   ".repeat(depth) + &words);
            [heading].into_iter().chain(rules).collect()
        }
    };
    output::line("")?;
    lines.iter().take(MOST_BRANCHES).try_for_each(|line| output::line(output::printable(line)))?;
    match lines.len().saturating_sub(MOST_BRANCHES) {
        0 => Ok(()),
        more => output::line(format_args!("Left out: {}.", counted(more, "more line"))),
    }
}

/// Where a hidden Markov model starts and goes, and the symbols that each state gives.
pub(crate) fn print_states(model: &Model) -> Result<()> {
    let Some((hmm, symbols)) = model.as_hmm() else { return Ok(()) };
    let likeliest = |chances: ArrayView1<'_, f64>, name: &dyn Fn(usize) -> String| {
        let mut ranked = Vec::from_iter(chances.iter().enumerate().filter(|it| *it.1 >= 0.005));
        ranked.sort_by(|a, b| b.1.total_cmp(a.1));
        let word = |&(at, chance): &(usize, &f64)| format!("{} ({:.0}%)", name(at), 100.0 * chance);
        Vec::from_iter(ranked.iter().take(MOST_CHANCES).map(word)).join(", ")
    };
    let line = |(state, start): (usize, &f64)| {
        [
            state.to_string(),
            format!("{:.0}%", 100.0 * start),
            likeliest(hmm.transitions().row(state), &|next| next.to_string()),
            likeliest(hmm.emissions().chances().row(state), &|symbol| quoted(&symbols[symbol])),
        ]
    };
    let mut table =
        vec![["state", "starts", "likeliest next", "likeliest symbols"].map(String::from)];
    table.extend(hmm.start().iter().enumerate().map(line));
    output::line("")?;
    output::table(&table)
}

pub(crate) fn print(table: &LearnedTable) -> Result<()> {
    let (name, mut columns) = columns(table);
    let logarithm = format!("ln {}", table.rows.first().map_or("", String::as_str));
    if let Some(errors) = &table.standard_errors {
        columns[0].0 = &logarithm;
        columns.push(("standard error", errors.clone()));
    }
    let cell = |value: f64| if value.is_nan() { String::new() } else { rounded(value) };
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
        line(&table.features[at], &|row| cell(without_dust(shown[row].1[at])))
    }));
    let at = |all: &[f64], row: usize| all.get(row).map_or(String::new(), |&it| rounded(it));
    lines.extend(intercepts(table).map(|all| line("(intercept)", &|row| at(&all, row))));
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
