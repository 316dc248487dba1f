//! PAC-Bayes bounds for a separator.

mod separators;

use learnable_bounds::{gaussian_gibbs_loss, pac_bayes_split_prior};
use learnable_core::prelude::*;
use learnable_core::setting;
use serde::{Deserialize, Serialize};

use crate::division::{count_of, evidence, shuffled_rows};
use crate::{Certificate, Certified, Evidence, Method};
use separators::Direction;

/// The distances from the origin that a learned prior may have. Each costs a share of δ.
const PRIOR_DISTANCES: [f64; 8] = [2.0, 4.0, 8.0, 16.0, 32.0, 64.0, 128.0, 256.0];

/// Fits a separator of two classes on all rows, and certifies it by their margins.
///
/// PAC-Bayes bounds the error of a separator that is drawn from a Gaussian round the model's
/// direction (Langford, 2005; Ambroladze, Parrado-Hernández and Shawe-Taylor, 2006). The model
/// itself errs at most twice as often, and that is the certificate's bound. The undoubled figure
/// is only [`Evidence::gibbs_bound`]. A kernel SVM is fitted without a bias.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Settings)]
#[serde(default, deny_unknown_fields)]
pub struct Margin {
    /// The chance δ that the certificate is false.
    #[setting(default = 0.05, domain = Fraction)]
    delta: f64,
    /// The share of the rows on which a second fit learns the prior. They are not scored. With 0
    /// the prior lies at the origin.
    #[setting(default = 0.5)]
    prior_share: f64,
}

/// The learners that [`Margin`] takes: `Svm`, `LinearSvm` and `Perceptron`.
pub trait Separator: Direction {}

impl<L: Direction> Separator for L {}

impl Margin {
    /// [`certify_with`](Self::certify_with) under the default [`Context`].
    pub fn certify<L: Separator>(
        &self,
        learner: &L,
        sample: &Sample<usize>,
    ) -> Result<Certified<L::Model>> {
        self.certify_with(learner, sample, &Context::default())
    }

    /// Fits `learner` on all of `sample`, and certifies that model.
    ///
    /// # Errors
    /// If there are not two classes, the rows are grouped or fewer than 8 are left to score, or a
    /// setting lets the rows shape the feature space.
    pub fn certify_with<L: Separator>(
        &self,
        learner: &L,
        sample: &Sample<usize>,
        context: &Context,
    ) -> Result<Certified<L::Model>> {
        self.check_domains()?;
        context.install(|| {
            let delta = self.delta;
            let found = sample.class_totals().iter().filter(|&&total| total > 0.0).count();
            if (found, sample.n_classes()) != (2, 2) {
                let found = if found == 2 { sample.n_classes() } else { found };
                return Err(Error::unsupported(format!(
                    "a margin certificate needs 2 classes, not {found}"
                )));
            }
            let learner = learner.plain()?;
            let rows = shuffled_rows(sample, "a margin certificate", context)?;
            let (aside, scored) = rows.split_at(match self.prior_share {
                0.0 => 0,
                share => count_of("prior_share", share, rows.len())?,
            });
            setting::at_least("rows to score", scored.len(), 8)?;

            let model = learner.fit_with(sample, &context.child(0))?;
            let (distances, cosine) = match aside {
                [] => (&[0.0][..], 0.0),
                _ => {
                    let prior = learner.fit_with(&sample.select(aside)?, &context.child(1))?;
                    (&PRIOR_DISTANCES[..], cosine_of(L::cosine_between(&model, &prior)?))
                }
            };
            let scored = sample.select(scored)?;
            let signed = |(&value, &label): (&f64, &usize)| {
                cosine_of(if label == 1 { value } else { -value })
            };
            let margins: Vec<_> = L::cosines(&model, scored.features())?
                .iter()
                .zip(scored.targets())
                .map(signed)
                .collect();

            let gibbs = least_gibbs_bound(&margins, distances, cosine, delta);
            let gibbs_bound = gibbs.as_ref().ok().copied();
            let evidence =
                Evidence { gibbs_bound, ..evidence(sample, sample.n_rows(), margins.len()) };
            let bound = gibbs.map(|gibbs| 2.0 * gibbs);
            Ok(Certified {
                model,
                certificate: Certificate::new(Method::Margin, bound, delta, evidence)?,
            })
        })
    }
}

/// A vector of length 0 has no direction, and rounding may take others past ±1.
fn cosine_of(ratio: f64) -> f64 {
    if ratio.is_finite() { ratio.clamp(-1.0, 1.0) } else { 0.0 }
}

/// The posterior's distance μ is free, and is tried from 1 to 10,000 in steps of a tenth.
fn least_gibbs_bound(
    margins: &[f64],
    distances: &[f64],
    cosine: f64,
    delta: f64,
) -> learnable_bounds::Result<f64> {
    let (presets, n, mut least) = (distances.len() as u64, margins.len() as u64, 1f64);
    for mu in (0..97).map(|step| 1.1f64.powi(step)) {
        let loss = gaussian_gibbs_loss(mu, margins)?;
        for &eta in distances {
            least = least.min(pac_bayes_split_prior(loss, mu, eta, cosine, presets, n, delta)?);
        }
    }
    Ok(least)
}
