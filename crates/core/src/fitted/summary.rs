//! How a fit ended.

use serde::Serialize;

/// How a fit ended, and the figures that describe its model.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// False if the fit stopped at its cap.
    pub converged: bool,
    /// Named figures, such as `support_vectors` and `iterations`.
    pub details: Vec<(&'static str, Figure)>,
    /// What the user should know before trusting the model, with the way out.
    pub warning: Option<String>,
    /// How many training rows the model holds, as k-NN does. Whoever has the model can read them.
    pub kept_rows: usize,
    advice: &'static str,
}

/// A number in a [`Summary`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Figure {
    /// A count.
    Count(usize),
    /// A finite number.
    Real(f64),
}

impl Summary {
    /// Of a fit in closed form.
    pub fn direct() -> Self {
        Self { converged: true, details: Vec::new(), warning: None, kept_rows: 0, advice: "" }
    }

    /// Of a fit by an eigensolver, whose cap is no setting.
    pub fn of_eigensolver(converged: bool) -> Self {
        let advice = "the eigensolver stopped before it converged, so the axes are only approximate; \
                      some eigenvalues lie too close together, so try another `n_components`";
        Self { converged, advice, ..Self::direct() }
    }

    /// Of a fit whose cap is the setting `max_iter`.
    pub fn iterative(converged: bool, iterations: usize) -> Self {
        let advice = "the fit stopped before it converged; see the setting `max_iter`";
        Self { converged, advice, ..Self::direct() }.count("iterations", iterations)
    }

    /// What to tell the user if the fit did not converge.
    pub fn shortfall(&self) -> Option<&'static str> {
        (!self.converged).then_some(self.advice)
    }

    /// With another [`shortfall`](Self::shortfall).
    #[must_use]
    pub fn advising(self, advice: &'static str) -> Self {
        Self { advice, ..self }
    }

    /// With this `warning`, if there is one.
    #[must_use]
    pub fn warning_of(self, warning: Option<String>) -> Self {
        Self { warning, ..self }
    }

    /// Of a model that holds so many training rows.
    #[must_use]
    pub fn keeping(self, kept_rows: usize) -> Self {
        Self { kept_rows, ..self }
    }

    /// With one more count.
    #[must_use]
    pub fn count(mut self, name: &'static str, count: usize) -> Self {
        self.details.push((name, Figure::Count(count)));
        self
    }

    /// With one more number, unless it is absent or not finite, like the margin of a constant.
    #[must_use]
    pub fn real(mut self, name: &'static str, value: impl Into<Option<f64>>) -> Self {
        let finite = value.into().filter(|value| value.is_finite());
        self.details.extend(finite.map(|value| (name, Figure::Real(value))));
        self
    }
}
