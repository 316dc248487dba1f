//! Parquet and workbooks, in and out, and the columns that `--keep` carries along.

use std::fs;

use crate::Folder;

const FORMATS: [&str; 3] = ["plans.csv", "plans.parquet", "plans.xlsx"];

fn folder() -> Folder {
    Folder::new()
        .with("plans.csv", include_bytes!("formats/plans.csv"))
        .with("plans.parquet", include_bytes!("formats/plans-pandas.parquet"))
        .with("plans.xlsx", include_bytes!("formats/plans-xlsxwriter.xlsx"))
        .with("types.parquet", include_bytes!("formats/types.parquet"))
}

#[test]
fn every_format_gives_the_same_predictions_from_every_other() {
    let folder = folder();
    for options in [
        "logistic",
        "forest --set n_estimators=5 --categorical card --categorical age --missing EMEA",
    ] {
        let (model, options) = options.split_once(' ').unwrap_or((options, ""));
        let mut all = Vec::new();
        for training in FORMATS {
            folder.run(&format!("fit {model} {training} {options} --out m"));
            all.extend(FORMATS.map(|rows| folder.predict(&format!("m {rows} --proba"))));
        }
        assert!(all[0].len() == 48 && all.iter().all(|it| *it == all[0]), "{model}");
    }
    let piped = folder.command("evaluate m -").write_stdin(folder.read("plans.parquet")).assert();
    piped.success().stdout(folder.run("evaluate m plans.csv").out);
}

#[test]
fn kept_columns_are_as_written_in_every_format() {
    let folder = folder();
    folder.run("fit tree plans.csv --out m");
    let text = String::from_utf8(folder.read("plans.csv")).unwrap();
    let cells = |line: &str| [9, 2, 1].map(|at| line.split(',').nth(at).unwrap()).join(",");
    let expected = Vec::from_iter(text.lines().map(cells));
    for rows in FORMATS {
        for command in ["predict m", "cluster kmeans"] {
            let out =
                folder.run(&format!("{command} {rows} --keep signup --keep card --keep zip")).out;
            assert_eq!(
                Vec::from_iter(out.lines().map(|it| it.split_once(',').unwrap().1)),
                expected
            );
        }
    }
}

#[test]
fn a_kept_column_stays_text_and_gives_way_to_the_commands_own() {
    let rows = "height,width,Prediction,note\n1,10,007,=1+1\n,,,\n9,10,NA,\"-1.234,5\"\n";
    let folder = Folder::new().with("new.csv", rows);
    folder.run("fit tree plants.csv --out m");
    let printed = folder.run("predict m new.csv --keep prediction --keep note --keep 4");
    let lines = Vec::from_iter(printed.out.lines());
    assert_eq!(lines[..2], ["prediction,input_Prediction,note", "low,007,'=1+1"]);
    assert!(lines[2].ends_with(",,") && lines[3] == "high,NA,\"-1.234,5\"");
    assert!(printed.err.contains("the kept one is `input_Prediction`"));
    folder.refuses("predict m new.csv --keep id", "there is no column `id`");
}

#[test]
fn a_kept_column_is_not_taken_for_a_feature_by_its_position() {
    let folder = Folder::new()
        .with("bare.csv", "1,5,0\n2,6,0\n8,5,1\n9,6,1\n")
        .with("new.csv", "70,1,5\n71,9,5\n");
    folder.run("fit tree bare.csv --out m");
    folder.refuses("predict m new.csv --keep 1", "may or may not be a feature");
    assert_eq!(folder.predict("m new.csv --keep 1 --drop 1"), ["0,70", "1,71"]);
}

#[test]
fn predictions_in_parquet_have_no_guard_and_can_be_certified() {
    let folder = folder();
    folder.run("fit tree plans.parquet --out m");
    folder.run("predict m plans.parquet --proba --keep zip --out p.parquet");
    let frame = learnable_data::Frame::read(folder.path("p.parquet")).unwrap();
    assert_eq!(frame.header().names(), ["prediction", "p_+yes", "p_no", "zip"]);
    assert_eq!(frame.column("prediction").unwrap().levels().unwrap(), ["+yes", "no"]);
    folder.run("predict m plans.csv --out p.csv");
    let certify = |file| folder.json(&format!("certify plans.xlsx --predictions {file}"));
    assert_eq!(certify("p.parquet"), certify("p.csv"));
}

#[test]
fn parquet_replaces_only_rows_and_nothing_is_written_into_an_input_folder() {
    let folder = folder();
    fs::create_dir(folder.path("parts")).unwrap();
    let (table, book) = (folder.read("plans.parquet"), folder.read("plans.xlsx"));
    let folder =
        folder.with("parts/0.parquet", &table).with("table", &table).with("book.parquet", book);
    folder.run("fit tree parts --out m");
    for _ in 0..2 {
        folder.run("predict m parts --out p.parquet");
    }
    folder.refuses("predict m plans.parquet --out plans.parquet", "would replace an input");
    folder.refuses("predict m parts --out parts/0.parquet", "in a folder that is an input");
    folder.refuses("predict m parts --out table", "would replace a Parquet file");
    folder.refuses("predict m parts --out book.parquet", "not plain text");
    folder.refuses("predict m parts --out p.xlsx", "writes CSV or Parquet");
}

#[test]
fn a_nested_column_is_refused_only_if_it_is_used() {
    let folder = folder().with("own.csv", "int8,truth\n-100,a\n-90,a\n90,b\n100,b\n");
    folder.refuses("cluster kmeans types.parquet --drop endless", "`tags` is nested");
    folder.run(
        "cluster kmeans types.parquet --set n_clusters=2 --drop endless --drop tags --drop place",
    );
    folder.run("fit tree own.csv --out m");
    assert_eq!(folder.predict("m types.parquet").len(), 3);
}

#[test]
fn a_share_is_not_taken_for_a_percentage() {
    let folder = folder().with("rates.csv", "share,y\n10%,a\n20%,a\n80%,b\n90%,b\n");
    folder.run("fit tree rates.csv --out m");
    folder.refuses("predict m plans.parquet", "row 1: column `share`");
}
