//! What a model said of each row, beside the truth.

use std::sync::Arc;
use std::time::{Duration, Instant};

use learnable_core::best_classes;
use learnable_core::prelude::*;
use learnable_model::{Answers, Model};
use learnable_selection::metrics::Roc;

/// A table of more rows × classes would take over a gigabyte, so the classes alone are predicted.
const MOST_CELLS: usize = 1 << 27;

#[derive(Clone, Debug)]
pub(crate) enum Outputs {
    Classes(Labelled),
    Numbers(Measured),
}

#[derive(Clone, Debug)]
pub(crate) struct Labelled {
    /// The model's classes, and then those that training never saw.
    pub(crate) names: Arc<[String]>,
    pub(crate) n_classes: usize,
    pub(crate) positive: Option<usize>,
    pub(crate) truth: Vec<usize>,
    /// Where the model abstains, this is its best guess.
    pub(crate) predicted: Vec<usize>,
    /// Whether each row gets an answer, if the model abstains.
    pub(crate) is_answered: Option<Vec<bool>>,
    pub(crate) strengths: Option<Strengths>,
    /// Whether each row's conformal set has its class, and how many classes it has.
    pub(crate) sets: Option<Vec<(bool, usize)>>,
}

/// Rows × classes.
#[derive(Clone, Debug)]
pub(crate) enum Strengths {
    Probabilities(Array2<f64>),
    Scores(Array2<f64>),
}

#[derive(Clone, Debug)]
pub(crate) struct Measured {
    pub(crate) truth: Vec<f64>,
    pub(crate) predicted: Vec<f64>,
    /// The ends of each row's conformal interval.
    pub(crate) intervals: Option<Vec<(f64, f64)>>,
}

impl Labelled {
    /// Predicts the rows in one pass, and says how long that took.
    pub(super) fn predict(
        model: &Model,
        features: &Features,
        (truth, names): (Vec<usize>, Vec<String>),
        positive: Option<usize>,
    ) -> Result<(Self, Duration)> {
        let (labeller, classes) = model.as_labeller().ok_or_else(super::other_task)?;
        let fits = features.n_rows().saturating_mul(classes.len()) <= MOST_CELLS;
        let scorer = model.as_classifier().map(|(scorer, _)| scorer).filter(|_| fits);
        let start = Instant::now();
        let strengths = match fits.then(|| labeller.probabilities(features)) {
            None | Some(Err(Error::Unsupported(_))) => {
                scorer.map(|it| it.scores(features)).transpose()?.map(Strengths::Scores)
            }
            Some(probabilities) => Some(Strengths::Probabilities(probabilities?)),
        };
        let mut predicted = match &strengths {
            Some(Strengths::Probabilities(all) | Strengths::Scores(all)) => {
                best_classes(all.view())
            }
            None => labeller.predict(features)?,
        };
        let mut is_answered = None;
        if let Some(rule) = model.rule()
            && let Answers::Classes { labels, .. } = model.answers(features, false)?
        {
            predicted
                .iter_mut()
                .zip(&labels)
                .for_each(|(guess, answer)| *guess = answer.unwrap_or(*guess));
            is_answered =
                rule.class.is_none().then(|| labels.iter().map(Option::is_some).collect());
        }
        let elapsed = start.elapsed();

        let sets = match (&strengths, scorer.filter(|_| model.conformal_reach().is_some())) {
            (_, None) => None,
            (Some(Strengths::Scores(scores)), _) => model.sets(scores.view()),
            (_, Some(scorer)) => model.sets(scorer.scores(features)?.view()),
        };
        let sets = sets.map(|sets| {
            sets.iter().zip(&truth).map(|(set, own)| (set.contains(own), set.len())).collect()
        });
        let (names, n_classes) = (names.into(), classes.len());
        Ok((
            Self { names, n_classes, positive, truth, predicted, is_answered, strengths, sets },
            elapsed,
        ))
    }

    pub(crate) fn probabilities(&self) -> Option<&Array2<f64>> {
        if let Some(Strengths::Probabilities(all)) = &self.strengths { Some(all) } else { None }
    }

    /// How the model ranks those of `rows` that are of `class` against the rest, if there are both.
    pub(crate) fn roc(&self, class: usize, rows: &[usize]) -> Option<Roc> {
        let strengths = self.strengths.as_ref().filter(|_| class < self.n_classes)?;
        let strength = |&row: &usize| match strengths {
            Strengths::Scores(all) if self.n_classes == 2 => {
                all[(row, class)] - all[(row, 1 - class)]
            }
            Strengths::Scores(all) | Strengths::Probabilities(all) => all[(row, class)],
        };
        let is_own = Vec::from_iter(rows.iter().map(|&row| self.truth[row] == class));
        Roc::new(&is_own, &Vec::from_iter(rows.iter().map(strength))).ok()
    }
}

impl Measured {
    pub(super) fn predict(
        model: &Model,
        features: &Features,
        truth: Vec<f64>,
    ) -> Result<(Self, Duration)> {
        let (regressor, start) =
            (model.as_regressor().ok_or_else(super::other_task)?, Instant::now());
        let predicted = regressor.predict(features)?;
        let intervals = model.intervals(features, &predicted)?;
        Ok((Self { truth, predicted, intervals }, start.elapsed()))
    }
}
