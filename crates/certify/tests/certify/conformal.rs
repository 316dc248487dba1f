//! Label sets and intervals.

use ciborium::cbor;
use learnable_bounds::binomial_upper;
use learnable_certify::{Conformal, Design, HoldOut, LabelSets, PredictionIntervals, Questions};
use learnable_core::prelude::*;
use learnable_data::bundled;
use learnable_linear::{Lda, Ridge};

use crate::{assert_near, uniform};

fn held_out<T: learnable_core::Target>(sample: &Sample<T>) -> Sample<T> {
    sample.split(&HoldOut::new().split(sample, &Context::new()).unwrap()).unwrap().1
}

#[test]
fn intervals_miss_as_many_calibration_rows_as_the_rank_leaves() {
    let sample = bundled::diabetes().sample();
    let certified = Conformal::new().intervals(&Ridge::new(), &sample, &Context::new()).unwrap();
    let rows = held_out(&sample);
    let ends = certified.model().predict(rows.features()).unwrap();
    let misses = ends.iter().zip(rows.targets()).filter(|((low, high), y)| *y < low || *y > high);
    // The rank is ⌈222 × 0.9⌉ = 200 of 221.
    assert_eq!(misses.count(), 21);
    assert_near(certified.certificate().bound(), binomial_upper(21, 221, 0.05).unwrap(), 1e-12);
    assert!(certified.certificate().to_string().starts_with("miss rate at most"));
}

#[test]
fn sets_hold_the_prediction_and_nearly_always_the_truth() {
    let sample = bundled::digits().sample();
    let method = Conformal::new().alpha(0.01).overall(true);
    let certified = method.label_sets(&Lda::new(), &sample, &Context::new()).unwrap();
    let (rows, sets) = (held_out(&sample), certified.model());
    let (all, best) =
        (sets.predict(rows.features()).unwrap(), sets.model().predict(rows.features()));
    let misses =
        |labels: &[usize]| all.iter().zip(labels).filter(|(set, y)| !set.contains(y)).count();
    assert_eq!(
        (misses(&best.unwrap()), misses(rows.targets())),
        (0, (rows.n_rows() + 1) / 100 - 1)
    );
    assert!(all.concat().len() < 2 * all.len());
}

#[test]
fn too_few_groups_to_calibrate_exclude_nothing() {
    let sample = bundled::diabetes().sample().with_groups((0..442).map(|row| row % 10).collect());
    let certified = Conformal::new().intervals(&Ridge::new(), &sample.unwrap(), &Context::new());
    let (intervals, certificate) = certified.unwrap().into_parts();
    assert_eq!((intervals.reach(), certificate.bound()), (f64::INFINITY, 0.0));
    assert_eq!(certificate.evidence().groups, Some(5));
    // Nine groups must calibrate, where five do.
    assert!(
        certificate.is_vacuous() && certificate.to_string().contains("about 796 rows would do")
    );
}

#[test]
fn sets_cover_a_rare_class_that_the_overall_rate_would_give_up() {
    let cells = uniform(6000, 2, 4);
    let labels = cells.outer_iter().map(|row| usize::from(row[1] < 0.1 * row[0])).collect();
    let sample = Sample::new(cells.select(learnable_core::ndarray::Axis(1), &[0]), labels).unwrap();
    let covered = |method: Conformal| {
        let certified = method.label_sets(&Lda::new(), &sample, &Context::new()).unwrap();
        let sets = certified.model().predict(sample.features()).unwrap();
        let rare = Vec::from_iter(sets.iter().zip(sample.targets()).filter(|it| *it.1 == 1));
        let share = rare.iter().filter(|it| it.0.contains(&1)).count() as f64 / rare.len() as f64;
        (share, certified.into_parts().1)
    };
    let ((by_class, certificate), (overall, plain)) =
        (covered(Conformal::new()), covered(Conformal::new().overall(true)));
    assert!(overall == 0.0 && by_class >= certificate.table().per_class[1].recall);
    assert!(certificate.table().per_class[1].recall > 0.8 && certificate.bound() == plain.bound());
}

/// The target is the first feature, plus noise of the `size` that the second gives.
fn noisy(rows: usize, seed: u64, size: fn(f64) -> f64) -> Sample<f64> {
    let cells = uniform(rows, 4, seed);
    let targets =
        cells.outer_iter().map(|row| row[0] - 1.0 + size(row[1]) * (row[2] - row[3])).collect();
    Sample::new(cells.select(learnable_core::ndarray::Axis(1), &[0, 1]), targets).unwrap()
}

#[test]
fn intervals_widen_where_rows_are_hard_and_only_there() {
    let certify =
        |size| Conformal::new().intervals(&Ridge::new(), &noisy(4000, 5, size), &Context::new());
    assert!(certify(|_| 1.0).unwrap().model().spread().is_even());

    let size = |feature: f64| (4.0 * feature).exp();
    let (certified, new) = (certify(size).unwrap(), noisy(10_000, 6, size));
    let mut covered = [0.0; 5];
    for (row, (low, high)) in
        certified.model().predict(new.features()).unwrap().into_iter().enumerate()
    {
        let fifth = (5.0 * new.features().cells().row(row).get(1)) as usize;
        covered[fifth] += f64::from((low..=high).contains(&new.targets()[row])) / 2000.0;
    }
    assert!(covered.iter().all(|share| (0.8..1.0).contains(share)), "{covered:?}");
}

#[test]
fn another_programs_intervals_are_narrowed_if_they_are_too_wide() {
    let truth = Vec::from_iter((1..=500).map(f64::from));
    let (ends, questions) = ([(1000.0, -1000.0); 500], Questions::new());
    let found = Conformal::new()
        .calibrate_intervals(&truth, &ends, Design::default(), &questions, &Context::new())
        .unwrap();
    assert_near(found.reach, 451.0 - 1000.0, 1e-9);
    assert_near(found.certificate.bound(), 0.12268, 1e-5);
}

#[test]
fn a_stored_reach_is_a_distance() {
    for (reach, is_sound) in [(0.0, true), (f64::INFINITY, true), (-1.0, false), (f64::NAN, false)]
    {
        let stored = cbor!({"model" => 0, "reach" => reach}).unwrap();
        assert_eq!(stored.deserialized::<LabelSets<u8>>().is_ok(), is_sound);
        assert_eq!(stored.deserialized::<PredictionIntervals<u8>>().is_ok(), is_sound);
    }
}
