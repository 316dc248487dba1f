//! Whether to classify or to regress, and whether the targets suit that.

use anyhow::{Result, bail, ensure};
use clap::ValueEnum;
use learnable_core::{Classes, quoted};
use learnable_model::AnyLearner;
use serde::Serialize;

use crate::input::{self, Targets};
use crate::output;

/// With more distinct values than this, numbers are always taken for a quantity.
const MOST_CLASSES: usize = 30;
/// So many classes may each have a single row in a small file.
const FEW_CLASSES: usize = 10;

#[derive(Clone, Copy, PartialEq, ValueEnum, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Task {
    Classify,
    Regress,
}

impl Task {
    /// The task that suits `learner` and the `targets` of the rows that it is `trained_on`, for a
    /// user who named none.
    pub(crate) fn choose(
        learner: &AnyLearner,
        targets: &Targets,
        trained_on: &[usize],
    ) -> Result<Self> {
        let (numbers, target) = (targets.numbers().ok(), targets.called());
        if numbers.is_some() && targets.are_categories() {
            ensure!(
                learner.classifies(),
                "{target} is declared categorical, but {} regresses; choose a model that \
                 classifies, or insist with --task regress",
                learner.name()
            );
            return Ok(Self::Classify);
        }
        if !learner.classifies() {
            return Ok(Self::Regress);
        }
        let labels = targets.labels()?;
        let classes =
            Classes::new(&Vec::from_iter(trained_on.iter().flat_map(|&row| &labels[row])));
        let (distinct, rows) = (classes.len(), trained_on.len());
        let numbers =
            numbers.map(|all| Vec::from_iter(trained_on.iter().flat_map(|&row| all[row])));
        let is_padded = |name: &String| matches!(name.as_bytes(), [b'0', b'0'..=b'9', ..]);
        let are_codes = classes.names().iter().any(is_padded) && 2 * distinct <= rows;
        let numbers = numbers.filter(|_| !are_codes);
        let has_fraction = numbers.iter().flatten().any(|number| number.fract() != 0.0);
        let is_quantity =
            has_fraction || numbers.is_some_and(|it| measure_something(&it, distinct));

        if learner.regresses() && is_quantity {
            let why = format!("{target} is a number with {distinct} distinct values");
            output::note(format_args!("regressing, since {why}; --task classify overrides that"));
            return Ok(Self::Regress);
        }
        let most = if is_quantity { FEW_CLASSES } else { MOST_CLASSES };
        if distinct > most && 2 * distinct > rows || distinct > MOST_CLASSES && has_fraction {
            bail!(
                "{target} has {distinct} distinct values in {rows} rows, which do not look like \
                 classes; name another with --target, choose a model that regresses, or insist \
                 with --task classify"
            );
        }
        if learner.regresses() || is_quantity {
            output::note(format_args!(
                "classifying, with the {distinct} values of {target} as classes"
            ));
        }
        Ok(Self::Classify)
    }
}

/// Whether whole `numbers` are a quantity. Classes are few, each has several rows, and they are
/// mostly numbered from 0 or 1.
fn measure_something(numbers: &[f64], distinct: usize) -> bool {
    let are_numbered = numbers.iter().all(|number| (-1.0..=1.5 * distinct as f64).contains(number));
    let mut sorted = numbers.to_vec();
    sorted.sort_by(f64::total_cmp);
    let rare = sorted.chunk_by(|a, b| a == b).filter(|rows| rows.len() <= 2).count();
    let are_mostly_rare = 2 * rare > distinct;
    distinct > MOST_CLASSES
        || match are_numbered {
            true => distinct > FEW_CLASSES && are_mostly_rare,
            false => distinct > FEW_CLASSES && rare > 1 || distinct > 4 && are_mostly_rare,
        }
}

/// The classes of training targets, and each row's label.
pub(crate) fn classes(targets: &Targets) -> Result<(Classes, Vec<usize>)> {
    let (classes, labels) = targets.classes()?;
    let (names, target) = (classes.names(), targets.called());
    ensure!(
        names.len() > 1,
        "{target} is {} in every row, but two classes are needed",
        quoted(&names[0])
    );
    input::warn_of_twins(names, &target);
    Ok((classes, labels.into_iter().flatten().collect()))
}
