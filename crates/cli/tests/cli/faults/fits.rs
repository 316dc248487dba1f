//! Default settings give a useful model, and those that share scikit-learn's names its results.

use learnable_core::Context;
use learnable_core::rand::RngExt;
use rstest::rstest;
use serde_json::json;

use super::folder;

fn lines(count: usize, line: impl FnMut(usize) -> String) -> String {
    (0..count).map(line).map(|line| line + "\n").collect()
}

#[test]
fn boosting_parts_a_small_table_and_many_levels() {
    let levels =
        lines(6000, |row| format!("L{},{}", row % 600, ["a", "b"][row % 600 * 7 % 11 % 2]));
    let folder = folder().with("levels.csv", format!("level,y\n{levels}"));
    assert_eq!(folder.training_error("gradient-boosting", "thirty.csv"), 0.0);
    assert!(folder.training_error("gradient-boosting", "levels.csv") < 0.01);
}

#[rstest]
fn a_regressor_fits_prices_in_any_unit(#[values("", "e-10")] unit: &str) {
    let folder = folder();
    let rows = folder.text("prices.csv").replace("0\n", &format!("0{unit}\n"));
    let report = folder.with("in-unit.csv", rows).json("fit svr in-unit.csv --test in-unit.csv");
    assert!(report["test"]["r_squared"].as_f64() > Some(0.9), "{report}");
}

#[rstest]
fn rounding_is_no_variation(#[values("logistic", "svm", "knn", "lda", "naive-bayes")] model: &str) {
    let row =
        |row: usize, constant: &str| format!("{constant},{},{}", row % 2 * 9 + row % 5, row % 2);
    let train = lines(60, |at| row(at, ["0.3", "0.30000000000000004"][at % 3 % 2]));
    let folder = folder()
        .with("train.csv", format!("c,x,y\n{train}"))
        .with("test.csv", format!("c,x,y\n{}", lines(60, |at| row(at, "0.31"))));
    assert_eq!(
        folder.json(&format!("fit {model} train.csv --test test.csv"))["test"]["error"],
        0.0
    );
}

#[rstest]
fn weights_that_sum_to_one_are_as_good_as_none(#[values("logistic", "svm")] model: &str) {
    let rows =
        lines(100, |row| format!("{},0.01,{}", row + usize::from(row >= 70) * 30, row >= 70));
    let folder = folder().with("w.csv", format!("x,w,y\n{rows}"));
    let report = folder.json(&format!("fit {model} w.csv --weights w --test w.csv"));
    assert_eq!(report["test"]["error"], 0.0);
}

#[test]
fn whole_numbers_are_classes_only_if_they_look_like_them() {
    let task = |targets: &dyn Fn(usize) -> usize| {
        let rows = lines(32, |row| format!("{row}.5,{}", targets(row)));
        folder().with("t.csv", format!("x,y\n{rows}")).json("fit tree t.csv")["task"].clone()
    };
    assert_eq!(task(&|row| 52 + row % 22 * 283 / 21), "regress");
    assert_eq!(task(&|row| row % 10), "classify");
    assert_eq!(task(&|row| [200, 301, 404, 500][row % 4]), "classify");
}

#[test]
fn every_default_fits_sales() {
    let report = folder().json("fit rlm sales.csv --test sales.csv");
    assert!(report["test"]["r_squared"].as_f64() > Some(0.0), "{report}");
}

#[rstest]
fn a_share_of_one_is_all_columns(#[values("1.0", "None", "none")] all: &str) {
    let folder = folder();
    let fit = |share: &str, seed: u64| {
        let settings = format!("--set max_depth=1 --set max_features={share} --seed {seed}");
        folder.json(&format!("fit tree max-features.csv {settings} --test max-features.csv"))["test"]
            ["error"]
            .clone()
    };
    assert!((0..5).all(|seed| fit(all, seed) == 0.0));
    assert!((0..5).any(|seed| fit("1", seed) != 0.0));
}

#[test]
fn balanced_classes_are_weighed_as_scikit_learn_does() {
    let folder = folder();
    folder.run(
        "fit linear-svm linear-svm-balanced.csv --scale none --set class_weight=balanced --out m",
    );
    assert_eq!(folder.predict("m linear-svm-balanced.csv").concat(), "aaaaaabbc");
}

#[test]
fn a_network_reads_the_parents_in_the_order_of_pyagrum() {
    let report = folder().json("infer pyagrum-written.uai");
    assert_eq!(report["marginals"]["1"], json!({ "0": 0.9, "1": 0.1 }), "{report}");
}

/// A blank shop means fraud, and three shops in ten occur once.
fn shops(rows: usize, seed: u64) -> String {
    let mut random = Context::new().seed(seed).random();
    let rows = lines(rows, |_| {
        let is_blank = random.random_bool(0.15);
        let shop = random.random_range(if random.clone().random_bool(0.3) {
            100..1_000_000_000
        } else {
            0..10
        });
        let shop = if is_blank { String::new() } else { format!("S{shop}") };
        format!("{shop},{:.4},{}", random.random::<f64>(), is_blank ^ random.random_bool(0.02))
    });
    format!("shop,x,y\n{rows}")
}

#[rstest]
fn a_new_level_is_not_a_gap(
    #[values("tree", "forest", "bagging", "adaboost", "gradient-boosting", "logistic")] model: &str,
) {
    let folder = folder().with("train.csv", shops(1000, 0)).with("new.csv", shops(4000, 1));
    let report =
        folder.json(&format!("fit {model} train.csv --certify --delta 0.001 --test new.csv"));
    let [error, bound] =
        [&report["test"]["error"], &report["certificate"]["bound"]].map(|it| it.as_f64().unwrap());
    assert!(error <= bound && bound < 0.12, "{error} against {bound}");
}

#[test]
fn held_out_rows_do_not_decide_the_kind_of_a_column() {
    let held_out = crate::properties::held_out(40)[0];
    let note = |row| match row {
        _ if row == held_out => "high",
        _ if crate::properties::held_out(40).contains(&row) => "low",
        _ => ["", "7"][row % 2],
    };
    let rows = lines(40, |row| format!("{},{row}.5,{}", note(row), ["a", "b"][row / 20]));
    let folder = folder().with("t.csv", format!("note,x,y\n{rows}"));
    folder.refuses(
        "fit tree t.csv --certify",
        "`note` has only numbers in the rows that are trained on",
    );
    folder.run("fit tree t.csv --certify --categorical note");
}
