use approx::{assert_abs_diff_eq, assert_relative_eq};
use learnable_core::conformance::Battery;
use learnable_core::metrics::mistakes;
use learnable_core::prelude::*;
use learnable_graphical::Distribution::{Bernoulli, Gaussian, Multinomial};
use learnable_graphical::{Distribution, NaiveBayes};
use rstest::rstest;

#[rstest]
fn it_conforms(#[values(Gaussian, Multinomial, Bernoulli)] law: Distribution) {
    let learner = NaiveBayes::new().distribution(law).binarize(1.2);
    Battery::classifier(learner).with_scores().with_probabilities().with_serde().run().unwrap();
}

#[rstest]
#[case(Gaussian, 0.0, 255, 26.202_884_811_561)]
#[case(Multinomial, 0.0, 170, -1_036.249_268_034_881)]
#[case(Bernoulli, 0.0, 245, -13.052_410_949_799)]
#[case(Bernoulli, 7.5, 182, -12.737_269_875_939)]
fn the_digits_come_out_as_in_scikit_learn(
    #[case] law: Distribution,
    #[case] threshold: f64,
    #[case] wrong: usize,
    #[case] first_score: f64,
) {
    let digits = learnable_data::bundled::digits().sample().clone();
    let model = NaiveBayes::new().distribution(law).binarize(threshold).fit(&digits).unwrap();
    assert_eq!(
        mistakes(digits.targets(), &model.predict(digits.features()).unwrap()).unwrap(),
        wrong
    );
    assert_relative_eq!(
        model.scores(digits.features()).unwrap()[(0, 0)],
        first_score,
        max_relative = 1e-10
    );
}

#[test]
fn below_a_negative_threshold_a_feature_is_absent_and_zero_is_present() {
    let sample = Sample::new(array![[-2.0], [0.0], [3.0]], vec![0, 1, 1]).unwrap();
    let model = NaiveBayes::new().distribution(Bernoulli).binarize(-1.0).fit(&sample).unwrap();
    assert_abs_diff_eq!(model.means(), array![[1.0 / 3.0], [0.75]], epsilon = 1e-12);
    let joint = array![[2.0 / 9.0, 1.0 / 6.0], [1.0 / 9.0, 0.5], [1.0 / 9.0, 0.5]];
    assert_abs_diff_eq!(model.scores(sample.features()).unwrap().exp(), joint, epsilon = 1e-12);
}

#[test]
fn memberships_share_a_row_between_classes() {
    let (rows, learner) = (Features::new(array![[0.0], [4.0]]).unwrap(), NaiveBayes::new());
    let model =
        learner.fit_memberships(&rows, array![[0.75, 0.25], [0.25, 0.75]].view(), &Context::new());
    assert_eq!(model.unwrap().means(), array![[1.0], [3.0]]);
}

#[test]
fn a_negative_count_is_refused() {
    let sample = Sample::new(array![[1.0, -1.0]], vec![0]).unwrap();
    let error = NaiveBayes::new().distribution(Multinomial).fit(&sample).unwrap_err();
    assert!(error.to_string().contains("row 0, column 1"), "{error}");
}

#[test]
fn a_feature_that_was_constant_but_for_rounding_is_not_looked_at() {
    let rows = array![[0.3, 0.0], [0.3, 1e-14], [0.1 + 0.2, 1e-13], [0.1 + 0.2, 1.1e-13]];
    let model = NaiveBayes::new().fit(&Sample::new(rows, vec![0, 0, 1, 1]).unwrap()).unwrap();
    let new = array![[0.31, 0.0], [0.29, 1e-13], [1e9, 0.0], [1e9, 1e-13]];
    assert_eq!(model.predict(&Features::new(new).unwrap()).unwrap(), [0, 1, 0, 1]);
}
