//! `predict` and `evaluate`.

use std::process::{Command, Stdio};

use rstest::rstest;
use serde_json::json;

use crate::{Folder, assert_near};

#[test]
fn a_saved_model_scores_as_it_did_when_it_was_fitted() {
    let folder = Folder::new();
    for (model, data, key) in [("svm", "iris", "error"), ("svr", "diabetes", "rmse")] {
        let fitted =
            folder.json(&format!("fit {model} builtin:{data} --test builtin:{data} --out m"));
        let loaded = folder.json(&format!("evaluate m builtin:{data}"));
        assert!(loaded[key].as_f64() > Some(0.0));
        assert_eq!((&loaded[key], &loaded["rows"]), (&fitted["test"][key], &fitted["rows"]));
    }
}

#[test]
fn the_confusion_matrix_has_a_row_for_each_true_class() {
    let folder = Folder::new();
    folder.run("fit lda builtin:iris --out m");
    let expected = json!({
        "setosa": { "setosa": 50 },
        "versicolor": { "versicolor": 48, "virginica": 2 },
        "virginica": { "versicolor": 1, "virginica": 49 },
    });
    assert_eq!(folder.json("evaluate m builtin:iris")["confusion"], expected);
    let printed = folder.run("evaluate m builtin:iris").out;
    assert!(printed.lines().last().unwrap().split_whitespace().eq(["virginica", "0", "1", "49"]));
}

#[rstest]
#[case::reordered("width,note,height\n10,x,1\n10,y,9\n", "")]
#[case::other_case("Height,WIDTH\n1,10\n9,10\n", "")]
#[case::empty_target("height,width,kind\n1,10,\n\n9,10,\n,,\n", "")]
#[case::no_header("1,10\n9,10\n", "")]
#[case::no_header_with_target("1,10,high\n9,10,high\n", "")]
#[case::no_header_with_id("71,1,10\n72,9,10\n", "--drop 1")]
#[case::libsvm("0 1:1 2:10\n0 1:9\n", "")]
fn columns_are_found_by_name_or_else_by_position(#[case] rows: &str, #[case] options: &str) {
    let folder = Folder::new().with("new", rows);
    folder.run("fit logistic plants.csv --out m");
    assert_eq!(folder.run(&format!("predict m new {options}")).out, "prediction\nlow\nhigh\n");
}

#[test]
fn a_table_without_a_header_is_read_as_the_training_table_was() {
    let folder = Folder::new()
        .with("train", "a 901 1\na 902 2\nb 903 8\nb 904 9\n")
        .with("whole", "b 1 9\na 1000 1\n")
        .with("unlabelled", "1 9\n1000 1\n")
        .with("bare", "9\n1\n");
    folder.run("fit lda train --target 1 --drop 2 --out m");
    for file in ["whole --header no", "unlabelled", "bare"] {
        assert_eq!(folder.predict(&format!("m {file}")), ["b", "a"], "{file}");
    }
    assert_eq!(folder.json("evaluate m whole --header no")["error"], 0.0);
}

#[test]
fn numbers_keep_their_precision() {
    let folder = Folder::new().with("line.csv", "x,y\n0,0\n3,1\n").with("new.csv", "x\n1\n");
    folder.run("fit least-squares line.csv --out m");
    assert_near(&folder.predict("m new.csv")[0].parse().unwrap(), 1.0 / 3.0, 1e-15);
}

#[rstest]
fn probabilities_follow_the_class_order(#[values("lda", "svm --set probability=true")] fit: &str) {
    let folder = Folder::new();
    folder.run(&format!("fit {fit} builtin:iris --out m"));
    let printed = folder.run("predict m builtin:iris --proba").out;
    let lines: Vec<Vec<_>> = printed.lines().map(|line| line.split(',').collect()).collect();
    assert_eq!(lines[0], ["prediction", "p_setosa", "p_versicolor", "p_virginica"]);
    for (line, column, class) in [(1, 1, "setosa"), (51, 2, "versicolor"), (101, 3, "virginica")] {
        let share = |column: usize| lines[line][column].parse::<f64>().unwrap();
        assert!(lines[line][0] == class && share(column) > 0.8);
        assert!(((1..4).map(share).sum::<f64>() - 1.0).abs() < 1e-12);
    }
}

#[test]
fn with_json_the_rows_go_only_to_the_file() {
    let folder = Folder::new();
    folder.run("fit lda plants.csv --out m");
    assert_eq!(folder.json("predict m plants.csv")["rows"], 6);
    assert_eq!(folder.json("predict m plants.csv --out p.csv")["rows"], 6);
    assert_eq!(folder.read("p.csv"), b"prediction\nlow\nlow\nlow\nhigh\nhigh\nhigh\n");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let folder = Folder::new();
    folder.run("fit lda builtin:digits --out m");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = Command::new(env!("CARGO_BIN_EXE_learnable"));
    command.arg("predict").arg(folder.path("m")).args(["builtin:digits", "--proba"]);
    let output = command.stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn show_names_the_columns_that_a_model_needs_and_its_steps() {
    let folder = Folder::new();
    folder.run("fit logistic plants.csv --drop height --out m");
    let shown = folder.json("show m");
    assert_eq!(shown["columns"], serde_json::json!(["width"]));
    assert!(shown["steps"].as_array().unwrap().contains(&"standard".into()));
    assert!(folder.run("show m").out.contains("`width`"));
}
