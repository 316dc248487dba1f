//! Identifiers, free text, many levels, and the warnings about columns.

use learnable_workflow::learnable_core::rand::RngExt;
use learnable_workflow::learnable_core::rand::seq::IndexedRandom;
use learnable_workflow::learnable_core::{Learned, Random};
use learnable_workflow::prelude::*;
use learnable_workflow::{AnyClusterer, Kind, Method, Notice, Outcome, Task};
use rstest::rstest;

use crate::{classes, read, workflow};

fn table(
    header: &str,
    rows: usize,
    seed: u64,
    mut row: impl FnMut(usize, &mut Random) -> String,
) -> Frame {
    let mut random = Context::new().seed(seed).random();
    read(&format!(
        "{header}\n{}",
        Vec::from_iter((0..rows).map(|at| row(at, &mut random))).join("\n")
    ))
}

fn numbers(model: &Model, frame: &Frame) -> Vec<f64> {
    model.predict(frame).unwrap().answers.iter().map(|it| it.number.unwrap()).collect()
}

fn rmse(model: &Model, frame: &Frame) -> f64 {
    let truth = frame.targets_in(frame.header().names().len() - 1).unwrap().numbers().unwrap();
    let errors =
        numbers(model, frame).into_iter().zip(truth).map(|(a, b)| (a - b.unwrap()).powi(2));
    (errors.sum::<f64>() / frame.n_rows() as f64).sqrt()
}

fn holds(model: &Model, text: &str) -> bool {
    model.to_bytes().unwrap().windows(text.len()).any(|it| it == text.as_bytes())
}

type Cells = fn(usize, &mut Random) -> String;

#[rstest]
#[case::key("customer", |_, r: &mut Random| format!("C{:08x}", r.random::<u32>()), Kind::Identifier)]
#[case::named("CustomerID", |_, r: &mut Random| r.random_range(1..99_999).to_string(), Kind::Identifier)]
#[case::counter("n", |row: usize, _: &mut Random| (row + 5001).to_string(), Kind::Identifier)]
#[case::shuffled("n", |row: usize, _: &mut Random| (row * 77 % 300).to_string(), Kind::Identifier)]
#[case::long("card", |_, r: &mut Random| r.random_range(100_000_000..999_999_999).to_string(), Kind::Identifier)]
#[case::owner("Customer", |_, r: &mut Random| r.random_range(100_000..999_999).to_string(), Kind::Identifier)]
#[case::phone("tel", |row: usize, _: &mut Random| format!("+1 (380) 976 {row:04}"), Kind::Identifier)]
#[case::price("price", |_, r: &mut Random| r.random_range(1_000_000..9_999_999).to_string(), Kind::Number)]
#[case::address("home", |row: usize, _: &mut Random| format!("{row} Elm Street"), Kind::Identifier)]
#[case::amount("account_paid", |_, r: &mut Random| r.random_range(20_000..99_999).to_string(), Kind::Number)]
#[case::years("year", |row: usize, _: &mut Random| (1700 + row).to_string(), Kind::Number)]
#[case::repeated("shop_id", |row: usize, _: &mut Random| (row % 9).to_string(), Kind::Number)]
#[case::levels("status", |row: usize, _: &mut Random| format!("married to a civilian {}", row % 9), Kind::Category)]
fn an_identifier_is_left_out(#[case] name: &str, #[case] cell: Cells, #[case] kind: Kind) {
    let frame = table(&format!("{name},x,y"), 300, 1, |row, random| {
        let x = random.random_range(0.0..1.0);
        format!("{},{x},{}", cell(row, random), x + random.random_range(0.0..1.0))
    });
    let Outcome { model, notices, .. } = workflow("ridge").fit(&frame).unwrap();
    let (column, is_left_out) = (&model.treatments()[0], kind == Kind::Identifier);
    assert_eq!((column.kind, column.used), (kind, !is_left_out));
    assert_eq!(notices.contains(&Notice::Identifier { column: name.into() }), is_left_out);
    assert_eq!(model.predict_record([("x", 0.5)]).is_ok(), is_left_out);
}

#[test]
fn a_count_that_explains_the_target_stays_unless_the_file_is_sorted_by_that() {
    let kind = |workflow: Workflow, noise: f64| {
        let frame = table("x,z,y", 100, 2, |row, random| {
            format!("{row},{},{}", row / 40, row as f64 + random.random_range(0.0..noise))
        });
        workflow.fit(&frame).unwrap().model.treatments()[0].kind
    };
    assert_eq!(kind(workflow("ridge"), 20.0), Kind::Number);
    assert_eq!(kind(workflow("ridge"), 0.5), Kind::Identifier);
    assert_eq!(kind(workflow("ridge").kind("x", Kind::Number), 0.5), Kind::Number);
}

/// Only the pair of words tells the class, and each review has a word of its own.
fn reviews(rows: usize, seed: u64) -> Frame {
    table("review,stars,liked", rows, seed, |row, random| {
        let [one, other] =
            [(); 2].map(|()| *["the", "food", "room", "staff", "very"].choose(random).unwrap());
        let (verdict, liked) = [("Good, not bad", "yes"), ("bad, NOT good", "no")][row % 2];
        format!(
            "\"{one} {other} {verdict} secret{seed}x{row}\",{},{liked}",
            random.random_range(1..6)
        )
    })
}

#[rstest]
fn text_is_learned_and_its_rare_words_are_not_kept(
    #[values("logistic", "linear-svm", "naive-bayes", "lda", "svm", "forest", "gradient-boosting")]
    name: &str,
) {
    let model = workflow(name).fit(&reviews(200, 1)).unwrap().model;
    let model = Model::from_bytes(&model.to_bytes().unwrap()).unwrap();
    assert_eq!(model.treatments()[0].kind, Kind::Text);
    assert!(holds(&model, "staff") && !holds(&model, "secret"));
    let predictions = model.predict(&reviews(40, 2)).unwrap();
    assert_eq!(classes(&predictions.answers), ["yes", "no"].repeat(20));
    assert_eq!(predictions.notices, []);
    assert!(model.predict_record([("review", ""), ("stars", "3")]).is_ok());
}

#[test]
fn a_linear_model_names_its_terms_and_clusters_take_text() {
    let learned = workflow("logistic").fit(&reviews(200, 1)).unwrap().model.learned().unwrap();
    let Learned::Coefficients { weights, .. } = &learned.array else { panic!() };
    let weight = |name| weights[(0, learned.features.iter().position(|it| it == name).unwrap())];
    assert!(weight("review: not bad") > 1.0 && weight("review: not good") < -1.0);
    for name in ["kmeans", "gmm"] {
        let outcome = Workflow::cluster(AnyClusterer::named(name).unwrap()).fit(&reviews(80, 1));
        assert!(!holds(&outcome.unwrap().model, "secret"));
    }
}

#[rstest]
fn every_certificate_takes_dates_texts_and_identifiers(
    #[values(("logistic", Method::HoldOut), ("perceptron", Method::Compression), ("forest", Method::Tandem))]
    way: (&str, Method),
) {
    let frame = table("key,day,note,x,y", 400, 3, |row, random| {
        let (day, x) = (1 + row % 28, random.random_range(0..10));
        format!("K{row},2024-05-{day:02},a note on row {row},{x},{}", x > 4)
    });
    let Outcome { model, notices, .. } = workflow(way.0).certify(way.1).fit(&frame).unwrap();
    assert!(model.certificate().is_some());
    // A vote's certificate scores every row, so none may decide what a column is.
    let expected = match way.1 {
        Method::Tandem => [Kind::Category, Kind::Time, Kind::Category, Kind::Number],
        _ => [Kind::Identifier, Kind::Time, Kind::Text, Kind::Number],
    };
    assert_eq!(Vec::from_iter(model.treatments().iter().map(|it| it.kind)), expected);
    let doubts = notices.iter().filter(|it| matches!(it, Notice::KindNotTaken { .. }));
    assert_eq!(doubts.count(), if way.1 == Method::Tandem { 2 } else { 0 });
}

/// y = 10x + a shop's own effect, from −`effect` to `effect`, + noise from −0.5 to 0.5.
fn shops(count: usize, effect: f64, seed: u64) -> Frame {
    table("shop,x,y", 2000, seed, |_, random| {
        let (shop, x) = (random.random_range(0..count), random.random_range(0.0..1.0));
        let own = effect * ((shop * 37 % 101) as f64 / 50.0 - 1.0);
        format!("s{shop},{x},{}", 10.0 * x + own + random.random_range(-0.5..0.5))
    })
}

#[rstest]
fn many_levels_of_noise_change_nothing(#[values("least-squares", "knn", "tree")] name: &str) {
    let (train, test) = (shops(400, 0.0, 1), shops(400, 0.0, 2));
    let with = workflow(name).fit(&train).unwrap().model;
    let without = workflow(name).drop("shop").fit(&train).unwrap().model;
    assert!(!with.treatments()[0].used && !holds(&with, "s123"));
    assert_eq!(numbers(&with, &test), numbers(&without, &test));
    assert!(with.predict_record([("x", 0.5)]).is_ok());
}

/// The shops' effects have a hundredth of the variance of y, but as much as the noise.
#[rstest]
fn a_small_effect_of_many_levels_is_found_behind_a_large_one(
    #[values("ridge", "gradient-boosting")] name: &str,
) {
    let (train, test) = (shops(50, 0.5, 1), shops(50, 0.5, 2));
    let [with, without] =
        [workflow(name), workflow(name).drop("shop")].map(|it| it.fit(&train).unwrap().model);
    assert!(rmse(&with, &test) < 0.85 * rmse(&without, &test));
}

#[rstest]
#[case::copy(|y, _: &mut Random| format!("code {y}"), true)]
#[case::number(|y: usize, r: &mut Random| (y as f64 + r.random_range(0.0..0.9)).to_string(), true)]
#[case::gaps(|y: usize, r: &mut Random| [String::new(), r.random_range(0.0..9.0).to_string()][y].clone(), true)]
#[case::tickets(|y: usize, r: &mut Random| [String::new(), format!("T{}", r.random::<u32>())][y].clone(), true)]
#[case::note(|y: usize, r: &mut Random| format!("the plan was {} n{}", ["renewed", "ended"][y], r.random::<u32>()), true)]
#[case::merely_good(|y: usize, r: &mut Random| (y as f64 + r.random_range(0.0..1.3)).to_string(), false)]
fn a_column_that_gives_the_target_away_is_named(#[case] cell: Cells, #[case] is_named: bool) {
    let frame = table("x,refund,y", 500, 4, |_, random| {
        let y = usize::from(random.random_bool(0.2));
        format!("{},{},c{y}", random.random_range(0.0..1.0), cell(y, random))
    });
    let expected = Vec::from_iter(is_named.then(|| Notice::Leak { column: "refund".into() }));
    assert_eq!(workflow("tree").task(Task::Classify).fit(&frame).unwrap().notices, expected);
}

#[rstest]
#[case::alike(1.0, 0.0, None)]
#[case::somewhat_higher(1.3, 0.05, None)]
#[case::in_cents(
    100.0,
    0.0,
    Some("lie far outside the range of training, which was about 20000 to 90000")
)]
#[case::in_thousands(0.001, 0.0, Some("100% of the values in `pay`"))]
#[case::emptied(1.0, 1.0, Some("`pay` is missing in 100% of the rows, but in training in 0%"))]
fn new_rows_of_another_sort_get_a_warning(
    #[case] factor: f64,
    #[case] gaps: f64,
    #[case] warning: Option<&str>,
) {
    let rows = |seed, factor: f64, gaps| {
        table("pay,age,y", 200, seed, |row, random| {
            let pay = (factor * random.random_range(20_000.0..90_000.0)).to_string();
            format!(
                "{},{},c{}",
                if random.random_bool(gaps) { "" } else { &pay },
                20 + row % 40,
                row % 3
            )
        })
    };
    let model = workflow("logistic").fit(&rows(1, 1.0, 0.0)).unwrap().model;
    let model = Model::from_bytes(&model.to_bytes().unwrap()).unwrap();
    let notices = model.predict(&rows(2, factor, gaps)).unwrap().notices;
    assert_eq!(notices.len(), usize::from(warning.is_some()), "{notices:?}");
    assert!(
        notices.iter().zip(warning).all(|(it, text)| it.to_string().contains(text)),
        "{notices:?}"
    );
}

#[test]
fn the_strings_and_dates_of_arff_get_their_kinds() {
    let row = |row: usize| {
        format!("'the words of row {row}',2024-05-{:02},{row:03},c{}\n", 1 + row % 28, row % 2)
    };
    let header = "@relation r\n@attribute note string\n@attribute day date\n@attribute code string\n\
                  @attribute y {c0,c1}\n@data\n";
    let frame = read(&(header.to_owned() + &String::from_iter((0..40).map(row))));
    let kinds =
        workflow("tree").fit(&frame).unwrap().model.treatments().into_iter().map(|it| it.kind);
    assert_eq!(Vec::from_iter(kinds), [Kind::Text, Kind::Time, Kind::Category]);
}

/// The shops' slopes have a mean of 0, and no shop has an effect of its own.
#[rstest]
#[case::a_slope(|r: &mut Random| r.random_range(-1.0..1.0), |x: f64| x.to_string())]
#[case::a_promotion(|r: &mut Random| [-1.0, 1.0][r.random_range(0..2)], |x: f64| (x > 0.0).to_string())]
fn many_levels_stay_if_they_change_the_effect_of_another_column(
    #[case] draw: fn(&mut Random) -> f64,
    #[case] spell: fn(f64) -> String,
) {
    let rows = |seed| {
        table("shop,x,y", 2000, seed, |_, random| {
            let (shop, x) = (random.random_range(0..50), draw(random));
            let y = x * [-2.0, 2.0][shop % 2] + random.random_range(-0.2..0.2);
            format!("s{shop},{},{y}", spell(x))
        })
    };
    assert!(rmse(&workflow("gradient-boosting").fit(&rows(1)).unwrap().model, &rows(2)) < 0.4);
}

#[test]
fn common_levels_are_not_lost_in_a_long_tail_and_declared_ones_stay() {
    let countries = |effect: f64| {
        table("country,x,y", 4000, 5, |row, random| {
            let country = if row % 2 == 0 { row % 4 } else { random.random_range(4..500) };
            let chance = 0.4 + effect * [1.0, 0.0, -1.0].get(country).unwrap_or(&0.0);
            format!("c{country},{},{}", random.random_range(0.0..1.0), random.random_bool(chance))
        })
    };
    let treatment = |workflow: Workflow, effect| {
        workflow.fit(&countries(effect)).unwrap().model.treatments().remove(0)
    };
    assert!(treatment(workflow("logistic"), 0.06).used);
    assert_eq!(
        treatment(workflow("logistic").categorical("country"), 0.0).treatment,
        "one-hot encoded"
    );
}

#[rstest]
fn the_words_of_one_group_are_not_kept(#[values("logistic", "forest")] name: &str) {
    let frame = table("patient,note,x,y", 400, 6, |row, _| {
        let (patient, state) =
            (row / 4, ["is well and needs no care", "is ill and needs much care"][row / 4 % 2]);
        format!("p{patient},Zork{patient} {state},{},c{}", row % 7, patient % 2)
    });
    let model = workflow(name).group("patient").fit(&frame).unwrap().model;
    assert!(holds(&model, "well") && !holds(&model, "ork1"));
}

#[test]
fn clustering_keeps_a_quantity_that_is_called_an_index() {
    let frame = table("row_no,price_index,x", 100, 7, |row, random| {
        format!("{row},{},{}", 9000 * (row % 2) + random.random_range(0..5000), row % 5)
    });
    let model =
        Workflow::cluster(AnyClusterer::named("kmeans").unwrap()).fit(&frame).unwrap().model;
    assert_eq!(Vec::from_iter(model.treatments().iter().map(|it| it.used)), [false, true, true]);
}

/// The rows that certify get another look in every column, and the model's answers stay as they were.
#[rstest]
fn rows_that_certify_decide_no_kind_word_or_level(
    #[values("ridge", "gradient-boosting")] name: &str,
) {
    let rows =
        learnable_workflow::learnable_core::Sample::unlabelled(Array2::<f64>::zeros((600, 1)))
            .unwrap();
    let split = Conformal::new().split(&rows, &Context::new()).unwrap();
    let frame = |is_changed: bool| {
        table("key,day,note,shop,y", 600, 8, |row, random| {
            let y = (row % 40) as f64 + random.random_range(0.0..60.0);
            match is_changed && split.test().contains(&row) {
                true => format!("same,1999-01-01 10:30,secret,new{},{}", row % 3, 9.0 * y),
                false => format!(
                    "K{row},2024-05-{:02},a note of kind k{} n{row},s{},{y}",
                    1 + row % 28,
                    row % 5,
                    row % 40
                ),
            }
        })
    };
    let [one, other] = [false, true]
        .map(|it| workflow(name).certify(Conformal::new()).fit(&frame(it)).unwrap().model);
    assert_eq!(one.treatments(), other.treatments());
    assert_eq!(numbers(&one, &frame(true)), numbers(&other, &frame(true)));
}
