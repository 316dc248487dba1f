//! Turns dates, free text and categories of many levels into what a learner can use.

mod adjusted;
mod calendar;
mod choice;
mod civil;
mod encoding;
mod folds;
mod levels;

use learnable_core::prelude::*;
use learnable_core::{Column, Target};
use serde::{Deserialize, Serialize};

use crate::signal::Signal;
use choice::Chooser;
use encoding::Code;
pub use encoding::ColumnEncoding;
pub(crate) use folds::Folds;

/// Settings for encoding the columns of a table that are neither plain numbers nor a few levels.
///
/// | Column | Becomes |
/// |---|---|
/// | One of `times` | A trend, and the cycles that the targets follow: month, day, weekday and hour |
/// | One of `texts` | What a ridge regression on the TF-IDF of its words and word pairs predicts, and for trees also some topics and the texts that recur |
/// | Many levels, with no effect on the targets | Nothing |
/// | Many levels that are measured well, or change the effect of another column | Itself |
/// | Other categories of many levels | Each level's shrunken mean target |
///
/// An effect is looked for in the targets, and in what an additive model of the plain columns leaves
/// of them. In a [`Pipeline`](crate::Pipeline), each training row is encoded from four other folds,
/// so the learner never sees a row's own target in its features.
///
/// Without targets, times get every cycle, texts become their 16 leading singular vectors, and the
/// levels of less than 1% of the rows count as one.
///
/// Time is linear in the cells and in the texts' length. Memory is that of the output, and for texts
/// that of their TF-IDF, and of a few numbers for each term and class.
///
/// ```
/// use learnable_core::{Column, Schema, prelude::*};
///
/// let mondays = Array2::from_shape_fn((4, 1), |(week, _)| 86_400.0 * (4 + 7 * week) as f64);
/// let table = Features::table(mondays, Schema::new(vec![Column::numeric("day")])?)?;
/// let encoding = learnable_selection::ColumnEncoder::new().times(["day"]).fit(&table)?;
/// assert_eq!(encoding.outputs(0), Some(vec!["day (trend)".into()]));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Settings)]
#[serde(default, deny_unknown_fields)]
pub struct ColumnEncoder {
    /// The numeric columns that are seconds since 1970.
    #[setting(unlisted, no_setter)]
    times: Vec<String>,
    /// The categorical columns whose levels are free text.
    #[setting(unlisted, no_setter)]
    texts: Vec<String>,
    /// The categorical columns that stay as they are, however many levels they have.
    #[setting(unlisted, no_setter)]
    kept: Vec<String>,
    /// A category with more levels than this has many.
    #[setting(default = ColumnEncoder::FEW_LEVELS)]
    few_levels: usize,
    /// Whether the learner splits on categories and finds interactions by itself.
    #[setting(default = false)]
    for_trees: bool,
    /// Whether the learner takes wide, sparse rows. Texts are then left to a `TextEncoder`.
    #[setting(default = false)]
    wide: bool,
}

impl ColumnEncoder {
    /// The default of the setting `few_levels`.
    pub const FEW_LEVELS: usize = 32;

    /// Sets the numeric columns that are seconds since 1970.
    #[must_use]
    pub fn times(self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { times: names.into_iter().map(Into::into).collect(), ..self }
    }

    /// Sets the categorical columns whose levels are free text.
    #[must_use]
    pub fn texts(self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { texts: names.into_iter().map(Into::into).collect(), ..self }
    }

    /// Sets the categorical columns that stay as they are, however many levels they have.
    #[must_use]
    pub fn kept(self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { kept: names.into_iter().map(Into::into).collect(), ..self }
    }

    fn fit_to(
        &self,
        sample: &Sample<()>,
        signal: Option<&Signal>,
        context: &Context,
    ) -> Result<(ColumnEncoding, Vec<Option<Array2<f64>>>)> {
        let chooser = Chooser::new(self, sample, signal, context)?;
        let (mut encoding, mut rows) = (ColumnEncoding::default(), Vec::new());
        for (at, column) in columns_of(sample.features())?.iter().enumerate() {
            let Some((code, own)) = chooser.code(at)? else {
                encoding.left_out.push(column.name().into());
                continue;
            };
            encoding.columns.push((column.name().into(), code));
            rows.push(own);
        }
        // A learner needs a column.
        if encoding.columns.is_empty() {
            encoding.columns.extend(encoding.left_out.pop().map(|name| (name, Code::Kept)));
        }
        Ok((encoding, rows))
    }
}

impl Unsupervised for ColumnEncoder {
    type Model = ColumnEncoding;

    /// # Errors
    /// If one of `times` is categorical, or one of `texts` is not.
    fn fit_with(&self, sample: &Sample<()>, context: &Context) -> Result<ColumnEncoding> {
        if sample.features().schema().is_none() {
            return Ok(ColumnEncoding::default());
        }
        context.install(|| Ok(self.fit_to(sample, None, context)?.0))
    }

    fn fit_transform<T: Target>(
        &self,
        sample: &Sample<T>,
        context: &Context,
    ) -> Result<(ColumnEncoding, Features)> {
        if sample.features().schema().is_none() {
            return Ok((ColumnEncoding::default(), sample.features().clone()));
        }
        let (signal, sample) = (Signal::of(sample), sample.without_targets());
        context.install(|| {
            let (encoding, rows) = self.fit_to(&sample, signal.as_ref(), context)?;
            let features = encoding.encode(sample.features(), rows)?;
            Ok((encoding, features))
        })
    }

    fn uses_weights(&self) -> bool {
        true
    }
}

pub(crate) fn columns_of(features: &Features) -> Result<&[Column]> {
    let needs_table = || Error::data("the model has named columns, so these rows must be a table");
    Ok(features.schema().ok_or_else(needs_table)?.columns())
}

fn cells_of(features: &Features, column: usize) -> Vec<f64> {
    features.cells().iter().map(|row| row.get(column)).collect()
}
