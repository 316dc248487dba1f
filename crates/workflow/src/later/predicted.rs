//! Another program's predictions, in the columns of a table.

use learnable_core::prelude::*;
use learnable_core::quoted;
#[cfg(feature = "read")]
use learnable_data::read::{Parts, Wanted};
use learnable_data::{Frame, Header, Targets};
use learnable_model::Refusal;

use super::rows::{
    ENOUGH_STRANGERS, Fate, Rows, digests_of_names, digests_of_numbers, filled_rows,
};
use crate::Task;
use crate::audit::classes::require_clear;

/// Where a table has the predictions of another program's model. Columns are given by name, or by
/// number from 1.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Predicted {
    /// The column of predictions.
    pub column: String,
    /// The column of true classes or numbers.
    pub target: Option<String>,
    /// By default the predictions are classes, and are refused if they have fractions.
    pub task: Option<Task>,
}

impl Predicted {
    /// The predictions in `column`.
    pub fn new(column: impl Into<String>) -> Self {
        Self { column: column.into(), ..Self::default() }
    }

    /// Reads a table of predictions, and [keeps](Frame::kept) these columns as they are written.
    ///
    /// # Errors
    /// As [`Frame::read`], or if one of them is absent.
    #[cfg(feature = "read")]
    pub fn read_parts(parts: &mut Parts<'_>, keep: &[String]) -> Result<Frame> {
        Ok(parts.frame_of(|header| {
            let (others, kept) =
                ((0..header.names().len()).collect(), crate::columns::positions(header, keep)?);
            Ok(Wanted { others, kept, ..Wanted::default() })
        })?)
    }

    /// The rows of `frame`, with the fate of those that have a target. `used` are the columns that
    /// have some use, and so say nothing of what a row is.
    pub(super) fn rows(&self, frame: &Frame, used: &[usize]) -> Result<Rows> {
        let (places, header) = (filled_rows(frame)?, frame.header());
        let column =
            |name: &str| Ok::<_, Error>(frame.targets_in(header.position(name)?)?.select(&places));
        let answers = column(&self.column)?;
        let (task, truths) =
            (self.task(&answers)?, self.target.as_deref().map(column).transpose()?);
        if self
            .target
            .as_ref()
            .is_some_and(|it| header.position(it).ok() == header.position(&self.column).ok())
        {
            return Err(Error::data("the targets need a column of their own"));
        }
        // To leave out a row without its prediction would flatter the model.
        let missing =
            |row| Error::data(format!("the prediction on {} is missing", answers.whereabouts(row)));
        let (targets, fates) = match (truths, task) {
            (None, _) => (vec![None; places.len()], Ok(vec![None; places.len()])),
            (Some(truths), Task::Regress) => {
                let (truths, numbers) = (truths.numbers()?, answers.numbers()?);
                let fate = |(row, truth): (usize, &Option<f64>)| {
                    truth
                        .map(|truth| {
                            Ok(Fate::of_number(numbers[row].ok_or_else(|| missing(row))?, truth))
                        })
                        .transpose()
                };
                (
                    digests_of_numbers(&truths),
                    truths.iter().enumerate().map(fate).collect::<Result<_>>(),
                )
            }
            (Some(truths), Task::Classify) => {
                require_clear(&truths, frame)?;
                let (classes, labels) = truths.classes()?;
                let names = answers.labels(classes.names())?;
                let scored = Vec::from_iter((0..places.len()).filter(|&row| labels[row].is_some()));
                let named =
                    scored.iter().map(|&row| names[row].as_ref().ok_or_else(|| missing(row)));
                let said = classes.labels(&named.collect::<Result<Vec<_>>>()?);
                if said.len() >= ENOUGH_STRANGERS && said.iter().all(Option::is_none) {
                    return Err(Error::data(format!(
                        "no prediction in {} is a class of {}",
                        quoted(&self.column),
                        truths.called()
                    )));
                }
                let mut fates = vec![None; places.len()];
                for (row, said) in scored.into_iter().zip(said) {
                    fates[row] = Some(Fate::of_class(said != labels[row]));
                }
                (digests_of_names(&truths.labels(&[])?), Ok(fates))
            }
        };
        Ok(Rows { task, features: others(frame, used, &places), places, targets, fates: fates? })
    }

    fn task(&self, answers: &Targets) -> Result<Task> {
        let numbers =
            answers.numbers().ok().filter(|_| self.task.is_none() && !answers.are_categories());
        match numbers.into_iter().flatten().flatten().any(|number| number.fract() != 0.0) {
            true => Err(Refusal::PredictedFractions { column: self.column.clone() }.into()),
            false => Ok(self.task.unwrap_or(Task::Classify)),
        }
    }
}

/// The last column of `header` that is not `used`.
pub(super) fn last_free(header: &Header, used: &[usize]) -> Result<usize> {
    let last = header.data_columns().iter().copied().rfind(|column| !used.contains(column));
    last.ok_or_else(|| Error::data("the targets need a column of their own"))
}

/// The columns that are not `used`, of those that can be read as features.
fn others(frame: &Frame, used: &[usize], places: &[usize]) -> Option<Features> {
    let is_feature = |column: &usize| !used.contains(column) && frame.features(&[*column]).is_ok();
    let columns = Vec::from_iter(frame.header().data_columns().iter().copied().filter(is_feature));
    crate::training::some_rows(&frame.features(&columns).ok()?, places).ok()
}
