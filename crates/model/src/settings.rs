//! Lists and changes settings through their serde form, so that no learner needs a parser.

use ciborium::Value;
use learnable_core::{Error, Result, quoted};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde::de::value::MapDeserializer;

use crate::spelling;
use crate::typed::{self, Typed};

/// The name and value of each of `settings`. [`change`] reads each value back exactly.
///
/// # Panics
/// Unless their serde form is a struct, as that of all built-in settings is.
pub fn list(settings: &impl Serialize) -> Vec<(String, String)> {
    // The form is CBOR's, since JSON has no infinity.
    let form = Value::serialized(settings).ok().and_then(|form| form.into_map().ok());
    let fields = form.expect("built-in settings are structs of plain values");
    fields.iter().map(|(name, value)| (spell(name), spell(value))).collect()
}

/// `settings` with `text` read as the type of the setting `name`, as in
/// [`AnyLearner::set`](crate::AnyLearner::set). Errors call the settings `owner`.
///
/// # Panics
/// Unless their serde form is a struct, as that of all built-in settings is.
pub fn change<S: Serialize + DeserializeOwned>(
    settings: &S,
    owner: &str,
    name: &str,
    text: &str,
) -> Result<S> {
    let fields = list(settings);
    let names: Vec<_> = fields.iter().map(|(name, _)| name.as_str()).collect();
    let Some(&known) = names.iter().find(|known| spelling::same(known, name)) else {
        let (name, advice) = (quoted(name), spelling::advice(name, &names));
        return Err(Error::unsupported(format!("{owner} has no setting {name}; {advice}")));
    };
    let with = |text: &str| {
        let values = fields
            .iter()
            .map(|(name, old)| (name.as_str(), Typed::new(if name == known { text } else { old })));
        S::deserialize(MapDeserializer::new(values))
    };
    // Serde reads a flattened setting before it knows the type, and so takes `100.0` for no count.
    let as_count = |refusal| typed::whole(text).map_or(Err(refusal), |it| with(&it.to_string()));
    with(text).or_else(as_count).map_err(|refusal| {
        // Refusing a word, a setting lists the words that it takes, or else names its type.
        let refusal = with("?").err().unwrap_or(refusal);
        Error::setting(known, quoted(text), typed::expectation(&refusal))
    })
}

/// Whether one of the `listed` settings speaks of the features as they are, so that they must not
/// be standardised.
pub(crate) fn take_raw_features(listed: &[(String, String)]) -> bool {
    listed.iter().any(|(name, value)| match name.as_str() {
        "kernel" | "metric" => value == "precomputed",
        "distribution" => value != "gaussian",
        "known_variance" | "mean_prior" => value != "none",
        _ => false,
    })
}

fn spell(value: &Value) -> String {
    match value {
        Value::Text(text) => text.clone(),
        Value::Float(number) => format!("{number:?}"),
        Value::Null => "none".into(),
        Value::Array(items) => {
            format!("[{}]", items.iter().map(spell).collect::<Vec<_>>().join(","))
        }
        other => serde_json::to_string(other).unwrap_or_default(),
    }
}
