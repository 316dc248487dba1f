//! Scores a model on rows whose targets are known.

mod checks;
pub(crate) mod outputs;
pub(crate) mod quality;
pub(crate) mod segments;

use std::collections::BTreeSet;

use learnable_core::listed;
use learnable_core::prelude::*;
use learnable_data::{Frame, Kind};
use learnable_model::{Inputs, Model, Notice, Refusal};
use serde::Serialize;

pub use quality::{Answering, ClassScore, Confusion, Coverage, Likelihood, Quality, Ranking};

use crate::later::units::{Weighing, certified_group, find};
use crate::training::some_rows;
use crate::{Counting, Job, Notify, doubts, positive_class};
use outputs::{Labelled, Measured, Outputs};
use segments::Division;

/// Fewer rows of a class may all be missed by chance, and fewer rows in all say little of a constant.
const FEW_ROWS: usize = 10;

/// The rows of a frame that have a target, and those targets.
#[derive(Clone, Debug)]
pub struct TestSet {
    source: String,
    features: Features,
    /// The place of each in the frame.
    rows: Vec<usize>,
    /// The features that are times.
    times: Vec<String>,
    truth: Truth,
    /// By the column that the certificate groups rows by, if the frame has it.
    groups: Option<Vec<u64>>,
    positive: Option<String>,
    divisions: Vec<Division>,
}

#[derive(Clone, Debug)]
pub(crate) enum Truth {
    Labels(Vec<String>),
    Numbers(Vec<f64>),
}

/// How well a model predicted some rows.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Score {
    /// How many rows had a target.
    pub rows: usize,
    /// The figures.
    #[serde(flatten)]
    pub quality: Quality,
    /// How long the predictions took, with their probabilities or scores.
    pub predict_seconds: f64,
    /// The figures for each segment of each column that was [asked for](TestSet::by).
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub segments: Vec<Segment>,
    /// About what share of the rows the model was [trained on](Model::training_share), if it knows any.
    pub training_share: Option<f64>,
    /// Whether the rows are worse than the certificate allows, by more than chance explains. It is
    /// `None` without a bound.
    pub contradicts_certificate: Option<bool>,
    #[serde(skip)]
    #[cfg_attr(
        not(feature = "report"),
        expect(dead_code, reason = "only the page words them again")
    )]
    pub(crate) contradictions: Vec<Notice>,
    #[serde(skip)]
    pub(crate) outputs: Outputs,
}

/// How well a model predicted the rows that share a level, a range or a period of one column.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Segment {
    /// The column.
    pub column: String,
    /// What the rows have there, such as `plus`, `18 to 29` or `2024 Q3`. It is `None` for gaps.
    pub name: Option<String>,
    /// How many they are.
    pub rows: usize,
    /// The figures, whose baseline is the best constant for these rows alone.
    #[serde(flatten)]
    pub quality: Quality,
}

impl Segment {
    pub(crate) fn new(
        outputs: &Outputs,
        column: &str,
        (name, rows): (Option<String>, Vec<usize>),
    ) -> Result<Self> {
        let quality = Quality::of(outputs, &rows)?;
        Ok(Self { column: column.into(), name, rows: rows.len(), quality })
    }
}

impl Score {
    /// Scores `model` on `frame`, and gives the notices too.
    ///
    /// # Errors
    /// As [`TestSet::for_model`].
    pub fn of(model: &Model, frame: &Frame) -> Result<(Self, Vec<Notice>)> {
        let mut notices = Vec::from_iter(frame.notes().iter().cloned().map(Notice::Reading));
        let notify = &mut |notice| notices.push(notice);
        let score = TestSet::for_model(model, frame, notify)?.score(model, notify)?;
        Ok((score, notices))
    }

    /// Each row's target, and each row's prediction, if the model predicts numbers.
    pub fn numbers(&self) -> Option<(&[f64], &[f64])> {
        let Outputs::Numbers(Measured { truth, predicted, .. }) = &self.outputs else {
            return None;
        };
        Some((truth, predicted))
    }

    /// What a low error would hide: classes that are never found, or that a constant does as well.
    fn doubt(&self, source: String) -> Option<Notice> {
        if let Quality::Classes { per_class, confusion, .. } = &self.quality {
            let unseen = BTreeSet::from_iter(&confusion.names[confusion.n_classes..]);
            let is_missed = |it: &&ClassScore| {
                it.found == 0 && it.rows >= FEW_ROWS && !unseen.contains(&it.name)
            };
            let missed = Vec::from_iter(per_class.iter().filter(is_missed));
            if let rows @ 1.. = missed.iter().map(|class| class.rows).sum() {
                let classes = missed.iter().map(|class| class.name.clone()).collect();
                return Some(Notice::NeverFound { source, classes, rows });
            }
        }
        let (loss, baseline) = self.quality.loss_and_baseline();
        (self.rows >= FEW_ROWS && baseline > 0.0 && loss >= baseline)
            .then_some(Notice::NoBetterThanConstant { source })
    }
}

impl TestSet {
    /// The rows of `frame` for `model`. The targets are the frame's own, or else in the column that
    /// had them in training.
    ///
    /// # Errors
    /// If the model learned without targets, the frame has none or none of the model's classes, or
    /// as [`Inputs::rows`].
    pub fn for_model(model: &Model, frame: &Frame, notify: Notify<'_>) -> Result<Self> {
        Self::check(model)?;
        Self::new(model.inputs(), model.as_labeller().map(|(_, classes)| classes), frame, notify)
            .map(|set| set.grouped(frame, certified_group(model)))
    }

    /// The same for the model that `job` will fit.
    pub fn for_job(job: &Job, frame: &Frame, notify: Notify<'_>) -> Result<Self> {
        Self::new(job.inputs(), job.classes(), frame, notify)
            .map(|set| set.grouped(frame, job.group()))
    }

    fn grouped(self, frame: &Frame, column: Option<&str>) -> Self {
        let group = column.and_then(|name| find(frame, name)).map(Into::into);
        // A frame may have the column's name without its cells, if those were not read.
        let weighing = Weighing::read(frame, &self.rows, &Counting { group, weights: None });
        Self { groups: weighing.ok().and_then(|it| it.groups), ..self }
    }

    /// Whether `model` can be scored at all.
    ///
    /// # Errors
    /// If it learned without targets.
    pub fn check(model: &Model) -> Result<()> {
        match model.as_labeller().is_some() || model.as_regressor().is_some() {
            true => Ok(()),
            false => Err(Error::unsupported(format!(
                "{} learned without targets, so has no score; use `predict`",
                model.name()
            ))),
        }
    }

    fn new(
        inputs: &Inputs,
        classes: Option<&Classes>,
        frame: &Frame,
        notify: Notify<'_>,
    ) -> Result<Self> {
        let (rows, source) = (inputs.rows(frame, notify)?, frame.source().to_owned());
        let targets = rows.targets.ok_or_else(|| Refusal::NoTargets { source: source.clone() })?;
        let mut with_target = |is_known: &dyn Fn(usize) -> bool| {
            doubts::rows_with_target(frame, &targets, is_known, notify)
        };
        let set = |kept: Vec<usize>, truth| {
            let (source, features) = (source.clone(), some_rows(&rows.features, &kept)?);
            let times = match inputs {
                Inputs::Table(layout) => layout.writing().times.keys().cloned().collect(),
                _ => Vec::new(),
            };
            Ok(Self {
                source,
                features,
                rows: kept,
                times,
                truth,
                groups: None,
                positive: None,
                divisions: Vec::new(),
            })
        };
        let Some(classes) = classes else {
            let numbers = targets.numbers()?;
            let kept = with_target(&|row| numbers[row].is_some())?;
            return set(kept, Truth::Numbers(numbers.into_iter().flatten().collect()));
        };
        let names = targets.labels(classes.names())?;
        let kept = with_target(&|row| names[row].is_some())?;
        let given = Vec::from_iter(names.into_iter().flatten());
        if classes.labels(&given).iter().all(Option::is_none) {
            return Err(only_strangers(&source, BTreeSet::from_iter(given), classes));
        }
        set(kept, Truth::Labels(given))
    }

    /// Sets the class to find, in place of the one that [`positive_class`] would choose.
    #[must_use]
    pub fn positive(self, class: impl Into<String>) -> Self {
        Self { positive: Some(class.into()), ..self }
    }

    /// Also scores each segment of one more `column` of `frame`, which is the one that the set was
    /// made of. The column need not be a feature, and may be one that is [kept](Frame::kept).
    ///
    /// Each level is a segment, and so are the gaps. Over 1,000 levels, the rarest count as one.
    /// Numbers with over 12 values are cut at their quintiles, and dates into at most 20 periods.
    ///
    /// # Errors
    /// If the frame lacks the column, or some of the set's rows.
    pub fn by(mut self, frame: &Frame, column: &str) -> Result<Self> {
        let place = self.features.schema().and_then(|schema| schema.position(column));
        let division = match place.filter(|_| self.times.iter().any(|time| time == column)) {
            // Training has settled whether the day or the month of such a column comes first.
            Some(place) => Division::of_feature(column, &self.features, place, Kind::Time),
            None => Division::of_series(&frame.interpreted(column)?, &self.rows)?,
        };
        if self.divisions.iter().all(|known| known.column != division.column) {
            self.divisions.push(division);
        }
        Ok(self)
    }

    /// The rows, as the model's pipeline takes them.
    pub fn features(&self) -> &Features {
        &self.features
    }

    pub(crate) fn truth(&self) -> &Truth {
        &self.truth
    }

    /// What the rows are called, such as their file's path.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// How many [names](Confusion::names) a model of these `classes` will have in its score.
    pub fn n_labels(&self, classes: &Classes) -> usize {
        if let Truth::Labels(given) = &self.truth { encode(given, classes).1.len() } else { 0 }
    }

    /// Predicts the rows, and compares.
    ///
    /// # Errors
    /// If `model` is not the one that the set was made for, or lacks the [`positive`](Self::positive)
    /// class.
    pub fn score(&self, model: &Model, notify: Notify<'_>) -> Result<Score> {
        let Self { source, features, .. } = self;
        model.inputs().doubts(features, source).into_iter().for_each(&mut *notify);
        let (outputs, elapsed) = match &self.truth {
            Truth::Labels(given) => {
                let (_, classes) = model.as_labeller().ok_or_else(other_task)?;
                let (labels, names) = encode(given, classes);
                let positive = positive_class(model, self.positive.as_deref(), &labels)?;
                let (known, unseen) = names.split_at(classes.len());
                if let wrong @ 1.. = labels.iter().filter(|&&label| label >= known.len()).count() {
                    let (classes, known, scored) = (unseen.into(), known.into(), labels.len());
                    let source = source.clone();
                    notify(Notice::UnseenClasses { source, classes, known, wrong, scored });
                }
                let (outputs, time) =
                    Labelled::predict(model, features, (labels, names), positive)?;
                (Outputs::Classes(outputs), time)
            }
            Truth::Numbers(truth) => {
                positive_class(model, self.positive.as_deref(), &[])?;
                let (outputs, time) = Measured::predict(model, features, truth.clone())?;
                (Outputs::Numbers(outputs), time)
            }
        };
        let mut segments = Vec::new();
        for Division { column, parts } in &self.divisions {
            for part in parts {
                segments.push(Segment::new(&outputs, column, part.clone())?);
            }
        }
        let (rows, predict_seconds) = (features.n_rows(), elapsed.as_secs_f64());
        let quality = Quality::of(&outputs, &Vec::from_iter(0..rows))?;
        let training_share = model.training_share(features)?;
        if let Some(share) = training_share {
            notify(Notice::TrainingRows { source: source.clone(), model: "the model", share });
        }
        let checked = model
            .certificate()
            .map(|it| self.contradictions(model, it, &outputs))
            .transpose()?
            .flatten();
        let contradicts_certificate = checked.as_ref().map(|notices| !notices.is_empty());
        let contradictions = checked.unwrap_or_default();
        contradictions.iter().cloned().for_each(&mut *notify);
        let score = Score {
            rows,
            quality,
            predict_seconds,
            segments,
            training_share,
            contradicts_certificate,
            contradictions,
            outputs,
        };
        score.doubt(source.clone()).into_iter().for_each(notify);
        Ok(score)
    }
}

/// For rows whose `labels` are none of a model's `classes`.
pub(crate) fn only_strangers(source: &str, labels: BTreeSet<String>, classes: &Classes) -> Error {
    let (labels, classes) = (listed(labels), listed(classes.names()));
    Error::data(format!(
        "{source}: no label is one that training saw; the file has {labels}, and the model {classes}"
    ))
}

fn other_task() -> Error {
    Error::unsupported("these rows are for a model of another task")
}

/// The label of each of `given`, and their names: the model's classes, and then those that training
/// never saw.
fn encode(given: &[String], classes: &Classes) -> (Vec<usize>, Vec<String>) {
    let known = classes.labels(given);
    let strangers = given.iter().zip(&known).filter(|(_, label)| label.is_none());
    let unseen = Vec::from_iter(BTreeSet::from_iter(strangers.map(|(name, _)| name)));
    let label = |(name, known): (&String, Option<usize>)| {
        known.unwrap_or_else(|| classes.len() + unseen.partition_point(|other| *other < name))
    };
    let labels = given.iter().zip(known).map(label).collect();
    (labels, classes.names().iter().chain(unseen).cloned().collect())
}
