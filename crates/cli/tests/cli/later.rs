//! `compare` and `monitor`.

use std::process::{Command, Stdio};

use crate::{Folder, assert_near};

/// Rows whose class is whether `x` is over a half. `good` errs on 1 in 20, and `poor` on 1 in 4.
fn scored(rows: std::ops::Range<usize>) -> String {
    let row = |row: usize| {
        let x = (row as f64 * 0.618_033_988_75).fract();
        let said = |is_wrong: bool| ["no", "yes"][usize::from((x > 0.5) != is_wrong)];
        let (good, poor) = (said(row.is_multiple_of(20)), said(row % 4 == 1));
        format!("{x:.6},{},{good},{poor},{}\n", row % 4, said(false))
    };
    format!("x,shop,good,poor,y\n{}", String::from_iter(rows.map(row)))
}

fn folder() -> Folder {
    let folder = Folder::new().with("train.csv", scored(0..400)).with("new.csv", scored(400..1400));
    folder.run("fit tree train.csv --drop good --drop poor --drop shop --certify --out new.model");
    folder.run("fit logistic train.csv --drop x --drop good --drop shop --out old.model");
    folder
}

#[test]
fn two_models_or_two_columns_are_compared() {
    let folder = folder();
    let models = folder.json("compare old.model new.model new.csv");
    assert!(models["better"] == "new" && models["bound"].as_f64().unwrap() < -0.15, "{models}");
    let piped =
        folder.command("compare new.model old.model -").write_stdin(scored(400..1400)).output();
    assert!(String::from_utf8(piped.unwrap().stdout).unwrap().contains("old, by at least"));

    let own = folder.run("compare old.model new.model train.csv");
    assert!(
        own.err.contains("training rows of the old model") && own.out.contains("nothing is proven")
    );

    let columns = "compare new.csv --old-predicted poor --new-predicted good";
    assert_near(&folder.json(columns)["difference"], -0.2, 1e-12);
    assert_eq!(folder.json(columns)["better"], "new");
    let by_shop = folder.json(&format!("{columns} --group shop"));
    assert!(by_shop["better"].is_null() && by_shop["independent"] == 4);
    // The weights 0 to 3 leave out the mistakes of `good`, and give those of `poor` a sixth.
    assert_near(
        &folder.json(&format!("{columns} --weights shop"))["difference"],
        -1.0 / 6.0,
        1e-12,
    );
    folder.refuses("compare new.csv --old-predicted x --new-predicted shop", "--task regress");
    folder.refuses("compare old.model new.csv", "give two models");
}

#[test]
fn an_alarm_has_the_status_1_and_stays() {
    let folder = Folder::new()
        .with("a.csv", scored(0..500))
        .with("b.csv", scored(500..1000))
        .with("c.csv", scored(1000..1500));
    let watch = |file: &str, column: &str| {
        format!("monitor {file} --predicted {column} --score x --target y --state s")
    };
    let first = folder.json(&format!("{} --error 0.1", watch("a.csv", "good")));
    assert!(
        first["alarm"] == false && first["rows"] == 500 && first["error"]["mistakes"] == 25,
        "{first}"
    );
    folder.refuses(&format!("{} --error 0.3", watch("b.csv", "poor")), "began with the error 0.1");
    assert!(folder.ending_with(1, &watch("b.csv", "poor")).out.contains("above its limit"));
    folder.ending_with(1, &watch("c.csv", "good"));
}

#[test]
fn a_refusal_leaves_the_state_and_any_other_file_as_they_were() {
    let folder = folder()
        .with("again.tsv", scored(400..1400).replace(',', "\t"))
        .with("next.csv", scored(1400..1500));
    folder.run("monitor new.model new.csv --state s");
    let all = || ["s", "old.model", "plants.csv", "next.csv"].map(|name| folder.read(name));
    let before = all();
    folder.refuses("monitor new.model again.tsv --state s", "already seen this batch");
    folder.refuses("monitor old.model next.csv --state s", "belongs to another model");
    folder.refuses("monitor new.model next.csv --state old.model", "would replace a model");
    folder.refuses("monitor new.model next.csv --state next.csv", "would replace an input");
    folder.refuses("monitor new.model next.csv --state plants.csv", "not a monitor's state");
    folder.refuses("monitor new.model next.csv --state t --error 5", "error");
    assert!(all() == before && !folder.path("t").exists());
}

#[test]
fn runs_at_the_same_time_lose_no_batch() {
    let name = |at: usize| format!("{at}.csv");
    let folder = (0..9).fold(folder(), |folder, at| {
        folder.with(&name(at), scored(500 + 100 * at..600 + 100 * at))
    });
    let start = |at| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_learnable"));
        command.current_dir(folder.path("")).stdout(Stdio::null());
        command.args(["monitor", "new.model", &name(at), "--state", "s"]).spawn().unwrap()
    };
    for mut run in Vec::from_iter((0..8).map(start)) {
        assert!(run.wait().unwrap().success());
    }
    assert_eq!(folder.json("monitor new.model 8.csv --state s")["rows"], 900);
}

#[test]
fn later_rows_are_grouped_as_the_certificate_s_were() {
    // Each person's rows are all right or all wrong.
    let rows = |people: std::ops::Range<usize>, each: usize, one_in: usize| {
        let row = |row: usize| {
            let (person, x) = (row / each, (row as f64 * 0.618_033_988_75).fract());
            format!(
                "p{person},{x:.6},{}\n",
                ["no", "yes"][usize::from((x > 0.5) != person.is_multiple_of(one_in))]
            )
        };
        format!("who,x,y\n{}", String::from_iter((people.start * each..people.end * each).map(row)))
    };
    let folder = Folder::new()
        .with("train.csv", rows(0..400, 2, 20))
        .with("few.csv", rows(500..504, 300, 4))
        .with("many.csv", rows(600..1200, 2, 4));
    let fit = folder.json("fit logistic train.csv --group who --certify --test many.csv --out m");
    assert_eq!(fit["test"]["contradicts_certificate"], true);
    assert!(folder.run("evaluate m many.csv").err.contains("contradict the certificate"));
    let unmarked = String::from_utf8(folder.read("many.csv")).unwrap().replacen("who", "other", 1);
    let folder = folder.with("unmarked.csv", unmarked);
    assert_eq!(folder.json("evaluate m unmarked.csv")["contradicts_certificate"], true);
    let few = folder.json("evaluate m few.csv");
    assert!(few["contradicts_certificate"] == false && few["segments"].is_null(), "{few}");
    assert_eq!(folder.json("monitor m few.csv --state s")["error"]["rows"], 4);
    folder.ending_with(1, "monitor m few.csv --state t --group none");
    assert_eq!(folder.json("compare m m few.csv")["independent"], 4);
    assert_eq!(folder.json("compare m m few.csv --group 1 --weights x")["independent"], 4);
}
