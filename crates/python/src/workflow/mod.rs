//! `learnable.fit`, `learnable.certify`, and what a model does.

pub(crate) mod answers;
mod audit;
mod certificate;
pub(crate) mod fitting;
mod foreign;
pub(crate) mod job;
pub(crate) mod model;
mod scoring;

use pyo3::prelude::*;

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<model::NativeModel>()?;
    module.add_function(wrap_pyfunction!(fitting::fit, module)?)?;
    module.add_function(wrap_pyfunction!(foreign::certify, module)?)?;
    module.add_function(wrap_pyfunction!(foreign::decide, module)?)?;
    module.add_function(wrap_pyfunction!(audit::certify_predictions, module)?)?;
    Ok(())
}
