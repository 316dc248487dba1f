//! What a model does with each column of its table, for a summary or a report.

use learnable_data::Kind;
use serde::Serialize;

use crate::lineage::{behind, scaling};
use crate::{AnyTransform, Inputs, Model};

/// What became of one column of the training table.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Treatment {
    /// The column's name.
    pub name: String,
    /// What it was taken for.
    pub kind: Kind,
    /// Whether the model reads it, so that new rows must have it.
    pub used: bool,
    /// What is done to it, in a phrase such as "one-hot encoded".
    pub treatment: String,
}

impl Model {
    /// That of each feature and each identifier, in the table's order. An array has none.
    pub fn treatments(&self) -> Vec<Treatment> {
        let Inputs::Table(layout) = self.inputs() else { return Vec::new() };
        let mut phrases = vec![None; self.inputs().n_features()];
        let (mut seen, mut is_scaled, mut is_one_hot) = (self.inputs().seen(), false, false);
        for step in self.steps() {
            for (at, feature) in seen.iter().enumerate() {
                let phrase = match step {
                    AnyTransform::ColumnEncoder(it) => it.treatment(at),
                    AnyTransform::TextEncoder(it) => it.treatment(at),
                    _ => None,
                };
                phrases[feature.origin] = phrases[feature.origin].take().or(phrase);
            }
            is_scaled |= scaling(step).is_some();
            is_one_hot |=
                matches!(step, AnyTransform::OneHotEncoder(_) | AnyTransform::TextEncoder(_));
            let Some(next) = behind(step, seen.clone()) else { break };
            seen = next;
        }
        let mut phrases = phrases.into_iter();
        let treated = |(name, kind, used): (&str, _, bool)| {
            let usual = match kind {
                Kind::Identifier => "left out",
                _ if !used => "left out, for many levels without an effect on the target",
                #[cfg(feature = "auto")]
                _ if self.leaderboard().is_some() => "prepared to suit each member",
                Kind::Category if is_one_hot => "one-hot encoded",
                Kind::Number if is_scaled => "scaled",
                _ => "taken as they are",
            };
            let treatment = used.then(|| phrases.next()?).flatten().unwrap_or(usual.into());
            Treatment { name: name.into(), kind, used, treatment }
        };
        layout.kinds().map(treated).collect()
    }
}
