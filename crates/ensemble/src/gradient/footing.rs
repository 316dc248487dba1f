//! The loss of a fit, and the constant that it starts from.

use learnable_core::distributed::Peers;
use learnable_core::prelude::*;

use super::objective::Objective;
use super::quantiles::quantile;
use super::settings::{BoostingLoss, GradientBoosting};

/// The loss of a fit, and the best constant for each output.
#[derive(Clone)]
pub(super) struct Footing {
    pub(super) objective: Objective,
    pub(super) start: Vec<f64>,
}

/// Of two classes only the second has an output, its log odds.
pub(super) fn n_outputs(n_classes: Option<usize>) -> usize {
    n_classes.filter(|&count| count != 2).unwrap_or(1)
}

/// The targets of this process's rows. What is worked out from them is that of all `peers`.
pub(super) struct Targets<'a> {
    /// A class's target is its position among those that the model knows.
    pub(super) values: &'a [f64],
    pub(super) weights: Option<&'a [f64]>,
    /// The number of those, unless the targets are numbers.
    pub(super) n_classes: Option<usize>,
    /// The weight of a typical row.
    pub(super) unit: f64,
    pub(super) peers: &'a Peers,
}

impl Targets<'_> {
    pub(super) fn footing(
        &self,
        settings: &GradientBoosting,
        loss: BoostingLoss,
    ) -> Result<Footing> {
        if let Some(n_classes) = self.n_classes {
            return match loss {
                BoostingLoss::Auto => self.of_log_odds(n_classes),
                _ => Err(Error::setting(
                    "loss",
                    "set",
                    "left out for classes, which have the log loss; \
                     if the target is a number, set the task to `regress`",
                )),
            };
        }
        let at = |share: f64| self.quantile(share, |target| target);
        let (objective, start) = match loss {
            BoostingLoss::Auto | BoostingLoss::SquaredError => {
                (Objective::Squared, self.mean(|target| target)?)
            }
            BoostingLoss::AbsoluteError => (Objective::Quantile(0.5), at(0.5)?),
            BoostingLoss::Quantile => {
                (Objective::Quantile(settings.quantile), at(settings.quantile)?)
            }
            BoostingLoss::Huber => {
                let median = at(0.5)?;
                let usual = self.usual_distance(median)?;
                let distance = settings.huber_delta.unwrap_or(usual);
                (Objective::Huber { distance, gain: (usual / distance).max(1.0) }, median)
            }
            BoostingLoss::Poisson => self.of_products("poisson", 1.0)?,
            BoostingLoss::Gamma => self.of_products("gamma", 2.0)?,
            BoostingLoss::Tweedie => self.of_products("tweedie", settings.tweedie_power)?,
        };
        Ok(Footing { objective, start: vec![start] })
    }

    fn of_log_odds(&self, n_classes: usize) -> Result<Footing> {
        let totals = self.class_totals(n_classes)?;
        // A fold may lack a class.
        let absent = self.unit / 2.0;
        let log = |total: f64| if total > 0.0 { total.ln() } else { absent.ln() };
        let log_odds = totals.iter().map(|&total| log(total) - log(totals[0]));
        let start = log_odds.skip(n_classes - n_outputs(self.n_classes)).collect();
        Ok(Footing { objective: Objective::for_classes(n_classes), start })
    }

    pub(super) fn class_totals(&self, n_classes: usize) -> Result<Vec<f64>> {
        let mut totals = vec![0.0; n_classes];
        self.weighted().for_each(|(class, weight)| totals[class as usize] += weight);
        self.peers.sum(&mut totals)?;
        Ok(totals)
    }

    pub(super) fn of_products(&self, name: &str, power: f64) -> Result<(Objective, f64)> {
        let least = self.least()?;
        let need = match self.mean(|target| target)? {
            _ if power == 2.0 && least <= 0.0 => format!("positive targets, but one is {least}"),
            _ if least < 0.0 => format!("targets from 0 up, but one is {least}"),
            0.0 => "a target above 0".into(),
            mean => return Ok((Objective::Tweedie(power), mean.ln())),
        };
        Err(Error::data(format!("the {name} loss needs {need}; choose another `loss`")))
    }

    /// Twice the median distance from `median`, which is Huber's 1.345 standard deviations for normal
    /// targets. If most of them are the median, the mean distance stands in.
    fn usual_distance(&self, median: f64) -> Result<f64> {
        let distance = |target: f64| (target - median).abs();
        let distances = [self.quantile(0.5, distance)?, self.mean(distance)?];
        Ok(2.0 * distances.into_iter().find(|&distance| distance > 0.0).unwrap_or(1.0))
    }

    pub(super) fn least(&self) -> Result<f64> {
        let own = self.values.iter().copied().fold(f64::INFINITY, f64::min);
        self.peers.merge(own, |a, b| Ok(a.min(b)))
    }

    fn mean(&self, of: impl Fn(f64) -> f64) -> Result<f64> {
        let sum = |own: f64| self.peers.merge(own, |a, b| Ok(a + b));
        let total = sum(self.weighted().map(|(_, weight)| weight).sum())?;
        let shares = self.weighted().map(|(target, weight)| (target, weight / total));
        sum(shares.filter(|it| it.1 > 0.0).map(|(target, share)| share * of(target)).sum())
    }

    fn quantile(&self, share: f64, of: impl Fn(f64) -> f64) -> Result<f64> {
        quantile(self.weighted().map(|(target, weight)| (of(target), weight)), share, self.peers)
    }

    fn weighted(&self) -> impl Iterator<Item = (f64, f64)> {
        let weight = |row: usize| self.weights.map_or(1.0, |weights| weights[row]);
        self.values.iter().enumerate().map(move |(row, &target)| (target, weight(row)))
    }
}
