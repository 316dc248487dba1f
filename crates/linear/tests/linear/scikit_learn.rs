//! Figures from scikit-learn with its solvers run to the limit. Each holds dense and sparse.

use learnable_core::prelude::*;
use learnable_core::{ClassWeight, Target};
use learnable_data::{Dataset, bundled};
use learnable_linear::*;
use ndarray::s;

use crate::{assert_close, sparse};

fn both<T: Target>(set: Dataset<T>) -> [Sample<T>; 2] {
    [set.sample(), sparse(&set.sample())]
}

#[test]
fn least_squares() {
    for sample in both(bundled::diabetes()) {
        let model = LeastSquares::new().fit(&sample).unwrap();
        let expected = [-0.03636122422, -22.85964809, 5.602962092, 1.116807993];
        assert_close(model.weights().slice(s![..4]), &expected, 1e-9);
        assert_close([&model.intercept()], &[-334.5671385], 1e-9);

        let model = LeastSquares::new().fit_intercept(false).fit(&sample).unwrap();
        let expected = [0.02229642985, -26.07278858, 5.353725918, 1.01779705];
        assert_close(model.weights().slice(s![..4]), &expected, 1e-9);
        assert_eq!((model.intercept(), model.rank()), (0.0, 10));
    }
}

#[test]
fn weighted_ridge() {
    for sample in both(bundled::diabetes()) {
        let sample = sample.with_weights((0..442).map(|row| f64::from(row % 4)).collect()).unwrap();
        let model = Ridge::new().alpha(10.0).fit(&sample).unwrap();
        let expected = [-0.1262083779, -22.22591059, 5.238780503, 1.089808096];
        assert_close(model.weights().slice(s![..4]), &expected, 1e-9);
        assert_close([&model.intercept()], &[-176.8651296], 1e-9);
    }
}

#[test]
fn multinomial_logistic() {
    for sample in both(bundled::iris()) {
        let model = Logistic::new().tol(1e-11).fit(&sample).unwrap();
        let expected = [-0.4235099201, 0.9673505796, -2.517152378, -1.079336649];
        assert_close(model.weights().row(0), &expected, 1e-7);
        assert_close(model.intercepts(), &[9.84956805, 2.237205632, -12.08677368], 1e-7);
        let probabilities = model.probabilities(sample.features()).unwrap();
        assert_close(probabilities.row(70), &[0.002309831418, 0.4400809841, 0.5576091845], 1e-7);
    }
}

#[test]
fn balanced_logistic_on_unscaled_features() {
    for sample in both(bundled::wdbc()) {
        let logistic = Logistic::new().class_weight(ClassWeight::Balanced).tol(1e-10);
        let model = logistic.fit(&sample).unwrap();
        assert!(model.converged());
        let expected = [-1.048186931, -0.1819915357, 0.2661455255, -0.02185081944];
        assert_close(model.weights().slice(s![0, ..4]), &expected, 1e-6);
        assert_close(model.intercepts(), &[-27.58915597], 1e-6);
    }
}

#[test]
fn linear_svm() {
    for sample in both(bundled::iris()) {
        let svm = LinearSvm::new().tol(1e-10).max_iter(1_000_000);
        let model = svm.fit(&sample).unwrap();
        let expected = [0.0552462478, -0.9008946045, 0.4092338459, -0.9606271038];
        assert_close(model.weights().row(1), &expected, 1e-6);
        assert_close(model.intercepts(), &[0.1095523513, 1.687371641, -1.710792661], 1e-6);

        let model = svm.loss(Loss::Hinge).fit(&sample).unwrap();
        let expected = [0.6100411336, -1.697888445, 0.4575308504, -1.622956177];
        assert_close(model.weights().row(1), &expected, 1e-6);
        assert_close(model.intercepts(), &[0.1636137909, 1.15859157, -1.727950309], 1e-6);
    }
}

#[test]
fn lda() {
    for sample in both(bundled::wine()) {
        let model = Lda::new().fit(&sample).unwrap();
        assert_close(model.explained_variance_ratio(), &[0.6874788879, 0.3125211121], 1e-9);
        // scikit-learn divides the scatter by the 178 rows, not by the 175 degrees of freedom.
        let share = 175.0 / 178.0_f64;
        let expected = array![2.90437125, -0.04981850428, 5.321253954] * share;
        assert_close(model.weights().slice(s![0, ..3]), &expected, 1e-9);
        let projected = model.transform(sample.features()).unwrap().to_dense().unwrap();
        let expected = array![4.740360617, 1.996030304] * share.sqrt();
        assert_close(&projected.row(0).abs(), &expected, 1e-9);
    }
}

#[test]
fn perceptron() {
    for sample in both(bundled::digits()) {
        let model = Perceptron::new().shuffle(false).max_iter(7).fit(&sample).unwrap();
        let expected = array![0.0, -28.0, -54.0, -183.0, -35.0, -14.0, -183.0, -8.0];
        assert_eq!(model.weights().slice(s![8, ..8]), expected);
        let expected = array![-4.0, -30.0, -7.0, -5.0, 1.0, -12.0, -9.0, -6.0, -35.0, -24.0];
        assert_eq!(model.intercepts(), expected);
    }
}

#[test]
fn default_settings_converge_on_raw_data() {
    for set in [bundled::iris(), bundled::wine(), bundled::wdbc(), bundled::digits()] {
        let (logistic, svm) =
            (Logistic::new().fit(&set.sample()), LinearSvm::new().fit(&set.sample()));
        assert!(logistic.unwrap().converged() && svm.unwrap().converged(), "{:?}", set.classes());
    }
}

#[test]
fn each_class_has_its_weight_only_in_its_own_hyperplane() {
    let x = Array2::from_shape_fn((9, 1), |(row, _)| row as f64 - 4.0);
    let sample = Sample::new(x, vec![0, 0, 0, 0, 0, 0, 1, 1, 2]).unwrap();
    let svm = LinearSvm::new().class_weight(ClassWeight::Balanced);
    let predicted = svm.fit(&sample).unwrap().predict(sample.features()).unwrap();
    assert_eq!(predicted, sample.targets());

    let exact = svm.tol(1e-10).max_iter(1_000_000);
    let model = exact.fit(&sample).unwrap();
    assert_close(model.weights(), &[-0.6, 0.2471358429, 0.4741641337], 1e-7);
    assert_close(model.intercepts(), &[0.6, -0.5122749591, -1.313069909], 1e-7);
    let model = exact.loss(Loss::Hinge).fit(&sample).unwrap();
    assert_close(model.weights(), &[-0.7, 0.55, 0.5882352941], 1e-7);
}
