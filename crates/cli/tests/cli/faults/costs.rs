//! What a model takes grows with what the rows hold, and not with their width.

use rstest::rstest;

use super::folder;

#[rstest]
fn hashed_indices_cost_only_those_that_occur(
    #[values("naive-bayes", "logistic", "forest", "oblique-tree", "halfspace", "mlp")] model: &str,
) {
    let folder = folder();
    folder.run(&format!("fit {model} hashed2.libsvm --memory 10 --out m"));
    assert!(folder.read("m").len() < 200_000);
    assert_eq!(folder.json("evaluate m hashed2.libsvm")["error"], 0.0);
}

#[test]
fn an_ensemble_stores_its_columns_once() {
    const WIDTH: usize = 2000;
    let line =
        |cell: &dyn Fn(usize) -> String| Vec::from_iter((0..=WIDTH).map(cell)).join(",") + "\n";
    let rows = (0..30).map(|row| line(&|column| ((row * row + row * column) % 7 % 2).to_string()));
    let header = line(&|column| format!("column{column}"));
    let folder = folder().with("wide.csv", header.clone() + &String::from_iter(rows));
    let size = |members: usize| {
        folder.run(&format!("fit bagging wide.csv --set n_estimators={members} --out m"));
        folder.read("m").len()
    };
    assert!(size(11) - size(1) < header.len());
}
