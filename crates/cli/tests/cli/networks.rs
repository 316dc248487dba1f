use rstest::rstest;
use serde_json::json;

use crate::{Folder, assert_near};

const SCREENING: &str = "
variable ill { type discrete [2] { yes, no }; }
variable level { type discrete [2] { >=7, <7 }; }
probability (ill) { table 0.01, 0.99; }
probability (level | ill) { (no) 0.05, 0.95; (yes) 1, 0; }";

fn folder() -> Folder {
    Folder::new()
        .with("s.bif", SCREENING)
        .with("s.evid", "1 1 0")
        .with("bad.bif", SCREENING.replace("0.05", "x"))
}

#[rstest]
fn bayes_s_rule_comes_out(#[values("exact", "loopy")] method: &str) {
    let (folder, command) =
        (folder(), format!("infer s.bif --evidence level=>=7 --map --method {method}"));
    let answer = folder.json(&command);
    assert_near(&answer["marginals"]["ill"]["yes"], 0.01 / 0.0595, 1e-12);
    assert_near(&answer["log_evidence"], 0.0595f64.ln(), 1e-12);
    assert_eq!(answer["map"], json!({ "ill": "no", "level": ">=7" }));
    assert!(folder.run(&command).out.contains("ill       yes    0.168067\n"));
}

#[test]
fn a_converted_network_takes_numbered_evidence() {
    let folder = folder();
    folder.run("infer s.bif --convert s.uai");
    assert_near(
        &folder.json("infer s.uai --evidence-file s.evid")["marginals"]["0"]["0"],
        0.01 / 0.0595,
        1e-12,
    );
}

#[test]
fn a_run_that_does_not_settle_says_so() {
    let printed = folder().run("infer s.bif --method loopy --set max_iter=1 --json");
    assert!(
        printed.err.contains("did not converge") && printed.out.contains("\"converged\": false")
    );
}

#[rstest]
#[case("infer s.bif --evidence ill=yes --evidence level=<7", "evidence is impossible")]
#[case("infer s.bif --evidence ill=maybe", "it has `yes`, `no`")]
#[case("infer s.bif --evidence ill", "VARIABLE=STATE")]
#[case("infer s.bif --evidence level=<7 --evidence-file s.evid", "two states")]
#[case("infer s.bif --set damping=0.5", "--method loopy")]
#[case("infer s.bif --convert s.bif", "would replace an input")]
#[case("infer s.bif --memory 0", "or use loopy")]
#[case("infer bad.bif", "bad.bif: line 5: expected a number")]
#[case("infer plants.csv", ".bif")]
fn bad_arguments_are_refused(#[case] arguments: &str, #[case] message: &str) {
    folder().refuses(arguments, message);
}
