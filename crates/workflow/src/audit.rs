//! Certifies another program's model, from its predictions.

use learnable_certify::{Certificate, HoldOut};
use learnable_core::prelude::*;
use learnable_core::quoted;
#[cfg(feature = "read")]
use learnable_data::read::{Parts, Wanted};
use learnable_data::{Frame, Header, Targets};
use learnable_model::Refusal;

use crate::columns::{position, positions};
use crate::{Notify, doubts};

/// Bounds the error of any program's classifier, from its predictions for rows that it never saw.
/// Columns are given by name, or by number from 1.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Audit {
    /// The column of true classes. By default it is the last that has no other use.
    pub target: Option<String>,
    /// The column of predicted classes, unless they come apart from the table.
    pub predicted: Option<String>,
    /// The column that marks rows which belong together, such as one patient's.
    pub group: Option<String>,
    /// The columns whose classes count as they are written, so that `1.10` is not `1.1`.
    pub categorical: Vec<String>,
    /// Only its `delta` matters, since every row is scored.
    pub method: HoldOut,
}

/// What an [`Audit`] gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Audited {
    /// The bound.
    pub certificate: Certificate,
    /// The name of the column of true classes.
    pub target: String,
    /// How many rows had one.
    pub rows: usize,
}

impl Audit {
    /// Reads just the columns that the audit uses.
    ///
    /// # Errors
    /// As [`Frame::read`], or if a column is absent.
    #[cfg(feature = "read")]
    pub fn read_parts(&self, parts: &mut Parts<'_>) -> Result<Frame> {
        Ok(parts.frame_of(|header| {
            let categorical = positions(header, &self.categorical)?;
            let (target, others) = self.choose(header)?;
            let others = others.into_iter().flatten().chain([target]).collect();
            Ok(Wanted { others, categorical, ..Wanted::default() })
        })?)
    }

    /// Certifies the `predictions`, or else the column of them, against the true classes in `frame`.
    /// Rows without a true class are left out.
    ///
    /// # Errors
    /// If a column is absent, `NA` may be a class, or a row lacks its prediction or its group. To
    /// leave such a row out would flatter the model.
    pub fn certify(
        &self,
        frame: &Frame,
        predictions: Option<&Targets>,
        notify: Notify<'_>,
    ) -> Result<Audited> {
        if frame.unnamed().is_some() {
            return Err(Error::data(format!("{} is not a table", frame.source())));
        }
        let mut frame = frame.clone();
        for column in positions(frame.header(), &self.categorical)? {
            frame.set_categorical(column)?;
        }
        let (target, [predicted, group]) = self.choose(frame.header())?;
        let (truths, target) = (frame.targets_in(target)?, frame.header().names()[target].clone());
        require_clear(&truths, &frame)?;
        let (classes, truth) = truths.classes()?;
        let scored = doubts::rows_with_target(&frame, &truths, |row| truth[row].is_some(), notify)?;
        let truth = Vec::from_iter(truth.into_iter().flatten());

        let answers = match (predictions, predicted) {
            (Some(answers), _) if answers.n_rows() == frame.n_rows() => answers.clone(),
            (None, Some(column)) => frame.targets_in(column)?,
            _ => return Err(Error::data("give a prediction for each row, or name their column")),
        };
        let answers = every(&answers.select(&scored), classes.names(), "prediction")?;
        let predicted = classes.labels(&answers);
        doubts::of_twins(classes.names(), "the classes", notify);
        if predicted.iter().all(Option::is_none) {
            return Err(Error::data(format!(
                "no prediction is a class of {}; they begin with {}, and the classes with {}",
                quoted(&target),
                quoted(&answers[0]),
                quoted(&classes.names()[truth[0]])
            )));
        }
        let predicted = Vec::from_iter(predicted.into_iter().map(|it| it.unwrap_or(classes.len())));
        let groups =
            group.map(|group| every(&frame.targets_in(group)?.select(&scored), &[], "group"));
        let groups = groups.transpose()?.map(|names| Classes::encode(&names).1);
        let certificate = self.method.certify_predictions(&truth, &predicted, groups.as_deref())?;
        Ok(Audited { certificate, target, rows: scored.len() })
    }

    /// The column of true classes, and those of the predictions and the groups.
    fn choose(&self, header: &Header) -> Result<(usize, [Option<usize>; 2])> {
        let others = [position(header, &self.predicted)?, position(header, &self.group)?];
        let is_free = |&column: &usize| !others.contains(&Some(column));
        let last = || header.data_columns().iter().copied().rfind(is_free);
        match position(header, &self.target)?.or_else(last).filter(is_free) {
            Some(target) => Ok((target, others)),
            None => Err(Error::data("the true classes need a column of their own")),
        }
    }
}

/// To leave out a class by mistake would make the certificate false, so no `NA` is assumed a gap.
fn require_clear(truths: &Targets, frame: &Frame) -> Result<()> {
    truths.require_clear(true)?;
    let has_na = |own: &[String]| Ok::<_, Error>(truths.labels(own)?.contains(&Some("NA".into())));
    let is_assumed = truths.are_categories() && frame.writing(&[]).missing.is_none();
    match is_assumed && has_na(&["NA".into()])? && !has_na(&[])? {
        true => Err(Refusal::ClassOrGap { target: truths.called() }.into()),
        false => Ok(()),
    }
}

/// A name for each row.
fn every(column: &Targets, own: &[String], noun: &str) -> Result<Vec<String>> {
    let missing =
        |row| Error::data(format!("the {noun} on {} is missing", column.whereabouts(row)));
    let names = column.labels(own)?.into_iter().enumerate();
    names.map(|(row, name)| name.ok_or_else(|| missing(row))).collect()
}
