//! The next rows for a monitor, from a model, a table of predictions or plain lists.

use learnable_core::prelude::*;
use learnable_data::Frame;
use learnable_model::internal::digest::{self, Pairs};
use learnable_model::{Model, Notice, Refusal};

use super::ledger::Distinctness;
use super::{Promise, RateTest, Subject};
use crate::columns::positions;
use crate::later::rows::{Fate, Rows, flagging};
use crate::later::units::{Weighing, certified_group, marks, require_one_each};
use crate::later::{Counting, Predicted};
use crate::{Notify, Task};

/// How a [`Monitor`](super::Monitor) takes rows. Its first batch settles `error` and `delta`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct MonitorOptions {
    /// The error or miss rate that is allowed. By default it is the certificate's bound. Without
    /// either, the monitor watches for losses that grow.
    pub error: Option<f64>,
    /// The chance that the monitor ever raises a false alarm. By default it is 0.01.
    pub delta: Option<f64>,
    /// How the rows count.
    pub counting: Counting,
    /// A column that tells rows apart which are otherwise equal.
    pub id: Option<String>,
}

impl MonitorOptions {
    /// The columns that a reader must [keep](learnable_model::Aside::keep).
    pub fn columns(&self) -> Vec<String> {
        self.counting.columns().into_iter().chain(self.id.clone()).collect()
    }
}

/// The next rows, ready for a [`Monitor`](super::Monitor).
#[derive(Clone, Debug)]
pub struct Batch {
    pub(super) source: String,
    pub(super) subject: Subject,
    pub(super) error: Option<f64>,
    pub(super) delta: Option<f64>,
    pub(super) promise: Option<Promise>,
    pub(super) required: Option<RateTest>,
    pub(super) reference: Vec<f64>,
    /// What identifies each row, with or without its target.
    pub(super) digests: Vec<u64>,
    pub(super) distinctness: Distinctness,
    pub(super) targets: Vec<Option<u64>>,
    pub(super) fates: Vec<Option<Fate>>,
    pub(super) scores: Option<Vec<f64>>,
    pub(super) are_originals: Vec<bool>,
    pub(super) weighing: Weighing,
}

impl Batch {
    /// The rows of `frame` for `model`. Any of them may have a target.
    ///
    /// # Errors
    /// If the model was trained on most of them, or as [`Model::predict`].
    pub fn of_model(
        model: &Model,
        frame: &Frame,
        options: &MonitorOptions,
        context: &Context,
        notify: Notify<'_>,
    ) -> Result<Self> {
        let ((rows, features), source) =
            (Rows::answered(model, frame, notify)?, frame.source().to_owned());
        if let Some(share) = model.training_share(&features)? {
            let notice = Notice::TrainingRows { source: source.clone(), model: "the model", share };
            if share >= 0.4 {
                return Err(Error::data(format!("{notice}; a monitor takes only later rows")));
            }
            notify(notice);
        }
        let certificate = model.certificate();
        if options.error.is_some() && rows.task == Task::Regress && certificate.is_none() {
            return Err(Refusal::ErrorOfNumbers.into());
        }
        let counting = options.counting.or_as_certified(model, frame);
        if let (None, Some(column)) = (&counting.group, certified_group(model)) {
            notify(Notice::GroupAbsent { source, column: column.into() });
        }
        let scores =
            rows.fates.contains(&None).then(|| model.confidences(&features)).transpose()?;
        let (subject, digests) = (Subject::Model(model.identity()?), model.row_digests(&features)?);
        let options = MonitorOptions { counting, ..options.clone() };
        let batch = Self::new(subject, &rows, digests, scores, &options)
            .counted_in(frame, &rows, &options, context, notify)?;
        let distinctness = match batch.distinctness {
            Distinctness::Like(_) => Distinctness::Like(model.memory().pairs()),
            certain => certain,
        };
        Ok(Self {
            promise: certificate.and_then(Promise::of),
            required: flagging(model)
                .zip(certificate)
                .map(|(it, own)| RateTest::new(it, own.delta())),
            reference: model.memory().reference().into(),
            distinctness,
            ..batch
        })
    }

    /// Another program's predictions. Rows without a target need the column `score`, such as the
    /// model's confidence. For numbers, the predictions serve.
    ///
    /// # Errors
    /// If a column is absent, or a row lacks its prediction or its score.
    pub fn of_predictions(
        frame: &Frame,
        predicted: &Predicted,
        score: Option<&str>,
        options: &MonitorOptions,
        context: &Context,
        notify: Notify<'_>,
    ) -> Result<Self> {
        let header = frame.header();
        let named =
            [Some(predicted.column.clone()), predicted.target.clone()].into_iter().flatten();
        let rows = predicted.rows(frame, &positions(header, &Vec::from_iter(named))?)?;
        let score = score.or((rows.task == Task::Regress).then_some(&predicted.column));
        if options.error.is_some() && rows.task == Task::Regress {
            return Err(Refusal::ErrorOfNumbers.into());
        }
        if score.is_none() && predicted.target.is_none() {
            return Err(Refusal::NothingToWatch.into());
        }
        let numbers = |column: &str| {
            let column = frame.targets_in(header.position(column)?)?.select(&rows.places);
            Ok::<_, Error>(column.without_gaps(column.numbers()?)?)
        };
        let scores = score.map(numbers).transpose()?;
        let mut digests = vec![0; rows.places.len()];
        if rows.task == Task::Classify {
            let said = marks(frame, &predicted.column, &[])?;
            digests = rows.places.iter().map(|&row| digest::mix(said[row].unwrap_or(0))).collect();
        }
        for (own, &score) in digests.iter_mut().zip(scores.iter().flatten()) {
            *own = digest::joined(*own, digest::of_number(score));
        }
        if predicted.target.is_none() {
            notify(Notice::OnlyScoresWatched { source: frame.source().into() });
        }
        Self::new(Subject::Predictions(rows.task == Task::Regress), &rows, digests, scores, options)
            .counted_in(frame, &rows, options, context, notify)
    }

    /// From plain lists. Each row has whether it was a mistake, if that is known, and perhaps a
    /// score, such as the model's confidence. `ids` tell the rows apart. The rows are independent.
    ///
    /// # Errors
    /// If the lists differ in length, or a score is not finite.
    pub fn of_mistakes(
        mistakes: &[Option<bool>],
        scores: Option<&[f64]>,
        ids: Option<&[u64]>,
        options: &MonitorOptions,
    ) -> Result<Self> {
        require_one_each(mistakes.len(), [scores.map(<[_]>::len), ids.map(<[_]>::len)])?;
        if scores.is_some_and(|all| !all.iter().all(|score| score.is_finite())) {
            return Err(Error::data("each score must be a finite number"));
        }
        let of_row = |row: usize| {
            digest::mix(
                ids.map(|ids| ids[row])
                    .or(scores.map(|all| digest::of_number(all[row])))
                    .unwrap_or(0),
            )
        };
        let rows = Rows {
            task: Task::Classify,
            places: (0..mistakes.len()).collect(),
            features: None,
            targets: mistakes.iter().map(|it| it.map(u64::from)).collect(),
            fates: mistakes.iter().map(|it| it.map(Fate::of_class)).collect(),
        };
        let digests = (0..mistakes.len()).map(of_row).collect();
        let batch =
            Self::new(Subject::Predictions(false), &rows, digests, scores.map(Vec::from), options);
        Ok(Self {
            distinctness: ids.map_or(batch.distinctness, |_| Distinctness::Certain),
            ..batch
        })
    }

    fn new(
        subject: Subject,
        rows: &Rows,
        digests: Vec<u64>,
        scores: Option<Vec<f64>>,
        options: &MonitorOptions,
    ) -> Self {
        Self {
            source: "the batch".into(),
            subject,
            error: options.error,
            delta: options.delta,
            promise: None,
            required: None,
            reference: Vec::new(),
            digests,
            distinctness: Distinctness::Like(Pairs::default()),
            targets: rows.targets.clone(),
            fates: rows.fates.clone(),
            scores,
            are_originals: vec![true; rows.places.len()],
            weighing: Weighing::default(),
        }
    }

    /// The batch, with the groups, weights, identifiers and copies that `frame` shows.
    fn counted_in(
        mut self,
        frame: &Frame,
        rows: &Rows,
        options: &MonitorOptions,
        context: &Context,
        notify: Notify<'_>,
    ) -> Result<Self> {
        self.source = frame.source().into();
        self.weighing = Weighing::read(frame, &rows.places, &options.counting)?;
        if let Some(column) = &options.id {
            let ids = marks(frame, column, &options.columns())?;
            for (own, &row) in self.digests.iter_mut().zip(&rows.places) {
                let missing = || {
                    Error::data(format!("{}: row {} has no identifier", frame.source(), row + 1))
                };
                *own = digest::joined(*own, ids[row].ok_or_else(missing)?);
            }
            let mut met = std::collections::HashSet::new();
            self.are_originals = self.digests.iter().map(|&row| met.insert(row)).collect();
            self.distinctness = Distinctness::Certain;
        } else {
            self.are_originals = rows.are_originals(options.counting.group.is_some(), context)?;
        }
        if let rows @ 1.. = self.are_originals.iter().filter(|is_original| !**is_original).count() {
            notify(Notice::CopiesCountOnce { source: self.source.clone(), rows });
        }
        Ok(self)
    }
}
