//! What a model does with each column of its table, for a summary or a report.

use std::collections::BTreeSet;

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
    /// Whether the model's answers can depend on it.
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
        let used = BTreeSet::from_iter(seen.iter().map(|feature| feature.origin));
        let mut features = phrases.into_iter().enumerate();
        let treated = |(name, kind, is_read): (&str, _, bool)| {
            let (at, phrase) = is_read.then(|| features.next()).flatten().unzip();
            let usual = match kind {
                Kind::Identifier => "left out",
                Kind::Category if is_one_hot => "one-hot encoded",
                Kind::Number if is_scaled => "scaled",
                _ => "taken as they are",
            };
            let (used, treatment) = (at.is_some_and(|at| used.contains(&at)), phrase.flatten());
            Treatment {
                name: name.into(),
                kind,
                used,
                treatment: treatment.unwrap_or(usual.into()),
            }
        };
        layout.kinds().map(treated).collect()
    }
}
