//! Worked examples of the bounds for decisions, to the five digits that they are quoted with.

use learnable_bounds::*;
use rstest::rstest;

const DELTA: f64 = 0.05;

fn losses() -> Vec<f64> {
    [0.0, 0.1, 0.2, 0.5].repeat(50)
}

#[rstest]
#[case::recall(hit_rate_lower(45, 50, 4, DELTA), 0.76397)]
#[case::precision(hit_rate_lower(45, 60, 4, DELTA), 0.60329)]
#[case::segment(segment_upper(3, 40, 5, DELTA), 0.22991)]
#[case::auc(auc_lower(0.9, 100, 900, DELTA), 0.81117)]
#[case::betting(betting_upper(&losses(), DELTA), 0.23379)]
#[case::equal_weights(weighted_betting_upper(&losses(), &[1.0; 200], DELTA), 0.23379)]
#[case::without_betting(kl_upper(0.2, -DELTA.ln() / 200.0), 0.27478)]
#[case::abstention(learn_then_test(15, 500, 0.05), 0.019858)]
#[case::two_models(mcnemar(30, 12), 0.0039579)]
#[case::sets_for_each_class(conformal_class(50, 0.1, 2, DELTA), 0.19234)]
#[case::intervals(conformal_conditional(500, 0.1, DELTA), 0.12268)]
#[case::twenty_models(grid_union(50, 1000, 20, DELTA), 0.072484)]
#[case::one_model(binomial_upper(50, 1000, DELTA), 0.062863)]
fn values_are_as_quoted(#[case] found: Result<f64>, #[case] quoted: f64) {
    assert_eq!(format!("{:.4e}", found.unwrap()), format!("{quoted:.4e}"));
}

#[rstest]
#[case(threshold_mistakes(200, 0.05, DELTA), 4)]
#[case(threshold_samples(0.05, DELTA), 59)]
#[case(conformal_rank(50, 0.1), 46)]
#[case(conformal_rank(500, 0.1), 451)]
fn counts_are_as_quoted(#[case] found: Result<u64>, #[case] quoted: u64) {
    assert_eq!(found, Ok(quoted));
}

#[test]
fn a_threshold_is_refused_below_the_rows_that_the_refusal_names() {
    for alpha in [0.001, 0.01, 0.05, 0.1, 0.3, 0.5] {
        let rows = threshold_samples(alpha, DELTA).unwrap();
        assert_eq!(threshold_mistakes(rows, alpha, DELTA), Ok(0));
        let refusal = threshold_mistakes(rows - 1, alpha, DELTA).unwrap_err().to_string();
        assert!(refusal.contains(&format!("at least {rows}")), "{refusal}");
    }
}
