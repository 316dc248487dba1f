//! Lists and changes settings through their serde form, so that no learner needs a parser.
//!
//! The form is CBOR's, since JSON has no infinity.

use ciborium::Value;
use learnable_core::{Error, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::spelling;

/// The name and value of each of `settings`.
///
/// # Panics
/// Unless their serde form is a struct, as that of all built-in settings is.
pub fn list(settings: &impl Serialize) -> Vec<(String, String)> {
    fields(settings).iter().map(|(name, value)| (spell(name), spell(value))).collect()
}

/// `settings` with the first reading of `text` that the setting `name` accepts, as in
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
    let mut fields = fields(settings);
    let names: Vec<_> = fields.iter().filter_map(|(name, _)| name.as_text()).collect();
    let Some(place) = names.iter().position(|known| spelling::same(known, name)) else {
        let advice = spelling::advice(name, &names);
        return Err(Error::unsupported(format!("{owner} has no setting `{name}`; {advice}")));
    };
    let mut complaint = String::new();
    for reading in readings(text) {
        fields[place].1 = reading;
        match Value::Map(fields.clone()).deserialized() {
            Ok(changed) => return Ok(changed),
            Err(ciborium::value::Error::Custom(message)) => complaint = message,
        }
    }
    Err(Error::setting(&spell(&fields[place].0), format!("`{text}`"), expectation(&complaint)))
}

fn fields(settings: &impl Serialize) -> Vec<(Value, Value)> {
    let form = Value::serialized(settings).ok().and_then(|form| form.into_map().ok());
    form.expect("built-in settings are structs of plain values")
}

/// What `text` may mean. The word comes last, since its refusal lists the words that are allowed.
fn readings(text: &str) -> impl Iterator<Item = Value> {
    let text = text.trim().to_lowercase();
    let items = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(&text);
    let list = |read: fn(&str) -> Option<Value>| {
        let items = items.split_terminator(',').map(|item| read(item.trim()));
        items.collect::<Option<_>>().map(Value::Array)
    };
    let readings = [
        whole(&text),
        real(&text),
        text.parse().ok().map(Value::Bool),
        matches!(text.as_str(), "none" | "null").then_some(Value::Null),
        list(whole),
        list(real),
        serde_json::from_str(&text).ok(),
        Some(Value::Text(text.replace('_', "-"))),
    ];
    readings.into_iter().flatten()
}

fn whole(text: &str) -> Option<Value> {
    const EXACT_INTEGERS: f64 = (1u64 << 53) as f64;
    // `1e6` is a whole number too.
    let number = text.parse::<f64>().ok()?;
    (number.fract() == 0.0 && number.abs() < EXACT_INTEGERS).then(|| Value::from(number as i64))
}

fn real(text: &str) -> Option<Value> {
    text.parse().ok().map(Value::Float)
}

/// What serde's `complaint` says was expected, in words for people who do not write Rust.
fn expectation(complaint: &str) -> &str {
    let ending = complaint.rsplit_once("expected ").or_else(|| complaint.rsplit_once("must be "));
    match ending.map_or(complaint, |(_, expected)| expected) {
        "f64" | "float" => "a number",
        "integer" | "(big)int" | "usize" | "u32" | "u64" => "a whole number that is not negative",
        "bool" | "a boolean" => "`true` or `false`",
        "array" | "a sequence" => "a list of numbers",
        expected => expected,
    }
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
