use learnable_core::ndarray::Axis;
use learnable_core::prelude::*;
use learnable_kernel::{Kernel, KernelPca};

use crate::{assert_close, in_f32, refusal, ring};

#[test]
fn training_scores_are_centred_uncorrelated_and_sized_by_the_eigenvalues() {
    let features = ring(150, 4, 0.0).features().clone();
    let model = KernelPca::new().n_components(5).fit(&features).unwrap();
    let scores = model.transform(&features).unwrap().to_dense().unwrap();
    assert!(scores.sum_axis(Axis(0)).iter().all(|sum| sum.abs() < 1e-10));
    let expected = Array2::from_diag(&Array1::from(model.eigenvalues().to_vec()));
    assert_close(&scores.t().dot(&scores), &expected, 1e-10);
    assert_close(&model.embedding().to_owned(), &scores, 1e-10);
    assert!(model.eigenvalues().is_sorted_by(|a, b| a >= b));
}

#[test]
fn new_rows_are_measured_from_the_training_mean_and_spare_components_are_zero() {
    let line = Features::new(array![[10.0, 10.0], [13.0, 14.0], [19.0, 22.0]]).unwrap();
    let model = KernelPca::new().kernel(Kernel::linear()).n_components(3).fit(&line).unwrap();
    let scores = model.transform(&Features::new(array![[6.0, 13.0]]).unwrap()).unwrap();
    assert_close(&scores.to_dense().unwrap(), &array![[-20.0 / 3.0, 0.0, 0.0]], 1e-10);
}

#[test]
fn the_square_matrix_is_asked_for() {
    let rows = ring(400, 2, 0.0).without_targets();
    let tight = Context::new().memory_budget(1 << 19);
    assert!(refusal(KernelPca::new().fit_with(&rows, &tight)).contains("subset"));
    assert!(refusal(KernelPca::new().n_components(401).fit(rows.features())).contains("400"));
}

#[test]
fn f32_rows_give_the_same_scores_even_where_f32_is_too_coarse() {
    let near = ring(700, 6, 0.0);
    let far = near.with_features(near.features().to_dense().unwrap() + 1000.0).unwrap();
    for (kernel, rows) in [(Kernel::rbf(0.5), in_f32(&near)), (Kernel::linear(), in_f32(&far))] {
        let wide = Features::new(rows.features().to_dense().unwrap()).unwrap();
        let scores = |train: &Features| {
            let model = KernelPca::new().kernel(kernel).fit(train).unwrap();
            assert!(model.converged());
            model.transform(&wide).unwrap().to_dense().unwrap()
        };
        assert_close(&scores(rows.features()), &scores(&wide), 1e-3);
    }
}
