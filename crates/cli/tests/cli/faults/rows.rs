//! No row is lost, invented or shifted.

use rstest::rstest;
use serde_json::json;

use super::folder;

#[test]
fn an_empty_row_keeps_its_place_in_the_predictions() {
    let folder = folder().with("spelled.csv", "region,units\nnorth,5\nNA,NA\nsouth,40\neast,20\n");
    folder.run("fit ridge sales.csv --out m");
    assert_eq!(folder.predict("m two-gaps.csv"), folder.predict("m spelled.csv"));
    assert!(folder.run("predict m two-gaps.csv").err.contains("1 empty row among the others"));

    folder.run("fit tree income.csv --out m");
    let predicted = folder.predict("m income-gap-pandas.csv");
    assert_eq!([0, 2, 3].map(|row| &predicted[row]), ["no", "yes", "no"]);
}

#[test]
fn a_first_row_with_gaps_is_no_title() {
    let folder = folder().with("train.csv", "a,b,c,y\nu,1,2,no\nv,3,4,yes\nu,2,1,no\nv,4,3,yes\n");
    let folder = folder.with("new.csv", "v,,\nu,1,1\n");
    folder.run("fit knn train.csv --set n_neighbors=1 --out m");
    assert_eq!(folder.predict("m new.csv"), ["yes", "no"]);
}

#[rstest]
#[case::empty_rows(|text: &str| text.replace("\nsouth", "\n,,\nsouth") + ",,\n,,\n", "2 empty rows at the end")]
#[case::missing_targets(|text: &str| text.replacen("\nsouth", "\nmoon,9000,NA\nsouth", 2), "left out 2 rows")]
#[case::comments(|text: &str| text.replacen("\nsouth", "\n# checked\nsouth", 3), "3 comments")]
#[case::joined(|text: &str| text.replacen("\nsouth", "\nregion,units,sales\nsouth", 1), "1 repeated header")]
#[case::subtotal(|text: &str| text.replacen("27.2\n", "27.2\nSubtotal,25,97.3\n", 1), "1 row of totals")]
#[case::total_and_mean(|text: &str| format!("{text},,\nSumme,,3060.1\nAverage,23.15,76.5\n"), "2 rows of totals")]
#[case::total_on_top(|text: &str| text.replacen("\n", "\nTotal,926,3060.1\n", 1), "1 row of totals")]
#[case::statistics(|text: &str| format!("{text}Razem,23.15,3060.1\nMin,1,2.5\nMax,49,170\n"), "3 rows of totals")]
#[case::bare_total(|text: &str| format!("{text},926,3060.1\n"), "1 row of totals")]
fn a_line_that_is_no_row_changes_no_model_and_is_counted(
    #[case] change: fn(&str) -> String,
    #[case] note: &str,
) {
    let folder = folder();
    let changed = change(&folder.text("sales.csv"));
    let folder = folder.with("changed.csv", changed);
    folder.run("fit ridge sales.csv --out clean");
    let notes = folder.run("fit ridge changed.csv --out changed").err;
    assert!(notes.contains(note), "{notes}");
    assert_eq!(folder.read("changed"), folder.read("clean"));
}

#[test]
fn a_total_is_known_by_its_arithmetic() {
    let folder = folder();
    folder.run("fit tree sales.csv --out clean");
    assert!(folder.run("fit tree sales-total.csv --out m").err.contains("of totals, on line 42"));
    assert_eq!(folder.read("m"), folder.read("clean"));
    let with_firm = folder.text("sales.csv") + "Total,31,99.5\n";
    assert_eq!(folder.with("firm.csv", with_firm).json("fit tree firm.csv")["rows"], 41);
}

#[rstest]
#[case("red,big\nblue,small\nblue,small\n")]
#[case("green,huge\nblue,small\nblue,small\n")]
fn a_model_of_words_without_a_header_expects_none(#[case] new: &str) {
    let folder = folder().with("new.csv", new);
    folder.run("fit forest words.csv --out m");
    assert_eq!(folder.predict("m words-new.csv").len(), 3);
    assert_eq!(folder.predict("m new.csv").len(), 3);
}

#[test]
fn a_header_of_numbers_is_never_a_row() {
    let folder = folder();
    folder.run("fit lda years-asc.csv --header yes --out m");
    assert_eq!(folder.predict("m years-asc-new.csv"), folder.predict("m years-asc.csv")[..3]);
    let report = folder.json("fit lda years-desc.csv");
    assert_eq!((&report["rows"], &report["classes"]), (&json!(40), &json!(["a", "b"])));

    let numbered = folder.text("prices.csv").replace("x0,x1,x2,x3,y", "1017,2203,88,450,9");
    folder.with("codes.csv", numbered).refuses("fit ridge codes.csv", "option `header`");
}

#[test]
fn a_row_may_equal_a_header_of_numbers() {
    assert_eq!(folder().json("fit tree pandas-header-eats-rows.csv --header yes")["rows"], 6);
}

#[rstest]
#[case("excel-trailing-columns.csv", "x", 3)]
#[case("numpy-savetxt-header.txt", "x", 3)]
#[case("hash-header.csv", "# of rooms", 2)]
#[case("concat-index.csv", "x", 100)]
#[case("r-write-table.txt", "x", 3)]
#[case("gzip-zero-padding.csv.gz", "x", 3)]
fn columns_have_the_names_that_were_written(
    #[case] file: &str,
    #[case] feature: &str,
    #[case] rows: usize,
) {
    let folder = folder();
    assert_eq!(folder.json(&format!("fit tree {file} --out m"))["rows"], rows);
    let shown = folder.json("show m");
    assert_eq!((&shown["columns"], &shown["target"]), (&json!([feature]), &json!("y")));
}

#[test]
fn labels_line_up_with_their_rows() {
    let folder = folder()
        .with("gappy.csv", "a,b\n1,1\n,\n2,1\n8,1\n9,1\n")
        .with("for-each-line", "low\n\"\"\nlow\nhigh\nhigh\n")
        .with("for-each-value", "y\nlow\nlow\nhigh\nhigh\n")
        .with("last-unknown", "y\nlow\nlow\nhigh\n\"\"\n");
    let one_neighbour = "fit knn --set n_neighbors=1 --out m";
    folder.run(&format!("{one_neighbour} x4.npy --labels pandas-series-labels.csv"));
    assert_eq!(folder.predict("m x4.npy"), ["0", "1", "0", "1"]);
    folder.run(&format!("{one_neighbour} x4.npy --labels last-unknown"));
    assert_eq!(folder.predict("m x4.npy"), ["low", "low", "high", "high"]);
    for labels in ["for-each-line", "for-each-value"] {
        folder.run(&format!("{one_neighbour} gappy.csv --labels {labels}"));
        assert_eq!(folder.predict("m gappy.csv")[2..], ["low", "high", "high"], "{labels}");
    }
}

#[test]
fn rows_without_a_truth_are_not_scored_but_those_without_a_prediction_are_refused() {
    let folder = folder()
        .with("scored.csv", "guess,truth\na,a\n,\nb,\nb,a\nb,b\n")
        .with("silent.csv", "guess,truth\na,a\n,b\nb,b\n")
        .with("test.csv", "height,width,kind\n1,10,low\n9,10,\n9,10,low\n");
    let report = folder.json("certify scored.csv --predicted guess");
    assert_eq!((&report["rows"], &report["certificate"]["mistakes"]), (&json!(3), &json!(1)));
    folder.refuses("certify silent.csv --predicted guess", "prediction on line 3 is missing");
    assert_eq!(folder.json("fit lda plants.csv --test test.csv")["test"]["error"], 0.5);
}

#[test]
fn a_grade_called_average_is_no_total() {
    let row = |row: usize| {
        format!("{row},{},{},{}\n", ["Good", "Poor", "Average"][row % 3], row % 7, row % 3)
    };
    let folder = folder()
        .with("train.csv", format!("id,quality,x,y\n{}", String::from_iter((0..30).map(row))))
        .with("new.csv", "id,quality,x\n1,Good,5\n2,Poor,9\n3,Average,14\n");
    assert_eq!(folder.json("fit tree train.csv --drop id --out m")["rows"], 30);
    assert_eq!(folder.predict("m new.csv"), ["0", "1", "2"]);
}

#[test]
fn without_a_header_an_empty_column_keeps_its_place() {
    let rows = |middle: &str| {
        String::from_iter(
            (0..20).map(|row| format!("{}.5,{middle},{}.5,{}\n", row % 3, 10 * row, row / 10)),
        )
    };
    let folder = folder().with("filled.csv", rows("7")).with("empty.csv", rows(""));
    let new = ["1,,190,1\n", "1,,190\n", "1,5,190\n", "1,,190,\n", ",,190\n"];
    for (train, new) in
        ["filled.csv", "empty.csv"].into_iter().flat_map(|it| new.map(|new| (it, new)))
    {
        folder.run(&format!("fit tree {train} --out m"));
        std::fs::write(folder.path("new.csv"), new).unwrap();
        assert_eq!(folder.predict("m new.csv"), ["1"], "{train}: {new}");
    }
}
