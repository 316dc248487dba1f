//! What an estimator takes, so that a front end can prepare rows without knowing it by name.

use crate::setting::Settings;

/// Settings that say which rows they take. The defaults suit a method for dense, scaled numbers.
pub trait Estimator: Settings {
    /// What it takes under its present settings.
    fn tags(&self) -> Tags {
        Tags::new()
    }

    /// The same estimator for rows that come from a table, even if encoding has taken their schema.
    /// Settings that are still at their defaults then do not depend on the table's units.
    #[must_use]
    fn for_tables(self) -> Self
    where
        Self: Sized,
    {
        self
    }
}

/// Which rows an [`Estimator`] takes. Whether it takes weights is for
/// [`Learner::uses_weights`](crate::Learner::uses_weights) to say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tags {
    /// It reads categorical columns as they are.
    pub categories: bool,
    /// It reads missing cells as they are.
    pub gaps: bool,
    /// It makes no dense copy of sparse rows, and nothing as large as the square of their width.
    pub sparse: bool,
    /// It learns well and quickly from far more sparse features than rows, such as a text's words.
    pub wide: bool,
    /// A row holds its kernel values or distances to the training rows, and no features.
    pub pairwise: bool,
    /// How columns in different units are best made alike, if the result depends on them.
    pub rescaling: Option<Rescaling>,
    /// As a classifier it estimates each class's probability, so log loss can compare its settings.
    /// The shares of a boosted vote are no such estimate.
    pub probabilities: bool,
}

/// A way to free columns from their units.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rescaling {
    /// To mean 0 and variance 1.
    Standard,
    /// To the range from 0 to 1.
    Range,
}

impl Default for Tags {
    fn default() -> Self {
        Self::new()
    }
}

impl Tags {
    /// Dense numbers without gaps, which are best standardised.
    pub fn new() -> Self {
        Self {
            categories: false,
            gaps: false,
            sparse: false,
            wide: false,
            pairwise: false,
            rescaling: Some(Rescaling::Standard),
            probabilities: false,
        }
    }

    /// Any table as it is, as trees take it.
    pub fn tables() -> Self {
        Self { categories: true, gaps: true, ..Self::new().unscaled() }
    }

    /// Also [`sparse`](Self#structfield.sparse) rows, even [`wide`](Self#structfield.wide) ones.
    #[must_use]
    pub fn sparse(self) -> Self {
        Self { sparse: true, wide: true, ..self }
    }

    /// Not [`wide`](Self#structfield.wide) rows.
    #[must_use]
    pub fn narrow(self) -> Self {
        Self { wide: false, ..self }
    }

    /// With [`probabilities`](Self#structfield.probabilities).
    #[must_use]
    pub fn probabilities(self) -> Self {
        Self { probabilities: true, ..self }
    }

    /// With another `rescaling`.
    #[must_use]
    pub fn rescaled(self, rescaling: Rescaling) -> Self {
        Self { rescaling: Some(rescaling), ..self }
    }

    /// For a result that does not depend on units, or settings that speak of the values as they are.
    #[must_use]
    pub fn unscaled(self) -> Self {
        Self { rescaling: None, ..self }
    }

    /// Makes it [`pairwise`](Self#structfield.pairwise), and so unscaled, if `is_pairwise`.
    #[must_use]
    pub fn pairwise_if(self, is_pairwise: bool) -> Self {
        if is_pairwise { Self { pairwise: true, ..self.unscaled() } } else { self }
    }
}
