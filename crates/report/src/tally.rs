//! Verdicts, counted.

use std::fmt;

use crate::section::Halt;
use crate::{Section, Verdict};

/// How many claims and checks ended in each way. Each is counted once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tally {
    /// Claims reproduced, as expected.
    pub reproduced: usize,
    /// Claims not reproduced, as expected.
    pub not_reproduced: usize,
    /// Claims without a rule.
    pub reported: usize,
    /// Claims that were not measured.
    pub skipped: usize,
    /// Checks that hold, and whose controls were rejected.
    pub verified: usize,
    /// Unexpected verdicts, failed checks, and experiments that ended in an error.
    pub failed: usize,
}

impl Tally {
    pub(crate) fn of<'a>(sections: impl IntoIterator<Item = &'a Section>) -> Self {
        let mut tally = Self::default();
        for section in sections {
            tally.failed += section.failures().len();
            tally.verified += section.checks().iter().filter(|c| c.failure().is_none()).count();
            if let Some(Halt::Skipped { claims, .. }) = &section.halt {
                tally.skipped += claims.len();
            }
            for claim in section.claims().iter().filter(|claim| claim.failure().is_none()) {
                *match claim.verdict() {
                    Verdict::Reproduced => &mut tally.reproduced,
                    Verdict::NotReproduced => &mut tally.not_reproduced,
                    Verdict::Reported => &mut tally.reported,
                    Verdict::Skipped => &mut tally.skipped,
                } += 1;
            }
        }
        tally
    }

    /// The counts above zero, each with its words and its style on the page.
    pub(crate) fn parts(&self) -> Vec<(usize, &'static str, &'static str)> {
        let parts = [
            (self.failed, "failed", "bad"),
            (self.verified, "verified", "good"),
            (self.reproduced, "reproduced", "good"),
            (self.not_reproduced, "not reproduced, as expected", "refuted"),
            (self.reported, "reported", "plain"),
            (self.skipped, "skipped", "plain"),
        ];
        parts.into_iter().filter(|&(count, ..)| count > 0).collect()
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = self.parts().into_iter().map(|(count, words, _)| format!("{count} {words}"));
        f.pad(&parts.collect::<Vec<_>>().join("; "))
    }
}
