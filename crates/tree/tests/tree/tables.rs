use learnable_core::Column;
use learnable_core::prelude::*;
use learnable_tree::Tree;

use crate::{column, table};

const NAN: f64 = f64::NAN;

fn numbers(values: &[f64]) -> Features {
    table([Column::numeric("age")], column(values))
}

fn colours(levels: &[&str], cells: &[f64]) -> Features {
    table([Column::categorical("colour", levels.to_vec())], column(cells))
}

fn stump(features: Features, labels: &[usize]) -> learnable_tree::TreeClassifier {
    Tree::stump().fit(&Sample::new(features, labels.to_vec()).unwrap()).unwrap()
}

#[test]
fn missing_cells_go_where_they_belong() {
    let ages = numbers(&[1.0, 2.0, 8.0, 9.0, NAN]);
    for labels in [[0, 0, 1, 1, 0], [0, 0, 1, 1, 1], [0, 0, 0, 0, 1]] {
        assert_eq!(stump(ages.clone(), &labels).predict(&ages).unwrap(), labels);
    }
}

#[test]
fn a_first_missing_cell_joins_the_heavier_child() {
    for (labels, heavier) in [([0, 0, 1], 0), ([0, 1, 1], 1)] {
        let model = stump(numbers(&[1.0, 2.0, 3.0]), &labels);
        assert_eq!(model.predict(&numbers(&[NAN])).unwrap(), [heavier]);
    }
}

#[test]
fn one_split_parts_hundreds_of_interleaved_levels() {
    let levels = Column::categorical("code", (0..700).map(|level| level.to_string()));
    let cells = table([levels], Array2::from_shape_fn((700, 1), |(row, _)| row as f64));
    let labels: Vec<_> = (0..700).map(|row| row % 2).collect();
    assert_eq!(stump(cells.clone(), &labels).predict(&cells).unwrap(), labels);

    let three = Sample::new(&cells, (0..700).map(|row| row % 3).collect::<Vec<usize>>()).unwrap();
    assert_eq!(Tree::new().fit(&three).unwrap().structure().n_leaves(), 3);
    let targets = Sample::new(&cells, (0..700).map(|row| f64::from(row % 4)).collect()).unwrap();
    assert_eq!(Tree::new().fit(&targets).unwrap().structure().n_leaves(), 4);
}

#[test]
fn levels_are_matched_by_name_and_new_ones_join_the_heavier_child() {
    let model = stump(colours(&["blue", "green", "red"], &[0.0, 1.0, 2.0, 2.0]), &[1, 0, 1, 1]);
    let later = colours(&["red", "pink", "green"], &[0.0, 1.0, 2.0, NAN]);
    assert_eq!(model.predict(&later).unwrap(), [1, 1, 0, 1]);
}

#[test]
fn a_new_level_is_no_gap_and_another_spelling_is_no_new_level() {
    let model = stump(colours(&["blue", "red"], &[0.0, 0.0, 0.0, 1.0, NAN]), &[0, 0, 0, 1, 1]);
    let later = colours(&["pink", " RED"], &[0.0, 1.0, NAN]);
    assert_eq!(model.predict(&later).unwrap(), [0, 1, 1]);
}

#[test]
fn a_column_that_changed_kind_is_named() {
    let by_level = stump(colours(&["a", "b"], &[0.0, 1.0]), &[0, 1]);
    let message =
        by_level.predict(&Features::new(column(&[1.0])).unwrap()).unwrap_err().to_string();
    assert_eq!(message, "column `colour` was categorical in training, but is numeric here");
    let by_number = stump(numbers(&[0.0, 1.0]), &[0, 1]);
    let message = by_number
        .predict(&table([Column::categorical("age", ["a"])], column(&[0.0])))
        .unwrap_err()
        .to_string();
    assert_eq!(message, "column `age` was numeric in training, but is categorical here");
}

#[test]
fn a_test_on_levels_lists_the_lighter_side() {
    let model = stump(colours(&["blue", "green", "red"], &[0.0, 1.0, 2.0, 2.0]), &[1, 0, 1, 1]);
    let test = model.structure().root().test().unwrap();
    assert_eq!(Vec::from_iter(test.levels().unwrap()), [1]);
    assert_eq!(
        (test.column(), test.threshold(), test.missing_left()),
        (Some(0), None, Some(false))
    );
}

#[test]
fn among_many_classes_the_heaviest_is_split_off_within_the_budget() {
    // Each of 300 levels has a class of its own, and 100 more, spread among them, share the last.
    let labels = Vec::from_iter((0..400).map(|row| if row % 4 == 3 { 399 } else { row }));
    let levels = Column::categorical("code", (0..400).map(|level| level.to_string()));
    let cells = table([levels], Array2::from_shape_fn((400, 1), |(row, _)| row as f64));
    let sample = Sample::new(cells, labels).unwrap();

    let model: learnable_tree::TreeClassifier = Tree::stump().fit(&sample).unwrap();
    let left = model.structure().root().test().unwrap().levels().unwrap();
    let kept = model.structure().schema().unwrap().columns()[0].levels().unwrap();
    assert_eq!((left.len(), kept.len()), (100, 100), "only listed levels are kept");
    assert!(left.into_iter().all(|level| kept[level].parse::<usize>().unwrap() % 4 == 3));

    let error =
        Tree::stump().fit_with(&sample, &Context::new().memory_budget(1 << 20)).unwrap_err();
    assert!(error.to_string().contains("each level of `code`"), "{error}");
}
