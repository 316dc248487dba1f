//! `tune`.

use rstest::rstest;
use serde_json::json;

use crate::{Folder, assert_near};

#[test]
fn the_best_point_is_refitted_on_all_rows() {
    let folder = Folder::new();
    let tune = "tune svm builtin:wine --grid c=0.0001,1 --grid gamma=100,scale";
    let report = folder.json(&format!("{tune} --out tuned"));
    assert_eq!(report["tuning"]["best"], json!({ "c": 1, "gamma": "scale" }));
    assert_eq!(report["tuning"]["candidates"].as_array().unwrap().len(), 4);
    folder.run("fit svm builtin:wine --out fitted");
    assert_eq!(folder.read("tuned"), folder.read("fitted"));
    assert!(folder.run(tune).out.contains(" c=1 gamma=scale\n"));
    let few = folder.json(&format!("{tune} --random 3"));
    assert_eq!(few["tuning"]["candidates"].as_array().unwrap().len(), 3);
}

#[test]
fn without_a_grid_the_printed_options_fit_the_winner_again() {
    let folder = Folder::new();
    let tune = "tune svr builtin:diabetes --set gamma=scale --candidates 8";
    let out = folder.run(&format!("{tune} --out tuned --plot tuned.svg")).out;
    assert!(out.starts_with("round") && out.contains("optimistic"), "{out}");
    let options = out.lines().find_map(|line| line.strip_prefix("to fit it again")).unwrap();
    assert!(options.trim().starts_with("--set gamma=scale --set c="), "{options}");
    folder.run(&format!("fit svr builtin:diabetes {} --out fitted", options.trim()));
    assert_eq!(folder.read("tuned"), folder.read("fitted"));

    let tuning = &folder.json(tune)["tuning"];
    assert_eq!(tuning["rounds"][0]["candidates"].as_array().unwrap().len(), 8);
    assert_eq!(tuning["candidates"][0]["defaults"], true);
    assert_eq!(tuning["best"].as_object().unwrap().len(), 2);
}

#[test]
fn leaving_one_out_gives_the_known_error() {
    let report =
        Folder::new().json("tune lda builtin:iris --candidates 1 --folds 150 --metric error");
    assert_near(&report["tuning"]["candidates"][0]["loss"], 0.02, 1e-12);
}

#[test]
fn regression_minimises_its_own_metric() {
    let report = Folder::new().json("tune ridge builtin:diabetes --grid alpha=1e6,1 --metric mae");
    assert_eq!(
        (&report["tuning"]["metric"], &report["tuning"]["best"]["alpha"]),
        (&json!("mae"), &json!(1))
    );
}

#[test]
fn certifying_rows_are_held_out_from_the_search_or_paid_for() {
    let folder = Folder::new();
    let certified =
        |method| folder.json(&format!("tune svm builtin:wdbc --grid c=1e-4,1 --certify {method}"));
    let (held_out, union) = (certified("hold-out"), certified("grid-union"));
    assert_eq!(
        held_out["certificate"],
        folder.json("fit svm builtin:wdbc --certify")["certificate"]
    );
    assert_eq!(
        (&union["certificate"]["candidates"], &union["tuning"]["best"]["c"]),
        (&json!(2), &json!(1))
    );
    assert!(union["certificate"]["bound"].as_f64() > held_out["certificate"]["bound"].as_f64());
}

#[rstest]
#[case("--grid c", "NAME=VALUES")]
#[case("--grid c=", "NAME=VALUES")]
#[case("--grid gama=1,2", "did you mean `gamma`?")]
#[case("--grid c=1,ten", "setting `c` is `ten`")]
#[case("--grid c=1,-1 --folds 2", "setting `c` is -1")]
#[case("--grid c=1 --grid c=2", "twice")]
#[case("--folds 7", "at most the number of rows, 6")]
#[case("--metric rmse", "setting `metric`")]
fn refusals(#[case] options: &str, #[case] message: &str) {
    Folder::new().refuses(&format!("tune svm plants.csv {options}"), message);
}

#[test]
fn a_setting_is_one_however_it_is_spelled() {
    let folder = Folder::new();
    let report = folder.json("tune tree builtin:iris --grid Max-Depth=1,2");
    assert_eq!(report["tuning"]["best"], serde_json::json!({ "max_depth": 2 }));
    folder.refuses("tune svm plants.csv --grid c=1 --grid C=2", "names `c` twice");
}

#[test]
fn a_precomputed_kernel_is_tuned_as_the_kernel_itself_is() {
    let x = [-4.0, -3.0, -2.0, 0.5, -0.5, 2.0, 3.0, 4.0];
    let file = |cells: &dyn Fn(f64) -> String| {
        String::from_iter((0..8).map(|row| format!("{}{}\n", cells(x[row]), ["a", "b"][row / 4])))
    };
    let folder = Folder::new()
        .with("rows.csv", file(&|u| format!("{u},")))
        .with("gram.csv", file(&|u| x.map(|v| format!("{},", u * v)).concat()));
    let tune = |data| folder.json(&format!("tune svm {data} --grid c=0.1,10 --folds 2 --out m"));
    let expected = tune("rows.csv --set kernel=linear --scale none");
    let predicted = folder.predict("m rows.csv");
    assert_eq!(tune("gram.csv --set kernel=precomputed")["tuning"], expected["tuning"]);
    assert_eq!(folder.predict("m gram.csv"), predicted);
    folder.refuses("fit svm rows.csv --set kernel=precomputed", "one column for each row");
    folder.refuses("fit svm gram.csv --set kernel=precomputed --certify", "`learnable certify`");
}
