//! What a model remembers of its training file, in order to read new files alike.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use learnable_core::ndarray::Array2;
use learnable_core::{Column, Error, Features, Result, Schema, Writing, listed};
use serde::{Deserialize, Serialize};

use crate::pooling::pool;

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
        let Some(columns) = features.schema().cloned() else {
            return Self::array(features.n_features());
        };
        let roles = vec![Role::Feature; features.n_features()];
        let (mut writing, abridged, pooled): (Writing, _, _) = Default::default();
        writing.has_header = true;
        Self::Table(Layout(Parts { columns, roles, has_header: true, writing, abridged, pooled }))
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

    /// Refuses to describe `features` as what they are not, since the saved model would then read
    /// other columns than it was fitted and certified on.
    pub(crate) fn require_to_describe(&self, features: &Features) -> Result<()> {
        features.require_width(self.n_features())?;
        let Some(schema) = self.schema() else { return Ok(()) };
        let is_wrong = |&(at, column): &(usize, &Column)| match features.schema() {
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
    #[serde(default)]
    writing: Writing,
    /// The columns that had more levels in training than are kept.
    #[serde(default)]
    abridged: BTreeSet<String>,
    /// The columns whose last level stands for all that are not listed.
    #[serde(default)]
    pooled: BTreeSet<String>,
}

impl TryFrom<Parts> for Layout {
    type Error = Error;

    fn try_from(mut parts: Parts) -> Result<Self> {
        // Format 1 kept no more of the writing than this.
        parts.writing.has_header = parts.has_header;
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
        let (writing, abridged, pooled) = Default::default();
        Parts { columns: Schema::new(columns)?, roles, has_header, writing, abridged, pooled }
            .try_into()
    }

    /// Sets how the training file was written, including whether it had a header.
    #[must_use]
    pub fn written(self, writing: Writing) -> Self {
        Self(Parts { has_header: writing.has_header, writing, ..self.0 })
    }

    /// How the training file was written.
    pub fn writing(&self) -> &Writing {
        &self.0.writing
    }

    /// Whether the column called `name` lists every level of training. A model of trees keeps only
    /// those that it tests, so that its file holds no names or texts that it does not need.
    pub fn has_all_levels(&self, name: &str) -> bool {
        !self.0.abridged.contains(name) && !self.0.pooled.contains(name)
    }

    /// The features that had many levels of a single row in training, as names have. Those levels
    /// and all new ones count as one, `(other)`.
    pub fn pooled(&self) -> impl Iterator<Item = &Column> {
        self.with_role(Role::Feature).filter(|column| self.0.pooled.contains(column.name()))
    }

    pub(crate) fn pooling(self, pooled: BTreeSet<String>) -> Self {
        Self(Parts { pooled, ..self.0 })
    }

    /// Keeps as features only the columns of `schema`, with the levels that they have there.
    pub(crate) fn within(self, schema: &Schema) -> Result<Self> {
        let kept = HashMap::<_, _>::from_iter(schema.columns().iter().map(|it| (it.name(), it)));
        let narrowed = |(column, &role): (&Column, &Role)| match kept.get(column.name()) {
            Some(&own) => (own.clone(), role),
            None if role == Role::Feature => (Column::numeric(column.name()), Role::Other),
            None => (column.clone(), role),
        };
        let (columns, roles) =
            self.0.columns.columns().iter().zip(self.roles()).map(narrowed).unzip();
        Parts { columns: Schema::new(columns)?, roles, ..self.0 }.try_into()
    }

    /// Keeps only the levels that `tested` has. A tested column of a few levels stays whole, so
    /// that a level which is new can be told from one that is merely not listed. So does one with
    /// a pool, into which the levels that are dropped would fall.
    pub(crate) fn abridged_to(mut self, tested: &Schema) -> Result<Self> {
        const FEW: usize = 12;
        let kept =
            HashMap::<_, _>::from_iter(tested.columns().iter().map(|it| (it.name(), it.levels())));
        let is_needless = |name: &str, all: &[String], kept: &[String]| {
            kept.is_empty() || all.len() > FEW.max(kept.len()) && !self.0.pooled.contains(name)
        };
        let abridge = |column: &Column| match (column.levels(), kept.get(column.name())) {
            (Some(all), Some(&Some(kept))) if is_needless(column.name(), all, kept) => {
                Column::categorical(column.name(), kept)
            }
            _ => column.clone(),
        };
        let features = Vec::from_iter(self.with_role(Role::Feature).map(abridge));
        let changed = self.with_role(Role::Feature).zip(&features).filter(|(old, new)| old != new);
        let names = Vec::from_iter(changed.map(|(old, _)| old.name().to_owned()));
        self.0.abridged.extend(names);
        self.within(&Schema::new(features)?)
    }

    /// Whether the training file named its columns.
    pub fn has_header(&self) -> bool {
        self.0.has_header
    }

    /// Every column.
    pub fn columns(&self) -> &[Column] {
        self.0.columns.columns()
    }

    /// The role of every column.
    pub fn roles(&self) -> &[Role] {
        &self.0.roles
    }

    /// The columns that have `role`, in order.
    pub fn with_role(&self, role: Role) -> impl Iterator<Item = &Column> + Clone {
        let all = self.0.columns.columns().iter().zip(self.roles());
        all.filter(move |(_, own)| **own == role).map(|(column, _)| column)
    }
}
