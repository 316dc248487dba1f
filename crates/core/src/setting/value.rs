//! A setting's value outside its struct.

use std::fmt;

use serde::{Serialize, Serializer};

use super::Kind;

/// The value of any setting. It is displayed so that [`Kind::read`] gives it back exactly.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// An absent `Option`.
    None,
    /// `true` or `false`.
    Bool(bool),
    /// A count.
    Whole(u64),
    /// A real number.
    Number(f64),
    /// A word, or any value as someone typed it.
    Text(String),
    /// Several values.
    List(Vec<Value>),
}

impl Value {
    /// Whether it is the text `word`.
    pub fn is_word(&self, word: &str) -> bool {
        matches!(self, Self::Text(text) if text == word)
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => f.write_str("none"),
            Self::Bool(choice) => choice.fmt(f),
            Self::Whole(count) => count.fmt(f),
            // With its point, which tells a share of 1.0 from a count of 1.
            Self::Number(number) => write!(f, "{number:?}"),
            Self::Text(text) => f.write_str(text),
            Self::List(items) => {
                write!(f, "[{}]", Vec::from_iter(items.iter().map(Self::to_string)).join(","))
            }
        }
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::None => serializer.serialize_none(),
            Self::Bool(choice) => choice.serialize(serializer),
            Self::Whole(count) => count.serialize(serializer),
            Self::Number(number) => number.serialize(serializer),
            Self::Text(text) => text.serialize(serializer),
            Self::List(items) => items.serialize(serializer),
        }
    }
}

macro_rules! conversions {
    ($($from:ty, |$it:ident| $value:expr;)*) => {$(
        impl From<$from> for Value {
            fn from($it: $from) -> Self {
                $value
            }
        }
    )*};
}

conversions! {
    bool, |it| Self::Bool(it);
    usize, |it| Self::Whole(it as u64);
    // What an integer literal is, unless something says otherwise.
    i32, |it| u64::try_from(it).map_or(Self::Number(it.into()), Self::Whole);
    f64, |it| Self::Number(it);
    &str, |it| Self::Text(it.into());
    &String, |it| Self::Text(it.clone());
    String, |it| Self::Text(it);
    &Value, |it| it.clone();
}

/// A type that a setting may have. An enum derives it: a plain variant is its name in kebab case,
/// and a variant with a value is just that value.
pub trait SettingType: Sized {
    /// The values that it takes.
    fn kind() -> Kind;

    /// This value.
    fn to_value(&self) -> Value;

    /// The inverse of [`to_value`](Self::to_value).
    fn from_value(value: &Value) -> Option<Self>;
}

macro_rules! plain_types {
    ($($ty:ty: $variant:ident),*) => {$(
        impl SettingType for $ty {
            fn kind() -> Kind {
                Kind::$variant
            }

            fn to_value(&self) -> Value {
                Value::$variant(*self as _)
            }

            fn from_value(value: &Value) -> Option<Self> {
                if let Value::$variant(inner) = *value { inner.try_into().ok() } else { None }
            }
        }
    )*};
}

plain_types!(bool: Bool, f64: Number, usize: Whole, u32: Whole, u64: Whole);

impl<T: SettingType> SettingType for Option<T> {
    fn kind() -> Kind {
        Kind::one_of([T::kind(), Kind::None])
    }

    fn to_value(&self) -> Value {
        self.as_ref().map_or(Value::None, T::to_value)
    }

    fn from_value(value: &Value) -> Option<Self> {
        if *value == Value::None { Some(None) } else { T::from_value(value).map(Some) }
    }
}

impl<T: SettingType> SettingType for Vec<T> {
    fn kind() -> Kind {
        Kind::List(T::kind().into())
    }

    fn to_value(&self) -> Value {
        Value::List(self.iter().map(T::to_value).collect())
    }

    fn from_value(value: &Value) -> Option<Self> {
        let Value::List(items) = value else { return None };
        items.iter().map(T::from_value).collect()
    }
}

impl<T: SettingType> SettingType for (T, T) {
    fn kind() -> Kind {
        Kind::Pair(T::kind().into())
    }

    fn to_value(&self) -> Value {
        Value::List(vec![self.0.to_value(), self.1.to_value()])
    }

    fn from_value(value: &Value) -> Option<Self> {
        <[T; 2]>::try_from(Vec::from_value(value)?).ok().map(Self::from)
    }
}
