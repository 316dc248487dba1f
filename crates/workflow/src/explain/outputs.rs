//! What a model says of rows, as numbers that can be averaged.

use learnable_core::prelude::*;
use learnable_model::Model;

/// A model that learned from targets.
#[derive(Clone, Copy)]
pub(super) struct Outputs<'a> {
    pub(super) model: &'a Model,
    pub(super) are_probabilities: bool,
}

impl<'a> Outputs<'a> {
    /// `rows` are any that the model takes.
    pub(super) fn new(model: &'a Model, rows: &Features) -> Result<Self> {
        require_targets(model)?;
        // An SVM has them or not by its settings, so only asking tells.
        let none = rows.select(&[])?;
        let are_probabilities = match model.as_labeller().map(|it| it.0.probabilities(&none)) {
            None | Some(Err(Error::Unsupported(_))) => false,
            Some(answer) => answer.map(|_| true)?,
        };
        Ok(Self { model, are_probabilities })
    }

    /// One column with a regressor's number, or a column for each class with its probability. Without
    /// probabilities, the predicted class has 1 and the others 0.
    pub(super) fn of(self, rows: &Features) -> Result<Array2<f64>> {
        match (self.model.as_labeller(), self.model.as_regressor()) {
            (Some((classifier, _)), _) if self.are_probabilities => classifier.probabilities(rows),
            (Some((classifier, classes)), _) => {
                let labels = classifier.predict(rows)?;
                let is_predicted = |(row, class): (usize, usize)| f64::from(labels[row] == class);
                Ok(Array2::from_shape_fn((labels.len(), classes.len()), is_predicted))
            }
            (_, regressor) => {
                let numbers = regressor.expect("it was checked to have targets").predict(rows)?;
                Array2::from_shape_vec((numbers.len(), 1), numbers).map_err(Error::other)
            }
        }
    }
}

pub(super) fn require_targets(model: &Model) -> Result<()> {
    if model.as_labeller().is_some() || model.as_regressor().is_some() {
        return Ok(());
    }
    let name = model.name();
    Err(Error::unsupported(format!("{name} learned without targets, so has no score to explain")))
}
