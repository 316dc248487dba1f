//! A stopped ensemble keeps its members, but nothing is claimed of it as if it were whole.

use std::ops::ControlFlow;

use learnable_certify::{Conformal, HoldOut, Transfer, Voting};
use learnable_core::prelude::*;
use learnable_ensemble::Forest;
use learnable_model::{AnyLearner, AnyStep, Chain, Inputs, Model, Pipeline};
use learnable_selection::{Candidates, CrossValidation, Search, loss};

/// Stops an ensemble after five members, if its own reports are no deeper than `depth`.
fn stop(depth: usize) -> Context {
    Context::new().threads(1).observer(move |progress| match progress.task {
        "boosting" | "fitting members" if progress.done == 5 && progress.depth <= depth => {
            ControlFlow::Break(())
        }
        _ => ControlFlow::Continue(()),
    })
}

#[test]
fn a_stopped_model_says_so_after_saving_and_loading() {
    let wine = learnable_data::bundled::wine().sample();
    for name in ["forest", "extra-trees", "bagging", "adaboost", "gradient-boosting"] {
        let steps = Chain::new([AnyStep::named("standard").unwrap()]);
        let pipeline = Pipeline::new(steps, AnyLearner::named(name).unwrap());
        let (fitted, classes) =
            (pipeline.fit_with(&wine, &stop(0)), Classes::encode(&["a", "b", "c"]));
        let model = Model::classifier(Inputs::array(13), fitted.unwrap(), classes.0).unwrap();
        let summary = Model::from_bytes(&model.to_bytes().unwrap()).unwrap().summary();
        assert!(!summary.converged && summary.shortfall().unwrap().contains("stopped"), "{name}");
    }
}

#[test]
fn searches_and_certificates_end_with_the_error() {
    let (tumours, forest) =
        (learnable_data::bundled::wdbc().sample(), Forest::new().n_estimators(9));
    let (last_fit, any_fit) = (stop(0), stop(usize::MAX));
    let outcomes = [
        HoldOut::new().certify_with(&forest, &tumours, &any_fit).err(),
        Voting::tandem().certify_with(&forest, &tumours, &any_fit).err(),
        Transfer::new().certify_with(&forest, &tumours, tumours.features(), &any_fit).err(),
        Conformal::new().label_sets(&forest, &tumours, &any_fit).err(),
        CrossValidation::new().run(&forest, &tumours, loss::error_rate, &any_fit).err(),
        Search::new(Candidates::grid(forest.clone()), loss::error_rate)
            .fit_with(&tumours, &last_fit)
            .err(),
    ];
    for (place, outcome) in outcomes.iter().enumerate() {
        assert!(matches!(outcome, Some(Error::Stopped)), "{place}: {outcome:?}");
    }
}
