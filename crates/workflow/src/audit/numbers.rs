//! Intervals for another program's numbers.

use std::collections::HashSet;

use learnable_core::prelude::*;
use learnable_data::Targets;

use super::{Audited, Case, every};
use crate::{Notify, doubts};

/// No more different numbers than these may well be classes.
const FEW_VALUES: usize = 20;

/// Whether the truths are many different numbers, and the `answers` have fractions that they lack.
pub(super) fn are_measured(truths: &Targets, answers: &Targets) -> bool {
    let (Ok(known), Ok(predicted), false) =
        (truths.numbers(), answers.numbers(), truths.are_categories())
    else {
        return false;
    };
    let known = HashSet::<_>::from_iter(known.into_iter().flatten().map(f64::to_bits));
    known.len() > FEW_VALUES
        && predicted
            .into_iter()
            .flatten()
            .any(|it| it.fract() != 0.0 && !known.contains(&it.to_bits()))
}

impl Case<'_> {
    pub(super) fn of_numbers(&self, notify: Notify<'_>) -> Result<Audited> {
        let truth = self.truths.numbers()?;
        let rows =
            doubts::rows_with_target(self.frame, self.truths, |row| truth[row].is_some(), notify)?;
        let truth = Vec::from_iter(truth.into_iter().flatten());
        let ends: Vec<_> = match (self.picked.ends, self.answers.map(|all| all.select(&rows))) {
            (Some((low, high)), _) => {
                self.numbers(low, &rows)?.into_iter().zip(self.numbers(high, &rows)?).collect()
            }
            (_, Some(own)) => every(&own, own.numbers()?, "the prediction")?
                .into_iter()
                .map(|it| (it, it))
                .collect(),
            _ => return Err(Error::data("give a prediction for each row, or name their column")),
        };
        let scored = self.scored(&rows, &truth, notify)?;
        let method = self.audit.conformal();
        Ok(self.widened(method.calibrate_intervals(
            &truth,
            &ends,
            scored.design(),
            &scored.questions,
            self.context,
        )?))
    }
}
