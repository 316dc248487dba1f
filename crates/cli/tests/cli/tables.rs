//! Tables with categories, gaps and identifiers.

use rstest::rstest;
use serde_json::json;

use crate::{Folder, PLANTS, assert_near};

/// The price is twice the size, plus 10 for red and 20 for blue.
const PRICES: &str = "size,colour,price\n1,red,12\n2,blue,24\n3,?,6\nNA,red,16\n6,blue,32\n";

#[test]
fn categories_are_encoded_and_gaps_get_the_training_mean() {
    let new = "colour,size\nblue,10\nred,\n,1\ngreen,1\n";
    let folder = Folder::new().with("prices.csv", PRICES).with("new.csv", new);
    let report = folder.json("fit least-squares prices.csv --out m");
    assert_eq!(report["categorical"], json!(["colour"]));
    assert_eq!(report["missing"], json!(["size", "colour"]));
    for (line, price) in folder.predict("m new.csv").iter().zip([40.0, 16.0, 2.0]) {
        assert_near(&line.parse().unwrap(), price, 1e-9);
    }
    assert!(folder.run("predict m new.csv").err.contains("never saw `green` in `colour`"));
    assert!(folder.run("fit ridge prices.csv").out.contains("`colour`: one-hot encoded"));
}

#[test]
fn numbers_can_be_declared_categories() {
    let folder = Folder::new().with("a.csv", "code,y\n1,5\n2,-3\n3,4\n");
    let report = folder.json("fit least-squares a.csv --categorical code --test a.csv");
    assert_near(&report["test"]["rmse"], 0.0, 1e-9);
}

#[test]
fn identifiers_get_a_warning() {
    let row = |row| format!("{row},P{row},{},{},{}\n", row * 37 % 101, row * 37 % 101, row % 2);
    let rows: String = (0..30).map(row).collect();
    let folder = Folder::new().with("a.csv", format!("row,name,patient_id,weight,y\n{rows}"));
    let warnings = folder.run("fit svm a.csv").err;
    let named: Vec<_> = warnings.lines().filter_map(|line| line.split('`').nth(1)).collect();
    assert_eq!(named, ["row", "name", "patient_id"]);
}

#[rstest]
fn an_empty_column_changes_no_prediction_whatever_new_rows_hold_there(
    #[values("svm", "knn --set n_neighbors=1", "logistic", "tree")] model: &str,
) {
    let noted = "height,note,width,kind\n1.5,,10,low\n2.25,NA,30,low\n3,,20,low\n\
                 7,,30,high\n8.5,-,10,high\n9,,20,high\n";
    let folder = Folder::new()
        .with("noted.csv", noted)
        .with("words.csv", "height,note,width\n1,wilted,10\n9,,10\n")
        .with("numbers.csv", "height,note,width\n1,5000,10\n9,5000,10\n")
        .with("headless.csv", "1,5000,10\n9,5000,10\n")
        .with("without.csv", "height,width\n1,10\n9,10\n");
    let warnings = folder.run(&format!("fit {model} noted.csv --out m")).err;
    assert!(warnings.contains("leaving out `note`, where no row has a value"), "{warnings}");
    for file in ["words", "numbers", "headless", "without"] {
        assert_eq!(folder.predict(&format!("m {file}.csv")), ["low", "high"], "{file}");
    }
}

#[test]
fn a_table_whose_features_are_all_empty_is_refused() {
    let folder = Folder::new().with("a.csv", "x,y\n,1\nNA,2\n");
    folder.refuses("fit ridge a.csv", "no row has a value in `x`");
}

#[test]
fn a_row_without_any_feature_is_kept_and_its_line_named() {
    let folder = Folder::new()
        .with("new.csv", "height,width\n\n-,-\n1,\n9,10\n")
        .with("gaps.csv", "height,width\n1,\n-,10\n")
        .with("train.csv", format!("{PLANTS}-,-,low\n"));
    assert_eq!(folder.run("fit logistic plants.csv --out m").err, "");
    assert_eq!(folder.run("predict m gaps.csv").err, "");
    let printed = folder.run("predict m new.csv");
    assert_eq!(printed.out.lines().count(), 4);
    assert!(printed.err.contains("new.csv, line 3: every feature is missing"), "{}", printed.err);
    let warnings = folder.run("fit logistic train.csv").err;
    assert!(warnings.contains("train.csv, line 8: every feature is missing"), "{warnings}");
}
