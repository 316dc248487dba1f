use std::ops::ControlFlow;

use learnable_core::Progress;
use learnable_core::prelude::*;
use learnable_kernel::{Gamma, Kernel, KernelPca, KernelPerceptron, Multiclass, Svm};
use rstest::rstest;

use crate::{in_f32, refusal, ring};

#[rstest]
fn a_huge_shared_coordinate_gives_the_separator(
    #[values(Gamma::Scale, Gamma::Auto, Gamma::Value(1.0))] gamma: Gamma,
    #[values(false, true)] is_f32: bool,
) {
    let sample = Sample::new(array![[1.0, 99999.0], [2.0, 99999.0]], vec![0, 1]).unwrap();
    let sample = if is_f32 { in_f32(&sample) } else { sample };
    let model = Svm::new().kernel(Kernel::poly(2, gamma, 0.0)).fit(&sample).unwrap();
    assert_eq!(model.predict(sample.features()).unwrap(), [0, 1]);
    assert!(model.iterations() < 10);
}

#[test]
fn values_that_rounding_swamps_ask_for_scaling() {
    let sample = Sample::new(array![[1.0, 1e9], [2.0, 1e9]], vec![0, 1]).unwrap();
    assert!(
        refusal(Svm::new().kernel(Kernel::linear()).fit(&sample)).contains("scale the features")
    );
}

#[rstest]
fn an_overflowing_kernel_names_the_row(#[values(false, true)] cosine: bool) {
    let kernel = Kernel::poly(4, 1.0, 1.0);
    let kernel = if cosine { kernel.cosine() } else { kernel };
    let tame = Sample::new(array![[1.0], [2.0], [3.0]], vec![0, 1, 1]).unwrap();
    let wild = tame.with_features(array![[1.0], [2.0], [1e100]]).unwrap();
    let model = Svm::new().kernel(kernel).fit(&tame).unwrap();
    for message in [
        refusal(Svm::new().kernel(kernel).fit(&wild)),
        refusal(KernelPerceptron::new().kernel(kernel).shuffle(false).fit(&wild)),
        refusal(KernelPca::new().kernel(kernel).fit(wild.features())),
        refusal(model.predict(wild.features())),
    ] {
        assert!(message.contains("row 2") && message.contains("scale"), "{message}");
    }
}

#[rstest]
#[case::overflow(Kernel::poly(5, 1.0, 0.0), 1e5, 0.0)]
#[case::rounding(Kernel::linear(), 1.0, 1000.0)]
fn f32_rows_get_f64_kernel_values_where_they_need_them(
    #[case] kernel: Kernel,
    #[case] scale: f64,
    #[case] offset: f64,
) {
    let base = ring(120, 40, 0.0);
    let narrow =
        in_f32(&base.with_features(base.features().to_dense().unwrap() * scale + offset).unwrap());
    let wide = narrow.with_features(narrow.features().to_dense().unwrap()).unwrap();
    let values = |sample: &Sample<usize>| {
        Svm::new().kernel(kernel).fit(sample).unwrap().decision_values(sample.features()).unwrap()
    };
    assert_eq!(values(&narrow), values(&wide));
}

#[rstest]
#[case::xor(array![[0.0, 0.0], [1.0, 1.0], [0.0, 1.0], [1.0, 0.0]])]
#[case::twins(array![[1.0, 1.0], [2.0, 0.0], [1.0, 1.0], [0.0, 3.0]])]
#[case::zeros(Array2::zeros((4, 2)))]
fn a_hard_margin_that_does_not_exist_is_an_error(
    #[case] rows: Array2<f64>,
    #[values(true, false)] bias: bool,
) {
    let svm =
        Svm::new().kernel(Kernel::linear()).hard_margin().fit_intercept(bias).max_iter(10_000);
    let message = refusal(svm.fit(&Sample::new(rows, vec![0, 0, 1, 1]).unwrap()));
    assert!(message.contains("not separable") && message.contains("finite `c`"), "{message}");
}

#[rstest]
fn probabilities_follow_the_class_order(
    #[values([0, 1], [1, 0])] labels: [usize; 2],
    #[values(1, 2, 30)] each: usize,
) {
    let x =
        Array2::from_shape_fn((2 * each, 1), |(row, _)| (row % 2 * 10) as f64 + row as f64 / 100.0);
    let sample = Sample::new(x, (0..2 * each).map(|row| labels[row % 2]).collect()).unwrap();
    let model = Svm::new().probability(true).fit(&sample).unwrap();
    let queries = Features::new(array![[0.0], [10.0]]).unwrap();
    let table = model.probabilities(&queries).unwrap();
    assert_eq!(model.predict(&queries).unwrap(), labels);
    let least = if each == 30 { 0.9 } else { 0.5 };
    assert!(table[(0, labels[0])] > least && table[(1, labels[1])] > least, "{table}");
}

#[rstest]
fn the_later_class_is_the_positive_side_whichever_comes_first(
    #[values([0, 1, 1], [1, 0, 0])] labels: [usize; 3],
) {
    let sample = Sample::new(array![[0.0], [5.0], [6.0]], labels.to_vec()).unwrap();
    let values =
        Svm::new().c(10.0).fit(&sample).unwrap().decision_values(sample.features()).unwrap();
    assert!(values.iter().zip(labels).all(|(&value, label)| (value > 0.0) == (label == 1)));
}

#[rstest]
fn a_tie_goes_to_the_lowest_class(
    #[values(Multiclass::Ovo, Multiclass::Ovr)] multiclass: Multiclass,
) {
    let sample = Sample::new(Array2::<f64>::eye(3), vec![3, 1, 2]).unwrap();
    let svm = Svm::new().kernel(Kernel::linear()).fit_intercept(false).multiclass(multiclass);
    let origin = Features::new(Array2::<f64>::zeros((1, 3))).unwrap();
    assert_eq!(svm.fit(&sample).unwrap().predict(&origin).unwrap(), [1]);
}

#[test]
fn an_observer_can_stop_a_fit() {
    let stop = Context::new().observer(|_: Progress<'_>| ControlFlow::Break(()));
    let sample = ring(300, 3, 0.3);
    assert!(matches!(Svm::new().fit_with(&sample, &stop), Err(Error::Stopped)));
    assert!(matches!(KernelPerceptron::new().fit_with(&sample, &stop), Err(Error::Stopped)));
}
