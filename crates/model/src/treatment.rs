//! What a model does with each column of its table, for a summary or a report.

use learnable_data::Kind;
use serde::Serialize;

use crate::lineage::scaling;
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
        let has = |is_it: fn(&AnyTransform) -> bool| self.steps().iter().any(is_it);
        let treated = |(name, kind, used): (&str, _, _)| {
            let treatment = match kind {
                Kind::Identifier => "left out",
                Kind::Category if has(|it| matches!(it, AnyTransform::OneHotEncoder(_))) => {
                    "one-hot encoded"
                }
                Kind::Number if has(|it| scaling(it).is_some()) => "scaled",
                _ => "taken as they are",
            };
            Treatment { name: name.into(), kind, used, treatment: treatment.into() }
        };
        layout.kinds().map(treated).collect()
    }
}
