//! Gaussian process regression.

mod evidence;
mod model;
mod units;

use learnable_core::ColumnNames;
use learnable_core::ndarray::{ArrayView1, ArrayView2, Axis};
use learnable_core::prelude::*;
use learnable_core::rand::seq::SliceRandom;
use learnable_linalg::lbfgs::{Convergence, Objective, descend};
use serde::{Deserialize, Serialize};

use crate::approximate::{Landmarks, draw_rows};
use crate::expansion::{Expansion, Function, Precision};
use crate::kernel::{Kernel, Resolve};
use crate::matrix::Matrix;
use crate::ridge::Spectrum;
use evidence::{Evidence, Posterior, Unknowns};
pub use model::GaussianProcessModel;
use model::Parts;
use units::Units;

/// So few rows are searched from scratch. More start from the kernel of a third of them.
const FEW_ROWS: usize = 400;
/// The length scales that a search may start from, in units of the rows' usual distance.
const STARTS: [f64; 4] = [1.0, 0.3, 0.1, 0.03];
const FIRST_ALPHA: f64 = 0.1;
const STEPS_REMEMBERED: usize = 30;

/// Settings for Gaussian process regression (Rasmussen and Williams, 2006), which gives each
/// prediction a standard deviation.
///
/// The targets are their mean, plus a function with the covariance σ² exp(−½ Σⱼ (uⱼ − vⱼ)²/ℓⱼ²), plus
/// noise of variance ασ². σ², α and each column's length scale ℓⱼ maximise the marginal likelihood,
/// under a weak prior that the ℓⱼ are alike in standard deviations of their columns. A column that
/// tells nothing gets a long one.
///
/// For up to m = `n_components` rows it is exact, in O(m³) time for each step of the search and O(m²)
/// memory. Of n more rows, m random ones learn the kernel. They are then the landmarks of Nyström's
/// approximation, which is conditioned on all rows in O(nm²) time (the projected process of Seeger,
/// Williams and Lawrence, 2003). Row weights are refused.
///
/// ```
/// use learnable_core::prelude::*;
/// use learnable_kernel::GaussianProcess;
///
/// let x = Array2::from_shape_fn((30, 1), |(row, _)| row as f64 / 5.0);
/// let wave = Sample::new(x.clone(), x.iter().map(|x| x.sin()).collect())?;
/// let model = GaussianProcess::new().fit(&wave)?;
/// let deviations = model.deviations(&Features::new(array![[3.1], [30.0]])?)?;
/// assert!(deviations[0] < 0.01 && deviations[1] > 0.5);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Settings)]
#[serde(default, deny_unknown_fields)]
#[settings(sklearn = ["GaussianProcessRegressor"])]
pub struct GaussianProcess {
    /// The length scale ℓ of all columns, in their own unit. By default it is learned.
    #[setting(domain = Positive, ours)]
    length_scale: Option<f64>,
    /// Whether all columns learn one length scale, in their own unit, or each its own.
    #[setting(ours)]
    isotropic: bool,
    /// The noise's variance as a share α of the function's. By default it is learned.
    #[setting(domain = Positive, ours)]
    alpha: Option<f64>,
    /// The most rows that are fitted exactly. Of more rows, so many are landmarks.
    #[setting(default = 2000, domain = AtLeast(1), ours)]
    n_components: usize,
    /// The most steps of the search for the kernel.
    #[setting(default = 200, domain = AtLeast(1), ours)]
    max_iter: usize,
    /// The search ends once no slope of the log likelihood, by the logarithm of ℓ or α, exceeds this
    /// times the root of the number of rows.
    #[setting(default = 1e-2, domain = NonNegative, ours)]
    tol: f64,
}

/// The covariance of points in units of their length scales.
fn unit_kernel() -> Kernel {
    Kernel::rbf(0.5)
}

impl GaussianProcess {
    /// The variables of the likeliest kernel for some rows, and perhaps the process of those rows,
    /// taken in ascending order. The first in `shuffled` are a fair sample, whose kernel is found
    /// sooner and leaves few costly steps to take.
    fn search(
        &self,
        (points, targets): (ArrayView2<'_, f64>, ArrayView1<'_, f64>),
        shuffled: &[usize],
        unknowns: Unknowns,
        context: &Context,
    ) -> Result<(Array2<f64>, Convergence, Option<Posterior>)> {
        let n = shuffled.len();
        let mut starts = Vec::new();
        if n > FEW_ROWS {
            starts.push(self.search((points, targets), &shuffled[..n / 3], unknowns, context)?.0);
        }
        // Fewer rows may take for noise what more can follow.
        if starts.iter().all(|at| unknowns.alpha(at) > 1.0) {
            let usual = (points.ncols() as f64).sqrt();
            starts.extend(STARTS.map(|share| unknowns.start(share * usual, FIRST_ALPHA)));
        }
        let mut rows = shuffled.to_vec();
        rows.sort_unstable();
        let (points, targets) = (points.select(Axis(0), &rows), targets.select(Axis(0), &rows));
        let mut evidence = Evidence::new(points.view(), targets.view(), unknowns);
        let tried =
            starts.into_iter().map(|at| evidence.evaluate(at)).collect::<Result<Vec<_>>>()?;
        let best = tried.into_iter().min_by(|a, b| a.value.total_cmp(&b.value)).expect("a start");
        let steepest = self.tol * (n as f64).sqrt();
        let is_flat = |gradient: &Array2<f64>| gradient.iter().all(|it| it.abs() <= steepest);
        let limits = (self.max_iter, STEPS_REMEMBERED);
        let (at, convergence) = descend(&mut evidence, best, &is_flat, limits, context)?;
        let posterior = evidence.into_posterior(&at);
        Ok((at, convergence, posterior))
    }

    fn condition(&self, sample: &Sample<f64>, context: &Context) -> Result<GaussianProcessModel> {
        let (features, width) = (sample.features(), sample.n_features());
        let landmarks = draw_rows(sample, self.n_components, context);
        Landmarks::allow(landmarks.len(), "a Gaussian process", context)?;
        context.allow_table((2 * sample.n_rows(), width), "a Gaussian process", "drop features")?;
        let cells = features.to_dense()?;
        let mut units = Units::of_columns(cells.view());
        let (shared_unit, n_scales) = match self.length_scale {
            Some(scale) => (Some(scale), 0),
            None if self.isotropic => (Some(units.usual()), 1),
            None => (None, width),
        };
        if let Some(unit) = shared_unit {
            units.share(unit);
        }
        let unknowns = Unknowns { n_scales, given_alpha: self.alpha };
        let targets = ArrayView1::from(sample.targets()).insert_axis(Axis(1));
        let target_units = Units::of_columns(targets);
        let targets = target_units.measure(targets.to_owned());

        let has_unknowns = unknowns.n_scales > 0 || self.alpha.is_none();
        let (at, convergence, posterior) = if has_unknowns && targets.iter().any(|&it| it != 0.0) {
            let mut order = Vec::from_iter(0..landmarks.len());
            order.shuffle(&mut context.child(0).random());
            let points = units.measure(cells.select(Axis(0), &landmarks));
            let targets = targets.column(0).select(Axis(0), &landmarks);
            self.search((points.view(), targets.view()), &order, unknowns, context)?
        } else {
            (unknowns.start(1.0, FIRST_ALPHA), Convergence::DIRECT, None)
        };
        units.stretch(unknowns.scales(&at, width).view());
        let (points, alpha) = (units.measure(cells), unknowns.alpha(&at));

        let anew = || {
            let own = (points.select(Axis(0), &landmarks), targets.select(Axis(0), &landmarks));
            Posterior::new(own.0.view(), own.1.column(0), alpha)
        };
        let Posterior { whitener, coefficients, variance, log_likelihood, .. } =
            posterior.map_or_else(anew, Ok)?;
        let (points, kernel) = (Features::new(points)?, unit_kernel());
        let (coefficients, explainer) = if landmarks.len() == sample.n_rows() {
            (coefficients, whitener.reversed_axes())
        } else {
            let matrix = Matrix::square(kernel.form()?, &points)?;
            let span = Landmarks::new(&matrix, landmarks.clone())?;
            let spectrum =
                Spectrum::new((&matrix, &span), (sample, targets.view()), false, context)?;
            (spectrum.solve(alpha)?.0.remove_axis(Axis(1)), spectrum.explainer(alpha))
        };
        let (mean, unit) = target_units.of(0);
        // Zeros are kept, since the deviations need every landmark.
        let coefficients = coefficients.iter().map(|it| it * unit).collect();
        let log_likelihood = log_likelihood - landmarks.len() as f64 * unit.ln();
        let function = Function { rows: landmarks, coefficients, intercept: mean };
        GaussianProcessModel::try_from(Parts {
            expansion: Expansion::new(kernel, vec![function], &points, Precision::Double)?,
            names: ColumnNames::of(features),
            units,
            explainer: explainer.as_standard_layout().into_owned(),
            amplitude: unit * variance.sqrt(),
            alpha,
            log_likelihood,
            convergence,
        })
    }
}

impl Estimator for GaussianProcess {}

impl Learner<f64> for GaussianProcess {
    type Model = GaussianProcessModel;

    /// # Errors
    /// If a setting is outside its domain, the sample has weights, a given `alpha` is too small for
    /// rows that are alike, or the matrices do not fit the memory budget.
    fn fit_with(&self, sample: &Sample<f64>, context: &Context) -> Result<GaussianProcessModel> {
        self.check_domains()?;
        sample.refuse_weights("a Gaussian process")?;
        context.install(|| self.condition(sample, context))
    }
}
