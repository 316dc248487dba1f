//! The enums behave as what they wrap.

use learnable_core::conformance::Battery;
use learnable_core::prelude::*;
use learnable_model::{AnyLearner, AnyStep, Chain, Figure, Inputs, Model};
use learnable_selection::Pipeline;

use crate::{models, outputs, rows};

fn named(name: &str) -> AnyLearner {
    AnyLearner::named(name).unwrap()
}

fn chain(names: &[&str]) -> Chain<AnyStep> {
    Chain::new(names.iter().map(|name| AnyStep::named(name).unwrap()))
}

#[test]
fn they_pass_the_battery() {
    Battery::classifier(named("lda")).with_probabilities().with_serde().run().unwrap();
    Battery::classifier(named("perceptron")).with_serde().run().unwrap();
    Battery::regressor(Pipeline::new(chain(&[]), named("ridge"))).with_serde().run().unwrap();
    Battery::transform(chain(&["standard", "maxabs"])).with_serde().dense_only().run().unwrap();
}

#[test]
fn every_classifier_learns_a_threshold() {
    for model in models().iter().filter(|model| model.as_classifier().is_some()) {
        let predicted = outputs(model, &rows()).unwrap();
        assert_eq!(predicted[..8], [0., 0., 0., 0., 1., 1., 1., 1.], "{}", model.name());
    }
}

#[test]
fn each_step_of_a_chain_is_fitted_to_the_output_of_the_one_before() {
    let rows = Features::new(array![[1.0], [1.0], [1.0], [5.0]]).unwrap();
    let fitted = chain(&["standard", "maxabs"]).fit(&rows).unwrap();
    let found = fitted.transform(&rows).unwrap().to_dense().unwrap();
    assert!((found[(0, 0)] + 1.0 / 3.0).abs() < 1e-15 && found[(3, 0)] == 1.0);
}

#[test]
fn the_wrong_task_is_refused_with_the_models_that_do_it() {
    let error = named("svm").fit(&Sample::new(rows(), vec![0.5; 8]).unwrap()).unwrap_err();
    assert!(error.to_string().starts_with("svm does not regress; these do: svr, "), "{error}");
}

#[test]
fn the_dual_objective_is_summed_over_machines() {
    // Two points at distance d have the dual objective 2/d², and here d is 1, 2 and 3.
    let sample = Sample::new(array![[0.0], [1.0], [3.0]], vec![0, 1, 2]).unwrap();
    let svm = named("svm").set("kernel", "linear").unwrap().set("c", "inf").unwrap();
    let details = svm.fit(&sample).unwrap().summary().details;
    assert!(details.contains(&("support_vectors", Figure::Count(3))));
    let expected = 2.0 + 2.0 / 4.0 + 2.0 / 9.0;
    assert!(details.iter().any(|detail| {
        matches!(detail, ("dual_objective", Figure::Real(sum)) if (sum - expected).abs() < 1e-9)
    }));
}

#[test]
fn parts_that_do_not_belong_together_make_no_model() {
    let model = &models()[0];
    let (pipeline, classes) = model.as_classifier().unwrap();
    let wide = Model::classifier(Inputs::array(2), pipeline.clone(), classes.clone());
    assert!(matches!(wide, Err(Error::Width { expected: 1, found: 2, .. })));
    let unnamed = Model::classifier(Inputs::array(1), pipeline.clone(), Classes::new(&["a"]));
    assert_eq!(unnamed.unwrap_err().to_string(), "there are 1 names for 2 classes");
}
