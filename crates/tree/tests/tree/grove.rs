//! The running form against the plain walk, to the last bit.

use std::sync::Arc;

use learnable_core::prelude::*;
use learnable_core::program::Builder;
use learnable_core::rand::RngExt;
use learnable_core::sprs::CsMat;
use learnable_core::{Column, Random};
use learnable_tree::internal::{Casting, Grove, Member, Vectors, unite};
use learnable_tree::{Node, Tree, TreeClassifier, TreeRegressor};
use rstest::rstest;
use serde_json::json;

use crate::table;

/// Has `n_numbers` columns of numbers, and then one of few levels and one of many if it `has_levels`.
#[derive(Clone, Copy)]
struct Shape {
    n_numbers: usize,
    has_levels: bool,
    gaps: f64,
}

const MIXED: Shape = Shape { n_numbers: 3, has_levels: true, gaps: 0.1 };

impl Shape {
    /// New rows also have unseen levels, further spellings, and cells midway between those of training.
    fn rows(self, count: usize, are_new: bool, random: &mut Random) -> Features {
        let spellings = &["ab", "AB", "Ab"][..2 + usize::from(are_new)];
        let spelt = spellings.iter().flat_map(|it| (0..20).map(move |at| format!("{it} {at}")));
        let many = (0..if are_new { 700 } else { 600 }).map(|at| format!("level {at}"));
        let mut columns =
            Vec::from_iter((0..self.n_numbers).map(|at| Column::numeric(format!("x{at}"))));
        if self.has_levels {
            columns.push(Column::categorical("few", ["a", "b", "c", "d", "e"]));
            columns.push(Column::categorical("many", spelt.chain(many)));
        }
        let cells = Array2::from_shape_fn((count, columns.len()), |(_, column)| {
            let half = f64::from(are_new && random.random_bool(0.5)) / 2.0;
            match columns[column].levels() {
                _ if random.random_bool(self.gaps) => f64::NAN,
                Some(levels) => random.random_range(0..levels.len()) as f64,
                None if column == 0 => f64::from(random.random_range(-900..900)) + half,
                None => (f64::from(random.random_range(-20..20)) + half) / 10.0,
            }
        });
        if self.has_levels || self.gaps > 0.0 {
            table(columns, cells)
        } else {
            Features::new(cells).unwrap()
        }
    }
}

/// Trees of noise, each on its own rows, with from one to `most_leaves` leaves.
fn trees<T: learnable_core::Target, M: Member>(
    (shape, count, most_leaves): (Shape, usize, usize),
    target: impl Fn(&mut Random) -> T,
    random: &mut Random,
) -> Vec<M>
where
    Tree: Learner<T, Model = M>,
{
    let mut trees = Vec::from_iter((0..count).map(|place| {
        let n_rows = if place == 1 { 1 } else { 900 };
        let targets = Vec::from_iter((0..n_rows).map(|_| target(random)));
        let sample = Sample::new(shape.rows(n_rows, false, random), targets).unwrap();
        let leaves = if place == 0 { most_leaves } else { random.random_range(2..=most_leaves) };
        let context = Context::new().seed(place as u64);
        Tree::new().max_features(1).max_leaf_nodes(leaves).fit_with(&sample, &context).unwrap()
    }));
    let columns = trees[0].columns().clone();
    unite(&columns, trees.iter_mut().map(M::nodes_mut));
    trees
}

/// Shows `add` each row's sums, with the place of each tree and the leaf that its nodes lead to.
fn walked(
    trees: &[impl Member],
    features: &Features,
    start: &[f64],
    add: impl Fn(&mut [f64], usize, Node<'_>),
) -> Vec<f64> {
    let rows = trees[0].columns().align(features).unwrap();
    let mut sums = start.repeat(features.n_rows());
    for (row, sums) in sums.chunks_mut(start.len()).enumerate() {
        for (place, tree) in trees.iter().enumerate() {
            add(sums, place, tree.nodes().root().leaf(|column| rows.row(row).get(column)));
        }
    }
    sums
}

fn bits(numbers: impl IntoIterator<Item = f64>) -> Vec<u64> {
    numbers.into_iter().map(f64::to_bits).collect()
}

/// All rows together, some at a time and alone, both typed and lowered.
fn assert_gives(grove: Grove, features: &Features, expected: &[f64]) {
    let (grove, width) = (Arc::new(grove), expected.len() / features.n_rows());
    let (mut builder, rows) = match features.schema() {
        Some(schema) => Builder::of_table(schema),
        None => Builder::of_array(features.n_features()),
    };
    let outputs = [Arc::clone(&grove).lower(&mut builder, &rows).unwrap()];
    let program = builder.finish();
    let alone = (0..40).map(|row| row..row + 1);
    for part in [0..features.n_rows(), 0..0, 40..50, 50..90, 90..400].into_iter().chain(alone) {
        let expected = bits(expected[part.start * width..part.end * width].iter().copied());
        let rows = features.select(&Vec::from_iter(part.clone())).unwrap();
        assert!(bits(grove.outputs(&rows).unwrap()) == expected, "rows {part:?}");
        if features.storage() == learnable_core::Storage::F64 {
            let lowered = program.apply(&rows, &outputs).unwrap().remove(0);
            assert!(bits(lowered) == expected, "lowered rows {part:?}");
        }
    }
}

fn weight(place: usize) -> f64 {
    1.0 / (3 + place) as f64
}

fn weighted<M: Member>(trees: &[M], casting: Casting, start: &[f64]) -> Grove {
    let each = trees.iter().enumerate().map(|(place, tree)| (tree.nodes(), weight(place)));
    Grove::new(trees[0].columns(), each, casting, start.into())
}

fn assert_sums(trees: &[TreeRegressor], features: &Features, start: &[f64]) {
    let expected = walked(trees, features, start, |sums, place, leaf| {
        sums[place % start.len()] += weight(place) * leaf.value();
    });
    let grove = weighted(trees, Casting::Number, start);
    for vectors in Vectors::all() {
        let sieved = grove.clone().sieved(vectors);
        assert!(sieved.is_sieved());
        assert_gives(sieved, features, &expected);
    }
    assert_gives(grove, features, &expected);
}

#[rstest]
#[case::mixed(MIXED, 70, 256, 1)]
#[case::many_trees(MIXED, 270, 12, 3)]
#[case::levels_alone(Shape { n_numbers: 0, ..MIXED }, 10, 40, 2)]
#[case::gaps(Shape { n_numbers: 40, has_levels: false, gaps: 0.02 }, 70, 60, 5)]
#[case::numbers(Shape { n_numbers: 2, has_levels: false, gaps: 0.0 }, 70, 100, 1)]
#[case::many_numbers(Shape { n_numbers: 120, has_levels: false, gaps: 0.0 }, 40, 40, 1)]
#[case::too_many_for_a_row(Shape { n_numbers: 150, ..MIXED }, 40, 40, 1)]
fn sums_are_those_of_the_plain_walk(
    #[case] shape: Shape,
    #[case] count: usize,
    #[case] most_leaves: usize,
    #[case] n_outputs: usize,
) {
    let random = &mut Context::new().seed(count as u64).random();
    let trees = trees((shape, count, most_leaves), |random| random.random::<f64>(), random);
    let start = Vec::from_iter((0..n_outputs).map(|_| random.random()));
    assert_sums(&trees, &shape.rows(600, true, random), &start);
}

#[test]
fn the_mixed_table_has_the_hard_cases() {
    let random = &mut Context::new().seed(70).random();
    let trees: Vec<TreeRegressor> =
        trees((MIXED, 70, 256), |random| random.random::<f64>(), random);
    assert_eq!([0, 1].map(|at| trees[at].structure().n_leaves()), [256, 1]);
    let tests = || trees.iter().flat_map(|it| it.structure().nodes()).filter_map(Node::test);
    let of_first = tests().filter(|test| test.column() == Some(0)).filter_map(|it| it.threshold());
    let thresholds = std::collections::HashSet::<u64>::from_iter(bits(of_first));
    assert!(thresholds.len() > 2 * 255);
    let rows = trees[0].columns().align(&MIXED.rows(600, true, random)).unwrap();
    let cells = |column: usize| Vec::from_iter((0..600).map(|row| rows.row(row).get(column)));
    assert!(bits(cells(0)).iter().any(|cell| thresholds.contains(cell)));
    let (respelt, new) = (learnable_core::RESPELT_LEVEL.into(), learnable_core::NEW_LEVEL.into());
    assert!(cells(4).contains(&new) && cells(4).iter().any(|it| (respelt..new).contains(it)));
    let is_respelt = |it: &serde_json::Value| it.as_f64() >= Some(respelt);
    let forks = trees.iter().flat_map(|it| json!(it)["forks"].as_array().cloned().unwrap());
    assert!(
        forks
            .into_iter()
            .any(|it| it[2]["in"][1].as_array().is_some_and(|it| it.iter().any(is_respelt)))
    );
}

#[test]
fn narrow_and_sparse_rows_get_the_same_sums() {
    let (shape, random) =
        (Shape { n_numbers: 5, has_levels: false, gaps: 0.0 }, &mut Context::new().random());
    let trees = trees((shape, 20, 50), |random| random.random::<f64>(), random);
    let cells = shape.rows(600, true, random).to_dense().unwrap();
    assert_sums(&trees, &Features::new(cells.mapv(|cell| cell as f32)).unwrap(), &[0.5, 1.5]);
    let sparse = CsMat::csr_from_dense(cells.view(), 1.0);
    assert_sums(&trees, &Features::new(sparse).unwrap(), &[0.5, 1.5]);
}

#[rstest]
fn shares_and_votes_are_those_of_the_plain_walk(#[values(30, 2000)] most_leaves: usize) {
    let random = &mut Context::new().random();
    let mut trees: Vec<TreeClassifier> =
        trees((MIXED, 20, most_leaves), |random| random.random_range(0..4_usize), random);
    trees.retain(|tree| tree.n_classes() == 4);
    let (rows, start) = (MIXED.rows(600, true, random), [0.0; 4]);
    let shares = walked(&trees, &rows, &start, |sums, place, leaf| {
        leaf.class_shares().for_each(|(class, share)| sums[class] += weight(place) * share);
    });
    assert_gives(weighted(&trees, Casting::Shares, &start), &rows, &shares);
    let votes =
        walked(&trees, &rows, &start, |sums, place, leaf| sums[leaf.class()] += weight(place));
    assert_gives(weighted(&trees, Casting::Vote, &start), &rows, &votes);
}

/// Its figures follow from nothing, so none can be guessed.
fn listed_tree() -> serde_json::Value {
    json!({
        "columns": {"unnamed": 2},
        "n_outputs": 3,
        "rows": [7, 4_000_000_000_u32, 1, 0, 300],
        "weights": [0.1, 1e300, 2.5, 1e-300, 3.0],
        "impurities": [0.3, -1.0, 0.0, 0.7, 0.125],
        "outputs": [[[2, 0.3], [0, 0.7]], [[1, 1.0]], [[1, 0.5]], [[2, 0.5], [0, 0.5]], [[0, 0.9]]],
        "forks": [[0, 1, {"dot": [[1.0, -2.0], 0.5]}], [2, 3, {"le~": [1, 0.1, 0.37, true]}]],
    })
}

#[test]
fn a_tree_keeps_every_figure_that_it_is_given() {
    let tree: TreeClassifier = serde_json::from_value(listed_tree()).unwrap();
    assert_eq!(json!(tree), listed_tree());
}

#[test]
fn hyperplanes_are_walked_and_take_no_gap() {
    let trees: [TreeClassifier; 1] = [serde_json::from_value(listed_tree()).unwrap()];
    let shape = Shape { n_numbers: 2, has_levels: false, gaps: 0.0 };
    let rows = shape.rows(600, true, &mut Context::new().random());
    let shares = walked(&trees, &rows, &[0.0; 3], |sums, _, leaf| {
        leaf.class_shares().for_each(|(class, share)| sums[class] += weight(0) * share);
    });
    assert_gives(weighted(&trees, Casting::Shares, &[0.0; 3]), &rows, &shares);

    let (mut builder, table) = Builder::of_array(2);
    let grove = Arc::new(weighted(&trees, Casting::Shares, &[0.0; 3]));
    let (outputs, program) = ([grove.lower(&mut builder, &table).unwrap()], builder.finish());
    let route = program.route(&outputs);
    let mut scratch = program.scratch(&route, 1);
    scratch.numbers().copy_from_slice(&[1.0, f64::NAN]);
    assert_eq!(program.run(&route, &mut scratch), Err(learnable_core::program::NotFinite));
}
