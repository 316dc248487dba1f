//! Tree models on a table in which a blank shop means fraud, and many shops occur once.

use std::path::Path;

use learnable_core::prelude::*;
use learnable_core::{Column, Schema};
use learnable_model::{AnyClassifier, AnyLearner, Model};
use rstest::rstest;

/// One row for each of `shops`, and a last one without a shop.
fn visits(shops: &[String]) -> Features {
    let columns =
        vec![Column::categorical("shop", shops), Column::numeric("x0"), Column::numeric("x1")];
    let shop = |row: usize| if row < shops.len() { row as f64 } else { f64::NAN };
    let cells = Array2::from_shape_fn((shops.len() + 1, 3), |(row, at)| [shop(row), 0.0, 0.0][at]);
    Features::table(cells, Schema::new(columns).unwrap()).unwrap()
}

/// The files in `levels/` have format 1. They were certified on hold-out rows, or the vote on
/// out-of-bag rows, and the boosted trees had over 255 levels. They are never rewritten.
#[rstest]
fn a_stored_model_takes_a_new_level_as_it_took_one_of_held_out_rows(
    #[values("tree", "forest", "forest-vote", "bagging", "adaboost", "gradient-boosting")]
    name: &str,
) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/model/levels");
    let model = Model::load(folder.join(format!("{name}.model"))).unwrap();
    let (classifier, classes) = model.as_classifier().unwrap();
    let known =
        classifier.model().fitted().tested_columns().unwrap().columns()[0].levels().unwrap();
    let rows = visits(&[known, &["new".into()]].concat());
    let (new, blank) = (known.len(), known.len() + 1);

    let labels = classifier.predict(&rows).unwrap();
    assert_eq!([new, blank].map(|row| classes.name(labels[row]).unwrap()), ["no", "yes"]);
    // A fifth of the rows or more were held out, and nearly all shops have one row.
    let scores = classifier.scores(&rows).unwrap();
    let alike = (0..new).filter(|&row| scores.row(row) == scores.row(new)).count();
    assert!(alike >= known.len() / 6, "{alike} of {}", known.len());
}

#[rstest]
fn only_the_levels_of_tested_columns_are_kept(
    #[values("tree", "forest", "extra-trees", "bagging", "adaboost", "gradient-boosting")]
    name: &str,
) {
    let mut shops = Vec::from_iter((0..300).map(|shop| format!("shop {shop}")));
    shops.sort();
    let features = visits(&shops);
    let sample = Sample::new(features, Vec::from_iter((0..=300).map(|row| row / 300))).unwrap();
    let learner = AnyLearner::named(name).unwrap().set("min_samples_leaf", "1").unwrap();
    let model: AnyClassifier = learner.fit(&sample).unwrap();
    assert_eq!(model.predict(sample.features()).unwrap()[..300], [0; 300]);
    let kept = model.fitted().tested_columns().unwrap().columns()[0].levels().unwrap();
    assert_eq!(kept, [""; 0], "only a gap tells the classes apart");
}
