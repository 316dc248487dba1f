//! A member with its settings.
//!
//! The settings of each member but a booster are a ladder, from the stiffest model to the most
//! flexible. A search starts at rung 0, and climbs or descends for as long as that pays.

use std::ops::RangeInclusive;

use learnable_core::prelude::*;
use learnable_ensemble::{ExtraTrees, GradientBoosting, TreeShape};
use learnable_linear::{Logistic, Ridge};
use learnable_neural::{Mlp, Schedule};

use crate::Member;
use crate::engine::{Baseline, Engine, Link, Trained};
use crate::goal::Rows;
use crate::kernel::KernelModel;
use crate::member::is_wide;

/// From rung −2: the penalty and the landmarks. A stiff model gains nothing from many.
const KERNELS: [(f64, usize); 7] =
    [(16.0, 200), (4.0, 200), (1.0, 250), (0.25, 350), (0.06, 500), (0.015, 700), (0.003, 1000)];
/// From rung −2: the penalty, as for a sum of losses, and the epochs.
const NETWORKS: [(f64, usize); 6] =
    [(100.0, 12), (35.0, 15), (12.0, 20), (4.0, 30), (1.0, 50), (0.2, 80)];
/// The rows of all epochs together, for which those epochs are meant.
const ROWS_PER_EPOCH: RangeInclusive<usize> = 1200..=20_000;
/// From rung −1: the fewest rows in a leaf.
const LEAF_ROWS: [usize; 3] = [10, 3, 1];
/// With more leaves to a tree, the model's file would be large.
const MOST_LEAVES: usize = 4000;
/// About the learning rate at which a booster chooses its settings.
const RACE_RATE: f64 = 0.15;

#[derive(Clone, Debug)]
pub(crate) struct Candidate {
    pub(crate) member: Member,
    pub(crate) rung: i32,
    /// Whether it fits the logarithm of the target.
    pub(crate) is_logged: bool,
    /// The settings of a member that is one.
    pub(crate) booster: GradientBoosting,
}

impl Candidate {
    /// Where the search for `member` starts.
    pub(crate) fn first(member: Member) -> Self {
        let booster = match member {
            Member::PlainBoosting => GradientBoosting::new()
                .tree_shape(TreeShape::BestFirst)
                .max_leaf_nodes(32)
                .min_samples_leaf(4)
                .l2_regularization(3.0)
                .subsample(0.8)
                .max_features(0.4)
                .n_thresholds(255),
            _ => GradientBoosting::new(),
        };
        Self { member, rung: 0, is_logged: false, booster }
    }

    /// The candidate that is `step` rungs higher, if there is one.
    pub(crate) fn moved(&self, step: i32) -> Option<Self> {
        let rungs = match self.member {
            Member::Linear | Member::Additive => -6..=9,
            Member::Kernel => -2..=4,
            Member::Network => -2..=3,
            Member::ExtraTrees => -1..=1,
            Member::Boosting | Member::PlainBoosting => 0..=0,
        };
        let rung = self.rung + step;
        rungs.contains(&rung).then(|| Self { rung, ..self.clone() })
    }

    /// The booster with the settings that suit these `folds`, and its scores for their held-out rows.
    pub(crate) fn raced(
        self,
        folds: &[(Rows, Rows)],
        context: &Context,
    ) -> Result<(Self, Vec<Array2<f64>>)> {
        let (mut labelled, mut measured) = (Vec::new(), Vec::new());
        for fold in folds.iter().cloned() {
            match fold {
                (Rows::Labelled(train), Rows::Labelled(held_out)) => {
                    labelled.push((train, held_out))
                }
                (Rows::Measured(train), Rows::Measured(held_out)) => {
                    measured.push((train, held_out))
                }
                _ => unreachable!("both sides of a fold come from one sample"),
            }
        }
        let trial = match measured.is_empty() {
            true => self.booster.cross_validate(&labelled, context)?,
            false => self.booster.cross_validate(&measured, context)?,
        };
        let scores =
            |(outputs, (train, _)): (_, &(Rows, Rows))| Baseline::of(train).scores(outputs);
        let scores = trial.held_out.into_iter().zip(folds).map(scores).collect::<Result<_>>()?;
        Ok((Self { booster: trial.settings, ..self }, scores))
    }

    /// A booster's final fit takes many more and smaller steps than its race did. This one goes as far,
    /// in at most `stretch` times the race's rounds.
    pub(crate) fn hurried(&self, stretch: f64) -> Self {
        let given = |name| self.booster.setting(name).ok()?.value.to_string().parse::<f64>().ok();
        let least_rate = RACE_RATE / stretch.max(1.0);
        let booster = match (given("learning_rate"), given("n_estimators")) {
            (Some(rate), Some(rounds)) if rate < least_rate => {
                let rounds = (rounds * rate / least_rate).ceil() as usize;
                self.booster.clone().learning_rate(least_rate).n_estimators(rounds)
            }
            _ => self.booster.clone(),
        };
        Self { booster, ..self.clone() }
    }

    /// Fits it to prepared `rows`.
    pub(crate) fn fit(&self, rows: &Rows, context: &Context) -> Result<Trained> {
        let (link, fitted) = match rows {
            Rows::Measured(sample) if !self.member.is_booster() => {
                let (link, targets) =
                    Link::fit(sample, rows.log_shift().filter(|_| self.is_logged));
                (link, &sample.with_targets(targets)?.into())
            }
            _ => (Link::IDENTITY, rows),
        };
        Trained::new(self.engine(fitted, context)?, link, rows, context)
    }

    fn engine(&self, rows: &Rows, context: &Context) -> Result<Engine> {
        macro_rules! fitted {
            ($classifier:expr => $of_classes:ident, $regressor:expr => $of_numbers:ident) => {
                match rows {
                    Rows::Labelled(it) => {
                        $classifier.fit_with(it, context).map(Engine::$of_classes)
                    }
                    Rows::Measured(it) => $regressor.fit_with(it, context).map(Engine::$of_numbers),
                }
            };
        }
        match self.member {
            Member::Linear | Member::Additive => {
                let penalty = self.penalty(rows.features());
                let logistic = Logistic::new().c(1.0 / penalty).max_iter(200);
                fitted!(logistic => Logistic, Ridge::new().alpha(penalty).tol(1e-4) => Ridge)
            }
            Member::Boosting | Member::PlainBoosting => {
                fitted!(self.booster => BoostedClasses, self.booster => BoostedNumbers)
            }
            Member::ExtraTrees => {
                let trees = self.trees(rows);
                fitted!(trees => TreesOfClasses, trees => TreesOfNumbers)
            }
            Member::Network => {
                let network = self.network(rows);
                fitted!(network => NetworkOfClasses, network => NetworkOfNumbers)
            }
            Member::Kernel => {
                let (penalty, n_landmarks) = KERNELS[(self.rung + 2) as usize];
                KernelModel::fit(rows, n_landmarks, penalty, context).map(Engine::Kernel)
            }
        }
    }

    fn penalty(&self, features: &Features) -> f64 {
        // Wide rows are terms of length 1, or have not been scaled at all.
        let squares = || features.cells().iter().map(|row| row.squared_norm()).sum::<f64>();
        let first = match is_wide(features) {
            true => (0.25 * squares() / features.n_rows() as f64).max(f64::MIN_POSITIVE),
            false => 4.0,
        };
        first * 0.25f64.powi(self.rung)
    }

    fn trees(&self, rows: &Rows) -> ExtraTrees {
        let leaf_rows = LEAF_ROWS[(self.rung + 1) as usize];
        let width = rows.features().n_features() as f64;
        let drawn = (width * if rows.are_labelled() { 0.45 } else { 0.7 }).min(2.5 * width.sqrt());
        ExtraTrees::new()
            .n_estimators(32)
            .max_features(drawn.ceil() as usize)
            .min_samples_leaf(leaf_rows.max(rows.n_rows() / MOST_LEAVES / 2))
    }

    fn network(&self, rows: &Rows) -> Mlp {
        let ((penalty, epochs), n_rows) = (NETWORKS[(self.rung + 2) as usize], rows.n_rows());
        let seen = epochs * n_rows.clamp(*ROWS_PER_EPOCH.start(), *ROWS_PER_EPOCH.end());
        let batch_size = (n_rows / 32).clamp(64, 128).min(n_rows);
        Mlp::new()
            .hidden([80, 48])
            .epochs((seen / n_rows).clamp(1, 4 * epochs))
            .batch_size(batch_size)
            .learning_rate(0.01)
            .schedule(Schedule::Linear)
            .alpha(penalty * batch_size as f64 / n_rows as f64)
    }
}
