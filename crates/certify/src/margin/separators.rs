//! Each kind of model as a direction w in a feature space that was fixed beforehand.

use learnable_core::prelude::*;

use crate::plain;

/// Being out of reach, it also seals [`Separator`](super::Separator). A cosine that involves a
/// vector of length 0 may come out as anything that is not finite.
pub trait Direction: Learner<usize, Model: Send> + Sized {
    /// The settings in the form that the theorem covers.
    #[doc(hidden)]
    fn plain(&self) -> Result<Self>;

    /// The cosine between w and each row.
    #[doc(hidden)]
    fn cosines(model: &Self::Model, features: &Features) -> Result<Vec<f64>>;

    /// The cosine between two models.
    #[doc(hidden)]
    fn cosine_between(model: &Self::Model, other: &Self::Model) -> Result<f64>;
}

#[cfg(feature = "kernel")]
impl Direction for learnable_kernel::Svm {
    fn plain(&self) -> Result<Self> {
        plain::svm(self)
    }

    fn cosines(model: &Self::Model, features: &Features) -> Result<Vec<f64>> {
        // A model that saw one class has no machine.
        let [machine] = model.machines() else { return Ok(vec![0.0; features.n_rows()]) };
        Ok(model.decision_values(features)?.iter().map(|value| value * machine.margin()).collect())
    }

    fn cosine_between(model: &Self::Model, other: &Self::Model) -> Result<f64> {
        let ([machine], Some(vectors)) = (model.machines(), model.support_vectors()) else {
            return Ok(0.0);
        };
        let terms = Self::cosines(other, vectors)?.into_iter().zip(machine.dual_coefficients());
        Ok(terms.map(|(cosine, beta)| cosine * beta).sum::<f64>() * machine.margin())
    }
}

/// The intercept is the weight of a constant feature 1, which counts in both norms.
#[cfg(feature = "linear")]
macro_rules! hyperplane {
    ($learner:ty, $check:expr) => {
        impl Direction for $learner {
            fn plain(&self) -> Result<Self> {
                $check(self).map(|()| self.clone())
            }

            fn cosines(model: &Self::Model, features: &Features) -> Result<Vec<f64>> {
                let w = unit(model.weights().iter().chain(&model.intercepts()));
                let cosine = |row: learnable_core::Row<'_>| {
                    (row.dot(&w) + w[w.len() - 1]) / (row.squared_norm() + 1.0).sqrt()
                };
                Ok(features.rows()?.iter().map(cosine).collect())
            }

            fn cosine_between(model: &Self::Model, other: &Self::Model) -> Result<f64> {
                let [w, v] =
                    [model, other].map(|it| unit(it.weights().iter().chain(&it.intercepts())));
                Ok(w.iter().zip(v).map(|(a, b)| a * b).sum())
            }
        }
    };
}

#[cfg(feature = "linear")]
hyperplane!(learnable_linear::Perceptron, plain::require_last_rule);
#[cfg(feature = "linear")]
hyperplane!(learnable_linear::LinearSvm, |_| Ok(()));

#[cfg(feature = "linear")]
fn unit<'a>(values: impl Iterator<Item = &'a f64>) -> Vec<f64> {
    let values = Vec::from_iter(values.copied());
    let norm = values.iter().fold(0.0, |norm: f64, &value| norm.hypot(value));
    values.iter().map(|value| value / norm).collect()
}
