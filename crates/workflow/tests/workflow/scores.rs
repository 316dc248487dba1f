//! Scores, against scikit-learn's figures and counts by hand.

use learnable_workflow::prelude::*;
use learnable_workflow::{AnyLearner, Metric, Notice, Score, TestSet, positive_class};
use rstest::rstest;
use serde_json::{Value, json};

use crate::{assert_refused, read, tree, workflow};

/// A tree of these rows gives `bad` the probabilities 0.2, 0.4 and 0.75 at x = 1, 2 and 3.
const LOANS: &str = "x,y\n1,bad\n1,good\n1,good\n1,good\n1,good\n2,bad\n2,bad\n2,good\n2,good\n2,good\n\
                     3,bad\n3,bad\n3,bad\n3,good\n";
const NEW_LOANS: &str = "x,y\n1,good\n1,good\n1,bad\n2,good\n2,bad\n3,bad\n3,good\n3,bad\n1,good\n";

fn scored(model: &Model, rows: &str) -> Value {
    json!(Score::of(model, &read(rows)).unwrap().0)
}

#[track_caller]
fn assert_figures(score: &Value, expected: &[(&str, f64)]) {
    for (key, figure) in expected {
        assert!(
            score[key].as_f64().is_some_and(|own| (own - figure).abs() < 1e-6),
            "{key}: {score}"
        );
    }
}

#[test]
fn two_classes_with_tied_probabilities_score_as_in_scikit_learn() {
    let score = scored(&tree(LOANS), NEW_LOANS);
    assert_figures(
        &score,
        &[
            ("error", 0.3333333),
            ("baseline", 0.4444444),
            ("log_loss", 0.6297382),
            ("baseline_log_loss", 0.6869616),
            ("auc", 0.7000000),
            ("average_precision", 0.5944444),
        ],
    );
    assert_eq!(score["positive"], "bad");
    let bad = json!({ "name": "bad", "rows": 4, "predicted": 3, "found": 2, "precision": 2.0 / 3.0, "recall": 0.5 });
    assert_eq!(score["per_class"][0], bad);
}

#[test]
fn many_classes_are_each_set_against_the_rest() {
    let model =
        tree("x,y\n1,a\n1,a\n1,b\n1,c\n2,a\n2,b\n2,b\n2,b\n2,c\n3,a\n3,b\n3,c\n3,c\n3,c\n3,c\n");
    let score = scored(&model, "x,y\n1,a\n1,b\n1,a\n2,b\n2,c\n2,a\n3,c\n3,c\n3,b\n1,c\n");
    assert_figures(
        &score,
        &[
            ("baseline", 0.6000000),
            ("log_loss", 1.0491274),
            ("auc", 0.6359127),
            ("average_precision", 0.4410053),
        ],
    );
    assert!(score.get("positive").is_none());
}

#[test]
fn a_model_without_probabilities_is_ranked_by_its_scores() {
    let model = workflow("linear-svm").fit(&read("x,y\n1,a\n2,a\n3,a\n8,b\n9,b\n")).unwrap().model;
    // All are predicted as `a`, and five of the six pairs are in order.
    let score = scored(&model, "x,y\n0,a\n1,a\n2,b\n3,a\n4,b\n");
    assert_figures(&score, &[("auc", 5.0 / 6.0), ("average_precision", 5.0 / 6.0)]);
    assert!(score.get("log_loss").is_none() && score["per_class"][1]["precision"].is_null());
}

#[test]
fn rows_of_one_class_have_no_ranking_and_keep_the_class_to_find() {
    let score = scored(&tree(LOANS), "x,y\n1,good\n2,good\n");
    assert!(score.get("auc").is_none() && score.get("average_precision").is_none());
    assert_figures(&score, &[("baseline", 0.0), ("baseline_log_loss", 0.0)]);
    let bad = json!({ "name": "bad", "rows": 0, "predicted": 0, "found": 0, "precision": null, "recall": null });
    assert_eq!(score["per_class"][0], bad);
}

#[test]
fn the_class_to_find_is_the_rarer_in_training_unless_another_is_named() {
    let model = Model::from_bytes(&tree(LOANS).to_bytes().unwrap()).unwrap();
    assert_eq!(positive_class(&model, None, &[0, 0, 1]).unwrap(), Some(0));
    assert_eq!(positive_class(&model, Some("good"), &[]).unwrap(), Some(1));
    assert_refused(positive_class(&model, Some("fine"), &[]), "the classes are `bad`, `good`");

    let told = workflow("tree").positive("good").fit(&read(LOANS)).unwrap().model;
    assert_figures(&scored(&told, NEW_LOANS), &[("average_precision", 0.6944444)]);
    assert_refused(workflow("ridge").positive("1").fit(&read("x,y\n1,1.5\n2,3\n")), "no classes");
}

#[test]
fn numbers_are_scored_beside_their_mean_and_their_median() {
    let score = scored(&tree("x,y\n1,1.5\n2,4.5\n"), "x,y\n1,1\n1,2\n2,9\n");
    let expected = [("rmse", (20.75f64 / 3.0).sqrt()), ("baseline", (38f64 / 3.0).sqrt())];
    assert_figures(&score, &expected);
    assert_figures(&score, &[("baseline_mae", 8.0 / 3.0), ("bias", -1.5)]);
    assert_eq!(scored(&tree("x,y\n1,1.5\n2,4.5\n"), "x,y\n1,0.1\n1,0.1\n2,0.1\n")["baseline"], 0.0);
}

#[rstest]
fn sets_and_intervals_are_scored_as_they_are_predicted(#[values("logistic", "ridge")] name: &str) {
    let noisy = |row: u32| f64::from(row % 10 + row * 7 % 11);
    let targets = match name {
        "ridge" => Series::numbers("y", (0..300).map(noisy)),
        _ => Series::categories("y", (0..300).map(|row| (noisy(row) / 7.0).floor())),
    };
    let frame =
        Frame::new([Series::numbers("x", (0..300).map(|row| f64::from(row % 10))), targets])
            .unwrap();
    let model = workflow(name).certify(Conformal::new()).fit(&frame).unwrap().model;
    let (mut misses, mut size) = (0.0, 0.0);
    for (answer, row) in model.predict(&frame).unwrap().answers.iter().zip(0..) {
        let (has, own) = match (answer.set, answer.interval.unwrap_or_default()) {
            (Some(set), _) => {
                (set.contains(&(noisy(row) / 7.0).floor().to_string()), set.len() as f64)
            }
            (None, (low, high)) => ((low..=high).contains(&noisy(row)), high - low),
        };
        (misses, size) = (misses + f64::from(!has), size + own);
    }
    assert!(misses > 0.0);
    let score = json!(Score::of(&model, &frame).unwrap().0);
    assert_figures(&score, &[("miss_rate", misses / 300.0), ("mean_size", size / 300.0)]);
}

#[test]
fn a_class_that_is_never_found_gets_a_warning() {
    let rows = format!("x,y\n{}{}", "1,good\n".repeat(200), "2,bad\n".repeat(12));
    let (_, notices) = Score::of(&tree(LOANS), &read(&rows)).unwrap();
    assert!(matches!(&notices[..], [notice @ Notice::NeverFound { .. }] if notice.is_warning()));
    assert!(notices[0].to_string().ends_with("the model finds 0 of the 12 rows of `bad`"));
}

fn day(row: u32) -> String {
    format!("2024-{:02}-{:02}", 1 + row / 25, 1 + row % 25)
}

#[rstest]
#[case::levels(|row| ["b", "a", "a", ""][row as usize % 4].into(), json!([["a", 50], ["b", 25], [null, 25]]))]
#[case::few_numbers(|row| ["10", "9", "NA", "9"][row as usize % 4].into(), json!([["9", 50], ["10", 25], [null, 25]]))]
#[case::ranges(|row: u32| row.to_string(), json!([["0 to 19", 20], ["20 to 39", 20], ["40 to 59", 20], ["60 to 79", 20], ["80 to 99", 20]]))]
#[case::mostly_zero(|row: u32| row.saturating_sub(84).to_string(), json!([["0", 85], ["1 to 15", 15]]))]
#[case::mostly_full(|row: u32| row.min(15).to_string(), json!([["0 to 14", 15], ["15", 85]]))]
#[case::a_word_among_numbers(|row| if row == 7 { "tbd" } else { "5" }.into(), json!([["5", 99], ["tbd", 1]]))]
#[case::months(day, json!([["2024-01", 25], ["2024-02", 25], ["2024-03", 25], ["2024-04", 25]]))]
fn a_column_is_divided_as_its_kind_suggests(
    #[case] cell: fn(u32) -> String,
    #[case] expected: Value,
) {
    let rows = (0..100).map(|row| {
        format!("{},{},{}\n", cell(row), 1 + row % 3, ["bad", "good"][row as usize % 2])
    });
    // A row without a target must not shift the others.
    let frame = read(&format!("by,x,y\n{},1,\n{}", cell(50), String::from_iter(rows)));
    let model = tree(LOANS);
    let test = TestSet::for_model(&model, &frame, &mut drop).unwrap().by(&frame, "by").unwrap();
    let score = test.score(&model, &mut drop).unwrap();
    assert_eq!(
        json!(Vec::from_iter(score.segments.iter().map(|it| (&it.name, it.rows)))),
        expected
    );
    let mistakes = |score: Value| score["mistakes"].as_u64().unwrap();
    assert_eq!(
        score.segments.iter().map(|it| mistakes(json!(it))).sum::<u64>(),
        mistakes(json!(score))
    );
}

#[rstest]
#[case("logistic", "c", ["1", "10"], None, Metric::LogLoss)]
#[case("tree", "max_depth", ["1", "2"], None, Metric::LogLoss)]
#[case("svm", "c", ["1", "10"], None, Metric::Error)]
#[case("svm", "probability", ["true", "false"], None, Metric::Error)]
#[case("logistic", "c", ["1", "10"], Some("balanced"), Metric::WeightedLogLoss)]
#[case("logistic", "class_weight", ["uniform", "balanced"], None, Metric::BalancedError)]
fn tuning_takes_the_metric_that_suits_every_point(
    #[case] name: &str,
    #[case] setting: &str,
    #[case] values: [&str; 2],
    #[case] class_weight: Option<&str>,
    #[case] expected: Metric,
) {
    let learner = AnyLearner::named(name).unwrap();
    let learner =
        class_weight.into_iter().fold(learner, |it, to| it.set("class_weight", to).unwrap());
    let tuned = Workflow::new(learner).tune(Grid::new().folds(2).vary(setting, values));
    assert_eq!(tuned.fit(&read(LOANS)).unwrap().tuning.unwrap().metric, expected);
}

#[test]
fn class_weights_weigh_the_log_loss_that_tunes() {
    let frame = read(&format!("x,y\n{}{}", "1,a\n".repeat(40), "1,b\n".repeat(10)));
    let learner = AnyLearner::named("tree").unwrap().set("class_weight", "1,2").unwrap();
    let tuning = Workflow::new(learner).tune(Grid::new()).fit(&frame).unwrap().tuning.unwrap();
    // Under the weights a third is `b`, and the one leaf says so.
    let entropy = 3f64.ln() - 2.0 / 3.0 * 2f64.ln();
    assert!((tuning.losses[0].mean() - entropy).abs() < 1e-9, "{tuning:?}");
}

#[test]
fn pure_leaves_do_not_make_tuning_choose_a_stump() {
    let digits = learnable_data::bundled::digits();
    let labels = digits.sample().targets().to_vec();
    let frame = Frame::from(digits.sample().features().clone());
    let frame = frame.with_targets(Series::categories("digit", labels)).unwrap();
    let tuned = workflow("tree").tune(Grid::new().vary("max_depth", ["1", "3", "20"]));
    assert_eq!(tuned.fit(&frame).unwrap().tuning.unwrap().best, 2);
}
