//! `embed`, `cluster spectral` and `propagate`, and their plots.

use std::fmt::Write;

use ndarray_npy::write_npy;
use rstest::rstest;

use crate::{Folder, assert_near};

/// Three chains of ten rows. The first rows of two have labels.
fn chains() -> Folder {
    let mut text = String::from("along,across,kind\n");
    for (chain, name) in ["<low>", "high", ""].into_iter().enumerate() {
        for step in 0..10 {
            writeln!(text, "{step},{},{}", 20 * chain, if step == 0 { name } else { "" }).unwrap();
        }
    }
    Folder::new().with("chains.csv", text)
}

fn svg(folder: &Folder) -> String {
    String::from_utf8(folder.read("plot.svg")).unwrap()
}

#[rstest]
fn a_saved_embedding_puts_its_rows_where_they_were(
    #[values("pca", "mds", "isomap", "lle", "eigenmap")] method: &str,
) {
    let folder = Folder::new();
    let fitted = folder.run(&format!("embed {method} builtin:wine --save m --plot plot.svg")).out;
    let again = folder.run("predict m builtin:wine").out;
    let numbers = |csv: &str| -> Vec<f64> {
        csv.lines().skip(1).flat_map(|line| line.split(',')).map(|it| it.parse().unwrap()).collect()
    };
    assert!(fitted.starts_with("x1,x2\n") && numbers(&fitted).len() == 2 * 178);
    assert!(numbers(&fitted).iter().zip(numbers(&again)).all(|(a, b)| (a - b).abs() < 1e-9));
    assert_eq!(svg(&folder).matches("<circle").count(), 178 + 3);
}

#[test]
fn pca_explains_the_known_share_of_iris() {
    let summary = Folder::new().json("embed pca builtin:iris --scale none");
    assert_near(&summary["details"]["explained_variance_ratio"], 0.977_685_206, 1e-9);
}

#[test]
fn the_pieces_of_a_graph_are_named_or_become_the_clusters() {
    let (folder, rows) = (chains(), "chains.csv --drop kind --scale none --set n_neighbors=2");
    assert!(folder.run(&format!("embed isomap {rows}")).err.contains("3 components"));
    let found = folder.run(&format!("cluster spectral {rows} --set n_clusters=3 --plot plot.svg"));
    assert_eq!(
        found.out,
        format!("cluster\n{}", ["0\n", "1\n", "2\n"].map(|it| it.repeat(10)).concat())
    );
    assert!(svg(&folder).contains("cluster 2") && !found.err.contains("components"));
}

#[rstest]
fn labels_spread_as_far_as_the_graph_reaches(#[values("harmonic", "lgc", "rmgt")] method: &str) {
    let folder = chains().with("new.csv", "along,across,kind\n4.5,1,<low>\n4.5,19,high\n");
    let options = "--scale none --set n_neighbors=2 --save m --plot plot.svg";
    let found = folder.run(&format!("propagate {method} chains.csv {options}"));
    let expected = ["<low>\n", "high\n", "\"\"\n"].map(|line| line.repeat(10)).concat();
    assert_eq!(found.out, format!("prediction\n{expected}"));
    assert!(found.err.contains("no label reaches 10"));
    assert!(svg(&folder).contains("&lt;low&gt;") && svg(&folder).contains("(no label)"));
    assert_eq!(folder.predict("m new.csv"), ["<low>", "high"]);
    assert_eq!(folder.json("evaluate m new.csv")["error"], 0.0);
}

#[test]
fn nan_marks_an_unknown_label_in_an_array() {
    use learnable_core::prelude::array;
    let folder = Folder::new();
    write_npy(folder.path("x.npy"), &array![[4.0, 0.0], [0.0, 4.0], [1.0, 5.0]]).unwrap();
    write_npy(folder.path("y.npy"), &array![-1.0, 1.0, f64::NAN]).unwrap();
    assert_eq!(folder.run("propagate nb-em x.npy --labels y.npy").out, "prediction\n-1\n1\n1\n");
}

#[rstest]
#[case("embed pca builtin:iris --plot iris.png", ".svg")]
#[case("embed pca builtin:iris --plot a.svg --out a.svg", "of its own")]
#[case("embed lle plants.csv --set n_neighbors=6", "at most 5")]
#[case("propagate harmonic one.csv", "two or more classes")]
#[case("propagate harmonic chains.csv --set alpha=0.5", "no setting `alpha`")]
fn refusals(#[case] arguments: &str, #[case] message: &str) {
    chains().with("one.csv", "x,kind\n1,a\n2,\n3,\n").refuses(arguments, message);
}
