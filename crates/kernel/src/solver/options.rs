//! What classification and regression ask of the solver.

/// The settings of the same names, which their learners have checked.
#[derive(Clone, Debug)]
pub(crate) struct Options {
    pub(crate) c: f64,
    pub(crate) fit_intercept: bool,
    pub(crate) tol: f64,
    pub(crate) max_iter: Option<usize>,
    pub(crate) cache_mb: f64,
}

impl Options {
    pub(super) fn step_cap(&self, n_variables: usize) -> usize {
        self.max_iter.unwrap_or(n_variables.saturating_mul(100).max(10_000_000))
    }
}
