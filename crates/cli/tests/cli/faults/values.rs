//! Each cell is read as what it means, or refused.

use rstest::rstest;
use serde_json::json;

use super::folder;
use crate::assert_near;

#[test]
fn a_point_that_may_part_thousands_is_not_taken_for_a_decimal_one() {
    let folder = folder()
        .with("large.tsv", "income\trich\n4.098\tyes\n2.336\tno\n")
        .with("ordinary.tsv", "x\ty\n1.125\ta\n2.250\ta\n8.375\tb\n9.000\tb\n");
    let clean = folder.json("fit tree income.csv --test income.csv --out m");
    for command in ["evaluate m income-de.tsv", "fit tree income-de.tsv", "predict m large.tsv"] {
        folder.refuses(command, "option `decimal`");
    }
    let told = folder.json("evaluate m income-de.tsv --decimal comma");
    assert_eq!(told["error"], clean["test"]["error"]);

    folder.run("fit tree income-de.tsv --decimal comma --out m");
    assert_eq!(folder.predict("m large.tsv"), ["yes", "no"]);
    folder.run("fit tree ordinary.tsv --out m");
    assert_eq!(folder.with("new.csv", "x\n3\n7\n").predict("m new.csv"), ["a", "b"]);
}

#[test]
fn one_column_of_decimal_commas_is_not_cut_in_two() {
    let folder = folder()
        .with("train.csv", "x;y\n1,5;1,5\n2,25;2,25\n8,5;8,5\n")
        .with("named.csv", "x\n3,5\n7,25\n")
        .with("bare.csv", "3,5\n7,25\n");
    folder.run("fit least-squares train.csv --out m");
    for file in ["named.csv", "bare.csv"] {
        assert_near(&folder.predict(&format!("m {file}"))[1].parse().unwrap(), 7.25, 1e-9);
    }
}

#[test]
fn amounts_are_numbers() {
    let folder = folder();
    let plain = folder.text("accounting.csv").replace(['$', ')'], "").replace('(', "-");
    let folder = folder.with("plain.csv", plain).with("euros.csv", "profit\n€5\n");
    folder.run("fit logistic plain.csv --out clean");
    folder.run("fit logistic accounting.csv --out m");
    let expected = folder.predict("clean plain.csv --proba");
    assert_eq!(folder.predict("m accounting.csv --proba"), expected);
    assert_eq!(folder.predict("m plain.csv --proba"), expected);
    folder.refuses("predict m euros.csv", "the numbers in training have `$`");
    let folder = folder.with("percent.csv", "profit\n5%\n");
    folder.refuses("predict clean percent.csv", "the numbers in training have no unit");
}

#[rstest]
#[case("fit tree below-limit.csv", "line 4: column `lead` is `<0.5`")]
#[case("fit forest target-dirty.csv", "column `price` is `tbd`")]
#[case("propagate lgc target-dirty.csv", "column `price` is `tbd`")]
#[case("fit svm multilabel.svm", "multilabel LIBSVM")]
fn what_cannot_be_read_is_refused_at_its_cell(#[case] command: &str, #[case] message: &str) {
    folder().refuses(command, message);
}

#[rstest]
#[case("icd.csv --categorical icd", &["038.9", "250.1", "250.10"])]
#[case("icd.csv", &["038.9", "250.1", "250.10"])]
#[case("arff-numeric-levels.arff", &["1.1", "1.10", "1.2"])]
fn codes_stay_as_they_were_written(#[case] data: &str, #[case] classes: &[&str]) {
    let file = data.split(' ').next().unwrap();
    let report = folder().json(&format!("fit tree {data} --test {file}"));
    assert_eq!((&report["classes"], &report["test"]["error"]), (&json!(classes), &json!(0.0)));
}

#[rstest]
fn a_level_is_known_in_another_spelling(#[values("tree", "logistic")] model: &str) {
    let rows = "1,True,a\n2,True,b\n3,True,c\n1,False,d\n".repeat(10);
    let folder = folder()
        .with("train.csv", format!("store,open,y\n{rows}"))
        .with("new.csv", "store,open\n1.0,TRUE\n2.0,true\n3.0,TRUE\n1.0,FALSE\n");
    folder.run(&format!("fit {model} train.csv --categorical store --out m"));
    let printed = folder.run("predict m new.csv");
    assert_eq!((&*printed.out, &*printed.err), ("prediction\na\nb\nc\nd\n", ""));
}

#[test]
fn a_class_may_be_called_na() {
    let folder = folder()
        .with("zones.csv", "x,zone\n1,NA\n2,NA\n8,EU\n9,EU\n5,\n")
        .with("codes.csv", "x,y\n1,a\n2,a\n-999,a\n-999.0,a\n8,b\n9,b\n");
    folder.refuses("certify zones.csv --predicted x", "may be a class or a gap");
    folder.refuses("fit tree zones.csv", "may be a class or a gap");
    let report = folder.json("fit tree zones.csv --missing= --out m");
    assert_eq!((&report["rows"], &report["classes"]), (&json!(4), &json!(["EU", "NA"])));
    for options in ["", "--missing NA"] {
        let score = folder.json(&format!("evaluate m zones.csv {options}"));
        assert_eq!((&score["rows"], &score["error"]), (&json!(4), &json!(0.0)));
    }
    folder.run("predict m zones.csv --out p.csv");
    let report = folder.json("certify zones.csv --predictions p.csv --missing=");
    assert_eq!(report["certificate"]["mistakes"], 0);
    assert_eq!(folder.json("fit tree codes.csv --missing -999")["missing"], json!(["x"]));
}

#[rstest]
#[case("arff-quoted-question.arff", 5)]
#[case("arff-spaces.arff", 2)]
#[case("arff-sparse-weight.arff", 2)]
#[case("bar-in-cell.csv", 3)]
fn ordinary_files_are_read(#[case] file: &str, #[case] rows: usize) {
    let report = folder().json(&format!("fit tree {file} --test {file}"));
    assert_eq!((&report["rows"], &report["classes"]), (&json!(rows), &json!(["a", "b"])));
    assert_eq!(report["test"]["error"], 0.0);
}

#[test]
fn the_weights_of_arff_are_used() {
    let header = "@relation r\n@attribute x real\n@attribute c {a,b}\n@data\n";
    let folder = folder().with("w.arff", format!("{header}1,a\n1,a\n1,b,{{3}}\n"));
    folder.run("fit tree w.arff --out m");
    assert_eq!(folder.predict("m w.arff --proba")[0], "b,0.4,0.6");
}

#[test]
fn times_of_day_are_not_sparse_entries() {
    let report = folder().json("fit tree tsv-times.tsv");
    assert_eq!(report["classes"], json!(["12:30", "13:45"]));
}

#[test]
fn a_kernel_matrix_may_have_the_row_numbers_of_libsvm() {
    let folder = folder();
    folder.run("fit svm libsvm-precomputed.svm --set kernel=precomputed --out m");
    assert_eq!(folder.predict("m libsvm-precomputed.svm"), ["1", "-1"]);
}
