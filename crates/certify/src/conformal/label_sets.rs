//! Sets of the labels that score near the best.

use learnable_core::ndarray::{ArrayView1, ArrayView2};
use learnable_core::prelude::*;
use learnable_core::program::{Binary, Builder, Reduction, Value};
use serde::{Deserialize, Serialize};

use super::{accessors, stored_reach};
use crate::ties::lower_difference;

/// How far `label` scores below the best class.
pub(crate) fn shortfall(scores: ArrayView1<'_, f64>, label: usize) -> f64 {
    let best = scores.fold(f64::NEG_INFINITY, |best, &score| best.max(score));
    gap(best, scores.get(label).copied().unwrap_or(f64::NEG_INFINITY))
}

/// Equal infinities are no distance apart.
fn gap(best: f64, score: f64) -> f64 {
    if score == best { 0.0 } else { best - score }
}

/// The [`shortfall`] of each row's true label.
pub(super) fn gaps(scores: ArrayView2<'_, f64>, truth: &[usize]) -> Vec<f64> {
    scores.outer_iter().zip(truth).map(|(scores, &truth)| shortfall(scores, truth)).collect()
}

/// For each row of `scores`, the labels that score within their reach of its best, ascending. A label
/// that `class_reaches` does not list has `reach`.
pub fn labels_within(
    scores: ArrayView2<'_, f64>,
    reach: f64,
    class_reaches: &[f64],
) -> Vec<Vec<usize>> {
    let set = |scores: ArrayView1<'_, f64>| {
        let best = scores.fold(f64::NEG_INFINITY, |best, &score| best.max(score));
        let is_near = |&label: &usize| {
            gap(best, scores[label]) <= *class_reaches.get(label).unwrap_or(&reach)
        };
        (0..scores.len()).filter(is_near).collect()
    };
    scores.outer_iter().map(set).collect()
}

/// [`labels_within`] in a program: for each label, 1 if the set has it and else 0.
#[doc(hidden)]
pub fn lower_sets(
    builder: &mut Builder,
    scores: Value,
    reach: f64,
    class_reaches: &[f64],
) -> Value {
    let best = builder.reduce(Reduction::Max, scores);
    let gaps = lower_difference(builder, best, scores);
    let reaches = (0..scores.width()).map(|label| *class_reaches.get(label).unwrap_or(&reach));
    let reaches = builder.constant(Vec::from_iter(reaches));
    builder.combine(Binary::Reaches, reaches, gaps)
}

/// A classifier that answers with sets. It is no [`Classifier`], since its certificate does not
/// speak of single labels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LabelSets<M> {
    pub(super) model: M,
    #[serde(deserialize_with = "stored_reach")]
    pub(super) reach: f64,
    #[serde(default)]
    pub(super) class_reaches: Vec<f64>,
}

impl<M> LabelSets<M> {
    /// For each label, the [`reach`](Self::reach) that covers that class. It is empty if they have one.
    pub fn class_reaches(&self) -> &[f64] {
        &self.class_reaches
    }
}

impl<M: Scores> LabelSets<M> {
    /// A set for each row. It always has the model's own prediction.
    pub fn predict(&self, features: &Features) -> Result<Vec<Vec<usize>>> {
        Ok(labels_within(self.model.scores(features)?.view(), self.reach, &self.class_reaches))
    }
}

accessors!(LabelSets, "How far below the best score a label of the set may be; perhaps infinite.");
