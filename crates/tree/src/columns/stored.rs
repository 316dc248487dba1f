//! The stored form of columns.

use std::sync::Arc;

use learnable_core::{Error, Result, Schema};
use serde::{Deserialize, Serialize};

use super::{Columns, Kind};

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum StoredColumns {
    Unnamed(u32),
    #[serde(alias = "first")]
    Table(Arc<Schema>),
    /// The table of the first tree of an ensemble.
    AsFirst,
}

impl StoredColumns {
    /// The form of `own`, in an ensemble whose first tree, if it is another, has the columns `first`.
    pub(crate) fn after(first: Option<&Columns>, own: &Columns) -> Self {
        if own.schema().is_some() && first == Some(own) {
            Self::AsFirst
        } else {
            own.clone().into()
        }
    }

    /// The columns that [`after`](Self::after) was given.
    pub(crate) fn resolved(&self, first: Option<&Columns>) -> Result<Columns> {
        let absent = || Error::damaged("a tree refers to columns that no tree before it has");
        let own = match self {
            Self::Unnamed(width) => Columns(Kind::Unnamed(*width)),
            Self::Table(schema) => Columns(Kind::Table(schema.clone())),
            Self::AsFirst => return first.cloned().ok_or_else(absent),
        };
        // In format 1 every member wrote the table out, but one copy will do.
        Ok(first.filter(|&first| *first == own).cloned().unwrap_or(own))
    }
}

impl From<Columns> for StoredColumns {
    fn from(columns: Columns) -> Self {
        match columns.0 {
            Kind::Unnamed(width) => Self::Unnamed(width),
            Kind::Table(schema) => Self::Table(schema),
        }
    }
}

impl TryFrom<StoredColumns> for Columns {
    type Error = Error;

    fn try_from(stored: StoredColumns) -> Result<Self> {
        stored.resolved(None)
    }
}
