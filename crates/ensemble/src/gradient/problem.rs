//! What is to be learned, and the scale on which boosting learns it.

use learnable_core::prelude::*;
use learnable_core::{ClassWeight, Split, Splitter};
use learnable_tree::internal::{Binned, Binning, Newton};

use super::model::Link;
use super::objective::{Objective, quantile};
use super::plan::Plan;
use super::run::Run;
use super::scored::{Rows, Scored};
use super::settings::{BoostingLoss, GradientBoosting};
use crate::trainer::{mean, shares};

/// Rows of positive weight. Those of weight 0 would still move bin edges and fill leaves.
#[derive(Clone)]
pub(super) struct Problem {
    /// A class's target is its position among those that the model knows.
    pub(super) sample: Sample<f64>,
    /// The number of those, unless the targets are numbers.
    n_classes: Option<usize>,
}

/// The loss of a fit, and the best constant for each output.
#[derive(Clone)]
pub(super) struct Footing {
    pub(super) objective: Objective,
    pub(super) start: Vec<f64>,
}

impl Problem {
    pub(super) fn of_numbers(settings: &GradientBoosting, sample: &Sample<f64>) -> Result<Self> {
        if settings.class_weight != ClassWeight::Uniform {
            return Err(Error::setting("class_weight", "set", "left out for regression"));
        }
        Ok(Self { sample: sample.without_weightless()?, n_classes: None })
    }

    /// `sample` has its class weights, and no rows but those of `classes`, which ascend.
    pub(super) fn of_classes(sample: &Sample<usize>, classes: &[usize]) -> Result<Self> {
        let position = |label: &usize| classes.partition_point(|class| class < label) as f64;
        let sample = sample.with_targets(sample.targets().iter().map(position).collect())?;
        Ok(Self { sample, n_classes: Some(classes.len()) })
    }

    pub(super) fn with_rows(&self, sample: Sample<f64>) -> Self {
        Self { sample, n_classes: self.n_classes }
    }

    /// Of two classes only the second has an output, its log odds.
    pub(super) fn n_outputs(&self) -> usize {
        self.n_classes.filter(|&count| count != 2).unwrap_or(1)
    }

    pub(super) fn splitter(&self) -> Result<Splitter> {
        if self.n_classes.is_none() {
            return Ok(Splitter::new(&self.sample));
        }
        let labels = self.sample.targets().iter().map(|&position| position as usize);
        Ok(Splitter::stratified(&self.sample.with_targets(labels.collect())?))
    }

    /// Whether the targets are numbers from 0 up.
    pub(super) fn is_never_negative(&self) -> bool {
        self.n_classes.is_none() && self.sample.targets().iter().all(|&target| target >= 0.0)
    }

    pub(super) fn link(&self, objective: Objective) -> Link {
        match objective {
            Objective::Tweedie(_) => Link::Log,
            _ if self.is_never_negative() => Link::FromZero,
            _ => Link::Identity,
        }
    }

    /// The targets' standard deviation over their mean, if they are never negative.
    pub(super) fn spread(&self) -> Option<f64> {
        let (centre, targets) = (self.mean(), self.sample.targets());
        let square = |row: usize| (targets[row] / centre - 1.0).powi(2);
        (self.is_never_negative() && centre > 0.0)
            .then(|| mean(&shares(&self.sample), square).sqrt())
    }

    /// The weight of a typical row. Others are measured against it, so that their unit does not matter.
    pub(super) fn unit(&self) -> f64 {
        let Some(weights) = self.sample.weights() else { return 1.0 };
        *weights.to_vec().select_nth_unstable_by(weights.len() / 2, f64::total_cmp).1
    }

    pub(super) fn footing(
        &self,
        settings: &GradientBoosting,
        loss: BoostingLoss,
    ) -> Result<Footing> {
        if let Some(n_classes) = self.n_classes {
            return match loss {
                BoostingLoss::Auto => Ok(self.of_log_odds(n_classes)),
                _ => Err(Error::setting(
                    "loss",
                    "set",
                    "left out for classes, which have the log loss",
                )),
            };
        }
        let at = |share: f64| self.quantile(share, |target| target);
        let (objective, start) = match loss {
            BoostingLoss::Auto | BoostingLoss::SquaredError => (Objective::Squared, self.mean()),
            BoostingLoss::AbsoluteError => (Objective::Quantile(0.5), at(0.5)),
            BoostingLoss::Quantile => {
                (Objective::Quantile(settings.quantile), at(settings.quantile))
            }
            BoostingLoss::Huber => {
                let (median, usual) = (at(0.5), self.usual_distance(at(0.5)));
                let distance = settings.huber_delta.unwrap_or(usual);
                (Objective::Huber { distance, gain: (usual / distance).max(1.0) }, median)
            }
            BoostingLoss::Poisson => self.of_products("poisson", 1.0)?,
            BoostingLoss::Gamma => self.of_products("gamma", 2.0)?,
            BoostingLoss::Tweedie => self.of_products("tweedie", settings.tweedie_power)?,
        };
        Ok(Footing { objective, start: vec![start] })
    }

    fn of_log_odds(&self, n_classes: usize) -> Footing {
        let mut totals = vec![0.0; n_classes];
        let rows = self.sample.targets().iter().enumerate();
        rows.for_each(|(row, &class)| totals[class as usize] += self.sample.weight(row));
        // A fold may lack a class.
        let absent = self.unit() / 2.0;
        let log = |total: f64| if total > 0.0 { total.ln() } else { absent.ln() };
        let log_odds = totals.iter().map(|&total| log(total) - log(totals[0]));
        let start = log_odds.skip(n_classes - self.n_outputs()).collect();
        Footing { objective: Objective::for_classes(n_classes), start }
    }

    pub(super) fn of_products(&self, name: &str, power: f64) -> Result<(Objective, f64)> {
        let least = self.sample.targets().iter().copied().fold(f64::INFINITY, f64::min);
        let need = match self.mean() {
            _ if power == 2.0 && least <= 0.0 => format!("positive targets, but one is {least}"),
            _ if least < 0.0 => format!("targets from 0 up, but one is {least}"),
            0.0 => "a target above 0".into(),
            mean => return Ok((Objective::Tweedie(power), mean.ln())),
        };
        Err(Error::data(format!("the {name} loss needs {need}; choose another `loss`")))
    }

    /// Twice the median distance from `median`, which is Huber's 1.345 standard deviations for normal
    /// targets. If most of them are the median, the mean distance stands in.
    fn usual_distance(&self, median: f64) -> f64 {
        let targets = self.sample.targets();
        let of_all = mean(&shares(&self.sample), |row| (targets[row] - median).abs());
        let distances = [self.quantile(0.5, |target| (target - median).abs()), of_all];
        2.0 * distances.into_iter().find(|&distance| distance > 0.0).unwrap_or(1.0)
    }

    fn mean(&self) -> f64 {
        mean(&shares(&self.sample), |row| self.sample.targets()[row])
    }

    fn quantile(&self, share: f64, of: impl Fn(f64) -> f64) -> f64 {
        let rows = self.sample.targets().iter().enumerate();
        quantile(&mut Vec::from_iter(rows.map(|(row, &y)| (of(y), self.sample.weight(row)))), share)
    }

    pub(super) fn bin(&self, settings: &GradientBoosting, least_rows: usize) -> Result<Binned> {
        Binning::new(&self.sample, settings.max_bins, least_rows)?.apply(self.sample.features())
    }

    /// Boosting on these rows, which are `binned`, before its first round.
    pub(super) fn begin<'a>(
        &self,
        binned: &'a Binned,
        (settings, plan, footing): (&GradientBoosting, &Plan, &Footing),
        threads: usize,
        context: &Context,
    ) -> Result<Run<'a>> {
        let others = Newton {
            max_depth: settings.max_depth.unwrap_or(usize::MAX),
            longest_step: footing.objective.longest_step(),
            slopes: settings.monotonic_cst.slopes(self.sample.features(), self.n_outputs())?,
            ..Newton::default()
        };
        let trees = plan.trees(others, self.unit());
        let advice = "lower `max_leaf_nodes` or `max_bins`";
        context.allow_table(binned.histograms(&trees[0]), "the histograms of a tree", advice)?;
        Ok(Run::new(self.scored(binned, footing, threads), trees, threads))
    }

    /// Numbers are measured from the best constant, so that those far from zero lose no digits, and a
    /// penalty means the same in any unit.
    pub(super) fn scored<'a>(
        &self,
        binned: &'a Binned,
        footing: &Footing,
        threads: usize,
    ) -> Scored<'a> {
        let (start, given) = (footing.start[0], self.sample.targets().iter());
        let (targets, start) = match footing.objective {
            Objective::Logistic | Objective::Softmax => {
                (given.copied().collect(), &footing.start[..])
            }
            Objective::Tweedie(_) => {
                let mean = start.exp();
                (given.map(|target| target / mean).collect(), &[0.0][..])
            }
            _ => (given.map(|target| target - start).collect(), &[0.0][..]),
        };
        let unit = self.unit();
        let weights = self.sample.weights().map(|all| all.iter().map(|it| it / unit).collect());
        Scored::new(Rows::new(binned, targets, weights), footing.objective, start, threads)
    }
}

/// `share` of the rows, or more if groups are too large for that.
pub(super) fn hold_out(splitter: &Splitter, share: f64, context: &Context) -> Result<Split> {
    const MOST_FOLDS: usize = 10;
    splitter.hold_out(share, context).or_else(|error| {
        let folds = splitter.folds(splitter.most_folds().min(MOST_FOLDS), context);
        folds.ok().and_then(|mut folds| folds.pop()).ok_or(error)
    })
}
