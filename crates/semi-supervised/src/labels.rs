//! The known and the unknown labels of a sample.

use learnable_core::prelude::*;

/// The rows that have a label, with their labels.
pub(crate) fn known(labels: &[Option<usize>]) -> Result<Vec<(usize, usize)>> {
    let known: Vec<_> = (0..).zip(labels).filter_map(|(row, &label)| Some((row, label?))).collect();
    if known.is_empty() {
        return Err(Error::data("no row has a label; label at least one row of each class"));
    }
    Ok(known)
}

/// The rows that have no label.
pub(crate) fn unknown(labels: &[Option<usize>]) -> Vec<usize> {
    (0..labels.len()).filter(|&row| labels[row].is_none()).collect()
}

/// The rows of `features` that `pairs` name, each with the label beside it.
pub(crate) fn labelled(
    features: &Features,
    pairs: &[(usize, usize)],
    n_classes: usize,
) -> Result<Sample<usize>> {
    let (rows, labels): (Vec<_>, Vec<_>) = pairs.iter().copied().unzip();
    Sample::new(features.select(&rows)?, labels)?.with_n_classes(n_classes)
}
