//! How each member fared.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Member;

/// The held-out losses of the members that [`Auto`](crate::Auto) tried, and of their blend.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Leaderboard {
    /// What a loss is: `log_loss` or `rmse`.
    pub metric: String,
    /// The model's loss on new rows, as estimated by cross-validating the blending itself.
    pub estimate: f64,
    /// The standard error of that, if there is more than one held-out row or group.
    pub standard_error: Option<f64>,
    /// Whether the model is no constant, but gains no more over one than chance might give.
    #[serde(default)]
    pub may_be_chance: bool,
    /// How many folds were held out.
    pub folds: usize,
    /// How many rows those had.
    pub held_out_rows: usize,
    /// Whether they were later than the rows that were trained on.
    pub are_later: bool,
    /// How many rows took part, if the budget did not allow all.
    pub sampled_rows: Option<usize>,
    /// The members and the `constant`, from the least loss.
    pub entries: Vec<Entry>,
}

/// One line of a [`Leaderboard`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Entry {
    /// That of a [`Member`](crate::Member), or `constant`.
    pub name: String,
    /// Its held-out loss once it is calibrated, if it got that far.
    pub loss: Option<f64>,
    /// Its share of the model.
    pub weight: f64,
    /// How far it got.
    pub fate: Fate,
}

/// How far a member got.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Fate {
    /// It was scored on every fold.
    Validated,
    /// It added nothing on the first folds, from which its loss on all is estimated.
    Dropped,
    /// The budget did not allow it.
    OutOfTime,
    /// The budget ended its final fit early, so it is worse than its loss says.
    CutShort,
    /// It does not suit the rows, for this reason.
    Unsuited(String),
    /// Its fit ended with this error.
    Failed(String),
}

impl fmt::Display for Fate {
    /// A remark for its line, which is empty for the usual case.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Validated => Ok(()),
            Self::Dropped => f.write_str("dropped early"),
            Self::OutOfTime => f.write_str("out of time"),
            Self::CutShort => f.write_str("final fit cut short"),
            Self::Unsuited(reason) => write!(f, "not tried: {reason}"),
            Self::Failed(error) => write!(f, "failed: {error}"),
        }
    }
}

impl Leaderboard {
    /// The names of those that make up the model, from the heaviest.
    pub fn chosen(&self) -> Vec<&str> {
        let mut chosen = Vec::from_iter(self.entries.iter().filter(|it| it.weight > 0.0));
        chosen.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        chosen.into_iter().map(|it| &*it.name).collect()
    }

    /// The metric in words.
    pub fn metric_name(&self) -> &'static str {
        if self.metric == "rmse" { "RMSE" } else { "log loss" }
    }

    /// Where the losses come from, as in "4000 held-out rows in 5 folds".
    pub fn method(&self) -> String {
        let Self { held_out_rows: rows, folds, .. } = self;
        let (kind, part) = if self.are_later { ("later", "period") } else { ("held-out", "fold") };
        let plural = |count: usize| if count == 1 { "" } else { "s" };
        format!("{rows} {kind} row{} in {folds} {part}{}", plural(*rows), plural(*folds))
    }

    pub(crate) fn record(&mut self, member: Member, fate: Fate) {
        if let Some(entry) = self.entries.iter_mut().find(|it| it.name == member.name()) {
            entry.fate = fate;
        }
    }

    /// What went otherwise than the user may expect.
    pub(crate) fn warning(&self) -> Option<String> {
        let failures = self.entries.iter().filter_map(|entry| match &entry.fate {
            Fate::Failed(error) => {
                Some(format!("`{}` failed, and is left out: {error}", entry.name))
            }
            Fate::CutShort => Some(format!(
                "the budget cut the final fit of `{}` short, so expect a higher loss than is shown",
                entry.name
            )),
            _ => None,
        });
        let sampled =
            self.sampled_rows.map(|rows| format!("the budget allowed only {rows} of the rows"));
        let idle = (self.chosen() == ["constant"])
            .then(|| "no member did better than a constant, so the model is that constant".into());
        let lucky = self.may_be_chance.then(|| {
            format!(
                "on {}, the model beats a constant by no more than chance might, so it may have \
                 learned nothing",
                self.method()
            )
        });
        Some(Vec::from_iter(failures.chain(sampled).chain(idle).chain(lucky)).join("; "))
            .filter(|it| !it.is_empty())
    }
}
