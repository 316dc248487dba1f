//! Which rows a model remembers, and as what.

use std::collections::BTreeSet;

use learnable_core::Target;
use learnable_core::prelude::*;
use learnable_core::rand::seq::SliceRandom;
use learnable_model::{Certifier, Memory, Model};

use crate::certification::Settled;

/// The most held-out rows whose confidences are kept.
const MOST_REFERENCE: usize = 2000;

/// `model`, with its memory of the `sample` that it was fitted and certified on under `context`.
pub(crate) fn remembering<T: Target>(
    model: Model,
    sample: &Sample<T>,
    certifier: Option<&Settled>,
    context: &Context,
) -> Result<Model> {
    let counting = (0..sample.n_rows()).filter(|&row| sample.weight(row) > 0.0);
    let (trained, held_out): (Vec<_>, Vec<_>) = match certifier {
        // Under any other method, every row has had a say in the model.
        Some(Settled::Ready(method @ (Certifier::HoldOut(_) | Certifier::Conformal(_)))) => {
            let trained = method.trained_on(sample, context)?;
            counting.partition(|row| trained.binary_search(row).is_ok())
        }
        _ => (counting.collect(), Vec::new()),
    };
    remembering_rows(model, sample, &trained, held_out, context)
}

/// The same, where the rows that were `trained` on and `held_out` are known.
pub(crate) fn remembering_rows<T: Target>(
    model: Model,
    sample: &Sample<T>,
    trained: &[usize],
    mut held_out: Vec<usize>,
    context: &Context,
) -> Result<Model> {
    // Later rows may come with such weights, or as often as the weights say, and the two differ.
    if sample.weights().is_some() {
        held_out.clear();
    }
    held_out.shuffle(&mut context.named_child("reference").random());
    if let Some(groups) = sample.groups() {
        let mut met = BTreeSet::new();
        held_out.retain(|&row| met.insert(groups[row]));
    }
    held_out.truncate(MOST_REFERENCE);
    let memory = context.install(|| Memory::of(&model, sample.features(), trained, &held_out))?;
    Ok(model.with_memory(memory))
}
