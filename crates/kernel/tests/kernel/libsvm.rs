//! Figures from LIBSVM, through scikit-learn 1.9 with `tol=1e-9`, on the bundled sets with each
//! column divided by its largest magnitude. `cargo xtask bench --mode agreement` does the large sets.

use learnable_core::Target;
use learnable_core::ndarray::Axis;
use learnable_core::prelude::*;
use learnable_data::bundled;
use learnable_kernel::{Gamma, Kernel, Machine, Svm, Svr};
use rstest::rstest;

use crate::assert_close;

const TOL: f64 = 1e-7;

fn scaled<T: Target>(sample: Sample<T>, is_sparse: bool) -> Sample<T> {
    let x = sample.features().to_dense().unwrap();
    let dense =
        Features::new(&x / x.fold_axis(Axis(0), 0.0, |most, x| x.abs().max(*most))).unwrap();
    let sparse = Features::new(dense.rows().unwrap().to_sparse()).unwrap();
    sample.with_features(if is_sparse { sparse } else { dense }).unwrap()
}

/// LIBSVM rounds its kernel values to `f32`, which sets the tolerances.
fn assert_same(machine: &Machine, (dual, n_support, intercept): (f64, usize, f64)) {
    assert!((machine.dual_objective() / dual - 1.0).abs() < 1e-8, "{}", machine.dual_objective());
    assert_eq!(machine.support().len(), n_support);
    assert!((machine.intercept() / intercept - 1.0).abs() < 1e-3, "{}", machine.intercept());
}

#[rstest]
#[case(Kernel::linear(), (391.217_582, 54, -14.962_063))]
#[case(Kernel::poly(3, 0.5, 1.0), (180.467_764, 42, -7.130_123))]
#[case(Kernel::rbf(2.0), (213.031_398, 82, 0.273_200))]
#[case(Kernel::rbf(Gamma::Scale), (306.152_239, 60, 0.387_312))]
fn two_classes(
    #[case] kernel: Kernel,
    #[case] expected: (f64, usize, f64),
    #[values(false, true)] is_sparse: bool,
) {
    let sample = scaled(bundled::wdbc().sample(), is_sparse);
    let model = Svm::new().kernel(kernel).c(10.0).tol(TOL).fit(&sample).unwrap();
    assert_same(&model.machines()[0], expected);
}

#[rstest]
fn three_classes(#[values(false, true)] is_sparse: bool) {
    let sample = scaled(bundled::iris().sample(), is_sparse);
    let model = Svm::new().kernel(Kernel::rbf(2.0)).c(10.0).tol(TOL).fit(&sample).unwrap();
    let values = model.decision_values(&sample.features().select(&[0, 70, 140]).unwrap()).unwrap();
    // LIBSVM puts the earlier class on the positive side, so its signs are reversed here.
    let expected = array![
        [-1.535_317, -1.165_146, -3.123_882],
        [1.445_826, 1.061_146, 0.290_924],
        [0.994_893, 1.175_532, 3.270_274]
    ];
    assert_close(&values, &expected, 1e-4);
    assert_eq!(model.support().len(), 26);
}

#[rstest]
fn regression(#[values(false, true)] is_sparse: bool) {
    let sample = scaled(bundled::diabetes().sample(), is_sparse);
    let svr = Svr::new().kernel(Kernel::rbf(1.0)).c(100.0).epsilon(10.0).tol(TOL);
    assert_same(svr.fit(&sample).unwrap().machine(), (1_471_862.526_6, 377, 201.265_336));
}
