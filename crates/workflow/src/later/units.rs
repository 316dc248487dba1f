//! Which rows belong together, and how much each counts.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use learnable_certify::Copies;
use learnable_core::prelude::*;
use learnable_core::rand::seq::SliceRandom;
use learnable_core::{Random, quoted};
use learnable_data::{Cell, Frame};
use learnable_model::internal::digest;
use learnable_model::{Model, Refusal};

use super::rows::whereabouts;
use crate::training::picked;

/// The columns, by name or by number from 1, that say how a table's rows count.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Counting {
    /// Marks rows which belong together, such as one patient's. By default it is the column that
    /// the model's certificate was grouped by, if the table has that. `none` says that the rows are
    /// independent, whatever repeats.
    pub group: Option<String>,
    /// Has the weight of each row.
    pub weights: Option<String>,
}

impl Counting {
    /// The columns that a reader must [keep](learnable_model::Aside::keep).
    pub fn columns(&self) -> Vec<String> {
        self.named_group().into_iter().chain(self.weights.as_deref()).map(Into::into).collect()
    }

    pub(crate) fn is_independent(&self) -> bool {
        self.group.as_deref() == Some("none")
    }

    fn named_group(&self) -> Option<&str> {
        self.group.as_deref().filter(|_| !self.is_independent())
    }

    /// The same, with the default of `model` for `frame` filled in.
    pub(crate) fn or_as_certified(&self, model: &Model, frame: &Frame) -> Self {
        let own = certified_group(model).and_then(|name| find(frame, name));
        Self { group: self.group.clone().or(own.map(Into::into)), ..self.clone() }
    }
}

pub(crate) fn certified_group(model: &Model) -> Option<&str> {
    model.certificate()?.group()
}

/// The name in `frame` of the column that is called so. A kept column need not be in its header.
pub(crate) fn find<'a>(frame: &'a Frame, name: &str) -> Option<&'a str> {
    let kept = Vec::from_iter(frame.kept().iter().map(|column| column.name()));
    let in_header = || Some(frame.header().names()[frame.header().named(name)?].as_str());
    learnable_core::place_columns(&[name], &kept)[0].map(|at| kept[at]).or_else(in_header)
}

/// The same for a `column` that may be given by its number in the file. It is one of those that the
/// reader was `asked` to keep, which it did in that order.
fn name_of<'a>(frame: &'a Frame, column: &str, asked: &[String]) -> Result<&'a str> {
    let before =
        asked.iter().position(|it| it == column).filter(|_| column.parse::<usize>().is_ok());
    let kept = before.and_then(|at| frame.kept().get(BTreeSet::from_iter(&asked[..at]).len()));
    match find(frame, column).or(kept.map(|column| column.name())) {
        Some(name) => Ok(name),
        None => Ok(&frame.header().names()[frame.header().position(column)?]),
    }
}

/// A digest of each row's cell in `column`, or `None` for a gap.
pub(crate) fn marks(frame: &Frame, column: &str, asked: &[String]) -> Result<Vec<Option<u64>>> {
    let name = name_of(frame, column, asked)?;
    let of_text = |text: &str| (!text.is_empty()).then(|| digest::of_text(text));
    // Long identifiers stay apart only as they are written.
    if let Some(kept) = frame.kept().iter().find(|kept| kept.name() == name) {
        return Ok(kept.texts()?.iter().map(|text| of_text(text.trim())).collect());
    }
    let names = frame.targets_in(frame.header().position(column)?)?.labels(&[])?;
    Ok(names.iter().map(|name| of_text(name.as_deref()?)).collect())
}

/// How some rows count.
#[derive(Clone, Debug, Default)]
pub(crate) struct Weighing {
    pub(crate) groups: Option<Vec<u64>>,
    pub(crate) weights: Option<Vec<f64>>,
}

impl Weighing {
    /// That of these `rows` of `frame`. A row without a group is a group of its own.
    pub(crate) fn read(frame: &Frame, rows: &[usize], counting: &Counting) -> Result<Self> {
        let asked = counting.columns();
        let groups =
            counting.named_group().map(|column| marks(frame, column, &asked)).transpose()?;
        let groups =
            groups.map(|all| rows.iter().map(|&row| all[row].unwrap_or(row as u64)).collect());
        let weights = match &counting.weights {
            Some(column) => Some(weights_in(frame, name_of(frame, column, &asked)?, rows)?),
            None => frame.weights().map(|all| picked(all, rows)),
        };
        Ok(Self { groups, weights })
    }

    /// That of plain lists, which must have an entry for each of `n_rows`.
    pub(crate) fn of(
        n_rows: usize,
        groups: Option<&[usize]>,
        weights: Option<&[f64]>,
    ) -> Result<Self> {
        require_one_each(n_rows, [groups.map(<[_]>::len), weights.map(<[_]>::len)])?;
        if weights.is_some_and(|all| !all.iter().copied().all(is_weight)) {
            return Err(Refusal::Weights {
                reason: "each must be a finite number, 0 or more".into(),
            }
            .into());
        }
        let groups = groups.map(|all| all.iter().map(|&group| group as u64).collect());
        Ok(Self { groups, weights: weights.map(Vec::from) })
    }

    pub(crate) fn weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row])
    }

    /// The weighted mean of a `value` over `rows`.
    pub(crate) fn mean(&self, rows: &[usize], value: impl Fn(usize) -> f64) -> f64 {
        let total = self.total(rows);
        rows.iter().map(|&row| self.weight(row) * value(row)).sum::<f64>() / total
    }

    pub(crate) fn total(&self, rows: &[usize]) -> f64 {
        rows.iter().map(|&row| self.weight(row)).sum()
    }

    /// Those of `rows` that have any weight, as independent units in random order.
    pub(crate) fn units(
        &self,
        rows: impl IntoIterator<Item = usize>,
        random: &mut Random,
    ) -> Vec<Vec<usize>> {
        let rows = rows.into_iter().filter(|&row| self.weight(row) > 0.0);
        let mut units = match &self.groups {
            None => Vec::from_iter(rows.map(|row| vec![row])),
            Some(groups) => {
                let mut members = BTreeMap::<u64, Vec<usize>>::new();
                rows.for_each(|row| members.entry(groups[row]).or_default().push(row));
                members.into_values().collect()
            }
        };
        units.shuffle(random);
        units
    }
}

pub(crate) fn require_one_each<const N: usize>(
    n_rows: usize,
    lengths: [Option<usize>; N],
) -> Result<()> {
    match lengths.into_iter().flatten().find(|&length| length != n_rows) {
        Some(length) => {
            Err(Error::data(format!("one list has {n_rows} rows, and another {length}")))
        }
        None => Ok(()),
    }
}

fn is_weight(number: f64) -> bool {
    number.is_finite() && number >= 0.0
}

fn weights_in(frame: &Frame, column: &str, rows: &[usize]) -> Result<Vec<f64>> {
    let series = frame.interpreted(column)?;
    let number = |cell| match cell {
        Cell::Number(number) => Some(number),
        Cell::Text(text) => text.parse().ok(),
        _ => None,
    };
    let all = Vec::from_iter(series.cells().map(number));
    let weight = |&row: &usize| {
        all[row].filter(|&it| is_weight(it)).ok_or_else(|| {
            let place = whereabouts(frame, row);
            let (source, column) = (frame.source(), quoted(series.name()));
            Error::data(format!(
                "{source}, {place}: the weight in {column} must be a number, 0 or more"
            ))
        })
    };
    rows.iter().map(weight).collect()
}

/// Whether each row is no copy of an earlier one. Rows of few possible values, which are equal by
/// chance, are no copies. `targets` has a digest of each row's, or `None`.
pub(crate) fn are_originals(
    features: &Features,
    targets: &[Option<u64>],
    context: &Context,
) -> Result<Vec<bool>> {
    let all = Vec::from_iter(0..features.n_rows());
    let distinct = digest::counted(targets.iter().flatten().copied());
    let label = |target: &Option<u64>| {
        target.map_or(0, |own| 1 + distinct.partition_point(|it| it.0 < own))
    };
    let labels = Vec::from_iter(targets.iter().map(label));
    let copies = match distinct.len() {
        _ if all.len() < 2 => None,
        0 => Copies::find(&Sample::new(features, vec![(); all.len()])?, &all, context)?,
        1..learnable_core::MOST_CLASSES => {
            Copies::find(&Sample::new(features, labels)?, &all, context)?
        }
        _ => {
            let numbers = Vec::from_iter(labels.into_iter().map(|label| label as f64));
            Copies::find(&Sample::new(features, numbers)?, &all, context)?
        }
    };
    Ok(all.iter().map(|&row| copies.as_ref().is_none_or(|it| it.families()[row] == row)).collect())
}

/// Takes more of `are_originals` for copies, if these rows are equal far more often than the training
/// rows of `model` were. On their own, a few rows that are repeated often look like few possible values.
pub(crate) fn drop_repeats(
    are_originals: &mut [bool],
    model: &Model,
    features: &Features,
) -> Result<()> {
    const FAR_MORE: f64 = 10.0;
    let rows = model.row_digests(features)?;
    let pairs = digest::Pairs::among(digest::counted(rows.clone()).iter().map(|row| row.1));
    if pairs.chance() > FAR_MORE * model.memory().pairs().chance() {
        let mut met = HashSet::new();
        are_originals
            .iter_mut()
            .zip(rows)
            .for_each(|(is_original, row)| *is_original &= met.insert(row));
    }
    Ok(())
}
