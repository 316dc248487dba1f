use std::collections::BTreeSet;

use learnable_bounds::{Bound, Error, Kind, Value};
use rstest::rstest;

use crate::vectors::{Vector, vectors};

type Numbers = &'static [(&'static str, f64)];

/// The bounds that `vectors.json` lacks, with values worked out by hand.
const OTHERS: &[(&str, Numbers, f64)] = &[
    ("boost-vc-lower", &[("d", 3.0)], 3.0),
    ("contraction", &[("rademacher", 0.25), ("rho", 3.0)], 0.75),
    // ln 20/−ln 0.99 = 298.07
    ("hold-out-samples", &[("q", 0.0), ("eps", 0.01), ("delta", 0.05)], 299.0),
    ("rademacher-affine", &[("rademacher", 0.25), ("t", -2.0)], 0.5),
    ("self-bounded", &[("beta", 3.0), ("loss", 0.5)], 3.0),
    ("strong-convexity", &[("lambda", 0.5), ("distance", 3.0)], 4.5),
    ("symmetrization", &[("rademacher", 0.2)], 0.4),
    // 2KL = 8 − ln 40, so the root is √(1 + 2·100·0.32/8) = 3.
    (
        "vote-weights",
        &[("tandem", 0.32), ("kl", 2.155_560_272_943_032), ("n2", 100.0), ("delta", 0.5)],
        0.5,
    ),
    ("weak-needs-vc", &[("m", 10.0), ("d", 1000.0)], 0.495),
];

fn numbers(inputs: &[(&'static str, f64)]) -> Vec<(&'static str, Value)> {
    inputs.iter().map(|&(name, number)| (name, number.into())).collect()
}

/// Valid inputs, at least one set for every bound.
pub(crate) fn valid_cases() -> Vec<(&'static Bound, Vec<(&'static str, Value)>)> {
    let listed = vectors().into_iter().filter(|vector| !vector.value.is_null());
    let others = OTHERS.iter().map(|(id, inputs, _)| (Bound::find(id).unwrap(), numbers(inputs)));
    listed.map(|Vector { bound, inputs, .. }| (bound, inputs)).chain(others).collect()
}

#[test]
fn bounds_without_a_vector_have_their_values() {
    for (id, inputs, expected) in OTHERS {
        let found = Bound::find(id).unwrap().evaluate(&numbers(inputs)).unwrap();
        assert!((found - expected).abs() < 1e-12, "{id}: {found}");
    }
}

#[test]
fn every_bound_has_its_own_id_and_a_tested_value() {
    let tested: BTreeSet<_> = valid_cases().iter().map(|(bound, _)| bound.id()).collect();
    let mut all: Vec<_> = Bound::all().map(Bound::id).collect();
    all.sort_unstable();
    assert_eq!(all, Vec::from_iter(tested));
}

#[test]
fn only_bounds_that_hold_with_high_probability_certify() {
    for bound in Bound::all().filter(|bound| bound.certifies().is_some()) {
        assert_eq!(bound.kind(), Kind::Probability, "{}", bound.id());
    }
    assert_eq!(Bound::find("vc-confidence").unwrap().certifies(), None);
}

#[test]
fn every_input_refuses_what_no_theorem_takes_and_names_itself() {
    for (bound, valid) in valid_cases() {
        for (index, input) in bound.inputs().iter().enumerate() {
            let mut bad =
                Vec::from([f64::NAN, f64::INFINITY, f64::NEG_INFINITY].map(Value::Number));
            bad.extend([Value::List(vec![]), Value::List(vec![f64::NAN])]);
            bad.push(Value::Vectors(vec![vec![1.0], vec![1.0, 2.0]]));
            if input.domain.contains("whole") {
                bad.extend([10.5, -1.0, 1e300].map(Value::Number));
            }
            if input.name == "delta" {
                bad.extend([0.0, 1.0].map(Value::Number));
            }
            for value in bad {
                let mut inputs = valid.clone();
                inputs[index].1 = value;
                let found = bound.evaluate(&inputs);
                let named = matches!(found, Err(Error::Domain { name, .. }) if name == input.name);
                assert!(named, "{} {inputs:?}: {found:?}", bound.id());
            }
        }
    }
}

#[rstest]
#[case("binomial_upper", &[], "similar ids: binomial-upper")]
#[case("svm-loo", &[("sv", 1.0)], "needs the input `m`; its inputs are sv, m")]
#[case("svm-loo", &[("n", 1.0)], "has no input `n`")]
#[case("svm-loo", &[("m", 1.0), ("m", 2.0)], "`m` is given twice")]
#[case("svm-loo", &[("sv", 3.0), ("m", 2.0)], "`sv` is 3, but must be at most `m`, which is 2")]
#[case("sauer-growth", &[("m", 1e15), ("d", 1e14)], "too large")]
#[case("rlm-samples", &[("rho", 1.0), ("B", 1.0), ("eps", 1e-12)], "too large")]
fn errors_name_the_cause(
    #[case] id: &str,
    #[case] inputs: &[(&'static str, f64)],
    #[case] message: &str,
) {
    let error = Bound::find(id).and_then(|bound| bound.evaluate(&numbers(inputs))).unwrap_err();
    assert!(error.to_string().contains(message), "{error}");
}

#[rstest]
#[case("svm-c", &[("lambda", 1.0)], "has no inverse")]
#[case("rademacher-l2", &[("R", 1.0), ("m", 5.0)], "leave it out")]
#[case("binomial-upper", &[("k", 0.0), ("delta", 2.0)], "`delta` is 2")]
#[case("nn1-risk", &[("bayes", 0.25), ("c", 0.0), ("d", 1.0)], "it is still 0.5")]
fn an_inverse_that_does_not_exist_says_why(
    #[case] id: &str,
    #[case] inputs: &[(&'static str, f64)],
    #[case] message: &str,
) {
    let error = Bound::find(id).unwrap().least_rows(&numbers(inputs), 0.1).unwrap_err();
    assert!(error.to_string().contains(message), "{error}");
}
