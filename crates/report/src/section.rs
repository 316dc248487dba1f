//! One experiment's place in a report.

use std::time::Duration;

use crate::{Check, Claim, Findings, Skip, Tally};

/// An experiment: what it is about, and what it found or why it found nothing.
#[derive(Clone, Debug)]
#[must_use]
pub struct Section {
    pub(crate) id: String,
    pub(crate) title: String,
    pub(crate) source: String,
    pub(crate) summary: String,
    pub(crate) protocol: String,
    pub(crate) findings: Findings,
    pub(crate) halt: Option<Halt>,
    pub(crate) seconds: Option<f64>,
}

/// Why an experiment has no findings, and the ids of those that it would have had.
#[derive(Clone, Debug)]
pub(crate) enum Halt {
    Skipped { skip: Skip, claims: Vec<String> },
    Failed { error: String, claims: Vec<String>, checks: Vec<String> },
}

impl Section {
    /// `id` is unique in the report, and serves as the section's anchor.
    pub fn new(id: impl Into<String>, title: impl Into<String>) -> Self {
        Self {
            id: id.into(),
            title: title.into(),
            source: String::new(),
            summary: String::new(),
            protocol: String::new(),
            findings: Findings::new(),
            halt: None,
            seconds: None,
        }
    }

    /// The paper or theorem that the experiment comes from.
    pub fn source(self, source: impl Into<String>) -> Self {
        Self { source: source.into(), ..self }
    }

    /// What the source claimed, in a few sentences.
    pub fn summary(self, summary: impl Into<String>) -> Self {
        Self { summary: summary.into(), ..self }
    }

    /// How the figures were measured.
    pub fn protocol(self, protocol: impl Into<String>) -> Self {
        Self { protocol: protocol.into(), ..self }
    }

    /// What the experiment found.
    pub fn findings(self, findings: Findings) -> Self {
        Self { findings, ..self }
    }

    /// How long it ran.
    pub fn took(self, time: Duration) -> Self {
        Self { seconds: Some(time.as_secs_f64()), ..self }
    }

    /// Says that the experiment did not run, so the claims with these ids were not measured.
    pub fn skipped(self, skip: Skip, claims: &[&str]) -> Self {
        Self { halt: Some(Halt::Skipped { skip, claims: owned(claims) }), ..self }
    }

    /// Says that an error, which fails the run, kept the claims with these ids from being measured.
    pub fn failed_claims(self, error: impl Into<String>, ids: &[&str]) -> Self {
        let halt = Halt::Failed { error: error.into(), claims: owned(ids), checks: Vec::new() };
        Self { halt: Some(halt), ..self }
    }

    /// Says that an error, which fails the run, kept the checks with these ids from being made.
    pub fn failed_checks(self, error: impl Into<String>, ids: &[&str]) -> Self {
        let halt = Halt::Failed { error: error.into(), claims: Vec::new(), checks: owned(ids) };
        Self { halt: Some(halt), ..self }
    }

    /// The section's id.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The claims that the experiment returned.
    pub fn claims(&self) -> &[Claim] {
        self.findings.claims()
    }

    /// The checks that the experiment returned.
    pub fn checks(&self) -> &[Check] {
        self.findings.checks()
    }

    /// How long it ran, in seconds.
    pub fn seconds(&self) -> Option<f64> {
        self.seconds
    }

    /// Why the section, or some of its claims, were not measured. Each reason comes once.
    pub fn skips(&self) -> Vec<&Skip> {
        let mut skips: Vec<_> = self.skip().into_iter().collect();
        for skip in self.claims().iter().filter_map(|claim| claim.skip.as_ref()) {
            if !skips.contains(&skip) {
                skips.push(skip);
            }
        }
        skips
    }

    /// A line for each thing here that fails the run.
    pub fn failures(&self) -> Vec<String> {
        let error = self.error().map(|error| format!("{}: {error}", self.id));
        let claims = self.claims().iter().filter_map(|claim| {
            claim.failure().map(|failure| format!("{}/{}: {failure}", self.id, claim.id))
        });
        let checks = self
            .checks()
            .iter()
            .filter_map(|check| check.failure().map(|failure| format!("{}: {failure}", check.id)));
        error.into_iter().chain(claims).chain(checks).collect()
    }

    /// The verdicts, counted.
    pub fn tally(&self) -> Tally {
        Tally::of([self])
    }

    pub(crate) fn skip(&self) -> Option<&Skip> {
        match &self.halt {
            Some(Halt::Skipped { skip, .. }) => Some(skip),
            _ => None,
        }
    }

    pub(crate) fn error(&self) -> Option<&str> {
        match &self.halt {
            Some(Halt::Failed { error, .. }) => Some(error),
            _ => None,
        }
    }
}

fn owned(ids: &[&str]) -> Vec<String> {
    ids.iter().map(ToString::to_string).collect()
}
