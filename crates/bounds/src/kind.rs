//! In which sense a statement is true, and what it can certify.

use std::fmt;

/// In which sense a statement is true.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// A definition or an equality.
    Identity,
    /// True of every sample.
    Deterministic,
    /// True of the mean over samples. It promises nothing about any one model.
    Expectation,
    /// True of all samples but a share δ. Only this kind can certify a model.
    Probability,
    /// A limit that no learner beats.
    Lower,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Identity => "identity",
            Self::Deterministic => "deterministic",
            Self::Expectation => "in expectation",
            Self::Probability => "with probability 1 − δ",
            Self::Lower => "lower bound",
        })
    }
}

/// What a bound certifies, from inputs that can all be observed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Certifies {
    /// The error of the model itself.
    Model,
    /// How far the model's true loss exceeds its training loss.
    Gap,
    /// The error of a classifier that is drawn afresh for each prediction, not of any one model.
    Gibbs,
    /// How often a predicted set of labels misses the true one.
    LabelSet,
    /// The recall or the precision of one class.
    Class,
    /// How well the model ranks one class above the other.
    Ranking,
}

impl fmt::Display for Certifies {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Model => "the model's error",
            Self::Gap => "true loss minus training loss",
            Self::Gibbs => "a randomised (Gibbs) classifier's error",
            Self::LabelSet => "a label set's miss rate",
            Self::Class => "a class's recall or precision",
            Self::Ranking => "the model's AUC",
        })
    }
}
