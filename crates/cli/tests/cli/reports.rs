//! `report`, and the scores that `evaluate` and `--test` print.

use rstest::rstest;
use serde_json::json;

use crate::Folder;

/// Loans of which one in twenty is bad, whatever their amount and region.
fn loans() -> String {
    let row = |row: usize| {
        let (region, kind) =
            (["north", "south", "east"][row % 3], if row % 20 == 7 { "bad" } else { "good" });
        format!("{},{region},{},{kind}\n", row % 7, ["a", "b", "", "b"][row % 4])
    };
    "amount,region,branch,kind\n".to_owned() + &String::from_iter((0..420).map(row))
}

impl Folder {
    #[track_caller]
    fn page(&self, fit: &str, rows: &str) -> String {
        self.run(&format!("fit {fit} --out m"));
        self.run(&format!("report m {rows} --out page.html"));
        String::from_utf8(self.read("page.html")).unwrap()
    }
}

#[test]
fn a_model_that_finds_nothing_says_so_everywhere() {
    let folder = Folder::new().with("loans.csv", loans());
    let fit = "logistic loans.csv --drop branch --test loans.csv";
    let page = folder.page(fit, "loans.csv");
    assert!(page.contains("<h1>The model finds 0 of the 21 rows of <bdi>bad</bdi></h1>"));
    for command in [&format!("fit {fit}"), "evaluate m loans.csv"] {
        let printed = folder.run(command);
        assert!(
            printed.err.contains("warning: loans.csv: the model finds 0 of the 21 rows of `bad`")
        );
        assert!(printed.out.contains("5.00% (always `good`)"), "{}", printed.out);
        assert!(printed.out.contains("0 of 21 `bad`, with 0 false alarms"), "{}", printed.out);
    }
    assert_eq!(folder.json("evaluate m loans.csv --positive good")["positive"], "good");
    folder.refuses("evaluate m loans.csv --positive fine", "the classes are `bad`, `good`");
}

#[test]
fn segments_are_of_any_column() {
    let folder = Folder::new().with("loans.csv", loans());
    let by = "--by branch --by amount --by kind";
    let fitted =
        folder.json(&format!("fit tree loans.csv --drop branch --out m --test loans.csv {by}"));
    let segments = &folder.json(&format!("evaluate m loans.csv {by}"))["segments"];
    assert_eq!(segments, &fitted["test"]["segments"]);
    let facts =
        |at: usize| json!(["column", "name", "rows", "mistakes"].map(|key| &segments[at][key]));
    assert_eq!(
        [facts(0), facts(2)],
        [json!(["branch", "b", 210, 21]), json!(["branch", null, 105, 0])]
    );
    assert_eq!(
        [facts(3), facts(11)],
        [json!(["amount", "0", 60, 3]), json!(["kind", "bad", 21, 21])]
    );
    assert!(folder.run("evaluate m loans.csv --by branch").out.contains("\n(missing)  105 "));
    folder.refuses("evaluate m loans.csv --by brunch", "brunch");
}

#[test]
fn a_segment_is_named_only_if_it_is_worse_by_more_than_chance() {
    let rows = |is_flipped: fn(usize) -> bool| {
        let row = |row: usize| {
            let class = ["low", "high"][usize::from((row % 10 >= 5) != is_flipped(row))];
            format!("{},{},{class}\n", row % 10, ["north", "south", "east"][row % 3])
        };
        "x,region,y\n".to_owned() + &String::from_iter((0..600).map(row))
    };
    let folder = Folder::new()
        .with("train.csv", rows(|_| false))
        .with("even.csv", rows(|row| row * row % 97 < 12))
        .with("south.csv", rows(|row| row % 3 == 1 && row % 7 < 3));
    folder.run("fit tree train.csv --out m");
    let worst =
        |rows| folder.json(&format!("report m {rows} --out page.html"))["worst_segments"].clone();
    assert_eq!(worst("even.csv"), json!([]));
    let found = worst("south.csv");
    assert_eq!((found.as_array().unwrap().len(), &found[0]["name"]), (1, &json!("south")));
}

#[rstest]
#[case::many_classes("naive-bayes builtin:digits", "builtin:digits", "Calibration")]
#[case::scores_alone("svm builtin:wdbc --certify", "builtin:wdbc", "95% confidence")]
#[case::sets("lda builtin:iris --certify conformal", "builtin:iris", "Sets that miss")]
#[case::intervals("ridge builtin:diabetes --certify", "builtin:diabetes", "Intervals that miss")]
#[case::sparse("logistic rows.svm", "rows.svm", "sparse features")]
#[case::one_row("tree plants.csv", "one.csv", "all have the same target")]
#[case::one_number("ridge plants.csv --target width", "one.csv", "Residuals")]
fn any_supervised_model_has_a_report(
    #[case] fit: &str,
    #[case] rows: &str,
    #[case] expected: &str,
) {
    let folder = Folder::new()
        .with("rows.svm", "0 1:1 7:2\n0 1:2\n1 5:1 900:1\n1 5:3\n")
        .with("one.csv", "height,width,kind\n2,10,low\n");
    let page = folder.page(fit, rows);
    assert!(page.contains(expected) && !page.contains("NaN") && page.len() < 150_000, "{page}");
}

#[test]
fn a_page_shows_dates_as_dates_and_says_what_was_left_out() {
    let row = |row: usize| {
        let (month, day) = (1 + row / 25, 1 + row % 25);
        format!("k{:x},2024-{month:02}-{day:02},{}.5\n", row * 7919, 10 * month + row % 3)
    };
    let rows = "id,day,sales\n".to_owned() + &String::from_iter((0..300).map(row));
    let page = Folder::new().with("rows.csv", rows).page("tree rows.csv", "rows.csv --by day");
    for expected in ["Each dot is one date", "<bdi>2024-12</bdi>", ">identifier</td>", ">time</td>"]
    {
        assert!(page.contains(expected), "{expected}: {page}");
    }
}

#[test]
fn a_page_replaces_no_input_and_needs_a_model_of_targets() {
    let folder = Folder::new();
    folder.run("fit tree plants.csv --out m");
    folder.refuses("report m plants.csv --out other.csv", "ends in .html");
    folder.run("cluster kmeans builtin:iris --save k");
    folder.refuses("report k builtin:iris --out page.html", "learned without targets");
    assert!(!folder.path("page.html").exists());
}

#[cfg(unix)]
#[test]
fn in_a_browser_a_page_fits_a_phone_fetches_nothing_and_keeps_text_as_text() {
    const COLUMN: &str = "<img src=/column onerror=alert(1)>";
    const LEVEL: &str = "</td><script src=/level></script>";
    const CLASS: &str = "<link rel=stylesheet href=/class>&amp;";
    let long = "W".repeat(70);
    let row = |row: usize| {
        let (level, noise) = ([LEVEL, &long, "plain"][row % 3], row * row % 23);
        let class = if noise + row % 3 * 6 + row % 11 > 24 { CLASS } else { &long };
        format!("{level},{},{}.5,{class}\n", row % 11, 100_000 * (noise + row % 11))
    };
    let rows =
        format!("{COLUMN},{long},<b>price</b>,<u>y</u>\n{}", String::from_iter((0..400).map(row)));
    let folder = Folder::new().with("rows.csv", rows);
    let pages = [
        folder.page("logistic rows.csv --drop 3 --certify", "rows.csv --by 1"),
        folder.page("forest rows.csv --target 3 --certify", "rows.csv --by 4"),
        folder.page("lda builtin:digits", "builtin:digits"),
        "<img src=/picture><p style='width:400px'>A page that fails each check.".into(),
    ];
    // The page must need no policy to keep it from fetching.
    let pages = pages.map(|page| page.replace("Content-Security-Policy", "none"));
    let Some(mut found) = crate::browser::inspect(pages.into()) else { return };

    let has_tag = |page: &serde_json::Value| {
        let tags = page["tags"].as_array().unwrap();
        ["img", "script", "u"].iter().any(|tag| tags.contains(&json!(tag)))
    };
    let control = found.pop().unwrap();
    assert!(
        control["overflowing"] != json!([]) && control["fetched"] != json!([]) && has_tag(&control)
    );
    for page in &found {
        assert_eq!(
            json!([page["width"], page["overflowing"], page["fetched"]]),
            json!([360, [], []])
        );
        assert!(page["drawn"].as_u64() > Some(5) && !has_tag(page), "{}", page["tags"]);
    }
    for text in found[..2].iter().map(|page| page["text"].as_str().unwrap()) {
        assert!([COLUMN, LEVEL, CLASS, "<u>y</u>"].iter().all(|it| text.contains(it)), "{text}");
    }
}
