//! Answers by a threshold.

use learnable_core::ndarray::{ArrayView1, ArrayView2};
use learnable_core::prelude::*;
use serde::{Deserialize, Serialize};

/// Rows × classes of how strongly `model` favours each: its probability, or else, if the model has
/// none, its score less the best other one.
///
/// # Errors
/// If the model cannot predict the rows.
pub fn strengths(
    model: &(impl Scores + Probabilities),
    features: &Features,
) -> Result<Array2<f64>> {
    match model.probabilities(features) {
        Err(Error::Unsupported(_)) => {}
        probabilities => return probabilities,
    }
    let mut leads = model.scores(features)?;
    for mut scores in leads.outer_iter_mut() {
        let Some((winner, best)) = strongest(scores.view(), None) else { continue };
        let second = strongest(scores.view(), Some(winner)).map_or(f64::NEG_INFINITY, |it| it.1);
        for (class, score) in scores.iter_mut().enumerate() {
            let rival = if class == winner { second } else { best };
            *score = if *score == rival { 0.0 } else { *score - rival };
        }
    }
    Ok(leads)
}

/// The first of the strongest classes but for `barred`, with its strength.
pub(super) fn strongest(
    strengths: ArrayView1<'_, f64>,
    barred: Option<usize>,
) -> Option<(usize, f64)> {
    let others = strengths.iter().copied().enumerate().filter(|it| Some(it.0) != barred);
    others.reduce(|best, next| if next.1 > best.1 { next } else { best })
}

/// How a row's [`strengths`] become its answer.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    /// The class that a row gets from the threshold on. Below it, the row gets the strongest other one.
    /// With `None`, a row gets its strongest class from the threshold on, and below it no answer.
    pub class: Option<usize>,
    /// A strength.
    pub threshold: f64,
}

impl Rule {
    /// The answer for each row.
    pub fn decide(self, strengths: ArrayView2<'_, f64>) -> Vec<Option<usize>> {
        let answer = |row: ArrayView1<'_, f64>| match self.class {
            Some(class) if row.get(class).is_some_and(|&it| it >= self.threshold) => Some(class),
            Some(class) => strongest(row, Some(class)).map(|it| it.0),
            None => strongest(row, None).filter(|it| it.1 >= self.threshold).map(|it| it.0),
        };
        strengths.outer_iter().map(answer).collect()
    }
}

/// A classifier behind the threshold that its certificate requires, if it requires one. It is no
/// [`Classifier`], since it may abstain.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Decider<M> {
    pub(crate) model: M,
    pub(crate) rule: Option<Rule>,
}

impl<M> Decider<M> {
    /// The model without the threshold.
    pub fn into_model(self) -> M {
        self.model
    }

    /// The threshold.
    pub fn rule(&self) -> Option<Rule> {
        self.rule
    }
}

impl<M: Scores + Probabilities> Decider<M> {
    /// Each row's label, or `None` for an abstention.
    pub fn predict(&self, features: &Features) -> Result<Vec<Option<usize>>> {
        Ok(match self.rule {
            Some(rule) => rule.decide(strengths(&self.model, features)?.view()),
            None => self.model.predict(features)?.into_iter().map(Some).collect(),
        })
    }
}
