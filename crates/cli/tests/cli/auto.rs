//! `fit auto`.

use crate::{Folder, assert_near};

/// Daily sales that follow the shop and the words of a note.
fn sales() -> Folder {
    let row = |day: usize| {
        let (shop, is_wet) = (day % 3, day * day % 11 < 4);
        let note = ["it was warm and sunny all day long", "there was heavy rain from dawn on"];
        let sold = 20.5 + (3 * shop) as f64 - 8.0 * f64::from(is_wet);
        let (month, date) = (1 + day / 28, 1 + day % 28);
        let (note, noise) = (note[usize::from(is_wet)], (day * 37 % 10) as f64 / 10.0);
        format!("2023-{month:02}-{date:02},shop {shop},On day {day} {note},{}\n", sold + noise)
    };
    let rows = String::from_iter((0..280).map(row));
    Folder::new().with("sales.csv", format!("day,shop,note,sold\n{rows}"))
}

#[test]
fn the_leaderboard_is_printed_stored_and_reported() {
    let folder = sales();
    let fitted =
        folder.json("fit auto sales.csv --set members=linear,extra-trees --certify --out a.model");
    let board = &fitted["leaderboard"];
    assert_eq!((&board["metric"], &board["are_later"]), (&"rmse".into(), &true.into()));
    let entries = board["entries"].as_array().unwrap();
    assert_eq!((entries.len(), &entries[2]["name"]), (3, &"constant".into()));
    assert_near(&entries[2]["loss"], 4.7, 0.4);
    // Without the note's words, the error would be about 4.
    assert!(board["estimate"].as_f64().unwrap() < 1.0, "{board}");
    assert!(fitted["certificate"].is_object());

    assert_eq!(&folder.json("show a.model")["leaderboard"], board);
    let shown = folder.run("show a.model").out;
    assert!(shown.contains("\nconstant ") && shown.contains("RMSE is estimated at"), "{shown}");
    folder.run("report a.model sales.csv --out a.html");
    assert!(String::from_utf8(folder.read("a.html")).unwrap().contains("extra-trees"));
}

#[test]
fn a_budget_that_is_far_too_small_still_gives_a_certified_model() {
    let folder = sales();
    let fitted = folder.run("fit auto sales.csv --budget 0.000001 --certify --out a.model").out;
    assert!(fitted.contains("out of time") && fitted.contains("`linear` alone"), "{fitted}");
    assert_eq!(folder.predict("a.model sales.csv").len(), 280);
}

#[test]
fn a_budget_is_refused_where_it_cannot_be_kept() {
    let folder = Folder::new();
    folder.refuses("fit forest plants.csv --budget 5", "only for `fit auto`");
    folder.refuses("fit auto plants.csv --budget -1", "positive number of seconds");
    folder.refuses("tune auto plants.csv --grid folds=2,3 --budget 5", "cannot cover tuning");
    folder.refuses("fit auto plants.csv --budget 5 --certify pick-to-learn", "use hold-out");
}

#[test]
fn scaling_is_left_to_the_members() {
    let folder = sales();
    let board = |more: &str| {
        let fitted = folder.json(&format!("fit auto sales.csv --set members=linear {more}"));
        fitted["leaderboard"].clone()
    };
    assert_eq!(board("--scale standard"), board(""));
}
