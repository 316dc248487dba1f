//! Dates and times, as files spell them, and rows that are ordered by them.

use learnable_core::rand::RngExt;
use learnable_data::spell_time;
use learnable_workflow::prelude::*;
use learnable_workflow::{Kind, Notice, Reader, Time};
use rstest::rstest;

use crate::{assert_refused, read, read_with, workflow};

const DAY: f64 = 86_400.0;
/// 2024-04-23, by `date -u -d 2024-04-23 +%s`.
const TUESDAY: f64 = 1_713_830_400.0;

fn seconds(cells: &[&str], reader: &Reader) -> Result<Vec<Option<f64>>> {
    let rows = String::from_iter(cells.iter().map(|cell| format!("\"{cell}\",1\n")));
    let mut frame = read_with(&format!("when,y\n{rows}"), reader);
    frame.set_times(0)?;
    let column = frame.column("when")?;
    Ok(column.cells().map(|it| if let Cell::Number(it) = it { Some(it) } else { None }).collect())
}

#[rstest]
fn each_spelling_gives_its_seconds() {
    let afternoon = 14.0 * 3600.0 + 35.0 * 60.0;
    let dates = [
        "2024-04-23",
        "2024/4/23",
        "23/04/2024",
        "4/23/2024",
        "4/23/24",
        "23.04.2024",
        "23-04-24",
        "23 Apr 2024",
        "23-Apr-24",
        "23APR2024",
        "April 23rd, 2024",
        "Tuesday, April 23, 2024",
        "20240423",
        "2024年4月23日",
        "4/23/2024 12:00 AM",
        "2024-04-22 24:00",
        "1713830400",
        "45405",
        "1713830400000",
    ];
    let times = [
        "2024-04-23 14:35",
        "2024-04-23T14:35:00.000Z",
        "2024-04-23 16:35:00+02:00",
        "2024-04-23 09:05:00 -0530",
        "2024-04-23 14:35:00 UTC",
        "4/23/2024 2:35 PM",
        "Tue, 23 Apr 2024 07:35:00 PDT",
        "Tue Apr 23 14:35:00 +0000 2024",
        "20240423T143500",
        "23.04.2024 14:35:00",
    ];
    let others = [
        ("Apr-2024", -22.0 * DAY),
        ("2024-04", -22.0 * DAY),
        ("Apr-24", -22.0 * DAY),
        ("2024Q2", -22.0 * DAY),
        ("2024-W17", -DAY),
        ("23. Mai 2024", 30.0 * DAY),
        ("23/Apr/2024:00:00:09 +0000", 9.0),
        ("1 days 00:01:00", DAY + 60.0 - TUESDAY),
        ("4/23/56", -432_086_400.0 - TUESDAY),
        ("2024-04-23 00:00:01,5", 1.5),
        ("14:35", afternoon - TUESDAY),
    ];
    let all = dates.map(|it| (it, 0.0)).into_iter().chain(times.map(|it| (it, afternoon)));
    for (cell, later) in all.chain(others) {
        assert_eq!(seconds(&[cell], &Reader::new()).unwrap(), [Some(TUESDAY + later)], "{cell}");
    }
}

#[test]
fn the_column_settles_day_and_month_or_is_refused() {
    let first = |cells: &[&str], reader: Reader| {
        seconds(cells, &reader).map(|it| spell_time(it[0].unwrap()))
    };
    assert_eq!(first(&["03/04/2024", "13/04/2024"], Reader::new()).unwrap(), "2024-04-03");
    assert_eq!(first(&["03/04/2024", "04/13/2024"], Reader::new()).unwrap(), "2024-03-04");
    assert_eq!(first(&["03/04/2024"], Reader::new().day_first(true)).unwrap(), "2024-04-03");
    assert_refused(first(&["03/04/2024", "05/04/2024"], Reader::new()), "the day or the month");
    assert_refused(first(&["13/04/2024", "04/13/2024"], Reader::new()), "write all alike");
    assert_refused(first(&["03/04/2024", "25/04/2024"], Reader::new().day_first(false)), "line 3");
    assert_refused(first(&["22/01/31", "22/02/01"], Reader::new()), "years first");
    assert_refused(first(&["1/13/38", "1/13/41"], Reader::new()), "century is open");
    assert_refused(first(&["2024-02-30"], Reader::new()), "line 2");
    assert_eq!(
        seconds(&["NaT", "2024-04-23", "-"], &Reader::new()).unwrap(),
        [None, Some(TUESDAY), None]
    );
}

/// 600 days on which weekends sell 50 more, and each day `growth` more than the last.
fn sales(spell: impl Fn(&str) -> String, growth: f64) -> String {
    let row = |day: u32| {
        let date = spell(&spell_time(TUESDAY + f64::from(day) * DAY));
        let sold = 50.0 * f64::from([4, 5].contains(&(day % 7))) + growth * f64::from(day);
        format!("{date},{},{}\n", day * 7919 % 13, sold + 0.5)
    };
    "day,noise,sold\n".to_owned() + &String::from_iter((0..600).map(row))
}

fn day_first(date: &str) -> String {
    format!("{}/{}/{}", &date[8..], &date[5..7], &date[..4])
}

fn sold_on(model: &Model, day: &str) -> Result<f64> {
    Ok(model.predict_record([("day", day), ("noise", "3")])?.number.unwrap())
}

#[rstest]
fn later_dates_get_their_weekday(
    #[values("ridge", "tree", "gradient-boosting")] name: &str,
    #[values(str::to_owned, day_first, |it: &str| it.replace('-', ""))] spell: fn(&str) -> String,
) {
    let model = workflow(name).fit(&read(&sales(spell, 0.0))).unwrap().model;
    let model = Model::from_bytes(&model.to_bytes().unwrap()).unwrap();
    assert_eq!(model.treatments()[0].kind, Kind::Time);
    // Month first, the first would be a Tuesday.
    for (day, sold) in [("2026-01-03", 50.5), ("2026-01-06", 0.5)] {
        for day in [spell(day), day.into()] {
            assert!((sold_on(&model, &day).unwrap() - sold).abs() < 1.0, "{day}");
        }
    }
    assert_refused(sold_on(&model, "soon"), "a date or a time is needed");
}

#[test]
fn a_linear_model_follows_the_trend() {
    let model = workflow("least-squares").fit(&read(&sales(str::to_owned, 0.25))).unwrap().model;
    let day = spell_time(TUESDAY + 700.0 * DAY);
    assert!((sold_on(&model, &day).unwrap() - 175.5).abs() < 1e-6);
    assert_refused(sold_on(&model, "03/01/2026"), "the day or the month");
    let typed = [Series::times("day", [TUESDAY + 700.0 * DAY]), Series::numbers("noise", [3.0])];
    let answers = model.predict(&Frame::new(typed).unwrap()).unwrap().answers;
    assert_eq!(answers.iter().next().unwrap().number, sold_on(&model, &day).ok());
}

#[test]
fn one_word_among_dates_is_refused_and_codes_are_no_dates() {
    let text = sales(|date| if date == "2024-05-01" { "tbd".into() } else { date.into() }, 0.0);
    assert_refused(workflow("tree").fit(&read(&text)), "line 10: column `day` is `tbd`");
    let digits = sales(|date| date.replace('-', ""), 0.0).replace("20250228", "20250231");
    for certification in [None, Some(Conformal::new())] {
        let workflow = certification.into_iter().fold(workflow("tree"), Workflow::certify);
        assert_refused(workflow.fit(&read(&digits)), "`20250231`, which is not a date");
    }
    let seasons =
        sales(|date| format!("20{}-{}", &date[8..], &date[8..].parse::<u8>().unwrap() + 1), 0.0);
    let model = workflow("tree").fit(&read(&seasons)).unwrap().model;
    assert_eq!(model.treatments()[0].kind, Kind::Category);
}

/// A tree cannot follow a trend. At 1 a day, its error over a fold of 100 later days is about
/// 100/√3, where shuffled folds would show about 2.
#[rstest]
#[case::by_a_date(sales(str::to_owned, 1.0), &["day"])]
#[case::by_its_parts(
    sales(|it| it.replace('-', ","), 1.0).replacen("day", "Year,arrival_month,day_of_month", 1),
    &["Year", "arrival_month", "day_of_month"],
)]
fn tuning_validates_on_later_rows(#[case] text: String, #[case] columns: &[&str]) {
    let mut lines = Vec::from_iter(text.lines());
    let tuned = |text: &str, time: Time| {
        let outcome = workflow("tree").time(time).tune(Grid::new()).fit(&read(text)).unwrap();
        (outcome.tuning.unwrap().losses[0].mean(), outcome.notices)
    };
    let (forward, notices) = tuned(&text, Time::Auto);
    let columns = Vec::from_iter(columns.iter().map(|&it| it.to_owned()));
    assert!(forward > 50.0 && notices.contains(&Notice::OrderedInTime { columns }), "{forward}");
    assert!(tuned(&text, Time::None).0 < 0.7 * forward);
    lines[1..].reverse();
    assert!(tuned(&lines.join("\n"), Time::Auto).0 > 50.0);
}

#[test]
fn a_shuffled_file_is_ordered_only_by_a_named_column() {
    let text = sales(str::to_owned, 1.0);
    let lines = Vec::from_iter(text.lines());
    let shuffled = (0..600).map(|row| lines[1 + row * 277 % 600]);
    let frame = read(&Vec::from_iter([lines[0]].into_iter().chain(shuffled)).join("\n"));
    let ordered_by = |workflow: Workflow| workflow.fit(&frame).unwrap().preparation.ordered_by;
    assert!(ordered_by(workflow("tree")).is_empty());
    assert_eq!(ordered_by(workflow("tree").time("day").drop("day")), ["day"]);
}

#[test]
fn boosting_stops_by_the_latest_rows_and_then_learns_from_them() {
    let learner = learnable_ensemble::GradientBoosting::new().early_stopping(true);
    let model = Workflow::new(learner).fit(&read(&sales(str::to_owned, 1.0))).unwrap().model;
    // Without the last 60 days, no weekday would have sold more than 540.
    assert!(sold_on(&model, &spell_time(TUESDAY + 602.0 * DAY)).unwrap() > 570.0);
}

#[rstest]
fn a_date_that_stands_for_none_is_a_gap(#[values("9999-12-31", "1900-01-01")] none: &str) {
    let text = sales(|date| if date == "2025-02-17" { none.into() } else { date.into() }, 0.25);
    let model = workflow("least-squares").fit(&read(&text)).unwrap().model;
    assert_eq!(model.treatments()[0].treatment, "trend, month, weekday");
    assert!((sold_on(&model, &spell_time(TUESDAY + 700.0 * DAY)).unwrap() - 175.5).abs() < 1.0);
}

/// The newest loans have had no time to fail, so no round helps with them.
#[test]
fn boosting_learns_even_if_the_latest_rows_are_unlike_all_others() {
    let row = |day: u32| {
        let (date, debt) = (spell_time(TUESDAY + f64::from(day) * DAY), day * 37 % 100);
        format!("{date},{debt},{}\n", if debt > 60 && day < 530 { "bad" } else { "good" })
    };
    let frame = read(&("day,debt,loan\n".to_owned() + &String::from_iter((0..600).map(row))));
    let learner = learnable_ensemble::GradientBoosting::new().early_stopping(true);
    let model = Workflow::new(learner).fit(&frame).unwrap().model;
    let answer = model.predict_record([("day", "2024-12-01"), ("debt", "90")]).unwrap();
    assert!(answer.class.as_deref() == Some("bad") && answer.probability > Some(0.9));
}

#[rstest]
#[case::a_short_panel("shop,year", |row| format!("s{},{}", row / 7, 2010 + row % 7), &["year"])]
#[case::another_year_first("birth_year,year", |row| format!("{},{}", 1950 + row * 19 % 41, 2000 + row / 20), &["year"])]
#[case::months_that_come_round("shop,month", |row| format!("s{},{}", row % 3, 1 + row % 12), &[])]
#[case::a_time_of_day("shop,start", |row| format!("s{},{}:30", row % 3, row % 24), &[])]
fn the_order_in_time_is_found(
    #[case] names: &str,
    #[case] cells: fn(u32) -> String,
    #[case] expected: &[&str],
) {
    // The rare class is absent from the first period.
    let row = |row| {
        format!(
            "{},{},{}\n",
            cells(row),
            row % 11,
            if row > 70 && row % 5 == 0 { "a" } else { "b" }
        )
    };
    let frame = read(&format!("{names},x,y\n{}", String::from_iter((0..280).map(row))));
    let outcome =
        workflow("lda").tune(Grid::new()).certify(HoldOut::new().share(0.1)).fit(&frame).unwrap();
    assert_eq!(outcome.preparation.ordered_by, expected);
    assert_eq!(outcome.model.certificate().unwrap().period().is_some(), !expected.is_empty());
}

#[rstest]
#[case::no_trend(0.0, 0.0, false)]
#[case::a_drift(0.5, 0.0, true)]
#[case::a_turning_slope(0.0, 4.0, true)]
fn ordered_rows_keep_their_trend_only_if_it_matters(
    #[case] drift: f64,
    #[case] turn: f64,
    #[case] is_kept: bool,
) {
    let mut random = Context::new().random();
    let draws = Vec::from_iter((0..600).map(|_| [(); 2].map(|()| random.random::<f64>() - 0.5)));
    let target = |(row, [x, noise]): (usize, &[f64; 2])| {
        (9.0 + turn * (row as f64 / 600.0 - 0.5)) * x + drift * row as f64 / 600.0 + noise
    };
    let frame = Frame::new([
        Series::times("day", (0..600).map(|row| f64::from(19_000 + row) * 86_400.0)),
        Series::numbers("x", draws.iter().map(|[x, _]| *x)),
        Series::numbers("y", draws.iter().enumerate().map(target)),
    ]);
    let frame = frame.unwrap();
    let model = Model::from_bytes(&workflow("tree").fit(&frame).unwrap().model.to_bytes().unwrap())
        .unwrap();
    assert_eq!(model.treatments()[0].treatment == "trend", is_kept);
    assert!(model.predict(&frame).is_ok());
}
