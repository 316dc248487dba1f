use learnable_core::prelude::*;
use learnable_data::bundled;
use learnable_linear::Lda;
use ndarray::Axis;

use crate::{assert_close, assert_refused};

#[test]
fn the_decision_value_is_the_log_odds() {
    // The means are 1 and 6, the pooled variance is (2 + 8)/3, and the prior odds are 3 to 2.
    let x = array![[0.0], [2.0], [4.0], [6.0], [8.0]];
    let sample = Sample::new(x, vec![0, 0, 1, 1, 1]).unwrap();
    let fisher = Lda::fisher().fit(&sample).unwrap();
    assert_close(fisher.weights().iter().chain(fisher.intercepts()), &[1.5, -1.5 * 3.5], 1e-14);

    let midway = Features::new(array![[3.5]]).unwrap();
    let model = Lda::new().fit(&sample).unwrap();
    assert_close(&model.probabilities(&midway).unwrap(), &[0.4, 0.6], 1e-14);
    assert_close(Lda::new().ridge(5.0 / 3.0).fit(&sample).unwrap().weights(), &[1.0], 1e-14);
}

#[test]
fn the_projection_whitens_the_classes() {
    let sample = bundled::iris().sample();
    let model = Lda::new().fit(&sample).unwrap();
    let mut projected = model.transform(sample.features()).unwrap().to_dense().unwrap();
    for mut class in projected.axis_chunks_iter_mut(Axis(0), 50) {
        class -= &class.mean_axis(Axis(0)).unwrap();
    }
    assert_close(&(projected.t().dot(&projected) / 147.0), &Array2::eye(2), 1e-12);

    let first = Lda::new().n_components(1).fit(&sample).unwrap();
    assert_eq!(first.transform(sample.features()).unwrap().n_features(), 1);
}

#[test]
fn units_and_repeated_columns_do_not_matter() {
    let sample = bundled::iris().sample();
    let x = sample.features().to_dense().unwrap().select(Axis(1), &[0, 1, 2, 3, 0]);
    let changed = sample.with_features(x * array![1e-9, 1.0, 1e9, -1.0, 7.0]).unwrap();
    let probabilities =
        |sample: &Sample<usize>| Lda::new().fit(sample)?.probabilities(sample.features());
    assert_close(&probabilities(&changed).unwrap(), &probabilities(&sample).unwrap(), 1e-10);
}

#[test]
fn full_shrinkage_points_from_mean_to_mean() {
    let x = array![[0.0, 0.0], [2.0, 2.0], [3.0, 1.0], [5.0, 3.0]];
    let model = Lda::new().shrinkage(1.0).fit(&Sample::new(x, vec![0, 0, 1, 1]).unwrap()).unwrap();
    assert_close(model.weights(), &[1.5, 0.5], 1e-14);
}

#[test]
fn classes_without_any_spread_need_a_ridge() {
    let sample = Sample::new(array![[0.0], [1.0]], vec![0, 1]).unwrap();
    assert_refused(Lda::new().fit(&sample), "`ridge`");
    let model = Lda::new().ridge(1.0).fit(&sample).unwrap();
    assert_eq!(model.predict(sample.features()).unwrap(), [0, 1]);
}
