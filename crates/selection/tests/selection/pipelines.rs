//! Pipelines around real learners.

use std::sync::Arc;

use learnable_core::conformance::Battery;
use learnable_core::prelude::*;
use learnable_linear::{Logistic, Ridge};
use learnable_selection::{
    MaxAbsScaler, MinMaxScaler, Pipeline, PipelineModel, StandardScaler, loss,
};

#[test]
fn they_pass_the_battery() {
    let classifier = Pipeline::new(MinMaxScaler::new(), Logistic::new().tol(1e-10));
    Battery::classifier(classifier)
        .with_scores()
        .with_probabilities()
        .with_names()
        .with_serde()
        .run()
        .unwrap();
    let steps = Pipeline::new(StandardScaler::new(), MaxAbsScaler::new());
    Battery::transform(steps.clone()).with_names().with_serde().dense_only().run().unwrap();
    Battery::regressor(steps.then(Ridge::new()))
        .with_names()
        .with_serde()
        .dense_only()
        .run()
        .unwrap();
}

#[test]
fn new_rows_are_scaled_as_the_training_rows_were() {
    // The scaled rows are ∓1, so the slope is Σxy / (Σx² + α) = 4 / 4, about the mean target 2.
    let train = Sample::new(array![[100.0], [300.0]], vec![0.0, 4.0]).unwrap();
    let model = Pipeline::new(StandardScaler::new(), Ridge::new().alpha(2.0)).fit(&train).unwrap();
    let predicted = model.predict(&Features::new(array![[500.0]]).unwrap()).unwrap();
    assert!((predicted[0] - 5.0).abs() < 1e-12);
}

#[test]
fn models_behind_pointers_compose() {
    let train = Sample::new(array![[-100.0], [100.0]], vec![0, 1]).unwrap();
    let pipeline = Pipeline::new(StandardScaler::new(), Logistic::new());
    let plain = pipeline.fit(&train).unwrap();
    let step: Arc<dyn Transform> = Arc::new(plain.step().clone());
    let model: Box<dyn Probabilities> = Box::new(plain.model().clone());
    let joined = PipelineModel::new(step, &model);
    assert_eq!(loss::log_loss(&joined, &train).unwrap(), loss::log_loss(&plain, &train).unwrap());
}
