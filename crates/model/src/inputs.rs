//! What a model remembers of its training file, in order to read new files alike.

use std::ops::Range;

use learnable_core::ndarray::Array2;
use learnable_core::program::{Builder, Table, misfit};
use learnable_core::{Column, Error, Features, Result, Schema, listed};
use learnable_data::Kind;
use serde::{Deserialize, Serialize};

use crate::pooling::{lower_pools, pool};
use crate::{Layout, Role};

/// Where a model's features come from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
#[expect(clippy::large_enum_variant, reason = "a model has only one")]
pub enum Inputs {
    /// Rows that have nothing but features.
    #[non_exhaustive]
    Array {
        /// Their width.
        n_features: usize,
    },
    /// Sparse rows of `index:value` entries.
    #[non_exhaustive]
    Sparse {
        /// The indices that are features.
        indices: Range<usize>,
        /// If training used few of those, their places among them. The others are passed over.
        #[serde(default)]
        used: Option<Vec<usize>>,
    },
    /// Some columns of a table.
    Table(Layout),
}

impl Inputs {
    /// Those of a model that is fitted on `features`: a table's columns, or else an array.
    pub fn of(features: &Features) -> Self {
        match features.schema() {
            Some(columns) => Self::Table(Layout::of_features(columns.clone())),
            None => Self::array(features.n_features()),
        }
    }

    /// An [`Inputs::Array`].
    pub fn array(n_features: usize) -> Self {
        Self::Array { n_features }
    }

    /// An [`Inputs::Sparse`].
    pub fn sparse(indices: Range<usize>) -> Self {
        Self::Sparse { indices, used: None }
    }

    /// The features at the ascending `places` among `indices`.
    pub(crate) fn sparse_within(indices: Range<usize>, places: &[usize]) -> Self {
        let width = places.last().map_or(0, |last| last + 1);
        let used = (places.len() < width).then(|| places.to_vec());
        Self::Sparse { indices: indices.start..indices.start + width, used }
    }

    /// The number of features in a row.
    pub fn n_features(&self) -> usize {
        match self {
            Self::Array { n_features } => *n_features,
            Self::Sparse { indices, .. } => indices.len(),
            Self::Table(layout) => layout.with_role(Role::Feature).count(),
        }
    }

    /// The feature columns, if the model reads a table.
    pub fn schema(&self) -> Option<Schema> {
        let Self::Table(layout) = self else { return None };
        Schema::new(layout.with_role(Role::Feature).cloned().collect()).ok()
    }

    /// The column that the model predicts, if its training table named one.
    pub fn target(&self) -> Option<&Column> {
        let Self::Table(layout) = self else { return None };
        layout.with_role(Role::Target).next().filter(|_| layout.has_header())
    }

    pub(crate) fn features(&self, cells: Array2<f64>) -> Result<Features> {
        match self.schema() {
            Some(schema) => Features::table(cells, schema),
            None => Features::new(cells),
        }
    }

    /// `features` as a model's first step takes them: found by name, with rare levels pooled, and
    /// without unused indices.
    pub(crate) fn admit(&self, features: &Features) -> Result<Features> {
        match self {
            Self::Table(layout) => {
                let named = features.by_names(layout.with_role(Role::Feature).map(Column::name))?;
                pool(&named, layout.pooled())
            }
            Self::Sparse { indices, used: Some(used) } => {
                features.require_width(indices.len())?;
                features.select_columns(used)
            }
            _ => Ok(features.clone()),
        }
    }

    /// [`admit`](Self::admit), in a program whose rows have just these inputs.
    pub(crate) fn lower(&self, builder: &mut Builder, rows: &Table) -> Result<Table> {
        let mut admitted = rows.clone();
        match self {
            Self::Table(layout) => lower_pools(builder, &mut admitted, layout.pooled()),
            Self::Sparse { used: Some(used), .. } => {
                let fields = used.iter().map(|&at| rows.fields.get(at).cloned());
                admitted.fields = fields.collect::<Option<_>>().ok_or_else(misfit)?;
            }
            _ => {}
        }
        Ok(admitted)
    }

    /// Refuses to describe `features` as what they are not, since the saved model would then read
    /// other columns than it was fitted and certified on.
    pub(crate) fn require_to_describe(&self, features: &Features) -> Result<()> {
        features.require_width(self.n_features())?;
        let (Self::Table(layout), Some(schema)) = (self, self.schema()) else { return Ok(()) };
        let is_wrong = |&(at, column): &(usize, &Column)| match features.schema() {
            Some(own) if layout.kind(column) == Kind::Text => {
                own.columns()[at].name() != column.name() || own.columns()[at].levels().is_none()
            }
            Some(own) => own.columns()[at] != *column,
            None => column.levels().is_some(),
        };
        let wrong = schema.columns().iter().enumerate().filter(is_wrong);
        match listed(wrong.map(|(_, column)| column.name())) {
            names if names.is_empty() => Ok(()),
            names => Err(Error::data(format!(
                "the layout and the sample differ in the place, kind or levels of {names}; make the \
                 layout from the sample's own schema"
            ))),
        }
    }
}
