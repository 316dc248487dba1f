//! Groups, times and weights.

use learnable_auto::{Auto, Member};
use learnable_core::prelude::*;

use crate::{entry, uniform};

fn quick() -> Auto {
    Auto::new().members([Member::Linear, Member::Kernel, Member::ExtraTrees])
}

#[test]
fn what_only_tells_the_groups_apart_earns_nothing() {
    let (people, luck) = (uniform(100, 4, 1), uniform(100, 1, 2));
    let rows = Array2::from_shape_fn((400, 4), |(row, at)| people[(row / 4, at)]);
    let sample = Sample::new(rows, (0..400).map(|row| luck[(row / 4, 0)]).collect()).unwrap();
    let estimate = |sample: Sample<f64>| quick().fit(&sample).unwrap().leaderboard().estimate;
    assert!(estimate(sample.clone()) < 0.25);
    // The standard deviation of the targets is 0.577.
    assert!(estimate(sample.with_groups((0..400).map(|row| row / 4).collect()).unwrap()) > 0.5);
}

#[test]
fn rows_with_times_choose_what_carries_a_trend_forward() {
    let days = Array2::from_shape_fn((300, 1), |(day, _)| day as f64);
    let sales = (0..300).map(|day| f64::from(day) + 5.0 * (f64::from(day) / 2.0).sin());
    let sample = Sample::new(&days, sales.collect()).unwrap();
    assert!(entry(quick().fit(&sample).unwrap().leaderboard(), "linear").weight < 0.5);

    let model = quick().fit(&sample.with_times(days.into_iter().collect()).unwrap()).unwrap();
    assert!(model.leaderboard().are_later && model.leaderboard().held_out_rows == 150);
    assert!(
        (model.predict(&Features::new(array![[330.0]]).unwrap()).unwrap()[0] - 330.0).abs() < 5.0
    );
}

#[test]
fn weights_count_in_the_model_and_in_its_loss() {
    // Each point has the target x with weight 9, and −x with weight 1. The best is 0.8x, which errs by
    // 0.6 times the root mean square of x.
    let points = uniform(200, 1, 3);
    let rows = Array2::from_shape_fn((400, 1), |(row, _)| points[(row / 2, 0)]);
    let targets = (0..400).map(|row| rows[(row, 0)] * [1.0, -1.0][row % 2]).collect();
    let sample = Sample::new(&rows, targets).unwrap().with_weights([9e6, 1e6].repeat(200)).unwrap();
    let model =
        quick().fit(&sample.with_groups((0..400).map(|row| row / 2).collect()).unwrap()).unwrap();
    assert!((model.predict(&Features::new(array![[0.5]]).unwrap()).unwrap()[0] - 0.4).abs() < 0.01);
    let least = 0.6 * points.pow2().mean().unwrap().sqrt();
    assert!((model.leaderboard().estimate / least - 1.0).abs() < 0.01);
}
