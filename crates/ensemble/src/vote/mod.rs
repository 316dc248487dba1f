//! A weighted vote, or a weighted mean, of fitted models.

mod decomposition;
mod margins;
mod trees;

use std::sync::Arc;

use learnable_core::best_classes;
use learnable_core::prelude::*;
use learnable_tree::internal::Grove;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use decomposition::BiasVariance;
pub use margins::StrengthCorrelation;

use crate::prepared::Prepared;

/// Members predict this many at a time, which bounds the memory that their answers take.
const BATCH: usize = 32;
/// Fewer rows are predicted on the caller's thread, so that they never wait for a busy pool.
const LEAST_PARALLEL_ROWS: usize = 256;

/// Classifiers that each cast their weight for one class, or regressors that are averaged.
///
/// A member that is itself an ensemble, such as a forest, divides its weight among the classes by
/// its probabilities. So a vote of forests predicts as their
/// [`merge`](crate::ForestClassifier::merge) does, if they have as many trees.
///
/// Scores and probabilities are the classes' shares of the weight. Three members that each cast it
/// for one class give only 0, ⅓, ⅔ and 1, which say who wins but are no estimates of a chance.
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
#[serde(
    try_from = "Stored<M>",
    bound(serialize = "M: Serialize + 'static", deserialize = "M: Deserialize<'de> + 'static")
)]
pub struct Vote<M> {
    #[serde(with = "learnable_tree::internal::members")]
    members: Vec<M>,
    #[serde(with = "learnable_core::packed")]
    weights: Vec<f64>,
    /// Whether a member may divide its weight.
    divides: bool,
    #[serde(skip)]
    grove: Prepared<Option<Arc<Grove>>>,
}

#[derive(Deserialize)]
#[serde(bound = "M: Deserialize<'de> + 'static")]
struct Stored<M> {
    #[serde(with = "learnable_tree::internal::members")]
    members: Vec<M>,
    #[serde(with = "learnable_core::packed")]
    weights: Vec<f64>,
    #[serde(default)]
    divides: bool,
}

impl<M> TryFrom<Stored<M>> for Vote<M> {
    type Error = Error;

    fn try_from(stored: Stored<M>) -> Result<Self> {
        Ok(Self { divides: stored.divides, ..Self::weighted(stored.members, stored.weights)? })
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
        Ok(Self { members, weights, divides: true, grove: Prepared::default() })
    }

    /// Makes every member cast its whole weight for one class, as the theorems about votes assume.
    #[must_use]
    pub fn undivided(self) -> Self {
        Self { divides: false, ..self }
    }

    /// The members.
    pub fn members(&self) -> &[M] {
        &self.members
    }

    pub(crate) fn into_members(self) -> Vec<M> {
        self.members
    }

    /// Their weights, as given.
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    fn total_weight(&self) -> f64 {
        self.weights.iter().sum()
    }

    /// Asks each member, by its place, about `n_rows` rows, and hands over the answers in order.
    fn for_each_answer<A: Send>(
        &self,
        n_rows: usize,
        ask: impl Fn(usize) -> Result<A> + Sync,
        mut visit: impl FnMut(usize, &A),
    ) -> Result<()> {
        for first in (0..self.members.len()).step_by(BATCH) {
            let places = first..self.members.len().min(first + BATCH);
            let answers: Result<Vec<A>> = if n_rows < LEAST_PARALLEL_ROWS {
                places.map(&ask).collect()
            } else {
                places.into_par_iter().map(&ask).collect()
            };
            answers?.iter().zip(first..).for_each(|(answer, place)| visit(place, answer));
        }
        Ok(())
    }
}

/// How a member casts its weight on each row.
enum Ballot {
    Whole(Vec<usize>),
    Divided(Array2<f64>),
}

impl<M: Classifier> Vote<M> {
    /// Shows `visit` the classes that each member predicts.
    pub(crate) fn for_each_ballot(
        &self,
        features: &Features,
        visit: impl FnMut(usize, &Vec<usize>),
    ) -> Result<()> {
        let (predict, n_classes) = (M::predictor(&self.members, features)?, self.n_classes());
        let ask = |place| checked(predict(place)?, features, n_classes);
        self.for_each_answer(features.n_rows(), ask, visit)
    }

    /// Shows `visit` the weight cast for each class so far, and its total, after each member.
    fn tally(
        &self,
        features: &Features,
        mut visit: impl FnMut(&Array2<f64>, f64),
    ) -> Result<Array2<f64>> {
        let (predict, n_classes) = (M::predictor(&self.members, features)?, self.n_classes());
        let ask = |place: usize| match self.members[place].as_divided_voter() {
            Some(member) if self.divides && member.n_classes() == n_classes => {
                member.probabilities(features).map(Ballot::Divided)
            }
            _ => checked(predict(place)?, features, n_classes).map(Ballot::Whole),
        };
        let (mut votes, mut cast) = (Array2::zeros((features.n_rows(), n_classes)), 0.0);
        self.for_each_answer(features.n_rows(), ask, |member, ballot| {
            let weight = self.weights[member];
            match ballot {
                Ballot::Whole(labels) => {
                    labels.iter().enumerate().for_each(|(row, &it)| votes[(row, it)] += weight);
                }
                Ballot::Divided(shares) => votes.scaled_add(weight, shares),
            }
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
    checked(member.predict(features)?, features, n_classes)
}

fn checked(labels: Vec<usize>, features: &Features, n_classes: usize) -> Result<Vec<usize>> {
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
        let predict = M::predictor(&self.members, features)?;
        let ask = |place| match predict(place)? {
            values if values.len() == features.n_rows() => Ok(values),
            _ => Err(Error::data("a member did not give one number for each row")),
        };
        self.for_each_answer(features.n_rows(), ask, visit)
    }
}

impl<M: Classifier> Classifier for Vote<M> {
    fn n_classes(&self) -> usize {
        self.members[0].n_classes()
    }

    fn predict(&self, features: &Features) -> Result<Vec<usize>> {
        match self.grove_of_classes() {
            Some(grove) => grove.classes(features),
            None => Ok(best_classes(self.scores(features)?.view())),
        }
    }

    fn as_divided_voter(&self) -> Option<&dyn Probabilities> {
        Some(self)
    }
}

impl<M: Classifier> Scores for Vote<M> {
    fn scores(&self, features: &Features) -> Result<Array2<f64>> {
        match self.grove_of_classes() {
            Some(grove) => grove.table(features),
            None => self.tally(features, |_, _| ()),
        }
    }
}

impl<M: Classifier> Probabilities for Vote<M> {
    fn probabilities(&self, features: &Features) -> Result<Array2<f64>> {
        self.scores(features)
    }
}

impl<M: Regressor> Regressor for Vote<M> {
    fn predict(&self, features: &Features) -> Result<Vec<f64>> {
        if let Some(grove) = self.grove_of_numbers() {
            return grove.outputs(features);
        }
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

            fn as_divided_voter(&self) -> Option<&dyn Probabilities> {
                Some(self)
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
