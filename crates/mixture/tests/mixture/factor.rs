use approx::assert_abs_diff_eq;
use learnable_core::prelude::*;
use learnable_mixture::FactorAnalysis;

#[test]
fn the_wines_likelihood_and_scores_are_right() {
    let wines = learnable_data::bundled::wine().sample().features().clone();
    let model = FactorAnalysis::new().tol(1e-12).fit(&wines).unwrap();
    assert_abs_diff_eq!(model.history().log_likelihood(), -3_477.042_559, epsilon = 1e-5);
    assert!(model.history().converged() && model.history().worst_step() > -1e-9);

    let loadings = model.loadings();
    let covariance = loadings.dot(&loadings.t()) + Array2::from_diag(&model.noise_variances());
    let gain = learnable_linalg::solve(covariance.view(), loadings).unwrap();
    let expected = (wines.to_dense().unwrap() - model.mean()).dot(&gain);
    assert_abs_diff_eq!(
        model.transform(&wines).unwrap().to_dense().unwrap(),
        expected,
        epsilon = 1e-9
    );
}

#[test]
fn what_is_no_covariance_matrix_is_refused() {
    for matrix in [array![[1.0, 2.0], [2.0, 1.0]], array![[1.0, 0.5], [0.0, 1.0]]] {
        let error = FactorAnalysis::new().fit_covariance(matrix.view(), 9.0, &Context::new());
        assert!(error.unwrap_err().to_string().contains("semidefinite"));
    }
}
