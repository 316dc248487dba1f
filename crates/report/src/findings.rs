//! What one experiment returns.

use crate::{Check, Claim, Plot, Table};

/// The claims or checks of one experiment, with the plots, tables and notes that support them.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Findings {
    pub(crate) claims: Vec<Claim>,
    pub(crate) checks: Vec<Check>,
    pub(crate) plots: Vec<Plot>,
    pub(crate) tables: Vec<Table>,
    pub(crate) notes: Vec<String>,
}

impl Findings {
    /// Nothing found yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a claim.
    pub fn claim(mut self, claim: Claim) -> Self {
        self.claims.push(claim);
        self
    }

    /// Adds a check.
    pub fn check(mut self, check: Check) -> Self {
        self.checks.push(check);
        self
    }

    /// Adds a plot.
    pub fn plot(mut self, plot: Plot) -> Self {
        self.plots.push(plot);
        self
    }

    /// Adds a table.
    pub fn table(mut self, table: Table) -> Self {
        self.tables.push(table);
        self
    }

    /// Adds a remark, such as an erratum, in plain text.
    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// The claims, in the order added.
    pub fn claims(&self) -> &[Claim] {
        &self.claims
    }

    /// The checks, in the order added.
    pub fn checks(&self) -> &[Check] {
        &self.checks
    }
}
