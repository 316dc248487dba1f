//! The words that tell each cluster's texts from the others.

use std::collections::{BTreeMap, BTreeSet};

use learnable_core::Context;
use learnable_model::internal::at_most;

use super::Difference;
use super::contrasts::Finding;

const MOST_TEXTS: usize = 5000;
const MOST_WORDS: usize = 5;

/// A word must be in this many of a cluster's texts, and in this share of them.
const LEAST_TEXTS: f64 = 4.0;
const LEAST_SHARE: f64 = 0.05;

/// One finding for each cluster. Each of the `cells` numbers one of the `texts`, or is a gap.
pub(super) fn telling(
    texts: &[String],
    cells: &[Option<f64>],
    labels: &[usize],
    n_clusters: usize,
    context: &Context,
) -> Vec<Option<Finding>> {
    let (rows, mut sizes) = (at_most(MOST_TEXTS, cells.len(), context), vec![0.0; n_clusters]);
    let mut counts = BTreeMap::<String, Vec<f64>>::new();
    for &row in &rows {
        sizes[labels[row]] += 1.0;
        let text = cells[row].map_or_else(String::new, |cell| texts[cell as usize].to_lowercase());
        let words = text.split(|letter: char| !letter.is_alphanumeric());
        for word in BTreeSet::from_iter(words.filter(|word| word.chars().nth(1).is_some())) {
            counts.entry(word.into()).or_insert_with(|| vec![0.0; n_clusters])[labels[row]] += 1.0;
        }
    }
    let totals = Vec::from_iter(counts.values().map(|counts| counts.iter().sum::<f64>()));
    let finding = |own: usize| {
        let excess = |((word, counts), total): ((&String, &Vec<f64>), &f64)| {
            let share = counts[own] / sizes[own];
            let elsewhere = (total - counts[own]) / (rows.len() as f64 - sizes[own]);
            (counts[own] >= LEAST_TEXTS
                && share >= LEAST_SHARE.max(2.0 * elsewhere)
                && !elsewhere.is_nan())
            .then(|| (word.clone(), share - elsewhere))
        };
        let mut found = Vec::from_iter(counts.iter().zip(&totals).filter_map(excess));
        found.sort_by(|a, b| b.1.total_cmp(&a.1));
        let strength = 2.0 * found.first()?.1;
        let words = found.into_iter().take(MOST_WORDS).map(|(word, _)| word).collect();
        Some((Difference::Words { words }, strength))
    };
    (0..n_clusters).map(finding).collect()
}
