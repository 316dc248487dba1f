//! Histogram gradient boosting.

mod loss;
mod model;
mod rounds;
mod shapley;
mod stored;

use std::ops::Range;

use learnable_core::prelude::*;
use learnable_core::setting::SettingType;
use learnable_core::{ClassWeight, Splitter, Tags};
use learnable_tree::internal::Newton;
use serde::{Deserialize, Serialize};

use crate::resuming::{Digest, members_to_add, require_classes};
use crate::trainer::{mean, shares};
use loss::Loss;
use model::Sum;
pub use model::{GradientBoostedClassifier, GradientBoostedRegressor};
use rounds::{Patience, Rounds};

/// Early stopping is on by default above this many rows, as in scikit-learn.
const MOST_ROWS_WITHOUT_STOPPING: usize = 10_000;
/// By default a leaf has this many rows, as in scikit-learn, unless the table is small.
const USUAL_LEAF_ROWS: usize = 20;
/// A smaller table gets leaves that leave room for so many.
const LEAST_LEAVES: usize = 8;

/// Settings for gradient boosting, which classifies or regresses as its sample asks.
///
/// Starting from the best constant, each round adds a small tree on binned columns that takes a
/// shrunken Newton step on the loss (Friedman, 2001; Chen and Guestrin, 2016; Ke et al., 2017). The
/// loss is squared error, the logistic loss for two classes, or softmax with a tree for each class.
/// A leaf whose rows' first and second derivatives sum to G and H has the step −G/(H + λ), where λ is
/// `l2_regularization`. No round raises the training loss: a tree moves a class's score by at most
/// 2, and a round that overshoots all the same is halved until it does not.
///
/// Categorical columns and missing cells are handled natively. Defaults are those of scikit-learn's
/// `HistGradientBoosting`, whose `max_iter` is `n_estimators` here, but small tables get smaller leaves.
///
/// A column may have any number of levels. With more than `max_bins`, a split among all of them
/// competes once it is charged for what chance would gain, and new levels go with the rare ones.
///
/// If the sample has [times](Sample::with_times), early stopping first watches the latest rows, which
/// choose the number of rounds. Since those rows tell most of the ones to come, the model is then
/// fitted again with random rows held out. It keeps more rounds only if those rows clearly need them,
/// as they do when the latest rows are unlike all others. A resumed fit watches just the random rows.
///
/// [`Resume`] adds rounds to a fitted model until it has `n_estimators`, and a fit that is stopped
/// keeps its finished rounds. Progress carries the training loss.
///
/// **Cost.** Binning n rows of d columns takes O(dn log n) time, once. A tree then takes O(dn) at its
/// root and at most half that for each level below, so with a limit on leaves, time is linear in n.
/// Memory is O(dn + nK) for K classes; binned features take one byte a cell.
///
/// ```
/// # use learnable_core::prelude::*;
/// let wine = learnable_data::bundled::wine().sample();
/// let model = learnable_ensemble::GradientBoosting::new().n_estimators(30).fit(&wine)?;
/// assert_eq!(model.predict(wine.features())?, wine.targets());
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Settings)]
#[serde(default, deny_unknown_fields)]
#[settings(sklearn = ["HistGradientBoostingClassifier", "HistGradientBoostingRegressor"])]
pub struct GradientBoosting {
    /// The most rounds.
    #[setting(default = 100, domain = AtLeast(1), sklearn = "max_iter")]
    n_estimators: usize,
    /// The share of each Newton step that is taken.
    #[setting(default = 0.1, domain = Positive, search = 0.01..=0.3)]
    learning_rate: f64,
    /// The most leaves of a tree. The leaf that gains most is split first.
    #[setting(default = Some(31), domain = AtLeast(2), search = 4..=128)]
    max_leaf_nodes: Option<usize>,
    /// The most tests on the way to a leaf.
    #[setting(domain = AtLeast(1))]
    max_depth: Option<usize>,
    /// The fewest rows in a leaf, whatever they weigh. The default is 20, or an eighth of the rows
    /// if that is less.
    #[setting(domain = AtLeast(1), search = 2..=100)]
    min_samples_leaf: Option<usize>,
    /// The penalty on the squares of the leaves' values.
    #[setting(default = 0.0, domain = NonNegative)]
    l2_regularization: f64,
    /// The most bins of a column.
    #[setting(default = 255, domain = Between(2, 255))]
    max_bins: usize,
    /// Whether to hold some rows out, stop when their loss stalls, and keep the rounds up to its
    /// lowest point. `auto` does so above 10,000 rows.
    #[setting(default = EarlyStopping::Auto, no_setter)]
    early_stopping: EarlyStopping,
    /// The share of rows that early stopping holds out.
    #[setting(default = 0.1, domain = Fraction)]
    validation_fraction: f64,
    /// The rounds without progress after which to stop.
    #[setting(default = 10, domain = AtLeast(1))]
    n_iter_no_change: usize,
    /// The least fall of the held-out loss that counts as progress, as a share of the loss at the
    /// start.
    #[setting(default = 1e-7, domain = NonNegative)]
    tol: f64,
    /// How much each class counts, in classification.
    #[setting(default = ClassWeight::Uniform)]
    class_weight: ClassWeight,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, SettingType)]
#[serde(rename_all = "kebab-case", expecting = "`auto`, `true` or `false`")]
enum EarlyStopping {
    Auto,
    #[serde(untagged)]
    Chosen(bool),
}

impl GradientBoosting {
    /// Whether to hold some rows out, stop when their loss stalls, and keep the rounds up to its
    /// lowest point. By default this is on above 10,000 rows.
    #[must_use]
    pub fn early_stopping(self, early_stopping: bool) -> Self {
        Self { early_stopping: EarlyStopping::Chosen(early_stopping), ..self }
    }

    /// The rows to train on, and those that early stopping watches.
    fn divide(
        &self,
        sample: &Sample<f64>,
        splitter: &dyn Fn() -> Splitter,
        earlier: Option<&Sum>,
        context: &Context,
    ) -> Result<(Sample<f64>, Option<Patience>)> {
        let stops_early = match self.early_stopping {
            EarlyStopping::Auto => sample.n_rows() > MOST_ROWS_WITHOUT_STOPPING,
            EarlyStopping::Chosen(chosen) => chosen,
        };
        if !stops_early {
            return Ok((sample.clone(), None));
        }
        let split = splitter().hold_out(self.validation_fraction, context)?;
        let (train, held_out) = sample.split(&split)?;
        let trained_on = Digest::of_rows(&train);
        if earlier.is_none_or(|earlier| earlier.trained_on == Some(trained_on)) {
            let (rounds, tol) = (self.n_iter_no_change, self.tol);
            return Ok((train, Some(Patience { held_out, trained_on, rounds, tol, enough: None })));
        }
        match self.early_stopping {
            EarlyStopping::Auto => Ok((sample.clone(), None)),
            EarlyStopping::Chosen(_) => Err(Error::data(
                "`early_stopping` would hold out rows that the model may have seen; turn it off, \
                 or go on with the rows, the seed and the split of a fit that had it on",
            )),
        }
    }

    /// `sample` has only rows of positive weight, and `splitter` splits it.
    fn boost(
        &self,
        sample: &Sample<f64>,
        splitter: impl Fn() -> Splitter,
        loss: Loss,
        start: Vec<f64>,
        earlier: Option<&Sum>,
        context: &Context,
    ) -> Result<Sum> {
        let numbers = members_to_add(earlier.map_or(0, |it| it.rounds().len()), self.n_estimators)?;
        let rounds = |train, patience| {
            let run = |rounds: Rounds<'_>| rounds.run(start.clone(), patience, context);
            self.rounds(train, loss, earlier, numbers.clone(), run)
        };
        let (train, patience) =
            self.divide(sample, &|| splitter().at_random(), earlier, context)?;
        let is_in_time = || sample.times().is_some() && splitter().holds_out_latest();
        if patience.is_none() || earlier.is_some() || !is_in_time() {
            return rounds(train, patience);
        }
        let (first_rows, latest) = self.divide(sample, &splitter, None, context)?;
        let forward = rounds(first_rows, latest)?;
        if forward.stopped {
            return Ok(forward);
        }
        let enough = Some(forward.rounds().len());
        let sum = rounds(train, patience.map(|it| Patience { enough, ..it }))?;
        Ok(if sum.stopped { Sum { stopped: true, ..forward } } else { sum })
    }

    fn rounds(
        &self,
        train: Sample<f64>,
        loss: Loss,
        earlier: Option<&Sum>,
        numbers: Range<usize>,
        run: impl FnOnce(Rounds<'_>) -> Result<Sum>,
    ) -> Result<Sum> {
        // Weights are measured against a typical one, so that their unit does not matter.
        let mut weights: Vec<_> = (0..train.n_rows()).map(|row| train.weight(row)).collect();
        let unit = *weights.clone().select_nth_unstable_by(train.n_rows() / 2, f64::total_cmp).1;
        weights.iter_mut().for_each(|weight| *weight /= unit);
        let usual_rows = (train.n_rows() / LEAST_LEAVES).clamp(1, USUAL_LEAF_ROWS);
        let newton = Newton::new()
            .longest_step(loss.longest_step())
            .learning_rate(self.learning_rate)
            .max_leaf_nodes(self.max_leaf_nodes)
            .max_depth(self.max_depth)
            .min_samples_leaf(self.min_samples_leaf.unwrap_or(usual_rows))
            .l2_regularization(self.l2_regularization / unit);
        let train = train.with_weights(weights)?;
        let (total_weight, max_bins) = (train.total_weight(), self.max_bins);
        run(Rounds { train: &train, total_weight, loss, newton, max_bins, earlier, numbers })
    }

    fn classifier(
        &self,
        earlier: Option<&GradientBoostedClassifier>,
        sample: &Sample<usize>,
        context: &Context,
    ) -> Result<GradientBoostedClassifier> {
        let weights = self.class_weight.row_weights(sample)?;
        // Rows of weight 0 would still move bin edges and fill leaves.
        let sample = sample.clone().with_weights(weights)?.without_weightless()?;
        let totals = sample.class_totals();
        let mut classes: Vec<_> = (0..totals.len()).filter(|&class| totals[class] > 0.0).collect();
        if let Some(earlier) = earlier {
            require_classes(earlier, &sample)?;
            if let Some(new) = classes.iter().find(|it| earlier.classes.binary_search(it).is_err())
            {
                return Err(Error::data(format!(
                    "class {new} had no rows in the first fit, so the model has no score for it; \
                     fit anew"
                )));
            }
            classes.clone_from(&earlier.classes);
        }
        let shape = (sample.n_rows(), 2 * classes.len());
        context.allow_table(shape, "a score for each row and class", "use a forest, or regress")?;

        let position = |label: &usize| classes.partition_point(|class| class < label) as f64;
        let numbered = sample.with_targets(sample.targets().iter().map(position).collect())?;
        let (loss, earlier) = (Loss::for_classes(classes.len()), earlier.map(|it| &it.sum));
        let log_odds = classes.iter().map(|&class| totals[class].ln() - totals[classes[0]].ln());
        let start = match earlier {
            Some(earlier) => earlier.start.clone(),
            None => log_odds.skip(usize::from(loss == Loss::Logistic)).collect(),
        };
        let splitter = || Splitter::stratified(&sample);
        let sum = self.boost(&numbered, splitter, loss, start, earlier, context)?;
        Ok(GradientBoostedClassifier::new(sum, classes, sample.n_classes()))
    }

    fn regressor(
        &self,
        earlier: Option<&GradientBoostedRegressor>,
        sample: &Sample<f64>,
        context: &Context,
    ) -> Result<GradientBoostedRegressor> {
        if self.class_weight != ClassWeight::Uniform {
            return Err(Error::setting("class_weight", "set", "left out for regression"));
        }
        let (sample, earlier) = (sample.without_weightless()?, earlier.map(|it| &it.sum));
        // Measured from their mean, targets that lie far from zero lose no digits in the sums.
        let centre = match earlier {
            Some(earlier) => earlier.start[0],
            None => mean(&shares(&sample), |row| sample.targets()[row]),
        };
        let centred = sample.with_targets(sample.targets().iter().map(|y| y - centre).collect())?;
        let splitter = || Splitter::new(&sample);
        let sum = self.boost(&centred, splitter, Loss::Squared, vec![0.0], earlier, context)?;
        Ok(GradientBoostedRegressor::new(Sum { start: vec![centre], ..sum }))
    }
}

impl Estimator for GradientBoosting {
    fn tags(&self) -> Tags {
        Tags::tables().probabilities()
    }
}

macro_rules! learner {
    ($target:ty, $model:ty, $fit:ident) => {
        impl Learner<$target> for GradientBoosting {
            type Model = $model;

            fn fit_with(&self, sample: &Sample<$target>, context: &Context) -> Result<$model> {
                self.check_domains()?;
                context.install(|| self.$fit(None, sample, context))
            }

            fn uses_weights(&self) -> bool {
                true
            }
        }

        /// Keeps the trees, and adds rounds until there are `n_estimators`. With the same sample and
        /// seed, that gives the model of one fit, but for rounding if a round was halved. The losses
        /// of the earlier rounds are worked out again, for this sample.
        ///
        /// Early stopping needs the rows that the first fit held out, since the trees may have seen
        /// any others. Without those, `auto` does not stop early, and `true` is an error.
        impl Resume<$target> for GradientBoosting {
            fn resume_with(
                &self,
                model: &$model,
                sample: &Sample<$target>,
                context: &Context,
            ) -> Result<$model> {
                self.check_domains()?;
                model.sum.require_columns(sample.features())?;
                context.install(|| self.$fit(Some(model), sample, context))
            }
        }
    };
}

learner!(usize, GradientBoostedClassifier, classifier);
learner!(f64, GradientBoostedRegressor, regressor);
