use learnable_core::prelude::*;
use learnable_linear::{Perceptron, PerceptronRule};
use ndarray::{Axis, concatenate};

use crate::{assert_close, coin_flips, grid, signs, uniform};

#[test]
fn mistakes_stay_within_novikoffs_bound() {
    let (normal, margin) = (array![0.6, 0.0, -0.8], 0.05);
    for seed in 0..20 {
        let x = uniform((300, 3), seed);
        let clear = Vec::from_iter((0..300).filter(|&i| f64::abs(x.row(i).dot(&normal)) >= margin));
        let x = x.select(Axis(0), &clear);
        let labels = x.dot(&normal).iter().map(|&score| usize::from(score > 0.0)).collect();
        let sample = Sample::new(x, labels).unwrap();
        let model = Perceptron::new().fit_intercept(false).max_iter(2000).fit(&sample).unwrap();
        assert!(model.converged() && model.mistakes() as f64 <= 3.0 / (margin * margin));
        assert_eq!(model.predict(sample.features()).unwrap(), sample.targets());
    }
}

#[test]
fn votes_and_averages_follow_their_definitions() {
    let (x, labels, epochs) = (grid((37, 3), 5, 1), coin_flips(37, 2), 4);
    let (augmented, y) = (concatenate![Axis(1), x, Array2::ones((37, 1))], signs(&labels, 1));
    let (mut w, mut votes, mut sums) = (Array1::zeros(4), Array1::zeros(37), Array1::zeros(37));
    let mut updates = Vec::new();
    for row in (0..epochs).flat_map(|_| 0..37) {
        if y[row] * augmented.row(row).dot(&w) <= 0.0 {
            w.scaled_add(y[row], &augmented.row(row));
            updates.push(row);
        }
        sums += &augmented.dot(&w);
        votes += &augmented.dot(&w).mapv(|score| f64::from(score > 0.0) - f64::from(score < 0.0));
    }

    let (sample, steps) = (Sample::new(x, labels).unwrap(), 37.0 * epochs as f64);
    for (rule, expected) in [
        (PerceptronRule::Last, augmented.dot(&w)),
        (PerceptronRule::Voted, votes / steps),
        (PerceptronRule::Averaged, sums / steps),
    ] {
        let perceptron = Perceptron::new().rule(rule).shuffle(false).max_iter(epochs);
        let model = perceptron.keep_updates(true).fit(&sample).unwrap();
        assert_close(&model.decision_values(sample.features()).unwrap(), &expected, 1e-14);
        assert_eq!((model.updates(0), model.mistakes()), (Some(&updates[..]), updates.len()));
    }
}

#[test]
fn the_seed_decides_the_order() {
    let sample = Sample::new(uniform((50, 3), 1), coin_flips(50, 2)).unwrap();
    let weights = |seed| {
        Perceptron::new()
            .fit_with(&sample, &Context::new().seed(seed))
            .unwrap()
            .weights()
            .to_owned()
    };
    assert_eq!(weights(1), weights(1));
    assert_ne!(weights(1), weights(2));
}
