//! The catalogue's estimators, for the classes that stand in for scikit-learn's.

mod attributes;
mod catalogue;
mod fit;
mod fitting;
mod learnt;
mod rows;

use pyo3::prelude::*;

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(catalogue::declarations, module)?)?;
    module.add_function(wrap_pyfunction!(fitting::fit_estimator, module)?)?;
    module.add_class::<catalogue::Declaration>()?;
    module.add_class::<fit::Fit>()
}
