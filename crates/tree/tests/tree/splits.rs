use approx::assert_abs_diff_eq;
use learnable_core::prelude::*;
use learnable_core::rand::RngExt;
use learnable_core::{ClassWeight, Column};
use learnable_tree::{Criterion, Node, Test, Tree, TreeSplitter};
use rstest::rstest;

use crate::{column, table};

const CLASSES: usize = 3;
const LEVELS: usize = 6;

/// Columns with few values, many values, mostly zeros, holes, and levels with holes.
fn mixed(rows: usize, seed: u64) -> Sample<usize> {
    let mut random = Context::new().seed(seed).random();
    let cells = Array2::from_shape_fn((rows, 5), |(_, column)| match column {
        0 => f64::from(random.random_range(-2..3)),
        1 => random.random_range(-1.0..1.0),
        2 if random.random_bool(0.7) => 0.0,
        3 | 4 if random.random_bool(0.2) => f64::NAN,
        2 | 3 => random.random_range(-1.0..1.0),
        _ => random.random_range(0..LEVELS) as f64,
    });
    let mut columns: Vec<_> = (0..4).map(|j| Column::numeric(j.to_string())).collect();
    columns.push(Column::categorical("level", (0..LEVELS).map(|level| level.to_string())));
    let labels = (0..rows).map(|_| random.random_range(0..CLASSES)).collect();
    let weights = (0..rows).map(|_| random.random_range(0.1..3.0)).collect();
    Sample::new(table(columns, cells), labels).unwrap().with_weights(weights).unwrap()
}

/// Every way to split `rows` on one column, as the rows that go left.
fn every_split(sample: &Sample<usize>, rows: &[usize]) -> Vec<Vec<usize>> {
    let cell = |row: usize, column: usize| sample.features().cells().row(row).get(column);
    let those =
        |left: &dyn Fn(usize) -> bool| rows.iter().copied().filter(|&row| left(row)).collect();
    let mut splits: Vec<Vec<usize>> = Vec::new();
    for (j, &at) in (0..4).flat_map(|j| rows.iter().map(move |at| (j, at))) {
        splits.push(those(&|row| cell(row, j) <= cell(at, j)));
        splits.push(those(&|row| cell(row, j) <= cell(at, j) || cell(row, j).is_nan()));
    }
    for subset in 0..1 << LEVELS {
        splits.push(those(&|row| {
            !cell(row, 4).is_nan() && subset >> (cell(row, 4) as usize) & 1 == 1
        }));
    }
    splits.retain(|left| !left.is_empty() && left.len() < rows.len());
    splits
}

fn gain(criterion: Criterion, sample: &Sample<usize>, rows: &[usize], left: &[usize]) -> f64 {
    let mut sides = [[0.0; CLASSES]; 2];
    for row in rows {
        sides[usize::from(left.contains(row))][sample.targets()[*row]] += sample.weight(*row);
    }
    criterion.gain(&sides).unwrap()
}

fn rows_at(node: Node<'_>, paths: &[Vec<Node<'_>>]) -> Vec<usize> {
    (0..paths.len()).filter(|&row| paths[row].iter().any(|n| n.index() == node.index())).collect()
}

/// 600 rows make small nodes sort the many-valued column, and large ones count it.
#[rstest]
fn every_node_takes_the_best_of_all_splits(
    #[values(Criterion::Gini, Criterion::Entropy, Criterion::Twoing)] criterion: Criterion,
    #[values((1, 1), (1, 60), (7, 60))] limits: (usize, usize),
) {
    let (least, depth) = limits;
    let sample = mixed(600, 5);
    let tree = Tree::new().criterion(criterion).min_samples_leaf(least).max_depth(depth);
    let model = tree.fit(&sample).unwrap();
    let path = |row| model.structure().decision_path(sample.features(), row).unwrap();
    let paths: Vec<_> = (0..sample.n_rows()).map(path).collect();

    for node in model.structure().nodes().filter(|node| node.index() == 0 || node.n_rows() < 80) {
        let rows = rows_at(node, &paths);
        assert_eq!(rows.len(), node.n_rows());
        assert!(rows.len() >= least);
        let Some((left, _)) = node.children() else { continue };
        let taken = gain(criterion, &sample, &rows, &rows_at(left, &paths));
        let mut splits = every_split(&sample, &rows);
        splits.retain(|left| left.len().min(rows.len() - left.len()) >= least);
        if least > 1 {
            // The order of levels is only sure to hold the best subset when any size is allowed.
            let level = |row: &usize| sample.features().cells().row(*row).get(4).to_bits();
            splits.retain(|left| {
                rows.iter()
                    .any(|row| !left.contains(row) && left.iter().any(|l| level(l) == level(row)))
            });
        }
        for left in splits {
            assert!(
                gain(criterion, &sample, &rows, &left) <= taken + 1e-9,
                "node {}",
                node.index()
            );
        }
    }
}

/// Nodes this large sweep only the buckets of values whose bound might beat the best split.
#[rstest]
fn a_large_node_takes_the_best_threshold(
    #[values(2, 7)] classes: usize,
    #[values(0.0, 0.3, 0.6)] zeros: f64,
    #[values(1, 40)] least: usize,
) {
    let (n_rows, width, mut random) = (4000, 3, Context::new().seed(8).random());
    let mut cell = || if random.random_bool(zeros) { 0.0 } else { random.random_range(-1.0..2.0) };
    let x: Array2<f64> = Array2::from_shape_simple_fn((n_rows, width), &mut cell);
    let label =
        |row: usize| (x.row(row).sum() + 3.0 * random.random::<f64>()).abs() as usize % classes;
    let labels: Vec<_> = (0..n_rows).map(label).collect();
    let weights: Vec<_> = (0..n_rows).map(|_| random.random_range(0.1f64..2.0).powi(4)).collect();
    let sample = Sample::new(x.clone(), labels.clone()).unwrap().with_weights(weights).unwrap();
    let model = Tree::new().min_samples_leaf(least).max_depth(7).fit(&sample).unwrap();
    let path = |row| model.structure().decision_path(sample.features(), row).unwrap();
    let paths: Vec<_> = (0..n_rows).map(path).collect();

    // Σ weight² / total is the more, the purer a side is.
    let purity = |sums: &Array1<f64>| sums.dot(sums) / sums.sum();
    let sums = |rows: &[usize]| {
        let mut sums = Array1::zeros(classes);
        rows.iter().for_each(|&row| sums[labels[row]] += sample.weight(row));
        sums
    };
    for node in model.structure().nodes() {
        let Some((left, right)) = node.children() else { continue };
        let taken: f64 = [left, right].iter().map(|&it| purity(&sums(&rows_at(it, &paths)))).sum();
        let (mut rows, mut best) = (rows_at(node, &paths), 0.0f64);
        for column in x.columns() {
            rows.sort_by(|&a, &b| column[a].total_cmp(&column[b]));
            let (mut left, all) = (Array1::zeros(classes), sums(&rows));
            for (n_left, pair) in (1..).zip(rows.windows(2)) {
                left[labels[pair[0]]] += sample.weight(pair[0]);
                if column[pair[0]] < column[pair[1]] && least <= n_left.min(rows.len() - n_left) {
                    best = best.max(purity(&left) + purity(&(&all - &left)));
                }
            }
        }
        assert_abs_diff_eq!(taken, best, epsilon = 1e-9 * best);
    }
}

#[test]
fn the_criteria_give_quinlans_figures() {
    let outlook = [[2.0, 3.0], [4.0, 0.0], [3.0, 2.0]];
    assert_abs_diff_eq!(Criterion::Entropy.gain(&outlook).unwrap(), 0.246_75, epsilon = 1e-5);
    assert_abs_diff_eq!(Criterion::GainRatio.gain(&outlook).unwrap(), 0.156_43, epsilon = 1e-5);
    assert_abs_diff_eq!(
        Criterion::Gini.gain(&outlook).unwrap(),
        45.0 / 98.0 - 12.0 / 35.0,
        epsilon = 1e-15
    );
    assert!(Criterion::Twoing.gain(&outlook).is_err());
    assert!(Criterion::Gini.gain(&[[1.0, 1.0], [0.0, 0.0]]).is_err());
}

#[test]
fn gain_ratio_prefers_a_lopsided_split_of_nearly_equal_gain() {
    // Gains are 0.278, 0.236 and 0 bits; ratios are 0.278, 0.328 and 0.
    let cell = |(row, column): (usize, usize)| match column {
        0 => f64::from(matches!(row, 4 | 6..)),
        1 => f64::from(row >= 2),
        _ => f64::from(row % 5 == 0),
    };
    let sample =
        Sample::new(Array2::from_shape_fn((10, 3), cell), (0..10).map(|row| row / 5).collect());
    let root_column = |criterion| {
        let stump = Tree::stump().criterion(criterion);
        let model: learnable_tree::TreeClassifier = stump.fit(sample.as_ref().unwrap()).unwrap();
        model.structure().root().test().and_then(Test::column)
    };
    assert_eq!(
        (root_column(Criterion::Entropy), root_column(Criterion::GainRatio)),
        (Some(0), Some(1))
    );
}

#[test]
fn lookahead_sees_xor_past_a_tempting_column() {
    let bit = |row: usize, j: usize| row >> j & 1;
    let labels: Vec<_> = (0..32).map(|row| bit(row, 0) ^ bit(row, 1)).collect();
    let cell =
        |(row, j)| if j < 2 { bit(row, j) } else { labels[row] ^ usize::from(row < 8) } as f64;
    let sample = Sample::new(Array2::from_shape_fn((32, 3), cell), labels.clone()).unwrap();
    let predictions =
        |tree: Tree| tree.max_depth(2).fit(&sample).unwrap().predict(sample.features()).unwrap();
    assert_ne!(predictions(Tree::new()), labels);
    assert_eq!(predictions(Tree::new().lookahead(true)), labels);
}

#[test]
fn a_node_draws_on_when_its_columns_are_constant() {
    let cells = Array2::from_shape_fn((4, 50), |(row, j)| if j == 31 { row as f64 } else { 1.0 });
    let sample = Sample::new(cells, vec![0, 1, 0, 1]).unwrap();
    let model = Tree::new().max_features(1).fit(&sample).unwrap();
    assert_eq!(model.predict(sample.features()).unwrap(), sample.targets());
}

#[test]
fn class_weights_move_a_leafs_majority() {
    let sample = Sample::new(column(&[0.0; 4]), vec![0, 0, 0, 1]).unwrap();
    let shares = |weight| {
        Tree::new()
            .class_weight(weight)
            .fit(&sample)
            .unwrap()
            .probabilities(sample.features())
            .unwrap()
    };
    assert_eq!(shares(ClassWeight::Balanced).row(0), array![0.5, 0.5]);
    assert_eq!(shares(ClassWeight::PerClass(vec![1.0, 9.0])).row(0), array![0.25, 0.75]);
}

#[test]
fn a_prepared_refit_equals_a_plain_fit() {
    let (sample, context, tree) = (mixed(200, 1), Context::new().seed(4), Tree::new());
    let weights: Vec<_> = (0..200).map(|row| f64::from(row % 3)).collect();
    let refitted = tree.reweighted(&sample, &context).unwrap()(weights.clone(), &context).unwrap();
    assert_eq!(
        refitted,
        tree.fit_with(&sample.clone().with_weights(weights).unwrap(), &context).unwrap()
    );
}

#[test]
fn columns_searched_in_parallel_give_the_same_tree() {
    let sample = mixed(70_000, 2);
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| Tree::new().max_depth(3).fit(&sample).unwrap())
    };
    assert_eq!(on(1), on(4));
}

#[rstest]
fn random_splits_take_whole_weights_as_repeated_rows(#[values(1.0, 0.2)] max_features: f64) {
    for seed in 0..40 {
        let context = Context::new().seed(seed);
        let mut random = context.child(0).random();
        let mut draw = |rows| Array2::from_shape_simple_fn((rows, 30), || random.random::<f64>());
        let (cells, probes) = (draw(15), Features::new(draw(50)).unwrap());
        let labels = Vec::from_iter((0..15).map(|_| random.random_range(0..CLASSES)));
        let counts = Vec::from_iter((0..15).map(|_| random.random_range(0..5_u32)));
        let copies = (0..15).rev().flat_map(|row| vec![row; counts[row] as usize]);
        let sample = Sample::new(cells, labels).unwrap();
        let repeated = sample.select(&Vec::from_iter(copies)).unwrap();
        let weighted = sample.with_weights(counts.into_iter().map(f64::from).collect()).unwrap();

        let tree = Tree::new().splitter(TreeSplitter::Random).max_features(max_features);
        let [(classes, numbers), expected] = [weighted, repeated].map(|sample| {
            let targets = sample.targets().iter().map(|&label| label as f64).collect();
            let regressor = tree.fit_with(&sample.with_targets::<f64>(targets).unwrap(), &context);
            let classes = tree.fit_with(&sample, &context).unwrap().predict(&probes).unwrap();
            (classes, regressor.unwrap().predict(&probes).unwrap())
        });
        assert_eq!(classes, expected.0);
        assert_abs_diff_eq!(numbers[..], expected.1[..], epsilon = 1e-12);
    }
}
