//! Calibrates a model on held-out rows.

mod intervals;
mod label_sets;

pub use intervals::PredictionIntervals;
pub(crate) use label_sets::shortfall;
pub use label_sets::{LabelSets, labels_within};
use learnable_bounds::{conformal_conditional, conformal_rank};
use learnable_core::prelude::*;
use learnable_core::rand::seq::IndexedRandom;
use learnable_core::{Split, Target};
use serde::{Deserialize, Deserializer, Serialize, de};

use crate::division::{self, Division, shuffled_units};
use crate::{Certificate, Certified, Evidence, Method};

/// Widens a model's answers into sets of labels or intervals, just enough that they miss the truth
/// at a mean rate of at most α. The certificate bounds the rate of the one model returned.
///
/// This is split conformal prediction (Vovk, Gammerman and Shafer, 2005; Vovk, 2012).
///
/// Of grouped rows, one drawn from each held-out group calibrates.
///
/// ```
/// use learnable_core::prelude::*;
///
/// let patients = learnable_data::bundled::diabetes().sample();
/// let ridge = learnable_linear::Ridge::new();
/// let conformal = learnable_certify::Conformal::new().alpha(0.1);
/// let certified = conformal.intervals(&ridge, &patients, &Context::new())?;
/// let (low, high) = certified.model().predict(patients.features())?[0];
/// assert!(low < high && certified.certificate().bound() < 0.15);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Settings)]
#[serde(default, deny_unknown_fields)]
pub struct Conformal {
    /// The mean miss rate α. With fewer than 1/α − 1 held-out rows, the answers exclude nothing.
    #[setting(default = 0.1, domain = Fraction)]
    alpha: f64,
    /// The chance δ that the certificate is false.
    #[setting(default = 0.05, domain = Fraction)]
    delta: f64,
    /// The share of the rows or groups to calibrate with. By default the
    /// [`default_share`](crate::default_share).
    share: Option<f64>,
}

impl Conformal {
    /// The rows that are trained on under `context`, and those that calibrate.
    ///
    /// # Errors
    /// If there are fewer than two rows or groups.
    pub fn split<T>(&self, sample: &Sample<T>, context: &Context) -> Result<Split> {
        division::split(sample, self.share, context)
    }

    /// Fits a classifier, and calibrates sets of the labels that score near its best.
    ///
    /// # Errors
    /// If a setting is outside its domain, there are fewer than two rows or groups, or the fit fails.
    pub fn label_sets<L: Learner<usize, Model: Scores>>(
        &self,
        learner: &L,
        sample: &Sample<usize>,
        context: &Context,
    ) -> Result<Certified<LabelSets<L::Model>>> {
        context.install(|| {
            let (model, reach, certificate) =
                self.calibrate(learner, sample, context, |model, rows| {
                    let scores = model.scores(rows.features())?;
                    let pairs = scores.outer_iter().zip(rows.targets());
                    Ok(pairs.map(|(scores, &truth)| shortfall(scores, truth)).collect())
                })?;
            Ok(Certified { model: LabelSets { model, reach }, certificate })
        })
    }

    /// Fits a regressor, and calibrates intervals of one width round its predictions.
    ///
    /// # Errors
    /// As [`label_sets`](Self::label_sets).
    pub fn intervals<L: Learner<f64, Model: Regressor>>(
        &self,
        learner: &L,
        sample: &Sample<f64>,
        context: &Context,
    ) -> Result<Certified<PredictionIntervals<L::Model>>> {
        context.install(|| {
            let (model, reach, certificate) =
                self.calibrate(learner, sample, context, |model, rows| {
                    let predicted = model.predict(rows.features())?;
                    // Rounding must not leave a residual that equals the reach outside its interval.
                    let residual = |(a, b): (&f64, &f64)| {
                        (a - b).abs() + 2.0 * f64::EPSILON * (a.abs() + b.abs())
                    };
                    Ok(predicted.iter().zip(rows.targets()).map(residual).collect())
                })?;
            Ok(Certified { model: PredictionIntervals { model, reach }, certificate })
        })
    }

    /// The model, and the `gaps` between its answers and the truth that its sets must reach across.
    fn calibrate<T: Target, L: Learner<T>>(
        &self,
        learner: &L,
        sample: &Sample<T>,
        context: &Context,
        gaps: impl Fn(&L::Model, &Sample<T>) -> Result<Vec<f64>>,
    ) -> Result<(L::Model, f64, Certificate)> {
        self.check_domains()?;
        let Self { alpha, delta, .. } = *self;
        let division = Division::new(sample, self.share, context)?;
        let model = learner.fit_with(&division.train, &context.clone().keep_finished(false))?;
        let gaps = gaps(&model, &division.held_out)?;
        if gaps.len() != division.held_out.n_rows() || gaps.iter().any(|gap| gap.is_nan()) {
            return Err(Error::numerical("the model must give a number for each row"));
        }

        let mut random = context.named_child("representatives").random();
        let units = shuffled_units(&division.held_out, context);
        let mut gaps: Vec<_> = units
            .iter()
            .filter_map(|rows| rows.choose(&mut random))
            .map(|&row| gaps[row])
            .collect();
        gaps.sort_by(f64::total_cmp);
        let n = gaps.len() as u64;
        let rank = conformal_rank(n, alpha).map_err(Error::other)?;
        let reach = gaps.get(rank as usize - 1).copied().unwrap_or(f64::INFINITY);

        let groups = sample.groups().map(|_| units.len());
        let evidence = Evidence { alpha: Some(alpha), groups, ..division.evidence() };
        let bound = conformal_conditional(n, alpha, delta);
        Ok((model, reach, Certificate::new(Method::Conformal, bound, delta, evidence)?))
    }
}

fn stored_reach<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    match f64::deserialize(deserializer)? {
        reach if reach >= 0.0 => Ok(reach),
        reach => Err(de::Error::custom(Error::damaged(format!("its reach is {reach}")))),
    }
}

macro_rules! accessors {
    ($type:ident, $reach:literal) => {
        impl<M> $type<M> {
            /// The model whose answers are widened.
            pub fn model(&self) -> &M {
                &self.model
            }

            /// That model alone.
            pub fn into_model(self) -> M {
                self.model
            }

            #[doc = $reach]
            pub fn reach(&self) -> f64 {
                self.reach
            }
        }
    };
}
use accessors;
