//! What tuning minimises, chosen at run time.

use learnable_core::ClassWeight;
use learnable_core::prelude::*;
use learnable_core::setting::SettingType;
use learnable_selection::loss;

use crate::{AnyClassifier, AnyLearner, AnyRegressor, Prepared, Recipe};

/// A [`loss`] by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Metric {
    /// [`loss::error_rate`].
    Error,
    /// [`loss::balanced_error`].
    BalancedError,
    /// [`loss::blended_log_loss`], which is the plain log loss unless a model rules out a true class.
    LogLoss,
    /// The same, with the rows weighted by the `class_weight` that all candidates share.
    WeightedLogLoss,
    /// [`loss::ranking_error`], which is 1 − AUC.
    RankingError,
    /// The root of [`loss::squared_error`].
    Rmse,
    /// [`loss::absolute_error`].
    Mae,
}

type LossOf<M, T> = Box<dyn Fn(&Prepared<M>, &Sample<T>) -> Result<f64> + Send + Sync>;

impl Metric {
    /// Every metric.
    pub const ALL: &[Self] = &[
        Self::Error,
        Self::BalancedError,
        Self::LogLoss,
        Self::WeightedLogLoss,
        Self::RankingError,
        Self::Rmse,
        Self::Mae,
    ];

    /// The name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::BalancedError => "balanced-error",
            Self::LogLoss => "log-loss",
            Self::WeightedLogLoss => "weighted-log-loss",
            Self::RankingError => "ranking-error",
            Self::Rmse => "rmse",
            Self::Mae => "mae",
        }
    }

    /// The one that best tells these classifiers apart.
    ///
    /// Log loss sees differences that a count of mistakes misses, but needs probabilities. Class
    /// weights shift those on purpose, and a plain log loss would choose whatever undoes the shift.
    pub fn to_compare(learners: &[AnyLearner]) -> Self {
        match shared_class_weight(learners) {
            None => Self::BalancedError,
            _ if !learners.iter().all(|learner| learner.tags().probabilities) => Self::Error,
            Some(ClassWeight::Uniform) => Self::LogLoss,
            Some(_) => Self::WeightedLogLoss,
        }
    }

    pub(crate) fn for_classes(self, candidates: &[Recipe]) -> Result<LossOf<AnyClassifier, usize>> {
        Ok(match self {
            Self::Error => Box::new(loss::error_rate),
            Self::BalancedError => Box::new(loss::balanced_error),
            Self::LogLoss => Box::new(loss::blended_log_loss),
            Self::WeightedLogLoss => {
                let weights = shared_class_weight(candidates.iter().map(Recipe::learner))
                    .ok_or_else(|| self.unsuited("another, since `class_weight` is varied"))?;
                Box::new(move |model, sample| {
                    let weighted = sample.clone().with_weights(weights.row_weights(sample)?)?;
                    loss::blended_log_loss(model, &weighted)
                })
            }
            Self::RankingError => Box::new(loss::ranking_error),
            Self::Rmse | Self::Mae => return Err(self.unsuited("one for classes, such as `error`")),
        })
    }

    pub(crate) fn for_numbers(self) -> Result<LossOf<AnyRegressor, f64>> {
        Ok(match self {
            Self::Rmse => {
                Box::new(|model, sample| loss::squared_error(model, sample).map(f64::sqrt))
            }
            Self::Mae => Box::new(loss::absolute_error),
            _ => return Err(self.unsuited("`rmse` or `mae` in regression")),
        })
    }

    fn unsuited(self, expected: &str) -> Error {
        Error::setting("metric", format!("`{}`", self.name()), expected)
    }
}

/// `None` if the learners differ in it. One without the setting counts all classes alike.
fn shared_class_weight<'a>(
    learners: impl IntoIterator<Item = &'a AnyLearner>,
) -> Option<ClassWeight> {
    let mut each = learners.into_iter().map(|learner| {
        let setting = learner.settings().into_iter().find(|it| it.name == "class_weight");
        setting.and_then(|it| ClassWeight::from_value(&it.value)).unwrap_or_default()
    });
    let first = each.next().unwrap_or_default();
    each.all(|other| other == first).then_some(first)
}
