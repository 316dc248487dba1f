//! What the mathematics promises.

use std::f64::consts::TAU;

use approx::assert_abs_diff_eq;
use learnable_core::prelude::*;
use learnable_core::sprs::CsMat;
use learnable_manifold::*;
use ndarray::{Axis, concatenate, s};

use crate::{mapped, roll};

fn distances(points: &Array2<f64>) -> Array2<f64> {
    let apart = |(a, b)| (&points.row(a) - &points.row(b)).pow2().sum().sqrt();
    Array2::from_shape_fn((points.nrows(), points.nrows()), apart)
}

#[test]
fn all_components_rebuild_the_rows_and_whitening_leaves_unit_variance() {
    let rows = roll(0..100);
    let model = Pca::new().n_components(3).whiten(true).fit(&rows).unwrap();
    let scores = mapped(&model, &rows);
    assert_abs_diff_eq!(scores.t().dot(&scores) / 99.0, Array2::eye(3), epsilon = 1e-12);
    let rebuilt = model.inverse_transform(&Features::new(scores).unwrap()).unwrap();
    assert_abs_diff_eq!(rebuilt.to_dense().unwrap(), rows.to_dense().unwrap(), epsilon = 1e-11);
}

#[test]
fn wide_sparse_rows_have_the_components_of_their_used_columns() {
    let narrow = roll(0..100).to_dense().unwrap().mapv(|value| value.max(0.0));
    let wide = concatenate![Axis(1), narrow, Array2::zeros((100, 3000))];
    let [(a, narrow), (b, wide)] = [
        Features::new(narrow).unwrap(),
        Features::new(CsMat::csr_from_dense(wide.view(), 0.0)).unwrap(),
    ]
    .map(|rows| {
        let weights = (0..100).map(|row| f64::from(row % 3)).collect();
        let sample = Sample::unlabelled(&rows).unwrap().with_weights(weights).unwrap();
        (Pca::new().fit_with(&sample, &Context::new()).unwrap(), rows)
    });
    assert_abs_diff_eq!(mapped(&a, &narrow), mapped(&b, &wide), epsilon = 1e-9);
    assert_abs_diff_eq!(
        a.explained_variance_ratio(),
        b.explained_variance_ratio(),
        epsilon = 1e-12
    );
}

#[test]
fn scaling_recovers_distances_also_to_new_rows_and_spare_axes_are_zero() {
    let all = distances(&roll(0..50).to_dense().unwrap());
    let mds = Mds::new().metric(Metric::Precomputed).n_components(4);
    let model = mds.fit(&Features::new(all.slice(s![..40, ..40])).unwrap()).unwrap();
    let points = mapped(&model, &Features::new(all.slice(s![.., ..40])).unwrap());
    assert_abs_diff_eq!(distances(&points), all, epsilon = 1e-9);
    assert_eq!((model.eigenvalues()[3], points[(7, 3)]), (0.0, 0.0));
}

#[test]
fn landmarks_measure_a_curve_exactly_for_few_new_rows_or_many() {
    let zigzag = |steps: Array1<f64>| {
        let point = |step: &f64| [0.8 * step, 0.6 * (step - 100.0).abs()];
        Features::new(Array2::from(steps.iter().map(point).collect::<Vec<_>>())).unwrap()
    };
    let isomap = Isomap::new().radius(1.1).n_components(1).n_landmarks(70);
    let model = isomap.fit(&zigzag(Array1::range(0.0, 201.0, 1.0))).unwrap();
    let start = model.embedding()[(0, 0)];
    for stride in [1.0, 50.0] {
        let steps = Array1::range(0.5, 200.0, stride);
        let along = (mapped(&model, &zigzag(steps.clone())) - start).abs();
        assert_abs_diff_eq!(along.column(0), steps, epsilon = 1e-8);
    }
}

#[test]
fn a_ring_keeps_its_shape_though_both_eigenvalues_are_equal() {
    let point = |row| [(TAU * f64::from(row) / 200.0).cos(), (TAU * f64::from(row) / 200.0).sin()];
    let ring = Features::new(Array2::from((0..200).map(point).collect::<Vec<_>>())).unwrap();
    let model = Eigenmap::new().n_neighbors(2).fit(&ring).unwrap();
    let radii = model.embedding().pow2().sum_axis(Axis(1));
    assert_abs_diff_eq!(radii, Array1::from_elem(200, 1.0 / 200.0), epsilon = 1e-10);
    assert_abs_diff_eq!(model.eigenvalues()[1], 1.0 - (TAU / 200.0).cos(), epsilon = 1e-14);
}
