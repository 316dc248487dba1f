//! Bounds from how few training rows determine a model.

mod perceptron;
#[cfg(feature = "kernel")]
mod svm;

use learnable_bounds::{compression_stable_adaptive, preferent_upper};
use learnable_core::prelude::*;
use serde::{Deserialize, Serialize};

use crate::division::{evidence, shuffled_rows};
use crate::{Certificate, Certified, Evidence, Method};

/// Fits an SVM or a perceptron on all rows, and certifies it by how few of them it depends on. No
/// row is held out, but the bound is many times the true error.
///
/// The theorems are those of Campi and Garatti (2023), and of Hanneke and Kontorovich (2021).
///
/// - An **SVM** is fitted without a bias and to a tolerance of 1e-8. It depends on every row whose
///   margin is at most 1 + √(2 × duality gap), which allows for the solver's inexactness.
/// - A **perceptron** takes the rows in one random order, and must end without a mistake. It
///   depends on the rows that it was updated on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Settings)]
#[serde(default, deny_unknown_fields)]
pub struct Compression {
    /// The chance δ that the certificate is false.
    #[setting(default = 0.05, domain = Fraction)]
    delta: f64,
}

/// The learners that [`Compression`] takes: `Svm`, `KernelPerceptron` and `Perceptron`.
pub trait Compressible: Compress {}

impl<L: Compress> Compressible for L {}

/// Being out of reach, it also seals [`Compressible`].
pub trait Compress: Learner<usize, Model: Send> {
    /// Whether the choice of rows ignores their order, which allows the tighter theorem.
    #[doc(hidden)]
    const IS_ORDER_FREE: bool;

    /// The model, and the rows that it depends on, perhaps with repeats.
    #[doc(hidden)]
    fn compress(
        &self,
        sample: &Sample<usize>,
        context: &Context,
    ) -> Result<(Self::Model, Vec<usize>)>;
}

impl Compression {
    /// [`certify_with`](Self::certify_with) under the default [`Context`].
    pub fn certify<L: Compressible>(
        &self,
        learner: &L,
        sample: &Sample<usize>,
    ) -> Result<Certified<L::Model>> {
        self.certify_with(learner, sample, &Context::default())
    }

    /// Fits `learner` on all of `sample`, and certifies that model.
    ///
    /// # Errors
    /// If the rows have groups or weights, a setting would let other rows shape the model, or the
    /// fit does not converge.
    pub fn certify_with<L: Compressible>(
        &self,
        learner: &L,
        sample: &Sample<usize>,
        context: &Context,
    ) -> Result<Certified<L::Model>> {
        self.check_domains()?;
        context.install(|| {
            let delta = self.delta;
            sample.refuse_weights("a compression certificate")?;
            let sample = sample.select(&shuffled_rows(sample, "compression", context)?)?;
            let (model, rows) = learner.compress(&sample, context)?;
            let chosen = count_with_every_class(rows, &sample);

            let (k, n) = (chosen as u64, sample.n_rows() as u64);
            let bound = match L::IS_ORDER_FREE {
                true => preferent_upper(k, n, delta),
                false if 2 * k < n => compression_stable_adaptive(k, n, delta),
                false => Ok(1.0),
            };
            let rows = sample.n_rows();
            let evidence = Evidence { chosen_rows: Some(chosen), ..evidence(&sample, rows, rows) };
            let certificate = Certificate::new(Method::Compression, bound, delta, evidence)?;
            Ok(Certified { model, certificate })
        })
    }
}

/// A model also depends on which classes have rows, so a class without a chosen row costs one.
fn count_with_every_class(mut rows: Vec<usize>, sample: &Sample<usize>) -> usize {
    rows.sort_unstable();
    rows.dedup();
    let mut unshown = sample.class_totals();
    rows.iter().for_each(|&row| unshown[sample.targets()[row]] = 0.0);
    rows.len() + unshown.iter().filter(|&&total| total > 0.0).count()
}
