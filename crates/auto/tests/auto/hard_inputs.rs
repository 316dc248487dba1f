//! Rows on which some member would fail or blow up.

use learnable_auto::{Auto, Fate, Member};
use learnable_core::prelude::*;
use learnable_core::sprs::TriMat;

use crate::{entry, measured, uniform};

#[test]
fn an_outlier_in_a_new_row_moves_no_member_far_or_below_zero() {
    let train = measured(150, 1, |row| 0.2 + (2.0 * row[0]).exp());
    let outliers = Features::new(array![[1e300, 0.0, 0.0], [-1e300, 1e12, -1e9]]).unwrap();
    for member in Member::ALL {
        let predicted =
            Auto::new().members([member]).fit(&train).unwrap().predict(&outliers).unwrap();
        assert!(predicted.iter().all(|it| (0.0..16.0).contains(it)), "{member:?}: {predicted:?}");
    }
}

#[test]
fn twenty_rows_with_a_class_of_one_row_and_a_class_of_none() {
    let rows = Array2::from_shape_fn((20, 1), |(row, _)| row as f64);
    let labels = (0..20).map(|row| if row == 19 { 3 } else { row / 10 }).collect();
    let sample = Sample::new(rows, labels).unwrap();
    let model = Auto::new().fit(&sample).unwrap();
    assert!(model.leaderboard().entries.iter().all(|it| !matches!(it.fate, Fate::Failed(_))));
    assert_eq!(model.predict(&Features::new(array![[2.0], [14.0]]).unwrap()).unwrap(), [0, 1]);
    let probabilities = model.probabilities(sample.features()).unwrap();
    assert!(
        probabilities.column(2).sum() == 0.0 && probabilities.column(3).iter().all(|&it| it > 0.0)
    );
}

#[test]
fn a_constant_target_is_predicted_exactly() {
    let sample = Sample::new(uniform(30, 2, 2), vec![0.1; 30]).unwrap();
    let model = Auto::new().fit(&sample).unwrap();
    assert_eq!(model.predict(sample.features()).unwrap(), [0.1; 30]);
    assert!(model.leaderboard().entries.iter().all(|entry| entry.loss == Some(0.0)));
}

#[test]
fn wide_sparse_rows_are_never_made_dense() {
    let mut rows = TriMat::new((200, 50_000));
    for row in 0..200 {
        rows.add_triplet(row, row % 2, 1.0);
        rows.add_triplet(row, 100 + 200 * row, 1.0);
    }
    let sample = Sample::new(rows.to_csr(), (0..200).map(|row| row % 2).collect()).unwrap();
    let model = Auto::new().fit(&sample).unwrap();
    assert_eq!(model.predict(sample.features()).unwrap(), sample.targets());
    assert!(matches!(entry(model.leaderboard(), "kernel").fate, Fate::Unsuited(_)));
}

#[test]
fn a_member_that_fails_is_named_and_the_others_go_on() {
    let auto = Auto::new().members([Member::Network, Member::Linear]);
    let context = Context::new().memory_budget(20_000);
    let model = auto.fit_with(&measured(100, 3, |row| row[0]), &context).unwrap();
    assert_eq!(model.leaderboard().chosen(), ["linear"]);
    let warning = model.summary().warning.unwrap();
    assert!(warning.starts_with("`network` failed") && warning.contains("memory"), "{warning}");
}
