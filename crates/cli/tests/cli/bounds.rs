use rstest::rstest;
use serde_json::{Value, json};

use crate::{Folder, assert_near};

#[test]
fn a_bound_is_evaluated_and_explained() {
    let (folder, command) =
        (Folder::new(), "bound binomial-upper --set k=0 --set n=200 --set delta=.05");
    assert_near(&folder.json(command)["value"], 1.0 - 0.05f64.powf(1.0 / 200.0), 1e-12);
    let text = folder.run(command).out;
    assert!(text.starts_with("0.01486") && text.contains("the model's error"), "{text}");
    assert!(folder.run("bound svm-loo").out.contains("bounds a mean"));
}

#[test]
fn inputs_may_be_lists_and_sets_of_vectors() {
    let folder = Folder::new();
    assert_near(&folder.json("bound adaboost-product --set eps=[0.1,0.2]")["value"], 0.48, 1e-12);
    assert_near(
        &folder.json("bound rademacher-exact --set A=[[1,1],[-1,-1]]")["value"],
        0.5,
        1e-12,
    );
}

#[test]
fn counts_are_integers_and_a_bound_is_inverted() {
    let folder = Folder::new();
    let blumer = folder.json("bound blumer-upper --set d=50 --set eps=0.1 --set delta=0.05");
    assert_eq!(blumer, json!({ "id": "blumer-upper", "value": 28090 }));
    // ln 0.05 / ln 0.99 is 298.07.
    let inverse = folder.json("bound binomial-upper --set k=0 --set delta=0.05 --rows-for 0.01");
    assert_eq!(inverse["rows"], 299);
}

#[rstest]
#[case("bound binomial", "binomial-upper")]
#[case("bound binomial-upper --set k=3 --set n=2 --set delta=0.05", "at most `n`")]
#[case("bound binomial-upper --set k=0.5 --set n=2 --set delta=0.05", "`k` is 0.5")]
#[case("bound binomial-upper --set k=0 --set n=2 --set delta=nan", "`delta` is NaN")]
#[case("bound binomial-upper --set k=0 --set n=2 --set delta=5%", "a number such as")]
#[case("bound binomial-upper --set k=0 --set m=2", "its inputs are k, n, delta")]
#[case("bound binomial-upper --set k", "NAME=VALUE")]
fn bad_input_is_refused(#[case] arguments: &str, #[case] message: &str) {
    Folder::new().refuses(arguments, message);
}

#[test]
#[cfg(feature = "evidence")]
fn verify_writes_its_report() {
    let folder = Folder::new();
    folder.refuses("verify no-such-bound", "binomial-upper");
    assert!(folder.run("verify binomial-upper --out checks").out.contains("Passed"));
    let results: Value = serde_json::from_slice(&folder.read("checks/results.json")).unwrap();
    assert_eq!(results[0]["id"], "binomial-upper");
    assert_eq!([&results[0]["holds"], &results[0]["control_rejected"]], [true, true]);
}

#[test]
fn the_manual_s_table_is_not_stale() {
    let manual = std::fs::read_to_string("../../docs/bounds.md").unwrap();
    let table = Folder::new().run("bound --markdown").out;
    assert!(
        manual.replace('\r', "").ends_with(&format!("-->\n\n{table}")),
        "replace the table that ends docs/bounds.md with the output of `learnable bound --markdown`"
    );
}
