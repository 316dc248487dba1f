//! The dense routines against their defining equations. Both back ends must pass.

mod decompositions;
mod in_place;
mod partial;
mod products;
mod systems;

use learnable_core::prelude::*;
use learnable_linalg::backend;
use ndarray::ArrayView2;
use rand::RngExt;

fn random(shape: (usize, usize), seed: u64) -> Array2<f64> {
    let mut random = Context::new().seed(seed).random();
    Array2::from_shape_simple_fn(shape, || random.random_range(-1.0..1.0))
}

/// The product by its definition, which uses neither back end.
fn times(a: ArrayView2<'_, f64>, b: ArrayView2<'_, f64>) -> Array2<f64> {
    let entry = |(i, j)| a.row(i).iter().zip(b.column(j)).map(|(a, b)| a * b).sum();
    Array2::from_shape_fn((a.nrows(), b.ncols()), entry)
}

fn on_threads<R: Send>(threads: usize, work: impl FnOnce() -> R + Send) -> R {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

#[test]
fn the_feature_chooses_the_back_end() {
    let expected = if cfg!(feature = "openblas") { "openblas" } else { "embedded" };
    assert_eq!(backend().to_string(), expected);
}

#[cfg(feature = "openblas")]
#[test]
#[allow(unsafe_code)]
fn openblas_is_held_to_one_thread() {
    // SAFETY: this is the signature in OpenBLAS's `cblas.h`.
    unsafe extern "C" {
        safe fn openblas_get_num_threads() -> std::ffi::c_int;
    }
    let a = random((50, 50), 0);
    learnable_linalg::product(a.view(), a.view()).unwrap();
    assert_eq!(openblas_get_num_threads(), 1);
}
