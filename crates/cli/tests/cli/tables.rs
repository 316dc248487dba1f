//! Tables with categories, gaps and identifiers.

use serde_json::json;

use crate::{Folder, assert_near};

/// The price is twice the size, plus 10 for red and 20 for blue.
const PRICES: &str = "size,colour,price\n1,red,12\n2,blue,24\n3,?,6\nNA,red,16\n6,blue,32\n";

#[test]
fn categories_are_encoded_and_gaps_get_the_training_mean() {
    let new = "colour,size\nblue,10\nred,\ngreen,1\n";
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
