//! `learnable._native`, the half of the Python package that is Rust.
//!
//! It converts values and errors, and decides nothing. The classes that users see are in `python/`.

mod arrays;
mod bounds;
mod cluster;
mod cma;
mod data;
mod estimators;
mod failure;
mod hmm;
mod keywords;
mod network;
mod one_row;
mod settings;
mod wording;
mod work;
mod workflow;

use std::ffi::OsString;
use std::sync::LazyLock;

use pyo3::prelude::*;

/// Runs the `learnable` command, and gives its exit status.
#[pyfunction]
fn command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| learnable::main(arguments))
}

/// The cores that this process may use, within any limit of its container.
#[pyfunction]
fn cores() -> usize {
    static CORES: LazyLock<usize> =
        LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
    *CORES
}

/// Lets the tests see what a bug does to the interpreter.
#[cfg(debug_assertions)]
#[pyfunction]
fn panic(py: Python<'_>, work: &work::Work) -> failure::Fallible<()> {
    work.run(py, |_| rayon::join(|| Ok(()), || panic!("as the test asked")).0)
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(command, module)?)?;
    module.add_function(wrap_pyfunction!(cores, module)?)?;
    #[cfg(debug_assertions)]
    module.add_function(wrap_pyfunction!(panic, module)?)?;
    module.add_class::<work::Work>()?;
    module.add_class::<cma::CmaRun>()?;
    module.add_class::<hmm::NativeHmm>()?;
    module.add_class::<network::NativeNetwork>()?;
    bounds::register(module)?;
    cluster::register(module)?;
    workflow::register(module)?;
    estimators::register(module)?;
    Ok(())
}
