//! What is proven of a model, and what that changes in its answers.

use learnable_certify::{
    Certificate, Certified, LabelSets, Method, PredictionIntervals, Rule, Spread, labels_within,
};
use learnable_core::ndarray::ArrayView2;
use learnable_core::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Model;
use crate::scope::Scoped;

/// What is proven of a model.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Proof {
    pub(crate) certificate: Certificate,
    /// Of the sets or intervals that a conformal certificate is about.
    pub(crate) reach: Option<f64>,
    #[serde(default)]
    pub(crate) class_reaches: Vec<f64>,
    #[serde(default)]
    pub(crate) spread: Spread,
}

pub(crate) type Proven<M> = (M, Proof);

impl Proof {
    pub(crate) fn of<M>(certified: Certified<M>) -> Proven<M> {
        let ((model, certificate), (class_reaches, spread)) =
            (certified.into_parts(), Default::default());
        (model, Self { certificate, reach: None, class_reaches, spread })
    }

    pub(crate) fn of_sets<M>(certified: Certified<LabelSets<Scoped<M>>>) -> Proven<Scoped<M>> {
        let (sets, proof) = Self::of(certified);
        let class_reaches = sets
            .model()
            .labels
            .iter()
            .filter_map(|&label| sets.class_reaches().get(label).copied())
            .collect();
        let proof = Self { reach: Some(sets.reach()), class_reaches, ..proof };
        (sets.into_model(), proof)
    }

    pub(crate) fn of_intervals<M>(certified: Certified<PredictionIntervals<M>>) -> Proven<M> {
        let (intervals, proof) = Self::of(certified);
        let proof =
            Self { reach: Some(intervals.reach()), spread: intervals.spread().clone(), ..proof };
        (intervals.into_model(), proof)
    }

    /// `classes` are those that the certified sample's labels number.
    pub(crate) fn naming(self, classes: &Classes) -> Self {
        Self { certificate: self.certificate.with_class_names(classes.names()), ..self }
    }

    /// Whether it can be that of a classifier of these `classes`, or else of another model.
    pub(crate) fn suits(&self, classes: Option<&Classes>) -> bool {
        let is_distance = |reach: &f64| *reach >= 0.0;
        let has_rule = classes.and_then(|classes| self.rule(classes)).is_some();
        has_rule == self.certificate.required().is_some()
            && match self.certificate.method() {
                Method::Conformal => {
                    self.reach.as_ref().is_some_and(is_distance)
                        && self.class_reaches.iter().all(is_distance)
                }
                _ => self.reach.is_none() && classes.is_some(),
            }
    }

    fn rule(&self, classes: &Classes) -> Option<Rule> {
        let required = self.certificate.required()?;
        let class = match required.label {
            Some(_) => Some(classes.label(required.class.as_ref()?)?),
            None => None,
        };
        Some(Rule { class, threshold: required.applied() })
    }
}

impl Model {
    /// What is proven of the model, if it was certified.
    pub fn certificate(&self) -> Option<&Certificate> {
        Some(&self.proof()?.certificate)
    }

    /// The threshold that its certificate [requires](Certificate::required), with the model's own labels.
    /// [`predict`](Self::predict) applies it, and the pipeline of [`as_classifier`](Self::as_classifier)
    /// does not.
    pub fn rule(&self) -> Option<Rule> {
        self.proof()?.rule(self.as_classifier()?.1)
    }

    /// Under a conformal certificate, how far its sets or intervals reach: below the best score, or from
    /// the prediction in units of the row's [`spread`](Self::spread).
    pub fn conformal_reach(&self) -> Option<f64> {
        self.proof()?.reach
    }

    /// How the width of its intervals varies, if it gives any.
    pub fn spread(&self) -> Option<&Spread> {
        self.as_regressor().and(self.conformal_reach()).and(self.proof().map(|proof| &proof.spread))
    }

    /// The labels of each row's conformal set, from the rows × classes of the classifier's `scores`.
    pub fn sets(&self, scores: ArrayView2<'_, f64>) -> Option<Vec<Vec<usize>>> {
        Some(labels_within(scores, self.conformal_reach()?, &self.proof()?.class_reaches))
    }

    /// The conformal interval of each row of `features`, for which the regressor gave `predictions`.
    ///
    /// # Errors
    /// If the rows are not as the model takes them.
    pub fn intervals(
        &self,
        features: &Features,
        predictions: &[f64],
    ) -> Result<Option<Vec<(f64, f64)>>> {
        let Some((spread, reach)) = self.spread().zip(self.conformal_reach()) else {
            return Ok(None);
        };
        // The spread finds its columns by name, and the model may have left others out.
        let named = match features.schema() {
            None if spread.columns().next().is_some() => {
                &self.inputs().features(features.cells().to_dense())?
            }
            _ => features,
        };
        spread.intervals(named, predictions, reach).map(Some)
    }
}
