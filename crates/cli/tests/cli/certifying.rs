//! `--certify`, `certify` and `show`.

use rstest::rstest;
use serde_json::json;

use crate::{Folder, assert_near};

#[test]
fn the_model_that_is_saved_and_scored_is_the_certified_one() {
    let folder = Folder::new();
    let report = folder
        .json("fit knn builtin:wdbc --set n_neighbors=1 --certify --test builtin:wdbc --out m");
    let certificate = &report["certificate"];
    assert_eq!((&certificate["method"], &certificate["delta"]), (&json!("hold-out"), &json!(0.05)));
    // The nearest neighbour errs on no row that it was trained on.
    assert!(certificate["mistakes"].as_u64() > Some(0) && certificate["vacuous"] == false);
    assert_eq!(report["test"]["mistakes"], certificate["mistakes"]);
    assert_eq!(folder.json("evaluate m builtin:wdbc")["mistakes"], certificate["mistakes"]);
    assert_eq!(folder.json("show m")["certificate"], *certificate);

    let (k, n) = (&certificate["mistakes"], &certificate["scored_rows"]);
    let bound =
        folder.json(&format!("bound binomial-upper --set k={k} --set n={n} --set delta=0.05"));
    assert_near(&certificate["bound"], bound["value"].as_f64().unwrap(), 1e-12);
    let shown = folder.run("show m").out;
    assert!(shown.contains("with 95% confidence") && shown.contains("drawn independently"));
}

#[rstest]
fn each_method_is_chosen_by_name(
    #[values("pick-to-learn", "conformal", "compression", "margin")] method: &str,
) {
    let report = Folder::new()
        .json(&format!("fit svm builtin:wdbc --set gamma=auto --certify {method} --delta 0.1"));
    assert_eq!(
        (&report["certificate"]["method"], &report["certificate"]["delta"]),
        (&json!(method), &json!(0.1))
    );
    assert_eq!(report["certificate"]["vacuous"], false);
}

#[rstest]
fn a_forest_is_saved_with_the_vote_that_was_certified(
    #[values("first-order", "tandem", "cantelli")] method: &str,
) {
    let (folder, data) = (Folder::new(), "builtin:wdbc");
    let report = folder.json(&format!(
        "fit forest {data} --set max_samples=0.5 --certify {method} --test {data} --out m"
    ));
    assert_eq!(
        (&report["model"], &report["certificate"]["method"]),
        (&json!("forest"), &json!(method))
    );
    assert!(report["certificate"]["bound"].as_f64() < Some(0.5));
    assert_eq!(folder.json(&format!("evaluate m {data}"))["error"], report["test"]["error"]);
}

#[test]
fn transfer_reads_unlabelled_rows() {
    let folder = Folder::new().with("more.csv", "width,height\n10,1\n20,8\n");
    let report = folder.json("fit svm plants.csv --certify transfer --unlabelled more.csv");
    assert_eq!(report["certificate"]["unlabelled_rows"], 2);
    assert_eq!(report["certificate"]["training_rows"], 6);
}

#[test]
fn a_regressor_gets_intervals_and_a_classifier_may_get_sets() {
    let folder = Folder::new();
    let report =
        folder.json("fit ridge builtin:diabetes --certify --miss-rate 0.2 --overall --out m");
    assert_eq!(report["certificate"]["alpha"], 0.2);
    let printed = folder.run("predict m builtin:diabetes").out;
    assert!(printed.starts_with("prediction,lower,upper\n"));
    let cells: Vec<f64> = printed.lines().nth(1).unwrap().split(',').flat_map(str::parse).collect();
    assert_near(&report["interval_radius"], cells[2] - cells[0], 1e-9);

    folder.run("fit lda builtin:iris --certify conformal --miss-rate 0.001 --out m");
    assert_eq!(folder.predict("m builtin:iris")[0], "setosa,setosa|versicolor|virginica");
}

#[test]
fn groups_are_certified_as_groups() {
    let rows: String =
        (0..120).map(|row| format!("{},{},{}\n", row / 3, row % 2, row % 2)).collect();
    let folder = Folder::new().with("visits.csv", format!("patient,x,y\n{rows}"));
    let report = folder.json("fit svm visits.csv --group patient --certify");
    assert_eq!(report["certificate"]["groups"], 20);
    assert_near(&report["certificate"]["bound"], 1.0 - 0.05f64.powf(1.0 / 20.0), 1e-9);
    folder.refuses("fit svm visits.csv --group patient --certify pick-to-learn", "grouped");
}

#[test]
fn predictions_from_elsewhere_are_certified() {
    let rows: String = (0..629).map(|row| if row < 8 { "1,2.0\n" } else { "2,2.0\n" }).collect();
    let folder = Folder::new()
        .with("scored.csv", format!("truth,guess\n{rows}"))
        .with("twos.csv", format!("prediction\n{}", "2\n".repeat(629)))
        .with("words.csv", "two\n".repeat(629));
    for answers in ["--predicted guess", "--target truth --predictions twos.csv"] {
        let report = folder.json(&format!("certify scored.csv {answers}"));
        assert_near(&report["certificate"]["bound"], 0.022831, 1e-6);
    }
    folder.refuses("certify scored.csv --target guess --predicted guess", "a column of their own");
    folder.refuses("certify scored.csv --predictions words.csv", "no prediction is a class");
}

#[rstest]
#[case("fit svm plants.csv --certify --delta 2", "`delta` is 2")]
#[case("fit svm plants.csv --delta 0.1", "--certify")]
#[case("fit svm plants.csv --certify holdout", "hold-out")]
#[case("fit svm plants.csv --certify grid-union", "needs a grid")]
#[case("fit svm plants.csv --certify transfer", "--unlabelled")]
#[case("fit svm plants.csv --certify transfer --unlabelled plants.csv", "other rows")]
#[case("fit svm plants.csv --certify --miss-rate 0.1", "--certify conformal")]
#[case("fit svm builtin:wdbc --certify compression", "`gamma` is `scale`")]
#[case("fit lda plants.csv --certify margin", "not for lda")]
#[case("fit ridge builtin:diabetes --certify hold-out", "only conformal")]
fn refusals(#[case] arguments: &str, #[case] message: &str) {
    Folder::new().refuses(arguments, message);
}

#[test]
fn our_own_predictions_are_certified_whatever_follows_them() {
    let folder = Folder::new()
        .with("rows.csv", format!("x,y\n{}", "1,+ve\n2,+ve\n8,none\n9,none\n".repeat(5)))
        .with("wide.csv", format!("guess,chance\n{}", "none,1\n".repeat(20)))
        .with("short.csv", format!("prediction\n{}", "none\n".repeat(19)));
    folder.run("fit lda rows.csv --out m");
    for options in ["", "--proba"] {
        let predicted = folder.run(&format!("predict m rows.csv {options}")).out;
        let mut certify = folder.command("certify rows.csv --predictions - --json");
        let report = certify.write_stdin(predicted).output().unwrap().stdout;
        let report: serde_json::Value = serde_json::from_slice(&report).unwrap();
        assert_near(&report["certificate"]["bound"], 1.0 - 0.05f64.powf(1.0 / 20.0), 1e-9);
    }
    folder.refuses("certify rows.csv --predictions wide.csv", "call the right one `prediction`");
    folder.refuses("certify rows.csv --predictions short.csv", "has 19 predictions");
}

#[rstest]
fn the_flag_may_come_before_the_file(
    #[values("fit lda --certify builtin:iris", "fit --certify lda builtin:iris")] arguments: &str,
) {
    assert_eq!(Folder::new().json(arguments)["certificate"]["method"], "hold-out");
}
