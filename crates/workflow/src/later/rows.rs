//! A table's rows, beside what a model or another program said of each.

use learnable_certify::{Rate, Required};
use learnable_core::prelude::*;
use learnable_data::Frame;
use learnable_model::internal::digest;
use learnable_model::{Answer, Model, Notice};

use crate::score::only_strangers;
use crate::training::some_rows;
use crate::{Notify, Task, TestSet};

/// So many labels that are all strange are no coincidence, but another column or spelling.
pub(super) const ENOUGH_STRANGERS: usize = 20;

/// How one row's answer fared.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Fate {
    /// 1 for a wrong class or none, or the absolute error of a number.
    pub(super) loss: f64,
    /// Whether it is an error as a certificate counts them: a wrong class, or a set or an interval
    /// that misses. `None` for an abstention, and for a bare number.
    pub(super) is_error: Option<bool>,
    /// Whether it counts against the rate that a threshold guarantees, if it counts at all.
    pub(super) misses_rate: Option<bool>,
    /// The predicted number, or 0.
    pub(super) number: f64,
}

impl Fate {
    pub(super) fn of_class(is_wrong: bool) -> Self {
        Self { loss: is_wrong.into(), is_error: Some(is_wrong), misses_rate: None, number: 0.0 }
    }

    pub(super) fn of_number(number: f64, truth: f64) -> Self {
        Self {
            loss: (number - truth).abs().min(f64::MAX),
            is_error: None,
            misses_rate: None,
            number,
        }
    }

    fn against_class(answer: &Answer, truth: &str, required: Option<&Required>) -> Self {
        let is_wrong = answer.class.as_ref().map(|class| class != truth);
        let misses = answer.set.as_ref().map(|set| !set.iter().any(|class| class == truth));
        let misses_rate = required.and_then(|required| {
            let [own, said] = [Some(truth), answer.class.as_deref()]
                .map(|it| usize::from(it == required.class.as_deref()));
            required.rate.miss(Some(1), own, Some(said))
        });
        Self {
            is_error: misses.or(is_wrong),
            misses_rate,
            ..Self::of_class(is_wrong != Some(false))
        }
    }

    fn against_number(answer: &Answer, truth: f64) -> Self {
        let is_error = answer.interval.map(|(least, most)| !(least..=most).contains(&truth));
        Self { is_error, ..Self::of_number(answer.number.unwrap_or_default(), truth) }
    }
}

/// The rows of a frame that are not empty.
pub(super) struct Rows {
    pub(super) task: Task,
    /// The place of each in the frame.
    pub(super) places: Vec<usize>,
    /// What copies are told by, if there is anything.
    pub(super) features: Option<Features>,
    /// A digest of each row's target, if it has one.
    pub(super) targets: Vec<Option<u64>>,
    /// Of each row with a target.
    pub(super) fates: Vec<Option<Fate>>,
}

/// The rate of one class that `model` guarantees. An error among the answers is the certificate's bound itself.
pub(super) fn flagging(model: &Model) -> Option<&Required> {
    let certificate = model.certificate().filter(|it| it.withheld().is_none())?;
    certificate.required().filter(|it| it.rate != Rate::Error)
}

/// Its line in the file, or else its number.
pub(super) fn whereabouts(frame: &Frame, row: usize) -> String {
    frame.line(row).map_or_else(|| format!("row {}", row + 1), |line| format!("line {line}"))
}

pub(super) fn filled_rows(frame: &Frame) -> Result<Vec<usize>> {
    let places = Vec::from_iter((0..frame.n_rows()).filter(|&row| !frame.is_empty_row(row)));
    match places.is_empty() {
        true => Err(Error::data(format!("{} has no row", frame.source()))),
        false => Ok(places),
    }
}

impl Rows {
    /// Those of `frame`, as `model` answers them. Also gives their features.
    pub(super) fn answered(
        model: &Model,
        frame: &Frame,
        notify: Notify<'_>,
    ) -> Result<(Self, Features)> {
        TestSet::check(model)?;
        let (new, places, source) =
            (model.inputs().rows(frame, notify)?, filled_rows(frame)?, frame.source());
        let features = some_rows(&new.features, &places)?;
        model.inputs().doubts(&features, source).into_iter().for_each(&mut *notify);
        let classes = model.as_labeller().map(|(_, classes)| classes);
        let (targets, fates) = match (new.targets.map(|all| all.select(&places)), classes) {
            (None, _) => (vec![None; places.len()], vec![None; places.len()]),
            (Some(targets), Some(classes)) => {
                let names = spelt_as(classes, targets.labels(classes.names())?, source, notify)?;
                let answers = model.answers(&features, false)?;
                let fate = |(answer, name): (Answer, &Option<String>)| {
                    Some(Fate::against_class(&answer, name.as_ref()?, flagging(model)))
                };
                (digests_of_names(&names), answers.iter().zip(&names).map(fate).collect())
            }
            (Some(targets), None) => {
                let (numbers, answers) = (targets.numbers()?, model.answers(&features, false)?);
                let fate = |(answer, truth): (Answer, &Option<f64>)| {
                    Some(Fate::against_number(&answer, (*truth)?))
                };
                (digests_of_numbers(&numbers), answers.iter().zip(&numbers).map(fate).collect())
            }
        };
        let task = if classes.is_some() { Task::Classify } else { Task::Regress };
        Ok((Self { task, places, features: Some(features.clone()), targets, fates }, features))
    }

    /// Whether each row is no copy of an earlier one, which all are if they are said to be `independent`.
    pub(super) fn are_originals(&self, independent: bool, context: &Context) -> Result<Vec<bool>> {
        match self.features.as_ref().filter(|_| !independent) {
            Some(features) => super::units::are_originals(features, &self.targets, context),
            None => Ok(vec![true; self.places.len()]),
        }
    }
}

pub(super) fn digests_of_names(names: &[Option<String>]) -> Vec<Option<u64>> {
    names.iter().map(|name| name.as_deref().map(digest::of_text)).collect()
}

pub(super) fn digests_of_numbers(numbers: &[Option<f64>]) -> Vec<Option<u64>> {
    numbers.iter().map(|number| number.map(digest::of_number)).collect()
}

/// `names`, with each of the `classes` in the model's own spelling.
fn spelt_as(
    classes: &Classes,
    mut names: Vec<Option<String>>,
    source: &str,
    notify: Notify<'_>,
) -> Result<Vec<Option<String>>> {
    let labels = classes.labels(&Vec::from_iter(names.iter().flatten()));
    let mut strangers = std::collections::BTreeSet::new();
    for (name, label) in names.iter_mut().flatten().zip(&labels) {
        match label {
            Some(label) => name.clone_from(&classes.names()[*label]),
            None => drop(strangers.insert(name.clone())),
        }
    }
    let (wrong, scored) = (labels.iter().filter(|label| label.is_none()).count(), labels.len());
    if wrong == scored && (scored >= ENOUGH_STRANGERS || strangers.len() > 1) {
        return Err(only_strangers(source, strangers, classes));
    }
    if wrong > 0 {
        let (source, known) = (source.into(), classes.names().into());
        notify(Notice::UnseenClasses {
            source,
            classes: strangers.into_iter().collect(),
            known,
            wrong,
            scored,
        });
    }
    Ok(names)
}
