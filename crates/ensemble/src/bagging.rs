//! Bagging.

use learnable_core::Target;
use learnable_core::prelude::*;
use serde::{Deserialize, Serialize};

use crate::bags::{error_of_sums, error_of_votes, fit_on_bags};
use crate::{Bag, Vote};

/// Settings for bagging any learner (Breiman, 1996): it is fitted to many bootstrap samples, and
/// the members vote or are averaged.
///
/// A learner that takes weights gets each row's count as a weight, and any other gets repeated
/// rows. If the sample has groups, whole groups are drawn, so out-of-bag rows stay independent.
///
/// **Cost.** `n_estimators` fits, which run in parallel. Beside the members, memory is O(n) for n
/// rows: a bit for each row and member, and a weight for each row and thread.
///
/// ```
/// # use learnable_core::prelude::*;
/// use learnable_ensemble::Bagging;
/// use learnable_tree::Tree;
///
/// let iris = learnable_data::bundled::iris().sample();
/// let model = Bagging::new(Tree::new()).n_estimators(30).oob_score(true).fit(&iris)?;
/// assert!(model.oob_error() < Some(0.1));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Settings)]
#[serde(deny_unknown_fields)]
#[settings(sklearn = ["BaggingClassifier", "BaggingRegressor"])]
pub struct Bagging<L> {
    #[setting(given, unlisted)]
    estimator: L,
    /// The number of members.
    #[setting(default = 10, domain = AtLeast(1))]
    n_estimators: usize,
    /// The draws for each bag, as a share of the rows.
    #[setting(default = 1.0)]
    max_samples: f64,
    /// Whether to compute [`Bagged::oob_error`].
    oob_score: bool,
}

impl<L: Default> Default for Bagging<L> {
    fn default() -> Self {
        Self::new(L::default())
    }
}

impl<L> Bagging<L> {
    fn bagged<T: Target>(&self, sample: &Sample<T>, context: &Context) -> Result<Bagged<L::Model>>
    where
        L: Learner<T, Model: Send>,
    {
        let (members, bags) =
            fit_on_bags(&self.estimator, sample, self.n_estimators, self.max_samples, context)?;
        Ok(Bagged { vote: Vote::new(members)?.undivided(), bags, oob_error: None })
    }
}

impl<L: Learner<usize, Model: Classifier>> Learner<usize> for Bagging<L> {
    type Model = Bagged<L::Model>;

    fn fit_with(&self, sample: &Sample<usize>, context: &Context) -> Result<Self::Model> {
        self.check_domains()?;
        let mut model = self.bagged(sample, context)?;
        if self.oob_score {
            let mut votes = Array2::zeros((sample.n_rows(), model.n_classes()));
            model.vote.for_each_ballot(sample.features(), |member, labels| {
                model.bags[member].left_out().for_each(|row| votes[(row, labels[row])] += 1.0);
            })?;
            model.oob_error = error_of_votes(sample, &votes);
        }
        Ok(model)
    }

    fn uses_weights(&self) -> bool {
        self.estimator.uses_weights()
    }
}

impl<L: Learner<f64, Model: Regressor>> Learner<f64> for Bagging<L> {
    type Model = Bagged<L::Model>;

    fn fit_with(&self, sample: &Sample<f64>, context: &Context) -> Result<Self::Model> {
        self.check_domains()?;
        let mut model = self.bagged(sample, context)?;
        if self.oob_score {
            let mut sums = Array2::zeros((sample.n_rows(), 2));
            model.vote.for_each_estimate(sample.features(), |member, values| {
                for row in model.bags[member].left_out() {
                    sums[(row, 0)] += values[row];
                    sums[(row, 1)] += 1.0;
                }
            })?;
            model.oob_error = error_of_sums(sample, &sums);
        }
        Ok(model)
    }

    fn uses_weights(&self) -> bool {
        self.estimator.uses_weights()
    }
}

/// Fitted [`Bagging`]: the members' plurality vote, or their mean. Probabilities are vote shares.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(bound(serialize = "Vote<M>: Serialize", deserialize = "Vote<M>: Deserialize<'de>"))]
pub struct Bagged<M> {
    vote: Vote<M>,
    bags: Vec<Bag>,
    oob_error: Option<f64>,
}

impl<M> Bagged<M> {
    /// The members, with their margins and their bias and variance.
    pub fn vote(&self) -> &Vote<M> {
        &self.vote
    }

    /// Each member's training rows.
    pub fn bags(&self) -> &[Bag] {
        &self.bags
    }

    /// The error rate, or the mean squared error, when each training row is predicted by the
    /// members that never saw it. `None` unless `oob_score` was set and some row was left out.
    pub fn oob_error(&self) -> Option<f64> {
        self.oob_error
    }
}

crate::vote::classifies_by_vote!(Bagged);

impl<M: Regressor> Regressor for Bagged<M> {
    fn predict(&self, features: &Features) -> Result<Vec<f64>> {
        Regressor::predict(&self.vote, features)
    }
}
