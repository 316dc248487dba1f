//! Classes, segments and required rates.

use learnable_bounds::{auc_lower, binomial_upper};
use learnable_certify::{
    Certificate, Design, HoldOut, Outputs, Questions, Rate, Requirement, Rule, Segments,
};
use learnable_core::best_classes;
use learnable_core::prelude::*;

use crate::{assert_near, assert_refused, uniform};

/// Of rows whose probabilities of class 1 are `chances`.
fn certify(truth: &[usize], chances: &[f64], questions: Questions) -> Result<Certificate> {
    let both = Array2::from_shape_fn((truth.len(), 2), |(row, class)| {
        [1.0 - chances[row], chances[row]][class]
    });
    let outputs =
        Outputs { truth, predicted: &best_classes(both.view()), strengths: Some(both.view()) };
    HoldOut::new().certify_outputs(
        outputs,
        Design::default(),
        &questions.positive(1),
        &Context::new(),
    )
}

fn requiring(requirement: &str) -> Questions {
    Questions::new().require(requirement.parse().unwrap())
}

/// Uniform chances, and labels that have them.
fn calibrated(rows: usize) -> (Vec<usize>, Vec<f64>) {
    uniform(rows, 2, 3).outer_iter().map(|row| (usize::from(row[1] < row[0]), row[0])).unzip()
}

#[test]
fn the_table_has_the_reference_values_and_the_headline_its_whole_delta() {
    // Of 50 positives, 45 are among the 60 rows that are flagged.
    let truth = Vec::from_iter((0..500).map(|row| usize::from(row < 50)));
    let chances = Vec::from_iter((0..500).map(|row| f64::from((5..65).contains(&row))));
    let certificate = certify(&truth, &chances, Questions::new()).unwrap();
    assert_eq!(certificate.bound(), binomial_upper(20, 500, 0.05).unwrap());
    let table = certificate.table();
    assert_near(table.per_class[1].recall, 0.76397, 1e-5);
    assert_near(table.per_class[1].precision.unwrap(), 0.60329, 1e-5);
    let area = (0.9 + 435.0 / 450.0) / 2.0;
    assert_near(table.auc.unwrap(), auc_lower(area, 50, 450, 0.05).unwrap(), 1e-12);
    assert_eq!(table.beats_constant, Some(true));

    let idle = certify(&truth, &[0.0; 500], Questions::new()).unwrap();
    let (table, rare) = (idle.table(), &idle.table().per_class[1]);
    assert_eq!((table.beats_constant, rare.recall, rare.precision), (Some(false), 0.0, None));
}

#[test]
fn segments_share_a_delta() {
    let names = Vec::from_iter((0..5).map(|at| Some(at.to_string())));
    let segments = Segments {
        column: "site".into(),
        names,
        of_row: (0..160).map(|row| Some(row / 40)).collect(),
    };
    let chances = Vec::from_iter((0..160).map(|row| f64::from(row < 3)));
    let certificate = certify(&[0; 160], &chances, Questions::new().by(segments.clone())).unwrap();
    let bounds = &certificate.table().segments;
    assert_near(bounds[0].bound, 0.22991, 1e-5);
    assert_eq!((bounds[0].rows, bounds[4].rows, bounds[4].bound), (40, 0, 1.0));
    assert_refused(certify(&[0], &[0.0], Questions::new().by(segments)), "segments of `site`");
}

#[test]
fn recall_and_false_alarms_take_the_rank_that_the_rows_allow() {
    let (truth, chances): (Vec<_>, Vec<_>) =
        (0..400).map(|row| (row % 2, row as f64 / 400.0)).unzip();
    let threshold =
        |asked| certify(&truth, &chances, requiring(asked)).unwrap().required().unwrap().threshold;
    // Of 200 rows, four may be lost at 5%.
    assert_eq!(threshold("recall=0.95"), chances[9]);
    assert_eq!(threshold("false-alarms=5%"), chances[390].next_up());
    let applied =
        |asked| certify(&truth, &chances, requiring(asked)).unwrap().required().unwrap().applied();
    assert!((1e-13..1e-9).contains(&(chances[9] - applied("recall=0.95"))));
    assert!((1e-13..1e-9).contains(&(applied("false-alarms=5%") - chances[390])));
    assert_refused(
        certify(&truth[..100], &chances[..100], requiring("recall=0.95")),
        "takes 59 independent",
    );

    let tied = certify(&truth, &[0.5; 400], requiring("false_alarms=0.05")).unwrap();
    assert!(tied.required().unwrap().to_string().ends_with("above 0.5"));
    assert_refused(certify(&truth, &chances, requiring("false-alarms=1e-18")), "would do");
    assert_eq!(tied.table().per_class[1].precision, None);
}

#[test]
fn precision_and_abstention_stop_just_short_of_the_true_limit() {
    let (truth, chances) = calibrated(20_000);
    // From t on, precision is (1 + t)/2. From a confidence of t on, the error is (1 − t)/2.
    for asked in ["precision=0.9", "error=0.1"] {
        let certificate = certify(&truth, &chances, requiring(asked)).unwrap();
        assert!((0.79..0.84).contains(&certificate.required().unwrap().threshold), "{certificate}");
    }
    let abstaining = certify(&truth, &chances, requiring("error=0.1")).unwrap();
    assert_eq!(abstaining.to_string(), "error among the answers at most 10%, with 95% confidence");
    assert!((0.3..0.4).contains(&abstaining.required().unwrap().answered.unwrap()));
    assert_refused(
        certify(&truth[..300], &chances[..300], requiring("precision=0.99")),
        "no threshold",
    );
}

#[test]
fn the_error_at_a_chosen_threshold_pays_for_the_choice() {
    let (truth, chances) = calibrated(1000);
    let certificate = certify(&truth, &chances, requiring("recall=0.9")).unwrap();
    let threshold = certificate.required().unwrap().threshold;
    let wrong =
        truth.iter().zip(&chances).filter(|&(&own, &it)| own != usize::from(it >= threshold));
    assert_eq!(
        certificate.bound(),
        binomial_upper(wrong.count() as u64, 999, 0.05 / 1000.0).unwrap()
    );
}

#[test]
fn a_rule_flags_or_abstains() {
    let strengths = array![[0.5, 0.3, 0.2], [0.1, 0.2, 0.7], [0.4, 0.1, 0.5]];
    let decide = |class, threshold| Rule { class, threshold }.decide(strengths.view());
    assert_eq!(decide(Some(1), 0.2), [Some(1), Some(1), Some(2)]);
    assert_eq!(decide(Some(2), 0.6), [Some(0), Some(2), Some(0)]);
    assert_eq!(decide(None, 0.6), [None, Some(2), None]);
}

#[test]
fn a_requirement_is_read_as_people_write_it() {
    let read = |text: &str| text.parse::<Requirement>();
    assert_eq!(read(" Recall = 90 %").unwrap(), Requirement { rate: Rate::Recall, level: 0.9 });
    assert_refused(read("recall=90"), "`recall` is 90");
    assert_refused(read("f1=0.9"), "the rates are recall, precision, false-alarms, error");
}
