use approx::assert_relative_eq;
use learnable_core::conformance::Battery;
use learnable_core::prelude::*;
use learnable_core::{Target, metrics};
use learnable_data::bundled;
use learnable_neighbors::{Algorithm, Knn, KnnClassifier, KnnRegressor, Weights};
use rstest::rstest;
use serde_json::{Value, json};

fn even_and_odd<T: Target>(sample: &Sample<T>) -> [Sample<T>; 2] {
    [0, 1].map(|first| sample.select(&Vec::from_iter((first..sample.n_rows()).step_by(2))).unwrap())
}

fn at(value: f64) -> Features {
    Features::new(array![[value]]).unwrap()
}

#[rstest]
fn conforms(
    #[values(Algorithm::Brute, Algorithm::KdTree)] algorithm: Algorithm,
    #[values(Weights::Uniform, Weights::Distance)] weights: Weights,
) {
    let knn = Knn::new().algorithm(algorithm).weights(weights);
    let classifier = Battery::classifier(knn.clone()).with_scores().with_probabilities();
    classifier.with_names().with_serde().tolerance(0.0).run().unwrap();
    Battery::regressor(knn).with_names().with_serde().tolerance(0.0).run().unwrap();
}

#[rstest]
#[case(Weights::Uniform, 23, 104.857_142_857_142_86)]
#[case(Weights::Distance, 22, 103.938_989_582_452_42)]
fn classifies_as_scikit_learn(#[case] weights: Weights, #[case] errors: usize, #[case] sum: f64) {
    let [train, test] = even_and_odd(&bundled::wdbc().sample());
    let model = Knn::new().n_neighbors(7).weights(weights).fit(&train).unwrap();
    let predicted = model.predict(test.features()).unwrap();
    assert_eq!(metrics::mistakes(test.targets(), &predicted).unwrap(), errors);
    let probabilities = model.probabilities(test.features()).unwrap();
    assert_relative_eq!(probabilities.column(1).sum(), sum, max_relative = 1e-12);
}

#[rstest]
#[case(Weights::Uniform, 4_088.110_351_833_040_6)]
#[case(Weights::Distance, 4_064.566_504_965_636)]
fn regresses_as_scikit_learn(#[case] weights: Weights, #[case] expected: f64) {
    let [train, test] = even_and_odd(&bundled::diabetes().sample());
    let model = Knn::new().n_neighbors(7).weights(weights).fit(&train).unwrap();
    let predicted = model.predict(test.features()).unwrap();
    let error = metrics::mean_squared_error(test.targets(), &predicted).unwrap();
    assert_relative_eq!(error, expected, max_relative = 1e-12);
}

#[test]
fn a_tied_vote_goes_to_the_lowest_class() {
    let sample = Sample::new(array![[0.0], [3.0], [9.0]], vec![2, 1, 0]).unwrap();
    assert_eq!(Knn::new().n_neighbors(2).fit(&sample).unwrap().predict(&at(0.0)).unwrap(), [1]);
}

#[test]
fn rows_at_distance_zero_take_all_the_weight() {
    let sample = Sample::new(array![[1.0], [1.0], [2.0]], vec![2.0, 4.0, 1e300]).unwrap();
    let model = Knn::new().n_neighbors(3).weights(Weights::Distance).fit(&sample).unwrap();
    assert_eq!(model.predict(&at(1.0)).unwrap(), [3.0]);
}

#[rstest]
fn the_mean_of_equal_targets_is_that_target(#[values(0.1, f64::MAX)] target: f64) {
    let sample = Sample::new(Array2::<f64>::zeros((11, 1)), vec![target; 11]).unwrap();
    let model = Knn::new().n_neighbors(11).fit(&sample).unwrap();
    assert_eq!(model.predict(&at(1.0)).unwrap(), [target]);
}

#[test]
fn more_neighbours_than_rows_are_refused() {
    let sample = Sample::new(array![[0.0], [1.0]], vec![0, 1]).unwrap();
    assert_eq!(
        Knn::new().fit(&sample).unwrap_err().to_string(),
        "setting `n_neighbors` is 5, but must be at most 2, the number of training rows"
    );
}

#[test]
fn settings_take_scikit_learns_spelling() {
    let settings = json!({"n_neighbors": 1, "weights": "distance", "algorithm": "kd_tree"});
    let knn: Knn = serde_json::from_value(settings).unwrap();
    let model = knn.fit(&bundled::wdbc().sample()).unwrap();
    assert_eq!((model.n_neighbors(), model.index().algorithm()), (1, Algorithm::KdTree));
    assert!(serde_json::from_value::<Knn>(json!({"k": 1})).is_err());
}

#[rstest]
#[case("/n_neighbors", json!(0))]
#[case("/n_neighbors", json!(3))]
#[case("/targets", json!([0]))]
#[case("/targets", json!([0, 1, 1]))]
fn a_damaged_model_is_refused(#[case] place: &str, #[case] value: Value) {
    let (knn, rows) = (Knn::new().n_neighbors(1), array![[0.0], [1.0]]);
    let mut stored = json!(knn.fit(&Sample::new(&rows, vec![0, 1]).unwrap()).unwrap());
    *stored["memory"].pointer_mut(place).unwrap() = value.clone();
    let error = serde_json::from_value::<KnnClassifier>(stored).unwrap_err();
    assert!(error.to_string().contains("damaged"), "{error}");

    let mut stored = json!(knn.fit(&Sample::new(&rows, vec![0.0, 1.0]).unwrap()).unwrap());
    *stored.pointer_mut(place).unwrap() = value;
    let error = serde_json::from_value::<KnnRegressor>(stored).unwrap_err();
    assert!(error.to_string().contains("damaged"), "{error}");
}

#[test]
fn a_stored_label_beyond_the_classes_is_refused() {
    let sample = Sample::new(array![[0.0], [1.0]], vec![0, 1]).unwrap();
    let mut stored = json!(Knn::new().n_neighbors(1).fit(&sample).unwrap());
    stored["n_classes"] = json!(1);
    assert!(serde_json::from_value::<KnnClassifier>(stored).is_err());
}

#[test]
fn the_unit_of_the_target_changes_nothing() {
    Battery::regressor(Knn::new()).with_target_units().run_table_checks().unwrap();
}

#[test]
fn an_index_finds_its_columns_by_name() {
    use learnable_core::{Column, Schema};
    let schema = Schema::new(["age", "spend"].map(Column::numeric).into()).unwrap();
    let rows = Features::table(array![[1.0, 9.0], [9.0, 1.0]], schema).unwrap();
    let index = learnable_neighbors::NeighborIndex::new(&rows).unwrap();
    let swapped = rows.select_columns(&[1, 0]).unwrap();
    assert_eq!(index.nearest(&swapped, 1).unwrap().rows, array![[0], [1]]);
    assert_eq!(index.within(&swapped, 0.5, &Context::new()).unwrap(), [[(0, 0.0)], [(1, 0.0)]]);
    let refusal = index.nearest(&rows.select_columns(&[0]).unwrap(), 1).unwrap_err();
    assert!(refusal.to_string().contains("`spend`"));
}
