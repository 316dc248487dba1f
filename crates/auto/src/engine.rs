//! A member's fitted model, and the scores that it brings to a blend.
//!
//! A score is a number less the constant, or for each class the logarithm of its probability over its
//! share. So a score of 0 says nothing, and any weighted sum of scores is a model.

use learnable_core::ndarray::Axis;
use learnable_core::prelude::*;
use learnable_core::program::{Binary, Builder, Outcome, Table, Unary, Value};
use learnable_ensemble::{
    ForestClassifier, ForestRegressor, GradientBoostedClassifier, GradientBoostedRegressor,
};
use learnable_linear::{LogisticModel, RidgeModel};
use learnable_neural::{NetworkClassifier, NetworkRegressor};
use serde::{Deserialize, Serialize};

use crate::goal::{Rows, moments};
use crate::kernel::KernelModel;

/// No member may veto a class: this, over the number of classes, is added to its probabilities.
const DOUBT: f64 = 1e-5;
/// The same for trees, a few dozen of which often give a class nothing.
const DOUBT_OF_TREES: f64 = 1e-2;
/// A member's number lies no further outside the targets' range than this share of that range.
const REACH: f64 = 1.0;
/// The rows that measure how far a model of logarithms falls short of the mean.
const SMEARING_ROWS: usize = 2000;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Engine {
    Logistic(LogisticModel),
    Ridge(RidgeModel),
    BoostedClasses(GradientBoostedClassifier),
    BoostedNumbers(GradientBoostedRegressor),
    TreesOfClasses(ForestClassifier),
    TreesOfNumbers(ForestRegressor),
    NetworkOfClasses(NetworkClassifier),
    NetworkOfNumbers(NetworkRegressor),
    Kernel(KernelModel),
}

impl Engine {
    /// Rows × outputs: probabilities, or what least squares makes of them, or one number.
    fn outputs(&self, features: &Features) -> Result<Array2<f64>> {
        let numbers = match self {
            Self::Logistic(model) => return model.probabilities(features),
            Self::BoostedClasses(model) => return model.probabilities(features),
            Self::TreesOfClasses(model) => return model.probabilities(features),
            Self::NetworkOfClasses(model) => return model.probabilities(features),
            Self::Kernel(model) => return model.outputs(features),
            Self::Ridge(model) => model.predict(features),
            Self::BoostedNumbers(model) => model.predict(features),
            Self::TreesOfNumbers(model) => model.predict(features),
            Self::NetworkOfNumbers(model) => model.predict(features),
        };
        Ok(Array1::from(numbers?).insert_axis(Axis(1)))
    }

    /// [`outputs`](Self::outputs), in a program.
    fn lower(&self, builder: &mut Builder, rows: &Table) -> Result<Value> {
        let model: &dyn Fitted = match self {
            Self::Logistic(model) => model,
            Self::BoostedClasses(model) => model,
            Self::TreesOfClasses(model) => model,
            Self::NetworkOfClasses(model) => model,
            Self::Kernel(model) => return model.lower(builder, rows),
            Self::Ridge(model) => model,
            Self::BoostedNumbers(model) => model,
            Self::TreesOfNumbers(model) => model,
            Self::NetworkOfNumbers(model) => model,
        };
        match model.lower(builder, rows)? {
            Outcome::Classes { scores, probabilities } => Ok(probabilities.unwrap_or(scores)),
            Outcome::Number(number) => Ok(number),
        }
    }
}

/// From the standardised targets that an engine is given, back to the real ones.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Link {
    mean: f64,
    spread: f64,
    /// What was added to the targets before their logarithms were taken, if they were.
    log_shift: Option<f64>,
}

impl Link {
    pub(crate) const IDENTITY: Self = Self { mean: 0.0, spread: 1.0, log_shift: None };

    /// Also the targets to fit.
    pub(crate) fn fit(sample: &Sample<f64>, log_shift: Option<f64>) -> (Self, Vec<f64>) {
        let linked = |&target: &f64| log_shift.map_or(target, |shift| (target + shift).ln());
        let targets = Vec::from_iter(sample.targets().iter().map(linked));
        let (mean, spread) = moments(sample, &targets);
        let standard = targets.iter().map(|it| (it - mean) / spread.max(f64::MIN_POSITIVE));
        (Self { mean, spread, log_shift }, standard.collect())
    }

    fn undo(self, output: f64) -> f64 {
        let linked = self.mean + self.spread * output;
        self.log_shift.map_or(linked, |shift| linked.exp() - shift)
    }

    /// [`undo`](Self::undo), in a program.
    fn lower(self, builder: &mut Builder, output: Value) -> Value {
        let spread = builder.with(Binary::Multiply, output, [self.spread]);
        let linked = builder.with(Binary::Add, spread, [self.mean]);
        self.log_shift.map_or(linked, |shift| {
            let shifted = builder.map(Unary::Exp, linked);
            builder.with(Binary::Subtract, shifted, [shift])
        })
    }
}

/// What the training rows say without any feature.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Baseline {
    /// Each class's share, unless it has no row.
    Shares(Vec<Option<f64>>),
    Mean {
        mean: f64,
        limits: (f64, f64),
    },
}

impl Baseline {
    pub(crate) fn of(rows: &Rows) -> Self {
        match rows {
            Rows::Labelled(sample) => {
                let shares = rows.constant().into_iter().zip(sample.class_totals());
                Self::Shares(shares.map(|(share, total)| (total > 0.0).then_some(share)).collect())
            }
            Rows::Measured(sample) => {
                let targets = || sample.targets().iter().copied();
                let least = targets().fold(f64::MAX, f64::min);
                let greatest = targets().fold(f64::MIN, f64::max);
                let (reach, floor) =
                    (REACH * (greatest - least), if least < 0.0 { f64::MIN } else { 0.0 });
                let limits = ((least - reach).max(floor), (greatest + reach).min(f64::MAX));
                Self::Mean { mean: rows.constant()[0], limits }
            }
        }
    }

    pub(crate) fn is_sound(&self) -> bool {
        match self {
            Self::Shares(shares) => {
                shares.iter().any(Option::is_some) && shares.iter().flatten().all(|&it| it > 0.0)
            }
            Self::Mean { mean, limits } => mean.is_finite() && limits.0 <= limits.1,
        }
    }

    pub(crate) fn n_outputs(&self) -> usize {
        if let Self::Shares(shares) = self { shares.len() } else { 1 }
    }

    /// The scores of a model that gives these probabilities or numbers.
    pub(crate) fn scores(&self, outputs: Array2<f64>) -> Result<Array2<f64>> {
        self.scores_by(outputs, |probability, share| log_ratio(probability, share, DOUBT, self))
    }

    /// `score` takes a class's output and share.
    fn scores_by(
        &self,
        mut outputs: Array2<f64>,
        score: impl Fn(f64, f64) -> f64,
    ) -> Result<Array2<f64>> {
        if outputs.ncols() != self.n_outputs() {
            return Err(other_classes());
        }
        match *self {
            Self::Shares(ref shares) => {
                for (mut column, share) in outputs.columns_mut().into_iter().zip(shares) {
                    column.mapv_inplace(|output| share.map_or(0.0, |share| score(output, share)));
                }
            }
            Self::Mean { mean, limits } => {
                // NaN stays, so that the member is seen to have failed.
                let within =
                    |it: f64| if it.is_nan() { it } else { it.max(limits.0).min(limits.1) };
                outputs.mapv_inplace(|number| within(number) - mean);
            }
        }
        Ok(outputs)
    }
}

fn log_ratio(probability: f64, share: f64, doubt: f64, baseline: &Baseline) -> f64 {
    let doubt = doubt_of_class(share, doubt, baseline);
    ((probability + doubt) / (share + doubt)).ln()
}

fn doubt_of_class(share: f64, doubt: f64, baseline: &Baseline) -> f64 {
    (doubt / baseline.n_outputs() as f64).min(0.1 * share)
}

/// Least squares gives no probabilities. This slope is about that of their logarithms, and the blend
/// corrects it.
fn slope_of_squares(shares: &[Option<f64>]) -> f64 {
    let impurity: f64 = shares.iter().flatten().map(|it| it * (1.0 - it)).sum();
    2.0 * (shares.len() as f64).ln() / impurity.max(f64::EPSILON)
}

pub(crate) fn other_classes() -> Error {
    Error::damaged("a member has other classes than its blend")
}

/// An engine with all that turns its outputs into scores.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Trained {
    engine: Engine,
    link: Link,
    baseline: Baseline,
}

impl Trained {
    pub(crate) fn new(
        engine: Engine,
        mut link: Link,
        rows: &Rows,
        context: &Context,
    ) -> Result<Self> {
        if let Some(shift) = link.log_shift {
            // The exponential of a mean logarithm is less than the mean (Duan, 1983).
            let rows = rows.at_most(SMEARING_ROWS, context)?;
            let total = |numbers: Array2<f64>| -> f64 {
                numbers.iter().enumerate().map(|(row, it)| rows.weight(row) * (it + shift)).sum()
            };
            let predicted = engine.outputs(rows.features())?.mapv(|output| link.undo(output));
            link.mean += (total(rows.truths()) / total(predicted)).ln();
        }
        Ok(Self { engine, link, baseline: Baseline::of(rows) })
    }

    /// Rows × outputs, for prepared rows.
    pub(crate) fn scores(&self, features: &Features) -> Result<Array2<f64>> {
        let (outputs, baseline) = (self.engine.outputs(features)?, &self.baseline);
        match (&self.engine, baseline) {
            (_, Baseline::Mean { .. }) => baseline.scores(outputs.mapv(|it| self.link.undo(it))),
            (Engine::TreesOfClasses(_), _) => baseline.scores_by(outputs, |votes, share| {
                log_ratio(votes, share, DOUBT_OF_TREES, baseline)
            }),
            (Engine::Kernel(_), Baseline::Shares(shares)) => {
                let slope = slope_of_squares(shares);
                baseline.scores_by(outputs, |output, share| slope * (output - share))
            }
            _ => baseline.scores(outputs),
        }
    }

    /// [`scores`](Self::scores), in a program.
    pub(crate) fn lower(&self, builder: &mut Builder, rows: &Table) -> Result<Value> {
        let outputs = self.engine.lower(builder, rows)?;
        let shares = match self.baseline {
            _ if outputs.width() != self.baseline.n_outputs() => return Err(other_classes()),
            Baseline::Shares(ref shares) => shares,
            Baseline::Mean { mean, limits } => {
                let number = self.link.lower(builder, outputs);
                let number = builder.clamp(number, [limits.0], [limits.1]);
                return Ok(builder.with(Binary::Subtract, number, [mean]));
            }
        };
        let present = Vec::from_iter((0..shares.len()).filter(|&class| shares[class].is_some()));
        let outputs = builder.pick(present.iter().map(|&class| outputs.cell(class)));
        let own = Array1::from_iter(shares.iter().flatten().copied());
        let scores = if let Engine::Kernel(_) = self.engine {
            let excess = builder.with(Binary::Subtract, outputs, own.to_vec());
            builder.with(Binary::Multiply, excess, [slope_of_squares(shares)])
        } else {
            let doubt =
                if let Engine::TreesOfClasses(_) = self.engine { DOUBT_OF_TREES } else { DOUBT };
            let doubts = own.mapv(|share| doubt_of_class(share, doubt, &self.baseline));
            let doubted = builder.with(Binary::Add, outputs, doubts.to_vec());
            let ratios = builder.with(Binary::Divide, doubted, (own + doubts).to_vec());
            builder.map(Unary::Ln, ratios)
        };
        Ok(builder.scatter(scores, &present, shares.len(), 0.0))
    }

    pub(crate) fn kept_rows(&self) -> usize {
        if let Engine::Kernel(model) = &self.engine { model.n_landmarks() } else { 0 }
    }
}
