//! The fitted generalised linear model.

use learnable_core::prelude::*;
use learnable_core::program::{Binary, Builder, Outcome, Table, Unary};
use learnable_core::{Attribute, Learned, Summary};
use ndarray::ArrayView1;
use serde::{Deserialize, Serialize};

use super::require_offsets;
use crate::plane::Plane;
use crate::solver::Convergence;

/// A fitted [`Glm`](crate::Glm). It predicts the mean for an offset of 0, which is the rate for one
/// unit of exposure.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Parts")]
pub struct GlmModel(Parts);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Parts {
    pub(super) plane: Plane,
    /// Of each weight, and then of the intercept.
    pub(super) errors: Vec<Option<f64>>,
    pub(super) alpha: f64,
    pub(super) deviance: f64,
    pub(super) dispersion: Option<f64>,
    pub(super) progress: Convergence,
}

impl TryFrom<Parts> for GlmModel {
    type Error = Error;

    fn try_from(parts: Parts) -> Result<Self> {
        if parts.errors.len() != parts.plane.weights().len() + 1 {
            return Err(Error::damaged("its weights and standard errors do not match"));
        }
        Ok(Self(parts))
    }
}

impl GlmModel {
    /// One weight for each feature. One more unit of it multiplies the mean by e to that power.
    pub fn weights(&self) -> ArrayView1<'_, f64> {
        self.0.plane.weights()
    }

    /// The logarithm of the mean at the origin.
    pub fn intercept(&self) -> f64 {
        self.0.plane.intercept()
    }

    /// Each weight's standard error, from the expected information. A feature that was left out has
    /// none, and nor has any if the [`dispersion`](Self::dispersion) is needed and unknown.
    ///
    /// They assume independent rows, and count a row of weight 2 as two. They grow with the root of
    /// the dispersion, which the family `poisson` takes to be at least 1.
    /// Under a penalty they measure how the weights vary between samples, and not their bias.
    pub fn standard_errors(&self) -> &[Option<f64>] {
        &self.0.errors[..self.weights().len()]
    }

    /// The same for the intercept, if there is one.
    pub fn intercept_standard_error(&self) -> Option<f64> {
        self.0.errors[self.weights().len()]
    }

    /// The deviance of the training rows, summed under their weights.
    pub fn deviance(&self) -> f64 {
        self.0.deviance
    }

    /// Pearson's estimate of φ in the variance φμᵖ, if the rows outweigh the parameters.
    pub fn dispersion(&self) -> Option<f64> {
        self.0.dispersion
    }

    /// The α that was used.
    pub fn alpha(&self) -> f64 {
        self.0.alpha
    }

    /// Whether the solver met `tol`.
    pub fn converged(&self) -> bool {
        self.0.progress.converged
    }

    /// The steps that it took.
    pub fn iterations(&self) -> usize {
        self.0.progress.iterations
    }

    /// The mean of each row, with its offset.
    ///
    /// # Errors
    /// As a prediction, and unless each row has one finite offset.
    pub fn predict_with_offsets(&self, features: &Features, offsets: &[f64]) -> Result<Vec<f64>> {
        require_offsets(offsets, features.n_rows())?;
        let scores = self.0.plane.predict(features)?;
        Ok(scores.into_iter().zip(offsets).map(|(score, offset)| mean(score + offset)).collect())
    }
}

fn mean(score: f64) -> f64 {
    score.exp().min(f64::MAX)
}

impl Regressor for GlmModel {
    fn predict(&self, features: &Features) -> Result<Vec<f64>> {
        Ok(self.0.plane.predict(features)?.into_iter().map(mean).collect())
    }
}

impl Fitted for GlmModel {
    fn summary(&self) -> Summary {
        Summary::iterative(self.converged(), self.iterations())
            .real("alpha", self.alpha())
            .real("deviance", self.deviance())
            .real("dispersion", self.dispersion())
    }

    /// The coefficients of the mean's logarithm.
    fn learned(&self) -> Option<Learned> {
        Some(self.0.plane.coefficients())
    }

    fn attributes(&self) -> Vec<(&'static str, Attribute)> {
        let errors = self.standard_errors().iter().map(|error| error.unwrap_or(f64::NAN));
        vec![("standard_errors", Vec::from_iter(errors).into())]
    }

    fn lower(&self, builder: &mut Builder, rows: &Table) -> Result<Outcome> {
        let score = self.0.plane.map().lower(builder, rows)?;
        let mean = builder.map(Unary::Exp, score);
        Ok(Outcome::Number(builder.with(Binary::Min, mean, [f64::MAX])))
    }
}
