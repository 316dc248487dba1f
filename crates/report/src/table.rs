//! Tables of supporting figures.

use std::fmt::Display;

use crate::Figures;
use crate::figures::rounded;

/// A captioned table whose first column labels the rows.
#[derive(Clone, Debug)]
#[must_use]
pub struct Table {
    pub(crate) caption: String,
    pub(crate) header: Vec<String>,
    pub(crate) rows: Vec<Vec<String>>,
    decimals: Option<usize>,
}

impl Table {
    /// A table without rows. `header` names every column, the labels' included.
    pub fn new(caption: impl Into<String>, header: impl IntoIterator<Item: Display>) -> Self {
        Self { caption: caption.into(), header: cells(header), rows: Vec::new(), decimals: None }
    }

    /// Shows the figures of the rows added from now on to this many decimals.
    pub fn decimals(self, decimals: usize) -> Self {
        Self { decimals: Some(decimals), ..self }
    }

    /// Adds a label and its figures.
    pub fn row(self, label: impl Display, figures: impl Figures) -> Self {
        let decimals = self.decimals;
        let figures = figures.values().into_iter().map(|figure| rounded(figure, decimals));
        self.text_row(std::iter::once(label.to_string()).chain(figures))
    }

    /// Adds a row of any cells, the label first.
    pub fn text_row(mut self, row: impl IntoIterator<Item: Display>) -> Self {
        self.rows.push(cells(row));
        let width = self.rows.iter().map(Vec::len).fold(self.header.len(), usize::max);
        for row in self.rows.iter_mut().chain([&mut self.header]) {
            row.resize(width, String::new());
        }
        self
    }
}

fn cells(row: impl IntoIterator<Item: Display>) -> Vec<String> {
    row.into_iter().map(|cell| cell.to_string()).collect()
}
