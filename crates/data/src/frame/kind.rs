//! What a column holds.

use std::str::FromStr;

use serde::Serialize;

/// What a column holds. A frame knows the first three. Whether words are free text, and whether a
/// column only names its rows, is for a workflow to decide from the rows that it trains on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Kind {
    /// Quantities.
    Number,
    /// Levels, such as the names of plans.
    Category,
    /// Dates and times.
    Time,
    /// Free text, such as reviews.
    Text,
    /// Names or numbers that only tell the rows apart.
    Identifier,
}

impl Kind {
    /// Every kind.
    pub const ALL: &[Self] =
        &[Self::Number, Self::Category, Self::Time, Self::Text, Self::Identifier];

    /// The name in options and summaries.
    pub fn name(self) -> &'static str {
        match self {
            Self::Number => "number",
            Self::Category => "category",
            Self::Time => "time",
            Self::Text => "text",
            Self::Identifier => "identifier",
        }
    }
}

impl FromStr for Kind {
    type Err = learnable_core::Error;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let names = Vec::from_iter(Self::ALL.iter().map(|kind| kind.name()));
        Ok(Self::ALL[learnable_core::spelling::find_name("kind", name, &names)?])
    }
}
