//! One column as the classes or numbers to predict.

use std::collections::HashSet;

use learnable_core::Classes;

use super::Table;
use super::columns::{Levels, Numbers};
use crate::{Error, Result};

impl Table {
    /// One column of finite numbers.
    ///
    /// # Errors
    /// As [`Table::matrix`].
    pub fn numbers(&self, column: usize) -> Result<Vec<f64>> {
        Ok(self.matrix(&[column])?.into_iter().collect())
    }

    /// As [`Table::numbers`], with `None` for each missing cell.
    ///
    /// # Errors
    /// If a cell is neither a number nor missing.
    pub fn known_numbers(&self, column: usize) -> Result<Vec<Option<f64>>> {
        self.require_columns(&[column])?;
        let mut numbers = Numbers::like(&self.names[column], self);
        let read = self.records.iter().map(|record| numbers.read(self, record, column));
        read.map(|number| Ok(Some(number?).filter(|it| !it.is_nan()))).collect()
    }

    /// One column as the names of classes. Numbers get a decimal point and lose their thousands
    /// marks, unless the column was declared categorical.
    ///
    /// # Errors
    /// If a cell is missing.
    pub fn labels(&self, column: usize) -> Result<Vec<String>> {
        let labels = self.known_labels(column)?.into_iter().zip(self.records.iter());
        labels.map(|(label, record)| label.ok_or_else(|| self.missing(record, column))).collect()
    }

    /// As [`Table::labels`], with `None` for each missing cell.
    ///
    /// # Errors
    /// If there is no such column.
    pub fn known_labels(&self, column: usize) -> Result<Vec<Option<String>>> {
        self.known_labels_like(column, &Classes::new::<&str>(&[]))
    }

    /// As [`Table::known_labels`], but a cell that spells one of a model's `classes` is that class,
    /// even if it is `NA`.
    ///
    /// # Errors
    /// If there is no such column.
    pub fn known_labels_like(
        &self,
        column: usize,
        classes: &Classes,
    ) -> Result<Vec<Option<String>>> {
        self.require_columns(&[column])?;
        let own = HashSet::<&str>::from_iter(classes.names().iter().map(|it| &**it));
        let are_words = self.is_categorical(column);
        let label = |cell: &str| match self.decimal().parse(cell) {
            _ if own.contains(cell) => Some(cell.into()),
            _ if are_words => (!self.gaps.among_words(cell)).then(|| cell.into()),
            Some(number) if self.gaps.has_code(number) => None,
            // Plain digits are kept as they are, since a long code would not survive as a double.
            Some(number) if cell.parse() != Ok(number) => Some(number.to_string()),
            _ => (!self.gaps.among_numbers(cell)).then(|| cell.into()),
        };
        Ok(self.cells(column).map(label).collect())
    }

    /// Holds a column of targets to the rules for features, so that one `tbd` among prices does not
    /// make each price a class.
    ///
    /// # Errors
    /// If it is mostly numbers but has another cell, or if `NA` may be a class: it stands among
    /// codes such as `EMEA`, beside empty cells, or in a fifth of the rows.
    pub fn require_clear_targets(&self, column: usize) -> Result<()> {
        self.require_columns(&[column])?;
        if !self.is_categorical(column) {
            return self.known_numbers(column).map(drop);
        }
        let mut levels = Levels::default();
        self.records.iter().for_each(|record| _ = levels.read(self, record, column));
        if !self.is_declared_categorical(column) {
            levels.require_no_quantity(self, column)?;
        }
        let is_code = |it: &String| {
            (2..=5).contains(&it.len())
                && it.bytes().all(|byte| byte.is_ascii_uppercase())
                && !["TRUE", "FALSE", "YES"].contains(&&**it)
        };
        let rows = || self.records.iter().filter(|record| !record.is_empty());
        let with = |cell: &'static str| rows().filter(move |record| record.cell(column) == cell);
        let is_doubtful = levels.sorted().0.iter().all(is_code)
            || with("").next().is_some()
            || 5 * with("NA").count() >= self.n_rows();
        let is_assumed = self.writing.missing.is_none() && self.gaps.among_words("NA");
        match with("NA").next().filter(|_| is_assumed && is_doubtful) {
            Some(record) => Err(self.may_be_class(record.line, column)),
            None => Ok(()),
        }
    }

    fn may_be_class(&self, line: usize, column: usize) -> Error {
        let fault = "is `NA`, which may be a class or a gap; set the option `missing` to `NA` if it \
                     is a gap, or to '' if only empty cells are";
        self.fault(line, column, fault)
    }

    /// Each row's weight, if the file gives some row one, as ARFF can. The others weigh 1.
    pub fn weights(&self) -> Option<Vec<f64>> {
        let weights = self.cells(self.names.len()).map(|cell| cell.parse().ok());
        let is_weighted = weights.clone().any(|weight| weight.is_some());
        is_weighted.then(|| weights.map(|weight| weight.unwrap_or(1.0)).collect())
    }
}
