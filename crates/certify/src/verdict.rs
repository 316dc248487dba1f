//! From a classifier's outputs for unseen rows to its certificate.

use learnable_bounds::hit_rate_lower;
use learnable_core::ndarray::ArrayView2;
use learnable_core::prelude::*;

use crate::forward::Promise;
use crate::table::{self, Answered};
use crate::views::Views;
use crate::{
    Certificate, Evidence, Method, Questions, Rate, Required, Requirement, Rule, Table, require,
};

/// What a classifier says of some rows, beside the truth.
#[derive(Clone, Copy, Debug)]
pub struct Outputs<'a> {
    /// Each row's label.
    pub truth: &'a [usize],
    /// The label that the model gives it.
    pub predicted: &'a [usize],
    /// Rows × classes of probabilities, or of any scores that rank the rows within a column. AUC and
    /// thresholds need them.
    pub strengths: Option<ArrayView2<'a, f64>>,
}

/// A certificate, and what a test forward in time needs to know of it.
pub(crate) struct Verdict {
    pub(crate) certificate: Certificate,
    pub(crate) rule: Option<Rule>,
    observed: f64,
}

impl Outputs<'_> {
    pub(crate) fn check(&self) -> Result<()> {
        learnable_core::metrics::mistakes(self.truth, self.predicted)?;
        match self.strengths {
            Some(all) if all.nrows() != self.truth.len() || all.iter().any(|it| it.is_nan()) => {
                Err(Error::data("each row needs a score for each class"))
            }
            _ => Ok(()),
        }
    }

    fn answers(&self, rule: Option<Rule>) -> Vec<Option<usize>> {
        match rule.zip(self.strengths) {
            Some((rule, strengths)) => rule.decide(strengths),
            None => self.predicted.iter().copied().map(Some).collect(),
        }
    }

    /// `classes` are those to speak of, ascending, and the model is the best of so many `candidates`.
    ///
    /// A threshold is the strength of one scored row. So all else that depends on it is bounded without
    /// that row's unit, and δ is divided among all the rows that might have set it.
    pub(crate) fn judge(
        &self,
        views: &Views,
        classes: &[usize],
        questions: &Questions,
        (delta, candidates): (f64, Option<usize>),
    ) -> Result<Verdict> {
        self.check()?;
        let (truth, each) = (self.truth, delta / candidates.unwrap_or(1) as f64);
        let choose = |requirement: Requirement| {
            let needed = || Error::data(format!("`{requirement}` needs the model's scores"));
            require::choose(
                requirement,
                questions.positive.filter(|class| classes.contains(class)),
                (truth, self.strengths.ok_or_else(needed)?),
                views,
                each,
            )
        };
        let chosen = questions.requirement.map(choose).transpose()?;
        let (others, shared) = match chosen {
            Some((.., row)) => (&views.without(row), each / truth.len() as f64),
            None => (views, each),
        };
        let rule = chosen
            .map(|(rule, clearance, _)| Rule { threshold: rule.threshold + clearance, ..rule });
        let answers = self.answers(rule);
        let miss = |row: usize| Rate::Error.miss(None, truth[row], answers[row]);
        let is_wrong = |row| miss(row) == Some(true);

        let answered = Answered { views: others, truth, answers: &answers, classes };
        let ranked = self.strengths.zip(questions.positive.or(classes.last().copied()));
        let ranked = ranked.filter(|(all, class)| classes.len() == 2 && *class < all.ncols());
        let mut table = Table {
            per_class: answered.per_class(shared)?,
            auc: ranked
                .map(|(all, class)| table::auc(views, truth, class, |row| all[(row, class)], each))
                .transpose()?,
            beats_constant: Some(answered.beats_constant(shared)?),
            segments: table::segments(others, &questions.segments, miss, shared)?,
        };

        let (mut readings, mut observed) =
            (others.error_bounds(&is_wrong, shared)?, views.error(&is_wrong));
        let mut required = None;
        if let Some((Requirement { rate, level }, (Rule { class, threshold }, clearance, _))) =
            questions.requirement.zip(chosen)
        {
            let mut answered = None;
            match (rate, table.per_class.iter_mut().find(|it| Some(it.label) == class)) {
                (Rate::Recall, Some(own)) => own.recall = own.recall.max(level),
                (Rate::Precision, Some(own)) => {
                    own.precision = own.precision.map(|it| it.max(level))
                }
                (Rate::Error, _) => {
                    (readings, observed) = (views.readings(|_| Ok(level))?, level);
                    answered = Some(others.least(|view| {
                        let given = view.drawn().filter(|&row| answers[row].is_some());
                        hit_rate_lower(given.count() as u64, view.drawn().count() as u64, 1, shared)
                    })?);
                }
                _ => {}
            }
            required = Some(Required {
                rate,
                level,
                label: class,
                class: None,
                threshold,
                answered,
                clearance,
            });
        }
        let mistakes = Some((0..truth.len()).filter(|&row| is_wrong(row)).count());
        let evidence = Evidence { mistakes, candidates, ..views.evidence.clone() };
        let method = candidates.map_or(Method::HoldOut, |_| Method::GridUnion);
        let certificate = Certificate::of_readings(method, readings, delta, evidence, questions)?;
        Ok(Verdict { certificate: certificate.with_table(table, required), rule, observed })
    }
}

impl Verdict {
    /// The error and any required rate, as `outputs` show them.
    pub(crate) fn promises(&self, outputs: Outputs<'_>) -> Result<Vec<Promise>> {
        let (answers, class) = (outputs.answers(self.rule), self.rule.and_then(|rule| rule.class));
        let misses = |rate: Rate| {
            answers
                .iter()
                .zip(outputs.truth)
                .map(|(&answer, &truth)| rate.miss(class, truth, answer))
                .collect()
        };
        let mut all = vec![Promise {
            rate: "error",
            misses: misses(Rate::Error),
            bound: self.certificate.bound(),
            observed: Some(self.observed),
        }];
        if let Some(&Required { rate, level, .. }) = self.certificate.required() {
            let name = match rate {
                Rate::Recall => "share of positives missed",
                Rate::Precision => "share of wrong flags",
                Rate::FalseAlarms => "false-alarm rate",
                Rate::Error => return Ok(all),
            };
            let bound = Requirement { rate, level }.alpha()?;
            all.push(Promise { rate: name, misses: misses(rate), bound, observed: Some(bound) });
        }
        Ok(all)
    }
}

/// The rarer of the two classes that have any weight among `totals`, or of equals the second.
pub(crate) fn rarer(totals: &[f64]) -> Option<usize> {
    match Vec::from_iter((0..totals.len()).filter(|&class| totals[class] > 0.0))[..] {
        [first, second] => Some(if totals[first] < totals[second] { first } else { second }),
        _ => None,
    }
}
