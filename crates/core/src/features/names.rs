//! Matches a table's columns to those that a model was fitted on.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Column, Features};
use crate::program::Table;
use crate::{Error, Result, listed};

/// The names of the columns that a model was fitted on, if its rows were a table.
///
/// A model keeps one, and calls [`arrange`](Self::arrange) on the rows that it is given.
///
/// ```
/// use learnable_core::{Column, ColumnNames, Schema, prelude::*};
///
/// let table = |cells, names: [&str; 2]| {
///     Features::table(cells, Schema::new(names.map(Column::numeric).into())?)
/// };
/// let names = ColumnNames::of(&table(array![[30.0, 9.5]], ["age", "spend"])?);
/// let swapped = table(array![[7.5, 45.0]], ["spend", "age"])?;
/// assert_eq!(names.arrange(&swapped, 2)?.to_dense()?, array![[45.0, 7.5]]);
/// assert!(names.arrange(&table(array![[45.0, 7.5]], ["age", "cost"])?, 2).is_err());
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ColumnNames(Option<Arc<[String]>>);

impl ColumnNames {
    /// Those of `features`. The default, for rows without names, matches columns by position.
    pub fn of(features: &Features) -> Self {
        let names = |columns: &[Column]| columns.iter().map(|it| it.name().to_owned()).collect();
        Self(features.schema().map(|schema| names(schema.columns())))
    }

    /// `features` as the `width` columns of training, in their order. If both sides have names,
    /// columns are found by name and any others are left out.
    ///
    /// # Errors
    /// If a named column is absent, or rows without names have another width.
    pub fn arrange<'a>(&self, features: &'a Features, width: usize) -> Result<Cow<'a, Features>> {
        let arranged = match &self.0 {
            Some(names) => features.by_names(names.iter().map(String::as_str))?,
            None => Cow::Borrowed(features),
        };
        arranged.require_width(width).map(|()| arranged)
    }

    /// As [`arrange`](Self::arrange), while a model is lowered.
    #[doc(hidden)]
    pub fn arrange_table(&self, table: &Table, width: usize) -> Result<Table> {
        table.arranged(self.0.as_deref(), width)
    }
}

impl Features {
    /// The columns called `names`, in that order. Rows that are no table are given as they are.
    ///
    /// # Errors
    /// If one is absent. A name in another case will do, unless several could be meant.
    pub fn by_names<'a>(
        &self,
        names: impl Iterator<Item = &'a str> + Clone,
    ) -> Result<Cow<'_, Self>> {
        let own = self.schema().map(|schema| schema.columns().iter().map(Column::name));
        match own.filter(|own| !own.clone().eq(names.clone())) {
            None => Ok(Cow::Borrowed(self)),
            Some(own) => {
                let places = find_columns(&Vec::from_iter(names), &Vec::from_iter(own))?;
                self.select_columns(&places).map(Cow::Owned)
            }
        }
    }
}

/// The place among `present` of each of the `wanted` names, as in [`place_columns`].
///
/// # Errors
/// If one is absent. The message lists both sides.
pub fn find_columns(wanted: &[&str], present: &[&str]) -> Result<Vec<usize>> {
    let places = place_columns(wanted, present);
    places.iter().copied().collect::<Option<_>>().ok_or_else(|| {
        let absent = wanted.iter().zip(&places).filter(|(_, place)| place.is_none());
        let (absent, present) = (listed(absent.map(|(name, _)| name)), listed(present));
        Error::data(format!("the model needs {absent}, but the columns are {present}"))
    })
}

/// The place among `present` of each of the `wanted` names. Names that have no exact match are
/// paired if no other name on either side could be meant, and they differ only as programs respell
/// names: in case, in `Lot Area` against `Lot.Area` or `Lot_Area`, or in a comment's `# `.
pub fn place_columns(wanted: &[&str], present: &[&str]) -> Vec<Option<usize>> {
    let mut free: HashMap<_, _> = present.iter().copied().zip(0..).collect();
    let mut places: Vec<_> = wanted.iter().map(|name| free.remove(name)).collect();
    let plain = |name: &str| {
        name.strip_prefix("# ").unwrap_or(name).trim().to_lowercase().replace([' ', '.'], "_")
    };
    let mut alike = HashMap::<String, [Vec<usize>; 2]>::new();
    for (at, name) in wanted.iter().enumerate().filter(|&(at, _)| places[at].is_none()) {
        alike.entry(plain(name)).or_default()[0].push(at);
    }
    for (name, place) in free {
        alike.entry(plain(name)).and_modify(|sides| sides[1].push(place));
    }
    for [seekers, found] in alike.into_values() {
        if let ([at], [place]) = (&seekers[..], &found[..]) {
            places[*at] = Some(*place);
        }
    }
    places
}
