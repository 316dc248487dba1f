//! Certificates on files as people have them, and the questions that they ask.

use learnable_core::Context;
use learnable_core::rand::RngExt;
use rstest::rstest;
use serde_json::json;

use crate::{Folder, assert_near};

/// A file with `header`, and a line for each row from its number and four uniform draws.
fn file(header: &str, rows: usize, line: impl Fn(usize, [f64; 4]) -> String) -> String {
    let mut random = Context::new().seed(rows as u64).random();
    let lines = (0..rows).map(|row| line(row, [(); 4].map(|()| random.random())) + "\n");
    format!("{header}\n{}", String::from_iter(lines))
}

fn word(is_so: bool) -> &'static str {
    if is_so { "yes" } else { "no" }
}

/// A third of the rows is positive, each with the chance x².
fn screened(rows: usize) -> String {
    file("x,site,y", rows, |row, [x, coin, ..]| {
        format!("{x:.5},{},{}", ["north", "south"][row % 2], word(coin < x * x))
    })
}

#[rstest]
#[case("recall=0.9", "recall", 0.9..0.96)]
#[case("precision=0.7", "precision", 0.7..0.85)]
fn predict_and_evaluate_follow_a_required_threshold(
    #[case] asked: &str,
    #[case] rate: &str,
    #[case] range: std::ops::Range<f64>,
) {
    let folder = Folder::new().with("rows.csv", screened(6000)).with("new.csv", screened(5000));
    let report = folder
        .json(&format!("fit logistic rows.csv --certify --require {asked} --test new.csv --out m"));
    let required = &report["certificate"]["required"];
    assert_eq!((&required[rate], &required["class"]), (&json!(range.start), &json!("yes")));
    assert!(range.contains(&report["test"]["per_class"][1][rate].as_f64().unwrap()), "{report}");
    for (plain, line) in folder.predict("m new.csv").iter().zip(folder.predict("m new.csv --proba"))
    {
        let chance = line.rsplit(',').next().unwrap().parse().ok();
        assert!(plain == word(chance >= required["threshold"].as_f64()) && line.starts_with(plain));
    }
}

#[rstest]
fn a_model_abstains_with_an_empty_prediction(#[values("logistic", "linear-svm")] model: &str) {
    let folder = Folder::new().with("rows.csv", screened(6000)).with("new.csv", screened(5000));
    let certificate = &folder
        .json(&format!("fit {model} rows.csv --certify --require error=0.1 --out m"))["certificate"];
    let score = folder.json("evaluate m new.csv");
    assert!(certificate["bound"] == 0.1 && score["answered_error"].as_f64() < Some(0.1));
    assert!(score["answered"].as_f64() > certificate["required"]["answered"].as_f64());
    let empty =
        folder.predict("m new.csv --keep site").iter().filter(|it| it.starts_with(',')).count();
    assert_near(&score["answered"], 1.0 - empty as f64 / 5000.0, 1e-12);
}

#[test]
fn a_model_that_never_finds_the_rare_class_is_called_out() {
    let rows = file("x,y", 4000, |_, [x, coin, ..]| format!("{x:.5},{}", word(coin < 0.03 * x)));
    let folder = Folder::new().with("rows.csv", rows);
    let printed = folder.run("fit logistic rows.csv --certify --out m");
    assert!(
        printed.err.contains("predicts `yes` for no held-out row")
            && printed.out.contains("not proven")
    );
    let certificate = &folder.json("show m")["certificate"];
    assert_eq!(
        (&certificate["beats_constant"], &certificate["per_class"][1]["recall"]),
        (&json!(false), &json!(0.0))
    );
}

#[test]
fn segments_come_from_any_column() {
    let rows = file("x,age,site,y", 2000, |row, [x, coin, age, _]| {
        let site = if row % 100 == 0 {
            format!("pop-up {row}")
        } else {
            ["north", "south"][row % 2].into()
        };
        format!("{x:.5},{:.0},{site},{}", 20.0 + 60.0 * age, word([x, coin][row % 2] > 0.5))
    });
    let report = Folder::new()
        .with("rows.csv", rows)
        .json("fit lda rows.csv --drop site --certify --by site --by age");
    let segments = report["certificate"]["segments"].as_array().unwrap();
    let bound = |name: &str| {
        segments.iter().find(|it| it["name"] == name).unwrap()["bound"].as_f64().unwrap()
    };
    assert!(bound("north") < 0.15 && bound("south") > 0.5 && bound("(other)") > 0.2);
    let rows: u64 = segments.iter().flat_map(|it| it["rows"].as_u64()).sum();
    assert_eq!(
        (segments.len(), json!(rows / 2)),
        (8, report["certificate"]["scored_rows"].clone())
    );
}

#[test]
fn repeated_readings_count_once_whatever_their_identifiers() {
    let once =
        file("", 400, |_, [a, b, c, coin]| format!("{a:.5},{b:.5},{c:.5},{}", word(coin < 0.5)));
    let lines = once.trim().lines().cycle().take(1600).enumerate();
    let rows = String::from_iter(lines.map(|(id, line)| format!("R{id},{line}\n")));
    let folder = Folder::new().with("rows.csv", format!("id,a,b,c,y\n{rows}"));
    let certificate = |options: &str| {
        folder.json(&format!("fit tree rows.csv --certify {options}"))["certificate"].clone()
    };
    let (found, picked) = (certificate(""), certificate("pick-to-learn"));
    assert_eq!(
        (&found["of"], &found["groups"], &picked["of"]),
        (&json!("new rows"), &json!(200), &json!("new rows"))
    );
    assert!(found["bound"].as_f64() > Some(0.5) && picked["bound"].as_f64() > Some(0.5));
    assert!(certificate("--group none")["bound"].as_f64() < Some(0.1));
}

#[rstest]
fn a_bound_is_withheld_if_the_rows_change(#[values("", "--drop day")] options: &str) {
    let rows = file("day,x,y", 1000, |row, [x, noise, ..]| {
        let day = learnable_data::spell_time(86_400.0 * (19_000 + row) as f64);
        format!("{day},{x:.5},{:.5}", x + noise + (row as f64 / 500.0).powi(4))
    });
    let folder = Folder::new().with("rows.csv", rows);
    let certificate =
        &folder.json(&format!("fit forest rows.csv --certify --out m {options}"))["certificate"];
    assert_eq!(
        (&certificate["withheld"], certificate.get("bound")),
        (&json!("the rows change over time"), None)
    );
    assert!(
        certificate["backtest"].as_f64() > Some(0.5)
            && certificate["period"] == "from 2022-01-08 to 2024-10-03"
    );
    assert!(folder.run("predict m rows.csv").err.contains("nothing is proven of later ones"));
    assert_eq!(
        folder.json("fit ridge rows.csv --certify --time none")["certificate"]["of"],
        "rows"
    );
}

#[test]
fn a_vacuous_certificate_names_the_rows_that_would_do() {
    let rows = |count| file("x,y", count, |_, [x, noise, ..]| format!("{x:.5},{:.5}", x + noise));
    let folder = Folder::new().with("few.csv", rows(12)).with("enough.csv", rows(18));
    let certificate = &folder.json("fit ridge few.csv --certify")["certificate"];
    assert_eq!((&certificate["vacuous"], &certificate["rows_needed"]), (&json!(true), &json!(18)));
    assert_eq!(folder.json("fit ridge enough.csv --certify")["certificate"]["vacuous"], false);
}

#[test]
fn another_programs_scores_get_thresholds_sets_and_segments() {
    let folder = Folder::new().with("rows.csv", screened(3000));
    let certificate =
        &folder.json("certify rows.csv --score x --require recall=0.9 --by site")["certificate"];
    // The positives below t are a share t³.
    assert!((0.4..0.465).contains(&certificate["required"]["threshold"].as_f64().unwrap()));
    assert!(
        certificate["auc"].as_f64() > Some(0.8) && certificate["segments"][1]["column"] == "site"
    );

    folder.run("fit logistic rows.csv --out m");
    folder.run("predict m rows.csv --proba --keep y --out said.csv");
    let report = folder.json("certify said.csv --target y --miss-rate 0.1");
    assert!(report["set_shares"]["yes"].as_f64() < report["set_shares"]["no"].as_f64());
    assert_eq!(
        folder.json("certify said.csv --predicted prediction")["certificate"]["beats_constant"],
        true
    );
}

#[test]
fn another_programs_numbers_get_intervals() {
    let rows = file("guess,low,high,y", 500, |row, _| format!("0.5,-100,100,{}", row + 1));
    let folder = Folder::new().with("rows.csv", rows);
    assert_near(&folder.json("certify rows.csv --predicted guess")["widening"], 450.5, 1e-9);
    assert_near(&folder.json("certify rows.csv --lower low --upper high")["widening"], 351.0, 1e-9);
}

#[rstest]
#[case("fit lda builtin:iris --certify --require recall=0.5", "name it with --positive")]
#[case("fit lda builtin:wdbc --certify --require recall=0.999", "rows like these would do")]
#[case("fit lda builtin:wdbc --certify --require f1=0.9", "the rates are")]
#[case(
    "fit lda builtin:wdbc --certify conformal --require error=0.1",
    "--require is for --certify hold-out"
)]
#[case(
    "fit ridge builtin:diabetes --certify --require error=0.1",
    "--require is for --certify hold-out"
)]
#[case("fit lda plants.csv --certify pick-to-learn --by width", "--by is for --certify hold-out")]
#[case("fit lda plants.csv --by width", "--by needs --test or --certify")]
#[case("fit lda plants.csv --certify --overall", "--certify conformal")]
#[case("certify plants.csv --score height", "higher for `high` than for the rarer `low`")]
#[case("certify plants.csv", "give a prediction for each row")]
#[case("certify plants.csv --require recall=0.5", "name their column with --score")]
fn refusals(#[case] arguments: &str, #[case] message: &str) {
    Folder::new().refuses(arguments, message);
}

#[test]
fn weights_that_balance_the_classes_leave_the_rare_one_to_find() {
    let rows = file("x,w,y", 2000, |_, [x, coin, ..]| {
        if coin < 0.3 * x { format!("{x:.5},7,yes") } else { format!("{x:.5},1,no") }
    });
    let report = Folder::new()
        .with("rows.csv", rows)
        .json("fit logistic rows.csv --weights w --certify --require recall=0.5");
    assert_eq!(report["certificate"]["required"]["class"], "yes");
}

#[test]
fn a_weight_that_outweighs_the_rest_is_named() {
    let rows = file("x,w,y", 400, |row, [x, ..]| {
        format!("{x:.5},{},{}", if row == 0 { 500 } else { 1 }, word(x > 0.5))
    });
    let printed =
        Folder::new().with("rows.csv", rows).run("fit logistic rows.csv --weights w --certify");
    assert!(printed.err.contains("the largest weight is") && printed.out.contains("for each row"));
}
