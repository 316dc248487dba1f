//! The generators, against their formulas.

use learnable_core::ndarray::Axis;
use learnable_core::prelude::*;
use learnable_data::generate;

fn points<T: Copy>(sample: Result<Sample<T>>) -> Vec<(Vec<f64>, T)> {
    let sample = sample.unwrap();
    let rows = sample.features().to_dense().unwrap();
    rows.outer_iter().map(|row| row.to_vec()).zip(sample.targets().iter().copied()).collect()
}

#[track_caller]
fn assert_close(found: f64, expected: f64) {
    assert!((found - expected).abs() < 1e-12, "{found} is not {expected}");
}

#[test]
fn the_seed_fixes_the_draws() {
    let draw = |seed| points(generate::moons(10, 0.1, &Context::new().seed(seed)));
    assert_eq!(draw(1), draw(1));
    assert_ne!(draw(1), draw(2));
}

#[test]
fn noiseless_points_lie_on_their_curves() {
    let context = Context::new();
    for (x, class) in points(generate::moons(21, 0.0, &context)) {
        let (centre, side) = [([0.0, 0.0], 1.0), ([1.0, 0.5], -1.0)][class];
        assert_close((x[0] - centre[0]).hypot(x[1] - centre[1]), 1.0);
        assert!(side * (x[1] - centre[1]) > -1e-12);
    }
    for (x, class) in points(generate::circles(21, 0.3, 0.0, &context)) {
        assert_close(x[0].hypot(x[1]), [1.0, 0.3][class]);
    }
    for (x, class) in points(generate::xor(8, 0.0, &context)) {
        assert_close(x[0] * x[1], [1.0, -1.0][class]);
    }
    for pair in points(generate::spirals(20, 1.5, 0.0, &context)).chunks(2) {
        assert_close((pair[0].0[0] + pair[1].0[0]).hypot(pair[0].0[1] + pair[1].0[1]), 0.0);
    }
    for (x, t) in points(generate::swiss_roll(20, 0.0, &context)) {
        assert_close(x[0].hypot(x[2]), t);
    }
    for (x, _) in points(generate::s_curve(20, 0.0, &context)) {
        assert_close(x[0].hypot(x[2].abs() - 1.0), 1.0);
    }
    for (x, y) in points(generate::linear(20, array![2.0, -1.0].view(), 0.0, &context)) {
        assert_close(2.0 * x[0] - x[1], y);
    }
}

#[test]
fn moments_are_the_stated_ones() {
    let blob = generate::blobs(20_000, array![[3.0, -5.0]].view(), 2.0, &Context::new()).unwrap();
    let x = blob.features().to_dense().unwrap();
    // Five standard errors.
    assert!(x.mean_axis(Axis(0)).unwrap().abs_diff_eq(&array![3.0, -5.0], 0.07));
    assert!(x.std_axis(Axis(0), 0.0).abs_diff_eq(&array![2.0, 2.0], 0.05));

    // E sin(πUV) = 0.52466 by quadrature, and the other terms have the mean 5/3 + 5 + 5/2.
    let friedman = generate::friedman1(20_000, 1.0, &Context::new()).unwrap();
    assert!((friedman.targets().iter().sum::<f64>() / 20_000.0 - 14.4133).abs() < 0.18);
}

#[test]
fn bad_settings_are_named() {
    let message = |sample: Result<Sample<usize>>| sample.unwrap_err().to_string();
    assert!(message(generate::moons(0, 0.1, &Context::new())).contains("`rows`"));
    assert!(message(generate::xor(4, -1.0, &Context::new())).contains("`noise`"));
    assert!(message(generate::circles(4, 1.0, 0.0, &Context::new())).contains("`factor`"));
}
