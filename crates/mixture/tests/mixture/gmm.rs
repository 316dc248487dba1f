use approx::{assert_abs_diff_eq, assert_relative_eq};
use learnable_core::ndarray::{Axis, concatenate};
use learnable_core::prelude::*;
use learnable_mixture::{Covariance, GaussianMixture, Gaussians, Mixture, VariationalMixture};
use rstest::rstest;

use crate::iris;

fn start() -> Mixture {
    let means = iris().features().select(&[0, 50, 100]).unwrap().to_dense().unwrap();
    Mixture::new(&[1.0; 3], Gaussians::diagonal(means, Array2::ones((3, 4))).unwrap()).unwrap()
}

#[rstest]
#[case(Covariance::Full, -184.654_001_633_564, 589.775_956_207_363)]
#[case(Covariance::Tied, -256.788_517_230_738, 633.832_281_519_787)]
#[case(Covariance::Diag, -307.181_561_807_334, 744.639_641_261_171)]
#[case(Covariance::Spherical, -384.314_753_505_454, 853.810_307_010_545)]
fn ten_steps_equal_scikit_learn_s(#[case] form: Covariance, #[case] height: f64, #[case] bic: f64) {
    let gmm = GaussianMixture::new().covariance_type(form).tol(0.0).max_iter(10);
    let model = gmm.fit_from(start(), &iris(), &Context::new()).unwrap();
    assert_relative_eq!(model.history().log_likelihood(), height, max_relative = 1e-10);
    assert_relative_eq!(model.bic(iris().features()).unwrap(), bic, max_relative = 1e-10);
    assert_relative_eq!(model.training_bic(), bic, max_relative = 1e-10);
}

#[test]
fn a_weight_is_a_repeated_row() {
    let fit = |sample| GaussianMixture::new().fit_from(start(), &sample, &Context::new()).unwrap();
    // Enough repeats for the sums to be split into tasks.
    let weights = Vec::from_iter((0..150).map(|row| (row % 3 * 30) as f64));
    let rows = Vec::from_iter((0..150).flat_map(|row| vec![row; row % 3 * 30]));
    let [weighted, repeated] =
        [iris().with_weights(weights), iris().select(&rows)].map(|sample| fit(sample.unwrap()));
    assert_relative_eq!(
        weighted.history().trace(),
        repeated.history().trace(),
        max_relative = 1e-10
    );
}

#[rstest]
fn identical_rows_and_a_huge_offset_leave_the_variances_sound(
    #[values(Covariance::Full, Covariance::Tied, Covariance::Diag, Covariance::Spherical)]
    form: Covariance,
) {
    let rows = concatenate![
        Axis(0),
        iris().features().to_dense().unwrap(),
        Array2::from_elem((30, 4), 50.0)
    ];
    let [plain, shifted] = [0.0, 1e9].map(|offset| {
        let gmm = GaussianMixture::new().n_clusters(3).covariance_type(form);
        gmm.fit(&Features::new(&rows + offset).unwrap()).unwrap()
    });
    let pairs = plain
        .mixture()
        .components()
        .covariances()
        .zip(shifted.mixture().components().covariances());
    pairs.for_each(|(a, b)| assert_abs_diff_eq!(a, b, epsilon = 1e-7));
    let far = plain.probabilities(&Features::new(array![[1e200, -1e200, 0.0, 0.0]]).unwrap());
    assert_abs_diff_eq!(far.unwrap().sum(), 1.0, epsilon = 1e-12);
}

#[test]
fn a_collapse_names_its_cure() {
    let rows = Features::new(array![[0.0], [0.0], [9.0], [10.0]]).unwrap();
    let error = GaussianMixture::new().reg_covar(0.0).fit(&rows).unwrap_err();
    assert!(error.to_string().contains("reg_covar"), "{error}");
}

#[test]
fn draws_have_the_component_s_moments() {
    let covariance = array![[4.0, -1.5], [-1.5, 1.0]];
    let law = Gaussians::full(array![[1.0, 5.0]], vec![covariance.clone()]).unwrap();
    let (mut random, rows) = (Context::new().random(), 40_000);
    let draws = Array1::from_iter((0..rows).flat_map(|_| law.sample(0, &mut random)));
    let draws = Features::new(draws.into_shape_with_order((rows, 2)).unwrap()).unwrap();
    let ones = Array2::ones((rows, 1));
    let found =
        Gaussians::estimate(&draws, ones.view(), Covariance::Full, 0.0, &Context::new()).unwrap();
    assert_abs_diff_eq!(found.means(), law.means(), epsilon = 0.05);
    assert_abs_diff_eq!(found.covariances().next().unwrap(), covariance, epsilon = 0.12);
}

#[test]
fn the_variational_posterior_equals_scikit_learn_s() {
    let bayes = VariationalMixture::new().n_clusters(2).reg_covar(0.0).tol(1e-14);
    let model = bayes.fit(iris().features()).unwrap();
    assert!(model.history().worst_step() > -1e-9);
    let small = usize::from(model.weights()[1] < 0.5);
    let variance = model.components().covariances().nth(small).unwrap()[(0, 0)];
    let found = [model.weights()[small], model.components().means()[(small, 0)], variance];
    assert_abs_diff_eq!(found[..], [0.334_414_551, 5.022_456_875, 0.138_077_115], epsilon = 1e-7);
}

#[test]
fn with_one_component_the_bound_is_the_normal_gamma_evidence() {
    // For rows −1 and 1 the posterior has shape 3/2 and rate 3/2, and the prior ½ and ½.
    let evidence = 0.5 * 0.5f64.sqrt() / 1.5f64.powf(1.5) / 3f64.sqrt() / std::f64::consts::TAU;
    let bayes = VariationalMixture::new().n_clusters(1).reg_covar(0.0);
    let model = bayes.fit(&Features::new(array![[-1.0], [1.0]]).unwrap()).unwrap();
    assert_abs_diff_eq!(model.history().log_likelihood(), evidence.ln(), epsilon = 1e-12);
}

#[rstest]
#[case(array![[2.0, 1.0], [0.0, 2.0]])]
#[case(array![[2e-20, 0.0], [1e-20, 2e-20]])]
fn an_asymmetric_covariance_is_refused(#[case] covariance: Array2<f64>) {
    let error = Gaussians::full(array![[0.0, 0.0]], vec![covariance]).unwrap_err();
    assert!(error.to_string().contains("not symmetric"), "{error}");
}

#[test]
fn a_component_without_rows_has_no_estimate() {
    let rows = Features::new(array![[1.0], [2.0]]).unwrap();
    let memberships = array![[1.0, 0.0], [1.0, 0.0]];
    let found =
        Gaussians::estimate(&rows, memberships.view(), Covariance::Diag, 1e-6, &Context::new());
    assert!(found.unwrap_err().to_string().contains("component 1 has no rows"));
}
