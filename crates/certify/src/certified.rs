//! A model together with its certificate.

use learnable_core::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Certificate;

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

learnable_selection::forward_to_model!(Certified);
