//! Pick-to-Learn.
//!
//! The model must be a function of the picked rows alone. So a batch's size never depends on how
//! many mistakes are left, every fit has the same seed, and ties go by the rows' shuffled places,
//! which amount to an independent random tag on each row.

use learnable_bounds::preferent_upper;
use learnable_core::prelude::*;
use learnable_core::{Split, best_classes};
use serde::{Deserialize, Serialize};

use crate::division::{self, count_of, evidence, shuffled_rows};
use crate::{Certificate, Certified, Evidence, Method};

/// Fits on some rows, and then adds a batch of the other rows that the model gets wrong and refits,
/// until it gets none wrong. The fewer rows it had to add, the lower the bound.
///
/// The method and its theorem are those of Paccagnan, Campi and Garatti (2023).
///
/// The model learns from the hardest rows, so it is nearly as good as one fitted on all. It takes
/// about ten to twenty fits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Settings)]
#[serde(default, deny_unknown_fields)]
pub struct PickToLearn {
    /// The chance δ that the certificate is false.
    #[setting(default = 0.05, domain = Fraction)]
    delta: f64,
    /// The share of the rows to pick from. The first fit takes the others.
    #[setting(default = 0.5)]
    share: f64,
    /// The most rows to add before a refit. By default it is a thousandth of the rows to pick from
    /// or a quarter of those picked so far, whichever is more.
    #[setting(domain = AtLeast(1))]
    batch_size: Option<usize>,
    /// The most refits. Mistakes that are left then count as picked.
    #[setting(default = 50)]
    max_iter: usize,
}

/// For each row, how badly the model errs on it, if it does.
type Faults = Vec<Option<f64>>;

impl PickToLearn {
    /// The rows of the first fit under `context`, and those that are picked from.
    ///
    /// # Errors
    /// If there are fewer than two rows or groups.
    pub fn split<T>(&self, sample: &Sample<T>, context: &Context) -> Result<Split> {
        division::split(sample, Some(self.share), context)
    }

    /// [`certify_with`](Self::certify_with) under the default [`Context`].
    pub fn certify<L: Learner<usize, Model: Classifier>>(
        &self,
        learner: &L,
        sample: &Sample<usize>,
    ) -> Result<Certified<L::Model>> {
        self.certify_with(learner, sample, &Context::default())
    }

    /// Certifies any classifier, taking its mistakes in random order.
    ///
    /// # Errors
    /// If a setting is outside its domain, the rows are grouped or too few, or a fit fails.
    pub fn certify_with<L: Learner<usize, Model: Classifier>>(
        &self,
        learner: &L,
        sample: &Sample<usize>,
        context: &Context,
    ) -> Result<Certified<L::Model>> {
        context.install(|| {
            self.run(learner, sample, context, |model, rows| {
                let predicted = model.predict(rows.features())?;
                let pairs = predicted.iter().zip(rows.targets());
                Ok(pairs.map(|(predicted, truth)| (predicted != truth).then_some(0.0)).collect())
            })
        })
    }

    /// As [`certify_with`](Self::certify_with), but takes first the mistakes whose true class
    /// scores furthest below the best.
    pub fn certify_worst_first<L: Learner<usize, Model: Scores>>(
        &self,
        learner: &L,
        sample: &Sample<usize>,
        context: &Context,
    ) -> Result<Certified<L::Model>> {
        context.install(|| {
            self.run(learner, sample, context, |model, rows| {
                let scores = model.scores(rows.features())?;
                let fault = |(row, (&best, &truth)): (usize, (&usize, &usize))| {
                    (best != truth).then(|| crate::conformal::shortfall(scores.row(row), truth))
                };
                Ok(best_classes(scores.view())
                    .iter()
                    .zip(rows.targets())
                    .enumerate()
                    .map(fault)
                    .collect())
            })
        })
    }

    fn run<L: Learner<usize>>(
        &self,
        learner: &L,
        sample: &Sample<usize>,
        context: &Context,
        faults: impl Fn(&L::Model, &Sample<usize>) -> Result<Faults>,
    ) -> Result<Certified<L::Model>> {
        self.check_domains()?;
        let delta = self.delta;
        let mut pool = shuffled_rows(sample, "pick-to-learn", context)?;
        let n = count_of("share", self.share, pool.len())?;
        let mut train = pool.split_off(n);

        let mut refits = 0;
        let (model, left) = loop {
            context.report("refits", refits, None)?;
            let model = learner.fit_with(&sample.select(&train)?, &context.child(0))?;
            let faults = if pool.is_empty() {
                Faults::new()
            } else {
                faults(&model, &sample.select(&pool)?)?
            };
            if faults.len() != pool.len() {
                return Err(Error::data("the model must give one prediction for each row"));
            }
            let mut wrong: Vec<_> =
                pool.iter().zip(faults).filter_map(|(&row, fault)| Some((row, fault?))).collect();
            if wrong.is_empty() || refits == self.max_iter {
                break (model, wrong.len());
            }
            wrong.sort_by(|a, b| b.1.total_cmp(&a.1));
            wrong.truncate(self.batch_size.unwrap_or(n.div_ceil(1000).max((n - pool.len()) / 4)));
            let mut batch: Vec<_> = wrong.into_iter().map(|(row, _)| row).collect();
            train.extend(&batch);
            batch.sort_unstable();
            pool.retain(|row| batch.binary_search(row).is_err());
            refits += 1;
        };

        let chosen = n - pool.len() + left;
        let evidence = Evidence { chosen_rows: Some(chosen), ..evidence(sample, train.len(), n) };
        let bound = preferent_upper(chosen as u64, n as u64, delta);
        let certificate = Certificate::new(Method::PickToLearn, bound, delta, evidence)?;
        Ok(Certified { model, certificate })
    }
}
