//! Generalised linear models, against their score equations, statsmodels 0.15 and scikit-learn 1.9.

use learnable_core::conformance::Battery;
use learnable_core::prelude::*;
use learnable_core::program::{Builder, Outcome};
use learnable_data::bundled;
use learnable_linear::{Family, Glm, GlmModel};
use ndarray::{Axis, concatenate};
use rstest::rstest;
use serde::{Deserialize, Serialize};

use crate::{assert_close, assert_refused, grid, sparse, standardised, uniform};

fn diabetes() -> Sample<f64> {
    let all = bundled::diabetes().sample();
    all.with_features(all.features().select_columns(&[0, 1, 2, 3]).unwrap()).unwrap()
}

#[rstest]
#[case(Family::Poisson, [0.0007925393, -0.06740943, 0.05124769, 0.00976455, 2.447239],
    [0.0002213504, 0.00565794, 0.0006357448, 0.0002186536, 0.02164691], [26611.53, 31.21538])]
#[case(Family::Gamma, [0.0002870032, -0.07447511, 0.05482531, 0.009912903, 2.41199],
    [0.001258619, 0.03233237, 0.003899964, 0.00129552, 0.12107], [195.1112, 0.2136986])]
#[case(Family::Tweedie, [0.0005042674, -0.07027587, 0.05306368, 0.009823288, 2.430819],
    [0.001250266, 0.03204993, 0.003718357, 0.001260107, 0.1208761], [2245.54, 2.578889])]
fn with_offsets_and_weights_it_is_statsmodels(
    #[case] family: Family,
    #[case] parameters: [f64; 5],
    #[case] errors: [f64; 5],
    #[case] deviance_and_dispersion: [f64; 2],
) {
    let sample = diabetes().with_weights((0..442).map(|row| f64::from(1 + row % 3)).collect());
    let offsets = Vec::from_iter((0..442).map(|row| (f64::from(row % 4) / 4.0).ln_1p()));
    let glm = Glm::new().family(family);
    let model = glm.fit_with_offsets(&sample.unwrap(), &offsets, &Context::new()).unwrap();
    // The figures of statsmodels take Poisson's dispersion to be 1.
    let spread = if family == Family::Poisson { deviance_and_dispersion[1].sqrt() } else { 1.0 };
    let errors = errors.map(|error| error * spread);
    let all_errors =
        model.standard_errors().iter().copied().chain([model.intercept_standard_error()]);
    let found = (model.weights().into_iter().copied().chain([model.intercept()]))
        .chain(all_errors.map(Option::unwrap))
        .chain([model.deviance(), model.dispersion().unwrap()]);
    for (found, expected) in
        found.zip([&parameters[..], &errors, &deviance_and_dispersion].concat())
    {
        assert_close([&found], &[expected], 1e-5);
    }
}

#[test]
fn with_a_penalty_it_is_scikit_learn() {
    let model =
        Glm::new().family(Family::Tweedie).alpha(2.0).fit(&standardised(&diabetes())).unwrap();
    assert_close(model.weights(), &[0.02329987, -0.02725016, 0.2041179, 0.1172919], 1e-6);
    assert_close([&model.intercept()], &[4.980894], 1e-6);
}

#[rstest]
fn the_score_equations_hold(
    #[values(1.0, 1.3, 2.0)] power: f64,
    #[values((0.0, true), (0.0, false), (0.1, true))] case: (f64, bool),
    #[values(1.0, 0.05)] density: f64,
) {
    let kept = uniform((600, 40), 2).mapv(|draw| f64::from(draw.abs() < density));
    let ((alpha, intercept), x) = (case, (uniform((600, 40), 1) + 0.3) * kept);
    let noise = grid((600, 1), 4, 3).column(0).mapv(|it| it + f64::from(power == 2.0));
    let offsets = uniform((600, 1), 4).column(0).to_vec();
    let y = (x.dot(&uniform((40, 1), 5).column(0)) + 4.0).exp() * noise;
    let dense = Sample::new(&x, y.to_vec()).unwrap();
    let glm = Glm::new().family(Family::Tweedie).power(power).alpha(alpha).fit_intercept(intercept);
    for sample in [sparse(&dense), dense] {
        let model = glm.fit_with_offsets(&sample, &offsets, &Context::new()).unwrap();
        assert!(model.converged() && (intercept || model.intercept() == 0.0));
        let means = Array1::from(model.predict_with_offsets(sample.features(), &offsets).unwrap());
        let slopes = (&means - &y) * means.powf(1.0 - power) / 600.0;
        let size = 1e-7 * means.powf(2.0 - power).mean().unwrap();
        assert!((x.t().dot(&slopes) + alpha * &model.weights()).iter().all(|it| it.abs() < size));
        assert!(!intercept || slopes.sum().abs() < size);
    }
}

/// Thirty levels of ten rows each, with a column for every level.
fn levels(count_of: impl Fn(usize) -> f64) -> Sample<f64> {
    let x = Array2::from_shape_fn((300, 30), |(row, level)| f64::from(row % 30 == level));
    Sample::new(x, (0..300).map(|row| count_of(row % 30)).collect()).unwrap()
}

#[test]
fn the_last_level_is_the_reference_and_log_ratios_have_their_known_errors() {
    let dense = levels(|level| level as f64 + 1.0);
    for sample in [sparse(&dense), dense] {
        let model = Glm::new().fit(&sample).unwrap();
        assert_eq!((model.weights()[29], model.standard_errors()[29]), (0.0, None));
        assert_close([&model.weights()[2]], &[0.1_f64.ln()], 1e-7);
        let variances = [model.standard_errors()[2], model.intercept_standard_error()];
        let expected = [1.0 / 30.0 + 1.0 / 300.0, 1.0 / 300.0];
        assert_close(&variances.map(|it| it.unwrap().powi(2)), &expected, 1e-6);
    }
}

#[rstest]
fn a_level_without_events_is_answered(#[values(0, 29)] empty: usize) {
    let sample = levels(|level| 2.0 * f64::from(level != empty));
    let free = Glm::new().fit(&sample).unwrap().predict(sample.features()).unwrap();
    assert_close(&free, sample.targets(), 1e-6);
    let model = Glm::new().for_tables().fit(&sample).unwrap();
    let held = model.predict(sample.features()).unwrap();
    assert!(model.converged() && (0.1..0.5).contains(&held[empty]), "{}", held[empty]);
}

#[rstest]
fn the_unit_of_the_target_changes_nothing(
    #[values(Family::Poisson, Family::Gamma, Family::Tweedie)] family: Family,
) {
    let (sample, glm) = (standardised(&diabetes()), Glm::new().family(family).for_tables());
    for unit in [1e-9, 1e9] {
        let other = sample.with_targets(sample.targets().iter().map(|y| y * unit).collect());
        let found = glm.fit(&other.unwrap()).unwrap();
        assert_close(found.weights(), glm.fit(&sample).unwrap().weights(), 1e-6);
    }
}

#[test]
fn what_has_no_meaning_is_refused() {
    let with = |targets: [f64; 2]| Sample::new(array![[0.0], [1.0]], targets.into()).unwrap();
    let (glm, sound, context) = (Glm::new(), with([1.0, 2.0]), Context::new());
    assert_refused(glm.fit(&with([1.0, -1.0])), "row 1 is -1");
    assert_refused(glm.fit(&with([0.0, 0.0])), "every target is 0");
    assert_refused(glm.clone().family(Family::Gamma).fit(&with([0.0, 1.0])), "`tweedie`");
    assert_refused(glm.clone().power(1.5).fit(&sound), "`family`");
    assert_refused(glm.clone().family(Family::Tweedie).power(2.5).fit(&sound), "from 1 to 2");
    assert_refused(glm.fit_with_offsets(&sound, &[0.0], &context), "1 offsets for 2 rows");
    assert_refused(glm.fit_with_offsets(&sound, &[0.0, 0.0_f64.ln()], &context), "row 1");
    assert!(!glm.max_iter(1).fit(&sound).unwrap().converged());
    let saturated = Glm::new().family(Family::Gamma).fit(&sound).unwrap();
    assert_eq!((saturated.dispersion(), saturated.standard_errors()), (None, &[None][..]));
}

#[test]
fn a_constant_column_has_no_weight() {
    let sample = diabetes();
    let x = concatenate![
        Axis(1),
        Array2::from_elem((442, 1), 0.1),
        sample.features().to_dense().unwrap()
    ];
    let model = Glm::new().fit(&sample.with_features(x).unwrap()).unwrap();
    assert_eq!((model.weights()[0], model.standard_errors()[0]), (0.0, None));
}

#[test]
fn the_running_form_gives_the_same_means() {
    let sample = diabetes();
    let (model, (mut builder, rows)) = (Glm::new().fit(&sample).unwrap(), Builder::of_array(4));
    let Outcome::Number(mean) = model.lower(&mut builder, &rows).unwrap() else { panic!() };
    let rows = Features::new(sample.features().to_dense().unwrap()).unwrap();
    let found = builder.finish().apply(&rows, &[mean]).unwrap();
    assert_close(&found[0], &model.predict(&rows).unwrap(), 1e-14);
}

/// Lifts the battery's targets, some of which are negative.
#[derive(Serialize, Deserialize)]
struct Lifted<V>(V);

impl Learner<f64> for Lifted<Glm> {
    type Model = Lifted<GlmModel>;

    fn fit_with(&self, sample: &Sample<f64>, context: &Context) -> Result<Self::Model> {
        let lifted = sample.with_targets(sample.targets().iter().map(|y| y + 2.0).collect())?;
        self.0.fit_with(&lifted, context).map(Lifted)
    }

    fn uses_weights(&self) -> bool {
        self.0.uses_weights()
    }
}

impl Regressor for Lifted<GlmModel> {
    fn predict(&self, features: &Features) -> Result<Vec<f64>> {
        Ok(self.0.predict(features)?.into_iter().map(|y| y - 2.0).collect())
    }
}

#[rstest]
fn it_conforms(#[values(Family::Poisson, Family::Gamma, Family::Tweedie)] family: Family) {
    let battery = Battery::regressor(Lifted(Glm::new().family(family))).with_column_units();
    battery.with_names().with_serde().with_resources().run().unwrap();
}
