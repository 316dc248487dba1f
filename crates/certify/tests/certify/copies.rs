//! Each sample is made with known families, or with none.

use std::collections::HashSet;

use learnable_certify::Copies;
use learnable_core::prelude::*;
use learnable_core::rand::RngExt;
use learnable_core::{Column, Random, Schema};

fn random() -> Random {
    Context::new().random()
}

fn normal(random: &mut Random) -> f64 {
    (0..12).map(|_| random.random::<f64>()).sum::<f64>() - 6.0
}

/// Row i is a reading of the specimen i % `specimens`, whose label has much of chance in it.
fn readings(shape: (usize, usize), specimens: usize, noise: f64) -> (Array2<f64>, Vec<usize>) {
    let random = &mut random();
    let own = Array2::from_shape_fn((specimens, shape.1), |_| normal(random));
    let labels = Vec::from_iter(own.column(0).iter().map(|&x| usize::from(x > normal(random))));
    let cell = |(row, at): (usize, usize)| own[(row % specimens, at)] + noise * normal(random);
    let labels = (0..shape.0).map(|row| labels[row % specimens]).collect();
    (Array2::from_shape_fn(shape, cell), labels)
}

/// A random half of `rows`.
fn half(rows: usize) -> Vec<usize> {
    let mut random = Context::new().seed(1).random();
    (0..rows).filter(|_| random.random()).collect()
}

fn find<T: learnable_core::Target>(sample: &Sample<T>) -> Option<Copies> {
    Copies::find(sample, &half(sample.n_rows()), &Context::new()).unwrap()
}

/// Nearly all readings of a specimen are one family, and few families have two specimens.
#[track_caller]
fn assert_found(copies: Option<Copies>, specimens: usize) {
    let copies = copies.expect("there are copies");
    let families = copies.families();
    let parts = families.iter().enumerate().map(|(row, &first)| (row % specimens, first));
    let parts = HashSet::<_>::from_iter(parts).len();
    let (missed, merged) = (parts - specimens, parts - HashSet::<_>::from_iter(families).len());
    assert!(30 * missed <= families.len() - specimens, "{missed} copies are missed");
    assert!(12 * merged <= specimens, "{merged} specimens are merged");
}

#[test]
fn exact_copies_point_to_their_first_rows() {
    for width in [2, 6, 100] {
        let (cells, labels) = readings((2400, width), 2000, 0.0);
        let copies = find(&Sample::new(cells, labels).unwrap()).unwrap();
        assert_eq!(copies.families(), Vec::from_iter((0..2400).map(|row| row % 2000)));
    }
}

#[test]
fn readings_with_noise_are_families() {
    let cases = [(3, 3, 0.001), (3, 3, 0.01), (6, 2, 0.05), (6, 20, 0.01), (100, 3, 0.05)];
    for (width, each, noise) in cases {
        let (cells, labels) = readings((2100, width), 2100 / each, noise);
        assert_found(find(&Sample::new(cells, labels).unwrap()), 2100 / each);
    }
}

#[test]
fn copies_may_differ_in_a_date_or_an_edited_cell() {
    let (cells, labels) = readings((2000, 8), 1000, 0.0);
    let (mut dated, mut edited, random) = (cells.clone(), cells, &mut random());
    for row in 0..2000 {
        dated[(row, 7)] = (row / 1000) as f64;
        if row >= 1000 {
            edited[(row, row % 8)] = 0.3 + normal(random);
        }
    }
    for cells in [dated, edited] {
        assert_found(find(&Sample::new(cells, labels.clone()).unwrap()), 1000);
    }
}

#[test]
fn a_table_may_have_categories_gaps_and_measured_targets() {
    let (mut cells, _) = readings((2100, 6), 700, 0.01);
    for row in 0..2100 {
        cells[(row, 0)] = (row % 700 % 3) as f64;
        if row % 7 == 0 {
            cells[(row, 1)] = f64::NAN;
        }
    }
    let mut columns = vec![Column::categorical("plan", ["a", "b", "c"])];
    columns.extend((1..6).map(|at| Column::numeric(format!("x{at}"))));
    let table = Features::table(cells, Schema::new(columns).unwrap()).unwrap();
    let targets = (0..2100).map(|row| f64::from(row % 700).sin()).collect();
    assert_found(find(&Sample::new(table, targets).unwrap()), 700);
}

#[test]
fn storage_threads_and_other_targets_change_nothing() {
    let (cells, labels) = readings((4500, 80), 1500, 0.01);
    let narrow = cells.mapv(|cell| if cell > 0.5 { cell as f32 } else { 0.0 });
    let sample = Sample::new(narrow.mapv(f64::from), labels.clone()).unwrap();
    let expected = find(&sample).unwrap();
    let deciding = half(4500);
    let hidden = (0..4500).map(|row| deciding.binary_search(&row).map_or(row % 2, |_| labels[row]));
    let others = [
        sample.with_features(narrow).unwrap(),
        sample.with_features(sample.features().cells().to_sparse()).unwrap(),
        sample.with_targets(hidden.collect()).unwrap(),
    ];
    for (other, threads) in others.iter().zip(1..) {
        let found = Copies::find(other, &deciding, &Context::new().threads(threads)).unwrap();
        assert_eq!(found.unwrap().families(), expected.families());
    }
    assert_found(Some(expected), 1500);
}

#[test]
fn one_copy_in_twenty_is_found_among_many_rows() {
    let (cells, labels) = readings((42_000, 10), 40_000, 0.01);
    assert_found(find(&Sample::new(cells, labels).unwrap()), 40_000);
}

#[test]
fn chance_makes_no_family_even_if_the_targets_agree() {
    type Cell = fn(&mut Random, f64) -> f64;
    let kinds: [(&str, usize, Cell); 7] = [
        ("continuous", 6, |random, _| normal(random)),
        ("a line", 1, |random, _| (1e3 * normal(random)).round()),
        ("a plane", 2, |random, _| normal(random)),
        ("three values", 3, |random, _| f64::from(random.random_range(0..3))),
        ("a survey", 8, |random, mood| (mood + 0.6 * normal(random)).round().clamp(-2.0, 2.0)),
        ("mostly zeros", 15, |random, _| (3.0 * normal(random) - 5.0).max(0.0).ceil()),
        ("thresholds", 12, |random, mood| f64::from(mood + 0.2 * normal(random) > 0.0)),
    ];
    for (name, width, cell) in kinds {
        for rows in [300, 5000] {
            let random = &mut random();
            let moods = Vec::from_iter((0..rows).map(|_| normal(random)));
            let cells = Array2::from_shape_fn((rows, width), |(row, _)| cell(random, moods[row]));
            let labels = cells.column(0).iter().map(|&it| usize::from(it > 0.0)).collect();
            assert!(find(&Sample::new(cells, labels).unwrap()).is_none(), "{name}, {rows} rows");
        }
    }
    assert!(find(&learnable_data::bundled::digits().sample()).is_none());
}

#[test]
fn equal_rows_whose_targets_conflict_are_chance() {
    let ((cells, _), random) = (readings((2000, 6), 500, 0.0), &mut random());
    let labels = Vec::from_iter((0..2000).map(|_| random.random_range(0..2_usize)));
    assert!(find(&Sample::new(cells, labels).unwrap()).is_none());
}

#[test]
fn a_default_row_and_rows_of_weight_zero_are_alone() {
    for specimens in [2400, 2000] {
        let (mut cells, labels) = readings((2400, 6), specimens, 0.0);
        (1000..1200).for_each(|row| cells.row_mut(row).fill(0.0));
        let weights = (0..2400).map(|row| f64::from(row != 0)).collect();
        let found = find(&Sample::new(cells, labels).unwrap().with_weights(weights).unwrap());
        let first = |row| if row > 2000 { row - 2000 } else { row };
        let expected = (specimens < 2400).then(|| Vec::from_iter((0..2400).map(first)));
        assert_eq!(found.map(|it| it.families().to_vec()), expected);
    }
}

#[test]
fn a_kernel_matrix_and_a_few_rows_have_none() {
    let (cells, labels) = readings((200, 200), 100, 0.0);
    assert!(find(&Sample::new(cells.clone(), labels.clone()).unwrap()).is_some());
    assert!(find(&Sample::new(Features::gram(cells).unwrap(), labels).unwrap()).is_none());
    assert!(find(&Sample::new(array![[1.0], [1.0]], vec![0_usize, 0]).unwrap()).is_none());
}

#[test]
fn ignored_columns_hide_no_copies() {
    for width in [6, 100] {
        let ((mut cells, labels), random) = (readings((1200, width), 1000, 0.0), &mut random());
        (0..3).for_each(|at| cells.column_mut(at).mapv_inplace(|_| 100.0 * normal(random)));
        let sample = Sample::new(cells, labels).unwrap();
        let found = Copies::find_without(&sample, &[0, 1, 2], &half(1200), &Context::new());
        let copies = found.unwrap().unwrap();
        assert!(copies.are_exact());
        assert_eq!(copies.families(), Vec::from_iter((0..1200).map(|row| row % 1000)));
    }
}
