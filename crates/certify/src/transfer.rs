//! Passes a hold-out bound on to the model that is fitted on all rows.

use learnable_bounds::disagreement_transfer;
use learnable_core::prelude::*;
use learnable_core::{ColumnNames, Split, metrics, setting};
use serde::{Deserialize, Serialize};

use crate::division::{self, Division, require_independent};
use crate::{Certificate, Certified, Evidence, Method};

/// Certifies the model that is fitted on all labelled rows, given further rows without labels.
///
/// That model errs no more than a held-out model does, plus how often the two differ. Each term
/// gets an exact binomial bound and half of δ. It takes two fits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Settings)]
#[serde(default, deny_unknown_fields)]
pub struct Transfer {
    /// The chance δ that the certificate is false.
    #[setting(default = 0.05, domain = Fraction)]
    delta: f64,
    /// The share of the rows to hold out from the first fit. By default the
    /// [`default_share`](crate::default_share).
    share: Option<f64>,
}

impl Transfer {
    /// The rows of the first fit under `context`, and those that are held out from it.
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
        unlabelled: &Features,
    ) -> Result<Certified<L::Model>> {
        self.certify_with(learner, sample, unlabelled, &Context::default())
    }

    /// Fits `learner` on all of `sample`, and certifies that model. The `unlabelled` rows must be
    /// drawn as the sample was, and be no part of it.
    ///
    /// # Errors
    /// If a setting is outside its domain, the rows are grouped or too few, or a fit fails.
    pub fn certify_with<L: Learner<usize, Model: Classifier>>(
        &self,
        learner: &L,
        sample: &Sample<usize>,
        unlabelled: &Features,
        context: &Context,
    ) -> Result<Certified<L::Model>> {
        self.check_domains()?;
        context.install(|| {
            let delta = self.delta;
            require_independent(sample, "transfer")?;
            let unlabelled =
                &*ColumnNames::of(sample.features()).arrange(unlabelled, sample.n_features())?;
            let fresh = setting::at_least("unlabelled rows", unlabelled.n_rows(), 1)?;
            let division = Division::new(sample, self.share, context)?;
            let held_out = &division.held_out;

            let first = division.fit(learner, context)?;
            let mistakes =
                metrics::mistakes(held_out.targets(), &first.predict(held_out.features())?)?;
            let answers = first.predict(unlabelled)?;
            drop(first);
            let model = learner.fit_with(sample, &context.clone().keep_finished(false))?;
            let differences = metrics::mistakes(&answers, &model.predict(unlabelled)?)?;

            let [k, n, j, u] = [mistakes, held_out.n_rows(), differences, fresh].map(|n| n as u64);
            let evidence = Evidence {
                training_rows: Some(sample.n_rows()),
                mistakes: Some(mistakes),
                unlabelled_rows: Some(fresh),
                disagreements: Some(differences),
                ..division.evidence()
            };
            let bound = disagreement_transfer(k, n, j, u, delta);
            Ok(Certified {
                model,
                certificate: Certificate::new(Method::Transfer, bound, delta, evidence)?,
            })
        })
    }
}
