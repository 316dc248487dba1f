use rstest::rstest;

use crate::{Folder, assert_near};

const ROWS: &str = "id,x,kind\na,0,low\nb,1,low\nc,10,high\nd,11,high\n";
const COLUMNS: &str = "rows.csv --drop id --target kind";

fn folder() -> Folder {
    Folder::new()
        .with("rows.csv", ROWS)
        .with("beats.txt", "tick tock ".repeat(20) + "\r\n\r\ntick\ttock\r\n")
}

#[rstest]
fn clusters_are_printed_saved_and_predicted_again(#[values("kmeans", "gmm")] method: &str) {
    let folder = folder();
    let printed =
        folder.run(&format!("cluster {method} {COLUMNS} --set n_clusters=2 --save m")).out;
    assert!(["cluster\n0\n0\n1\n1\n", "cluster\n1\n1\n0\n0\n"].contains(&&*printed), "{printed}");
    assert_eq!(folder.run("predict m rows.csv").out, printed);
}

#[test]
fn the_summary_has_the_objective() {
    let details = |method| {
        folder().json(&format!("cluster {method} {COLUMNS} --set n_clusters=2 --scale none"))["details"].take()
    };
    assert_near(&details("kmeans")["inertia"], 1.0, 1e-12);
    let each = 0.5f64.ln() - 0.5 * (std::f64::consts::TAU * 0.25).ln() - 0.5;
    assert_near(&details("gmm")["log_likelihood"], 4.0 * each, 1e-6);
}

#[test]
fn an_embedding_leaves_out_a_built_in_set_s_classes_and_maps_rows_again() {
    let folder = folder();
    let summary = folder.json("embed factor-analysis builtin:wine --out x.csv --save m");
    assert_eq!(summary["features"], 13);
    assert_near(&summary["details"]["log_likelihood"], -3477.04, 0.05);
    assert!(folder.read("x.csv").starts_with(b"x1,x2\n"));
    assert_eq!(folder.run("predict m builtin:wine").out.as_bytes(), folder.read("x.csv"));
}

#[test]
fn an_hmm_finds_the_beat_and_decodes_new_lines() {
    let folder = folder().with("new.txt", "tick tock\ntick tack");
    let printed = folder.run("sequence hmm beats.txt --set n_init=5 --save m").out;
    let beats = ["0\n1\n", "1\n0\n"].map(|beat| format!("state\n{}", beat.repeat(21)));
    assert!(beats.contains(&printed), "{printed}");
    assert_eq!(folder.run("predict m beats.txt").out, printed);
    folder.refuses("predict m new.txt", "line 2 has the symbol `tack`");
    assert_eq!(
        folder.json("sequence hmm beats.txt --set tol=0 --set max_iter=3")["details"]["iterations"],
        3
    );
}

#[rstest]
#[case("cluster kmean rows.csv", "kmeans")]
#[case("cluster kmeans rows.csv --set n_clusters=5", "at most the number of rows, 4")]
#[case("cluster kmeans rows.csv --save rows.csv", "--save rows.csv would replace an input")]
#[case("cluster kmeans rows.csv --save a --out ./a", "the same file")]
#[case("sequence hmm beats.txt --set states=3", "n_states")]
#[case("sequence hmm beats.txt --set n_states=0", "at least 1")]
fn bad_arguments_are_refused(#[case] arguments: &str, #[case] message: &str) {
    folder().refuses(arguments, message);
}

#[test]
fn symbols_are_text_and_an_end_mark_is_none() {
    let folder = folder().with("codes.txt", "1 01 1.0 1 01 1.0\r\n\u{1a}");
    let printed = folder.run("sequence hmm codes.txt --save m --plot p.svg").out;
    assert_eq!(printed.lines().count(), 7);
    assert!(String::from_utf8(folder.read("p.svg")).unwrap().contains("first 6 symbols"));
    folder.refuses("predict m beats.txt", "the model knows `01`, `1`, `1.0`");
}

#[test]
fn minus_one_marks_an_unknown_label_if_nothing_else_does() {
    let rows = |unknown: &str| {
        let label = |row: usize| if row % 20 < 2 { (row / 20).to_string() } else { unknown.into() };
        String::from_iter((0..40).map(|row| format!("{}.5,{}\n", row + row / 20 * 50, label(row))))
    };
    let folder = Folder::new().with("marked.csv", rows("-1")).with("empty.csv", rows(""));
    let printed = folder.run("propagate harmonic marked.csv").out;
    assert_eq!(printed, format!("prediction\n{}{}", "0\n".repeat(20), "1\n".repeat(20)));
    assert_eq!(printed, folder.run("propagate harmonic empty.csv").out);
}

#[test]
fn a_symbol_on_each_line_is_no_sequence() {
    Folder::new()
        .with("rolls", "a\nb\na\n")
        .refuses("sequence hmm rolls", "no line has two symbols");
}
