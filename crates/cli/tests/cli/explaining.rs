//! `explain`, and what `cluster` says of its clusters.

use crate::{Folder, assert_near};

fn plants() -> Folder {
    let folder = Folder::new().with("new.csv", "name,width,height\n=fern,20,8\n");
    folder.run("fit tree plants.csv --out m");
    folder
}

/// `csv` with its numbers to one decimal.
fn rounded(csv: &[u8]) -> String {
    let cell = |it: &str| it.parse::<f64>().map_or(it.into(), |number| format!("{number:.1}"));
    let line = |it: &str| Vec::from_iter(it.split(',').map(cell)).join(",") + "\n";
    String::from_utf8_lossy(csv).lines().map(line).collect()
}

#[test]
fn a_row_has_its_base_its_shares_and_its_kept_columns() {
    let folder = plants();
    let printed = folder.run("explain m new.csv --positive high --keep name");
    assert_eq!(rounded(printed.out.as_bytes()), "base,height,width,name\n0.5,0.5,0.0,'=fern\n");
    assert!(printed.err.contains("the probability of `high`"), "{}", printed.err);
    let summary = folder.run("explain m new.csv --class low --out why.csv").out;
    assert!(
        summary.contains("the probability of `low`") && summary.contains("height"),
        "{summary}"
    );
    assert_eq!(rounded(&folder.read("why.csv")), "base,height,width\n0.5,-0.5,0.0\n");
}

#[test]
fn importances_say_how_they_were_measured() {
    let folder = plants().with("open.csv", "height,width,kind\n8,20,\n2,20,\n");
    let shuffled = folder.json("explain m plants.csv");
    assert_eq!(
        (&shuffled["measure"], &shuffled["importances"]["width"]),
        (&"log-loss".into(), &0.0.into())
    );
    assert!(shuffled["importances"]["height"].as_f64() > Some(1.0));
    for rows in ["new.csv", "open.csv"] {
        let without_targets = folder.json(&format!("explain m {rows} --out why.csv"));
        assert_eq!(without_targets["measure"], "mean-share");
        assert_near(&without_targets["importances"]["height"], 0.5, 1e-12);
        assert!(folder.read("why.csv").starts_with(b"base,height,width\n0.5,"));
    }
}

#[test]
fn of_many_classes_each_row_names_the_one_that_it_explains() {
    let folder = Folder::new().with("rows.csv", "base,y\n1,a\n2,b\n3,c\n4,c\n");
    folder.run("fit tree rows.csv --out m");
    let printed = folder.run("explain m rows.csv").out;
    assert_eq!(printed.lines().next(), Some("base,share_base,prediction"));
    assert_eq!(
        Vec::from_iter(printed.lines().skip(1).map(|it| &it[it.len() - 1..])),
        ["a", "b", "c", "c"]
    );
    assert!(folder.run("explain m rows.csv --class c").out.starts_with("base,share_base\n0.5,"));
    folder.refuses("explain m rows.csv --class d", "the classes are `a`, `b`, `c`");
    folder.refuses("explain m rows.csv --out rows.csv", "would replace an input");
    folder.run("cluster kmeans rows.csv --set n_clusters=2 --save m");
    folder.refuses("explain m rows.csv", "kmeans learned without targets");
}

#[test]
fn clusters_are_described_beside_clean_rows_and_in_json() {
    let (folder, command) = (Folder::new(), "cluster kmeans builtin:iris --set n_clusters=auto");
    let printed = folder.run(command);
    assert_eq!(printed.out.lines().count(), 151);
    assert!(
        printed.err.contains("50 (33%)") && printed.err.contains("low, mean 1.5, elsewhere 4.9"),
        "{}",
        printed.err
    );
    // scikit-learn's, for two clusters of the standardised rows.
    let summary = folder.json(command);
    assert_near(&summary["silhouette"], 0.581_750, 1e-6);
    let sizes =
        summary["clusters"].as_array().unwrap().iter().map(|it| it["size"].as_u64().unwrap());
    assert_eq!(sizes.product::<u64>(), 50 * 100);
}
