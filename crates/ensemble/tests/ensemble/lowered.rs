//! A lowered model gives the typed one's answers to the last bit, and its formula says the same.

use learnable_core::prelude::*;
use learnable_core::program::{
    Builder, Formula, Operator, Outcome, Program, TreeNode, TreeTest, Trees, Value,
};
use learnable_core::{Column, Schema, best_classes};
use learnable_ensemble::{
    BaggedTrees, BoostedTrees, BoostingLoss, ExtraTrees, Forest, GradientBoosting, Tree, Vote,
};
use rstest::rstest;

use crate::tables::{as_numbers, sample, visits};

fn training(seed: u64) -> Sample<usize> {
    sample(&visits(600, seed), seed)
}

/// Other shops, and the columns in another order.
fn new_rows() -> Features {
    sample(&visits(700, 99), 99).features().select_columns(&[1, 0]).unwrap()
}

fn lowered(model: &impl Fitted, rows: &Features) -> (Program, Outcome) {
    let (mut builder, table) = Builder::of_table(rows.schema().unwrap());
    let outcome = model.lower(&mut builder, &table).unwrap();
    (builder.finish(), outcome)
}

fn bits(numbers: impl IntoIterator<Item = f64>) -> Vec<u64> {
    numbers.into_iter().map(f64::to_bits).collect()
}

fn by_formula(Trees { start, trees }: &Trees, row: &[f64]) -> Vec<f64> {
    let passes = |test: &TreeTest| match *test {
        TreeTest::AtMost { cell, gap_passes, .. } | TreeTest::Among { cell, gap_passes, .. }
            if row[cell].is_nan() =>
        {
            gap_passes
        }
        TreeTest::AtMost { cell, threshold, .. } => row[cell] <= threshold,
        TreeTest::Among { cell, ref codes, .. } => codes.contains(&(row[cell] as u32)),
        TreeTest::Below { .. } => panic!("no tree here is oblique"),
    };
    let mut sums = start.clone();
    for nodes in trees {
        let mut node = &nodes[0];
        while let TreeNode::Fork(test, left) = node {
            node = &nodes[left + usize::from(!passes(test))];
        }
        let TreeNode::Leaf(addends) = node else { unreachable!() };
        addends.iter().for_each(|&(output, addend)| sums[output] += addend);
    }
    sums
}

fn assert_gives(program: &Program, rows: &Features, output: Value, expected: Vec<u64>) {
    let apply = |rows: &Features, value| program.apply(rows, &[value]).unwrap().remove(0);
    assert!(bits(apply(rows, output)) == expected);
    for (row, expected) in expected.chunks(output.width()).enumerate().take(50) {
        assert_eq!(bits(apply(&rows.select(&[row]).unwrap(), output)), expected);
    }
    for (value, operator) in program.operators(&program.route(&[output])) {
        let Operator::Engine(engine, input) = operator else { continue };
        let Formula::Trees(trees) = engine.formula() else { panic!("these are trees") };
        let inputs = apply(rows, *input);
        let sums = inputs.outer_iter().flat_map(|row| by_formula(&trees, &row.to_vec()));
        assert!(bits(sums) == bits(apply(rows, value)));
    }
}

fn assert_classifies(model: &(impl Fitted + Scores + Probabilities)) {
    let rows = &new_rows();
    let (program, Outcome::Classes { scores, probabilities: Some(probabilities) }) =
        lowered(model, rows)
    else {
        panic!("a classifier has probabilities")
    };
    let typed = model.scores(rows).unwrap();
    assert_eq!(best_classes(typed.view()), model.predict(rows).unwrap());
    assert_gives(&program, rows, scores, bits(typed));
    assert_gives(&program, rows, probabilities, bits(model.probabilities(rows).unwrap()));
}

fn assert_regresses(model: &(impl Fitted + Regressor)) {
    let rows = &new_rows();
    let (program, Outcome::Number(number)) = lowered(model, rows) else { panic!("it is a number") };
    assert_gives(&program, rows, number, bits(model.predict(rows).unwrap()));
}

#[test]
fn trees_and_their_ensembles() {
    let labels = &training(0);
    let numbers = &as_numbers(labels);
    let forest = Forest::new().n_estimators(7).min_samples_leaf(3);
    assert_classifies(&Tree::new().max_depth(5).fit(labels).unwrap());
    assert_classifies(&forest.fit(labels).unwrap());
    assert_classifies(&ExtraTrees::new().n_estimators(7).fit(labels).unwrap());
    assert_classifies(&BaggedTrees::new().fit(labels).unwrap());
    assert_classifies(&BoostedTrees::new().max_depth(2).fit(labels).unwrap());
    assert_regresses(&Tree::new().fit(numbers).unwrap());
    assert_regresses(&forest.fit(numbers).unwrap());
    assert_regresses(&BaggedTrees::new().fit(numbers).unwrap());
}

#[rstest]
#[case::three([0, 1, 2])]
#[case::two([0, 1, 1])]
#[case::two_of_four([3, 1, 1])]
#[case::three_of_five([4, 0, 2])]
fn boosted_classes(#[case] classes: [usize; 3]) {
    let labels = training(0);
    let labels = labels.with_targets(labels.targets().iter().map(|&it| classes[it]).collect());
    assert_classifies(&GradientBoosting::new().n_estimators(30).fit(&labels.unwrap()).unwrap());
}

#[rstest]
#[case::any_sign(BoostingLoss::SquaredError, -1.0)]
#[case::from_zero(BoostingLoss::SquaredError, 0.0)]
#[case::logarithm(BoostingLoss::Poisson, 0.0)]
fn boosted_numbers(#[case] loss: BoostingLoss, #[case] least: f64) {
    let labels = training(0);
    let numbers =
        labels.with_targets(labels.targets().iter().map(|&it| least + it as f64).collect());
    let boosting = GradientBoosting::new().n_estimators(80).learning_rate(0.5).loss(loss);
    assert_regresses(&boosting.fit(&numbers.unwrap()).unwrap());
}

/// A vote of references does not see that they are trees, and asks them one by one.
#[rstest]
#[case::other_levels([&[0, 1][..], &[0, 1], &[0, 1]])]
#[case::other_columns([&[0, 1][..], &[1], &[1, 0]])]
fn a_vote_of_trees_that_were_fitted_apart(#[case] columns: [&[usize]; 3]) {
    let samples = [0, 1, 2].map(|at| {
        let all = training(at as u64);
        Sample::new(all.features().select_columns(columns[at]).unwrap(), all.targets().to_vec())
            .unwrap()
    });
    let (weights, rows) = (|| vec![0.3, 0.5, 0.7], &new_rows());

    let trees = samples.each_ref().map(|it| Tree::new().fit(it).unwrap());
    let vote = Vote::weighted(trees.to_vec(), weights()).unwrap();
    let one_by_one = Vote::weighted(trees.iter().collect(), weights()).unwrap();
    assert!(bits(vote.scores(rows).unwrap()) == bits(one_by_one.scores(rows).unwrap()));
    assert_classifies(&vote);

    let trees = samples.each_ref().map(|it| Tree::new().fit(&as_numbers(it)).unwrap());
    let mean = Vote::weighted(trees.to_vec(), weights()).unwrap();
    let one_by_one = Vote::weighted(trees.iter().collect(), weights()).unwrap();
    assert!(bits(mean.predict(rows).unwrap()) == bits(one_by_one.predict(rows).unwrap()));
}

#[test]
fn a_merged_forest_does_not_answer_as_its_first_part_did() {
    let [first, second] =
        [0, 1].map(|it| Forest::new().n_estimators(3).fit(&training(it)).unwrap());
    let unused = first.clone().merge(second.clone()).unwrap();
    let (rows, expected) = (&new_rows(), unused.probabilities(&new_rows()).unwrap());
    assert_ne!(first.probabilities(rows).unwrap(), expected);
    assert_eq!(first.merge(second).unwrap().probabilities(rows).unwrap(), expected);
}

#[test]
fn a_column_of_another_kind_is_refused() {
    let forest = Forest::new().n_estimators(2).fit(&training(0)).unwrap();
    let schema = Schema::new(vec![Column::numeric("shop"), Column::numeric("amount")]).unwrap();
    for (mut builder, table) in [Builder::of_table(&schema), Builder::of_array(2)] {
        let error = forest.lower(&mut builder, &table).unwrap_err();
        assert!(error.to_string().contains("other columns"), "{error}");
    }
}

#[test]
fn stumps_of_two_classes_with_gaps() {
    let with_gaps = |rows: &Features| {
        let mut cells = rows.by_names(["amount"].into_iter()).unwrap().to_dense().unwrap();
        cells.mapv_inplace(|it| if it % 7.0 == 0.0 { f64::NAN } else { it });
        Features::table(cells, Schema::new(vec![Column::numeric("amount")]).unwrap()).unwrap()
    };
    let train = with_gaps(training(0).features());
    let class = |row: learnable_core::Row<'_>| usize::from(!(20.0..45.0).contains(&row.get(0)));
    let labels = Sample::new(&train, train.cells().iter().map(class).collect()).unwrap();
    let (model, rows) = (BoostedTrees::new().fit(&labels).unwrap(), with_gaps(&new_rows()));
    let (program, Outcome::Classes { scores, .. }) = lowered(&model, &rows) else {
        panic!("it classifies")
    };
    assert_gives(&program, &rows, scores, bits(model.scores(&rows).unwrap()));
    assert!(model.predict(&rows).unwrap().into_iter().eq(rows.cells().iter().map(class)));
}

#[test]
fn in_a_vote_each_tree_finds_its_columns_in_its_own_way() {
    let table = |cells, names: [&str; 2]| {
        Features::table::<f64>(cells, Schema::new(names.map(Column::numeric).into()).unwrap())
            .unwrap()
    };
    let cells = array![[0.0, 5.0], [1.0, 5.0]];
    let fit = |rows| Tree::new().fit(&Sample::new(rows, vec![0.0, 8.0]).unwrap()).unwrap();
    let trees = vec![fit(Features::new(cells.clone()).unwrap()), fit(table(cells, ["x0", "x1"]))];
    let swapped = table(array![[5.0, 0.0]], ["x1", "x0"]);
    assert_eq!(Vote::new(trees).unwrap().predict(&swapped).unwrap(), [4.0]);
}
