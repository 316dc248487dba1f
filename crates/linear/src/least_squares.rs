//! Ordinary least squares.

use learnable_core::prelude::*;
use learnable_linalg::least_squares;
use ndarray::Axis;
use serde::{Deserialize, Serialize};

use crate::plane::{Plane, linear_regressor};
use crate::weighted::Weighted;

/// Settings for least squares (Legendre, 1805), as in scikit-learn's `LinearRegression`.
///
/// Minimises ‖Xw + b − y‖². If columns are dependent, many w do, and the shortest is taken. It
/// decomposes X itself, not XᵀX, which would lose half the digits. For n rows of d features that
/// takes O(nd·min(n, d)) time and O(nd) memory, even if the rows are sparse.
///
/// ```
/// # use learnable_core::prelude::*;
/// let twice = Sample::new(array![[0.0, 0.0], [1.0, 1.0], [2.0, 2.0]], vec![1.0, 3.0, 5.0])?;
/// let model = learnable_linear::LeastSquares::new().fit(&twice)?;
/// assert_eq!(model.rank(), 1);
/// assert!(model.weights().iter().all(|weight| (weight - 1.0).abs() < 1e-12));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LeastSquares {
    fit_intercept: bool,
}

impl Default for LeastSquares {
    fn default() -> Self {
        Self { fit_intercept: true }
    }
}

impl LeastSquares {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether to fit an intercept, as by default.
    #[must_use]
    pub fn fit_intercept(self, fit_intercept: bool) -> Self {
        Self { fit_intercept }
    }
}

impl Learner<f64> for LeastSquares {
    type Model = LeastSquaresModel;

    fn fit_with(&self, sample: &Sample<f64>, context: &Context) -> Result<LeastSquaresModel> {
        let data = Weighted::of(sample)?;
        let (n, d) = (data.targets.len(), data.n_features());
        // The rows, the decomposition's working copies of them, and the singular vectors.
        context.allow_table((4 * n, d), "least squares", "use ridge with a small `alpha`")?;
        let (means, target_mean) = data.centre(self.fit_intercept)?;
        let x = data.deviations(0, n, d, |row, out| data.subtract(row, &means, out));
        let y = data.deviations(0, n, 1, |row, out| out[0] = data.targets[row] - target_mean);
        let found = least_squares(x.view(), y.view())?;
        let weights = found.solution.remove_axis(Axis(1));
        let intercept = target_mean - (&weights * &means).sum();
        Ok(LeastSquaresModel { plane: Plane::new(weights, intercept)?, rank: found.rank })
    }

    fn uses_weights(&self) -> bool {
        true
    }
}

/// A fitted [`LeastSquares`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LeastSquaresModel {
    plane: Plane,
    rank: usize,
}

linear_regressor!(LeastSquaresModel);

impl LeastSquaresModel {
    /// The rank of the rows, centred if there is an intercept. The minimiser is unique only if this
    /// is the number of features.
    pub fn rank(&self) -> usize {
        self.rank
    }
}
