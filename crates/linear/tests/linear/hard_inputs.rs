//! Inputs that trip libraries up. The battery covers layouts, seeds and rows of weight 0.

use std::ops::ControlFlow;

use learnable_core::prelude::*;
use learnable_core::sprs::CsMat;
use learnable_core::{ClassWeight, Progress};
use learnable_data::bundled;
use learnable_linear::*;
use rstest::rstest;

use crate::{assert_close, assert_refused, coin_flips, uniform};

type Fit = fn(&Sample<usize>, &Context) -> Result<Box<dyn Scores>>;

fn boxed(model: Result<impl Scores + 'static>) -> Result<Box<dyn Scores>> {
    Ok(Box::new(model?))
}

const CLASSIFIERS: [Fit; 8] = [
    |sample, context| boxed(Logistic::new().fit_with(sample, context)),
    |sample, context| boxed(LinearSvm::new().fit_with(sample, context)),
    |sample, context| boxed(LinearSvm::new().loss(Loss::Hinge).fit_with(sample, context)),
    |sample, context| boxed(Rlm::new().fit_with(sample, context)),
    |sample, context| boxed(Perceptron::new().fit_with(sample, context)),
    |sample, context| {
        boxed(Perceptron::new().rule(PerceptronRule::Voted).fit_with(sample, context))
    },
    |sample, context| boxed(Halfspace::new().fit_with(sample, context)),
    |sample, context| boxed(Lda::new().fit_with(sample, context)),
];

fn line() -> Sample<usize> {
    Sample::new(array![[-3.0], [-2.0], [2.0], [3.0]], vec![0, 0, 1, 1]).unwrap()
}

#[rstest]
#[case(["-1", "1", "1"], array![[-2.0], [2.0], [3.0]])]
#[case(["1", "-1", "-1"], array![[2.0], [-2.0], [-3.0]])]
fn class_1_is_the_positive_side(#[case] names: [&str; 3], #[case] x: Array2<f64>) {
    let sample = Sample::new(x, Classes::encode(&names).1).unwrap();
    for fit in CLASSIFIERS {
        let model = fit(&sample, &Context::new()).unwrap();
        let scores = model.scores(&Features::new(array![[5.0], [-5.0]]).unwrap()).unwrap();
        assert!(scores[(0, 1)] > 0.0 && scores[(1, 1)] < 0.0, "{scores}");
    }
}

#[test]
fn a_row_on_the_boundary_goes_to_the_lowest_class() {
    let origin = Features::new(array![[0.0]]).unwrap();
    let model = Logistic::new().fit_intercept(false).fit(&line()).unwrap();
    assert_eq!(model.predict(&origin).unwrap(), [0]);
    assert_eq!(model.probabilities(&origin).unwrap(), array![[0.5, 0.5]]);
}

#[test]
fn probabilities_name_the_prediction_however_near_or_far_the_row() {
    let model = Logistic::new().fit_intercept(false).fit(&line()).unwrap();
    let rows = Features::new(array![[1e-300], [1e300], [-1e300]]).unwrap();
    let probabilities = model.probabilities(&rows).unwrap();
    assert_eq!(learnable_core::best_classes(probabilities.view()), [1, 1, 0]);
    assert_close(&probabilities, &[0.5, 0.5, 0.0, 1.0, 1.0, 0.0], 1e-15);
}

#[rstest]
fn an_offset_changes_only_the_intercept(#[values(1e4, 1e5, 7e5, 1e6, -1e6)] offset: f64) {
    let sample = bundled::iris().sample();
    let moved = sample.with_features(sample.features().to_dense().unwrap() + offset).unwrap();
    let [near, far] =
        [&sample, &moved].map(|sample| Logistic::new().tol(1e-8).fit(sample).unwrap());
    assert_close(far.weights(), near.weights(), 1e-5);
    assert!(far.converged());
    let [near, far] = [&sample, &moved].map(|sample| Lda::new().fit(sample).unwrap());
    assert_close(far.weights(), near.weights(), 1e-8);

    let sample = bundled::diabetes().sample();
    let moved = sample.with_features(sample.features().to_dense().unwrap() + 1e9).unwrap();
    let [near, far] = [&sample, &moved].map(|sample| Ridge::new().fit(sample).unwrap());
    assert_close(far.weights(), near.weights(), 1e-6);
}

#[rstest]
fn extreme_features_give_the_right_answer_or_an_error(#[values(1e100, 1e200, 5e307)] size: f64) {
    let sample = line().with_features(line().features().to_dense().unwrap() * size).unwrap();
    for (number, fit) in CLASSIFIERS.iter().enumerate() {
        match fit(&sample, &Context::new()).and_then(|model| model.predict(sample.features())) {
            Ok(labels) => assert_eq!(labels, sample.targets(), "classifier {number}"),
            refusal => assert_refused(refusal, "scale"),
        }
    }
}

#[rstest]
fn a_bad_setting_is_named(#[values(0.0, -1.0, f64::NAN, f64::INFINITY)] bad: f64) {
    let numbers = line().with_targets(vec![0.0, 1.0, 2.0, 3.0]).unwrap();
    assert_refused(Logistic::new().c(bad).fit(&line()), "`c`");
    assert_refused(LinearSvm::new().c(bad).fit(&line()), "`c`");
    assert_refused(Rlm::new().lambda(bad).fit(&line()), "`lambda`");
    assert_refused(Rlm::new().norm(bad).fit(&line()), "`norm`");
    assert_refused(Ridge::new().alpha(bad).fit(&numbers), "`alpha`");
    assert_refused(Lda::new().shrinkage(bad - 0.5).fit(&line()), "`shrinkage`");
}

#[rstest]
fn a_setting_that_overflows_the_penalty_is_named(
    #[values(Loss::Hinge, Loss::SquaredHinge)] loss: Loss,
) {
    for c in [1e-320, f64::MAX] {
        assert_refused(LinearSvm::new().loss(loss).c(c).fit(&line()), "`c`");
        assert_refused(Logistic::new().c(c).fit(&line()), "`c`");
    }
    assert_refused(Rlm::new().loss(loss).lambda(f64::MAX).fit(&line()), "`lambda`");
    assert_refused(Rlm::new().loss(loss).norm(1e-320).fit(&line()), "`norm`");
    let huge = ClassWeight::PerClass(vec![1e308; 2]);
    assert_refused(LinearSvm::new().loss(loss).class_weight(huge).fit(&line()), "`class_weight`");
}

#[test]
fn rows_too_wide_for_memory_are_refused() {
    let rows = CsMat::new((2, 1 << 40), vec![0, 1, 2], vec![0, 7], vec![1.0, 1.0]);
    let labelled = Sample::new(rows, vec![0, 1]).unwrap();
    for fit in CLASSIFIERS {
        assert_refused(fit(&labelled, &Context::new()), "memory budget");
    }
    assert_refused(Rectangle::new().fit(&labelled), "memory budget");
    let measured = labelled.with_targets(vec![0.0, 1.0]).unwrap();
    assert_refused(Ridge::new().fit(&measured), "memory budget");
    assert_refused(LeastSquares::new().fit(&measured), "memory budget");
}

#[test]
fn the_solvers_history_counts_against_the_budget() {
    let sample = Sample::new(uniform((30, 999), 1), coin_flips(30, 2)).unwrap();
    let within = |vectors: usize| {
        Logistic::new().tol(1e-10).fit_with(&sample, &Context::new().memory_budget(vectors * 8000))
    };
    assert_refused(within(5), "memory budget");
    assert_close(within(20).unwrap().weights(), within(100).unwrap().weights(), 1e-6);
}

#[test]
fn an_observer_stops_every_iterative_fit() {
    let context = Context::new().observer(|_: Progress<'_>| ControlFlow::Break(()));
    for fit in &CLASSIFIERS[..7] {
        assert!(matches!(fit(&line(), &context), Err(Error::Stopped)));
    }
}
