//! A setting's type, and its values as people type them.

use std::fmt;

use super::Value;
use crate::spelling;

/// The type of a setting.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// Only [`Value::None`].
    None,
    /// `true` or `false`.
    Bool,
    /// A count.
    Whole,
    /// A real number.
    Number,
    /// Only this word.
    Word(&'static str),
    /// A JSON object, as text, for a value with named parts. This says what it holds.
    Json(&'static str),
    /// Any number of these.
    List(Box<Kind>),
    /// Two of these.
    Pair(Box<Kind>),
    /// Any of these.
    OneOf(Vec<Kind>),
}

impl Kind {
    /// A [`Kind::OneOf`] that has no other inside it.
    pub fn one_of(kinds: impl IntoIterator<Item = Self>) -> Self {
        let choices = |kind| if let Self::OneOf(inner) = kind { inner } else { vec![kind] };
        Self::OneOf(kinds.into_iter().flat_map(choices).collect())
    }

    /// The value that `text` spells, in any case and with `_` or `-`.
    ///
    /// A count may be written `1e6` or `100.0`, but where a real number is also taken, a decimal
    /// point makes it one. A list needs no brackets.
    pub fn read(&self, text: &str) -> Option<Value> {
        let text = text.trim().trim_matches('"').to_lowercase();
        match self {
            Self::None => matches!(&*text, "none" | "null").then_some(Value::None),
            Self::Bool => text.parse().ok().map(Value::Bool),
            Self::Whole => whole(&text).map(Value::Whole),
            Self::Number => text.parse().ok().map(Value::Number),
            Self::Word(word) => spelling::same(word, &text).then(|| Value::from(*word)),
            Self::Json(_) => text.starts_with('{').then_some(Value::Text(text)),
            Self::List(item) | Self::Pair(item) => {
                let inside =
                    text.strip_prefix(['[', '(']).and_then(|it| it.strip_suffix([']', ')']));
                let items = inside.unwrap_or(&text).trim().split_terminator(',');
                items.map(|text| item.read(text)).collect::<Option<_>>().map(Value::List)
            }
            Self::OneOf(kinds) => {
                let is_real = text.contains('.') && kinds.contains(&Self::Number);
                let mut kinds = kinds.iter().filter(|&kind| !(is_real && *kind == Self::Whole));
                kinds.find_map(|kind| kind.read(&text))
            }
        }
    }
}

fn whole(text: &str) -> Option<u64> {
    const EXACT_INTEGERS: f64 = (1u64 << 53) as f64;
    let is_whole = |number: &f64| number.fract() == 0.0 && (0.0..EXACT_INTEGERS).contains(number);
    text.parse().ok().or_else(|| text.parse().ok().filter(is_whole).map(|number| number as u64))
}

/// Completes the words "must be".
impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plural = |item: &Self| match item {
            Self::Whole => "whole numbers".into(),
            Self::Number => "numbers".into(),
            other => format!("items, each {other}"),
        };
        match self {
            Self::None => f.write_str("`none`"),
            Self::Bool => f.write_str("`true` or `false`"),
            Self::Whole => f.write_str("a whole number"),
            Self::Number => f.write_str("a number"),
            Self::Word(word) => write!(f, "`{word}`"),
            Self::Json(holds) => write!(f, "{holds} in JSON"),
            Self::List(item) => write!(f, "a list of {}", plural(item)),
            Self::Pair(item) => write!(f, "two {}", plural(item)),
            Self::OneOf(kinds) => {
                let names = |kind: &Self| match kind {
                    Self::Bool => vec!["`true`".into(), "`false`".into()],
                    other => vec![other.to_string()],
                };
                let mut all = Vec::from_iter(kinds.iter().flat_map(names));
                let last = all.pop().unwrap_or_default();
                if all.is_empty() {
                    f.write_str(&last)
                } else {
                    write!(f, "{} or {last}", all.join(", "))
                }
            }
        }
    }
}
