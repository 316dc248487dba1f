//! A row's score, divided among the columns.

use ndarray::Array2;
use serde::Serialize;

use crate::{Features, Result};

/// A model that can work out the exact Shapley values of its own score.
pub trait Shapley: Send + Sync {
    /// What the score is.
    fn score_kind(&self) -> ScoreKind;

    /// Divides each row's score for `class`, which a regressor ignores, among `n_columns` columns.
    ///
    /// `sources` has the column of each feature of training. Features from one column, such as the
    /// parts of a date, are known or unknown together. With `0..n_features`, each is its own column.
    ///
    /// # Errors
    /// If a feature has no column, training had no row of `class`, or the rows cannot be predicted.
    fn shares(
        &self,
        features: &Features,
        class: usize,
        sources: &[usize],
        n_columns: usize,
    ) -> Result<Shares>;
}

/// Scores in parts: the base and a row's shares add up to the row's score.
#[derive(Clone, Debug, PartialEq)]
pub struct Shares {
    /// The score of a row of which nothing is known.
    pub base: f64,
    /// Rows × columns.
    pub columns: Array2<f64>,
}

/// What the [`Shares`] of a row add up to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ScoreKind {
    /// The predicted number.
    Number,
    /// The probability of a class.
    Probability,
    /// ln(p / (1 − p)), for the probability p of one of two classes.
    LogOdds,
    /// The score of one of three or more classes, whose softmax is their probabilities.
    Logit,
    /// The decision value for a class, from a model without probabilities.
    Margin,
    /// 1 if the class is predicted and 0 if not, from a model that says no more.
    Decision,
}
