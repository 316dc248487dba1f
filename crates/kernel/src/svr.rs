//! Support vector regression.

use learnable_core::prelude::*;
use learnable_core::setting;
use serde::{Deserialize, Serialize};

use crate::expansion::{Expansion, Precision, require, support_accessors};
use crate::kernel::{AnyKernel, Kernel};
use crate::matrix::Matrix;
use crate::solver::{Machine, Options, Problem, Variable, solve_each, solver_settings};

/// Settings for support vector regression with the ε-insensitive loss (Vapnik, 1995).
///
/// Minimises ½‖w‖² + Σᵢ Cᵢ max(0, |yᵢ − f(xᵢ)| − ε) over f(x) = w·φ(x) + b, where Cᵢ is `c` times
/// the row's weight. Its cost is that of one machine of an [`Svm`](crate::Svm): O(n²) time for n
/// rows, and O(n) memory beside the cache.
///
/// On an array, the defaults are LIBSVM's: `c` is 1, `epsilon` 0.1 and `tol` 1e-3. On a table they
/// are those multiples of the targets' standard deviation, so that the fit is the same in any unit.
/// A value that you set is always in the targets' own unit.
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
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Svr<K = Kernel> {
    #[serde(flatten)]
    kernel: K,
    #[serde(flatten)]
    solver: Options<Option<f64>>,
    #[serde(default)]
    epsilon: Option<f64>,
    #[serde(default)]
    table_defaults: bool,
}

const EPSILON: f64 = 0.1;

impl Default for Svr {
    fn default() -> Self {
        let (kernel, solver) = Default::default();
        Self { kernel, solver, epsilon: None, table_defaults: false }
    }
}

impl Svr {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }
}

impl<K> Svr<K> {
    /// The kernel K(u, v) = φ(u)·φ(v).
    pub fn kernel<L: AnyKernel>(self, kernel: L) -> Svr<L> {
        Svr {
            kernel,
            solver: self.solver,
            epsilon: self.epsilon,
            table_defaults: self.table_defaults,
        }
    }

    solver_settings!();

    /// The half-width ε of the tube inside which an error costs nothing, in the targets' units.
    #[must_use]
    pub fn epsilon(self, epsilon: f64) -> Self {
        Self { epsilon: Some(epsilon), ..self }
    }

    /// Takes a table's defaults even for rows without a schema, such as one-hot encoded ones.
    #[must_use]
    pub fn for_tables(self) -> Self {
        Self { table_defaults: true, ..self }
    }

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
        let origin = if self.solver.fit_intercept { mean } else { 0.0 };
        let deviation = targets.map(|(y, share)| share.sqrt() * (y - origin)).fold(0.0, f64::hypot);
        (origin, if deviation.is_normal() { deviation } else { 1.0 })
    }
}

impl<K: AnyKernel> Learner<f64> for Svr<K> {
    type Model = SvrModel<K>;

    /// # Errors
    /// If a setting is outside its domain, or the kernel's values overflow or rounding swamps them.
    fn fit_with(&self, sample: &Sample<f64>, context: &Context) -> Result<SvrModel<K>> {
        let (Options { c, tol, .. }, usual) = (self.solver.clone(), Options::<f64>::default());
        setting::positive("c", c.unwrap_or(usual.c))?;
        setting::non_negative("tol", tol.unwrap_or(usual.tol))?;
        setting::non_negative("epsilon", self.epsilon.unwrap_or(EPSILON))?;
        let (origin, unit) = self.target_units(sample);
        let converted = |given: Option<f64>, default| given.map_or(default, |given| given / unit);
        let options = self.solver.with(converted(c, usual.c), converted(tol, usual.tol));
        options.check()?;

        let variable = |row: usize| {
            let (cost, target) = (options.c * sample.weight(row), sample.targets()[row]);
            (cost > 0.0).then(|| Variable::new(row, (target - origin) / unit, (-cost, cost)))
        };
        let variables: Vec<_> = (0..sample.n_rows()).filter_map(variable).collect();
        let epsilon = converted(self.epsilon, EPSILON);
        let problem = |_| Problem { variables: variables.clone(), epsilon };
        let (kernel, features) = (self.kernel.resolve(sample)?, sample.features());
        let form = kernel.form()?;
        let (machines, precision) = Precision::for_training(features).run(
            || solve_each(&Matrix::<f32>::square(form, features)?, 1, &problem, &options, context),
            || solve_each(&Matrix::<f64>::square(form, features)?, 1, &problem, &options, context),
        )?;
        let machines = machines.into_iter().map(|it| it.in_units(origin, unit)).collect();
        let expansion = Expansion::new(kernel, machines, sample.features(), precision)?;
        Ok(SvrModel(Parts { expansion }))
    }

    fn uses_weights(&self) -> bool {
        true
    }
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
