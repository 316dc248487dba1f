//! Fits a spread to out-of-fold residuals, one factor after the other.

use learnable_core::prelude::*;
use learnable_core::{Splitter, Storage};

use super::term::{Position, Term};
use super::{Parts, Spread};
use crate::division::{at_most, unless_failed};

const FOLDS: usize = 3;
/// The folds take all training rows up to this many, and of more rows a twentieth.
const CHEAP_ROWS: usize = 6000;
const LEAST_ROWS: usize = 100;
const MOST_COLUMNS: usize = 1000;
const MOST_TERMS: usize = 8;
const PASSES: usize = 3;
/// Each step of a factor is damped as if so many more rows showed no need for it.
const DAMPING: f64 = 10.0;
/// The quantile that stands for the tail of the residuals, and the damping of a step by it.
const TAIL: f64 = 0.85;
const TAIL_DAMPING: f64 = 50.0;
/// A residual counts as at most so many times the mean one.
const OUTLIER: f64 = 6.0;
/// Intervals lean to one side only if that leaves less than this share of their width.
const WORTH_LEANING: f64 = 0.93;
const MOST_SKEW: f64 = 0.8;
/// The factors are raised to the first of these powers that leaves less than this share of the width
/// of even intervals. If none does, there are no factors.
const POWERS: [f64; 5] = [1.0, 0.85, 0.7, 0.55, 0.4];
const WORTH_VARYING: f64 = 0.97;

impl Spread {
    pub(in crate::conformal) fn fit<L: Learner<f64, Model: Regressor>>(
        learner: &L,
        train: &Sample<f64>,
        alpha: f64,
        context: &Context,
    ) -> Result<Self> {
        let has_floor = train.targets().iter().all(|&target| target >= 0.0);
        let context = &context.named_child("spread").keep_finished(false);
        let rows =
            at_most(CHEAP_ROWS.max(train.n_rows() / 20), &train.without_weightless()?, context)?;
        let centres = match rows.n_rows() {
            ..LEAST_ROWS => None,
            _ => unless_failed(out_of_fold(learner, &rows, context))?,
        };
        let fitted = centres.map(|centres| Fitting::run(&rows, &centres, alpha)).transpose()?;
        // Residuals that overflow give factors that are no numbers.
        let sound = fitted.and_then(|parts| Self::try_from(parts).ok()).unwrap_or_default();
        Ok(Self(Parts { has_floor, ..sound.0 }))
    }
}

fn out_of_fold<L: Learner<f64, Model: Regressor>>(
    learner: &L,
    rows: &Sample<f64>,
    context: &Context,
) -> Result<Vec<f64>> {
    let mut centres = vec![0.0; rows.n_rows()];
    for (fold, split) in Splitter::new(rows).folds(FOLDS, context)?.iter().enumerate() {
        let (train, test) = rows.split(split)?;
        let predicted = learner.fit_with(&train, &context.child(fold))?.predict(test.features())?;
        split.test().iter().zip(predicted).for_each(|(&row, centre)| centres[row] = centre);
    }
    Ok(centres)
}

/// A term, and where each row lies in it.
type Placed = (Term, Vec<Position>);

struct Fitting {
    /// Each row's residual, over the factors so far.
    residuals: Vec<f64>,
    /// The logarithm of their product.
    logs: Vec<f64>,
    skew: f64,
}

impl Fitting {
    fn run(rows: &Sample<f64>, centres: &[f64], alpha: f64) -> Result<Parts> {
        let features = rows.features();
        let is_narrow = features.storage() != Storage::Sparse
            && !features.is_gram()
            && features.n_features() <= MOST_COLUMNS;
        let places =
            [None].into_iter().chain((0..features.n_features()).filter(|_| is_narrow).map(Some));
        let placed = |place| {
            let term = Term::over(place, features, centres);
            term.positions(features, centres).map(|positions| (term, positions))
        };
        let (mut free, mut chosen) = (places.map(placed).collect::<Result<Vec<_>>>()?, Vec::new());
        let residuals =
            rows.targets().iter().zip(centres).map(|(truth, centre)| truth - centre).collect();
        let mut fitting = Self { residuals, logs: vec![0.0; centres.len()], skew: 0.0 };
        while let Some(best) = fitting.clearest(&free).filter(|_| chosen.len() < MOST_TERMS) {
            chosen.push(free.remove(best));
            let last = chosen.len() - 1;
            (0..PASSES).for_each(|_| fitting.step(&mut chosen[last]));
        }
        fitting.skew = fitting.best_skew(alpha);
        chosen.iter_mut().for_each(|term| fitting.step(term));
        for _ in 0..2 {
            chosen.iter_mut().for_each(|term| fitting.step_by_tails(term));
        }
        let Some(power) = fitting.best_power(alpha) else { return Ok(Parts::default()) };
        let range = (
            power * quantile(fitting.logs.clone(), 0.01),
            power * quantile(fitting.logs.clone(), 0.99),
        );
        chosen.iter_mut().flat_map(|it| &mut it.0.logs).for_each(|log| *log *= power);
        Ok(Parts {
            terms: chosen.into_iter().map(|it| it.0).collect(),
            range,
            skew: fitting.skew,
            has_floor: false,
        })
    }

    /// How far each row lies out.
    fn sizes(&self) -> Vec<f64> {
        self.residuals.iter().map(|it| it.abs() / (1.0 + self.skew * it.signum())).collect()
    }

    /// Each row's size less the mean of that, in units of that mean.
    fn surpluses(&self) -> Vec<f64> {
        let mean = |sizes: &[f64]| sizes.iter().sum::<f64>() / sizes.len() as f64;
        let mut sizes = self.sizes();
        let most = OUTLIER * mean(&sizes);
        sizes.iter_mut().for_each(|size| *size = size.min(most));
        let mean = mean(&sizes);
        sizes.into_iter().map(|size| if mean > 0.0 { size / mean - 1.0 } else { 0.0 }).collect()
    }

    /// For each log of a term, the sums over its rows of share × surplus, of the shares, and of their squares.
    fn sums((term, positions): &Placed, surpluses: &[f64]) -> Vec<[f64; 3]> {
        let mut sums = vec![[0.0; 3]; term.logs.len()];
        for (position, surplus) in positions.iter().zip(surpluses) {
            for (at, share) in position.shares() {
                let [total, rows, squares] = sums[at];
                sums[at] = [total + share * surplus, rows + share, squares + share * share];
            }
        }
        sums
    }

    /// The term whose χ² lies furthest above what chance gives any of them, by the tail bound of Laurent
    /// and Massart (2000).
    fn clearest(&self, terms: &[Placed]) -> Option<usize> {
        let (surpluses, surprise) = (self.surpluses(), (20.0 * terms.len() as f64).ln());
        let variance = surpluses.iter().map(|it| it * it).sum::<f64>() / surpluses.len() as f64;
        let clarity = |term: &Placed| {
            let filled =
                Vec::from_iter(Self::sums(term, &surpluses).into_iter().filter(|it| it[2] > 0.0));
            let chi_squared: f64 =
                filled.iter().map(|[total, _, squares]| total * total / squares / variance).sum();
            let freedom = filled.len() as f64;
            chi_squared - freedom - 2.0 * (freedom * surprise).sqrt() - 2.0 * surprise
        };
        let clear = terms.iter().map(clarity).enumerate().filter(|it| it.1 > 0.0);
        clear.max_by(|a, b| a.1.total_cmp(&b.1)).map(|it| it.0)
    }

    /// Scales each factor of a term towards the mean size of its rows' residuals.
    fn step(&mut self, placed: &mut Placed) {
        let sums = Self::sums(placed, &self.surpluses());
        let steps =
            Vec::from_iter(sums.iter().map(|[total, rows, _]| (total / (rows + DAMPING)).ln_1p()));
        self.apply(placed, &steps);
    }

    /// The same towards their tail. That is noisier than their mean, but it is what an interval must reach,
    /// and a model that is biased for some rows gives their residuals another shape.
    fn step_by_tails(&mut self, placed: &mut Placed) {
        let mut rows = Vec::from_iter(self.sizes().into_iter().zip(&placed.1));
        rows.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (all, count) = (rows[(TAIL * rows.len() as f64) as usize].0, placed.0.logs.len());
        let (mut totals, mut below, mut tails) =
            (vec![0.0; count], vec![0.0; count], vec![all; count]);
        rows.iter().flat_map(|it| it.1.shares()).for_each(|(at, share)| totals[at] += share);
        for (size, position) in rows {
            for (at, share) in position.shares() {
                tails[at] = if below[at] < TAIL * totals[at] { size } else { tails[at] };
                below[at] += share;
            }
        }
        let step = |(tail, rows): (f64, f64)| {
            (tail / all).clamp(0.25, 4.0).ln() * rows / (rows + TAIL_DAMPING)
        };
        if all > 0.0 {
            self.apply(placed, &Vec::from_iter(tails.into_iter().zip(totals).map(step)));
        }
    }

    fn apply(&mut self, placed: &mut Placed, steps: &[f64]) {
        placed.0.logs.iter_mut().zip(steps).for_each(|(log, step)| *log += step);
        for (row, position) in placed.1.iter().enumerate() {
            let step: f64 = position.shares().map(|(at, share)| share * steps[at]).sum();
            self.residuals[row] /= step.exp();
            self.logs[row] += step;
        }
    }

    /// To cover the hardest rows as often as the others can take more width than the easy ones save.
    /// A power below 1 gives up a little of that.
    fn best_power(&self, alpha: f64) -> Option<f64> {
        let width = |sizes: Vec<f64>, power: f64| {
            let gaps =
                sizes.iter().zip(&self.logs).map(|(size, log)| size * ((1.0 - power) * log).exp());
            quantile(gaps.collect(), 1.0 - alpha)
                * self.logs.iter().map(|log| (power * log).exp()).sum::<f64>()
        };
        let most = WORTH_VARYING * width(self.residuals.iter().map(|it| it.abs()).collect(), 0.0);
        POWERS.into_iter().find(|&power| width(self.sizes(), power) < most)
    }

    /// That of the shortest interval which has all but a share `alpha` of the residuals.
    fn best_skew(&self, alpha: f64) -> f64 {
        let mut sorted = self.residuals.clone();
        sorted.sort_unstable_by(f64::total_cmp);
        let inside = (((1.0 - alpha) * sorted.len() as f64).ceil() as usize).max(1);
        let ends = sorted.windows(inside).map(|own| ((-own[0]).max(0.0), own[inside - 1].max(0.0)));
        let even =
            ends.clone().map(|(below, above)| 2.0 * below.max(above)).fold(f64::INFINITY, f64::min);
        match ends.min_by(|a, b| (a.0 + a.1).total_cmp(&(b.0 + b.1))) {
            Some((below, above)) if below + above < WORTH_LEANING * even && below + above > 0.0 => {
                ((above - below) / (above + below)).clamp(-MOST_SKEW, MOST_SKEW)
            }
            _ => 0.0,
        }
    }
}

fn quantile(mut values: Vec<f64>, share: f64) -> f64 {
    let rank = ((share * values.len() as f64) as usize).min(values.len() - 1);
    *values.select_nth_unstable_by(rank, f64::total_cmp).1
}
