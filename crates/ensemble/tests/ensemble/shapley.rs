//! TreeSHAP against Shapley's own formula, over all subsets of the columns.

use learnable_core::prelude::*;
use learnable_core::rand::RngExt;
use learnable_core::{Column, Schema, ScoreKind, Shapley, Shares};
use learnable_data::bundled::{digits, wine};
use learnable_ensemble::{AdaBoost, Bagging, Forest, GradientBoosting, Tree, Vote};
use learnable_tree::{Node, Structure};

use crate::on_threads;

/// The Shapley values of `count` players, whose coalitions are the bits of a number.
fn by_formula(count: usize, worth: impl Fn(usize) -> f64) -> Vec<f64> {
    let worths = Vec::from_iter((0..1 << count).map(worth));
    let factorial = |n: usize| (1..=n).product::<usize>() as f64;
    let value = |player: usize| {
        let gain = |set: usize| {
            let size = set.count_ones() as usize;
            factorial(size)
                * factorial(count - size - 1)
                * (worths[set | 1 << player] - worths[set])
        };
        (0..1 << count).filter(|set| set >> player & 1 == 0).map(gain).sum::<f64>()
            / factorial(count)
    };
    (0..count).map(value).collect()
}

/// The mean of the leaves that a row reaches, if `cell` gives only the features that are known.
fn expected(
    node: Node<'_>,
    cell: &dyn Fn(usize) -> Option<f64>,
    value: &dyn Fn(Node<'_>) -> f64,
) -> f64 {
    let Some((test, (left, right))) = node.test().zip(node.children()) else { return value(node) };
    let below = |child: Node<'_>| expected(child, cell, value);
    match cell(test.column().unwrap()) {
        Some(cell) => below(node.child(|_| cell).unwrap()),
        None => (left.weight() * below(left) + right.weight() * below(right)) / node.weight(),
    }
}

#[track_caller]
fn assert_near(found: impl IntoIterator<Item = f64>, wanted: impl IntoIterator<Item = f64>) {
    let (found, wanted) = (Vec::from_iter(found), Vec::from_iter(wanted));
    let is_near = |(a, b): (&f64, &f64)| (a - b).abs() < 1e-11;
    assert!(
        found.len() == wanted.len() && found.iter().zip(&wanted).all(is_near),
        "{found:?} {wanted:?}"
    );
}

fn totals(shares: &Shares) -> Vec<f64> {
    shares.columns.outer_iter().map(|row| shares.base + row.sum()).collect()
}

/// Five columns of numbers and one of the first `n_levels` levels, all with gaps, and a target.
fn table(n_rows: usize, n_levels: usize, seed: u64) -> Sample<f64> {
    let mut random = Context::new().seed(seed).random();
    let cells = Array2::from_shape_fn((n_rows, 6), |(_, column)| match column {
        _ if random.random_bool(0.1) => f64::NAN,
        5 => random.random_range(0..n_levels) as f64,
        _ => random.random(),
    });
    let known = cells.mapv(|cell| if cell.is_nan() { 0.9 } else { cell });
    let target = |x: Vec<f64>| x[0] * x[1] + (5.0 * x[2]).sin() * x[3] + (x[5] % 2.0) * x[4];
    let targets = known.outer_iter().map(|row| target(row.to_vec())).collect();
    let levels =
        Column::categorical("f", ["p", "q", "r", "s", "unseen"].into_iter().take(n_levels));
    let columns = ["a", "b", "c", "d", "e"].map(Column::numeric).into_iter().chain([levels]);
    let features = Features::table(cells, Schema::new(columns.collect()).unwrap()).unwrap();
    let weights = (0..n_rows).map(|row| 0.5 + (row % 3) as f64).collect();
    Sample::new(features, targets).unwrap().with_weights(weights).unwrap()
}

/// Holds `model`, which is the weighted mean of `trees`, against the formula on new rows.
fn check(model: &dyn Shapley, trees: &[(&Structure, f64)], value: &dyn Fn(Node<'_>) -> f64) {
    let rows = table(70, 5, 1).features().clone();
    let total: f64 = trees.iter().map(|(_, weight)| weight).sum();
    for sources in [[0, 1, 2, 3, 4, 5], [2, 0, 0, 3, 2, 0]] {
        let shares = model.shares(&rows, 1, &sources, 6).unwrap();
        for (row, found) in rows.cells().iter().zip(shares.columns.outer_iter()) {
            let worth = |set: usize| {
                let of_tree = |&(tree, weight): &(&Structure, f64)| {
                    let cell = |at: usize| {
                        let (own, cell) =
                            (rows.schema().unwrap().columns()[at].levels(), row.get(at));
                        let Some(own) = own.filter(|_| !cell.is_nan()) else { return cell };
                        let kept = tree.schema().unwrap().columns()[at].levels().unwrap();
                        kept.iter().position(|it| *it == own[cell as usize]).unwrap_or(99) as f64
                    };
                    let known = |at: usize| (set >> sources[at] & 1 == 1).then(|| cell(at));
                    weight * expected(tree.root(), &known, value)
                };
                trees.iter().map(of_tree).sum::<f64>() / total
            };
            assert_near([shares.base], [worth(0)]);
            assert_near(found.iter().copied(), by_formula(6, worth));
        }
    }
}

#[test]
fn trees_forests_and_votes_match_the_formula_with_gaps_levels_and_joined_features() {
    let numbers = table(120, 4, 0);
    let labels = numbers.targets().iter().map(|it| usize::from(*it > 0.2) + usize::from(*it > 0.9));
    let labels = numbers.with_targets(labels.collect()).unwrap();
    let share = |leaf: Node<'_>| leaf.class_shares().filter(|it| it.0 == 1).map(|it| it.1).sum();
    let vote = |leaf: Node<'_>| f64::from(leaf.class() == 1);
    let number = |leaf: Node<'_>| leaf.value();
    macro_rules! alike {
        ($trees:expr) => {
            &Vec::from_iter($trees.iter().map(|tree| (tree.structure(), 1.0)))
        };
    }

    let tree = Tree::new().fit(&numbers).unwrap();
    check(&tree, &[(tree.structure(), 1.0)], &number);
    let tree = Tree::new().min_samples_leaf(4).fit(&labels).unwrap();
    check(&tree, &[(tree.structure(), 1.0)], &share);

    let forest = Forest::new().n_estimators(3).min_samples_leaf(3);
    let (of_numbers, of_labels) = (forest.fit(&numbers).unwrap(), forest.fit(&labels).unwrap());
    check(&of_numbers, alike!(of_numbers.trees()), &number);
    check(&of_labels, alike!(of_labels.trees()), &share);

    let bagging = Bagging::new(Tree::new().max_depth(4)).n_estimators(3);
    let (of_numbers, bagged) = (bagging.fit(&numbers).unwrap(), bagging.fit(&labels).unwrap());
    check(&of_numbers, alike!(of_numbers.vote().members()), &number);
    check(&bagged, alike!(bagged.vote().members()), &vote);

    let stump = Tree::stump().fit(&labels).unwrap();
    let apart = Vote::weighted(vec![tree.clone(), stump.clone()], vec![3.0, 1.0]).unwrap();
    check(&apart, &[(tree.structure(), 3.0), (stump.structure(), 1.0)], &vote);
}

/// Where every combination of values occurs once, a node's rows divide as all rows do. A coalition is
/// then worth the model's mean score when the other columns take each row's values.
#[test]
fn boosting_matches_the_formula_on_a_full_grid() {
    let cells =
        Array2::from_shape_fn((81, 4), |(row, at)| (row / 3usize.pow(at as u32) % 3) as f64);
    let targets = cells.outer_iter().map(|x| x[0] * x[1] + (x[2] - x[3]).abs() * x[0] + x[3]);
    let numbers = Sample::new(cells.clone(), targets.collect()).unwrap();
    let cut = |most: usize| numbers.targets().iter().map(move |it| most.min(*it as usize / 2));
    let [two, three] = [1, 2].map(|most| numbers.with_targets(cut(most).collect()).unwrap());

    let check = |model: &dyn Shapley, class, kind, score: &dyn Fn(&Features) -> Array1<f64>| {
        assert_eq!(model.score_kind(), kind);
        let shares = model.shares(numbers.features(), class, &[0, 1, 2, 3], 4).unwrap();
        assert_near(totals(&shares), score(numbers.features()));
        for row in [0, 17, 46, 80] {
            let worth = |set: usize| {
                let cell = |(other, at): (usize, usize)| {
                    cells[(if set >> at & 1 == 1 { row } else { other }, at)]
                };
                score(&Features::new(Array2::from_shape_fn((81, 4), cell)).unwrap()).mean().unwrap()
            };
            assert_near(shares.columns.row(row).iter().copied(), by_formula(4, worth));
        }
    };
    let boosting =
        GradientBoosting::new().n_estimators(6).min_samples_leaf(2).early_stopping(false);
    let model = boosting.fit(&numbers).unwrap();
    check(&model, 0, ScoreKind::Number, &|rows| model.predict(rows).unwrap().into());
    let model = boosting.fit(&two).unwrap();
    for class in 0..2 {
        let odds = |rows: &Features| {
            model.probabilities(rows).unwrap().column(class).mapv(|p| p / (1.0 - p))
        };
        check(&model, class, ScoreKind::LogOdds, &|rows| odds(rows).ln());
    }
    let model = boosting.fit(&three).unwrap();
    check(&model, 2, ScoreKind::Logit, &|rows| model.scores(rows).unwrap().column(2).to_owned());
    let model = AdaBoost::new(Tree::new().max_depth(2)).n_estimators(6).fit(&three).unwrap();
    let votes = |rows: &Features| model.probabilities(rows).unwrap().column(1).to_owned();
    check(&model, 1, ScoreKind::Probability, &votes);
}

/// The tree is the AND of 75 columns, each of which lets 90% of the weight pass.
#[test]
fn the_columns_of_a_long_path_that_are_alike_get_equal_shares() {
    const DEPTH: usize = 75;
    let cells = Array2::from_shape_fn((DEPTH + 1, DEPTH), |(row, at)| f64::from(row != at));
    let weight = |row: usize| 0.9f64.powi(row as i32) * if row < DEPTH { 0.1 } else { 1.0 };
    let sample = Sample::new(cells, (0..=DEPTH).map(|row| f64::from(row == DEPTH)).collect());
    let sample = sample.unwrap().with_weights((0..=DEPTH).map(weight).collect()).unwrap();
    let tree = Tree::new().fit(&sample).unwrap();
    let shares = tree.shares(sample.features(), 0, &Vec::from_iter(0..DEPTH), DEPTH).unwrap();
    let each = (1.0 - weight(DEPTH)) / DEPTH as f64;
    assert_near(shares.columns.row(DEPTH).iter().copied(), [each; DEPTH]);
    assert_near(totals(&shares), sample.targets().iter().copied());
}

#[test]
fn a_deep_forest_adds_up_and_gives_a_row_the_same_shares_in_any_company() {
    let (digits, sources) = (digits().sample(), Vec::from_iter(0..64));
    let forest = Forest::new().n_estimators(40).fit(&digits).unwrap();
    let rows = digits.features().select(&Vec::from_iter(0..150)).unwrap();
    let shares = |rows: &Features| forest.shares(rows, 8, &sources, 64).unwrap();
    let all = on_threads(3, || shares(&rows));
    assert_near(totals(&all), forest.probabilities(&rows).unwrap().column(8).to_owned());
    assert_eq!(shares(&rows.select(&[131]).unwrap()).columns.row(0), all.columns.row(131));
    assert_eq!(on_threads(1, || shares(&Features::new(rows.cells().to_sparse()).unwrap())), all);
    assert_eq!(shares(&rows.select(&[]).unwrap()).base, all.base);
}

#[test]
fn a_class_or_a_column_that_does_not_exist_is_refused() {
    let (wine, sources) = (wine().sample(), Vec::from_iter(0..13));
    let forest = Forest::new().n_estimators(2).fit(&wine).unwrap();
    let boosted = GradientBoosting::new().n_estimators(2).fit(&wine).unwrap();
    for model in [&forest as &dyn Shapley, &boosted] {
        let refusal = |class, sources, n_columns| {
            model.shares(wine.features(), class, sources, n_columns).unwrap_err().to_string()
        };
        assert!(refusal(3, &sources[..], 13).contains("class 3"));
        assert!(refusal(0, &sources[..], 12).contains("one of the 12 columns"));
        assert!(refusal(0, &sources[1..], 13).contains("each of the 13 features"));
    }
}

#[test]
fn a_tree_of_diabetes_has_the_values_of_the_shap_package() {
    let sample = learnable_data::bundled::diabetes().sample();
    let tree = Tree::new().max_depth(4).min_samples_leaf(10).fit(&sample).unwrap();
    let shares = tree.shares(sample.features(), 0, &Vec::from_iter(0..10), 10).unwrap();
    assert_near([shares.base], [152.133484162896]);
    assert_near(
        shares.columns.row(0).iter().copied(),
        [
            0.0,
            -0.70407239819,
            23.232711108635,
            10.636509332149,
            -0.451617348169,
            3.062526515023,
            1.758178130186,
            0.0,
            41.673189588379,
            0.0,
        ],
    );
}
