use learnable_core::metrics::mistakes;
use learnable_core::prelude::*;
use learnable_linear::{Intervals, Rectangle};

use crate::{assert_refused, coin_flips, grid, sparse, uniform};

#[test]
fn no_union_of_intervals_makes_fewer_mistakes() {
    const LEVELS: u32 = 9;
    for seed in 0..60 {
        let (x, labels) = (grid((25, 1), LEVELS, seed), coin_flips(25, seed + 100));
        let sample = sparse(&Sample::new(&x, labels.clone()).unwrap());
        for most in 1..=4 {
            // A set of levels is a bit mask, whose intervals begin where a bit follows a gap.
            let size = |set: u32| (set & !(set << 1)).count_ones() as usize;
            let errors = |set: u32| {
                x.iter()
                    .zip(&labels)
                    .filter(|&(&x, &y)| (set >> x as u32 & 1) as usize != y)
                    .count()
            };
            let sets = (0..1 << LEVELS).filter(|&set| size(set) <= most);
            let best = sets.map(|set| (errors(set), size(set))).min().unwrap();

            let model = Intervals::new().max_intervals(most).fit(&sample).unwrap();
            let found = mistakes(&labels, &model.predict(sample.features()).unwrap()).unwrap();
            assert_eq!((found, model.intervals().len()), best);
        }
    }
}

#[test]
fn intervals_part_adjacent_and_extreme_values() {
    let x = array![[-1.7e308], [0.0], [5e-324], [1.0], [1.0f64.next_up()], [1e308], [1.7e308]];
    for first in 0..2 {
        let sample = Sample::new(&x, (first..first + 7).map(|row| row % 2).collect()).unwrap();
        let model = Intervals::new().max_intervals(usize::MAX).fit(&sample).unwrap();
        assert_eq!(model.predict(sample.features()).unwrap(), sample.targets());
    }
}

#[test]
fn the_rectangle_is_consistent_and_inside_the_target() {
    let x = uniform((400, 3), 1);
    let labels = x.outer_iter().map(|x| usize::from(x.iter().all(|x| x.abs() < 0.6))).collect();
    let sample = Sample::new(x, labels).unwrap();
    let model = Rectangle::new().fit(&sample).unwrap();
    assert_eq!(model.predict(sample.features()).unwrap(), sample.targets());
    assert!(model.sides().unwrap().iter().all(|&(low, high)| -0.6 < low && high < 0.6));
}

#[test]
fn without_a_positive_row_the_region_is_empty() {
    let sample = Sample::new(array![[0.0], [1.0]], vec![0, 0]).unwrap();
    assert_eq!(Rectangle::new().fit(&sample).unwrap().sides(), None);
    assert_eq!(Intervals::new().fit(&sample).unwrap().intervals(), []);
}

#[test]
fn a_region_takes_two_classes_and_intervals_one_feature() {
    let three = Sample::new(array![[0.0], [1.0], [2.0]], vec![0, 1, 2]).unwrap();
    assert_refused(Rectangle::new().fit(&three), "3 classes");
    assert_refused(Intervals::new().fit(&three), "3 classes");
    let wide = Sample::new(array![[0.0, 1.0]], vec![1]).unwrap();
    assert_refused(Intervals::new().fit(&wide), "one feature");
}
