//! The ends of the domains. Expected values were computed in 60-digit arithmetic with mpmath.

use learnable_bounds::*;
use rstest::rstest;

use crate::registry::valid_cases;

const N: u64 = 1_000_000_000;
const DELTA: f64 = 1e-300;

#[rstest]
#[case(binomial_upper(0, N, DELTA), "6.9077528931285367e-7")]
#[case(binomial_upper(1000, N, DELTA), "2.6683193133485708e-6")]
#[case(binomial_upper(300_000_000, N, DELTA), "0.30053704682625667")]
#[case(binomial_upper(300_000_000, N, 0.05), "0.30002383712099793")]
#[case(binomial_lower(1000, N, DELTA), "2.3392845377655177e-7")]
#[case(compression_classic(100_000, 50, N, DELTA), "0.0010218593721567858")]
#[case(preferent_upper(1000, N, DELTA), "2.6801781055147364e-6")]
#[case(pac_bayes_kl(0.1, 5.0, N, DELTA), "0.10035706933159302")]
#[case(vc_confidence(100, N, DELTA), "0.0015726684664642959")]
#[case(kl(0.5, 0.5 + 0.5f64.powi(40)), "1.6543612251060553e-24")]
#[case(sauer_growth(N, 20), "4.1103169245582255e+161")]
fn values_keep_thirteen_digits(#[case] found: Result<f64>, #[case] expected: f64) {
    let found = found.unwrap();
    assert!((found / expected - 1.0).abs() < 1e-13, "{found}");
}

#[test]
fn any_extreme_input_gives_a_sound_value_or_an_error() {
    let extremes = [-f64::MAX, -0.0, 5e-324, 1e-300, 1f64.next_down(), 1.0, 1e9, 9e15, f64::MAX];
    let signed = ["adaboost-weight", "difference-upper", "vote-cantelli"];
    for (bound, valid) in valid_cases() {
        for (index, extreme) in (0..valid.len()).flat_map(|index| extremes.map(|x| (index, x))) {
            let mut inputs = valid.clone();
            inputs[index].1 = extreme.into();
            if let Ok(value) = bound.evaluate(&inputs) {
                let sound = value.is_finite() && (value >= 0.0 || signed.contains(&bound.id()));
                assert!(sound, "{} {inputs:?}: {value}", bound.id());
            }
        }
    }
}

#[test]
fn the_conformal_rank_is_never_rounded_down() {
    // The double 0.3 is below 3/10 and the double 0.1 above 1/10, though both products round.
    assert_eq!((conformal_rank(9, 0.3), conformal_rank(9, 0.1)), (Ok(8), Ok(9)));
}

#[test]
fn certain_trials_have_certain_outcomes() {
    let (never, always) = (Binomial::new(5, 0.0).unwrap(), Binomial::new(5, 1.0).unwrap());
    assert_eq!([never.exactly(0), never.exactly(2), never.at_most(2)], [1.0, 0.0, 1.0]);
    assert_eq!([always.exactly(5), always.exactly(2), always.above(2)], [1.0, 0.0, 1.0]);
}
