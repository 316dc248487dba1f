//! What people do to their rows that voids a certificate.

use std::collections::BTreeMap;

use learnable_certify::{Grouping, Questions};
use learnable_core::Target;

use crate::fixtures::on_a_line;
use crate::frame::prelude::*;

/// Every row three times, and the same with each triple marked as a group.
pub(super) fn tripled<T: Target>(file: &Sample<T>) -> Result<[Sample<T>; 2]> {
    let origins: Vec<_> = (0..3 * file.n_rows()).map(|row| row / 3).collect();
    let copies = file.select(&origins)?;
    Ok([copies.clone(), copies.with_groups(origins)?])
}

/// The promise that rows are independent, whatever repeats.
pub(super) fn copies_ruled_out() -> Questions {
    let mut questions = Questions::new();
    questions.grouping = Some(Grouping::Nothing);
    questions
}

/// The file and the population under a target encoding that was fitted on the whole file: a row's
/// one feature is its class as ±1 if the file has that row, and otherwise 0.
pub(super) fn target_encoded(
    file: &Sample<usize>,
    population: &Sample<usize>,
) -> Result<[Sample<usize>; 2]> {
    let keys = |sample: &Sample<usize>| -> Vec<Vec<u64>> {
        let rows = sample.features().cells().iter();
        rows.map(|row| row.entries().map(|(_, value)| value.to_bits()).collect()).collect()
    };
    let codes: BTreeMap<_, _> = keys(file).into_iter().zip(file.targets()).collect();
    let encoded = |sample: &Sample<usize>| -> Result<_> {
        let code = |key| codes.get(&key).map_or(0.0, |&&label| crate::fixtures::sign(label));
        Ok(sample.with_features(on_a_line(keys(sample).into_iter().map(code))?)?)
    };
    Ok([encoded(file)?, encoded(population)?])
}

/// Small digits that were moved one pixel to the right.
pub(super) fn shifted(digits: &Sample<usize>) -> Result<Sample<usize>> {
    let pixels = digits.features().to_dense()?;
    let moved = |(row, at): (usize, usize)| if at % 8 == 0 { 0.0 } else { pixels[(row, at - 1)] };
    Ok(digits.with_features(Array2::from_shape_fn(pixels.dim(), moved))?)
}
