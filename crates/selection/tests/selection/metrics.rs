//! Metrics and losses, against figures from scikit-learn and by hand.

use learnable_core::prelude::*;
use learnable_selection::loss;
use learnable_selection::metrics::{Confusion, Roc};

#[track_caller]
fn assert_near(found: f64, expected: f64) {
    assert!((found - expected).abs() < 1e-6, "{found} is not {expected}");
}

#[test]
fn rates_of_a_confusion_matrix() {
    let confusion = Confusion::new(&[2, 0, 2, 2, 0, 1], &[0, 0, 2, 2, 0, 2]).unwrap();
    assert_eq!(Vec::from_iter(confusion.cells()), [(0, 0, 2), (1, 2, 1), (2, 0, 1), (2, 2, 2)]);
    assert_eq!([0, 1].map(|class| confusion.precision(class)), [Some(2.0 / 3.0), None]);
    assert_near(confusion.balanced_accuracy(), 5.0 / 9.0);
    assert_near(confusion.macro_f1(), (0.8 + 2.0 / 3.0) / 3.0);
    assert_near(confusion.matthews_correlation().unwrap(), 9.0 / 396f64.sqrt());
    assert!(Confusion::new(&[0], &[]).is_err());
}

#[test]
fn the_area_counts_pairs_with_ties_as_half() {
    let is_positive = [true, false, true, false, true, false];
    let roc = Roc::new(&is_positive, &[3.0, 3.0, 2.0, 1.0, 1.0, 0.0]).unwrap();
    assert_near(roc.area(), (2.5 + 2.0 + 1.5) / 9.0);
    assert_near(roc.average_precision(), (0.5 + 2.0 / 3.0 + 0.6) / 3.0);
    assert_eq!(roc.points().len(), 5);
    assert!(Roc::new(&[true, true], &[0.0, 1.0]).is_err());
    assert!(Roc::new(&[true, false], &[0.0, f64::NAN]).is_err());
}

/// Takes its one feature for the probability of class 1.
struct Told;

impl Classifier for Told {
    fn n_classes(&self) -> usize {
        2
    }

    fn predict(&self, features: &Features) -> Result<Vec<usize>> {
        Ok(learnable_core::best_classes(self.scores(features)?.view()))
    }
}

impl Scores for Told {
    fn scores(&self, features: &Features) -> Result<Array2<f64>> {
        Ok(features.to_dense()?.dot(&array![[-1.0, 1.0]]) + array![1.0, 0.0])
    }
}

impl Probabilities for Told {
    fn probabilities(&self, features: &Features) -> Result<Array2<f64>> {
        self.scores(features)
    }
}

#[test]
fn losses_follow_the_weights() {
    let sample = Sample::new(array![[0.1], [0.2], [0.8], [0.75]], vec![0, 0, 0, 1]).unwrap();
    assert_near(loss::error_rate(&Told, &sample).unwrap(), 0.25);
    assert_near(loss::balanced_error(&Told, &sample).unwrap(), 1.0 / 6.0);
    assert_near(loss::ranking_error(&Told, &sample).unwrap(), 1.0 / 3.0);
    let weighted = sample.with_weights(vec![0.0, 1.0, 2.0, 1.0]).unwrap();
    assert_near(loss::error_rate(&Told, &weighted).unwrap(), 0.5);
    let likelihood: f64 = 0.8 * 0.2 * 0.2 * 0.75;
    assert_near(loss::log_loss(&Told, &weighted).unwrap(), -likelihood.ln() / 4.0);
}

#[test]
fn a_blend_changes_only_the_loss_of_a_model_that_rules_out_a_true_class() {
    let told = |shares: Array2<f64>| Sample::new(shares, vec![0, 0, 0, 1]).unwrap();
    let doubting = told(array![[0.1], [0.0], [0.999], [0.75]]);
    let plain = loss::log_loss(&Told, &doubting).unwrap();
    assert_eq!(loss::blended_log_loss(&Told, &doubting).unwrap(), plain);

    // Certain, and wrong once in four: the entropy of that chance.
    let certain = told(array![[0.0], [0.0], [1.0], [1.0]]);
    let entropy = -(0.25 * 0.25f64.ln() + 0.75 * 0.75f64.ln());
    assert_near(loss::blended_log_loss(&Told, &certain).unwrap(), entropy);
    let without_mistake = certain.with_weights(vec![1.0, 1.0, 0.0, 1.0]).unwrap();
    assert_eq!(loss::blended_log_loss(&Told, &without_mistake).unwrap(), 0.0);
}
