//! Multinomial logistic regression.

use learnable_core::prelude::*;
use learnable_core::{ClassWeight, Learned, Summary, Tags};
use serde::{Deserialize, Serialize};

use crate::Loss;
use crate::hyperplanes::{Hyperplanes, Layout, linear_classifier};
use crate::solver::{Curvature, Intercept, Problem, Progress, Stop, iterative, usable_penalty};
use crate::weighted::Weighted;

/// Settings for logistic regression (Cox, 1958), as in scikit-learn's `LogisticRegression`.
///
/// P(y | x) is the softmax of Wx + b, or for two classes the sigmoid of one such score.
///
/// Minimises ½‖W‖² + C·Σᵢ −ln P(yᵢ | xᵢ) by preconditioned L-BFGS. An iteration reads the rows
/// about once, in O(non-zero values × classes) time. A slow search over many rows of d features
/// also estimates each class's d × d Hessian, where that is smaller than the data. So time and
/// memory are linear in the rows. The [crate's example](crate) uses it.
#[derive(Clone, Debug, Serialize, Deserialize, Settings)]
#[serde(default, deny_unknown_fields)]
#[settings(sklearn = ["LogisticRegression"])]
pub struct Logistic {
    /// The weight of the loss against the penalty.
    #[setting(default = 1.0, domain = Positive, search = 1e-3..=1e3, sklearn = "C")]
    c: f64,
    /// Whether to fit unpenalised intercepts.
    #[setting(default = true)]
    fit_intercept: bool,
    /// How much each class counts.
    #[setting(default = ClassWeight::Uniform)]
    class_weight: ClassWeight,
    /// Stops once no entry of the gradient of the objective, divided by C and the number of rows,
    /// is larger than this. With an intercept, the features count as centred.
    #[setting(default = 1e-4, domain = NonNegative)]
    tol: f64,
    /// The most iterations.
    #[setting(default = 1000, domain = AtLeast(1))]
    max_iter: usize,
}

impl Estimator for Logistic {
    fn tags(&self) -> Tags {
        Tags::new().sparse()
    }
}

impl Learner<usize> for Logistic {
    type Model = LogisticModel;

    fn fit_with(&self, sample: &Sample<usize>, context: &Context) -> Result<LogisticModel> {
        self.check_domains()?;
        let c = self.c;
        let stop = Stop::Largest(self.tol);
        let max_iter = self.max_iter;
        let weights = self.class_weight.row_weights(sample)?;
        let data = &Weighted::with(sample, weights)?.for_many_passes()?;
        let layout = Layout::new(&data.targets, sample, context)?;
        let intercept = if self.fit_intercept { Intercept::Free } else { Intercept::Absent };
        let penalty = usable_penalty(1.0 / (c * data.total), "c", c)?;
        let problem = Problem { data, penalty, intercept, stop, max_iter };

        let (planes, progress) = if layout.has_one_class() {
            // The only class has probability 1 whatever the weights, so the penalty decides them.
            (layout.assemble_each(&[vec![0.0; data.n_features() + 1]])?, Progress::DIRECT)
        } else if layout.is_binary() {
            problem.separate(Loss::Logistic, &layout, context)?
        } else {
            let place = layout.spread(0..);
            let loss =
                |row: usize, scores: &mut [f64]| cross_entropy(scores, place[data.targets[row]]);
            let (columns, progress) =
                problem.minimise(layout.positives.len(), Curvature::Softmax, loss, context)?;
            (layout.assemble(columns.view())?, progress)
        };
        Ok(LogisticModel { planes, progress })
    }

    fn uses_weights(&self) -> bool {
        true
    }
}

/// −ln softmax(scores)\[truth\]. Overwrites the scores with its derivatives.
fn cross_entropy(scores: &mut [f64], truth: usize) -> f64 {
    let top = scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let deficit = top - scores[truth];
    scores.iter_mut().for_each(|score| *score = (*score - top).exp());
    let sum: f64 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= sum);
    scores[truth] -= 1.0;
    deficit + sum.ln()
}

/// A fitted [`Logistic`]. For two classes, the decision value is the log odds of class 1.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LogisticModel {
    planes: Hyperplanes,
    progress: Progress,
}

linear_classifier!(LogisticModel, planes);
iterative!(LogisticModel);

impl Probabilities for LogisticModel {
    fn probabilities(&self, features: &Features) -> Result<Array2<f64>> {
        self.planes.probabilities(features)
    }
}

impl Fitted for LogisticModel {
    fn summary(&self) -> Summary {
        Summary::iterative(self.converged(), self.iterations())
    }

    fn learned(&self) -> Option<Learned> {
        Some(self.planes.map().coefficients())
    }

    fn as_probabilities(&self) -> Option<&dyn Probabilities> {
        Some(self)
    }
}
