//! The names and kinds of a table's columns.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Row, Rows};
use crate::{Error, Result, quoted};

/// A table's column: its name and, if it is categorical, its levels.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Column {
    name: String,
    levels: Option<Vec<String>>,
}

impl Column {
    /// A column of numbers.
    pub fn numeric(name: impl Into<String>) -> Self {
        Self { name: name.into(), levels: None }
    }

    /// A column whose cells are indices into `levels`.
    pub fn categorical(
        name: impl Into<String>,
        levels: impl IntoIterator<Item: Into<String>>,
    ) -> Self {
        Self { name: name.into(), levels: Some(levels.into_iter().map(Into::into).collect()) }
    }

    /// The name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The levels, if the column is categorical.
    pub fn levels(&self) -> Option<&[String]> {
        self.levels.as_deref()
    }

    /// What `cell` must be, if it is not that.
    fn unmet_requirement(&self, cell: f64) -> Option<String> {
        match self.levels() {
            _ if cell.is_nan() => None,
            None => cell.is_infinite().then(|| "finite".into()),
            Some(levels) if cell.fract() == 0.0 && (0.0..levels.len() as f64).contains(&cell) => {
                None
            }
            Some(levels) => Some(format!("the index of one of its {} levels", levels.len())),
        }
    }
}

/// The columns of a table, in order and with distinct names.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Vec<Column>", into = "Vec<Column>")]
pub struct Schema {
    columns: Vec<Column>,
}

impl Schema {
    /// Collects columns into a schema.
    ///
    /// # Errors
    /// If two columns share a name, or a column lists a level twice.
    pub fn new(columns: Vec<Column>) -> Result<Self> {
        if let Some(name) = repeated(columns.iter().map(Column::name)) {
            return Err(Error::data(format!("two columns are named {}; rename one", quoted(name))));
        }
        for Column { name, levels } in &columns {
            if let Some(level) = repeated(levels.iter().flatten().map(String::as_str)) {
                let (name, level) = (quoted(name), quoted(level));
                return Err(Error::data(format!("column {name} lists level {level} twice")));
            }
        }
        Ok(Self { columns })
    }

    /// The columns.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The index of the column called `name`, if there is one.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.columns.iter().position(|column| column.name == name)
    }

    pub(super) fn require_valid(&self, cells: Rows<'_>) -> Result<()> {
        if cells.n_features() != self.columns.len() {
            return Err(Error::data(format!(
                "the schema has {} columns, but the table has {}",
                self.columns.len(),
                cells.n_features()
            )));
        }
        let limits = Limits::of(&self.columns);
        let is_in_doubt = |row: &Row<'_>| match *row {
            Row::F64(cells) => limits.are_broken_by(cells),
            Row::F32(cells) => limits.are_broken_by(cells),
            Row::Sparse { .. } => true,
        };
        for (index, row) in cells.iter().enumerate().filter(|(_, row)| is_in_doubt(row)) {
            for ((_, cell), column) in row.entries().zip(&self.columns) {
                if let Some(expected) = column.unmet_requirement(cell) {
                    let name = &column.name;
                    return Err(Error::data(format!(
                        "row {index}, column `{name}` is {cell}, but must be {expected}"
                    )));
                }
            }
        }
        Ok(())
    }

    pub(super) fn require_numbers(&self, cells: Rows<'_>) -> Result<()> {
        if let Some(Column { name, .. }) = self.columns.iter().find(|c| c.levels.is_some()) {
            return Err(Error::data(format!(
                "column `{name}` is categorical, but this method needs numbers; \
                 one-hot encode the column or drop it"
            )));
        }
        for (index, row) in cells.iter().enumerate().filter(|(_, row)| !row.is_finite()) {
            if let Some((column, _)) = row.entries().find(|(_, cell)| cell.is_nan()) {
                return Err(Error::data(format!(
                    "row {index}, column `{}` is missing, but this method needs numbers; \
                     impute the missing cells or drop their rows",
                    self.columns[column].name
                )));
            }
        }
        Ok(())
    }
}

/// What each column's cells must be, in a form that is checked without a branch.
struct Limits {
    least: Vec<f64>,
    most: Vec<f64>,
    /// Adding this and taking it away rounds a level's number, and leaves a quantity as it is.
    rounder: Vec<f64>,
    has_levels: bool,
}

impl Limits {
    fn of(columns: &[Column]) -> Self {
        let (least, most, rounder) =
            FromIterator::from_iter(columns.iter().map(|it| match it.levels() {
                Some(levels) => (0.0, levels.len() as f64 - 1.0, f64::EPSILON.recip()),
                None => (f64::MIN, f64::MAX, 0.0),
            }));
        Self { least, most, rounder, has_levels: columns.iter().any(|it| it.levels().is_some()) }
    }

    /// A gap breaks none, since every comparison with it is false.
    fn are_broken_by<T: Copy + Into<f64>>(&self, row: &[T]) -> bool {
        if !self.has_levels {
            return row.iter().fold(false, |any, &cell| any | cell.into().is_infinite());
        }
        let cells = row.iter().zip(&self.least).zip(&self.most).zip(&self.rounder);
        cells.fold(false, |is_broken, (((&cell, &least), &most), &rounder)| {
            let cell: f64 = cell.into();
            is_broken
                | (cell < least)
                | (cell > most)
                | ((cell + rounder - rounder - cell).abs() > 0.0)
        })
    }
}

fn repeated<'a>(mut names: impl Iterator<Item = &'a str> + Clone) -> Option<&'a str> {
    // Readers sort levels, of which there may be millions.
    if names.clone().is_sorted_by(|a, b| a < b) {
        return None;
    }
    let mut seen = BTreeSet::new();
    names.find(|&name| !seen.insert(name))
}

impl TryFrom<Vec<Column>> for Schema {
    type Error = Error;

    fn try_from(columns: Vec<Column>) -> Result<Self> {
        Self::new(columns)
    }
}

impl From<Schema> for Vec<Column> {
    fn from(schema: Schema) -> Self {
        schema.columns
    }
}
