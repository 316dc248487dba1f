//! Compression and margin certificates.

use learnable_bounds::{compression_stable_adaptive, preferent_upper};
use learnable_certify::{Compression, Margin};
use learnable_core::ClassWeight;
use learnable_core::prelude::*;
use learnable_data::bundled;
use learnable_kernel::{Kernel, KernelPerceptron, Multiclass, Svm};
use learnable_linear::{LinearSvm, Perceptron, PerceptronRule};

use crate::{assert_near, assert_refused};

/// The small digits below `classes`.
fn digits(classes: usize) -> Sample<usize> {
    let all = bundled::digits().sample();
    let rows: Vec<_> = (0..all.n_rows()).filter(|&row| all.targets()[row] < classes).collect();
    all.select(&rows).unwrap().with_n_classes(classes).unwrap()
}

fn svm() -> Svm {
    Svm::new().kernel(Kernel::rbf(0.0005)).c(10.0)
}

#[test]
fn an_svm_is_charged_for_every_support_vector_and_little_more() {
    for multiclass in [Multiclass::Ovo, Multiclass::Ovr] {
        let (learner, sample) = (svm().multiclass(multiclass), digits(3));
        let certified =
            Compression::new().certify_with(&learner, &sample, &Context::new()).unwrap();
        let chosen = certified.certificate().evidence().chosen_rows.unwrap();
        let support = certified.model().support().len();
        assert!((support..support + 10).contains(&chosen), "{chosen} for {support}");
        assert_eq!(
            certified.certificate().bound(),
            preferent_upper(chosen as u64, 537, 0.05).unwrap()
        );
        assert!(certified.model().machines().iter().all(|machine| machine.intercept() == 0.0));
    }
}

#[test]
fn rows_on_the_margin_count_even_without_a_multiplier() {
    let sample = Sample::new(array![[0.0], [9.0]], vec![0, 1]).unwrap().select(&[0, 1].repeat(20));
    let learner = Svm::new().kernel(Kernel::rbf(1.0)).c(100.0);
    let certified = Compression::new().certify_with(&learner, &sample.unwrap(), &Context::new());
    assert!(certified.unwrap().certificate().is_vacuous());
}

#[test]
fn a_perceptron_is_charged_for_its_updates() {
    let (sample, context) = (digits(2), Context::new());
    let linear = Compression::new().certify_with(&Perceptron::new(), &sample, &context).unwrap();
    let rows = std::collections::BTreeSet::from_iter(linear.model().updates(0).unwrap()).len();
    let expected = compression_stable_adaptive(rows as u64, 360, 0.05).unwrap();
    assert_eq!(linear.certificate().bound(), expected);
    let dual = KernelPerceptron::new().kernel(Kernel::linear());
    let dual = Compression::new().certify_with(&dual, &sample, &context).unwrap();
    assert_eq!(dual.certificate(), linear.certificate());
}

#[test]
fn settings_that_would_void_a_certificate_are_refused() {
    let (sample, context, method) = (digits(2), Context::new(), Compression::new());
    for (learner, words) in [
        (Svm::new(), "`gamma` is `scale`"),
        (svm().kernel(Kernel::linear()), "length 1"),
        (svm().class_weight(ClassWeight::Balanced), "`class_weight`"),
        (svm().probability(true), "`probability`"),
        (svm().max_iter(3), "too far from the optimum"),
    ] {
        assert_refused(method.certify_with(&learner, &sample, &context), words);
    }
    let voted = Perceptron::new().rule(PerceptronRule::Voted);
    assert_refused(Margin::new().certify_with(&voted, &sample, &context), "`rule`");
    let hasty = Perceptron::new().max_iter(1);
    assert_refused(method.certify_with(&hasty, &sample, &context), "without a mistake");
    assert_refused(Margin::new().certify_with(&svm(), &digits(3), &context), "2 classes, not 3");
    let grouped = sample.with_groups((0..360).collect()).unwrap();
    assert_refused(method.certify_with(&svm(), &grouped, &context), "grouped");
}

#[test]
fn the_margin_bound_is_twice_the_gibbs_bound_and_a_learned_prior_helps() {
    let certify =
        |method: Margin| method.certify_with(&svm(), &digits(2), &Context::new()).unwrap();
    let (learned, centred) = (certify(Margin::new()), certify(Margin::new().prior_share(0.0)));
    let certificate = learned.certificate();
    assert_eq!(certificate.bound(), 2.0 * certificate.evidence().gibbs_bound.unwrap());
    assert_eq!(certificate.evidence().scored_rows, 180);
    assert!(certificate.bound() < centred.certificate().bound());
}

#[test]
fn a_hyperplanes_intercept_counts_as_a_feature() {
    // Every margin is 1/√2, and over a fine grid of μ SciPy finds 2·PB(Φ(−μ/√2), μ²/2, 200, 0.05).
    let sample =
        Sample::new(array![[-1.0], [1.0]], vec![0, 1]).unwrap().select(&[0, 1].repeat(100));
    let method = Margin::new().prior_share(0.0);
    let certified = method.certify_with(&LinearSvm::new(), &sample.unwrap(), &Context::new());
    assert_near(certified.unwrap().certificate().bound(), 0.1582, 1e-3);
}
