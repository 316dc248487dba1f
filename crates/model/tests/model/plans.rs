//! Tuning and certifying by a plan.

use learnable_certify::{Compression, Conformal, HoldOut, Margin, Method, PickToLearn, Transfer};
use learnable_core::prelude::*;
use learnable_core::{Column, Schema};
use learnable_data::bundled;
use learnable_model::{
    AnyLearner, AnyStep, Certifier, Chain, Inputs, Layout, Model, Plan, Recipe, Role, Trained,
};
use learnable_selection::CrossValidation;

fn svm(c: &str) -> Recipe {
    let learner = AnyLearner::named("svm").unwrap().set("gamma", "0.02").unwrap();
    Recipe::new(Chain::new([AnyStep::named("standard").unwrap()]), learner.set("c", c).unwrap())
}

fn train(plan: Plan) -> Result<Trained> {
    let wdbc = bundled::wdbc();
    plan.classify(Inputs::array(30), wdbc.classes().clone(), &wdbc.sample(), &Context::new())
}

fn search() -> Plan {
    Plan::search(["1e-6", "3"].map(svm).into_iter().collect(), CrossValidation::new())
}

#[test]
fn every_certificate_comes_back_from_the_file_with_its_model() {
    let rows = bundled::wdbc().sample().features().clone();
    for (certifier, method) in [
        (Certifier::HoldOut(HoldOut::new()), Method::HoldOut),
        (Certifier::PickToLearn(PickToLearn::new()), Method::PickToLearn),
        (Certifier::Transfer(Transfer::new(), rows.clone()), Method::Transfer),
        (Certifier::Conformal(Conformal::new()), Method::Conformal),
        (Certifier::Compression(Compression::new()), Method::Compression),
        (Certifier::Margin(Margin::new()), Method::Margin),
    ] {
        let model = train(Plan::new(svm("3")).certifier(certifier)).unwrap().model;
        let loaded = Model::from_bytes(&model.to_bytes().unwrap()).unwrap();
        assert_eq!(loaded.certificate().unwrap().method(), method);
        assert_eq!(loaded.certificate(), model.certificate());
        assert_eq!(loaded.conformal_reach().is_some(), method == Method::Conformal);
        assert_eq!(crate::outputs(&loaded, &rows).unwrap(), crate::outputs(&model, &rows).unwrap());
    }
}

#[test]
fn a_certified_search_gives_the_certificate_of_its_winner() {
    let certified = |plan: Plan| train(plan.certifier(Certifier::HoldOut(HoldOut::new()))).unwrap();
    let (tuned, alone) = (certified(search()), certified(Plan::new(svm("3"))));
    assert_eq!((tuned.best_index, tuned.losses.len()), (1, 2));
    assert_eq!(tuned.model.certificate(), alone.model.certificate());

    let union = train(search().certifier(Certifier::GridUnion(HoldOut::new()))).unwrap();
    assert_eq!((union.best_index, union.losses.len()), (1, 0));
    assert!(
        union.model.certificate().unwrap().bound() > alone.model.certificate().unwrap().bound()
    );
}

#[test]
fn tuning_is_refused_where_it_would_void_the_certificate() {
    let error = train(search().certifier(Certifier::Margin(Margin::new()))).unwrap_err();
    assert!(error.to_string().contains("the rows that tuning would use"));
}

fn layout(columns: &[Column]) -> Inputs {
    Inputs::Table(Layout::new(columns.iter().map(|it| (it.clone(), Role::Feature)), true).unwrap())
}

/// The age tells the class, of which the last two rows have a third.
fn customers() -> ([Column; 2], Classes, Sample<usize>) {
    let columns =
        [Column::numeric("age"), Column::categorical("plan", ["basic", "plus", "unused"])];
    let cells = Array2::from_shape_fn((40, 2), |(row, at)| [row, row % 2][at] as f64);
    let features = Features::table(cells, Schema::new(columns.to_vec()).unwrap()).unwrap();
    let labels = (0..40).map(|row| row / 19).collect();
    (columns, Classes::new(&["a", "b", "c"]), Sample::new(features, labels).unwrap())
}

fn encoded(learner: &str) -> Plan {
    let steps = Chain::new([AnyStep::named("one-hot").unwrap()]);
    Plan::new(Recipe::new(steps, AnyLearner::named(learner).unwrap()))
}

#[test]
fn a_layout_that_contradicts_the_sample_is_refused() {
    let ([age, plan], classes, sample) = customers();
    let renumbered = Column::categorical("plan", ["plus", "basic", "unused"]);
    for columns in [[plan, age.clone()], [age.clone(), renumbered], [age, Column::numeric("plan")]]
    {
        let trained =
            encoded("knn").classify(layout(&columns), classes.clone(), &sample, &Context::new());
        assert!(trained.unwrap_err().to_string().contains("the layout and the sample differ"));
    }
}

#[test]
fn a_model_has_only_the_levels_and_classes_of_its_training_rows() {
    let (columns, classes, sample) = customers();
    let sample = sample.select(&Vec::from_iter(19..40)).unwrap();
    let model = encoded("logistic")
        .classify(layout(&columns), classes, &sample, &Context::new())
        .unwrap()
        .model;
    assert_eq!(model.inputs().schema().unwrap().columns()[1].levels().unwrap(), ["basic", "plus"]);
    assert_eq!(model.as_classifier().unwrap().1.names(), ["b", "c"]);
}

#[test]
fn sets_are_not_promised_to_hold_classes_that_training_lacks() {
    let names = Vec::from_iter((0..60).map(|row| if row < 30 { row % 2 } else { row }.to_string()));
    let (classes, labels) = Classes::encode(&names);
    let sample =
        Sample::new(Array2::from_shape_fn((60, 1), |(row, _)| row as f64), labels).unwrap();
    let plan = encoded("knn").certifier(Certifier::Conformal(Conformal::new()));
    let error = plan.classify(Inputs::array(1), classes, &sample, &Context::new()).unwrap_err();
    assert!(error.to_string().contains("a class that no training row has"));
}
