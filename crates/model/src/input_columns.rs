//! A model's inputs, as an explanation names them.

use learnable_core::Column;
use learnable_core::prelude::*;
use learnable_data::Kind;

use crate::{Inputs, Model, Role};

/// A column that a model reads.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct InputColumn {
    /// Its name in the table. Those of an array are `x0`, `x1` and so on.
    pub name: String,
    /// What it holds.
    pub kind: Kind,
    /// Its place in [arranged](Inputs::arrange) rows.
    pub place: usize,
}

impl Model {
    /// The columns that it reads, in order.
    pub fn input_columns(&self) -> Vec<InputColumn> {
        let numbered = |first: usize, place: usize| InputColumn {
            name: format!("x{}", first + place),
            kind: Kind::Number,
            place,
        };
        match self.inputs() {
            Inputs::Table(layout) => {
                let named = |(place, column): (usize, &Column)| InputColumn {
                    name: column.name().into(),
                    kind: layout.kind(column),
                    place,
                };
                layout.with_role(Role::Feature).enumerate().map(named).collect()
            }
            Inputs::Sparse { indices, used: Some(used) } => {
                used.iter().map(|&place| numbered(indices.start, place)).collect()
            }
            Inputs::Sparse { indices, used: None } => {
                (0..indices.len()).map(|place| numbered(indices.start, place)).collect()
            }
            Inputs::Array { n_features } => (0..*n_features).map(|at| numbered(0, at)).collect(),
        }
    }
}

impl Inputs {
    /// `features` with just the columns of training, in their order.
    ///
    /// # Errors
    /// If one is absent.
    pub fn arrange(&self, features: &Features) -> Result<Features> {
        let arranged = match self {
            Self::Table(layout) => {
                features.by_names(layout.with_role(Role::Feature).map(Column::name))?.into_owned()
            }
            _ => features.clone(),
        };
        arranged.require_width(self.n_features()).map(|()| arranged)
    }
}
