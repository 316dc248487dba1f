//! The settings, and the course of a fit.

use std::sync::{Arc, OnceLock};
use std::time::Instant;

use learnable_core::Tags;
use learnable_core::prelude::*;
use serde::{Deserialize, Serialize};

use crate::blend::{Blend, Workshop};
use crate::choice::Choice;
use crate::clock::{Deadline, timed};
use crate::contest::Contest;
use crate::encoding::Kinds;
use crate::folds::Folds;
use crate::goal::Rows;
use crate::{AutoClassifier, AutoRegressor, Entry, Fate, Member};

/// The share of a budget that fitting may take, before what is set aside for its results.
const FITTING: f64 = 0.96;
/// Certifying and saving pass over the rows as reading them did, in about this share of that time.
const AFTERMATH: f64 = 0.35;
/// The share of its time that a fit takes if others may follow.
const WITH_OTHERS: f64 = 0.55;
/// A budget begins with a linear model of so many rows, which stands if nothing better is finished.
const PILOT_ROWS: usize = 600;
/// Rows are left out until the pilot, given the others, would take at most this share of the time.
const LINEAR_SHARE: f64 = 0.2;
/// A fold of the whole portfolio takes about so many times as long as the pilot on the same rows.
const FOLD_COST: f64 = 30.0;

/// Settings for the best model without tuning, which classifies or regresses as its sample asks.
///
/// It cross-validates each [`Member`] behind the preparation that suits it, drops those that add
/// nothing on the first folds, and weighs the others by their held-out predictions. If one simple
/// model is as good as that blend, it takes that model. The chosen members are then fitted to all rows.
///
/// It takes any table, array or sparse rows as they are. Folds keep a group together, rows that have
/// times are validated on later ones, and weights count in every fit and loss. A member that fails is
/// left out. The model's [`Leaderboard`](crate::Leaderboard) says how each fared.
///
/// Without a `budget`, the seed fixes the result. The [crate's example](crate) uses it.
#[derive(Clone, Debug, Serialize, Deserialize, Settings)]
#[serde(default, deny_unknown_fields)]
pub struct Auto {
    /// The kinds of model to try, in this order.
    #[setting(default = Member::ALL.to_vec(), into)]
    members: Vec<Member>,
    /// The folds into which the rows are divided. Of many rows, only the first folds are held out.
    #[setting(default = 5, domain = Between(2, 100))]
    folds: usize,
    /// The seconds that a fit may take. The result then depends on the machine's speed.
    #[setting(domain = Positive)]
    budget: Option<f64>,
    #[setting(unlisted, no_setter)]
    kinds: Kinds,
    #[setting(unlisted, no_setter)]
    #[serde(skip)]
    occasion: Occasion,
}

/// What a front end knows of the work around a fit.
#[derive(Clone, Debug, Default)]
struct Occasion {
    started: Option<Instant>,
    rows_to_predict: usize,
    /// What the first of several fits chose, and how many rows it could afford.
    first: Option<Arc<OnceLock<(Choice, usize)>>>,
    /// Whether the later fits are scored on rows that the first one chose by.
    are_later_fits_tested: bool,
}

/// How much of a contest to hold.
#[derive(Clone, Copy)]
struct Scope<'a> {
    members: &'a [Member],
    most_folds: usize,
    deadline: Deadline,
    /// Whether members try other settings than their first, and take their time in the final fit.
    is_thorough: bool,
}

impl Auto {
    /// Sets the numeric columns that are seconds since 1970.
    #[must_use]
    pub fn times(mut self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        self.kinds.times = names.into_iter().map(Into::into).collect();
        self
    }

    /// Sets the categorical columns whose levels are free text.
    #[must_use]
    pub fn texts(mut self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        self.kinds.texts = names.into_iter().map(Into::into).collect();
        self
    }

    /// Sets the categorical columns that keep their levels, however many they have.
    #[must_use]
    pub fn kept(mut self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        self.kinds.kept = names.into_iter().map(Into::into).collect();
        self
    }

    /// Whether it has a budget.
    #[doc(hidden)]
    pub fn has_budget(&self) -> bool {
        self.budget.is_some()
    }

    /// Counts the budget from `start`, unless it is counted from some moment already.
    #[doc(hidden)]
    #[must_use]
    pub fn started_at(mut self, start: Instant) -> Self {
        self.occasion.started.get_or_insert(start);
        self
    }

    /// Leaves time within the budget for the model to predict so many more `rows`.
    #[doc(hidden)]
    #[must_use]
    pub fn predicting(mut self, rows: usize) -> Self {
        self.occasion.rows_to_predict += rows;
        self
    }

    /// For the fits of one certificate. The first holds the contest. The others only fit its winners to
    /// their own rows, and all share the budget.
    #[doc(hidden)]
    #[must_use]
    pub fn choosing_once(mut self) -> Self {
        self.occasion.first = Some(Arc::default());
        self.started_at(Instant::now())
    }

    /// Has each of those others hold a brief contest of its own. A test forward in time needs that, since
    /// the first contest was decided on the latest rows.
    #[doc(hidden)]
    #[must_use]
    pub fn testing_later_fits(mut self, are_tested: bool) -> Self {
        self.occasion.are_later_fits_tested = are_tested;
        self
    }

    fn deadline(&self) -> Deadline {
        let Some(budget) = self.budget else { return Deadline::NEVER };
        let spent = self.occasion.started.map_or(0.0, |start| start.elapsed().as_secs_f64());
        match &self.occasion.first {
            Some(first) if first.get().is_some() => {
                Deadline::after(FITTING * budget - spent).share(WITH_OTHERS)
            }
            first => Deadline::after(FITTING * budget - (1.0 + AFTERMATH) * spent)
                .share(if first.is_some() { WITH_OTHERS } else { 1.0 }),
        }
    }

    fn scope(&self, most_folds: usize, deadline: Deadline) -> Scope<'_> {
        Scope { members: &self.members, most_folds, deadline, is_thorough: true }
    }

    fn blend(&self, rows: &Rows, context: &Context) -> Result<Blend> {
        self.check_domains()?;
        if self.members.is_empty() {
            return Err(Error::setting("members", "empty", "one or more kinds of model"));
        }
        let (deadline, first) = (self.deadline(), self.occasion.first.as_deref());
        context.install(|| {
            if let Some((choice, most_rows)) = first.and_then(OnceLock::get) {
                let rows = &rows.at_most(*most_rows, context)?;
                return match self.occasion.are_later_fits_tested {
                    true => self.briefly(rows, deadline, context),
                    false => self.repeat(choice, rows, deadline, context),
                };
            }
            let (blend, choice) = match deadline.is_set() {
                true => self.within(deadline, rows, context)?,
                false => self.compete(rows, self.scope(self.folds, deadline), context)?,
            };
            let most_rows = blend.leaderboard.sampled_rows.unwrap_or(usize::MAX);
            first.inspect(|first| _ = first.set((choice, most_rows)));
            Ok(blend)
        })
    }

    /// Takes as many rows and folds as a pilot shows that there is time for.
    fn within(
        &self,
        deadline: Deadline,
        rows: &Rows,
        context: &Context,
    ) -> Result<(Blend, Choice)> {
        let (pilot, seconds) = timed(|| self.pilot(rows, context))?;
        let per_row = seconds / rows.n_rows().min(PILOT_ROWS) as f64;
        let affordable = (deadline.seconds_left() / per_row) as usize;
        let n_rows = match ((LINEAR_SHARE * affordable as f64) as usize).max(PILOT_ROWS) {
            // The estimate is too rough to leave out just a few.
            most if most >= rows.n_rows() / 3 * 2 => rows.n_rows(),
            most => most,
        };
        let n_folds = ((affordable as f64 / (FOLD_COST * n_rows as f64)) as usize).max(1);
        let sample = rows.at_most(n_rows, context)?;
        let (mut blend, choice) = self.compete(&sample, self.scope(n_folds, deadline), context)?;
        if choice.ran_out_of_time() {
            return Ok(pilot);
        }
        blend.leaderboard.sampled_rows = (n_rows < rows.n_rows()).then_some(n_rows);
        Ok((blend, choice))
    }

    /// A linear model of a few rows, whatever the time.
    fn pilot(&self, rows: &Rows, context: &Context) -> Result<(Blend, Choice)> {
        let context = &context.named_child("pilot");
        let sample = rows.at_most(PILOT_ROWS, context)?;
        let scope = Scope {
            members: &[Member::Linear],
            is_thorough: false,
            ..self.scope(1, Deadline::NEVER)
        };
        let (mut blend, choice) = self.compete(&sample, scope, context)?;
        let others = self.members.iter().filter(|&&member| member != Member::Linear);
        blend.leaderboard.entries.extend(others.map(|member| Entry {
            name: member.name().into(),
            loss: None,
            weight: 0.0,
            fate: Fate::OutOfTime,
        }));
        blend.leaderboard.sampled_rows = (PILOT_ROWS < rows.n_rows()).then_some(PILOT_ROWS);
        Ok((blend, choice))
    }

    fn compete(&self, rows: &Rows, scope: Scope<'_>, context: &Context) -> Result<(Blend, Choice)> {
        let Scope { members, most_folds, deadline, is_thorough } = scope;
        let report = |done| context.report("models", done, Some(members.len() + 1));
        let folds = Folds::new(rows, self.folds, most_folds, &context.named_child("folds"))?;
        let mut contest = Contest::new(&self.kinds, folds, self.occasion.rows_to_predict)?;
        for (at, &member) in members.iter().enumerate() {
            report(at)?;
            if !members[..at].contains(&member) {
                contest.enter(member, deadline, is_thorough, context)?;
            }
        }
        report(members.len())?;
        let workshop = Workshop::new(&self.kinds, rows, is_thorough);
        let mut workshop =
            contest.booster.take().into_iter().fold(workshop, Workshop::with_booster);
        let mut choice = contest.choose();
        while let Some((member, fate)) = workshop.fit(&choice, deadline, context)? {
            contest.withdraw(member, fate, |member| workshop.has(member));
            choice = contest.choose();
        }
        report(members.len() + 1)?;
        Ok((workshop.assemble(&choice), choice))
    }

    /// A contest on one fold, with each member's first settings.
    fn briefly(&self, rows: &Rows, deadline: Deadline, context: &Context) -> Result<Blend> {
        let scope = Scope { is_thorough: false, ..self.scope(1, deadline) };
        let (blend, choice) = self.compete(rows, scope, context)?;
        if choice.ran_out_of_time() { Ok(self.pilot(rows, context)?.0) } else { Ok(blend) }
    }

    /// Fits the winners of an earlier contest to other `rows`.
    fn repeat(
        &self,
        choice: &Choice,
        rows: &Rows,
        deadline: Deadline,
        context: &Context,
    ) -> Result<Blend> {
        let (mut workshop, mut choice) = (Workshop::new(&self.kinds, rows, false), choice.clone());
        while let Some((member, fate)) = workshop.fit(&choice, deadline, context)? {
            match (choice.picks.len(), fate) {
                (1, Fate::Failed(error)) => return Err(Error::data(error)),
                (1, _) => return Ok(self.pilot(rows, context)?.0),
                (_, fate) => choice.give_away(member, fate),
            }
        }
        Ok(workshop.assemble(&choice))
    }
}

impl Estimator for Auto {
    fn tags(&self) -> Tags {
        Tags::tables().probabilities().sparse()
    }
}

impl Learner<usize> for Auto {
    type Model = AutoClassifier;

    fn fit_with(&self, sample: &Sample<usize>, context: &Context) -> Result<AutoClassifier> {
        self.blend(&Rows::of(sample)?, context).map(AutoClassifier)
    }

    fn uses_weights(&self) -> bool {
        true
    }
}

impl Learner<f64> for Auto {
    type Model = AutoRegressor;

    fn fit_with(&self, sample: &Sample<f64>, context: &Context) -> Result<AutoRegressor> {
        self.blend(&Rows::of(sample)?, context).map(AutoRegressor)
    }

    fn uses_weights(&self) -> bool {
        true
    }
}
