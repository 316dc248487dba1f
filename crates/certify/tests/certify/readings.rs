//! Groups, weights, copies and time.

use learnable_bounds::binomial_upper;
use learnable_certify::{
    Certificate, Conformal, Design, Grouping, HoldOut, Outputs, PickToLearn, Population, Questions,
};
use learnable_core::prelude::*;
use learnable_linear::{Lda, Ridge};

use crate::{Rote, assert_near, assert_refused, numbered, uniform};

/// Of predictions for `rows` that are wrong where `is_wrong`.
fn certify(
    rows: usize,
    is_wrong: impl Fn(usize) -> bool,
    design: Design<'_>,
) -> Result<Certificate> {
    let (truth, predicted) =
        (vec![0; rows], Vec::from_iter((0..rows).map(|row| usize::from(is_wrong(row)))));
    let outputs = Outputs { truth: &truth, predicted: &predicted, strengths: None };
    HoldOut::new().certify_outputs(outputs, design, &Questions::new(), &Context::new())
}

fn reading(certificate: &Certificate, of: Population) -> f64 {
    certificate.readings().iter().find(|it| it.of == of).unwrap().bound
}

#[test]
fn heavy_rows_that_are_wrong_raise_the_bound() {
    // A tenth of the rows has half of the weight.
    let weights = Vec::from_iter((0..4000).map(|row| if row % 10 == 0 { 9.0 } else { 1.0 }));
    let design = Design { weights: Some(&weights), ..Design::default() };
    let certificate = certify(4000, |row| row % 10 == 0, design).unwrap();
    assert_eq!((certificate.of(), certificate.evidence().cap), (Population::Weight, Some(9.0)));
    assert_eq!(reading(&certificate, Population::Rows), binomial_upper(400, 4000, 0.05).unwrap());
    assert!((0.5..0.56).contains(&certificate.bound()), "{certificate}");

    let light = certify(4000, |row| row % 10 == 1, design).unwrap();
    assert_eq!(light.bound(), reading(&light, Population::Rows));
}

#[test]
fn large_groups_that_are_wrong_raise_the_bound_for_each_row() {
    // Of each 19 rows, ten are one group, and nine are alone.
    let groups =
        Vec::from_iter((0..5700).map(|row| if row % 19 < 10 { row / 19 * 19 } else { row }));
    let certificate =
        certify(5700, |row| row % 19 < 10, Design { groups: Some(&groups), ..Design::default() })
            .unwrap();
    assert_eq!((certificate.of(), certificate.evidence().groups), (Population::Groups, Some(3000)));
    assert!((0.1..0.12).contains(&reading(&certificate, Population::Groups)));
    assert!((10.0 / 19.0..0.6).contains(&certificate.bound()), "{certificate}");
}

#[test]
fn weights_do_not_hide_the_plain_error_of_large_groups() {
    let is_large = |row: usize| row % 19 < 10;
    let groups =
        Vec::from_iter((0..5700).map(|row| if is_large(row) { row / 19 * 19 } else { row }));
    let weights = Vec::from_iter((0..5700).map(|row| if is_large(row) { 0.01 } else { 1.0 }));
    let design = Design { groups: Some(&groups), weights: Some(&weights), times: None };
    let certificate = certify(5700, is_large, design).unwrap();
    assert!(reading(&certificate, Population::Weight) < 0.02 && certificate.bound() > 10.0 / 19.0);
}

#[test]
fn one_huge_group_leaves_intervals_finite_and_their_bound_for_each_row_loose() {
    let groups = Vec::from_iter((0..1000).map(|row: usize| row.saturating_sub(600)));
    let (truth, design) = (
        Vec::from_iter((0..1000).map(f64::from)),
        Design { groups: Some(&groups), ..Design::default() },
    );
    let found = Conformal::new()
        .calibrate_intervals(
            &truth,
            &[(0.0, 0.0); 1000],
            design,
            &Questions::new(),
            &Context::new(),
        )
        .unwrap();
    assert!(found.reach < 1000.0 && reading(&found.certificate, Population::Groups) < 0.13);
    assert!(found.certificate.bound() > 0.6);
}

#[test]
fn a_design_must_suit_its_rows() {
    let refused = |weights: &[f64], words| {
        assert_refused(
            certify(2, |_| false, Design { weights: Some(weights), ..Design::default() }),
            words,
        );
    };
    refused(&[1.0], "1 weights for 2 rows");
    refused(&[1.0, -1.0], "a weight is -1");
    refused(&[0.0, 0.0], "no row to score");
}

#[test]
fn a_model_that_knows_rows_by_heart_gets_no_credit_for_their_copies() {
    let mut cells = uniform(1000, 6, 1);
    cells.column_mut(0).assign(&Array1::range(0.0, 1000.0, 1.0));
    let twice = Sample::new(cells, vec![1; 1000])
        .unwrap()
        .select(&Vec::from_iter((0..2000).map(|row| row % 1000)))
        .unwrap();
    let certificate = HoldOut::new().certify(&Rote::default(), &twice).unwrap().into_parts().1;
    assert_eq!((certificate.of(), certificate.bound()), (Population::NewRows, 1.0));
    assert_eq!(certificate.evidence().copies, Some(500));

    let mut questions = Questions::new();
    questions.grouping = Some(Grouping::Nothing);
    let noisy = twice.with_targets((0..2000).map(|row| row % 2).collect()).unwrap();
    let certified = HoldOut::new().certify_asking(&Lda::new(), &noisy, &questions, &Context::new());
    assert_eq!(certified.unwrap().certificate().evidence().copies, None);
}

#[test]
fn a_class_that_was_copied_to_balance_the_file_is_still_scored() {
    let mut cells = uniform(2000, 6, 7);
    cells.column_mut(0).assign(&Array1::range(0.0, 2000.0, 1.0));
    let rows = Vec::from_iter((0..2000).chain((0..560).map(|copy| copy % 140)));
    let sample = Sample::new(cells, (0..2000).map(|row| usize::from(row < 140)).collect()).unwrap();
    let certified =
        HoldOut::new().certify(&Rote::default(), &sample.select(&rows).unwrap()).unwrap();
    assert!(reading(certified.certificate(), Population::NewRows) > 0.07);
}

#[test]
fn one_heavy_row_counts_on_either_side_of_the_split() {
    let weights = (0..400).map(|row| if row == 0 { 200.0 } else { 1.0 }).collect();
    let sample = numbered(400, |row| usize::from(row == 0)).with_weights(weights).unwrap();
    for seed in 0..8 {
        let certified =
            HoldOut::new().certify_with(&Rote::default(), &sample, &Context::new().seed(seed));
        assert!(certified.unwrap().certificate().bound() > 1.0 / 3.0);
    }
}

/// Rows in time, whose class follows the first feature until `change`, and then the second.
fn dated(change: usize) -> Sample<usize> {
    let cells = uniform(1200, 2, 2);
    let labels =
        (0..1200).map(|row| usize::from(cells[(row, usize::from(row >= change))] > 0.5)).collect();
    Sample::new(cells, labels).unwrap().with_times((0..1200).map(f64::from).collect()).unwrap()
}

#[test]
fn a_bound_is_for_its_period_and_is_withheld_if_later_rows_contradict_it() {
    let steady = HoldOut::new().certify(&Lda::new(), &dated(1200)).unwrap().into_parts().1;
    assert_eq!((steady.of(), steady.withheld()), (Population::Period, None));
    assert!(
        steady.to_string().contains("in the period from 0 to 1199") && steady.backtest().is_some()
    );

    let changed = HoldOut::new().certify(&Lda::new(), &dated(900)).unwrap().into_parts().1;
    assert_eq!((changed.withheld(), changed.bound()), (Some("the rows change over time"), 1.0));
    assert_near(changed.backtest().unwrap().later, 0.5, 0.1);
    assert!(changed.tables().is_empty() && changed.assumptions().is_empty());
}

#[test]
fn a_change_in_the_last_rows_alone_is_seen() {
    let times = Vec::from_iter((0..1200).map(f64::from));
    let design = Design { times: Some(&times), ..Design::default() };
    let is_withheld =
        |is_wrong: fn(usize) -> bool| certify(1200, is_wrong, design).unwrap().withheld().is_some();
    assert!(is_withheld(|row| row % 5 == 0 || row >= 1170));
    assert!(!is_withheld(|row| row % 5 == 0) && !is_withheld(|row| row < 300));
}

#[test]
fn intervals_and_other_methods_are_tested_forward_too() {
    let (rows, context) = (dated(900), Context::new());
    let picked = PickToLearn::new().max_iter(1).certify(&Lda::new(), &rows).unwrap();
    let picked = picked.tested_forward(&Lda::new(), &rows, &Questions::new(), &context).unwrap();
    assert!(picked.certificate().withheld().is_some());

    let rising = rows.with_targets((0..1200).map(f64::from).collect()).unwrap();
    let intervals = Conformal::new().intervals(&Ridge::new(), &rising, &context).unwrap();
    assert_eq!(
        intervals.certificate().backtest().map(|it| (&*it.rate, it.contradicts)),
        Some(("miss rate", true))
    );

    let few = numbered(20, |row| row % 2).with_times((0..20).map(f64::from).collect()).unwrap();
    let untested = HoldOut::new().certify(&Rote::default(), &few).unwrap().into_parts().1;
    assert!(untested.backtest().is_none() && untested.assumptions()[0].contains("too few to test"));
}
