//! An alarm that may be read after every row.
//!
//! A row with a target goes to one test, and a row without to another, and the tests share δ equally.
//! So a batch may come first without its targets and later with them, and no test has it twice. A
//! rate that a threshold guarantees has a third test.
//!
//! A batch is shuffled, since a sorted one would look like a change. From each group, one row is drawn.

mod batch;
mod file;
mod ledger;
mod pool;

use learnable_bounds::{Detector, robbins_lower, robbins_upper};
use learnable_certify::{Certificate, Population, Required, Requirement};
use learnable_core::prelude::*;
use learnable_core::rand::RngExt;
use learnable_core::rand::seq::IndexedRandom;
use learnable_core::{Random, setting};
use learnable_model::internal::digest;
use learnable_model::{Notice, Refusal};
use serde::{Deserialize, Serialize};

use super::difference::take_limit;
use crate::Notify;
pub use batch::{Batch, MonitorOptions};
use ledger::Ledger;
use pool::Pool;

const DEFAULT_DELTA: f64 = 0.01;

/// Watches a model's later rows, batch by batch, and raises an alarm once they go wrong.
///
/// ```
/// use learnable_workflow::{Batch, Context, Monitor, MonitorOptions};
///
/// let mut options = MonitorOptions::default();
/// options.error = Some(0.05);
/// let one_in = |rows| Vec::from_iter((0..1000).map(|row| Some(row % rows == 0)));
/// let (mut monitor, context) = (Monitor::new(), Context::new());
/// let mut take = |rows| monitor.take(&Batch::of_mistakes(&one_in(rows), None, None, &options)?, &context, &mut drop);
/// assert!(!take(25)?.alarm);
/// assert!(take(7)?.alarm);
/// # Ok::<(), learnable_workflow::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Monitor(Option<State>);

/// Why an alarm was raised.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Alarm {
    /// The error or miss rate is above its limit.
    Error,
    /// The rate that the model's threshold guarantees is not kept.
    Required,
    /// There is no limit, and losses have grown since the first rows.
    Loss,
    /// The confidences for rows without targets have shifted. That does not prove harm.
    Shift,
}

/// How a [`Monitor`] stands.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct MonitorStatus {
    /// Whether an alarm was ever raised.
    pub alarm: bool,
    /// How many rows it has had.
    pub rows: usize,
    /// How many of them came with a target.
    pub labelled_rows: usize,
    /// Why the first alarm was raised.
    pub cause: Option<Alarm>,
    /// How many rows it had had by the end of that batch.
    pub alarm_rows: Option<usize>,
    /// The error or miss rate that is allowed.
    pub limit: Option<f64>,
    /// The errors so far.
    pub error: Option<ErrorRate>,
    /// The largest of the tests' evidence, as a share of what raises an alarm.
    pub evidence: f64,
    /// The chance of ever raising a false alarm. It includes the chance that the certificate is false,
    /// if the limit is its bound, and again if a rate is required.
    pub false_alarm_chance: f64,
}

/// The errors among the independent rows with targets that were answered.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ErrorRate {
    /// How many such rows there were.
    pub rows: u64,
    /// How many were wrong, or missed by their set or interval.
    pub mistakes: u64,
    /// The least that a constant error may be, by Robbins's interval at the monitor's δ.
    pub lower: f64,
    /// The most.
    pub upper: f64,
}

/// What a state belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Subject {
    /// The model of this identity.
    Model(u64),
    /// Another program's predictions, and whether they are numbers.
    Predictions(bool),
}

/// A limit on the error.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Promise {
    limit: f64,
    /// The chance that it was false from the start.
    delta: f64,
    /// Whether each group counts alike, whatever its size and weight.
    is_of_groups: bool,
}

impl Promise {
    fn of(certificate: &Certificate) -> Option<Self> {
        let (limit, delta) = (certificate.bound(), certificate.delta());
        let is_of_groups = certificate.of() == Population::Groups;
        (!certificate.is_vacuous()).then_some(Self { limit, delta, is_of_groups })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Detector")]
struct StoredDetector {
    steps: u64,
    capitals: [f64; 4],
}

/// One test, with the earlier scores or losses that it ranks a new one among.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Test {
    #[serde(with = "StoredDetector")]
    detector: Detector,
    pool: Pool,
}

/// The test of a rate that a threshold guarantees.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct RateTest {
    requirement: Requirement,
    /// The chance that it was false from the start.
    delta: f64,
    #[serde(with = "StoredDetector")]
    detector: Detector,
}

impl RateTest {
    fn new(&Required { rate, level, .. }: &Required, delta: f64) -> Self {
        Self { requirement: Requirement { rate, level }, delta, detector: Detector::default() }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct State {
    subject: Subject,
    delta: f64,
    promise: Option<Promise>,
    #[serde(default)]
    required: Option<RateTest>,
    batches: usize,
    rows: usize,
    labelled_rows: usize,
    answered: u64,
    mistakes: u64,
    /// The first, and the rows by the end of its batch.
    alarm: Option<(Alarm, usize)>,
    with_targets: Test,
    without_targets: Test,
    /// Of all rows.
    met: Ledger,
    /// Of those that came with a target.
    labelled: Ledger,
}

impl Monitor {
    /// One that has had no row. Its first batch says what it watches.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes the next rows. The seed of `context` shuffles them.
    ///
    /// # Errors
    /// If it has had most of these rows, or watches another model, or under other options. It is then
    /// unchanged.
    pub fn take(
        &mut self,
        batch: &Batch,
        context: &Context,
        notify: Notify<'_>,
    ) -> Result<MonitorStatus> {
        let mut state = match &self.0 {
            Some(state) => state.require_to_suit(batch).map(|()| state.clone())?,
            None => State::new(batch)?,
        };
        let (labelled, unlabelled) = state.admit(batch, notify)?;
        // Each batch needs draws of its own, though the seed stays the same.
        let random = &mut context.named_child("monitor").child(state.batches).random();
        state.observe_labelled(batch, labelled, random);
        state.observe_unlabelled(batch, unlabelled, random);
        state.batches = state.batches.saturating_add(1);
        let status = state.status()?;
        self.0 = Some(state);
        Ok(status)
    }
}

impl State {
    fn new(batch: &Batch) -> Result<Self> {
        let given = batch.error.map(|error| setting::fraction("error", error)).transpose()?;
        let given = given.map(|limit| Promise { limit, delta: 0.0, is_of_groups: false });
        Ok(Self {
            subject: batch.subject,
            delta: setting::fraction("delta", batch.delta.unwrap_or(DEFAULT_DELTA))?,
            promise: given.or(batch.promise),
            required: batch.required,
            batches: 0,
            rows: 0,
            labelled_rows: 0,
            answered: 0,
            mistakes: 0,
            alarm: None,
            with_targets: Test::default(),
            without_targets: Test { pool: Pool::of(&batch.reference), ..Test::default() },
            met: Ledger::default(),
            labelled: Ledger::default(),
        })
    }

    fn require_to_suit(&self, batch: &Batch) -> Result<()> {
        if batch.subject != self.subject {
            return Err(Error::data(
                "the state belongs to another model; each needs a state of its own",
            ));
        }
        let limit = self.promise.map(|promise| promise.limit);
        let options = [("error", batch.error, limit), ("delta", batch.delta, Some(self.delta))];
        match options.into_iter().find(|(_, given, own)| given.is_some() && given != own) {
            Some((option, _, began)) => Err(Refusal::MonitorBegan { option, began }.into()),
            None => Ok(()),
        }
    }

    /// Enters the batch in the ledgers, and gives its new rows: those with a target, and those without.
    fn admit(&mut self, batch: &Batch, notify: Notify<'_>) -> Result<(Vec<usize>, Vec<usize>)> {
        let Batch { digests, targets, distinctness, .. } = batch;
        let labelled = Vec::from_iter((0..digests.len()).filter(|&row| targets[row].is_some()));
        let own = Vec::from_iter(labelled.iter().map(|&row| digests[row]));
        let contents = Vec::from_iter(
            labelled.iter().map(|&row| digest::joined(digests[row], targets[row].unwrap_or(0))),
        );
        let all = self.met.overlap(digests, digests, *distinctness);
        let late = self.labelled.overlap(&own, &contents, *distinctness);

        let with =
            Vec::from_iter(labelled.iter().zip(&late.are_new).filter(|it| *it.1).map(|it| *it.0));
        let without = Vec::from_iter(
            (0..digests.len()).filter(|&row| targets[row].is_none() && all.are_new[row]),
        );
        // Rows that are all known may still bring the rest of their targets.
        let brings_targets = !with.is_empty() && (late.share < 0.5 || all.share == 1.0);
        let (source, taken) = (batch.source.clone(), with.len() + without.len());
        if taken == 0 || (all.share >= 0.5 && !brings_targets) {
            let share = if taken == 0 { 1.0 } else { all.share };
            return Err(Refusal::SeenBatch { source, share }.into());
        }
        if taken < digests.len() {
            notify(Notice::SeenRows { source, taken, rows: digests.len() });
        }
        self.met.enter(digests, digests, &all.are_new);
        self.labelled.enter(&own, &contents, &late.are_new);
        let unknown = all.are_new.iter().filter(|is_new| **is_new).count();
        self.labelled_rows = self.labelled_rows.saturating_add(with.len());
        self.rows = self.rows.saturating_add(unknown).max(self.labelled_rows);
        Ok((with, without))
    }

    fn observe_labelled(&mut self, batch: &Batch, rows: Vec<usize>, random: &mut Random) {
        let is_of_groups =
            self.promise.is_none_or(|it| it.is_of_groups && batch.weighing.weights.is_none());
        for row in drawn(batch, rows, is_of_groups, random) {
            let Some(fate) = batch.fates[row] else { continue };
            if let Some(is_error) = fate.is_error {
                self.answered = self.answered.saturating_add(1);
                self.mistakes = self.mistakes.saturating_add(is_error.into());
            }
            if let Some((test, is_miss)) = self.required.as_mut().zip(fate.misses_rate)
                && let Ok(limit) = test.requirement.alpha()
            {
                test.detector.observe_mistake(is_miss, limit);
                let detector = test.detector;
                self.raise_if(detector, Alarm::Required);
            }
            let Test { detector, pool } = &mut self.with_targets;
            match (self.promise, fate.is_error) {
                (Some(promise), Some(is_error)) => {
                    detector.observe_mistake(is_error, promise.limit)
                }
                (Some(_), None) => continue,
                (None, _) => detector.observe_loss(pool.rank(fate.loss, random)),
            }
            self.raise_if(
                self.with_targets.detector,
                self.promise.map_or(Alarm::Loss, |_| Alarm::Error),
            );
        }
    }

    fn observe_unlabelled(&mut self, batch: &Batch, rows: Vec<usize>, random: &mut Random) {
        let Some(scores) = &batch.scores else { return };
        for row in drawn(batch, rows, true, random) {
            let Test { detector, pool } = &mut self.without_targets;
            detector.observe_shift(pool.rank(scores[row], random));
            self.raise_if(self.without_targets.detector, Alarm::Shift);
        }
    }

    /// The evidence of one test, as a share of what raises an alarm.
    fn progress(&self, detector: Detector) -> f64 {
        detector.evidence() * self.delta / self.required.map_or(2.0, |_| 3.0)
    }

    fn raise_if(&mut self, detector: Detector, cause: Alarm) {
        if self.alarm.is_none() && self.progress(detector) >= 1.0 {
            self.alarm = Some((cause, self.rows));
        }
    }

    fn status(&self) -> Result<MonitorStatus> {
        let Self { answered: rows, mistakes, delta, .. } = *self;
        let measured = || {
            let (lower, upper) =
                (robbins_lower(mistakes, rows, delta)?, robbins_upper(mistakes, rows, delta)?);
            Ok::<_, learnable_bounds::Error>(ErrorRate { rows, mistakes, lower, upper })
        };
        let detectors = [self.with_targets.detector, self.without_targets.detector];
        let assumed = [self.promise.map(|it| it.delta), self.required.map(|it| it.delta)];
        Ok(MonitorStatus {
            alarm: self.alarm.is_some(),
            rows: self.rows,
            labelled_rows: self.labelled_rows,
            cause: self.alarm.map(|alarm| alarm.0),
            alarm_rows: self.alarm.map(|alarm| alarm.1),
            limit: self.promise.map(|promise| promise.limit),
            error: (rows > 0).then(measured).transpose().map_err(Error::other)?,
            evidence: detectors
                .into_iter()
                .chain(self.required.map(|it| it.detector))
                .map(|it| self.progress(it))
                .fold(0.0, f64::max),
            false_alarm_chance: (delta + assumed.into_iter().flatten().sum::<f64>()).min(1.0),
        })
    }
}

/// Independent ones among `rows`, in random order: one from each group, drawn by weight. Unless
/// each group `counts_alike`, it is kept with a chance in proportion to its whole weight.
fn drawn(batch: &Batch, rows: Vec<usize>, counts_alike: bool, random: &mut Random) -> Vec<usize> {
    let Batch { weighing, are_originals, .. } = batch;
    let mut units = weighing.units(rows.into_iter().filter(|&row| are_originals[row]), random);
    let cap = (!counts_alike).then(|| take_limit(&mut units, |unit| weighing.total(unit)));
    let draw = |unit: &Vec<usize>| {
        let is_kept = cap.is_none_or(|cap| random.random::<f64>() * cap <= weighing.total(unit));
        match unit[..] {
            _ if !is_kept => None,
            [row] => Some(row),
            _ => unit.choose_weighted(random, |&row| weighing.weight(row)).ok().copied(),
        }
    };
    units.iter().filter_map(draw).collect()
}
