//! What each fitted model shows of itself.

use learnable_core::prelude::*;
use learnable_graphical::NaiveBayesModel;
use learnable_kernel::{KernelPerceptronModel, Machine, SvmModel, SvrModel};
use learnable_linear::{
    HalfspaceModel, IntervalsModel, LdaModel, LeastSquaresModel, LinearSvmModel, LogisticModel,
    PerceptronModel, RectangleModel, RidgeModel, RlmClassifier, RlmRegressor,
};
use learnable_neighbors::{KnnClassifier, KnnRegressor};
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
    pub(crate) advice: &'static str,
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
    pub(crate) fn direct() -> Self {
        Self::ended(true)
    }

    /// What to tell the user if the fit did not converge.
    pub fn shortfall(&self) -> Option<&'static str> {
        (!self.converged).then_some(self.advice)
    }

    /// For a fit by an eigensolver, whose cap is no setting.
    pub(crate) fn ended(converged: bool) -> Self {
        let advice = "the eigensolver stopped before it converged, so the axes are only approximate; \
                      some eigenvalues lie too close together, so try another `n_components`";
        Self { converged, details: Vec::new(), warning: None, kept_rows: 0, advice }
    }

    pub(crate) fn iterative(converged: bool, iterations: usize) -> Self {
        let advice = "the fit stopped before it converged; see the setting `max_iter`";
        Self { advice, ..Self::ended(converged) }.count("iterations", iterations)
    }

    pub(crate) fn advising(self, advice: &'static str) -> Self {
        Self { advice, ..self }
    }

    pub(crate) fn keeping(self, kept_rows: usize) -> Self {
        Self { kept_rows, ..self }
    }

    /// Under a precomputed kernel there are no `vectors`.
    pub(crate) fn keeping_vectors(self, vectors: Option<&Features>) -> Self {
        self.keeping(vectors.map_or(0, Features::n_rows))
    }

    pub(crate) fn count(mut self, name: &'static str, count: usize) -> Self {
        self.details.push((name, Figure::Count(count)));
        self
    }

    /// A figure that is not finite does not apply, like the margin of a constant function.
    pub(crate) fn real(mut self, name: &'static str, value: f64) -> Self {
        self.details.extend(value.is_finite().then_some((name, Figure::Real(value))));
        self
    }

    fn dual(self, support: &[usize], machines: &[Machine]) -> Self {
        let sum = |figure: fn(&Machine) -> f64| machines.iter().map(figure).sum();
        let summary = self
            .count("support_vectors", support.len())
            .real("dual_objective", sum(Machine::dual_objective))
            .real("duality_gap", sum(Machine::duality_gap));
        match machines {
            [only] => summary.real("margin", only.margin()),
            _ => summary.count("machines", machines.len()),
        }
    }
}

/// The defaults suit a model that is found in closed form and has no probabilities.
pub(crate) trait Fitted {
    fn summary(&self) -> Summary {
        Summary::direct()
    }

    fn as_probabilities(&self) -> Option<&dyn Probabilities> {
        None
    }

    fn as_scores(&self) -> Option<&dyn Scores> {
        None
    }

    fn scores_of(&self, classifier: &dyn Classifier, features: &Features) -> Result<Array2<f64>> {
        match (self.as_scores(), self.as_probabilities()) {
            (Some(model), _) => model.scores(features),
            (None, Some(model)) => model.probabilities(features),
            (None, None) => {
                let labels = classifier.predict(features)?;
                let shape = (labels.len(), classifier.n_classes());
                Ok(Array2::from_shape_fn(shape, |(row, class)| f64::from(labels[row] == class)))
            }
        }
    }
}

impl Fitted for SvmModel {
    fn summary(&self) -> Summary {
        Summary::iterative(self.converged(), self.iterations())
            .dual(self.support(), self.machines())
            .keeping_vectors(self.support_vectors())
    }

    fn as_probabilities(&self) -> Option<&dyn Probabilities> {
        Some(self)
    }

    fn as_scores(&self) -> Option<&dyn Scores> {
        Some(self)
    }
}

impl Fitted for SvrModel {
    fn summary(&self) -> Summary {
        Summary::iterative(self.converged(), self.iterations())
            .dual(self.support(), std::slice::from_ref(self.machine()))
            .keeping_vectors(self.support_vectors())
    }
}

impl Fitted for KernelPerceptronModel {
    fn summary(&self) -> Summary {
        Summary::iterative(self.converged(), self.iterations())
            .count("mistakes", self.mistakes())
            .count("support_vectors", self.support().len())
            .keeping_vectors(self.support_vectors())
    }

    fn as_scores(&self) -> Option<&dyn Scores> {
        Some(self)
    }
}

impl Fitted for LinearSvmModel {
    fn summary(&self) -> Summary {
        Summary::iterative(self.converged(), self.iterations())
    }

    fn as_scores(&self) -> Option<&dyn Scores> {
        Some(self)
    }
}

impl Fitted for LogisticModel {
    fn summary(&self) -> Summary {
        Summary::iterative(self.converged(), self.iterations())
    }

    fn as_probabilities(&self) -> Option<&dyn Probabilities> {
        Some(self)
    }
}

impl Fitted for PerceptronModel {
    fn summary(&self) -> Summary {
        Summary::iterative(self.converged(), self.iterations())
            .count("mistakes", self.mistakes())
            .keeping(self.kept_rows())
    }

    fn as_scores(&self) -> Option<&dyn Scores> {
        Some(self)
    }
}

impl Fitted for LdaModel {
    fn as_probabilities(&self) -> Option<&dyn Probabilities> {
        Some(self)
    }
}

impl Fitted for NaiveBayesModel {
    fn as_probabilities(&self) -> Option<&dyn Probabilities> {
        Some(self)
    }
}

impl Fitted for KnnClassifier {
    fn summary(&self) -> Summary {
        Summary::direct().keeping(self.targets().len())
    }

    fn as_probabilities(&self) -> Option<&dyn Probabilities> {
        Some(self)
    }
}

impl Fitted for KnnRegressor {
    fn summary(&self) -> Summary {
        Summary::direct().keeping(self.targets().len())
    }
}

impl Fitted for RidgeModel {
    fn summary(&self) -> Summary {
        Summary::iterative(self.converged(), self.iterations())
    }
}

impl Fitted for LeastSquaresModel {
    fn summary(&self) -> Summary {
        Summary::direct().count("rank", self.rank())
    }
}

impl Fitted for RlmClassifier {
    fn summary(&self) -> Summary {
        Summary::iterative(self.converged(), self.iterations()).real("lambda", self.lambda())
    }
}

impl Fitted for RlmRegressor {
    fn summary(&self) -> Summary {
        Summary::iterative(self.converged(), self.iterations()).real("lambda", self.lambda())
    }
}

impl Fitted for IntervalsModel {
    fn summary(&self) -> Summary {
        Summary::direct().count("intervals", self.intervals().len())
    }
}

impl Fitted for HalfspaceModel {}

impl Fitted for RectangleModel {}

#[cfg(test)]
mod tests {
    use super::Summary;

    #[test]
    fn only_a_fit_that_has_max_iter_is_told_to_raise_it() {
        assert!(Summary::iterative(false, 3).shortfall().unwrap().contains("max_iter"));
        assert!(!Summary::ended(false).shortfall().unwrap().contains("max_iter"));
        assert_eq!(Summary::ended(true).shortfall(), None);
    }
}
