use learnable_core::program::{TreeNode, TreeTest, Trees};
use learnable_core::{NEW_LEVEL, RESPELT_LEVEL, Random};
use ndarray::{Array2, array};
use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::plain::Plain;
use crate::trial::{Trial, Within, random, uniform};

type Terms = Vec<(usize, f64)>;

/// Trees of random shapes with `n_forks` each. `leaf` is told the place of its tree.
fn grow(
    [n_trees, n_forks, n_outputs]: [usize; 3],
    mut test: impl FnMut(&mut Random) -> TreeTest,
    mut leaf: impl FnMut(&mut Random, usize) -> Terms,
) -> Trees {
    let random = &mut random(7);
    let mut tree = |place| {
        let (mut nodes, mut leaves) = (vec![TreeNode::Leaf(leaf(random, place))], vec![0]);
        for _ in 0..n_forks {
            let forked = leaves.swap_remove(random.random_range(0..leaves.len()));
            nodes[forked] = TreeNode::Fork(test(random), nodes.len());
            leaves.extend([nodes.len(), nodes.len() + 1]);
            nodes.extend([(); 2].map(|()| TreeNode::Leaf(leaf(random, place))));
        }
        nodes
    };
    Trees {
        start: uniform(1, n_outputs, 8).row(0).to_vec(),
        trees: (0..n_trees).map(&mut tree).collect(),
    }
}

fn at_most(random: &mut Random) -> TreeTest {
    let (cell, threshold) = (random.random_range(0..4), random.random_range(-1.0..1.0));
    TreeTest::AtMost { cell, threshold, gap_passes: random.random() }
}

fn one_value(random: &mut Random, _: usize) -> Terms {
    vec![(0, random.random())]
}

fn with_gaps(n_rows: usize) -> Array2<f64> {
    uniform(n_rows, 4, 1).mapv(|cell| if (0.2..0.4).contains(&cell) { f64::NAN } else { cell })
}

fn add(trial: &mut Trial, name: &str, rows: &Array2<f64>, model: Trees) {
    trial.add(name, rows, Within::Exact, |it, row| vec![it.engine(Plain::Trees(model), row)]);
}

#[test]
fn no_threshold_moves() {
    let thresholds = [0.1, -1e-300, 0.0, 16_777_217.0, 1.7e9 + 0.5, 1e300, f64::MAX];
    let stump = |(output, threshold): (usize, f64)| {
        let test = TreeTest::AtMost { cell: 0, threshold, gap_passes: output % 2 == 0 };
        vec![
            TreeNode::Fork(test, 1),
            TreeNode::Leaf(vec![(output, 0.1)]),
            TreeNode::Leaf(Vec::new()),
        ]
    };
    let trees =
        Vec::from_iter(thresholds.into_iter().chain([f64::INFINITY]).enumerate().map(stump));
    let cells =
        thresholds.iter().flat_map(|it| [it.next_down(), *it, it.next_up()]).chain([f64::NAN]);
    let rows = Array2::from(Vec::from_iter(cells.map(|cell| [cell])));
    let mut trial = Trial::default();
    add(&mut trial, "stumps", &rows, Trees { start: vec![0.0; trees.len()], trees });
    trial.judge();
}

#[test]
fn sums_are_ours_to_the_last_bit() {
    let votes = |random: &mut Random, _| {
        let n_classes = if random.random_bool(0.97) { 1 } else { 3 };
        let classes = rand::seq::index::sample(random, 26, n_classes);
        classes.iter().map(|class| (class, 0.01 / n_classes as f64)).collect()
    };
    let mut trial = Trial::default();
    add(&mut trial, "forest", &with_gaps(2500), grow([100, 400, 26], at_most, votes));
    assert!(trial.last_size() < 40 * 80_000, "{}", trial.last_size());
    let by_class = |random: &mut Random, tree| vec![(tree % 26, random.random())];
    add(&mut trial, "boosting", &with_gaps(500), grow([2600, 5, 26], at_most, by_class));
    assert!(trial.last_size() < 60 * 2600 * 11, "{}", trial.last_size());
    add(&mut trial, "regression", &with_gaps(500), grow([200, 30, 1], at_most, one_value));
    add(&mut trial, "one tree", &with_gaps(500), grow([1, 30, 1], at_most, one_value));
    trial.judge();
}

#[test]
fn trees_may_be_leaves_or_absent_or_deep() {
    let (mut trial, rows) = (Trial::default(), with_gaps(200));
    let leaves = grow([3, 0, 1], at_most, one_value);
    add(&mut trial, "leaves", &rows, leaves.clone());
    trial.add("no cells", &rows, Within::Exact, |it, _| {
        let nothing = it.pick([]);
        vec![it.engine(Plain::Trees(leaves.clone()), nothing)]
    });
    let mut mixed = grow([2, 3, 1], at_most, one_value);
    mixed.trees.splice(1..1, leaves.trees);
    mixed.start.push(f64::NEG_INFINITY);
    add(&mut trial, "some leaves", &rows, mixed);
    add(&mut trial, "no trees", &rows, grow([0, 0, 2], at_most, one_value));
    let at_times = |random: &mut Random, _| vec![(0, f64::from(random.random::<bool>()))];
    add(&mut trial, "zeros", &rows, grow([1, 20, 1], at_most, at_times));

    let step = |depth: usize| {
        let test =
            TreeTest::AtMost { cell: 0, threshold: depth as f64 / 500.0 - 1.0, gap_passes: false };
        [TreeNode::Fork(test, 2 * depth + 1), TreeNode::Leaf(vec![(0, depth as f64)])]
    };
    let chain = (0..1100).flat_map(step).chain([TreeNode::Leaf(vec![(0, -1.0)])]).collect();
    add(&mut trial, "chain", &rows, Trees { start: vec![0.0], trees: vec![chain] });
    trial.judge();
}

#[test]
fn sets_of_any_codes_stay_linear_in_size() {
    let (mut trial, random) = (Trial::default(), &mut random(1));
    // The levels, the most that a set has, and the most bytes for each fork.
    for (n_levels, most, bytes) in
        [(3, 6, 150), (40, 20, 150), (4000, 2000, 800), (100_000, 2, 250)]
    {
        let all =
            Vec::from_iter((0..n_levels).chain([RESPELT_LEVEL + 1, NEW_LEVEL - 1, NEW_LEVEL]));
        let mut named = vec![f64::NAN, n_levels.into(), NEW_LEVEL.into(), (NEW_LEVEL - 1).into()];
        let among = |random: &mut Random| {
            if random.random_bool(0.2) {
                return at_most(random);
            }
            let size = random.random_range(0..=most);
            let mut codes = Vec::from_iter(all.sample(random, size).copied());
            named.extend(codes.first().map(|&code| f64::from(code)));
            codes.sort_unstable();
            TreeTest::Among { cell: random.random_range(4..6), codes, gap_passes: random.random() }
        };
        let model = grow([100, 20, 1], among, one_value);
        let numbers = with_gaps(600);
        let cell = |(row, column): (usize, usize)| match column {
            ..4 => numbers[[row, column]],
            _ => *named[..if row < 20 { 4 } else { named.len() }].choose(random).unwrap(),
        };
        add(
            &mut trial,
            &format!("{n_levels} levels"),
            &Array2::from_shape_fn((600, 6), cell),
            model,
        );
        assert!(trial.last_size() < bytes * 2000, "{n_levels} levels: {}", trial.last_size());
    }
    trial.judge();
}

#[test]
fn planes_stand_beside_other_tests() {
    let test = |random: &mut Random| match random.random_range(0..3) {
        0 => at_most(random),
        1 => TreeTest::Among { cell: 4, codes: vec![random.random_range(0..2)], gap_passes: false },
        _ => {
            let weights = (0..5).map(|_| random.random_range(-1.0..1.0)).collect();
            TreeTest::Below { weights, threshold: random.random_range(-0.5..0.5) }
        }
    };
    let mut rows = uniform(300, 5, 1) * array![1.0, 2.0, 1.0, 0.5, 1.0];
    rows.column_mut(4).mapv_inplace(|cell| f64::from(cell > 0.0));
    let mut trial = Trial::default();
    add(&mut trial, "oblique", &rows, grow([10, 30, 1], test, one_value));
    trial.judge();
}
