//! The encoders of texts and of many levels, and folds in time.

use learnable_core::prelude::*;
use learnable_core::rand::RngExt;
use learnable_core::{Column, Schema, Splitter};
use learnable_selection::internal::{Grouping, Signal};
use learnable_selection::{ColumnEncoder, CrossValidation, TextEncoder};

fn column(name: &str, levels: &[String], cells: impl IntoIterator<Item = usize>) -> Features {
    let cells = Array1::from_iter(cells.into_iter().map(|cell| cell as f64));
    let schema = Schema::new(vec![Column::categorical(name, levels)]).unwrap();
    Features::table(cells.insert_axis(learnable_core::ndarray::Axis(1)), schema).unwrap()
}

#[test]
fn tf_idf_follows_its_formula() {
    let texts = ["red RED wine", "red sky", "dry rare"].map(String::from);
    let rows = column("t", &texts, [0, 0, 0, 0, 1, 2]);
    let encoding = TextEncoder::new().texts(["t"]).fit(&rows).unwrap();
    assert_eq!(encoding.terms(0).unwrap(), ["red", "wine", "red red", "red wine"]);
    let rarity = |rows: f64| 1.0 + (7.0 / (1.0 + rows)).ln();
    let first = array![(1.0 + 2f64.ln()) * rarity(5.0), rarity(4.0), rarity(4.0), rarity(4.0)];
    let found = encoding.transform(&rows).unwrap().to_dense().unwrap();
    assert!((&found.row(0) - &first / first.dot(&first).sqrt()).iter().all(|it| it.abs() < 1e-6));
    assert_eq!((found.row(4), found.row(5).sum()), (array![1.0, 0.0, 0.0, 0.0].view(), 0.0));
}

/// Each row is flipped in turn. Its own encoding may move only as the mean of all rows does.
#[test]
fn no_training_row_is_encoded_with_its_own_target() {
    let levels = Vec::from_iter((0..200).map(|level| format!("w{level} and w{}", level + 1)));
    let (rows, mut random) =
        (column("c", &levels, (0..800).map(|row| row % 200)), Context::new().random());
    let targets = Vec::from_iter(
        (0..800).map(|row| f64::from(row % 200 / 100) + random.random_range(0.0..3.0)),
    );
    for encoder in [ColumnEncoder::new(), ColumnEncoder::new().texts(["c"])] {
        let encoded = |change: f64| {
            let mut targets = targets.clone();
            targets[150] += change;
            let sample = Sample::new(&rows, targets).unwrap();
            let (step, seen) = encoder.fit_transform(&sample, &Context::new()).unwrap();
            [seen, step.transform(&rows).unwrap()].map(|it| it.to_dense().unwrap()[(150, 0)])
        };
        let ([seen, later], [seen_after, later_after]) = (encoded(0.0), encoded(2.0));
        assert!(
            (seen_after - seen).abs() < 0.1 * (later_after - later),
            "{seen} {seen_after} {later} {later_after}"
        );
    }
}

#[test]
fn chance_seldom_passes_for_an_effect_even_of_a_rare_class() {
    let mut random = Context::new().random();
    let mut finds = |chance: fn(usize) -> f64| {
        // Many levels are rare, and a few are common.
        let levels =
            Vec::from_iter((0..2000).map(|_| (random.random_range(0.0..5.3f64).exp()) as usize));
        let labels = levels.iter().map(|&level| usize::from(random.random_bool(chance(level))));
        let sample = Sample::new(Array2::<f64>::zeros((2000, 1)), labels.collect()).unwrap();
        let groups = Grouping::of_levels(levels.iter().map(|&level| level as f64), 201);
        Signal::of(&sample).unwrap().effect(&groups).is_real()
    };
    assert!((0..300).filter(|_| finds(|_| 0.02)).count() <= 12);
    assert!((0..30).all(|_| finds(|level| [0.2, 0.5][level % 2])));
}

#[test]
fn folds_in_time_train_on_earlier_rows_of_other_groups() {
    let times = Vec::from_iter((0..120).map(|row| f64::from(row * 7 % 30)));
    let rows = Sample::unlabelled(Array2::<f64>::zeros((120, 1)))
        .unwrap()
        .with_times(times.clone())
        .unwrap();
    let groups = Vec::from_iter((0..120).map(|row| row / 20));
    for sample in [rows.clone(), rows.clone().with_groups(groups.clone()).unwrap()] {
        let mut splits = CrossValidation::new().splits(&sample, &Context::new()).unwrap();
        splits.push(Splitter::new(&sample).hold_out(0.1, &Context::new()).unwrap());
        for split in &splits {
            let mut pairs =
                split.train().iter().flat_map(|&a| split.test().iter().map(move |&b| (a, b)));
            assert!(pairs.all(|(a, b)| times[a] < times[b]
                && (sample.groups().is_none() || groups[a] != groups[b])));
        }
        if sample.groups().is_none() {
            let sizes = Vec::from_iter(splits.iter().map(|it| (it.train().len(), it.test().len())));
            assert_eq!(sizes, [(20, 20), (40, 20), (60, 20), (80, 20), (100, 20), (108, 12)]);
        }
    }
    let three_days =
        rows.with_times(Vec::from_iter((0..120).map(|row| f64::from(row % 3)))).unwrap();
    assert_eq!(CrossValidation::new().splits(&three_days, &Context::new()).unwrap().len(), 2);
}
