//! What a certificate is to answer besides its error.

use crate::Requirement;

/// What a certificate is to answer besides its error, and what it calls things. All of it must be
/// chosen without the rows that are scored.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Questions {
    /// A rate that a threshold is to guarantee.
    pub requirement: Option<Requirement>,
    /// The label of the class to find. By default it is the rarer of two.
    pub positive: Option<usize>,
    /// Divisions of the rows, whose segments each get a bound.
    pub segments: Vec<Segments>,
    /// What the groups of the rows are. Without this and without groups, copies are looked for.
    pub grouping: Option<Grouping>,
    /// The span of the rows' times in words, such as "from 2023-01-01 to 2024-12-31".
    pub period: Option<String>,
}

/// What holds the rows of a group together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Grouping {
    /// They share a value in the column of this name.
    Column(String),
    /// No identifier marks them. This is what one is called, such as "run of adjacent rows".
    Unit(String),
    /// They are copies of each other. Without groups, all copies but one were left out.
    Copies,
    /// Nothing does: the rows are independent, whatever repeats.
    Nothing,
}

/// Rows, divided by one column.
#[derive(Clone, Debug)]
pub struct Segments {
    /// The column's name.
    pub column: String,
    /// Each segment's name. That of the gaps has none.
    pub names: Vec<Option<String>>,
    /// For each row, the place of its segment among those, if it has one.
    pub of_row: Vec<Option<usize>>,
}

impl Questions {
    /// No question but those that are always answered.
    pub fn new() -> Self {
        Self::default()
    }

    /// Has a threshold guarantee a rate, such as `"recall=0.9".parse()?`.
    #[must_use]
    pub fn require(self, requirement: Requirement) -> Self {
        Self { requirement: Some(requirement), ..self }
    }

    /// Sets the label of the class to find.
    #[must_use]
    pub fn positive(self, label: usize) -> Self {
        Self { positive: Some(label), ..self }
    }

    /// Also bounds each of these segments.
    #[must_use]
    pub fn by(mut self, segments: Segments) -> Self {
        self.segments.push(segments);
        self
    }

    pub(crate) fn check(&self, n_rows: usize) -> learnable_core::Result<()> {
        self.requirement.map(Requirement::alpha).transpose()?;
        let is_whole = |it: &&Segments| {
            it.of_row.len() == n_rows && it.of_row.iter().flatten().all(|&at| at < it.names.len())
        };
        match self.segments.iter().find(|it| !is_whole(it)) {
            Some(Segments { column, .. }) => Err(learnable_core::Error::data(format!(
                "each of the {n_rows} rows needs one of the segments of `{column}`"
            ))),
            None => Ok(()),
        }
    }

    /// The same for just these rows.
    pub(crate) fn of_rows(&self, rows: &[usize]) -> Self {
        let mut own = self.clone();
        for segments in &mut own.segments {
            segments.of_row = rows.iter().map(|&row| segments.of_row[row]).collect();
        }
        own
    }
}
