//! Coordinates of two training rows and two new ones, from scikit-learn's dense solvers.

use approx::assert_abs_diff_eq;
use learnable_core::prelude::*;
use learnable_manifold::*;

use crate::{mapped, roll};

fn probes(model: &impl Transform) -> Array2<f64> {
    mapped(model, &roll(0..602).select(&[1, 300, 600, 601]).unwrap())
}

#[test]
fn pca() {
    let model = Pca::new().fit(&roll(0..600)).unwrap();
    let expected = array![
        [-3.286801567, 10.188192836],
        [-3.627942492, -10.097477605],
        [12.016085091, 0.091733364],
        [-10.426918761, 6.464605977]
    ];
    assert_abs_diff_eq!(probes(&model), expected, epsilon = 1e-8);
    let shares = array![0.396271131109, 0.320938678949];
    assert_abs_diff_eq!(model.explained_variance_ratio(), shares, epsilon = 1e-11);
}

#[test]
fn isomap() {
    let model = Isomap::new().n_neighbors(8).fit(&roll(0..600)).unwrap();
    let expected = array![
        [31.551606265, -3.325648671],
        [-4.308884405, -14.557045933],
        [12.054564876, 21.676896187],
        [22.413854922, -12.105085278]
    ];
    assert_abs_diff_eq!(probes(&model), expected, epsilon = 1e-7);
    let unexplained = [0.25212159838, 0.03943840305];
    assert_abs_diff_eq!(model.residual_variance(), &unexplained[..], epsilon = 1e-9);
}

#[test]
fn lle() {
    let model = Lle::new().n_neighbors(12).fit(&roll(0..600)).unwrap();
    let expected = array![
        [0.025101692, -0.010914632],
        [-0.01244862, -0.037847692],
        [0.065585949, 0.057025648],
        [0.003634114, -0.012473995]
    ];
    assert_abs_diff_eq!(probes(&model), expected, epsilon = 1e-6);
    assert_abs_diff_eq!(model.reconstruction_error(), 4.1468341e-7, epsilon = 1e-13);
}
