use approx::assert_abs_diff_eq;
use learnable_core::ndarray::{Axis, s};
use learnable_core::prelude::*;
use learnable_graphical::Kalman;
use learnable_linalg::inverse_cholesky;

use crate::assert_refused;

/// A position and a speed. The first state is certain, and only the speed is disturbed, so that
/// predictions are singular.
#[test]
fn smoothing_with_gaps_equals_conditioning_the_whole_joint_law() {
    let (f, q) = (array![[1.0, 1.0], [0.0, 0.9]], array![[0.0, 0.0], [0.0, 0.5]]);
    let (h, r) = (array![[1.0, 0.0], [0.5, 1.0]], array![[0.3, 0.1], [0.1, 0.2]]);
    let nan = f64::NAN;
    let observed = array![[0.2, -0.1], [nan, 0.8], [nan, nan], [2.5, nan], [3.1, 2.0]];
    let model = Kalman::new(array![0.0, 0.0], Array2::zeros((2, 2))).unwrap();
    let model =
        model.transition(f.clone(), q.clone()).unwrap().observation(h.clone(), r.clone()).unwrap();

    let block = |a: usize, b: usize| s![2 * a..2 * a + 2, 2 * b..2 * b + 2];
    let [mut reach, mut shocks, mut map, mut noise] =
        [0; 4].map(|_| Array2::<f64>::zeros((10, 10)));
    for time in 0..5 {
        let mut power = Array2::eye(2);
        for later in time..5 {
            reach.slice_mut(block(later, time)).assign(&power);
            power = f.dot(&power);
        }
        shocks.slice_mut(block(time, time)).assign(&(&q * f64::from(time > 0)));
        map.slice_mut(block(time, time)).assign(&h);
        noise.slice_mut(block(time, time)).assign(&r);
    }
    let (prior, values) = (reach.dot(&shocks).dot(&reach.t()), observed.flatten());
    let present = Vec::from_iter((0..10).filter(|&at| !values[at].is_nan()));
    let (map, noise) =
        (map.select(Axis(0), &present), noise.select(Axis(0), &present).select(Axis(1), &present));
    let whitener = inverse_cholesky((map.dot(&prior).dot(&map.t()) + noise).view()).unwrap();
    let (white, link) =
        (whitener.dot(&values.select(Axis(0), &present)), whitener.dot(&map).dot(&prior));
    let (means, covariance) = (link.t().dot(&white), &prior - link.t().dot(&link));

    let smoothed = model.smooth(observed.view()).unwrap();
    assert_abs_diff_eq!(smoothed.means.flatten(), means, epsilon = 1e-10);
    for (time, found) in smoothed.covariances.outer_iter().enumerate() {
        assert_abs_diff_eq!(found, covariance.slice(block(time, time)), epsilon = 1e-10);
    }
    let expected =
        whitener.diag().ln().sum() - 0.5 * white.dot(&white) - 3.0 * std::f64::consts::TAU.ln();
    assert_abs_diff_eq!(smoothed.log_likelihood, expected, epsilon = 1e-10);
}

#[test]
fn bad_models_and_observations_are_refused() {
    assert_refused(Kalman::new(array![0.0], array![[-1.0]]), "semidefinite");
    let certain = Kalman::new(array![0.0], array![[0.0]]).unwrap();
    assert_refused(certain.filter(array![[1.0, 2.0]].view()), "1 × 1");
    assert_refused(certain.filter(array![[f64::INFINITY]].view()), "finite");
    let exact = certain.observation(array![[1.0]], array![[0.0]]).unwrap();
    assert_refused(exact.filter(array![[1.0]].view()), "at time 0");
}
