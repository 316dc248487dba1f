//! The columns of a training table: what each was for, and what the model keeps of it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use learnable_core::{Column, Error, Result, Schema, Writing};
use learnable_data::Kind;
use serde::{Deserialize, Serialize};

use crate::drift::Usual;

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
    /// It only told the rows apart, and was left out.
    Identifier,
    /// Its many levels showed no effect on the target, so it was left out.
    Idle,
}

/// The columns of a training table in order, each with its role.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Parts")]
pub struct Layout(Parts);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
    /// The columns of free text, of which it lists no level.
    #[serde(default)]
    texts: BTreeSet<String>,
    /// What each feature was like in training.
    #[serde(default)]
    usual: BTreeMap<String, Usual>,
}

impl Parts {
    fn new(columns: Schema, roles: Vec<Role>, has_header: bool) -> Self {
        let (mut writing, abridged, pooled, texts, usual): (Writing, _, _, _, _) =
            Default::default();
        writing.has_header = has_header;
        Self { columns, roles, has_header, writing, abridged, pooled, texts, usual }
    }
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
        Parts::new(Schema::new(columns)?, roles, has_header).try_into()
    }

    pub(crate) fn of_features(columns: Schema) -> Self {
        let roles = vec![Role::Feature; columns.columns().len()];
        Self(Parts::new(columns, roles, true))
    }

    /// Marks the categorical features with these `names` as free text, and forgets their levels.
    #[must_use]
    pub fn with_texts(self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        let texts = names.into_iter().map(Into::into).collect();
        Self(Parts { texts, ..self.0 }).without_levels(|layout, name| layout.0.texts.contains(name))
    }

    /// Forgets all but the `names` of some features, which the model does not look at.
    pub(crate) fn without_idle(mut self, names: &[String]) -> Self {
        let is_idle = |name: &str| names.iter().any(|it| it == name);
        for (column, role) in self.0.columns.columns().iter().zip(&mut self.0.roles) {
            *role = if is_idle(column.name()) { Role::Idle } else { *role };
        }
        self.0.usual.retain(|name, _| !is_idle(name));
        self.0.pooled.retain(|name| !is_idle(name));
        self.without_levels(|_, name| is_idle(name))
    }

    /// Says that training may have had more levels than are listed.
    pub(crate) fn lacking_levels(mut self) -> Self {
        let categories = self.0.columns.columns().iter().filter(|it| it.levels().is_some());
        self.0.abridged.extend(categories.map(|column| column.name().into()));
        self
    }

    fn without_levels(self, is_chosen: impl Fn(&Self, &str) -> bool) -> Self {
        let bare = |column: &Column| match column.levels() {
            Some(_) if is_chosen(&self, column.name()) => {
                Column::categorical(column.name(), [""; 0])
            }
            _ => column.clone(),
        };
        let columns = Schema::new(self.columns().iter().map(bare).collect());
        Self(Parts { columns: columns.expect("the names are still distinct"), ..self.0 })
    }

    pub(crate) fn usual(&self, name: &str) -> Option<Usual> {
        self.0.usual.get(name).copied()
    }

    /// The features, and those that were left out for their kind, in order: each one's name, its kind, and whether it is read.
    pub fn kinds(&self) -> impl Iterator<Item = (&str, Kind, bool)> {
        self.columns().iter().zip(self.roles()).filter_map(|(column, role)| match role {
            Role::Feature => Some((column.name(), self.kind(column), true)),
            Role::Identifier => Some((column.name(), Kind::Identifier, false)),
            Role::Idle => Some((column.name(), Kind::Category, false)),
            Role::Target | Role::Other => None,
        })
    }

    /// What a `feature` holds.
    pub fn kind(&self, feature: &Column) -> Kind {
        match feature.levels() {
            Some(_) if self.0.texts.contains(feature.name()) => Kind::Text,
            Some(_) => Kind::Category,
            None if self.0.writing.times.contains_key(feature.name()) => Kind::Time,
            None => Kind::Number,
        }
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
        ![&self.0.abridged, &self.0.pooled, &self.0.texts].iter().any(|names| names.contains(name))
    }

    /// The features that had many levels of a single row in training, as names have. Those levels
    /// and all new ones count as one, `(other)`.
    pub fn pooled(&self) -> impl Iterator<Item = &Column> {
        self.with_role(Role::Feature).filter(|column| self.0.pooled.contains(column.name()))
    }

    pub(crate) fn trained(self, pooled: BTreeSet<String>, usual: BTreeMap<String, Usual>) -> Self {
        Self(Parts { pooled, usual, ..self.0 })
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
