//! What a model remembers of its training file, in order to read new files alike.

use std::ops::Range;

use learnable_core::ndarray::Array2;
use learnable_core::{Column, Error, Features, Result, Schema};
use serde::{Deserialize, Serialize};

/// Where a model's features come from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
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
    },
    /// Some columns of a table.
    Table(Layout),
}

impl Inputs {
    /// An [`Inputs::Array`].
    pub fn array(n_features: usize) -> Self {
        Self::Array { n_features }
    }

    /// An [`Inputs::Sparse`].
    pub fn sparse(indices: Range<usize>) -> Self {
        Self::Sparse { indices }
    }

    /// The number of features in a row.
    pub fn n_features(&self) -> usize {
        match self {
            Self::Array { n_features } => *n_features,
            Self::Sparse { indices } => indices.len(),
            Self::Table(layout) => layout.with_role(Role::Feature).count(),
        }
    }

    /// The feature columns, if the model reads a table.
    pub fn schema(&self) -> Option<Schema> {
        let Self::Table(layout) = self else { return None };
        Schema::new(layout.with_role(Role::Feature).cloned().collect()).ok()
    }

    pub(crate) fn features(&self, cells: Array2<f64>) -> Result<Features> {
        match self.schema() {
            Some(schema) => Features::table(cells, schema),
            None => Features::new(cells),
        }
    }
}

/// What a table's column was used for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Role {
    /// The model reads it.
    Feature,
    /// The model predicts it.
    Target,
    /// It was dropped, or mattered only in training, as weights do.
    Other,
}

/// The columns of a training table in order, each with its role.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Parts")]
pub struct Layout(Parts);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Parts {
    columns: Schema,
    roles: Vec<Role>,
    has_header: bool,
}

impl TryFrom<Parts> for Layout {
    type Error = Error;

    fn try_from(parts: Parts) -> Result<Self> {
        let targets = parts.roles.iter().filter(|&&role| role == Role::Target).count();
        if parts.roles.len() != parts.columns.columns().len() || targets > 1 {
            return Err(Error::data("each column needs one role, and only one can be the target"));
        }
        Ok(Self(parts))
    }
}

impl Layout {
    /// `has_header` says whether the names came from the file, and so mean something in another.
    ///
    /// # Errors
    /// If two columns share a name, or are both the target.
    pub fn new(
        columns: impl IntoIterator<Item = (Column, Role)>,
        has_header: bool,
    ) -> Result<Self> {
        let (columns, roles) = columns.into_iter().unzip();
        Parts { columns: Schema::new(columns)?, roles, has_header }.try_into()
    }

    /// Whether the training file named its columns.
    pub fn has_header(&self) -> bool {
        self.0.has_header
    }

    /// The role of every column.
    pub fn roles(&self) -> &[Role] {
        &self.0.roles
    }

    /// The columns that have `role`, in order.
    pub fn with_role(&self, role: Role) -> impl Iterator<Item = &Column> {
        let all = self.0.columns.columns().iter().zip(self.roles());
        all.filter(move |(_, own)| **own == role).map(|(column, _)| column)
    }
}
