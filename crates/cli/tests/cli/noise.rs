//! Clusters with noise, dendrograms and outliers.

use crate::Folder;

/// Two runs of twelve close rows, and one row far from both.
fn runs() -> Folder {
    let row = |row: usize| format!("{},{}\n", row / 12 * 50 + row % 12, ["a", "b"][row / 12]);
    Folder::new()
        .with("runs.csv", format!("x,side\n{}200,a\n", String::from_iter((0..24).map(row))))
}

#[test]
fn noise_is_minus_one_in_training_in_new_rows_and_apart_in_the_summary() {
    let folder = runs().with("new.csv", "x,side\n55.5,b\n-300,a\n");
    let command = "cluster dbscan runs.csv --set eps=0.2";
    let printed = folder.run(&format!("{command} --save m --plot p.svg"));
    assert_eq!(printed.out, format!("cluster\n{}{}-1\n", "0\n".repeat(12), "1\n".repeat(12)));
    assert!(printed.err.contains("noise: 1 (4%)"), "{}", printed.err);
    assert_eq!(folder.predict("m new.csv"), ["1", "-1"]);

    let summary = folder.run(&format!("{command} --out rows.csv")).out;
    assert_eq!(["\nclusters ", "\nnoise "].map(|name| summary.matches(name).count()), [1, 1]);

    let summary = folder.json(command);
    assert_eq!([&summary["noise"], &summary["silhouette_rows"]], [1, 24]);
    assert_eq!(summary["clusters"][1]["size"], 12);
}

#[test]
fn rows_that_are_all_noise_are_answered_with_advice() {
    let printed = runs().run("cluster dbscan runs.csv --set eps=0.001");
    assert_eq!(printed.out, format!("cluster\n{}", "-1\n".repeat(25)));
    assert!(printed.err.contains("raise `eps`"), "{}", printed.err);
}

#[test]
fn a_dendrogram_is_scipys_table_or_a_picture() {
    let folder = Folder::new().with("line.csv", "x\n0.5\n1.5\n5.5\n7.5\n");
    let command = "cluster agglomerative line.csv --scale none --set linkage=complete --dendrogram";
    folder.run(&format!("{command} d.csv"));
    assert_eq!(
        folder.read("d.csv"),
        b"left,right,distance,size\n0,1,1.0,2\n2,3,2.0,2\n4,5,7.0,4\n"
    );
    folder.run(&format!("{command} d.svg"));
    assert!(folder.read("d.svg").starts_with(b"<svg"));
    folder.refuses(&format!("{command} line.csv"), "would replace an input");
    folder.refuses("cluster kmeans line.csv --dendrogram d.csv", "only for `agglomerative`");
}

#[test]
fn the_far_row_scores_highest_and_is_marked_once_a_share_is_given() {
    let folder = runs();
    let scores = folder.run("outliers isolation-forest runs.csv --save m --plot p.svg").out;
    let (heading, scores) = scores.split_once('\n').unwrap();
    let numbers = Vec::from_iter(scores.lines().map(|it| it.parse::<f64>().unwrap()));
    assert!(heading == "score" && numbers[..24].iter().all(|&it| it < numbers[24]));
    assert!(folder.predict("m runs.csv").iter().eq(scores.lines()));
    folder.refuses("predict m runs.csv --proba", "scores outliers");

    let marked = folder.run("outliers isolation-forest runs.csv --set contamination=0.04").out;
    let marks = marked.lines().map(|line| line.rsplit(',').next().unwrap());
    assert_eq!(String::from_iter(marks), format!("outlier{}1", "0".repeat(24)));
}
