//! Certifies another program's model, from its predictions.

pub(crate) mod classes;
mod numbers;
mod scored;

use learnable_certify::{Calibration, Certificate, Conformal, Requirement};
use learnable_core::prelude::*;
#[cfg(feature = "read")]
use learnable_data::read::{Parts, Wanted};
use learnable_data::{Frame, Header, Targets};
use learnable_model::{Notice, Refusal};

use crate::columns::{position, positions};
use crate::{Group, Notify, Task, Time};

/// Certifies any program's model, from its predictions for rows that it never saw.
///
/// Classes get what [`HoldOut`](crate::HoldOut) proves, and numbers get conformal intervals. Groups,
/// copies and an order in time are looked for among the table's other columns. Columns are given by
/// name, or by number from 1.
///
/// Probabilities are found in columns called `p_CLASS`, one for each class.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Audit {
    /// The column of true classes or numbers. By default it is the last that has no other use.
    pub target: Option<String>,
    /// The column of predictions, unless they come apart from the table.
    pub predicted: Option<String>,
    /// Of two classes, the column with the probability of the one to find, or with a score that is
    /// positive for it.
    pub score: Option<String>,
    /// The columns with the lower and the upper end of the model's own intervals.
    pub ends: Option<(String, String)>,
    /// The column that marks rows which belong together, such as one patient's.
    pub group: Group,
    /// The column of the rows' weights.
    pub weights: Option<String>,
    /// The column that orders the rows in time.
    pub time: Time,
    /// The columns whose segments each get a bound.
    pub by: Vec<String>,
    /// The columns whose classes count as they are written, so that `1.10` is not `1.1`.
    pub categorical: Vec<String>,
    /// By default it is regression if there are `ends`, or if many different numbers are predicted with
    /// fractions.
    pub task: Option<Task>,
    /// The class to find. By default it is the rarer of two.
    pub positive: Option<String>,
    /// A rate that a threshold on the scores is to guarantee.
    pub requirement: Option<Requirement>,
    /// How often intervals may miss, on average. For classes, it asks for conformal sets.
    pub miss_rate: Option<f64>,
    /// The chance that the certificate is false; by default 0.05.
    pub delta: Option<f64>,
}

/// What an [`Audit`] gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Audited {
    /// The bound.
    pub certificate: Certificate,
    /// The name of the target's column.
    pub target: String,
    /// How many rows had one.
    pub rows: usize,
    /// For numbers, how far to go below and above a prediction, or beyond both ends of an interval.
    pub widening: Option<f64>,
    /// For sets, each class with the least share of a row's top probability at which it belongs in the set.
    pub set_shares: Vec<(String, f64)>,
}

/// Columns by index.
struct Picked {
    target: usize,
    predicted: Option<usize>,
    score: Option<usize>,
    ends: Option<(usize, usize)>,
    group: Option<usize>,
    weights: Option<usize>,
    time: Option<usize>,
    /// Those that have none of these uses.
    others: Vec<usize>,
}

/// What the name of a column of probabilities has before its class.
const PROBABILITY: &str = "p_";

impl Audit {
    /// Reads the table as the audit needs it.
    ///
    /// # Errors
    /// As [`Frame::read`], or if a column is absent.
    #[cfg(feature = "read")]
    pub fn read_parts(&self, parts: &mut Parts<'_>) -> Result<Frame> {
        Ok(parts.frame_of(|header| {
            self.pick(header)?;
            let (categorical, kept) =
                (positions(header, &self.categorical)?, positions(header, &self.by)?);
            Ok(Wanted {
                others: (0..header.names().len()).collect(),
                categorical,
                kept,
                ..Wanted::default()
            })
        })?)
    }

    /// [`certify_with`](Self::certify_with) under the default [`Context`].
    pub fn certify(
        &self,
        frame: &Frame,
        predictions: Option<&Targets>,
        notify: Notify<'_>,
    ) -> Result<Audited> {
        self.certify_with(frame, predictions, &Context::new(), notify)
    }

    /// Certifies the `predictions`, or else the column of them, against the targets in `frame`. Rows
    /// without a target are left out.
    ///
    /// # Errors
    /// If a column is absent, `NA` may be a class, or a row lacks its prediction or its group. To
    /// leave such a row out would flatter the model. Also if a requirement cannot be met.
    pub fn certify_with(
        &self,
        frame: &Frame,
        predictions: Option<&Targets>,
        context: &Context,
        notify: Notify<'_>,
    ) -> Result<Audited> {
        if frame.unnamed().is_some() {
            return Err(Error::data(format!("{} is not a table", frame.source())));
        }
        let mut frame = frame.clone();
        for column in positions(frame.header(), &self.categorical)? {
            frame.set_categorical(column)?;
        }
        let picked = self.pick(frame.header())?;
        let answers = match predictions {
            Some(answers) if answers.n_rows() != frame.n_rows() => {
                return Err(Error::data("give a prediction for each row"));
            }
            Some(answers) => Some(answers.clone()),
            None => picked.predicted.map(|column| frame.targets_in(column)).transpose()?,
        };
        let truths = frame.targets_in(picked.target)?;
        let is_measured = || {
            self.ends.is_some()
                || answers.as_ref().is_some_and(|it| numbers::are_measured(&truths, it))
        };
        let case = Case {
            audit: self,
            frame: &frame,
            picked: &picked,
            truths: &truths,
            answers: answers.as_ref(),
            context,
        };
        let audited = match self.task.map_or_else(is_measured, |task| task == Task::Regress) {
            true if self.requirement.is_some() => {
                return Err(
                    Refusal::ForAnotherMethod { option: "require", method: "hold-out" }.into()
                );
            }
            true => case.of_numbers(notify)?,
            false => case.of_classes(notify)?,
        };
        Notice::of_certificate(&audited.certificate).into_iter().for_each(notify);
        Ok(audited)
    }

    fn pick(&self, header: &Header) -> Result<Picked> {
        let named = |name: &String| header.position(name);
        let group = if let Group::Column(name) = &self.group { Some(named(name)?) } else { None };
        let time = if let Time::Column(name) = &self.time { Some(named(name)?) } else { None };
        let ends = self
            .ends
            .as_ref()
            .map(|(low, high)| named(low).and_then(|low| Ok((low, named(high)?))))
            .transpose()?;
        let (predicted, score, weights) = (
            position(header, &self.predicted)?,
            position(header, &self.score)?,
            position(header, &self.weights)?,
        );
        let used =
            [predicted, score, ends.map(|it| it.0), ends.map(|it| it.1), group, weights, time];
        let is_free = |&column: &usize| !used.contains(&Some(column));
        let mut others = Vec::from_iter(header.data_columns().iter().copied().filter(is_free));
        let by = positions(header, &self.by)?;
        let last = || {
            others.iter().copied().rfind(|&column| {
                !by.contains(&column) && !header.names()[column].starts_with(PROBABILITY)
            })
        };
        let target = position(header, &self.target)?.or_else(last).filter(is_free);
        let target =
            target.ok_or_else(|| Error::data("the true classes need a column of their own"))?;
        others.retain(|&column| column != target);
        Ok(Picked { target, predicted, score, ends, group, weights, time, others })
    }

    fn conformal(&self) -> Conformal {
        let method = self.delta.into_iter().fold(Conformal::new(), Conformal::delta);
        self.miss_rate.into_iter().fold(method, Conformal::alpha)
    }
}

/// An audit that has met its table.
struct Case<'a> {
    audit: &'a Audit,
    frame: &'a Frame,
    picked: &'a Picked,
    truths: &'a Targets,
    answers: Option<&'a Targets>,
    context: &'a Context,
}

impl Case<'_> {
    fn audited(&self, certificate: Certificate) -> Audited {
        let (target, rows) = (
            self.frame.header().names()[self.picked.target].clone(),
            certificate.evidence().scored_rows,
        );
        Audited { certificate, target, rows, widening: None, set_shares: Vec::new() }
    }

    fn widened(&self, Calibration { reach, certificate, .. }: Calibration) -> Audited {
        Audited { widening: Some(reach), ..self.audited(certificate) }
    }

    /// The number in each of `rows` of a column.
    fn numbers(&self, column: usize, rows: &[usize]) -> Result<Vec<f64>> {
        let own = self.frame.targets_in(column)?.select(rows);
        every(&own, own.numbers()?, &learnable_core::quoted(&self.frame.header().names()[column]))
    }
}

/// The `values` of a column, none of which may be missing.
fn every<T>(column: &Targets, values: Vec<Option<T>>, noun: &str) -> Result<Vec<T>> {
    let missing = |row| Error::data(format!("{noun} on {} is missing", column.whereabouts(row)));
    values.into_iter().enumerate().map(|(row, value)| value.ok_or_else(|| missing(row))).collect()
}
