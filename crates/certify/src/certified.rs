//! A model together with its certificate.

use learnable_core::prelude::*;
use serde::{Deserialize, Serialize};

use crate::forward::{self, Promise};
use crate::{Certificate, Questions};

/// A model and the certificate that was proven for it. It predicts as the model does.
///
/// Only a method makes one, and neither part can be changed. The two are serialised together.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Certified<M> {
    pub(crate) model: M,
    pub(crate) certificate: Certificate,
}

impl<M> Certified<M> {
    /// The model.
    pub fn model(&self) -> &M {
        &self.model
    }

    /// What is proven of it.
    pub fn certificate(&self) -> &Certificate {
        &self.certificate
    }

    /// The model and the certificate, which holds for no other model.
    pub fn into_parts(self) -> (M, Certificate) {
        (self.model, self.certificate)
    }
}

impl<M> Certified<M> {
    /// Tests forward in time, as [`HoldOut`](crate::HoldOut) does by itself, for a method that does not.
    /// `learner` and `sample` are those that were certified. Rows without times change nothing.
    ///
    /// # Errors
    /// If the fit is stopped.
    pub fn tested_forward<L: Learner<usize, Model: Classifier>>(
        self,
        learner: &L,
        sample: &Sample<usize>,
        questions: &Questions,
        context: &Context,
    ) -> Result<Self> {
        let backtest = forward::refitted(learner, sample, context, |model, rows| {
            let predicted = model.predict(rows.features())?.into_iter().zip(rows.targets());
            let misses = predicted.map(|(label, &truth)| Some(label != truth)).collect();
            Ok(vec![Promise {
                rate: "error",
                misses,
                bound: self.certificate.bound(),
                observed: None,
            }])
        })?;
        let certificate =
            self.certificate.grouped(questions).in_time(sample.times(), questions, backtest);
        Ok(Self { certificate, ..self })
    }
}

learnable_selection::forward_to_model!(Certified);
