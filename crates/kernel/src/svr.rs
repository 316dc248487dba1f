//! Support vector regression.

use learnable_core::ndarray::Axis;
use learnable_core::prelude::*;
use learnable_core::program::{Builder, Outcome, Table};
use learnable_core::{Attribute, Summary, Tags, setting};
use learnable_linalg::vector::Real;
use serde::{Deserialize, Serialize};

use crate::expansion::{Expansion, Precision, require, support_accessors};
use crate::kernel::{AnyKernel, Form, Kernel};
use crate::matrix::Matrix;
use crate::solver::{Machine, Options, Problem, Variable, precision_for, solve_each};

/// Settings for support vector regression with the ε-insensitive loss (Vapnik, 1995).
///
/// Minimises ½‖w‖² + Σᵢ Cᵢ max(0, |yᵢ − f(xᵢ)| − ε) over f(x) = w·φ(x) + b, where Cᵢ is `c` times
/// the row's weight. Its cost is that of one machine of an [`Svm`](crate::Svm): O(n²) time for n
/// rows, and O(n) memory beside the cache.
///
/// On an array, the defaults are LIBSVM's: `c` is 1, `epsilon` 0.1 and `tol` 1e-3. On a table they
/// are those multiples of the targets' standard deviation, so that the fit is the same in any unit.
/// A value that you set is always in the targets' own unit. The ranges to search for `c` and
/// `epsilon` are in standard deviations.
///
/// ```
/// use learnable_core::prelude::*;
/// use learnable_kernel::{Kernel, Svr};
///
/// let line = Sample::new(array![[0.0], [1.0], [2.0]], vec![1.0, 3.0, 5.0])?;
/// let model = Svr::new().kernel(Kernel::linear()).c(100.0).epsilon(0.5).fit(&line)?;
/// // The flattest line within 0.5 of every target.
/// assert!((model.predict(line.features())?[0] - 1.5).abs() < 1e-3);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Settings)]
#[serde(default, deny_unknown_fields)]
#[settings(sklearn = ["SVR"])]
pub struct Svr<K = Kernel> {
    /// The kernel K(u, v) = φ(u)·φ(v).
    #[setting(flatten)]
    #[serde(flatten)]
    kernel: K,
    /// The cost C of a unit of slack in a row of weight 1. By default 1, or on a table the targets'
    /// standard deviation.
    #[setting(domain = Positive, search = 1e-1..=1e2, sklearn = "C")]
    c: Option<f64>,
    /// Whether the function has a bias b, which is not penalised.
    #[setting(default = true, ours)]
    fit_intercept: bool,
    /// The largest violation of the optimality conditions that is accepted. By default 1e-3, on a
    /// table times the targets' standard deviation.
    #[setting(domain = NonNegative)]
    tol: Option<f64>,
    /// The most steps, each of which moves one or two multipliers. By default ten million, or 100
    /// for each row if that is more.
    #[setting(domain = AtLeast(1))]
    max_iter: Option<usize>,
    /// The mebibytes that the solver may use, mostly for kernel values. It changes the time and
    /// never the result.
    #[setting(default = 200.0, domain = NonNegative, sklearn = "cache_size")]
    cache_mb: f64,
    /// The half-width ε of the tube inside which an error costs nothing. By default 0.1, on a table
    /// times the targets' standard deviation.
    #[setting(domain = NonNegative, search = 0.01..=0.5)]
    epsilon: Option<f64>,
    #[setting(unlisted, no_setter)]
    table_defaults: bool,
}

impl<K> Svr<K> {
    /// The origin and the unit in which the defaults measure the targets.
    fn target_units(&self, sample: &Sample<f64>) -> (f64, f64) {
        if !self.table_defaults && sample.features().schema().is_none() {
            return (0.0, 1.0);
        }
        let total = sample.total_weight();
        let shares = (0..sample.n_rows()).map(|row| sample.weight(row) / total);
        let targets = sample.targets().iter().zip(shares).filter(|&(_, share)| share > 0.0);
        // Measuring from one of the targets makes the deviation of equal ones exactly zero.
        let first = targets.clone().next().map_or(0.0, |(y, _)| *y);
        let mean = first + targets.clone().map(|(y, share)| share * (y - first)).sum::<f64>();
        let origin = if self.fit_intercept { mean } else { 0.0 };
        let deviation = targets.map(|(y, share)| share.sqrt() * (y - origin)).fold(0.0, f64::hypot);
        (origin, if deviation.is_normal() { deviation } else { 1.0 })
    }
}

impl Estimator for Svr {
    fn tags(&self) -> Tags {
        self.kernel.tags()
    }

    fn for_tables(self) -> Self {
        Self { table_defaults: true, ..self }
    }
}

impl<K: AnyKernel> Learner<f64> for Svr<K> {
    type Model = SvrModel<K>;

    /// # Errors
    /// If a setting is outside its domain, or the kernel's values overflow or rounding swamps them.
    fn fit_with(&self, sample: &Sample<f64>, context: &Context) -> Result<SvrModel<K>> {
        self.check_domains()?;
        context.install(|| {
            let (origin, unit) = self.target_units(sample);
            let converted =
                |given: Option<f64>, default| given.map_or(default, |given| given / unit);
            // A change of unit may overflow or underflow.
            let c = setting::positive("c", converted(self.c, 1.0).min(f64::MAX))?;
            let tol = setting::non_negative("tol", converted(self.tol, 1e-3))?;
            let Self { fit_intercept, max_iter, cache_mb, .. } = *self;
            let options = Options { c, fit_intercept, tol, max_iter, cache_mb };

            let variable = |row: usize| {
                let (cost, target) = (options.c * sample.weight(row), sample.targets()[row]);
                (cost > 0.0).then(|| Variable::new(row, (target - origin) / unit, (-cost, cost)))
            };
            let variables: Vec<_> = (0..sample.n_rows()).filter_map(variable).collect();
            let epsilon = converted(self.epsilon, 0.1);
            let problem = Problem { variables, epsilon };
            let (kernel, features) = (self.kernel.resolve(sample)?, sample.features());
            let form = kernel.form()?;
            let ((machines, precision), _) = Precision::for_training(features).run(
                || solve::<f32>(form, features, &problem, &options, context),
                || solve::<f64>(form, features, &problem, &options, context),
            )?;
            let machines = machines.into_iter().map(|it| it.in_units(origin, unit)).collect();
            let expansion = Expansion::new(kernel, machines, sample.features(), precision)?;
            Ok(SvrModel(Parts { expansion }))
        })
    }

    fn uses_weights(&self) -> bool {
        true
    }
}

/// The one machine, and the precision to predict in.
fn solve<T: Real>(
    form: Form<'_>,
    features: &Features,
    problem: &Problem,
    options: &Options,
    context: &Context,
) -> Result<(Vec<Machine>, Precision)> {
    let matrix = Matrix::<T>::square(form, features)?;
    let machines = solve_each(&matrix, 1, &|_| problem.clone(), options, context)?;
    let precision = precision_for(&matrix, features.n_rows(), &machines, options.tol);
    Ok((machines, precision))
}

/// A fitted support vector regressor.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Parts<K>", bound(deserialize = "K: AnyKernel + Deserialize<'de>"))]
pub struct SvrModel<K = Kernel>(Parts<K>);

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound(deserialize = "K: AnyKernel + Deserialize<'de>"))]
struct Parts<K> {
    expansion: Expansion<K, Machine>,
}

impl<K> TryFrom<Parts<K>> for SvrModel<K> {
    type Error = Error;

    fn try_from(parts: Parts<K>) -> Result<Self> {
        require(parts.expansion.functions.len() == 1, "machines").map(|()| Self(parts))
    }
}

impl<K: AnyKernel> SvrModel<K> {
    support_accessors!();

    /// The multipliers, the bias and the quality of the solution.
    pub fn machine(&self) -> &Machine {
        &self.0.expansion.functions[0]
    }

    /// As [`Machine::converged`].
    pub fn converged(&self) -> bool {
        self.machine().converged()
    }

    /// As [`Machine::iterations`].
    pub fn iterations(&self) -> usize {
        self.machine().iterations()
    }
}

impl<K: AnyKernel> Regressor for SvrModel<K> {
    fn predict(&self, features: &Features) -> Result<Vec<f64>> {
        Ok(self.0.expansion.values(features)?.into_iter().collect())
    }
}

impl Fitted for SvrModel {
    fn summary(&self) -> Summary {
        let summary = Summary::iterative(self.converged(), self.iterations())
            .count("support_vectors", self.support().len())
            .keeping(self.support_vectors().map_or(0, Features::n_rows));
        crate::solver::with_duals(summary, std::slice::from_ref(self.machine()))
    }

    fn attributes(&self) -> Vec<(&'static str, Attribute)> {
        let duals = Array1::from(self.machine().dual_coefficients().to_vec());
        let mut all = vec![
            ("support", self.support().into()),
            ("n_support", vec![self.support().len()].into()),
            ("dual_coef", duals.insert_axis(Axis(0)).into()),
            ("intercept", vec![self.machine().intercept()].into()),
        ];
        let vectors = self.support_vectors().cloned();
        all.extend(vectors.map(|rows| ("support_vectors", Attribute::Rows(rows))));
        all.extend(self.0.expansion.linear_weights().map(|weights| ("coef", weights.into())));
        all
    }

    fn lower(&self, builder: &mut Builder, rows: &Table) -> Result<Outcome> {
        self.0.expansion.lower(builder, rows).map(Outcome::Number)
    }
}
