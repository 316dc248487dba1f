use approx::assert_abs_diff_eq;
use learnable_core::prelude::*;
use learnable_core::{Column, Schema, Shapley};
use learnable_data::bundled::{diabetes, digits, wine};
use learnable_ensemble::ExtraTrees;

use crate::{column, error, halves, on_threads};

fn rows(values: impl IntoIterator<Item = f64>) -> Features {
    Features::new(column(values)).unwrap()
}

/// Geurts, Ernst and Wehenkel (2006), section 4: in one dimension, the limit is a linear spline.
#[test]
fn the_mean_of_many_trees_joins_the_rows_with_straight_lines() {
    let sample = Sample::new(column([0.0, 1.0, 5.0]), vec![0.0, 1.0, 0.0]).unwrap();
    let model = ExtraTrees::new().n_estimators(4000).fit(&sample).unwrap();
    let found = model.predict(&rows([-1.0, 0.25, 1.0, 2.0, 4.0])).unwrap();
    assert_abs_diff_eq!(found[..], [0.0, 0.25, 1.0, 0.75, 0.25][..], epsilon = 0.03);
}

#[test]
fn neighbouring_and_extreme_doubles_are_told_apart() {
    let values = [f64::MIN, -5e-324, 0.0, 1.0, 1f64.next_up(), f64::MAX];
    let sample = Sample::new(column(values), vec![0, 1, 0, 1, 0, 1]).unwrap();
    let model = ExtraTrees::new().fit(&sample).unwrap();
    assert!(model.trees().iter().all(|tree| error(tree, &sample) == 0.0));
}

#[test]
fn every_tree_tells_levels_and_gaps_apart() {
    let columns = vec![Column::categorical("shop", ["a", "b", "c"]), Column::numeric("age")];
    let cell = |(row, column): (usize, usize)| match column {
        0 => [0.0, 1.0, 2.0, f64::NAN][row % 4],
        _ => [20.0, 30.0, f64::NAN][row / 4],
    };
    let table =
        Features::table(Array2::from_shape_fn((12, 2), cell), Schema::new(columns).unwrap());
    let sample = Sample::new(table.unwrap(), Vec::from_iter((0..12).map(f64::from))).unwrap();
    let model = ExtraTrees::new().max_features(1).fit(&sample).unwrap();
    for tree in model.trees() {
        assert_eq!(tree.predict(sample.features()).unwrap(), sample.targets());
    }
    let shares = model.shares(sample.features(), 0, &[0, 1], 2).unwrap();
    assert_abs_diff_eq!(shares.base, 5.5, epsilon = 1e-9);
    for (row, target) in shares.columns.outer_iter().zip(sample.targets()) {
        assert_abs_diff_eq!(shares.base + row.sum(), target, epsilon = 1e-9);
    }
}

#[test]
fn digits_are_read_well_on_any_number_of_threads() {
    let ((train, test), trees) = (halves(&digits().sample()), ExtraTrees::new().n_estimators(50));
    let model = on_threads(1, || trees.fit(&train).unwrap());
    assert!(error(&model, &test) < 0.04);
    assert_eq!(model, on_threads(3, || trees.fit(&train).unwrap()));
}

#[test]
fn resuming_gives_the_trees_of_one_fit() {
    let (sample, trees) = (diabetes().sample(), |count| ExtraTrees::new().n_estimators(count));
    let resumed = trees(6).resume(&trees(2).fit(&sample).unwrap(), &sample).unwrap();
    assert_eq!(resumed, trees(6).fit(&sample).unwrap());
}

#[test]
fn nothing_is_out_of_bag_without_the_bootstrap() {
    let (sample, trees) = (wine().sample(), ExtraTrees::new().n_estimators(40));
    let model = trees.fit(&sample).unwrap();
    assert!(model.bags().iter().all(|bag| bag.left_out().next().is_none()));
    let refusals = [
        model.permutation_importances(&sample, &Context::new()).unwrap_err(),
        trees.clone().oob_score(true).fit(&sample).unwrap_err(),
        trees.clone().max_samples(0.5).fit(&sample).unwrap_err(),
    ];
    assert!(refusals.iter().all(|it| it.to_string().contains("bootstrap")), "{refusals:?}");
    let bagged = trees.bootstrap(true).oob_score(true).fit(&sample).unwrap();
    assert!(bagged.oob_error().unwrap() < 0.06);
}

#[test]
fn a_tree_owes_nothing_to_the_rows_outside_its_bag() {
    let (sample, trees) = (wine().sample(), ExtraTrees::new().n_estimators(1).bootstrap(true));
    let model = trees.fit(&sample).unwrap();
    let mut rows = sample.features().to_dense().unwrap();
    model.bags()[0].left_out().for_each(|row| rows.row_mut(row).mapv_inplace(|it| 1.3 * it));
    let changed = trees.fit(&Sample::new(rows, sample.targets().to_vec()).unwrap()).unwrap();
    assert_eq!(changed.trees(), model.trees());
}
