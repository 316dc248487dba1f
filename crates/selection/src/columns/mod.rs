//! Turns dates, free text and categories of many levels into what a learner can use.

mod calendar;
mod encoding;
mod folds;
mod levels;

use std::cell::LazyCell;

use learnable_core::prelude::*;
use learnable_core::{Column, Target, quoted};
use serde::{Deserialize, Serialize};

use crate::signal::{Effect, Grouping, Signal};
use crate::text::{Documents, Reduction};
use encoding::Code;
pub use encoding::ColumnEncoding;
pub(crate) use folds::Folds;
use levels::{CommonLevels, LevelEffects};

/// A learner may be left to fit each level on its own if the levels' true means spread so many
/// times more than the error with which one is measured.
const CLEAR: f64 = 3.0;
/// With more levels, a learner that takes no sparse rows would need too much memory for them.
const MOST_DENSE_LEVELS: usize = 256;
/// The most cells that are read to take the other columns' effects away.
const MOST_ADJUSTING_CELLS: usize = 1 << 22;

/// Settings for encoding the columns of a table that are neither plain numbers nor a few levels.
///
/// | Column | Becomes |
/// |---|---|
/// | One of `times` | A trend, and the cycles that the targets follow: month, day, weekday and hour |
/// | One of `texts` | What a ridge regression on the TF-IDF of its words and word pairs predicts |
/// | Many levels, with no effect on the targets | Nothing |
/// | Many levels, each measured well | Itself |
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

    /// Each column's code, and its training rows if those are not what the code makes of them.
    fn codes(
        &self,
        sample: &Sample<()>,
        signal: Option<&Signal>,
        context: &Context,
    ) -> Result<Vec<(Code, Option<Array2<f64>>)>> {
        let (features, columns) = (sample.features(), columns_of(sample.features())?);
        let is_in = |names: &[String], column: &Column| names.iter().any(|it| it == column.name());
        if let Some(time) =
            columns.iter().find(|it| is_in(&self.times, it) && it.levels().is_some())
        {
            return Err(Error::data(format!(
                "column {} has levels, not times",
                quoted(time.name())
            )));
        }
        let weights = Vec::from_iter(columns.iter().enumerate().map(|(at, column)| {
            column.levels().map_or(Vec::new(), |levels| level_weights(sample, at, levels.len()))
        }));
        let count = |at: usize| weights[at].iter().filter(|&&weight| weight > 0.0).count();
        let is_plain =
            |&at: &usize| count(at) <= self.few_levels && !is_in(&self.texts, &columns[at]);
        let plain = Vec::from_iter((0..columns.len()).filter(is_plain));
        let adjusted = LazyCell::new(|| signal.map(|it| Adjusted::new(it, features, &plain)));
        let folds = LazyCell::new(|| Folds::new(sample, context));
        // The first is the effect on the targets themselves.
        let effects = |signal: &Signal, groups: &Grouping, suffices: fn(Effect) -> bool| {
            let own = signal.effect(groups);
            let further = (!suffices(own)).then(|| adjusted.as_ref()).flatten();
            [own, further.map_or(own, |adjusted| adjusted.effect(groups))]
        };

        let code = |(at, column): (usize, &Column)| {
            if is_in(&self.times, column) {
                let mut seconds = cells_of(features, at);
                let weightless = (0..seconds.len()).filter(|&row| sample.weight(row) == 0.0);
                weightless.for_each(|row| seconds[row] = f64::NAN);
                let matters = |groups: &Grouping| {
                    signal.is_none_or(|it| effects(it, groups, Effect::is_real)[1].is_real())
                };
                return Ok((
                    Code::Calendar(calendar::parts(&seconds, self.for_trees, matters)),
                    None,
                ));
            }
            if is_in(&self.texts, column) && !self.wide {
                let documents = Documents::of(features, at)?;
                let (reduction, rows) = match signal {
                    Some(signal) => Reduction::to_scores(&documents, signal, &folds, context)?,
                    None => Reduction::to_topics(&documents, sample, context)?,
                };
                return Ok((Code::Text(reduction), Some(rows)));
            }
            let Some(levels) =
                column.levels().filter(|_| !is_plain(&at) && !is_in(&self.texts, column))
            else {
                return Ok((Code::Kept, None));
            };
            let Some(signal) = signal else {
                return Ok((Code::Pooled(CommonLevels::fit(levels, &weights[at])), None));
            };
            let groups = Grouping::of_levels(cells_of(features, at).into_iter(), levels.len());
            let is_clear = |effect: Effect| effect.is_real() && effect.clarity() >= CLEAR;
            let both = effects(signal, &groups, is_clear);
            let has_room = self.wide || self.for_trees || count(at) <= MOST_DENSE_LEVELS;
            let mode = std::env::var("MODE").unwrap_or_default();
            if mode == "keep" || has_room && both.into_iter().any(is_clear) && mode != "stat" {
                return Ok((Code::Kept, None));
            }
            if !both.into_iter().any(Effect::is_real) {
                return Ok((Code::LeftOut, None));
            }
            let ratio = if both[0].is_real() { both[0].ratio } else { both[1].ratio };
            let (effects, rows) = LevelEffects::fit(levels, &groups, ratio, signal, &folds);
            Ok((Code::Effects(effects), Some(rows)))
        };
        columns.iter().enumerate().map(code).collect()
    }

    fn fit_to(
        &self,
        sample: &Sample<()>,
        signal: Option<&Signal>,
        context: &Context,
    ) -> Result<(ColumnEncoding, Vec<Option<Array2<f64>>>)> {
        let (mut codes, rows): (Vec<_>, _) =
            self.codes(sample, signal, context)?.into_iter().unzip();
        if codes.iter().all(|code| *code == Code::LeftOut) {
            codes[0] = Code::Kept;
        }
        let names = columns_of(sample.features())?.iter().map(|it| it.name().to_owned());
        Ok((names.zip(codes).collect::<Vec<_>>().try_into()?, rows))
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

/// The targets of evenly spaced rows, less what the plain columns explain of them. A large effect
/// of those would hide a small one of another column.
struct Adjusted {
    rows: Vec<usize>,
    signal: Signal,
}

impl Adjusted {
    fn new(signal: &Signal, features: &Features, plain: &[usize]) -> Self {
        let weighty = Vec::from_iter((0..features.n_rows()).filter(|&it| signal.weights[it] > 0.0));
        let step = (weighty.len() * plain.len().min(256)).div_ceil(MOST_ADJUSTING_CELLS).max(1);
        let rows = Vec::from_iter(weighty.into_iter().step_by(step));
        let grouping = |&at: &usize| {
            let cells = rows.iter().map(|&row| features.cells().row(row).get(at));
            match features.schema().and_then(|schema| schema.columns()[at].levels()) {
                Some(levels) => Grouping::of_levels(cells, levels.len()),
                None => Grouping::of_numbers(&Vec::from_iter(cells)),
            }
        };
        let signal = signal.select(&rows).without(&Vec::from_iter(plain.iter().map(grouping)));
        Self { rows, signal }
    }

    fn effect(&self, groups: &Grouping) -> Effect {
        let of_row = self.rows.iter().map(|&row| groups.of_row[row]).collect();
        self.signal.effect(&Grouping { of_row, count: groups.count })
    }
}

pub(crate) fn columns_of(features: &Features) -> Result<&[Column]> {
    let needs_table = || Error::data("the model has named columns, so these rows must be a table");
    Ok(features.schema().ok_or_else(needs_table)?.columns())
}

fn cells_of(features: &Features, column: usize) -> Vec<f64> {
    features.cells().iter().map(|row| row.get(column)).collect()
}

fn level_weights(sample: &Sample<()>, column: usize, n_levels: usize) -> Vec<f64> {
    let mut totals = vec![0.0; n_levels];
    let cells = cells_of(sample.features(), column).into_iter().enumerate();
    cells
        .filter(|it| !it.1.is_nan())
        .for_each(|(row, it)| totals[it as usize] += sample.weight(row));
    totals
}
