//! What a method proves, and from what.

use learnable_core::{Error, Result, setting};
use serde::{Deserialize, Serialize};

/// How a certificate was proven.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Method {
    /// Mistakes on rows that the model never saw.
    HoldOut,
    /// The same for the best of several models, which share δ.
    GridUnion,
    /// The number of rows that the model had to be shown.
    PickToLearn,
    /// A held-out model's mistakes, plus its disagreement with the model fitted on all rows.
    Transfer,
    /// The rank of a score among held-out rows. It bounds how often a set or interval misses.
    Conformal,
    /// The number of rows that determine an SVM or a perceptron.
    Compression,
    /// PAC-Bayes, from the margins of the training rows.
    Margin,
    /// PAC-Bayes, from the out-of-bag errors of single voters.
    FirstOrder,
    /// PAC-Bayes, from the out-of-bag errors that pairs of voters share.
    Tandem,
    /// PAC-Bayes, from both of those by the Chebyshev-Cantelli inequality.
    Cantelli,
}

impl Method {
    /// The name in files and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::HoldOut => "hold-out",
            Self::GridUnion => "grid-union",
            Self::PickToLearn => "pick-to-learn",
            Self::Transfer => "transfer",
            Self::Conformal => "conformal",
            Self::Compression => "compression",
            Self::Margin => "margin",
            Self::FirstOrder => "first-order",
            Self::Tandem => "tandem",
            Self::Cantelli => "cantelli",
        }
    }
}

/// The counts behind a bound. Those that the method has no use for are `None`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Evidence {
    /// The rows that the model was fitted on, unless that happened elsewhere.
    pub training_rows: Option<usize>,
    /// The labelled rows that the bound was computed from.
    pub scored_rows: usize,
    /// The groups that those rows form. The bound then counts groups, not rows.
    pub groups: Option<usize>,
    /// The scored rows that were predicted wrongly.
    pub mistakes: Option<usize>,
    /// The held-out rows whose features equal those of a training row.
    pub copies: Option<usize>,
    /// The number of models that shared δ.
    pub candidates: Option<usize>,
    /// The winner's place among them.
    pub best_index: Option<usize>,
    /// The scored rows that the model depends on, or that are counted as if it did.
    pub chosen_rows: Option<usize>,
    /// The unlabelled rows on which two models were compared.
    pub unlabelled_rows: Option<usize>,
    /// Those of them on which the models differ.
    pub disagreements: Option<usize>,
    /// The rate at which conformal sets or intervals miss, on average over calibrations.
    pub alpha: Option<f64>,
    /// A bound for a classifier that is drawn afresh for each prediction. It is **not** a bound for
    /// the certified model.
    pub gibbs_bound: Option<f64>,
    /// Whether the rows had weights, which training used and the bound does not.
    #[serde(default)]
    pub weighted: bool,
}

/// With probability at least 1 − δ over the draw of the rows and the seed, a model errs on at most
/// a share [`bound`](Self::bound) of new rows that are drawn as those were.
///
/// `Display` says so in a line, and rounds the bound up.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Parts")]
pub struct Certificate(Parts);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Parts {
    method: Method,
    bound: f64,
    delta: f64,
    evidence: Evidence,
}

impl TryFrom<Parts> for Certificate {
    type Error = Error;

    fn try_from(parts: Parts) -> Result<Self> {
        setting::fraction("delta", parts.delta)?;
        setting::probability("bound", parts.bound)?;
        Ok(Self(parts))
    }
}

impl Certificate {
    /// Cuts a theorem's raw `bound` to 1.
    pub(crate) fn new(
        method: Method,
        bound: learnable_bounds::Result<f64>,
        delta: f64,
        evidence: Evidence,
    ) -> Result<Self> {
        Parts { method, bound: bound.map_err(Error::other)?.min(1.0), delta, evidence }.try_into()
    }

    /// How it was proven.
    pub fn method(&self) -> Method {
        self.0.method
    }

    /// The most error of the model as it predicts, from 0 to 1. For [`Method::Conformal`] an error
    /// is a set or an interval that misses the truth.
    pub fn bound(&self) -> f64 {
        self.0.bound
    }

    /// The chance that the bound is false.
    pub fn delta(&self) -> f64 {
        self.0.delta
    }

    /// Whether the bound is 1, and so says nothing.
    pub fn is_vacuous(&self) -> bool {
        self.0.bound >= 1.0
    }

    /// The counts behind the bound.
    pub fn evidence(&self) -> &Evidence {
        &self.0.evidence
    }
}
