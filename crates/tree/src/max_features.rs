//! The `max_features` setting.

use std::fmt;

use learnable_core::prelude::*;
use learnable_core::setting::{Kind, SettingType, Value};
use serde::de::{self, Unexpected, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

/// How many of the d columns each node draws at random to choose its split from.
///
/// If none of them can split the node, it goes on drawing until one can. The serde form is
/// `"all"`, `"sqrt"`, `"log2"`, an integer for a count, or a float for a share. As in
/// scikit-learn, 1 is one column, while 1.0 and none are all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum MaxFeatures {
    /// Every column.
    #[default]
    All,
    /// ⌊√d⌋.
    Sqrt,
    /// ⌊log₂d⌋, and at least one.
    Log2,
    /// This many, or all if there are fewer.
    #[serde(untagged)]
    Count(usize),
    /// This share of them, rounded down, and at least one.
    #[serde(untagged)]
    Share(f64),
}

/// Written out, since `none` is a second name for all.
impl SettingType for MaxFeatures {
    fn kind() -> Kind {
        let words = ["all", "sqrt", "log2"].map(Kind::Word);
        Kind::one_of(words.into_iter().chain([Kind::Whole, Kind::Number, Kind::None]))
    }

    fn to_value(&self) -> Value {
        match *self {
            Self::All => "all".into(),
            Self::Sqrt => "sqrt".into(),
            Self::Log2 => "log2".into(),
            Self::Count(count) => count.into(),
            Self::Share(share) => share.into(),
        }
    }

    fn from_value(value: &Value) -> Option<Self> {
        match *value {
            Value::None => Some(Self::All),
            Value::Whole(_) => usize::from_value(value).map(Self::Count),
            Value::Number(share) => Some(Self::Share(share)),
            _ => [Self::All, Self::Sqrt, Self::Log2].into_iter().find(|it| it.to_value() == *value),
        }
    }
}

impl From<usize> for MaxFeatures {
    fn from(count: usize) -> Self {
        Self::Count(count)
    }
}

impl From<f64> for MaxFeatures {
    fn from(share: f64) -> Self {
        Self::Share(share)
    }
}

impl<'de> Deserialize<'de> for MaxFeatures {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Reader)
    }
}

struct Reader;

impl Visitor<'_> for Reader {
    type Value = MaxFeatures;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("`all`, `sqrt`, `log2`, a count or a fraction")
    }

    fn visit_str<E: de::Error>(self, word: &str) -> Result<MaxFeatures, E> {
        match word {
            "all" | "none" | "None" => Ok(MaxFeatures::All),
            "sqrt" => Ok(MaxFeatures::Sqrt),
            "log2" => Ok(MaxFeatures::Log2),
            _ => Err(E::invalid_value(Unexpected::Str(word), &self)),
        }
    }

    fn visit_u64<E: de::Error>(self, count: u64) -> Result<MaxFeatures, E> {
        Ok(MaxFeatures::Count(count.try_into().unwrap_or(usize::MAX)))
    }

    fn visit_i64<E: de::Error>(self, count: i64) -> Result<MaxFeatures, E> {
        let negative = |_| E::invalid_value(Unexpected::Signed(count), &self);
        Reader.visit_u64(count.try_into().map_err(negative)?)
    }

    fn visit_f64<E: de::Error>(self, share: f64) -> Result<MaxFeatures, E> {
        Ok(MaxFeatures::Share(share))
    }

    fn visit_unit<E: de::Error>(self) -> Result<MaxFeatures, E> {
        Ok(MaxFeatures::All)
    }

    fn visit_none<E: de::Error>(self) -> Result<MaxFeatures, E> {
        Ok(MaxFeatures::All)
    }
}

impl MaxFeatures {
    pub(crate) fn among(self, n_features: usize) -> Result<usize> {
        let count = match self {
            Self::All => n_features,
            Self::Sqrt => n_features.isqrt(),
            Self::Log2 => n_features.ilog2() as usize,
            Self::Count(count) => learnable_core::setting::at_least("max_features", count, 1)?,
            Self::Share(share) if share > 0.0 && share <= 1.0 => {
                (share * n_features as f64) as usize
            }
            Self::Share(share) => {
                return Err(Error::setting("max_features", share, "a count, or a share in (0, 1]"));
            }
        };
        Ok(count.clamp(1, n_features))
    }
}
