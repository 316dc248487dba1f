//! Reference figures come from hmmlearn 0.3, given the same data, start and number of steps.

use approx::{assert_abs_diff_eq, assert_relative_eq};
use learnable_core::ndarray::Axis;
use learnable_core::prelude::*;
use learnable_graphical::{BaumWelch, Categorical, Emissions, Hmm};
use learnable_linalg::vector::Instructions;
use learnable_mixture::{Covariance, Gaussians};
use rstest::rstest;

use crate::assert_refused;

fn two_states<E: Emissions>(emissions: E) -> Hmm<E> {
    Hmm::new(array![0.6, 0.4], array![[0.7, 0.3], [0.4, 0.6]], emissions).unwrap()
}

fn symbols(chances: Array2<f64>) -> Categorical {
    Categorical::new(chances).unwrap()
}

#[test]
fn symbols_come_out_as_in_hmmlearn() {
    let hmm = two_states(symbols(array![[0.5, 0.3, 0.2], [0.1, 0.3, 0.6]]));
    let all = Vec::from_iter((0..300).map(|i| (i * i / 7 + i / 5) % 3));
    assert_relative_eq!(hmm.viterbi(&all).unwrap().1, -426.771_629_437_457, max_relative = 1e-12);
    let (learner, sequences) =
        (BaumWelch::new().tol(0.0).max_iter(10), [&all[..100], &[], &all[100..]]);
    let (_, climb) = learner.fit_symbols_from(hmm, &sequences, &Context::new()).unwrap();
    assert_relative_eq!(climb.trace()[0], -330.626_314_581_922, max_relative = 1e-12);
    assert_relative_eq!(climb.log_likelihood(), -329.387_152_636_544, max_relative = 1e-12);
}

#[rstest]
#[case(Covariance::Full, -230.232_561_346_143)]
#[case(Covariance::Diag, -409.764_741_727_164)]
fn rows_come_out_as_in_hmmlearn(#[case] form: Covariance, #[case] height: f64) {
    let iris = learnable_data::bundled::iris().sample().features().clone();
    let means = iris.select(&[50, 100]).unwrap().to_dense().unwrap();
    let hmm = two_states(Gaussians::diagonal(means, Array2::ones((2, 4))).unwrap());
    let sequences = [0..70, 70..150].map(|rows| iris.select(&Vec::from_iter(rows)).unwrap());
    let learner = BaumWelch::new().covariance_type(form).reg_covar(0.0).tol(0.0).max_iter(5);
    let (_, climb) = learner.fit_rows_from(hmm, &sequences, &Context::new()).unwrap();
    assert_relative_eq!(climb.log_likelihood(), height, max_relative = 1e-10);
}

#[test]
fn a_sampled_gaussian_model_is_recovered() {
    let truth =
        two_states(Gaussians::diagonal(array![[0.0], [4.0]], array![[1.0], [0.25]]).unwrap());
    let rows = Features::new(truth.sample(8000, &Context::new()).1).unwrap();
    let (found, _) = BaumWelch::new().fit_rows(&[rows], &Context::new()).unwrap();
    let order = if found.emissions().means()[(0, 0)] < 2.0 { [0, 1] } else { [1, 0] };
    let transitions = found.transitions().select(Axis(0), &order).select(Axis(1), &order);
    assert_abs_diff_eq!(transitions, truth.transitions(), epsilon = 0.04);
}

#[test]
fn states_that_are_never_visited_or_never_left_keep_sound_rows_over_a_million_symbols() {
    let transitions = array![
        [0.5, 0.4, 0.0, 0.1],
        [0.3, 0.7, 0.0, 0.0],
        [0.2, 0.2, 0.3, 0.3],
        [0.5, 0.5, 0.0, 0.0]
    ];
    let emissions = array![[0.8, 0.2, 0.0], [0.1, 0.9, 0.0], [0.5, 0.5, 0.0], [0.0, 0.0, 1.0]];
    let hmm = Hmm::new(array![0.5, 0.5, 0.0, 0.0], transitions, symbols(emissions)).unwrap();
    let sequence = Vec::from_iter((0..1_000_000).map(|i| i % 5 / 3).chain([2]));
    let (found, climb) = BaumWelch::new()
        .max_iter(3)
        .fit_symbols_from(hmm.clone(), &[sequence], &Context::new())
        .unwrap();
    assert!(climb.log_likelihood().is_finite() && climb.worst_step() > 0.0);
    assert_abs_diff_eq!(found.transitions().sum_axis(Axis(1)), Array1::ones(4), epsilon = 1e-12);
    assert_eq!([2, 3].map(|s| found.transitions().row(s) == hmm.transitions().row(s)), [true; 2]);
}

#[test]
fn a_state_that_is_long_out_of_favour_is_not_lost() {
    let hmm = Hmm::new(array![0.5, 0.5], Array2::eye(2), symbols(array![[0.9, 0.1], [0.1, 0.9]]))
        .unwrap();
    let sequence = [vec![0; 1000], vec![1; 1001]].concat();
    assert_abs_diff_eq!(
        hmm.posteriors(&sequence).unwrap().column(1),
        Array1::from_elem(2001, 0.9),
        epsilon = 1e-9
    );
    let expected = 1000.0 * 0.09f64.ln() + 0.5f64.ln();
    assert_relative_eq!(hmm.log_likelihood(&sequence).unwrap(), expected, max_relative = 1e-12);
}

#[test]
fn the_pass_in_logarithms_agrees_with_the_rescaled_one_over_many_states() {
    let sequence = Vec::from_iter((0..200).map(|i| (i * i / 7) % 5));
    let learner = BaumWelch::new().n_states(11).max_iter(2);
    let (hmm, _) = learner.fit_symbols(&[&sequence[..]], &Context::new()).unwrap();
    // A last symbol that only the unreachable state 0 emits well is too unlikely for rescaling.
    let mut transitions = hmm.transitions().to_owned();
    transitions.column_mut(0).fill(0.0);
    transitions /= &transitions.sum_axis(Axis(1)).insert_axis(Axis(1));
    let sequence = [sequence, vec![5]].concat();
    let [rescaled, logarithmic] = [1e-20, 1e-200].map(|faint| {
        let mut chances = hmm.emissions().chances().to_owned();
        chances.push_column(Array1::from_elem(11, faint).view()).unwrap();
        chances.row_mut(0).assign(&array![0.0, 0.0, 0.0, 0.0, 0.0, 1.0]);
        let hmm = Hmm::new(hmm.start().to_owned(), transitions.clone(), symbols(chances)).unwrap();
        learner.fit_symbols_from(hmm, &[&sequence[..]], &Context::new()).unwrap().0
    });
    assert_abs_diff_eq!(rescaled.transitions(), logarithmic.transitions(), epsilon = 1e-11);
    assert_abs_diff_eq!(
        rescaled.emissions().chances(),
        logarithmic.emissions().chances(),
        epsilon = 1e-11
    );
}

#[test]
fn bad_models_and_sequences_are_refused() {
    let hmm = two_states(symbols(array![[1.0, 0.0], [1.0, 0.0]]));
    assert_eq!(hmm.log_likelihood(&[0, 1, 0]).unwrap(), f64::NEG_INFINITY);
    assert_refused(hmm.posteriors(&[0, 1]), "impossible");
    assert_refused(hmm.viterbi(&[0, 1]), "impossible");
    assert_refused(hmm.viterbi(&[0, 2]), "time 1 is 2");
    assert_refused(BaumWelch::new().fit_symbols(&[vec![]], &Context::new()), "no observation");

    let stored = serde_json::to_string(&hmm).unwrap();
    assert_eq!(serde_json::from_str::<Hmm<Categorical>>(&stored).unwrap(), hmm);
    assert_refused(
        serde_json::from_str::<Hmm<Categorical>>(&stored.replace("0.7", "0.9")),
        "row 0 of the transitions",
    );
}

#[rstest]
fn every_instruction_set_learns_and_decodes_alike(#[values(3, 11)] states: usize) {
    let all = Vec::from_iter((0..300).map(|i| (i * i / 7 + i / 5) % 6));
    let found = Instructions::try_each(|| {
        let learner = BaumWelch::new().n_states(states).max_iter(5);
        let (hmm, _) = learner.fit_symbols(&[&all[..]], &Context::new()).unwrap();
        (hmm.posteriors(&all).unwrap(), hmm.viterbi(&all).unwrap().1)
    });
    for (posteriors, score) in &found {
        assert_abs_diff_eq!(*posteriors, found[0].0, epsilon = 1e-10);
        assert_abs_diff_eq!(posteriors.sum(), 300.0, epsilon = 1e-9);
        assert_abs_diff_eq!(*score, found[0].1, epsilon = 1e-9);
    }
}

#[rstest]
#[case(Covariance::Full, 4.0)]
#[case(Covariance::Diag, 4.0)]
#[case(Covariance::Spherical, 4.0)]
#[case(Covariance::Tied, 5.0)]
fn a_gaussian_state_that_is_never_visited_keeps_its_law(
    #[case] form: Covariance,
    #[case] variance: f64,
    #[values(0.0, 0.5)] chance: f64,
) {
    // State 0 cannot be reached, or lies too far from every row.
    let laws = Gaussians::diagonal(array![[1e3], [0.0]], array![[4.0], [1.0]]).unwrap();
    let transitions = array![[0.5, 0.5], [chance, 1.0 - chance]];
    let start = Hmm::new(array![chance, 1.0 - chance], transitions, laws).unwrap();
    let rows = Features::new(array![[1.0], [3.0], [5.0], [7.0]]).unwrap();
    let learner = BaumWelch::new().covariance_type(form).reg_covar(0.0);
    let (found, _) = learner.fit_rows_from(start, &[rows], &Context::new()).unwrap();
    assert_abs_diff_eq!(found.emissions().means(), array![[1e3], [4.0]], epsilon = 1e-12);
    let variances = Vec::from_iter(found.emissions().covariances().map(|it| it[(0, 0)]));
    assert_abs_diff_eq!(variances[..], [variance, 5.0], epsilon = 1e-12);
}

#[test]
fn named_columns_are_found_in_any_order() {
    use learnable_core::{Column, Schema};
    let cells = Array2::from_shape_fn((40, 2), |(time, column)| {
        (time / 10 % 2 * 9 + column * 100) as f64 + (time as f64).sin()
    });
    let schema = Schema::new(["x", "y"].map(Column::numeric).into()).unwrap();
    let rows = Features::table(cells, schema).unwrap();
    let swapped = rows.select_columns(&[1, 0]).unwrap();
    let fit = |second: &Features| {
        BaumWelch::new().fit_rows(&[rows.clone(), second.clone()], &Context::new()).unwrap().0
    };
    let hmm = fit(&rows);
    assert_eq!(fit(&swapped), hmm);
    assert_eq!(hmm.viterbi(&swapped).unwrap(), hmm.viterbi(&rows).unwrap());
    let (again, _) = BaumWelch::new().fit_rows_from(hmm, &[swapped], &Context::new()).unwrap();
    assert!(again.emissions().means().column(0).iter().all(|&mean| mean < 20.0));
    assert!(again.log_likelihood(&rows).unwrap() > -200.0);
}
