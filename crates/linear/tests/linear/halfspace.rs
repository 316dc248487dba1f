use approx::assert_relative_eq;
use learnable_core::prelude::*;
use learnable_linear::Halfspace;
use rstest::rstest;

use crate::{assert_refused, coin_flips, grid, signs, uniform};

fn points(values: Array2<f64>) -> Features {
    Features::new(values).unwrap()
}

#[rstest]
fn generic_points_have_covers_count(#[values(true, false)] fit_intercept: bool) {
    let class = Halfspace::new().fit_intercept(fit_intercept);
    for (m, d) in (1..=8).flat_map(|m| (1..=3).map(move |d| (m, d))) {
        let points = points(uniform((m, d), 1));
        assert_eq!(class.labellings(&points).unwrap() as f64, class.growth(m, d), "{m} in {d}");
        assert_eq!(class.shatters(&points).unwrap(), m <= class.vc_dimension(d));
    }
}

#[test]
fn growth_has_its_known_values() {
    let class = Halfspace::new();
    assert_eq!([0, 3, 4, 1000].map(|m| class.growth(m, 2)), [1.0, 8.0, 14.0, 999_002.0]);
    // With twice as many points as parameters, half of all labellings remain.
    assert_relative_eq!(class.growth(400, 199), 399f64.exp2(), max_relative = 1e-12);
    assert_eq!(class.growth(usize::MAX, usize::MAX), f64::INFINITY);
}

#[test]
fn degenerate_points_have_fewer_labellings() {
    let labellings = |values| Halfspace::new().labellings(&points(values)).unwrap();
    assert_eq!(labellings(array![[0.0, 0.0], [1.0, 1.0], [2.0, 2.0]]), 6);
    assert_eq!(labellings(array![[0.0, 0.0], [1.0, 1.0f64.next_up()], [2.0, 2.0]]), 8);
    assert_eq!(labellings(array![[1.0, 2.0], [1.0, 2.0]]), 2);
    assert_eq!(labellings(array![[5e-324], [-1.7e308], [0.0], [1.7e308]]), 8);
    // There are 104 threshold functions of three bits.
    assert_eq!(labellings(Array2::from_shape_fn((8, 3), |(i, bit)| (i >> bit & 1) as f64)), 104);
}

#[rstest]
fn the_program_succeeds_just_where_the_exact_test_does(#[values(true, false)] fit_intercept: bool) {
    let (class, mut separable) = (Halfspace::new().fit_intercept(fit_intercept), 0);
    let mut undecided = 0;
    for seed in 0..600 {
        let (n, d) = (2 + seed as usize % 11, 1 + seed as usize % 5);
        let x = match seed % 3 {
            0 => uniform((n, d), seed),
            1 => grid((n, d), 3, seed),
            _ => grid((n, d), 3, seed) + uniform((n, d), seed + 1) * 1e-11,
        };
        let sample = Sample::new(x, coin_flips(n, seed + 1000)).unwrap().with_n_classes(2).unwrap();
        let labels: Vec<_> = sample.targets().iter().map(|&label| label == 1).collect();
        match (class.separates(sample.features(), &labels).unwrap(), class.fit(&sample)) {
            (true, Ok(model)) => {
                let values = model.decision_values(sample.features()).unwrap();
                let margins = signs(sample.targets(), 1) * values.column(0);
                assert_relative_eq!(margins.fold(f64::MAX, |a, &b| a.min(b)), 1.0, epsilon = 1e-2);
                separable += 1;
            }
            (false, outcome) => assert_refused(outcome, "no hyperplane separates class 1"),
            // Nudged grid points can be parted by a product of nudges, which rounding swamps.
            (true, Err(Error::Numerical(_))) if seed % 3 == 2 => undecided += 1,
            (true, Err(error)) => panic!("seed {seed}: {error}"),
        }
    }
    assert!((150..450).contains(&separable), "{separable}");
    assert!(undecided <= 5, "{undecided}");
}

#[test]
fn the_program_parts_many_rows_far_from_the_origin() {
    let x = uniform((1500, 10), 1);
    let labels = x.outer_iter().map(|x| usize::from(x[0] + x[3] - x[7] > 0.2)).collect();
    let sample = Sample::new(x + 1e6, labels).unwrap();
    let model = Halfspace::new().fit(&sample).unwrap();
    assert_eq!(model.predict(sample.features()).unwrap(), sample.targets());
}
