//! Poisson, gamma and Tweedie regression.

mod family;
mod model;
mod newton;

use learnable_core::ColumnNames;
use learnable_core::prelude::*;
use ndarray::s;
use serde::{Deserialize, Serialize};

pub use family::Family;
use family::Power;
pub use model::GlmModel;
use model::Parts;
use newton::{Inference, Newton};

use crate::design::Design;
use crate::plane::Plane;
use crate::weighted::Weighted;

/// Settings for a generalised linear model (Nelder and Wedderburn, 1972) of counts or amounts.
///
/// The mean is μ = exp(⟨w, x⟩ + b + offset), so each feature multiplies it by a factor. Newton's method
/// minimises half the mean deviance of the [`Family`] plus (α/2)‖w‖², as in scikit-learn's
/// `PoissonRegressor`, `GammaRegressor` and `TweedieRegressor`. A Hessian takes O(nd² + d³) time and
/// O(d²) memory for n rows of d features, or less time if they are sparse, and serves several steps.
///
/// Without a penalty, a feature that is constant or a sum of earlier ones gets the weight 0 and no
/// standard error.
///
/// ```
/// # use learnable_core::prelude::*;
/// // 20 claims in 100 years, and 30 in 50: the rate is three times as high.
/// let claims = Sample::new(array![[0.0], [1.0]], vec![20.0, 30.0])?;
/// let years = [100.0, 50.0].map(f64::ln);
/// let model = learnable_linear::Glm::new().fit_with_offsets(&claims, &years, &Context::new())?;
/// assert!((model.weights()[0].exp() - 3.0).abs() < 1e-5);
/// let error = model.standard_errors()[0].expect("the feature has a weight");
/// assert!((error * error - (1.0 / 20.0 + 1.0 / 30.0)).abs() < 1e-5);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize, Settings)]
#[serde(default, deny_unknown_fields)]
#[settings(sklearn = ["PoissonRegressor", "GammaRegressor", "TweedieRegressor"])]
pub struct Glm {
    /// The law of the targets.
    #[setting(default = Family::Poisson)]
    family: Family,
    /// For the family `tweedie`, the power of the mean in the variance: from 1, Poisson, to 2, gamma.
    /// It is 1.5 by default.
    #[setting(domain = Positive)]
    power: Option<f64>,
    /// The weight of the penalty. By default it is 0, but on a prepared table as much as one row tells
    /// about a weight. That settles levels whose targets are all 0.
    #[setting(domain = NonNegative, search = 1e-5..=1e1)]
    alpha: Option<f64>,
    /// Whether to fit an unpenalised intercept.
    #[setting(default = true)]
    fit_intercept: bool,
    /// Stops after a step that changes the logarithms of the means by no more than this, in the root
    /// mean square.
    #[setting(default = 1e-7, domain = NonNegative)]
    tol: f64,
    /// The most steps.
    #[setting(default = 100, domain = AtLeast(1))]
    max_iter: usize,
    #[setting(unlisted, no_setter)]
    table_defaults: bool,
}

impl Glm {
    /// Fits with a known term in each row's ln μ, such as the logarithm of its exposure.
    ///
    /// # Errors
    /// As a fit, and unless each row has one finite offset.
    pub fn fit_with_offsets(
        &self,
        sample: &Sample<f64>,
        offsets: &[f64],
        context: &Context,
    ) -> Result<GlmModel> {
        require_offsets(offsets, sample.n_rows())?;
        context.install(|| self.solve(sample, Some(offsets), context))
    }

    fn variance_power(&self) -> Result<Power> {
        match (self.family, self.power) {
            (Family::Poisson, None | Some(1.0)) => Ok(Power(1.0)),
            (Family::Gamma, None | Some(2.0)) => Ok(Power(2.0)),
            (Family::Tweedie, None) => Ok(Power(1.5)),
            (Family::Tweedie, Some(power @ 1.0..=2.0)) => Ok(Power(power)),
            (Family::Tweedie, Some(power)) => Err(Error::setting("power", power, "from 1 to 2")),
            (_, Some(power)) => {
                Err(Error::setting("power", power, "left out, unless `family` is `tweedie`"))
            }
        }
    }

    fn solve(
        &self,
        sample: &Sample<f64>,
        offsets: Option<&[f64]>,
        context: &Context,
    ) -> Result<GlmModel> {
        self.check_domains()?;
        let (power, d) = (self.variance_power()?, sample.n_features());
        context.allow_table((8 * (d + 1), d + 1), "the Hessian", "use fewer features")?;
        power.require_possible(sample)?;
        let counted = (0..sample.n_rows()).filter(|&row| sample.weight(row) > 0.0);
        let known = Vec::from_iter(counted.map(|row| offsets.map_or(0.0, |all| all[row])));
        let design = Design::new(Weighted::of(sample)?, self.fit_intercept)?;
        let alpha = match self.alpha {
            None if self.table_defaults => {
                design.data.target_moments()?.means[0].powf(2.0 - power.0) / design.data.total
            }
            alpha => alpha.unwrap_or(0.0),
        };

        let mut newton = Newton::new(&design, &known, power, alpha);
        let progress = newton.solve(self.tol, self.max_iter, context)?;
        let Inference { deviance, dispersion, variances } = newton.infer()?;
        // Most real counts vary more than Poisson's, and would get errors that are far too small.
        let scale = match self.family {
            Family::Poisson => Some(dispersion.map_or(1.0, |found| found.max(1.0))),
            _ => dispersion,
        };
        let error = |variance: Option<f64>| Some((variance? * scale?).sqrt());
        let errors =
            variances.into_iter().map(|it| error(it).filter(|it| it.is_finite())).collect();
        let (found, names) =
            (design.as_given(&newton.parameters), ColumnNames::of(sample.features()));
        let plane = Plane::new(found.slice(s![..d, 0]).to_owned(), found[(d, 0)], names)?;
        Parts { plane, errors, alpha, deviance, dispersion, progress }.try_into()
    }
}

fn require_offsets(offsets: &[f64], n_rows: usize) -> Result<()> {
    if offsets.len() != n_rows {
        let count = offsets.len();
        return Err(Error::data(format!("there are {count} offsets for {n_rows} rows")));
    }
    match offsets.iter().position(|offset| !offset.exp().is_normal()) {
        None => Ok(()),
        Some(row) => Err(Error::data(format!(
            "the offset of row {row} is {}, but must be the logarithm of a positive number, such \
             as an exposure",
            offsets[row]
        ))),
    }
}

impl Estimator for Glm {
    fn for_tables(self) -> Self {
        Self { table_defaults: true, ..self }
    }
}

impl Learner<f64> for Glm {
    type Model = GlmModel;

    /// # Errors
    /// If a target is negative, or is 0 under the gamma law, or all are 0.
    fn fit_with(&self, sample: &Sample<f64>, context: &Context) -> Result<GlmModel> {
        context.install(|| self.solve(sample, None, context))
    }

    fn uses_weights(&self) -> bool {
        true
    }
}
