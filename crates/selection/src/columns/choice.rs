//! Chooses what becomes of each column, by what it tells of the targets.

use std::cell::OnceCell;

use learnable_core::ndarray::{Axis, concatenate};
use learnable_core::prelude::*;
use learnable_core::{Column, quoted};

use super::adjusted::Adjusted;
use super::calendar::Calendar;
use super::encoding::Code;
use super::levels::{CommonLevels, LevelEffects};
use super::{ColumnEncoder, Folds, cells_of, columns_of};
use crate::signal::{Effect, Grouping, Signal};
use crate::text::{Documents, LEAST_ROWS, Reduction, by_author};

/// A learner may be left to fit each level on its own if the levels' true means spread so many
/// times more than the error with which one is measured.
const CLEAR: f64 = 3.0;
/// By how many standard deviations the levels' effect must exceed chance for their mean targets to be
/// given. To give those of noise costs little.
const LIKELY: f64 = 1.5;
/// The same for one of several tests of a few means, which leave more to chance.
const SURE: f64 = 3.5;
/// With more levels, a learner that takes no sparse rows would need too much memory for them.
const MOST_DENSE_LEVELS: usize = 256;
/// Without targets, a level keeps its name if it has this share of the rows.
const COMMON: f64 = 0.01;
/// Trees also get a text as a category if this share of the rows has one that recurs.
const RECURRING: f64 = 0.2;

/// A column's code, and its training rows if those are not what the code makes of them.
type Chosen = (Code, Option<Array2<f64>>);

pub(super) struct Chooser<'a> {
    settings: &'a ColumnEncoder,
    sample: &'a Sample<()>,
    columns: &'a [Column],
    signal: Option<&'a Signal>,
    context: &'a Context,
    /// For each column, the total weight of each of its levels.
    weights: Vec<Vec<f64>>,
    adjusted: OnceCell<Adjusted>,
    folds: OnceCell<Folds>,
}

impl<'a> Chooser<'a> {
    pub(super) fn new(
        settings: &'a ColumnEncoder,
        sample: &'a Sample<()>,
        signal: Option<&'a Signal>,
        context: &'a Context,
    ) -> Result<Self> {
        let columns = columns_of(sample.features())?;
        let of_levels = |column: &Column| vec![0.0; column.levels().map_or(0, <[_]>::len)];
        let mut weights = Vec::from_iter(columns.iter().map(of_levels));
        for (index, row) in sample.features().cells().iter().enumerate() {
            for (at, cell) in row.entries().filter(|(_, cell)| !cell.is_nan()) {
                if let Some(total) = weights[at].get_mut(cell as usize) {
                    *total += sample.weight(index);
                }
            }
        }
        let (adjusted, folds) = Default::default();
        Ok(Self { settings, sample, columns, signal, context, weights, adjusted, folds })
    }

    /// `None` leaves the column out.
    pub(super) fn code(&self, at: usize) -> Result<Option<Chosen>> {
        let column = &self.columns[at];
        match (self.settings.times.iter().any(|it| it == column.name()), column.levels()) {
            (true, None) => Ok(Some((self.of_times(at), None))),
            (true, Some(_)) => {
                Err(Error::data(format!("column {} has levels, not times", quoted(column.name()))))
            }
            _ if self.is_text(at) && !self.settings.wide => self.of_text(at).map(Some),
            (_, Some(levels)) if !self.is_plain(at) && !self.is_text(at) => {
                Ok(self.of_levels(at, levels))
            }
            _ => Ok(Some((Code::Kept, None))),
        }
    }

    fn of_times(&self, at: usize) -> Code {
        let mut seconds = cells_of(self.sample.features(), at);
        let weightless = (0..seconds.len()).filter(|&row| self.sample.weight(row) == 0.0);
        weightless.for_each(|row| seconds[row] = f64::NAN);
        // One cycle that matters gives trees them all, so it must be sure.
        let is_found: fn(Effect) -> bool =
            if self.settings.for_trees { |effect| effect.surprise > SURE } else { Effect::is_real };
        let matters = |groups: &Grouping| {
            self.signal.is_none_or(|it| is_found(self.effects(it, groups, is_found)[1]))
        };
        let mut calendar = Calendar::fit(&seconds, self.settings.for_trees, matters);
        if calendar.parts.len() == 1 && self.is_idle_trend(&seconds) {
            calendar.parts.clear();
        }
        Code::Calendar(calendar)
    }

    /// Whether rows that are ordered in time show no trend. What a learner made of its noise in the last
    /// few days would then hold for all that are to come.
    fn is_idle_trend(&self, seconds: &[f64]) -> bool {
        let is_other = |&at: &usize| {
            self.is_plain(at) && self.settings.times.iter().all(|it| it != self.columns[at].name())
        };
        let (others, periods) = (
            Vec::from_iter((0..self.columns.len()).filter(is_other)),
            Grouping::of_numbers(seconds),
        );
        let signal = self.signal.filter(|_| self.sample.times().is_some() && !others.is_empty());
        signal.filter(|signal| !signal.effect(&periods).is_real()).is_some_and(|signal| {
            let adjusted = Adjusted::new(signal, self.sample.features(), &others);
            !adjusted.effect(&periods).is_real() && !adjusted.interacts_with(&periods)
        })
    }

    fn of_text(&self, at: usize) -> Result<Chosen> {
        let (features, for_trees) = (self.sample.features(), self.settings.for_trees);
        let documents = Documents::of(features, at)?;
        let (reduction, rows) = match self.signal {
            Some(signal) => Reduction::to_scores(
                &documents,
                self.sample,
                (signal, self.folds()),
                for_trees,
                self.context,
            )?,
            None => Reduction::to_topics(&documents, self.sample, self.context)?,
        };
        let (levels, cells) =
            (self.columns[at].levels().unwrap_or_default(), cells_of(features, at));
        let mut counts = vec![0.0; levels.len()];
        for (_, level) in
            by_author(self.sample, |row| (!cells[row].is_nan()).then_some(cells[row] as usize))
        {
            counts[level] += 1.0;
        }
        let recurring: f64 = counts.iter().filter(|&&count| count >= LEAST_ROWS.into()).sum();
        if !for_trees || recurring <= RECURRING * counts.iter().sum::<f64>() {
            return Ok((Code::Text(reduction, None), Some(rows)));
        }
        let common = CommonLevels::fit(levels, &counts, LEAST_ROWS.into());
        let rows = concatenate(Axis(1), &[rows.view(), common.of(levels, &cells).view()]);
        Ok((Code::Text(reduction, Some(common)), Some(rows.map_err(Error::other)?)))
    }

    fn of_levels(&self, at: usize, levels: &[String]) -> Option<Chosen> {
        if self.settings.kept.iter().any(|name| name == self.columns[at].name()) {
            return Some((Code::Kept, None));
        }
        let Some(signal) = self.signal else {
            let least = (COMMON * self.weights[at].iter().sum::<f64>()).max(2.0);
            return Some((Code::Pooled(CommonLevels::fit(levels, &self.weights[at], least)), None));
        };
        let groups =
            Grouping::of_levels(cells_of(self.sample.features(), at).into_iter(), levels.len());
        let is_clear = |effect: Effect| effect.is_real() && effect.clarity() >= CLEAR;
        let both = self.effects(signal, &groups, is_clear);
        let ColumnEncoder { wide, for_trees, .. } = *self.settings;
        let has_room = wide || for_trees || self.n_levels(at) <= MOST_DENSE_LEVELS;
        if has_room && (is_clear(both[1]) || self.adjusted(signal).interacts_with(&groups)) {
            return Some((Code::Kept, None));
        }
        // A long tail of rare levels would drown the differences between a few common ones.
        let of_common = [4, 32].into_iter().map(|count| signal.effect(&groups.largest(count)));
        let of_all = both.into_iter().filter(|effect| effect.surprise > LIKELY);
        let effect = of_all.chain(of_common.filter(|effect| effect.surprise > SURE)).next()?;
        let (effects, rows) =
            LevelEffects::fit(levels, &groups, effect.ratio, signal, self.folds());
        Some((Code::Effects(effects), Some(rows)))
    }

    /// That of `groups` on the targets, and then on the [`Adjusted`] ones unless the first `suffices`.
    fn effects(
        &self,
        signal: &Signal,
        groups: &Grouping,
        suffices: fn(Effect) -> bool,
    ) -> [Effect; 2] {
        let own = signal.effect(groups);
        [own, if suffices(own) { own } else { self.adjusted(signal).effect(groups) }]
    }

    fn adjusted(&self, signal: &Signal) -> &Adjusted {
        self.adjusted.get_or_init(|| {
            let plain = Vec::from_iter((0..self.columns.len()).filter(|&at| self.is_plain(at)));
            Adjusted::new(signal, self.sample.features(), &plain)
        })
    }

    fn folds(&self) -> &Folds {
        self.folds.get_or_init(|| Folds::new(self.sample, self.context))
    }

    fn n_levels(&self, at: usize) -> usize {
        self.weights[at].iter().filter(|&&weight| weight > 0.0).count()
    }

    fn is_text(&self, at: usize) -> bool {
        self.settings.texts.iter().any(|name| name == self.columns[at].name())
    }

    fn is_plain(&self, at: usize) -> bool {
        self.n_levels(at) <= self.settings.few_levels && !self.is_text(at)
    }
}
