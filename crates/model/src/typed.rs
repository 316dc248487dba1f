//! Reads a value as people type it, as the type that a setting asks for.

use serde::de::value::{Error, SeqDeserializer};
use serde::de::{Deserializer, Error as _, IntoDeserializer, Visitor};

/// The text of one value, in any case and with `_` or `-`.
///
/// A type that takes several kinds of value gets `1` and `1e6` as integers, `1.0` as a float,
/// `none` as the unit, `1,2` and `[1]` as lists, and any other word as a string.
pub(crate) struct Typed(String);

impl Typed {
    pub(crate) fn new(text: &str) -> Self {
        Self(text.trim().trim_matches('"').to_lowercase())
    }

    fn word(&self) -> String {
        self.0.replace('_', "-")
    }

    fn is_none(&self) -> bool {
        matches!(self.0.as_str(), "none" | "null")
    }

    fn in_brackets(&self) -> Option<&str> {
        self.0.strip_prefix(['[', '('])?.strip_suffix([']', ')'])
    }

    /// A value with named parts, such as a network's layers, is written in JSON.
    fn json(&self) -> Option<serde_json::Value> {
        self.0.contains('{').then(|| serde_json::from_str(&self.0).ok()).flatten()
    }
}

/// The whole number that `text` spells exactly, perhaps as `1e6` or `100.0`.
pub(crate) fn whole(text: &str) -> Option<u64> {
    const EXACT_INTEGERS: f64 = (1u64 << 53) as f64;
    let is_whole = |number: &f64| number.fract() == 0.0 && (0.0..EXACT_INTEGERS).contains(number);
    let text = text.trim();
    text.parse().ok().or_else(|| text.parse().ok().filter(is_whole).map(|number| number as u64))
}

/// What `refusal` says was expected, in words for people who do not write Rust.
pub(crate) fn expectation(refusal: &Error) -> String {
    let said = refusal.to_string();
    let ending = said.rsplit_once("expected ").or_else(|| said.rsplit_once("must be "));
    match ending.map_or(said.as_str(), |(_, expected)| expected) {
        "f64" => "a number",
        "usize" | "u32" | "u64" => "a whole number that is not negative",
        "a boolean" => "`true` or `false`",
        "a sequence" => "a list of numbers",
        expected => expected,
    }
    .into()
}

macro_rules! whole_numbers {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            match whole(&self.0) {
                Some(number) => visitor.visit_u64(number),
                None => self.deserialize_any(visitor),
            }
        }
    )*};
}

impl<'de> Deserializer<'de> for Typed {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if let Some(count) = whole(&self.0).filter(|_| !self.0.contains('.')) {
            visitor.visit_u64(count)
        } else if let Ok(integer) = self.0.parse() {
            visitor.visit_i64(integer)
        } else if let Ok(number) = self.0.parse() {
            visitor.visit_f64(number)
        } else if let Ok(choice) = self.0.parse() {
            visitor.visit_bool(choice)
        } else if self.is_none() {
            visitor.visit_unit()
        } else if let Some(json) = self.json() {
            json.deserialize_any(visitor).map_err(Error::custom)
        } else if self.in_brackets().is_some() || self.0.contains(',') {
            self.deserialize_seq(visitor)
        } else {
            visitor.visit_string(self.word())
        }
    }

    whole_numbers!(deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64);

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.is_none() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    /// One item needs no brackets, and nothing is the empty list.
    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if let Some(json) = self.json() {
            return json.deserialize_seq(visitor).map_err(Error::custom);
        }
        let items = self.in_brackets().unwrap_or(&self.0).trim().split_terminator(',');
        SeqDeserializer::new(items.map(Self::new)).deserialize_any(visitor).map_err(|refusal| {
            Error::custom(format!("expected a list, each item {}", expectation(&refusal)))
        })
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self.json() {
            Some(json) => json.deserialize_enum(name, variants, visitor).map_err(Error::custom),
            None => visitor.visit_enum(self.word().into_deserializer()),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 f32 f64 char str string bytes byte_buf unit unit_struct tuple
        tuple_struct map struct identifier ignored_any
    }
}

impl IntoDeserializer<'_, Error> for Typed {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}
