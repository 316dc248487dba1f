//! One column as the classes or numbers to predict.

use super::Table;
use crate::Result;

impl Table {
    /// One column of finite numbers.
    ///
    /// # Errors
    /// As [`Table::matrix`].
    pub fn numbers(&self, column: usize) -> Result<Vec<f64>> {
        Ok(self.matrix(&[column])?.into_iter().collect())
    }

    /// One column as the names of classes, as [`Targets::labels`](crate::Targets::labels) has them.
    ///
    /// # Errors
    /// If a cell is missing.
    pub fn labels(&self, column: usize) -> Result<Vec<String>> {
        let targets = self.targets(column)?;
        targets.without_gaps(targets.labels(&[])?)
    }

    /// Each row's weight, if the file gives some row one, as ARFF can. The others weigh 1.
    pub fn weights(&self) -> Option<Vec<f64>> {
        let weights = self.cells(self.names().len()).map(|cell| cell.parse().ok());
        let is_weighted = weights.clone().any(|weight| weight.is_some());
        is_weighted.then(|| weights.map(|weight| weight.unwrap_or(1.0)).collect())
    }
}
