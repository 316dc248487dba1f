//! Chooses among plans, and finds their numbers of rounds, by cross-validation.
//!
//! All plans boost on all folds side by side, at a high rate. A plan ends when its held-out loss has
//! stalled, or cannot catch up with another's. Since rate times rounds is what counts, the winner
//! is then slowed down to take more and smaller steps.

use learnable_core::prelude::*;
use learnable_core::softmax;
use learnable_tree::internal::Binned;
use rayon::prelude::*;

use super::model::Link;
use super::objective::Objective;
use super::plan::Plan;
use super::problem::{Footing, Problem};
use super::run::Run;
use super::scored::Scored;
use super::settings::{BoostingLoss, GradientBoosting};

/// The rate of the race, and that for three or more classes, whose trees each see one class.
const RATES: [f64; 2] = [0.15, 0.25];
/// A final fit on all rows, at a lower rate, does best with this much more rate times rounds.
const FURTHER: f64 = 1.2;
/// It takes this many rounds, unless its rate would then be below the least or above the race's.
const USUAL_ROUNDS: f64 = 400.0;
const LEAST_RATE: f64 = 0.02;
/// A smaller share of the held-out loss is no progress.
const LEAST_PROGRESS: f64 = 2e-4;
/// A plan that draws no rows gains less from smaller steps, so it must win by this factor.
const HANDICAP: f64 = 1.04;
/// No plan is given up for another before this round.
const FIRST_VERDICT: usize = 36;
/// Losses are compared, and the observer is heard, at least once in so many scores of a fold.
const MOST_SCORES_A_LAP: usize = 1 << 21;

pub(super) struct Fold {
    pub(super) train: Problem,
    pub(super) held_out: Problem,
}

pub(super) struct Winner {
    pub(super) plan: Plan,
    /// For each fold and held-out row: each class's probability, or the prediction.
    pub(super) held_out: Vec<Array2<f64>>,
}

/// One plan on one fold.
struct Lane<'a> {
    run: Run<'a>,
    held_out: Scored<'a>,
    footing: Footing,
    context: Context,
    /// The fold's share of the held-out weight.
    share: f64,
    link: Link,
    /// The held-out targets, if the loss is only a way to a low squared error.
    judges: Option<&'a [f64]>,
}

/// One plan on all folds.
struct Entry<'a> {
    plan: Plan,
    /// None are left once it has ended.
    lanes: Vec<Lane<'a>>,
    /// The rounds and the loss at the start and after each lap.
    losses: Vec<(usize, f64)>,
    best: (usize, f64),
    held_out: Vec<Array2<f64>>,
}

/// The best of the `plans` under `settings`. If the observer stops it and finished work is kept, that
/// is the best so far.
pub(super) fn race(
    settings: &GradientBoosting,
    plans: &[Plan],
    folds: &[Fold],
    context: &Context,
) -> Result<Winner> {
    let first = &folds[0].train;
    let learning_rate = RATES[usize::from(first.n_outputs() > 1)];
    let mut distinct = Vec::new();
    for plan in plans.iter().map(|&plan| Plan { learning_rate, ..plan }.under(settings)) {
        if !distinct.contains(&plan) {
            distinct.push(plan);
        }
    }
    let n_scores = first.sample.n_rows() * first.n_outputs();
    let shape = (n_scores, 4 * distinct.len() * folds.len());
    context.allow_table(shape, "the scores of cross-validation", "set `n_estimators`")?;

    let least_rows = distinct.iter().map(|plan| plan.min_samples_leaf).min().unwrap_or(1);
    let binned = context.parallel_map(folds.len(), |fold| {
        let train = folds[fold].train.bin(settings, least_rows)?;
        Ok::<_, Error>([train.binning().apply(folds[fold].held_out.sample.features())?, train])
    })?;
    let entry = |plan| Entry::new(settings, plan, folds, &binned, context);
    let mut entries = distinct.into_iter().map(entry).collect::<Result<Vec<_>>>()?;

    let most_rounds = most_rounds(settings, &entries[0].plan);
    let mut rounds = 0;
    while rounds < most_rounds && entries.iter().any(Entry::is_running) {
        let lap = (rounds / 8)
            .clamp(3, 24)
            .min(MOST_SCORES_A_LAP.div_ceil(n_scores))
            .min(most_rounds - rounds);
        let lanes = Vec::from_iter(entries.iter_mut().flat_map(|entry| &mut entry.lanes));
        let ended: Vec<_> =
            lanes.into_par_iter().with_max_len(1).map(|it| it.advance(lap)).collect();
        ended.into_iter().collect::<Result<()>>()?;
        rounds += lap;
        entries.iter_mut().filter(|it| it.is_running()).for_each(|it| it.record(rounds, settings));
        give_up_the_hopeless(&mut entries, rounds);
        match context.report("choosing the boosting's settings", rounds, Some(most_rounds)) {
            Err(Error::Stopped) if context.keeps_finished() => break,
            reply => reply?,
        }
    }
    let best = entries.into_iter().min_by(|a, b| a.outlook(0.0).total_cmp(&b.outlook(0.0)));
    let Entry { plan, best: (rounds, _), held_out, .. } = best.expect("there is a plan");
    Ok(Winner { plan: slowed(settings, plan, rounds), held_out })
}

/// Those of the race. A low rate that is given gets as many more as it needs, up to a point.
fn most_rounds(settings: &GradientBoosting, plan: &Plan) -> usize {
    let stretch = settings.learning_rate.map_or(0.5, |rate| (0.1 / rate).clamp(1.0, 10.0));
    settings.n_estimators.unwrap_or((stretch * plan.n_estimators as f64) as usize)
}

/// The final fit of a `plan` that was best after `rounds`.
fn slowed(settings: &GradientBoosting, plan: Plan, rounds: usize) -> Plan {
    let rounds = FURTHER * rounds.max(1) as f64;
    if settings.n_estimators.is_some() || settings.learning_rate.is_some() {
        return Plan { n_estimators: rounds as usize, ..plan }.under(settings);
    }
    let length = plan.learning_rate * rounds;
    let most = plan.n_estimators as f64;
    // Long fits gain most from small steps.
    let wanted = (USUAL_ROUNDS + 12.0 * length).min(most);
    let learning_rate = (length / wanted).clamp(LEAST_RATE, plan.learning_rate);
    // Three decimals are easier to read, and as good.
    let learning_rate = (1000.0 * learning_rate).round() / 1000.0;
    Plan { n_estimators: (length / learning_rate).ceil().min(most) as usize, learning_rate, ..plan }
}

/// A plan is hopeless if it would stay behind even by gaining as much again as in its second half,
/// while the leader gained half of that.
fn give_up_the_hopeless(entries: &mut [Entry<'_>], rounds: usize) {
    let outlooks = entries.iter().map(|entry| entry.outlook(0.5));
    let bar = outlooks.fold(f64::INFINITY, f64::min);
    for entry in entries.iter_mut().filter(|it| rounds >= FIRST_VERDICT && it.outlook(1.0) > bar) {
        entry.lanes.clear();
    }
}

impl<'a> Entry<'a> {
    fn new(
        settings: &GradientBoosting,
        plan: Plan,
        folds: &'a [Fold],
        binned: &'a [[Binned; 2]],
        context: &Context,
    ) -> Result<Self> {
        let total: f64 = folds.iter().map(|fold| fold.held_out.sample.total_weight()).sum();
        let threads = rayon::current_num_threads().div_ceil(folds.len());
        let lane = |(number, (fold, [held_out, train])): (usize, (&'a Fold, &'a [Binned; 2]))| {
            let footing = fold.train.footing(settings, plan.loss)?;
            Ok(Lane {
                run: fold.train.begin(train, (settings, &plan, &footing), threads, context)?,
                held_out: fold.held_out.scored(held_out, &footing, 1),
                context: context.child(number),
                share: fold.held_out.sample.total_weight() / total,
                judges: (settings.loss == BoostingLoss::Auto && footing.objective.is_of_numbers())
                    .then(|| fold.held_out.sample.targets()),
                link: fold.train.link(footing.objective),
                footing,
            })
        };
        let mut lanes =
            folds.iter().zip(binned).enumerate().map(lane).collect::<Result<Vec<_>>>()?;
        let best = (0, lanes.iter_mut().map(Lane::loss).sum());
        let held_out = lanes.iter().map(Lane::answers).collect();
        Ok(Self { plan, lanes, losses: vec![best], best, held_out })
    }

    fn is_running(&self) -> bool {
        !self.lanes.is_empty()
    }

    fn record(&mut self, rounds: usize, settings: &GradientBoosting) {
        let loss = self.lanes.iter_mut().map(Lane::loss).sum();
        self.losses.push((rounds, loss));
        let (best_rounds, least) = self.best;
        let progress = (LEAST_PROGRESS * least).max(settings.tol * self.losses[0].1);
        let usual_patience = (2.0 / self.plan.learning_rate) as usize + best_rounds / 4;
        if loss < least - progress || settings.n_estimators.is_some() {
            self.best = (rounds, loss);
            self.held_out = self.lanes.iter().map(Lane::answers).collect();
        } else if rounds - best_rounds >= settings.n_iter_no_change.unwrap_or(usual_patience) {
            self.lanes.clear();
        }
    }

    /// Its least loss with any handicap, if it goes on to gain this `share` of what it did in its second half.
    fn outlook(&self, share: f64) -> f64 {
        let (rounds, loss) = self.losses[self.losses.len() - 1];
        let halfway = self.losses.iter().rfind(|it| it.0 <= rounds / 2).map_or(loss, |it| it.1);
        let hope = if self.is_running() && halfway > 0.0 {
            loss * (loss / halfway).powf(share)
        } else {
            loss
        };
        hope.min(self.best.1) * if self.plan.subsample < 1.0 { 1.0 } else { HANDICAP }
    }
}

impl Lane<'_> {
    fn advance(&mut self, rounds: usize) -> Result<()> {
        for _ in 0..rounds {
            self.held_out.add(&self.run.advance(&self.context)?, 1.0);
        }
        self.run.rest();
        Ok(())
    }

    /// Its part of the mean loss of all folds.
    fn loss(&mut self) -> f64 {
        let Some(targets) = self.judges else { return self.share * self.held_out.assess() };
        let rows = &self.held_out.rows;
        let square = |row: usize| rows.weight(row) * (self.prediction(row) - targets[row]).powi(2);
        self.share * (0..targets.len()).map(square).sum::<f64>() / (2.0 * rows.total_weight)
    }

    fn prediction(&self, row: usize) -> f64 {
        self.link.of(self.footing.start[0] + self.held_out.scores[0][row])
    }

    fn answers(&self) -> Array2<f64> {
        let scores = &self.held_out.scores;
        let shape = |width: usize| (scores[0].len(), width);
        let mut logits = match self.footing.objective {
            Objective::Logistic => {
                Array2::from_shape_fn(shape(2), |(row, class)| class as f64 * scores[0][row])
            }
            Objective::Softmax => {
                Array2::from_shape_fn(shape(scores.len()), |(row, class)| scores[class][row])
            }
            _ => return Array2::from_shape_fn(shape(1), |(row, _)| self.prediction(row)),
        };
        for row in logits.rows_mut() {
            softmax(row.into_slice().expect("a new array is row-major"));
        }
        logits
    }
}
