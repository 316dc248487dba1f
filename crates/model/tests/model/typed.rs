//! What the typed API fits can be saved, and shows what it learned.

use learnable_certify::{Conformal, HoldOut};
use learnable_core::prelude::*;
use learnable_core::{Column, Learned, Schema};
use learnable_data::bundled::{diabetes, iris};
use learnable_data::{Frame, Series};
use learnable_kernel::Svm;
use learnable_linear::{LeastSquares, Logistic, Ridge};
use learnable_manifold::Pca;
use learnable_mixture::KMeans;
use learnable_model::{
    AnyClusterer, AnyLearner, AnyRegressor, Chain, Inputs, Layout, Model, Prepared, Recipe, Role,
};
use learnable_selection::{
    Candidates, MinMaxScaler, OneHotEncoder, Pipeline, Search, StandardScaler, loss,
};

fn reopened(model: Result<Model>) -> Model {
    Model::from_bytes(&model.unwrap().to_bytes().unwrap()).unwrap()
}

#[test]
fn a_certified_search_over_pipelines_is_saved_whole() {
    let (sample, classes) = (iris().sample(), iris().classes().clone());
    let behind_steps = |c| Pipeline::new(MinMaxScaler::new(), Pca::new()).then(Svm::new().c(c));
    let search =
        Search::new(Candidates::from_iter([1e-3, 10.0].map(behind_steps)), loss::error_rate);
    let certified = HoldOut::new().certify(&search, &sample).unwrap();
    let named = certified.certificate().clone().with_class_names(classes.names());
    let model = reopened(Model::classifier(Inputs::array(4), certified.clone(), classes));

    assert_eq!(model.certificate(), Some(&named));
    assert_eq!(Vec::from_iter(model.steps().iter().map(|it| it.name())), ["scale", "pca"]);
    let predicted = model.as_classifier().unwrap().0.predict(sample.features()).unwrap();
    assert_eq!((model.name(), predicted), ("svm", certified.predict(sample.features()).unwrap()));
}

#[test]
fn intervals_keep_their_reach() {
    let sample = diabetes().sample();
    let certified = Conformal::new().intervals(&Ridge::new(), &sample, &Context::new()).unwrap();
    let reach = certified.model().reach();
    let model = reopened(Model::regressor(Inputs::array(10), certified));
    assert_eq!(model.conformal_reach(), Some(reach));
}

#[test]
fn coefficients_are_in_the_table_s_own_names_and_units() {
    let columns = vec![Column::numeric("metres"), Column::categorical("plan", ["plus", "basic"])];
    let cells = array![[100.0, 0.0], [300.0, 1.0], [700.0, 0.0], [900.0, 1.0], [400.0, 1.0]];
    let prices = cells.outer_iter().map(|row| 5.0 + 0.02 * row[0] - 3.0 * row[1]).collect();
    let table = Features::table(cells, Schema::new(columns.clone()).unwrap()).unwrap();
    let steps = Pipeline::new(StandardScaler::new(), OneHotEncoder::new());
    let fitted = steps.then(LeastSquares::new()).fit(&Sample::new(table, prices).unwrap()).unwrap();
    let roles = columns.into_iter().map(|column| (column, Role::Feature));
    let layout =
        Layout::new(roles.chain([(Column::numeric("price"), Role::Target)]), true).unwrap();

    let table = Model::regressor(Inputs::Table(layout), fitted).unwrap().learned().unwrap();
    assert_eq!(table.features, ["metres", "plan=basic", "plan=plus"]);
    assert_eq!((&*table.rows[0], table.ranking.unwrap()[0]), ("price", 0));
    let Learned::Coefficients { weights, intercepts } = table.array else { panic!() };
    let found = [weights[(0, 0)], intercepts[0] + weights[(0, 1)], intercepts[0] + weights[(0, 2)]];
    assert!(found.iter().zip([0.02, 2.0, 5.0]).all(|(a, b)| (a - b).abs() < 1e-9), "{found:?}");
}

#[test]
fn the_one_function_of_two_classes_is_the_second_s() {
    let (classes, labels) = Classes::encode(&["no", "no", "yes", "yes"]);
    let sample = Sample::new(array![[0.0], [1.0], [2.0], [3.0]], labels).unwrap();
    let model = Model::classifier(Inputs::array(1), Logistic::new().fit(&sample).unwrap(), classes);
    let table = model.unwrap().learned().unwrap();
    assert_eq!(table.rows, ["yes"]);
    assert!(matches!(table.array, Learned::Coefficients { weights, .. } if weights[(0, 0)] > 0.0));
}

#[test]
fn centres_are_scaled_back() {
    let rows = Features::new(array![[10.0], [12.0], [500.0], [504.0]]).unwrap();
    let steps = Chain::new([
        StandardScaler::new().into(),
        learnable_model::AnyStep::from(MinMaxScaler::new()),
    ]);
    let fitted = Pipeline::new(steps, AnyClusterer::from(KMeans::new().n_clusters(2))).fit(&rows);
    let table = Model::clustering(Inputs::array(1), fitted.unwrap()).unwrap().learned().unwrap();
    let Learned::Centers(centres) = table.array else { panic!() };
    let (a, b) = (centres[(0, 0)], centres[(1, 0)]);
    assert!((a.min(b) - 11.0).abs() < 1e-9 && (a.max(b) - 502.0).abs() < 1e-9, "{centres}");
}

#[test]
fn a_model_of_a_table_finds_its_columns_however_its_inputs_were_described() {
    let frame = |names: [&str; 2], cells: [&[f64]; 2]| {
        Frame::new(
            names.into_iter().zip(cells).map(|(name, it)| Series::numbers(name, it.to_vec())),
        )
    };
    let table = frame(["a", "b"], [&[1.0, 2.0, 4.0], &[5.0, 3.0, 9.0]]).unwrap().features(&[0, 1]);
    let sample = Sample::new(table.unwrap(), vec![1.0, 2.0, 4.0]).unwrap();
    let swapped = frame(["b", "a"], [&[1000.0], &[5.0]]).unwrap();
    for inputs in [Inputs::of(sample.features()), Inputs::array(2)] {
        let model = reopened(Model::regressor(inputs, LeastSquares::new().fit(&sample).unwrap()));
        let answer = model.predict(&swapped).unwrap().answers.iter().next().unwrap();
        assert!((answer.number.unwrap() - 5.0).abs() < 1e-6, "{answer:?}");
    }
}

#[test]
fn a_loaded_model_goes_on_behind_its_fitted_steps() {
    let sample = diabetes().sample();
    let recipe = |name, count| {
        let learner = AnyLearner::named(name).unwrap();
        let learner = learner.clone().set("n_estimators", count).unwrap_or(learner);
        Recipe::new(Chain::new([StandardScaler::new().into()]), learner)
    };
    let begun = recipe("gradient-boosting", 3).fit(&sample).unwrap();
    let model = reopened(Model::regressor(Inputs::of(sample.features()), begun));
    let resumed = |name| recipe(name, 8).resume(model.as_regressor().unwrap(), &sample);
    let predicted =
        |it: Result<Prepared<AnyRegressor>>| it.unwrap().predict(sample.features()).unwrap();
    assert_eq!(
        predicted(resumed("gradient-boosting")),
        predicted(recipe("gradient-boosting", 8).fit(&sample))
    );
    let error = resumed("ridge").unwrap_err().to_string();
    assert_eq!(error, "ridge cannot go on from a model that gradient-boosting fitted");
}

#[test]
fn chances_are_not_shown_as_centres() {
    let learned = |law: &str| {
        let bayes = AnyLearner::named("naive-bayes").unwrap().set("distribution", law).unwrap();
        bayes.fit(&iris().sample()).unwrap().fitted().learned()
    };
    assert!(learned("gaussian").is_some() && learned("multinomial").is_none());
}
