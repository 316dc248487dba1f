//! The class to find, of which scores, curves and explanations speak.

use std::collections::HashSet;

use learnable_core::prelude::*;
use learnable_core::{listed, quoted};
use learnable_model::Model;

/// The label of the class to find. It is the one `asked` for, or else the one that `model`
/// [remembers](Model::positive) from training, or else the one of two that is rarer among `labels`.
/// Of two that are equally rare it is the second.
///
/// `labels` are the true classes of some rows, and may be empty. A model of numbers has no such
/// class, and nor has one of more than two classes unless one is named.
///
/// # Errors
/// If `asked` is none of the model's classes.
pub fn positive_class(
    model: &Model,
    asked: Option<&str>,
    labels: &[usize],
) -> Result<Option<usize>> {
    let classes = model.as_labeller().map(|(_, classes)| classes);
    match model.positive().filter(|_| asked.is_none()) {
        None => among(classes, asked, labels),
        remembered => Ok(remembered),
    }
}

/// The same among `classes`, with no model to remember one.
pub(crate) fn among(
    classes: Option<&Classes>,
    asked: Option<&str>,
    labels: &[usize],
) -> Result<Option<usize>> {
    if let Some(name) = asked {
        return named(classes, name).map(Some);
    }
    let rows = |class| labels.iter().filter(|&&label| label == class).count();
    let has_two = classes.is_some_and(|classes| classes.len() == 2);
    Ok(has_two.then(|| usize::from(rows(1) <= rows(0))))
}

/// The name of the class that a model of the rows `trained_on` is to remember. `labelled` is `None`
/// in regression. Its groups may be those of rows that `are_copies`.
pub(crate) fn to_remember(
    asked: Option<&str>,
    labelled: Option<(&Classes, &Sample<usize>)>,
    trained_on: &[usize],
    are_copies: bool,
) -> Result<Option<String>> {
    let label = asked.map(|name| named(labelled.map(|(classes, _)| classes), name)).transpose()?;
    let Some((classes, sample)) = labelled else { return Ok(None) };
    // Weights and copies may be there to balance the classes, or may be counts. The plainer case decides.
    let (mut weights, mut distinct, mut met) =
        (vec![0.0; classes.len()], vec![0.0; classes.len()], HashSet::new());
    for &row in trained_on.iter().filter(|&&row| sample.weight(row) > 0.0) {
        let (class, family) = (sample.targets()[row], sample.groups().filter(|_| are_copies));
        weights[class] += sample.weight(row);
        distinct[class] += f64::from(family.is_none_or(|all| met.insert(all[row])));
    }
    let rarer = match Vec::from_iter((0..weights.len()).filter(|&class| weights[class] > 0.0))[..] {
        [first, second] => {
            let [one, other] =
                [&weights, &distinct].map(|totals| (totals[first] / totals[second]).ln());
            Some(if one + other < 0.0 { first } else { second })
        }
        _ => None,
    };
    Ok(label.or(rarer).map(|label| classes.names()[label].clone()))
}

fn named(classes: Option<&Classes>, name: &str) -> Result<usize> {
    let refuse = |why| Error::data(format!("the positive class cannot be {}: {why}", quoted(name)));
    let classes = classes.ok_or_else(|| refuse("the model predicts no classes".into()))?;
    classes
        .label(name)
        .ok_or_else(|| refuse(format!("the classes are {}", listed(classes.names()))))
}
