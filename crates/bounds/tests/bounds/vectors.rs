//! `vectors.json` and `decisions.json` list inputs, and values that were computed apart from this
//! crate.

use learnable_bounds::{Bound, Error, Value};
use serde_json::Value as Json;

pub(crate) struct Vector {
    pub(crate) bound: &'static Bound,
    pub(crate) inputs: Vec<(&'static str, Value)>,
    /// Null if the inputs must be refused.
    pub(crate) value: Json,
}

pub(crate) fn vectors() -> Vec<Vector> {
    let files = [include_str!("vectors.json"), include_str!("decisions.json")];
    let rows = files.map(|file| serde_json::from_str::<Vec<Json>>(file).unwrap()).concat();
    let vector = |row: &Json| {
        let bound = Bound::find(row["id"].as_str().unwrap()).unwrap();
        assert_eq!(row["inputs"].as_object().unwrap().len(), bound.inputs().len(), "{row}");
        let inputs = bound.inputs().iter().map(|i| (i.name, value(&row["inputs"][i.name])));
        Vector { bound, inputs: inputs.collect(), value: row["value"].clone() }
    };
    rows.iter().map(vector).collect()
}

fn value(json: &Json) -> Value {
    let number = json.as_f64().map(Value::Number);
    let list = serde_json::from_value(json.clone()).ok().map(Value::List);
    number.or(list).unwrap_or_else(|| Value::Vectors(serde_json::from_value(json.clone()).unwrap()))
}

#[test]
fn every_value_and_refusal_matches() {
    let mismatch = |Vector { bound, inputs, value }| {
        let found = bound.evaluate(&inputs);
        let matches = match (&found, value.as_f64()) {
            (Err(Error::Domain { .. }), None) => true,
            (Ok(found), Some(expected)) if value.is_u64() => *found == expected,
            (Ok(found), Some(0.0)) => found.abs() <= 1e-15,
            (Ok(found), Some(expected)) => (found / expected - 1.0).abs() <= 1e-10,
            _ => false,
        };
        (!matches).then(|| format!("{} {inputs:?}: {found:?}, not {value}", bound.id()))
    };
    assert!(vectors().len() > 300);
    let mismatches: Vec<_> = vectors().into_iter().filter_map(mismatch).collect();
    assert!(mismatches.is_empty(), "{}", mismatches.join("\n"));
}
