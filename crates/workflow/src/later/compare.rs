//! Compares two models, or two columns of predictions, on the rows of a table.

use learnable_core::prelude::*;
use learnable_core::quoted;
use learnable_data::Frame;
use learnable_model::{Model, Notice, Refusal};
use serde::Serialize;

use super::difference::Losses;
use super::predicted::last_free;
use super::rows::{Rows, whereabouts};
use super::units::{Weighing, certified_group, drop_repeats};
use super::{Counting, Paired, Predicted, Side};
use crate::columns::positions;
use crate::{Notify, Task};

/// Asks whether a new model is better than an old one, and by how much at least.
///
/// Classifiers are compared by their error, in which an abstention counts as a mistake, and
/// regressors by their mean absolute error. [`Paired`] does the same for plain lists.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Compare {
    /// The chance that anything that it says is false.
    pub delta: f64,
    /// How the rows count.
    pub counting: Counting,
}

impl Default for Compare {
    fn default() -> Self {
        Self { delta: 0.05, counting: Counting::default() }
    }
}

/// What models are compared by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Loss {
    /// The share of rows that do not get their class.
    Error,
    /// The mean absolute error.
    Mae,
}

/// What [`Compare`] gives.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The verdict and the figures.
    #[serde(flatten)]
    pub paired: Paired,
    /// What they are of.
    pub loss: Loss,
    /// The column by which rows were grouped.
    pub group: Option<String>,
    /// The models that were trained on some of these rows. If there is one, nothing is proven:
    /// neither model is better, and the bounds are infinite.
    pub training_rows: Vec<Side>,
}

impl Compare {
    /// Compares the old model and the new one. Each comes with the same table, as it
    /// [reads](Model::read) that, since they may have other columns and classes.
    ///
    /// # Errors
    /// If the models have other tasks or targets, no row has a target, or as [`Model::predict`].
    pub fn models(
        &self,
        [(old, frame), (new, new_frame)]: [(&Model, &Frame); 2],
        context: &Context,
        notify: Notify<'_>,
    ) -> Result<Comparison> {
        let (source, mut training_rows, mut told) = (frame.source(), Vec::new(), Vec::new());
        let mut tell_once = |notice: Notice| {
            if !told.contains(&notice) {
                told.push(notice.clone());
                notify(notice);
            }
        };
        let mut answered = |side: Side, model: &Model, frame: &Frame| {
            let (rows, features) = Rows::answered(model, frame, &mut tell_once)?;
            let labelled =
                Vec::from_iter((0..rows.places.len()).filter(|&row| rows.fates[row].is_some()));
            if let Some(share) =
                model.training_share(&crate::training::some_rows(&features, &labelled)?)?
            {
                let model = if side == Side::Old { "the old model" } else { "the new model" };
                tell_once(Notice::TrainingRows { source: source.into(), model, share });
                training_rows.push(side);
            }
            Ok::<_, Error>(rows)
        };
        let sides = [answered(Side::Old, old, frame)?, answered(Side::New, new, new_frame)?];
        if sides[0].task != sides[1].task {
            return Err(Error::data(
                "one model predicts classes and the other numbers, so they cannot be compared",
            ));
        }
        let [old_target, new_target] =
            [old, new].map(|model| model.inputs().target().map(|it| it.name()));
        if let Some((one, other)) = old_target.zip(new_target).filter(|(one, other)| one != other)
            && sides[0].targets != sides[1].targets
        {
            return Err(Refusal::OtherTargets { old: quoted(one), new: quoted(other) }.into());
        }

        let (model, grouped) =
            if certified_group(new).is_some() { (new, new_frame) } else { (old, frame) };
        let counting = self.counting.or_as_certified(model, grouped);
        if let (None, Some(column)) = (&counting.group, certified_group(model)) {
            notify(Notice::GroupAbsent { source: source.into(), column: column.into() });
        }
        // The model that reads more columns tells rows apart better.
        let (wider, rows) = match new.inputs().n_features() > old.inputs().n_features() {
            true => (new, &sides[1]),
            false => (old, &sides[0]),
        };
        let mut are_originals = rows.are_originals(counting.group.is_some(), context)?;
        if let (None, Some(features)) = (&counting.group, &rows.features) {
            drop_repeats(&mut are_originals, wider, features)?;
        }
        let mut comparison =
            self.rows(&sides, &are_originals, (grouped, &counting), context, notify)?;
        if !training_rows.is_empty() {
            let (lower_bound, bound) = (f64::NEG_INFINITY, f64::INFINITY);
            comparison.paired = Paired { better: None, bound, lower_bound, ..comparison.paired };
        }
        Ok(Comparison { training_rows, ..comparison })
    }

    /// Compares two columns of predictions: those of `old`, and those in the column `new`. By
    /// default the target is the last column that has no other use.
    ///
    /// # Errors
    /// If a column is absent, no row has a target, or such a row lacks a prediction.
    pub fn predictions(
        &self,
        frame: &Frame,
        old: &Predicted,
        new: &str,
        context: &Context,
        notify: Notify<'_>,
    ) -> Result<Comparison> {
        let header = frame.header();
        let mut used = positions(
            header,
            &[vec![old.column.clone(), new.into()], self.counting.columns()].concat(),
        )?;
        let target = match &old.target {
            Some(name) => header.position(name)?,
            None => last_free(header, &used)?,
        };
        used.push(target);
        let old = Predicted { target: Some(header.names()[target].clone()), ..old.clone() };
        let new = Predicted { column: new.into(), ..old.clone() };
        let every = Vec::from_iter(0..header.names().len());
        let sides = [old.rows(frame, &used)?, new.rows(frame, &every)?];
        let are_originals = sides[0].are_originals(self.counting.group.is_some(), context)?;
        self.rows(&sides, &are_originals, (frame, &self.counting), context, notify)
    }

    fn rows(
        &self,
        [old, new]: &[Rows; 2],
        are_originals: &[bool],
        (frame, counting): (&Frame, &Counting),
        context: &Context,
        notify: Notify<'_>,
    ) -> Result<Comparison> {
        let source = frame.source().to_owned();
        if old.places != new.places {
            return Err(Error::data(format!("{source}: the two models do not read the same rows")));
        }
        let pair = |row: usize| Some((row, [old.fates[row]?, new.fates[row]?]));
        let (scored, pairs): (Vec<_>, Vec<_>) = (0..old.places.len()).filter_map(pair).unzip();
        if scored.is_empty() {
            return Err(Refusal::NoTargets { source }.into());
        }
        if let Some(first) = (0..old.places.len()).find(|&row| pair(row).is_none()) {
            let (rows, first) =
                (old.places.len() - scored.len(), whereabouts(frame, old.places[first]));
            notify(Notice::RowsWithoutTarget {
                source: source.clone(),
                target: "the target".into(),
                rows,
                first,
            });
        }
        let places = Vec::from_iter(scored.iter().map(|&row| old.places[row]));
        let weighing = Weighing::read(frame, &places, counting)?;
        let originals = (0..scored.len()).filter(|&at| are_originals[scored[at]]);
        if let rows @ 1.. = scored.len() - originals.clone().count() {
            notify(Notice::CopiesCountOnce { source, rows });
        }
        let are_mistakes = old.task == Task::Classify;
        Ok(Comparison {
            paired: Losses { pairs, are_mistakes, weighing }
                .compare(originals, self.delta, context)?,
            loss: if are_mistakes { Loss::Error } else { Loss::Mae },
            group: counting.group.clone().filter(|_| !counting.is_independent()),
            training_rows: Vec::new(),
        })
    }
}
