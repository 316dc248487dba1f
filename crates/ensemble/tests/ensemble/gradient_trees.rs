//! The trees of gradient boosting, however they are grown, stored or applied.

use approx::assert_relative_eq;
use learnable_core::metrics::mean_squared_error;
use learnable_core::prelude::*;
use learnable_core::rand::RngExt;
use learnable_core::{Column, Schema, sprs::CsMat};
use learnable_ensemble::{GradientBoosting, TreeShape};
use rstest::rstest;

use crate::gradient::squared_error;
use crate::{column, on_threads};

/// Numbers with gaps, a category of 6 levels with gaps, and one of `n_shops` levels.
fn mixed(n_rows: usize, n_shops: usize, seed: u64) -> Sample<f64> {
    let mut random = Context::new().seed(seed).random();
    let mut row = |_| {
        let [x, y, kind, shop, gap, noise] = random.random::<[f64; 6]>();
        let (kind, shop) = ((6.0 * kind).floor(), (n_shops as f64 * shop).floor());
        let mut cells = [x, (9.0 * y).floor(), kind, shop];
        let target = (9.0 * x).sin() * y + kind % 3.0 + shop % 2.0 + noise - 5.0;
        if gap < 0.3 {
            cells[(10.0 * gap) as usize] = f64::NAN;
        }
        (cells, target + f64::from(gap < 0.1))
    };
    let (cells, targets): (Vec<_>, _) = (0..n_rows).map(&mut row).unzip();
    let levels =
        |name: &str, count: usize| Column::categorical(name, (0..count).map(|it| format!("l{it}")));
    let columns = vec![
        Column::numeric("x"),
        Column::numeric("y"),
        levels("kind", 6),
        levels("shop", n_shops),
    ];
    Sample::new(Features::table(cells.into(), Schema::new(columns).unwrap()).unwrap(), targets)
        .unwrap()
}

fn drawing(shape: TreeShape) -> GradientBoosting {
    GradientBoosting::new()
        .n_estimators(12)
        .learning_rate(0.3)
        .tree_shape(shape)
        .subsample(0.6)
        .max_features(0.7)
}

#[rstest]
fn rows_go_in_prediction_where_they_went_in_training_on_any_threads(
    #[values(TreeShape::BestFirst, TreeShape::Symmetric, TreeShape::Varied)] shape: TreeShape,
    #[values(400, 3000)] n_shops: usize,
) {
    let sample = mixed(65_000, n_shops, 0);
    let boosting = drawing(shape).early_stopping(false);
    let model = on_threads(1, || boosting.fit(&sample).unwrap());
    assert!(on_threads(3, || boosting.fit(&sample).unwrap()) == model);
    let losses = model.training_losses();
    assert!(losses.is_sorted_by(|a, b| a >= b) && losses[12] < losses[0] / 2.0);
    assert_relative_eq!(squared_error(boosting, &sample), 2.0 * losses[12], max_relative = 1e-9);
}

/// The noise has a variance of 1/12, and the shops one of 1/4. Only an eighth of them have a bin, so
/// bins alone leave more than 0.3. Every node has rows enough to glance.
#[test]
fn a_glance_at_some_of_many_levels_shows_that_they_tell() {
    let (train, test) = (mixed(20_000, 2100, 0), mixed(5000, 2100, 1));
    let boosting = GradientBoosting::new().n_estimators(40).learning_rate(0.2);
    let model = boosting.min_samples_leaf(2048).fit(&train).unwrap();
    let error = mean_squared_error(test.targets(), &model.predict(test.features()).unwrap());
    let error = error.unwrap();
    assert!(error < 0.3, "{error}");
}

/// Threads share the rows of few columns, and the columns of many. 70 are more than one copy takes.
#[rstest]
fn threads_change_no_tree_at_any_width(#[values(13, 40, 70, 300)] width: usize) {
    let mut random = Context::new().random();
    let cells = Array2::from_shape_fn((800_000 / width, width), |_| random.random::<f64>());
    let targets = cells.rows().into_iter().map(|row| row[0] + row[width / 2] * row[width - 1]);
    let sample = Sample::new(cells.clone(), targets.collect()).unwrap();
    let boosting =
        GradientBoosting::new().n_estimators(12).learning_rate(0.3).early_stopping(false);
    let [model, shared] = [1, 3].map(|count| on_threads(count, || boosting.fit(&sample).unwrap()));
    assert!(model == shared);
    let used = [0, width / 2, width - 1].map(|column| model.feature_importances()[column]);
    assert!(used.iter().all(|&share| share > 0.1) && used.iter().sum::<f64>() > 0.99);
}

#[rstest]
fn many_rows_get_exactly_what_each_gets_alone(#[values(8, 200, 300)] leaves: usize) {
    let (first, second) = (mixed(3000, 300, 0), mixed(3000, 300, 1));
    let boosting = drawing(TreeShape::Varied).max_leaf_nodes(leaves).min_samples_leaf(1);
    // Other rows have other bins, so a column gets more thresholds than a byte can count.
    let model = boosting.fit(&first).unwrap();
    let model = boosting.n_estimators(40).resume(&model, &second).unwrap();
    let new = mixed(700, 330, 2);
    let alone = |row| model.predict(&new.features().select(&[row]).unwrap()).unwrap()[0];
    assert_eq!(model.predict(new.features()).unwrap(), Vec::from_iter((0..700).map(alone)));
}

/// Where x is 0 the target rises with y, and where it is 1, with z.
#[test]
fn a_symmetric_tree_makes_one_test_at_each_depth() {
    let cells = Vec::from_iter((0..8).map(|row| [row >> 2, row >> 1 & 1, row & 1].map(f64::from)));
    let target = |&[x, y, z]: &[f64; 3]| 100.0 * x + (1.0 - x) * 4.0 * y + x * 2.0 * z;
    let sample =
        Sample::new(Array2::from(cells.clone()), cells.iter().map(target).collect()).unwrap();
    let step = GradientBoosting::new().n_estimators(1).learning_rate(1.0).max_leaf_nodes(4);
    assert!(squared_error(step.clone(), &sample) < 1e-20);
    assert_relative_eq!(
        squared_error(step.tree_shape(TreeShape::Symmetric), &sample),
        0.5,
        max_relative = 1e-9
    );
}

#[test]
fn one_threshold_lies_anywhere_and_all_find_the_step() {
    let sample = Sample::new(
        column((0..100).map(f64::from)),
        (0..100).map(|x| f64::from(x >= 30)).collect(),
    );
    let sample = sample.unwrap();
    let stump = GradientBoosting::new().n_estimators(1).max_leaf_nodes(2).min_samples_leaf(1);
    let edge = |stump: &GradientBoosting, seed| {
        let model = stump.fit_with(&sample, &Context::new().seed(seed)).unwrap();
        let predicted = model.predict(sample.features()).unwrap();
        predicted.iter().filter(|&&it| it == predicted[0]).count()
    };
    assert_eq!(edge(&stump, 0), 30);
    let edges = Vec::from_iter((0..400).map(|seed| edge(&stump.clone().n_thresholds(1), seed)));
    for quarter in 0..4 {
        assert!((70..130).contains(&edges.iter().filter(|&&edge| edge / 25 == quarter).count()));
    }
}

/// Each row has 6 cells among the first 60 columns, and 4 among all.
fn words(n_rows: usize, width: usize) -> Sample<usize> {
    let (mut random, mut cells) = (Context::new().random(), CsMat::zero((0, width)));
    let mut labels = Vec::new();
    for _ in 0..n_rows {
        let mut columns = Vec::from_iter(
            (0..10).map(|at| random.random_range(0..if at < 6 { 60 } else { width })),
        );
        columns.sort_unstable();
        columns.dedup();
        let values = Vec::from_iter(columns.iter().map(|_| f64::from(random.random_range(-1..4))));
        labels.push(usize::from(columns[0] < 6 && values[0] != 0.0));
        cells = cells
            .append_outer_csvec(learnable_core::sprs::CsVec::new(width, columns, values).view());
    }
    Sample::new(cells, labels).unwrap()
}

#[rstest]
fn sparse_rows_give_the_model_of_their_dense_copy(
    #[values(TreeShape::BestFirst, TreeShape::Varied)] shape: TreeShape,
) {
    let (sparse, boosting) = (words(5000, 400), drawing(shape).min_samples_leaf(2));
    let dense = sparse.with_features(sparse.features().to_dense().unwrap()).unwrap();
    let [of_sparse, of_dense] =
        [sparse, dense].map(|it| on_threads(2, || boosting.fit(&it).unwrap()));
    assert!(of_sparse == of_dense);
}

#[test]
fn sparse_rows_need_no_room_for_their_empty_cells() {
    // A byte for each cell would be 2 GB.
    let (sample, context) = (words(4000, 500_000), Context::new().memory_budget(1 << 26));
    let model = GradientBoosting::new().n_estimators(30).fit_with(&sample, &context).unwrap();
    assert!(crate::error(&model, &sample) < 0.05);
}

#[test]
fn a_few_drawn_rows_are_still_split() {
    let sample =
        Sample::new(column((0..150).map(f64::from)), (0..150).map(f64::from).collect()).unwrap();
    assert!(
        squared_error(GradientBoosting::new().n_estimators(100).subsample(0.15), &sample) < 20.0
    );
}
