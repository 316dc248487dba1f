//! What a model says of rows, as numbers that can be averaged.

use learnable_core::prelude::*;
use learnable_model::Model;

pub(super) fn has_probabilities(model: &Model) -> bool {
    model.fitted().is_some_and(|fitted| fitted.as_probabilities().is_some())
}

/// One column with a regressor's number, or a column for each class with its probability. Without
/// probabilities, the predicted class has 1 and the others 0.
pub(super) fn outputs(model: &Model, features: &Features) -> Result<Array2<f64>> {
    if let Some(regressor) = model.as_regressor() {
        let numbers = regressor.predict(features)?;
        return Array2::from_shape_vec((numbers.len(), 1), numbers).map_err(Error::other);
    }
    let (classifier, classes) = model.as_labeller().ok_or_else(|| without_targets(model))?;
    if has_probabilities(model) {
        return classifier.probabilities(features);
    }
    let labels = classifier.predict(features)?;
    let is_predicted = |(row, class): (usize, usize)| f64::from(labels[row] == class);
    Ok(Array2::from_shape_fn((labels.len(), classes.len()), is_predicted))
}

pub(super) fn without_targets(model: &Model) -> Error {
    let name = model.name();
    Error::unsupported(format!("{name} learned without targets, so has no score to explain"))
}
