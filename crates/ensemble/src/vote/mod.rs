//! A weighted vote, or a weighted mean, of fitted models.

mod decomposition;
mod margins;

use learnable_core::best_classes;
use learnable_core::prelude::*;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use decomposition::BiasVariance;
pub use margins::StrengthCorrelation;

/// Members predict this many at a time, which bounds the memory that their answers take.
const BATCH: usize = 32;

/// Classifiers that each cast their weight for one class, or regressors that are averaged.
///
/// Scores and probabilities are the classes' shares of the weight, and are not calibrated.
///
/// ```
/// # use learnable_core::prelude::*;
/// # use learnable_ensemble::Vote;
/// # use learnable_tree::Tree;
/// let row = Features::new(array![[0.0]])?;
/// let always = |value: f64| Tree::new().fit(&Sample::new(&row, vec![value])?);
/// let mean = Vote::weighted(vec![always(0.0)?, always(8.0)?], vec![3.0, 1.0])?;
/// assert_eq!(mean.predict(&row)?, [2.0]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Stored<M>")]
pub struct Vote<M> {
    members: Vec<M>,
    weights: Vec<f64>,
}

#[derive(Deserialize)]
struct Stored<M> {
    members: Vec<M>,
    weights: Vec<f64>,
}

impl<M> TryFrom<Stored<M>> for Vote<M> {
    type Error = Error;

    fn try_from(stored: Stored<M>) -> Result<Self> {
        Self::weighted(stored.members, stored.weights)
    }
}

impl<M> Vote<M> {
    /// Gives every member the same say.
    ///
    /// # Errors
    /// If there is no member.
    pub fn new(members: Vec<M>) -> Result<Self> {
        let weights = vec![1.0; members.len()];
        Self::weighted(members, weights)
    }

    /// Gives each member a say in proportion to its weight.
    ///
    /// # Errors
    /// Unless each member has a weight that is not negative, and their sum is positive and finite.
    pub fn weighted(members: Vec<M>, weights: Vec<f64>) -> Result<Self> {
        if members.is_empty() || members.len() != weights.len() {
            return Err(Error::data(format!(
                "a vote needs one or more members with a weight each, not {} with {}",
                members.len(),
                weights.len()
            )));
        }
        if weights.iter().any(|&weight| weight < 0.0) || !weights.iter().sum::<f64>().is_normal() {
            return Err(Error::data(
                "a vote's weights must not be negative, and their sum must be positive and finite",
            ));
        }
        Ok(Self { members, weights })
    }

    /// The members.
    pub fn members(&self) -> &[M] {
        &self.members
    }

    /// Their weights, as given.
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    fn total_weight(&self) -> f64 {
        self.weights.iter().sum()
    }

    /// Asks the members in parallel, and hands over their answers in order.
    fn for_each_answer<A: Send>(
        &self,
        ask: impl Fn(&M) -> Result<A> + Sync,
        mut visit: impl FnMut(usize, &A),
    ) -> Result<()>
    where
        M: Sync,
    {
        for (batch, members) in self.members.chunks(BATCH).enumerate() {
            let answers: Vec<A> = members.par_iter().map(&ask).collect::<Result<_>>()?;
            answers.iter().enumerate().for_each(|(at, answer)| visit(batch * BATCH + at, answer));
        }
        Ok(())
    }
}

impl<M: Classifier> Vote<M> {
    pub(crate) fn for_each_ballot(
        &self,
        features: &Features,
        visit: impl FnMut(usize, &Vec<usize>),
    ) -> Result<()> {
        let n_classes = self.n_classes();
        self.for_each_answer(|member| ballot(member, features, n_classes), visit)
    }

    /// Shows `visit` the weight cast for each class so far, and its total, after each member.
    fn tally(
        &self,
        features: &Features,
        mut visit: impl FnMut(&Array2<f64>, f64),
    ) -> Result<Array2<f64>> {
        let (mut votes, mut cast) = (Array2::zeros((features.n_rows(), self.n_classes())), 0.0);
        self.for_each_ballot(features, |member, labels| {
            let weight = self.weights[member];
            labels.iter().enumerate().for_each(|(row, &label)| votes[(row, label)] += weight);
            cast += weight;
            visit(&votes, cast);
        })?;
        Ok(votes / cast)
    }
}

/// A member's predictions, checked, since the member may be anyone's.
pub(crate) fn ballot(
    member: &impl Classifier,
    features: &Features,
    n_classes: usize,
) -> Result<Vec<usize>> {
    let labels = member.predict(features)?;
    if labels.len() != features.n_rows() || labels.iter().any(|&label| label >= n_classes) {
        return Err(Error::data(format!(
            "a member did not give each row one of the {n_classes} classes"
        )));
    }
    Ok(labels)
}

impl<M: Regressor> Vote<M> {
    pub(crate) fn for_each_estimate(
        &self,
        features: &Features,
        visit: impl FnMut(usize, &Vec<f64>),
    ) -> Result<()> {
        let ask = |member: &M| match member.predict(features)? {
            values if values.len() == features.n_rows() => Ok(values),
            _ => Err(Error::data("a member did not give one number for each row")),
        };
        self.for_each_answer(ask, visit)
    }
}

impl<M: Classifier> Classifier for Vote<M> {
    fn n_classes(&self) -> usize {
        self.members[0].n_classes()
    }

    fn predict(&self, features: &Features) -> Result<Vec<usize>> {
        Ok(best_classes(self.scores(features)?.view()))
    }
}

impl<M: Classifier> Scores for Vote<M> {
    fn scores(&self, features: &Features) -> Result<Array2<f64>> {
        self.tally(features, |_, _| ())
    }
}

impl<M: Classifier> Probabilities for Vote<M> {
    fn probabilities(&self, features: &Features) -> Result<Array2<f64>> {
        self.scores(features)
    }
}

impl<M: Regressor> Regressor for Vote<M> {
    fn predict(&self, features: &Features) -> Result<Vec<f64>> {
        let (mut means, total) = (vec![0.0; features.n_rows()], self.total_weight());
        self.for_each_estimate(features, |member, values| {
            let share = self.weights[member] / total;
            means.iter_mut().zip(values).for_each(|(mean, value)| *mean += share * value);
        })?;
        Ok(means)
    }
}

/// Implements the classifier traits for a model whose `vote` field decides.
macro_rules! classifies_by_vote {
    ($model:ident) => {
        impl<M: Classifier> Classifier for $model<M> {
            fn n_classes(&self) -> usize {
                self.vote.n_classes()
            }

            fn predict(&self, features: &Features) -> Result<Vec<usize>> {
                Classifier::predict(&self.vote, features)
            }
        }

        impl<M: Classifier> Scores for $model<M> {
            fn scores(&self, features: &Features) -> Result<Array2<f64>> {
                self.vote.scores(features)
            }
        }

        impl<M: Classifier> Probabilities for $model<M> {
            fn probabilities(&self, features: &Features) -> Result<Array2<f64>> {
                self.vote.probabilities(features)
            }
        }
    };
}
pub(crate) use classifies_by_vote;
