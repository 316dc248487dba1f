//! Bounds, thresholds and sets for another program's classes.

use learnable_certify::{HoldOut, Outputs};
use learnable_core::ndarray::ArrayView1;
use learnable_core::prelude::*;
use learnable_core::{best_classes, listed, quoted};
use learnable_data::{Frame, Targets};
use learnable_model::Refusal;
use learnable_selection::metrics::Roc;

use super::{Audited, Case, PROBABILITY, every};
use crate::{Notify, doubts, positive};

impl Case<'_> {
    pub(super) fn of_classes(&self, notify: Notify<'_>) -> Result<Audited> {
        let Self { audit, frame, truths, context, .. } = *self;
        require_clear(truths, frame)?;
        let (classes, truth) = truths.classes()?;
        let rows = doubts::rows_with_target(frame, truths, |row| truth[row].is_some(), notify)?;
        let truth = Vec::from_iter(truth.into_iter().flatten());
        doubts::of_twins(classes.names(), "the classes", notify);

        let mut scored = self.scored(&rows, &truth, notify)?;
        let positive = positive::among(Some(&classes), audit.positive.as_deref(), &truth)?;
        (scored.questions.positive, scored.questions.requirement) = (positive, audit.requirement);
        let (design, questions, strengths) =
            (scored.design(), &scored.questions, self.strengths(&classes, positive, &rows)?);
        if let Some((all, class)) = strengths
            .as_ref()
            .zip(positive)
            .filter(|_| audit.score.is_some() && audit.positive.is_none())
        {
            require_own_score(all.column(class), &truth, class, &classes)?;
        }
        let has_probabilities = |all: &&Array2<f64>| all.iter().all(|it| (0.0..=1.0).contains(it));

        if audit.miss_rate.is_some() {
            let probabilities = strengths
                .as_ref()
                .filter(has_probabilities)
                .ok_or(Refusal::NoScores { option: "miss_rate" })?;
            let found = audit.conformal().calibrate_sets(
                &truth,
                probabilities.ln().view(),
                design,
                questions,
                context,
            )?;
            let shares = found.class_reaches.iter().map(|reach| (-reach).exp());
            let set_shares = classes.names().iter().cloned().zip(shares).collect();
            return Ok(Audited {
                set_shares,
                ..self.audited(found.certificate.with_class_names(classes.names()))
            });
        }
        let predicted = match (self.answers, &strengths) {
            (_, None) if audit.requirement.is_some() => {
                return Err(Refusal::NoScores { option: "require" }.into());
            }
            (Some(answers), _) => self.labels(&answers.select(&rows), &classes, truth[0])?,
            (None, Some(strengths)) => best_classes(strengths.view()),
            (None, None) => {
                return Err(Error::data("give a prediction for each row, or name their column"));
            }
        };
        let outputs = Outputs {
            truth: &truth,
            predicted: &predicted,
            strengths: strengths.as_ref().map(|it| it.view()),
        };
        let method = audit.delta.into_iter().fold(HoldOut::new(), HoldOut::delta);
        Ok(self.audited(
            method
                .certify_outputs(outputs, design, questions, context)?
                .with_class_names(classes.names()),
        ))
    }

    /// An answer that is none of the `classes` gets a label of its own. `first` is that of the first row.
    fn labels(&self, answers: &Targets, classes: &Classes, first: usize) -> Result<Vec<usize>> {
        let answers = every(answers, answers.labels(classes.names())?, "the prediction")?;
        let predicted = classes.labels(&answers);
        if predicted.iter().all(Option::is_none) {
            return Err(Error::data(format!(
                "no prediction is a class of {}; they begin with {}, and the classes with {}",
                quoted(&self.frame.header().names()[self.picked.target]),
                quoted(&answers[0]),
                quoted(&classes.names()[first])
            )));
        }
        Ok(predicted.into_iter().map(|it| it.unwrap_or(classes.len())).collect())
    }

    /// Rows × classes, from the column of scores or else from those of each class's probability.
    fn strengths(
        &self,
        classes: &Classes,
        positive: Option<usize>,
        rows: &[usize],
    ) -> Result<Option<Array2<f64>>> {
        let columns = match (self.picked.score, positive.filter(|_| classes.len() == 2)) {
            (Some(column), Some(positive)) => {
                let own = self.numbers(column, rows)?;
                let whole = f64::from(own.iter().all(|it| (0.0..=1.0).contains(it)));
                let other = own.iter().map(|it| whole - it).collect();
                if positive == 0 { vec![own, other] } else { vec![other, own] }
            }
            (Some(_), None) => {
                return Err(Error::data(format!(
                    "one score serves two classes, but these are {}; give each its probability in a column `{PROBABILITY}CLASS`",
                    listed(classes.names())
                )));
            }
            (None, _) => {
                let named = |class| self.frame.header().named(&format!("{PROBABILITY}{class}"));
                let Some(places) = classes.names().iter().map(named).collect::<Option<Vec<_>>>()
                else {
                    return Ok(None);
                };
                places
                    .into_iter()
                    .map(|column| self.numbers(column, rows))
                    .collect::<Result<_>>()?
            }
        };
        Ok(Some(Array2::from_shape_fn((rows.len(), classes.len()), |(row, class)| {
            columns[class][row]
        })))
    }
}

/// Programs write the probability of the second class, which need not be the rarer `class`.
fn require_own_score(
    scores: ArrayView1<'_, f64>,
    truth: &[usize],
    class: usize,
    classes: &Classes,
) -> Result<()> {
    let is_own = Vec::from_iter(truth.iter().map(|&label| label == class));
    match Roc::new(&is_own, &scores.to_vec())?.area() < 0.5 {
        true => Err(Refusal::ScoreOfOtherClass {
            rarer: classes.names()[class].clone(),
            other: classes.names()[1 - class].clone(),
        }
        .into()),
        false => Ok(()),
    }
}

/// To leave out a class by mistake would make the certificate false, so no `NA` is assumed a gap.
pub(crate) fn require_clear(truths: &Targets, frame: &Frame) -> Result<()> {
    truths.require_clear(true)?;
    let has_na = |own: &[String]| Ok::<_, Error>(truths.labels(own)?.contains(&Some("NA".into())));
    let is_assumed = truths.are_categories() && frame.writing(&[]).missing.is_none();
    match is_assumed && has_na(&["NA".into()])? && !has_na(&[])? {
        true => Err(Refusal::ClassOrGap { target: truths.called() }.into()),
        false => Ok(()),
    }
}
