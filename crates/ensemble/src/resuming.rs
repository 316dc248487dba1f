//! What an ensemble remembers of its training, so that it can go on and claim nothing false.

use std::ops::Range;

use learnable_core::prelude::*;
use learnable_core::{Column, Schema, Target};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

const CELLS_PER_TASK: usize = 1 << 16;

/// A label or a number.
pub(crate) trait Outcome: Target {
    fn bits(&self) -> u64;
}

impl Outcome for usize {
    fn bits(&self) -> u64 {
        *self as u64
    }
}

impl Outcome for f64 {
    fn bits(&self) -> u64 {
        self.to_bits()
    }
}

/// A hash that tells data from other data, unless someone sets out to fool it. Models store it, so
/// after any change to it they would take their own rows for others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Digest(u64);

impl Digest {
    /// Of the columns' names and kinds, in order.
    pub(crate) fn of_schema(width: usize, schema: Option<&Schema>) -> Self {
        let columns = schema.iter().flat_map(|schema| schema.columns());
        let own = |it: &Column| [of_text(it.name()), it.levels().is_some().into()];
        Self::of(columns.flat_map(own).chain([width as u64]))
    }

    /// As [`of_schema`](Self::of_schema). The columns of a kernel matrix stand for its rows, so
    /// there the cells count.
    pub(crate) fn of_columns(features: &Features) -> Self {
        if features.is_gram() {
            Self::of(of_each_row(features))
        } else {
            Self::of_schema(features.n_features(), features.schema())
        }
    }

    /// Of the cells, targets and groups of the rows that have any weight, and of their places.
    pub(crate) fn of_rows<T: Outcome>(sample: &Sample<T>) -> Self {
        Self::of(of_each_row(sample.features()).enumerate().map(|(row, cells)| {
            let group = sample.groups().map_or(row, |groups| groups[row]) as u64;
            let all = mixed(mixed(cells, sample.targets()[row].bits()), group);
            if sample.weight(row) > 0.0 { all } else { 0 }
        }))
    }

    /// It has 53 bits, which every reader of JSON keeps.
    fn of(words: impl Iterator<Item = u64>) -> Self {
        Self(words.fold(1, mixed) >> 11)
    }
}

#[inline]
fn mixed(state: u64, word: u64) -> u64 {
    let product = u128::from(state ^ word) * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
}

fn of_text(text: &str) -> u64 {
    text.bytes().map(u64::from).fold(u64::MAX, mixed)
}

/// Zeros add nothing and levels count by name, so it does not matter how the rows are kept.
fn of_each_row(features: &Features) -> impl Iterator<Item = u64> {
    let columns = features.schema().map_or(&[][..], Schema::columns);
    let names = |it: &Column| Some(Vec::from_iter(it.levels()?.iter().map(|level| of_text(level))));
    let levels = Vec::from_iter(columns.iter().map(names));
    let factor = |column: usize| mixed(0, column as u64 + 1) | 1;
    // Sparse rows may be far wider than they are long.
    let factors = Vec::from_iter((0..features.n_features().min(CELLS_PER_TASK)).map(factor));
    let cells = features.cells();
    let of_row = |row: usize| {
        cells.row(row).entries().fold(0, |sum: u64, (column, cell)| {
            let bits = match levels.get(column) {
                _ if cell.is_nan() => u64::MAX,
                Some(Some(levels)) => levels[cell as usize],
                // Adding zero turns −0 into 0.
                _ => (cell + 0.0).to_bits(),
            };
            let factor = factors.get(column).copied().unwrap_or_else(|| factor(column));
            sum.wrapping_add(mixed(0, bits).wrapping_mul(factor))
        })
    };
    let rows = (0..cells.n_rows()).into_par_iter().with_min_len(CELLS_PER_TASK / factors.len());
    rows.map(of_row).collect::<Vec<_>>().into_iter()
}

/// The rows that the bags of an ensemble were drawn from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum DrawnFrom {
    /// The model has format 1 or 2.
    #[default]
    Unrecorded,
    Rows(Digest),
    /// Not known to be the same for all bags, so a row outside a bag may have been seen.
    Mixed,
}

impl DrawnFrom {
    pub(crate) fn sample<T: Outcome>(sample: &Sample<T>) -> Self {
        Self::Rows(Digest::of_rows(sample))
    }

    pub(crate) fn and(self, other: Self) -> Self {
        if self == other { self } else { Self::Mixed }
    }
}

/// The numbers of the members that a model of `n_fitted` lacks.
pub(crate) fn members_to_add(n_fitted: usize, n_estimators: usize) -> Result<Range<usize>> {
    if n_estimators < n_fitted {
        let expected = format!("at least {n_fitted}, since it counts what the model already has");
        return Err(Error::setting("n_estimators", n_estimators, expected));
    }
    Ok(n_fitted..n_estimators)
}

/// Refuses `features` unless they have the `fitted` columns, if those are known. `try_them` gives
/// them to the model, whose errors name the column at fault.
pub(crate) fn require_columns<R>(
    fitted: Option<Digest>,
    features: &Features,
    try_them: impl FnOnce() -> Result<R>,
) -> Result<()> {
    if fitted == Some(Digest::of_columns(features)) {
        return Ok(());
    }
    try_them()?;
    match (fitted, features.is_gram()) {
        (None, false) => Ok(()),
        (_, false) => Err(Error::data(
            "to go on, the sample must have just the columns that the model was fitted on, in the \
             same order",
        )),
        (_, true) => {
            Err(Error::data("to go on, the kernel matrix must be the one of the first fit"))
        }
    }
}

pub(crate) fn require_classes(model: &impl Classifier, sample: &Sample<usize>) -> Result<()> {
    let (fitted, found) = (model.n_classes(), sample.n_classes());
    if fitted == found {
        return Ok(());
    }
    let remedy = if found < fitted {
        "number its labels as the first fit did, with that fit's `Classes::labels`, and \
         declare the classes that it lacks with `with_n_classes`"
    } else {
        "fit anew"
    };
    Err(Error::data(format!(
        "the model has {fitted} classes, but the sample has {found}; {remedy}"
    )))
}
