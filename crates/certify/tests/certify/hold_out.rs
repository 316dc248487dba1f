//! Hold-out, the union bound, transfer, and what a certificate says.

use learnable_bounds::{binomial_upper, disagreement_transfer};
use learnable_certify::{Certificate, Certified, HoldOut, Method, Transfer, default_share};
use learnable_core::prelude::*;
use learnable_linear::{Logistic, LogisticModel};

use crate::{Rote, assert_near, assert_refused, numbered};

fn of_mistakes(mistakes: usize, rows: usize, delta: f64) -> Certificate {
    let predicted: Vec<_> = (0..rows).map(|row| usize::from(row < mistakes)).collect();
    HoldOut::new().delta(delta).certify_predictions(&vec![0; rows], &predicted, None).unwrap()
}

#[test]
fn the_bound_is_clopper_and_pearsons_and_is_shown_rounded_up() {
    // `scipy.stats.beta.ppf(0.95, 9, 621)`.
    let certificate = of_mistakes(8, 629, 0.05);
    assert_near(certificate.bound(), 0.022831, 1e-6);
    assert_eq!(certificate.to_string(), "error at most 2.29%, with 95% confidence");
    assert!(of_mistakes(0, 999, 0.001).to_string().ends_with("with 99.9% confidence"));
    assert!(of_mistakes(0, 999, 1e-20).to_string().ends_with("with confidence 1 − 1e-20"));
    let hopeless = of_mistakes(5, 5, 0.05);
    assert!(hopeless.is_vacuous() && hopeless.to_string().starts_with("vacuous"));
}

#[test]
fn the_learner_never_sees_a_scored_row() {
    let (rote, sample) = (Rote::default(), numbered(100, |_| 1));
    let certified = HoldOut::new().share(0.3).certify(&rote, &sample).unwrap();
    let evidence = certified.certificate().evidence();
    assert_eq!((evidence.training_rows, evidence.scored_rows), (Some(70), 30));
    assert_eq!((evidence.mistakes, evidence.copies), (Some(30), None));
    assert_eq!(
        rote.fits(),
        [HoldOut::new().share(0.3).split(&sample, &Context::new()).unwrap().train()]
    );
}

#[test]
fn the_split_follows_the_seed_and_not_the_labels_or_the_order() {
    let split = |label: fn(usize) -> usize, seed| {
        HoldOut::new().split(&numbered(1000, label), &Context::new().seed(seed)).unwrap()
    };
    let sorted = split(|row| row / 500, 0);
    assert_eq!(sorted, split(|row| row % 2, 0));
    assert_ne!(sorted, split(|row| row / 500, 1));
    assert_near(sorted.test().iter().filter(|&&row| row < 500).count() as f64, 250.0, 30.0);
    assert_eq!([100, 1000, 8000, 1_000_000].map(default_share), [0.5, 0.5, 0.25, 0.05]);
}

#[test]
fn groups_count_once_however_many_rows_they_have() {
    let rote = Rote::default();
    let sample = numbered(400, |_| 0).with_groups((0..400).map(|row| row % 20).collect()).unwrap();
    let certified = HoldOut::new().certify(&rote, &sample).unwrap();
    assert_eq!(certified.certificate().evidence().groups, Some(10));
    assert_near(certified.certificate().bound(), 1.0 - 0.05f64.powf(0.1), 1e-9);
    assert!(certified.certificate().to_string().contains("for a new group"));
    let seen = &rote.fits()[0];
    assert!(seen.iter().all(|row| seen.contains(&((row + 20) % 400))));
}

#[test]
fn the_best_of_several_pays_for_all() {
    let sample = numbered(200, |row| usize::from(row >= 150));
    let candidates = [1e-12, 1.0, 1.0].map(|c| Logistic::new().c(c));
    let certified = HoldOut::new().certify_best(&candidates, &sample, &Context::new()).unwrap();
    let (certificate, evidence) = (certified.certificate(), certified.certificate().evidence());
    assert_eq!((certificate.method(), evidence.best_index), (Method::GridUnion, Some(1)));
    let expected = binomial_upper(evidence.mistakes.unwrap() as u64, 100, 0.05 / 3.0).unwrap();
    assert_near(certificate.bound(), expected, 1e-12);
}

#[test]
fn transfer_returns_the_model_of_all_rows_and_pays_for_its_changes() {
    let (rote, sample) = (Rote::default(), numbered(100, |row| usize::from(row < 10)));
    let fresh = numbered(1000, |_| 0);
    let certified = Transfer::new().certify_with(&rote, &sample, fresh.features(), &Context::new());
    let (model, certificate) = certified.unwrap().into_parts();
    assert_eq!(model.0.len(), 10);
    let unseen = (0..10).filter(|row| !rote.fits()[0].contains(row)).count() as u64;
    assert_eq!(certificate.bound(), disagreement_transfer(unseen, 50, unseen, 1000, 0.05).unwrap());
}

#[test]
fn a_model_and_its_certificate_are_stored_together() {
    let sample = numbered(50, |row| row / 25);
    let certified = HoldOut::new().certify(&Logistic::new(), &sample).unwrap();
    let mut stored = ciborium::Value::serialized(&certified).unwrap();
    let loaded: Certified<LogisticModel> = stored.deserialized().unwrap();
    assert_eq!(loaded.certificate(), certified.certificate());
    assert_eq!(
        loaded.predict(sample.features()).unwrap(),
        certified.predict(sample.features()).unwrap()
    );

    stored.as_map_mut().unwrap()[1].1.as_map_mut().unwrap()[1].1 = (-0.5).into();
    assert!(stored.deserialized::<Certified<LogisticModel>>().is_err());
}

#[test]
fn refusals_come_before_any_fit() {
    let (rote, sample) = (Rote::default(), numbered(10, |_| 0));
    let grouped = sample.clone().with_groups(vec![0; 10]).unwrap();
    assert_refused(HoldOut::new().delta(1.0).certify(&rote, &sample), "`delta` is 1");
    assert_refused(HoldOut::new().share(0.0).certify(&rote, &sample), "`share` is 0");
    assert_refused(HoldOut::new().certify(&rote, &grouped), "two groups");
    let transfer =
        Transfer::new().certify_with(&rote, &grouped, sample.features(), &Context::new());
    assert_refused(transfer, "these are grouped");
    assert_refused(HoldOut::new().certify_predictions(&[0], &[], None), "one prediction for each");
    assert!(rote.fits().is_empty());
}
