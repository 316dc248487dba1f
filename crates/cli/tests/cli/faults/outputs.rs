//! What is written replaces nothing else, and holds nothing needless.

use std::fs::{self, File};
use std::process::{Command, Stdio};

use rstest::rstest;

use super::folder;
use crate::{Folder, PLANTS};

fn plain_command(folder: &Folder, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_learnable"));
    command.current_dir(folder.path(".")).args(arguments.split_whitespace());
    command
}

#[rstest]
#[case("predict m plants.csv --out other", "would replace a model")]
#[case("cluster kmeans plants.csv --out other", "would replace a model")]
#[case("predict m plants.csv --out x4.npy", "not plain text")]
#[case("fit lda plants.csv --out sales.csv", "not a model")]
#[case("embed pca plants.csv --save sales.csv", "not a model")]
#[case("fit lda plants.csv --out -", "is standard output")]
#[case("predict m plants.csv --out - --json", "must name a file")]
fn a_file_of_another_kind_is_not_replaced(#[case] command: &str, #[case] message: &str) {
    let folder = folder();
    folder.run("fit lda plants.csv --out m");
    folder.run("fit svm plants.csv --out other");
    let contents = || ["other", "sales.csv", "x4.npy"].map(|name| folder.read(name));
    let before = contents();
    folder.refuses(command, message);
    assert!(contents() == before && !folder.path("-").exists());
}

#[test]
fn the_file_on_standard_input_is_an_input() {
    let folder = folder();
    folder.run("fit lda plants.csv --out m");
    let mut command = plain_command(&folder, "predict m - --out plants.csv");
    let output = command.stdin(File::open(folder.path("plants.csv")).unwrap()).output().unwrap();
    assert_eq!((output.status.code(), folder.text("plants.csv")), (Some(2), PLANTS.into()));
}

#[cfg(unix)]
#[rstest]
fn standard_output_by_any_name_is_added_to(#[values("-", "/dev/stdout", "log")] name: &str) {
    let folder = folder().with("log", "before\n");
    folder.run("fit lda plants.csv --out m");
    let log = File::options().append(true).open(folder.path("log")).unwrap();
    let mut command = plain_command(&folder, &format!("predict m plants.csv --out {name}"));
    assert!(command.stdout(log).status().unwrap().success());
    assert_eq!(folder.text("log"), "before\nprediction\nlow\nlow\nlow\nhigh\nhigh\nhigh\n");
}

#[cfg(unix)]
#[test]
fn a_dangling_link_is_followed() {
    let folder = folder();
    std::os::unix::fs::symlink("target.model", folder.path("link")).unwrap();
    folder.run("fit lda plants.csv --out link");
    assert!(folder.path("link").is_symlink() && folder.path("target.model").is_file());
}

#[cfg(unix)]
#[rstest]
fn a_signal_leaves_no_unfinished_file(#[values(2, 15)] signal: i32) {
    use std::os::unix::process::ExitStatusExt;

    let folder = Folder::new();
    folder.run("fit lda plants.csv --out m");
    let count = || fs::read_dir(folder.path(".")).unwrap().count();
    let mut command = plain_command(&folder, "predict m - --out p.csv");
    let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
    let _open_input = child.stdin.take();
    while count() == 2 && child.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    let kill = format!("kill -{signal} {}", child.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    assert_eq!((child.wait().unwrap().signal(), count()), (Some(signal), 2));
}

#[rstest]
fn a_model_holds_no_text_that_it_does_not_need(
    #[values("tree", "adaboost", "bagging", "gradient-boosting", "logistic", "knn")] model: &str,
) {
    let row = |row: usize| format!("{row},Private name {row},{}\n", ["a", "b"][row / 50]);
    let folder =
        folder().with("t.csv", format!("x,name,y\n{}", String::from_iter((0..100).map(row))));
    folder.run(&format!("fit {model} t.csv --out m"));
    assert!(!String::from_utf8_lossy(&folder.read("m")).contains("Private"));
    assert_eq!(folder.run("predict m t.csv").err, "");
}

#[test]
fn show_says_when_a_model_holds_training_rows() {
    let folder = folder();
    for (model, rows) in [("knn", 6.into()), ("logistic", serde_json::Value::Null)] {
        folder.run(&format!("fit {model} plants.csv --out m"));
        assert_eq!(folder.json("show m")["training_rows_held"], rows);
        assert_eq!(folder.run("show m").out.contains("6 training rows"), rows == 6);
    }
}

#[test]
fn a_picture_has_the_threshold_and_only_what_xml_allows() {
    let folder = folder().with("days.csv", "day,y\n20240301,a\n20240302,b\n");
    folder.run("fit tree days.csv --plot days.svg");
    assert!(folder.text("days.svg").contains("20240301.5"));
    folder.run("fit tree fffe.csv --plot odd.svg");
    assert!(!folder.text("odd.svg").contains('\u{fffe}'));
}

#[test]
fn a_message_quotes_only_the_start_of_a_long_text() {
    let long = "word ".repeat(2000);
    let folder = folder()
        .with("t.csv", format!("{long},y\na,no\nb,yes\na,no\n"))
        .with("new.csv", format!("{long},y\n{long}1,{long}\n{long}2,no\n"));
    folder.run("fit logistic t.csv --out m");
    for (status, command) in [(0, "evaluate m new.csv"), (2, "predict m plants.csv"), (0, "show m")]
    {
        let printed = folder.ending_with(status, command);
        assert!(printed.out.len() + printed.err.len() < 1000, "{command}");
    }
}
