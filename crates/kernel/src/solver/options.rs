//! The settings that classification and regression share.

use learnable_core::{Error, Result, setting};
use serde::{Deserialize, Serialize};

/// `N` is `Option<f64>` where the defaults of `c` and `tol` depend on the sample.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, bound(deserialize = "N: Deserialize<'de>, Options<N>: Default"))]
pub(crate) struct Options<N = f64> {
    pub(crate) c: N,
    pub(crate) fit_intercept: bool,
    pub(crate) tol: N,
    pub(crate) max_iter: Option<usize>,
    pub(crate) cache_mb: f64,
}

impl Default for Options {
    fn default() -> Self {
        Self { c: 1.0, fit_intercept: true, tol: 1e-3, max_iter: None, cache_mb: 200.0 }
    }
}

impl Default for Options<Option<f64>> {
    fn default() -> Self {
        Options::<f64>::default().with(None, None)
    }
}

impl<N> Options<N> {
    pub(crate) fn with<M>(&self, c: M, tol: M) -> Options<M> {
        let Self { fit_intercept, max_iter, cache_mb, .. } = *self;
        Options { c, fit_intercept, tol, max_iter, cache_mb }
    }
}

impl Options {
    pub(crate) fn check(&self) -> Result<()> {
        if self.c.is_nan() || self.c <= 0.0 {
            return Err(Error::setting("c", self.c, "positive"));
        }
        setting::non_negative("tol", self.tol)?;
        setting::non_negative("cache_mb", self.cache_mb)?;
        setting::at_least("max_iter", self.max_iter.unwrap_or(1), 1).map(drop)
    }

    pub(super) fn step_cap(&self, n_variables: usize) -> usize {
        self.max_iter.unwrap_or(n_variables.saturating_mul(100).max(10_000_000))
    }
}

/// The builder methods of a type whose field `solver` holds [`Options`].
macro_rules! solver_settings {
    () => {
        /// The cost C of a unit of slack in a row of weight 1. The default is 1.
        #[must_use]
        pub fn c(mut self, c: f64) -> Self {
            self.solver.c = c.into();
            self
        }

        /// Whether the function has a bias b, which is not penalised. The default is true.
        #[must_use]
        pub fn fit_intercept(mut self, fit_intercept: bool) -> Self {
            self.solver.fit_intercept = fit_intercept;
            self
        }

        /// The largest violation of the optimality conditions that is accepted, measured as LIBSVM
        /// does. The default is 1e-3. With 0 the solver goes on until only rounding is left.
        #[must_use]
        pub fn tol(mut self, tol: f64) -> Self {
            self.solver.tol = tol.into();
            self
        }

        /// The most steps for one machine, each of which moves one or two multipliers. The default
        /// is ten million, or 100 for each row if that is more.
        #[must_use]
        pub fn max_iter(mut self, max_iter: usize) -> Self {
            self.solver.max_iter = Some(max_iter);
            self
        }

        /// The mebibytes that the solver may use on all threads together, mostly for kernel values.
        /// The default is 200. It changes the time and never the result. However small it is, a
        /// thread takes up to 10, and 256 bytes for each row.
        #[must_use]
        pub fn cache_mb(mut self, cache_mb: f64) -> Self {
            self.solver.cache_mb = cache_mb;
            self
        }
    };
}

pub(crate) use solver_settings;
