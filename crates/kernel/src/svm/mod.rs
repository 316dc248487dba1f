//! Support vector classification.

mod attributes;
mod calibration;
mod coupling;
mod model;
mod platt;
mod training;

use learnable_core::setting::Settings;
use learnable_core::{ClassWeight, Context, Estimator, Learner, Result, Sample, Tags};
pub use model::SvmModel;
use serde::{Deserialize, Serialize};
use training::Training;

use crate::contests::{Contests, Multiclass};
use crate::expansion::{Expansion, Precision};
use crate::kernel::{AnyKernel, Kernel};
use crate::solver::Options;

/// Settings for a support vector classifier (Boser, Guyon and Vapnik, 1992; Cortes and Vapnik, 1995).
///
/// Each machine minimises ½‖w‖² + Σᵢ Cᵢ max(0, 1 − yᵢ f(xᵢ)) over f(x) = w·φ(x) + b, where Cᵢ is
/// `c` times the row's weight and its class's.
///
/// **Method.** The dual is solved by chunking: each round takes the few hundred rows that most
/// violate the optimality conditions, and optimises them by sequential minimal optimisation (SMO),
/// with the second-order choice of pairs of Fan, Chen and Lin (2005). Probabilities come from
/// Platt's sigmoid (1999), coupled by the second method of Wu, Lin and Weng (2004).
///
/// **Cost.** For n rows and s support vectors, a machine computes a small multiple of n·s kernel
/// values. On noisy data s grows with n, so time is O(n²); a very large `c` takes more. Memory is
/// O(n) beside the cache, which holds up to n·s values and never more than `cache_mb`.
///
/// Kernel values are `f32` for large `f32` input. Rows where their rounding could exceed `tol` are
/// computed again in `f64`, and new rows as large as those are predicted in `f64`.
///
/// ```
/// use learnable_core::prelude::*;
/// use learnable_kernel::{Kernel, Svm};
///
/// let train = Sample::new(array![[0.0], [1.0], [4.0], [6.0]], vec![0, 0, 1, 1])?;
/// let model = Svm::new().kernel(Kernel::linear()).hard_margin().fit(&train)?;
/// assert_eq!(model.support(), [1, 2]);
/// assert!((model.machines()[0].margin() - 1.5).abs() < 1e-3);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Settings)]
#[serde(default, deny_unknown_fields)]
#[settings(sklearn = ["SVC"])]
pub struct Svm<K = Kernel> {
    /// The kernel K(u, v) = φ(u)·φ(v).
    #[setting(flatten)]
    #[serde(flatten)]
    kernel: K,
    /// The cost C of a unit of slack in a row of weight 1.
    #[setting(default = 1.0, domain = PositiveOrInfinite, search = 1e-1..=1e3, sklearn = "C")]
    c: f64,
    /// Whether the function has a bias b, which is not penalised.
    #[setting(default = true, ours)]
    fit_intercept: bool,
    /// The largest violation of the optimality conditions that is accepted, measured as LIBSVM
    /// does. With 0 the solver goes on until only rounding is left.
    #[setting(default = 1e-3, domain = NonNegative)]
    tol: f64,
    /// The most steps for one machine, each of which moves one or two multipliers. By default ten
    /// million, or 100 for each row if that is more.
    #[setting(domain = AtLeast(1))]
    max_iter: Option<usize>,
    /// The mebibytes that the solver may use on all threads together, mostly for kernel values. It
    /// changes the time and never the result.
    ///
    /// However small it is, a thread takes up to 10, and 256 bytes for each row.
    #[setting(default = 200.0, domain = NonNegative, sklearn = "cache_size")]
    cache_mb: f64,
    /// How more than two classes are handled.
    #[setting(ours)]
    multiclass: Multiclass,
    /// Multiplies `c` for the rows of each class.
    class_weight: ClassWeight,
    /// Whether to calibrate probabilities, by Platt's sigmoid on five seeded folds. That takes
    /// about four more fits' time. The model then predicts the most probable class, which near the
    /// boundary may differ from what the machines' signs say.
    probability: bool,
}

impl<K> Svm<K> {
    /// The kernel as it was set.
    pub fn kernel_settings(&self) -> &K {
        &self.kernel
    }

    /// Allows no slack, by setting `c` to infinity. Fitting fails if the classes are not separable.
    #[must_use]
    pub fn hard_margin(self) -> Self {
        self.c(f64::INFINITY)
    }
}

impl Estimator for Svm {
    fn tags(&self) -> Tags {
        if self.probability { self.kernel.tags().probabilities() } else { self.kernel.tags() }
    }
}

impl<K: AnyKernel> Learner<usize> for Svm<K> {
    type Model = SvmModel<K>;

    /// # Errors
    /// If a setting is outside its domain, if the kernel's values overflow or rounding swamps
    /// them, or if a hard margin does not exist.
    fn fit_with(&self, sample: &Sample<usize>, context: &Context) -> Result<SvmModel<K>> {
        self.check_domains()?;
        context.install(|| {
            let Self { c, fit_intercept, tol, max_iter, cache_mb, .. } = *self;
            let options = Options { c, fit_intercept, tol, max_iter, cache_mb };
            let kernel = self.kernel.resolve(sample)?;
            let weights = self.class_weight.row_weights(sample)?;
            let contests = Contests::new(sample, &weights, self.multiclass);
            let training = Training::new(kernel.form()?, sample, weights, &contests, &options);
            let ((machines, sigmoids, precision), _) = Precision::for_training(sample.features())
                .run(
                || training.run::<f32>(self.probability, context),
                || training.run::<f64>(self.probability, context),
            )?;
            let expansion = Expansion::new(kernel, machines, sample.features(), precision)?;
            Ok(SvmModel::new(expansion, contests, sigmoids))
        })
    }

    fn uses_weights(&self) -> bool {
        true
    }
}
