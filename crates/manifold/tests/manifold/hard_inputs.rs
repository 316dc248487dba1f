use learnable_core::prelude::*;
use learnable_data::generate;
use learnable_manifold::*;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::{assert_refused, roll};

#[test]
fn lle_embeds_rows_that_are_all_present_twice() {
    let twice = roll(0..300).select(&Vec::from_iter((0..600).map(|row| row % 300))).unwrap();
    let model = Lle::new().n_neighbors(15).fit(&twice).unwrap();
    assert!(model.converged() && model.embedding().iter().all(|value| value.is_finite()));
    // A row that was its own neighbour would rebuild itself, and never meet its copy.
    let alone = Lle::new().n_neighbors(1).fit(&twice).unwrap();
    assert_eq!(alone.connected_components(), 300);
}

#[test]
fn lle_says_how_many_neighbours_are_possible() {
    assert_refused(Lle::new().n_neighbors(3).fit(&roll(0..3)), "at most 2");
}

#[test]
fn isomap_counts_and_joins_far_blobs() {
    let centres = array![[0.0, 0.0], [100.0, 0.0]];
    let blobs = generate::blobs(80, centres.view(), 1.0, &Context::new()).unwrap();
    let model = Isomap::new().n_neighbors(5).fit(blobs.features()).unwrap();
    assert_eq!((model.connected_components(), model.graph().components().count()), (2, 1));
    let apart = (model.embedding()[(0, 0)] - model.embedding()[(1, 0)]).abs();
    assert!((90.0..115.0).contains(&apart), "{apart}");
}

#[test]
fn square_tables_are_refused_at_once_with_the_way_out() {
    let rows = roll(0..200_000);
    assert_refused(Isomap::new().fit(&rows), "n_landmarks");
    assert_refused(Mds::new().fit(&rows), "PCA");
}

#[test]
fn bad_settings_and_distances_are_named() {
    let rows = roll(0..20);
    assert_refused(Pca::new().n_components(4).fit(&rows), "`n_components`");
    assert_refused(Isomap::new().n_landmarks(2).fit(&rows), "landmarks, 2");
    assert_refused(Isomap::new().radius(f64::NAN).fit(&rows), "`radius`");
    assert_refused(Lle::new().reg(0.0).fit(&rows), "`reg`");
    assert_refused(Eigenmap::new().n_components(usize::MAX).fit(&rows), "`n_components`");
    assert_refused(Eigenmap::new().n_neighbors(usize::MAX).fit(&rows), "at most 19");
    let mds = Mds::new().metric(Metric::Precomputed).n_components(1);
    assert_refused(mds.fit(&Features::new(array![[0.0, 1.0], [2.0, 0.0]]).unwrap()), "symmetric");
    assert_refused(mds.fit(&Features::new(array![[0.0, -1.0], [-1.0, 0.0]]).unwrap()), "negative");
}

/// Every form of `value` in which one whole number, or one list, is changed.
fn damaged(value: &Value) -> Vec<Value> {
    let within = |key: &dyn serde_json::value::Index| {
        let put = |part| {
            let mut whole = value.clone();
            whole[key] = part;
            whole
        };
        damaged(&value[key]).into_iter().map(put).collect::<Vec<_>>()
    };
    match value {
        Value::Number(number) if number.is_u64() => vec![0.into(), 1000.into()],
        Value::Object(fields) => fields.keys().flat_map(|key| within(key)).collect(),
        Value::Array(items) if !items.is_empty() => {
            [within(&0), vec![items[1..].into(), Value::Array(vec![])]].concat()
        }
        _ => vec![],
    }
}

#[test]
fn a_damaged_model_is_refused_or_harmless() {
    fn refusals<M: Transform + Serialize + DeserializeOwned>(model: Result<M>) -> usize {
        let forms = damaged(&serde_json::to_value(model.unwrap()).unwrap()).into_iter();
        let works = |form| serde_json::from_value::<M>(form).ok()?.transform(&roll(5..20)).ok();
        forms.map(works).filter(Option::is_none).count()
    }
    let rows = roll(0..12);
    assert!(refusals(Pca::new().fit(&rows)) > 0 && refusals(Mds::new().fit(&rows)) > 0);
    assert!(refusals(Isomap::new().n_landmarks(5).fit(&rows)) > 0);
    assert!(refusals(Lle::new().fit(&rows)) > 0 && refusals(Eigenmap::new().fit(&rows)) > 0);
}
