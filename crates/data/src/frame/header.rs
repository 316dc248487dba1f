//! What a table's columns are called.

use std::collections::BTreeSet;

use learnable_core::{listed, place_columns, quoted};

use crate::{Error, Result};

/// The columns of a table, without their cells. A file has told this much after its first part, so
/// it is what columns are chosen by.
#[derive(Clone, Debug)]
pub struct Header {
    pub(crate) source: String,
    pub(crate) names: Vec<String>,
    pub(crate) data_columns: Vec<usize>,
    pub(crate) is_written: bool,
    /// Whether the names were taken from a first line, which may have been a row.
    pub(crate) is_first_line: bool,
    /// The columns that were declared categorical.
    pub(crate) declared: BTreeSet<usize>,
}

impl Header {
    pub(crate) fn new(source: &str, names: Vec<String>, is_written: bool) -> Self {
        let data_columns = (0..names.len()).collect();
        Self {
            source: source.into(),
            names,
            data_columns,
            is_written,
            is_first_line: false,
            declared: BTreeSet::new(),
        }
    }

    /// What messages call the table, such as its file's path.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// The columns' names. A column without one is called by its number, counted from 1.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Whether the table names its columns, so that the names mean something in another.
    pub fn is_written(&self) -> bool {
        self.is_written
    }

    /// Whether the names are a file's first line, which may really be a row.
    pub fn is_first_line(&self) -> bool {
        self.is_first_line
    }

    /// All columns but the nameless ones that are empty or, coming first, hold row names.
    pub fn data_columns(&self) -> &[usize] {
        &self.data_columns
    }

    /// The index of the column with this name, this name in another case, or else this number,
    /// counted from 1.
    ///
    /// # Errors
    /// If there is none. The message lists the names.
    pub fn position(&self, column: &str) -> Result<usize> {
        let numbered =
            || column.parse::<usize>().ok()?.checked_sub(1).filter(|&n| n < self.names.len());
        self.named(column).or_else(numbered).ok_or_else(|| {
            let reason =
                format!("there is no column {}; it has {}", quoted(column), listed(&self.names));
            Error::in_file(&self.source, reason)
        })
    }

    /// The index of the column with this name, or of the only one with it in another case.
    pub fn named(&self, name: &str) -> Option<usize> {
        self.places(&[name])[0]
    }

    /// [`named`](Self::named) for many names at once, no two of which get one column.
    pub fn places(&self, names: &[&str]) -> Vec<Option<usize>> {
        place_columns(names, &Vec::from_iter(self.names.iter().map(String::as_str)))
    }

    /// Whether `column` is categorical by someone's word, and not only by the look of its cells.
    pub fn is_declared_categorical(&self, column: usize) -> bool {
        self.declared.contains(&column)
    }

    pub(crate) fn require_columns(&self, columns: &[usize]) -> Result<()> {
        let width = self.names.len();
        match columns.iter().find(|&&column| column >= width) {
            Some(column) => {
                Err(Error::in_file(&self.source, format!("{width} columns have no index {column}")))
            }
            None => Ok(()),
        }
    }
}
