//! Answers by a threshold.

use learnable_core::ndarray::{ArrayView1, ArrayView2};
use learnable_core::prelude::*;
use learnable_core::program::{Binary, Builder, Codes, Reduction, Value};
use serde::{Deserialize, Serialize};

use crate::ties::lower_difference;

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

/// The [`strengths`] of a model without probabilities, in a program.
fn lower_leads(builder: &mut Builder, scores: Value) -> Value {
    let (winner, best) =
        (builder.reduce(Reduction::ArgMax, scores), builder.reduce(Reduction::Max, scores));
    let classes = Vec::from_iter((0..scores.width()).map(|class| class as f64));
    let (is_winner, never) =
        (builder.with(Binary::Equals, winner, classes), builder.constant([f64::NEG_INFINITY]));
    let others = builder.choose(is_winner, never, scores);
    let second = builder.reduce(Reduction::Max, others);
    let rivals = builder.choose(is_winner, second, best);
    lower_difference(builder, scores, rivals)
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

    /// [`decide`](Self::decide) in a program, for a model with these `scores` and `probabilities`. A row
    /// without an answer gets a gap.
    #[doc(hidden)]
    pub fn lower(
        self,
        builder: &mut Builder,
        scores: Value,
        probabilities: Option<Value>,
    ) -> Value {
        let strengths = probabilities.unwrap_or_else(|| lower_leads(builder, scores));
        let rivals = Vec::from_iter((0..strengths.width()).filter(|&it| Some(it) != self.class));
        let gap = builder.constant([f64::NAN]);
        let strongest = if rivals.is_empty() {
            gap
        } else {
            let theirs = builder.pick(rivals.iter().map(|&class| scores.cell(class)));
            let place = builder.reduce(Reduction::ArgMax, theirs);
            let listed = rivals.iter().map(|&class| vec![class as f64]).collect();
            builder
                .lookup(place.cell(0), Codes { listed, other: vec![f64::NAN], gap: vec![f64::NAN] })
        };
        let (strength, accepted, declined) = match self.class {
            Some(class) => {
                (builder.pick([strengths.cell(class)]), builder.constant([class as f64]), strongest)
            }
            None => (builder.reduce(Reduction::Max, strengths), strongest, gap),
        };
        let is_accepted = builder.with(Binary::Reaches, strength, [self.threshold]);
        builder.choose(is_accepted, accepted, declined)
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
