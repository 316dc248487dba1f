//! Thresholds that guarantee a rate.

mod rule;
mod search;

use std::fmt;
use std::str::FromStr;

use learnable_core::{Error, Result, quoted, setting};
pub use rule::{Decider, Rule, strengths};
pub(crate) use search::choose;
use serde::{Deserialize, Serialize};

/// A rate that a threshold can guarantee.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rate {
    /// At least this share of the class to find is flagged.
    Recall,
    /// At least this share of the flagged rows is of that class.
    Precision,
    /// At most this share of the other rows is flagged.
    FalseAlarms,
    /// At most this share of the answers is wrong. Doubtful rows get none.
    Error,
}

impl Rate {
    const ALL: [Self; 4] = [Self::Recall, Self::Precision, Self::FalseAlarms, Self::Error];

    /// The name in files and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Recall => "recall",
            Self::Precision => "precision",
            Self::FalseAlarms => "false-alarms",
            Self::Error => "error",
        }
    }

    /// Whether more of it is better.
    pub fn is_gain(self) -> bool {
        matches!(self, Self::Recall | Self::Precision)
    }

    /// Whether a row counts against the rate, if it counts at all. `class` is the one to find.
    pub fn miss(self, class: Option<usize>, truth: usize, answer: Option<usize>) -> Option<bool> {
        let (is_positive, is_flagged) = (Some(truth) == class, answer == class);
        match self {
            Self::Recall => is_positive.then_some(!is_flagged),
            Self::Precision => is_flagged.then_some(!is_positive),
            Self::FalseAlarms => (!is_positive).then_some(is_flagged),
            Self::Error => answer.map(|answer| answer != truth),
        }
    }
}

/// A level that a rate must keep. It is written as `recall=0.9` or `error=2%`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Requirement {
    /// Which rate.
    pub rate: Rate,
    /// Strictly between 0 and 1.
    pub level: f64,
}

impl Requirement {
    /// The share of the rows that count which may [miss](Rate::miss).
    ///
    /// # Errors
    /// If the level is not strictly between 0 and 1.
    pub fn alpha(self) -> Result<f64> {
        let level = setting::fraction(self.rate.name(), self.level)?;
        Ok(if self.rate.is_gain() { 1.0 - level } else { level })
    }
}

impl FromStr for Requirement {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parsed = text.split_once('=').and_then(|(name, level)| {
            let name = name.trim().replace('_', "-");
            let rate =
                Rate::ALL.into_iter().find(|rate| rate.name().eq_ignore_ascii_case(&name))?;
            let (number, whole) =
                level.trim().strip_suffix('%').map_or((level, 1.0), |it| (it, 100.0));
            Some(Self { rate, level: number.trim().parse::<f64>().ok()? / whole })
        });
        let requirement = parsed.ok_or_else(|| {
            let names = Rate::ALL.map(Rate::name).join(", ");
            Error::data(format!(
                "{} is no requirement such as `recall=0.9`; the rates are {names}",
                quoted(text)
            ))
        })?;
        requirement.alpha().map(|_| requirement)
    }
}

impl fmt::Display for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.rate.name(), self.level)
    }
}

/// A requirement that a certificate guarantees, and the threshold that meets it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Required {
    /// Which rate.
    pub rate: Rate,
    /// The level that it keeps.
    pub level: f64,
    /// The label of the class to find among the classes of the certified sample, unless the model abstains.
    pub label: Option<usize>,
    /// That class's name, if the classes have any.
    pub class: Option<String>,
    /// The least [strength](strengths) at which a row is flagged, or else answered.
    pub threshold: f64,
    /// The least share of new rows that gets an answer, if the model abstains. It has its own δ.
    pub answered: Option<f64>,
    #[serde(default)]
    pub(crate) clearance: f64,
}

impl Required {
    /// The threshold that a model applies. It divides the certified rows just as
    /// [`threshold`](Self::threshold) does, but lies a little clear of those that tie there, so that
    /// rounding cannot move them.
    pub fn applied(&self) -> f64 {
        self.threshold + self.clearance
    }
}
