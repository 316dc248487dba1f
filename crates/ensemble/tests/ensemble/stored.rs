//! Ensembles in a binary format, where their trees are packed.

use learnable_core::prelude::*;
use learnable_core::{Column, Schema};
use learnable_data::bundled::{diabetes, wdbc, wine};
use learnable_ensemble::{AdaBoost, Bagging, Criterion, Forest, GradientBoosting, Tree, Vote};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::tables::{as_numbers, sample, visits};

fn cbor(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::new();
    ciborium::into_writer(value, &mut bytes).unwrap();
    bytes
}

/// CBOR as model format 2 had it.
fn listed(model: &impl Serialize) -> Vec<u8> {
    cbor(&serde_json::to_value(model).unwrap())
}

fn is_read_back<M: Serialize + DeserializeOwned + PartialEq>(model: M) -> bool {
    let read = |bytes: &Vec<u8>| ciborium::from_reader::<M, _>(&bytes[..]).unwrap();
    [cbor(&model), listed(&model)].iter().all(|bytes| read(bytes) == model)
}

fn unevenly_weighted<T: learnable_core::Target>(sample: Sample<T>) -> Sample<T> {
    let weights = (0..sample.n_rows()).map(|row| (row as f64).sin().powi(8) * 1e3).collect();
    sample.with_weights(weights).unwrap()
}

#[test]
fn every_figure_of_every_node_is_read_back_exactly() {
    let (forest, shops) = (Forest::new().n_estimators(5), sample(&visits(400, 0), 0));
    for labelled in [shops.clone(), wine().sample(), unevenly_weighted(wdbc().sample())] {
        assert!(is_read_back(forest.fit(&labelled).unwrap()));
        assert!(is_read_back(forest.clone().criterion(Criterion::Entropy).fit(&labelled).unwrap()));
        assert!(is_read_back(Tree::new().ccp_alpha(0.01).fit(&labelled).unwrap()));
        assert!(is_read_back(AdaBoost::default().fit(&labelled).unwrap()));
        assert!(is_read_back(GradientBoosting::new().n_estimators(5).fit(&labelled).unwrap()));
    }
    let far = diabetes().sample().targets().iter().map(|y| 1e12 + y / 7.0).collect();
    let far = diabetes().sample().with_targets(far).unwrap();
    for numbered in [as_numbers(&shops), unevenly_weighted(diabetes().sample()), far] {
        assert!(is_read_back(forest.fit(&numbered).unwrap()));
        assert!(is_read_back(Bagging::new(Tree::new()).fit(&numbered).unwrap()));
        assert!(is_read_back(GradientBoosting::new().n_estimators(5).fit(&numbered).unwrap()));
    }
}

#[test]
fn a_vote_of_trees_with_levels_of_their_own_is_read_back() {
    let trees = [0, 1, 0].map(|seed| Tree::new().fit(&sample(&visits(200, seed), 0)).unwrap());
    assert!(is_read_back(Vote::new(trees.into()).unwrap()));
}

#[test]
fn a_packed_forest_is_less_than_half_as_long() {
    fn share(model: impl Serialize) -> f64 {
        cbor(&model).len() as f64 / listed(&model).len() as f64
    }
    let (forest, shops) = (Forest::new().n_estimators(20), sample(&visits(2000, 0), 0));
    let shares = [
        share(forest.fit(&wdbc().sample()).unwrap()),
        share(forest.fit(&diabetes().sample()).unwrap()),
        share(forest.fit(&shops).unwrap()),
        share(forest.fit(&as_numbers(&shops)).unwrap()),
    ];
    assert!(shares.iter().all(|&share| share < 0.5), "{shares:?}");
}

/// Stored models know their rows again by these. The figures were worked out apart, in Python.
#[test]
fn the_digests_of_a_sample_never_change() {
    let columns = vec![Column::categorical("sky", ["clear", "rain"]), Column::numeric("wind")];
    let days = Features::table(array![[1.0, 2.5], [0.0, f64::NAN]], Schema::new(columns).unwrap());
    let model = Bagging::new(Tree::new()).fit(&Sample::new(days.unwrap(), vec![0, 1]).unwrap());
    let stored = serde_json::to_value(model.unwrap()).unwrap();
    assert_eq!(stored["columns"], 2_059_379_628_542_964_u64);
    assert_eq!(stored["drawn_from"]["rows"], 3_374_227_908_825_557_u64);
}
