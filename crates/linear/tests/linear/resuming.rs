//! Going on from a fitted model, and the loss that a fit reports on its way.

use std::sync::mpsc;

use learnable_core::prelude::*;
use learnable_core::{Column, Schema};
use learnable_linear::*;
use ndarray::Axis;
use rstest::rstest;

use crate::{assert_close, assert_refused, sparse, uniform};

/// Classes that overlap, in columns that are correlated, so that a descent takes many steps.
fn overlapping(n_rows: usize, n_classes: usize) -> Sample<usize> {
    let mut x = uniform((n_rows, 12), 1);
    x.accumulate_axis_inplace(Axis(1), |before, cell| *cell += before);
    let scores = x.dot(&uniform((12, n_classes), 2)) + uniform((n_rows, n_classes), 3) * 4.0;
    Sample::new(x, learnable_core::best_classes(scores.view())).unwrap()
}

fn first<T: learnable_core::Target>(sample: &Sample<T>, count: usize) -> Sample<T> {
    sample.select(&Vec::from_iter(0..count)).unwrap()
}

#[rstest]
fn logistic_regression_reaches_the_same_optimum_sooner(#[values(2, 4)] n_classes: usize) {
    let (sample, learner) = (overlapping(600, n_classes), Logistic::new().tol(1e-7));
    let earlier = learner.clone().c(0.9).fit(&first(&sample, 590)).unwrap();
    let (fresh, resumed) =
        (learner.fit(&sample).unwrap(), learner.resume(&earlier, &sample).unwrap());
    assert_close(resumed.weights(), fresh.weights(), 1e-4);
    assert!(resumed.converged() && resumed.iterations() < fresh.iterations());
    assert_eq!(learner.resume(&fresh, &sample).unwrap().iterations(), 0);
}

#[rstest]
fn a_linear_svm_reaches_the_same_optimum_sooner(#[values(2, 4)] n_classes: usize) {
    let (sample, learner) = (overlapping(600, n_classes), LinearSvm::new().tol(1e-7));
    let earlier = learner.fit(&first(&sample, 590)).unwrap();
    let (fresh, resumed) =
        (learner.fit(&sample).unwrap(), learner.resume(&earlier, &sample).unwrap());
    assert_close(resumed.weights(), fresh.weights(), 1e-4);
    assert!(resumed.converged() && resumed.iterations() < fresh.iterations());
}

#[test]
fn ridge_on_wide_rows_reaches_the_same_optimum_sooner() {
    let x = uniform((400, 300), 1);
    let targets = x.sum_axis(Axis(1)) + uniform((400, 1), 2).column(0) + 50.0;
    let (sample, learner) = (sparse(&Sample::new(x, targets.to_vec()).unwrap()), Ridge::new());
    let earlier = learner.clone().alpha(1.1).fit(&sample).unwrap();
    let (fresh, resumed) =
        (learner.fit(&sample).unwrap(), learner.resume(&earlier, &sample).unwrap());
    assert_close(resumed.weights(), fresh.weights(), 1e-5);
    assert_close(&[resumed.intercept()], &[fresh.intercept()], 1e-6);
    assert!(resumed.converged() && resumed.iterations() < fresh.iterations());
    assert_eq!(learner.resume(&fresh, &sample).unwrap().iterations(), 0);
}

#[rstest]
fn a_perceptron_takes_up_its_epochs_where_it_left_off(#[values(2, 4)] n_classes: usize) {
    let (sample, epochs) =
        (overlapping(100, n_classes), |n| Perceptron::new().shuffle(false).max_iter(n));
    let (earlier, whole) = (epochs(3).fit(&sample).unwrap(), epochs(5).fit(&sample).unwrap());
    let resumed = epochs(2).resume(&earlier, &sample).unwrap();
    assert_eq!((resumed.weights(), resumed.intercepts()), (whole.weights(), whole.intercepts()));
    assert_eq!(earlier.mistakes() + resumed.mistakes(), whole.mistakes());
}

#[test]
fn the_new_fit_may_lack_a_class_or_the_intercept() {
    let sample = overlapping(600, 4);
    let earlier = Logistic::new().fit(&sample).unwrap();
    let rows = Vec::from_iter((0..600).filter(|&row| sample.targets()[row] != 1));
    let fewer = sample.select(&rows).unwrap();
    for learner in [true, false].map(|it| Logistic::new().tol(1e-9).fit_intercept(it)) {
        let (fresh, resumed) =
            (learner.fit(&fewer).unwrap(), learner.resume(&earlier, &fewer).unwrap());
        assert_close(resumed.weights(), fresh.weights(), 1e-5);
        assert_close(resumed.intercepts(), fresh.intercepts(), 1e-5);
    }
}

#[test]
fn columns_are_found_by_name() {
    let sample = overlapping(200, 3);
    let schema = Schema::new((0..12).map(|at| Column::numeric(format!("x{at}"))).collect());
    let table = Features::table(sample.features().to_dense().unwrap(), schema.unwrap()).unwrap();
    let with =
        |columns: &[usize]| sample.with_features(table.select_columns(columns).unwrap()).unwrap();
    let earlier = Logistic::new().fit(&with(&[0, 1, 2])).unwrap();
    let resume = |columns: &[usize]| Logistic::new().resume(&earlier, &with(columns));
    assert_eq!(resume(&[2, 0, 1]).unwrap().iterations(), 0);
    assert_refused(resume(&[0, 1, 3]), "`x2`");
    assert_refused(resume(&[0, 1, 2, 3]), "fitted on 3 features");
}

#[test]
fn what_cannot_go_on_is_refused() {
    let sample = overlapping(100, 2);
    let logistic = Logistic::new().fit(&sample).unwrap();
    assert_refused(Logistic::new().resume(&logistic, &overlapping(100, 4)), "2 classes");
    let hinge = LinearSvm::new().loss(Loss::Hinge);
    assert_refused(hinge.resume(&hinge.fit(&sample).unwrap(), &sample), "`squared-hinge`");
    let voted = Perceptron::new().rule(PerceptronRule::Voted);
    assert_refused(voted.resume(&voted.fit(&sample).unwrap(), &sample), "`last`");
}

fn reported<L: Learner<usize>>(learner: L, sample: &Sample<usize>) -> (L::Model, Vec<f64>) {
    let (sender, losses) = mpsc::channel();
    let context = Context::new().observer(move |progress| sender.send(progress.loss).unwrap());
    let model = learner.fit_with(sample, &context).unwrap();
    (model, losses.try_iter().map(Option::unwrap).collect())
}

#[test]
fn the_reported_loss_falls_to_the_objective_over_c_and_the_rows() {
    let sample = overlapping(200, 3);
    let (model, losses) = reported(Logistic::new().c(2.0), &sample);
    let chances = model.probabilities(sample.features()).unwrap();
    let surprise: f64 = (0..200).map(|row| -chances[(row, sample.targets()[row])].ln()).sum();
    let objective = (model.weights().pow2().sum() / 2.0 + 2.0 * surprise) / (2.0 * 200.0);
    assert_close(&[losses[0], losses[model.iterations()]], &[3f64.ln(), objective], 1e-12);
    assert!(losses.is_sorted_by(|before, after| *after <= before + 1e-12));
}

#[test]
fn the_hinge_and_the_perceptron_report_their_losses() {
    let sample = overlapping(200, 2);
    let hinge = LinearSvm::new().loss(Loss::Hinge).c(0.1).fit_intercept(false).max_iter(100_000);
    let (model, losses) = reported(hinge, &sample);
    let scores = model.decision_values(sample.features()).unwrap().remove_axis(Axis(1));
    let slack = (1.0 - scores * crate::signs(sample.targets(), 1)).mapv(|it| it.max(0.0)).sum();
    let objective = (model.weights().pow2().sum() / 2.0 + 0.1 * slack) / (0.1 * 200.0);
    assert_close(&[losses[0], losses[losses.len() - 1]], &[1.0, objective], 1e-2);

    let (model, losses) = reported(Perceptron::new().max_iter(4), &sample);
    assert_close(&[losses.iter().sum::<f64>() * 200.0], &[model.mistakes() as f64], 1e-12);
}
