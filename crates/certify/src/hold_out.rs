//! The bound from unseen rows.

use std::collections::BTreeMap;

use learnable_bounds::{grid_union, kl_upper};
use learnable_core::prelude::*;
use learnable_core::{Split, metrics};
use serde::{Deserialize, Serialize};

use crate::division::{self, Division};
use crate::{Certificate, Certified, Evidence, Method};

/// Fits on some rows, and counts the mistakes on the others. It costs less than a fit on all rows,
/// and is as tight as any method here.
///
/// With k mistakes on n rows, the bound is the error rate at which k or fewer have probability δ:
/// the exact binomial bound (Clopper and Pearson, 1934; Langford, 2005).
/// Grouped rows are held out by whole groups, and the bound is then on the mean error within a new
/// group, by Hoeffding's inequality in its relative-entropy form.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Settings)]
#[serde(default, deny_unknown_fields)]
pub struct HoldOut {
    /// The chance δ that the certificate is false.
    #[setting(default = 0.05, domain = Fraction)]
    delta: f64,
    /// The share of the rows or groups to hold out. By default the
    /// [`default_share`](crate::default_share).
    share: Option<f64>,
}

impl HoldOut {
    /// The rows that are trained on and held out under `context`.
    ///
    /// # Errors
    /// If there are fewer than two rows or groups.
    pub fn split<T>(&self, sample: &Sample<T>, context: &Context) -> Result<Split> {
        division::split(sample, self.share, context)
    }

    /// [`certify_with`](Self::certify_with) under the default [`Context`].
    pub fn certify<L: Learner<usize, Model: Classifier>>(
        &self,
        learner: &L,
        sample: &Sample<usize>,
    ) -> Result<Certified<L::Model>> {
        self.certify_with(learner, sample, &Context::default())
    }

    /// Fits `learner` on the rows that are not held out, and certifies that model.
    ///
    /// # Errors
    /// If a setting is outside its domain, there are fewer than two rows or groups, or the fit fails.
    pub fn certify_with<L: Learner<usize, Model: Classifier>>(
        &self,
        learner: &L,
        sample: &Sample<usize>,
        context: &Context,
    ) -> Result<Certified<L::Model>> {
        context.install(|| {
            let division = self.divide(sample, context)?;
            let model = learner.fit_with(&division.train, &context.clone().keep_finished(false))?;
            let tally = Tally::of(&model, &division.held_out)?;
            Ok(Certified { model, certificate: tally.certify(self.delta, division.evidence())? })
        })
    }

    /// Fits every candidate, and keeps the first of those that err least on the held-out rows. Each
    /// gets an equal share of δ. [`Evidence::best_index`] says which it was.
    ///
    /// This takes one fit for each candidate. Certifying a [`Search`](learnable_selection::Search)
    /// takes one for each fold too, but keeps all of δ.
    ///
    /// # Errors
    /// As [`certify_with`](Self::certify_with), or if there is no candidate.
    pub fn certify_best<L: Learner<usize, Model: Classifier>>(
        &self,
        candidates: &[L],
        sample: &Sample<usize>,
        context: &Context,
    ) -> Result<Certified<L::Model>> {
        context.install(|| {
            let division = self.divide(sample, context)?;
            let mut best: Option<(usize, L::Model, Tally)> = None;
            for (place, candidate) in candidates.iter().enumerate() {
                context.report("fits", place, Some(candidates.len()))?;
                let model = candidate.fit_with(&division.train, &context.child(0))?;
                let tally = Tally::of(&model, &division.held_out)?;
                if best.as_ref().is_none_or(|(.., least)| tally.error < least.error) {
                    best = Some((place, model, tally));
                }
            }
            let (winner, model, tally) =
                best.ok_or_else(|| Error::data("there is no candidate"))?;
            let evidence = Evidence {
                candidates: Some(candidates.len()),
                best_index: Some(winner),
                ..division.evidence()
            };
            Ok(Certified { model, certificate: tally.certify(self.delta, evidence)? })
        })
    }

    /// Certifies a `model` that is already fitted, on all of `unseen`. That it has seen none of
    /// those rows is the caller's promise.
    ///
    /// # Errors
    /// If δ is outside its domain, the rows have weights, or the model cannot predict them.
    pub fn certify_model<M: Classifier>(
        &self,
        model: M,
        unseen: &Sample<usize>,
    ) -> Result<Certified<M>> {
        unseen.refuse_weights("a certificate for a fitted model")?;
        let predicted = model.predict(unseen.features())?;
        let certificate =
            self.certify_predictions(unseen.targets(), &predicted, unseen.groups())?;
        Ok(Certified { model, certificate })
    }

    /// Certifies a model from any other program, by its predictions for rows that it never saw.
    ///
    /// ```
    /// let certificate =
    ///     learnable_certify::HoldOut::new().certify_predictions(&[1; 299], &[1; 299], None)?;
    /// assert_eq!(certificate.to_string(), "error at most 0.997%, with 95% confidence");
    /// # Ok::<(), learnable_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// If δ is outside its domain, or the lists are empty or differ in length.
    pub fn certify_predictions(
        &self,
        truth: &[usize],
        predicted: &[usize],
        groups: Option<&[usize]>,
    ) -> Result<Certificate> {
        self.check_domains()?;
        Tally::new(truth, predicted, groups)?.certify(self.delta, Evidence::default())
    }

    fn divide(&self, sample: &Sample<usize>, context: &Context) -> Result<Division<usize>> {
        self.check_domains()?;
        Division::new(sample, self.share, context)
    }
}

/// A model's record on unseen rows.
struct Tally {
    rows: usize,
    mistakes: usize,
    groups: Option<usize>,
    /// The mean over the groups, if there are any.
    error: f64,
}

impl Tally {
    fn of(model: &impl Classifier, unseen: &Sample<usize>) -> Result<Self> {
        Self::new(unseen.targets(), &model.predict(unseen.features())?, unseen.groups())
    }

    fn new(truth: &[usize], predicted: &[usize], groups: Option<&[usize]>) -> Result<Self> {
        let (rows, mistakes) = (truth.len(), metrics::mistakes(truth, predicted)?);
        let Some(groups) = groups else {
            return Ok(Self { rows, mistakes, groups: None, error: mistakes as f64 / rows as f64 });
        };
        if groups.len() != rows {
            return Err(Error::data(format!("there are {} groups for {rows} rows", groups.len())));
        }
        let mut counts = BTreeMap::<usize, (f64, f64)>::new();
        for (row, &group) in groups.iter().enumerate() {
            let (wrong, all) = counts.entry(group).or_default();
            *wrong += f64::from(truth[row] != predicted[row]);
            *all += 1.0;
        }
        let error =
            counts.values().map(|(wrong, all)| wrong / all).sum::<f64>() / counts.len() as f64;
        Ok(Self { rows, mistakes, groups: Some(counts.len()), error })
    }

    fn certify(&self, delta: f64, evidence: Evidence) -> Result<Certificate> {
        let Self { rows, mistakes, groups, error } = *self;
        let method = evidence.candidates.map_or(Method::HoldOut, |_| Method::GridUnion);
        let models = evidence.candidates.unwrap_or(1);
        let bound = match groups {
            Some(groups) => kl_upper(error, ((models as f64).ln() - delta.ln()) / groups as f64),
            None => grid_union(mistakes as u64, rows as u64, models as u64, delta),
        };
        let evidence = Evidence { scored_rows: rows, mistakes: Some(mistakes), groups, ..evidence };
        Certificate::new(method, bound, delta, evidence)
    }
}
