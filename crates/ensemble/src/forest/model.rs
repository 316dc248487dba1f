//! Fitted forests.

use std::sync::Arc;

use learnable_core::prelude::*;
use learnable_tree::internal::{Casting, Grove};
use learnable_tree::{MaxFeatures, TreeClassifier, TreeRegressor};
use serde::{Deserialize, Serialize};

use super::trees::Trees;
use crate::bags::{error_of_sums, error_of_votes};
use crate::resuming::require_classes;
use crate::{Bag, Vote};

/// A forest whose probabilities are the mean of its trees', and which predicts the largest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ForestClassifier(pub(super) Trees<TreeClassifier>);

/// A forest that predicts the mean of its trees.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ForestRegressor(pub(super) Trees<TreeRegressor>);

macro_rules! forest {
    ($forest:ident, $tree:ty, $target:ty, $error:literal, $loss:expr) => {
        impl $forest {
            /// The trees.
            pub fn trees(&self) -> &[$tree] {
                &self.0.trees
            }

            /// Each tree's training rows, within the sample that it was drawn from.
            pub fn bags(&self) -> &[Bag] {
                &self.0.bags
            }

            #[doc = concat!("The ", $error, " when each training row is predicted by the trees")]
            /// that never saw it. `None` unless `oob_score` was set and some row was left out.
            pub fn oob_error(&self) -> Option<f64> {
                self.0.oob_error
            }

            /// Whether the observer stopped the fit before all trees were grown.
            pub fn was_stopped(&self) -> bool {
                self.0.stopped
            }

            /// The trees' mean shares of the decrease in impurity. This favours columns with many
            /// distinct values; [`permutation_importances`](Self::permutation_importances) does not.
            pub fn feature_importances(&self) -> Vec<f64> {
                self.0.feature_importances()
            }

            #[doc = concat!("For each column, the mean rise of a tree's out-of-bag ", $error)]
            /// when that column is shuffled among its out-of-bag rows.
            ///
            /// # Errors
            /// If `training` has another shape than the sample that the forest was fitted on, or
            /// its trees were drawn from different samples, or none left a row out.
            pub fn permutation_importances(
                &self,
                training: &Sample<$target>,
                context: &Context,
            ) -> Result<Vec<f64>> {
                context.install(|| self.0.permutation_importances(training, context, $loss))
            }

            /// One forest of the trees of both, in which each tree has the same say.
            ///
            /// They may have been fitted on different rows, with different levels, but must number
            /// their classes alike. The result has no out-of-bag error, and has permutation
            /// importances only if the rows were the same.
            ///
            /// # Errors
            /// If their columns differ, or their numbers of classes.
            pub fn merge(self, other: Self) -> Result<Self> {
                Self::merge_all([self, other])
            }

            /// As [`merge`](Self::merge), for any number of forests, such as fitted
            /// [`ForestPart`](crate::ForestPart)s. The trees keep their order.
            ///
            /// # Errors
            /// Also if there is none.
            pub fn merge_all(forests: impl IntoIterator<Item = Self>) -> Result<Self> {
                Trees::merge(forests.into_iter().map(|forest| forest.0)).map(Self)
            }

            /// A copy of the trees in which each has the same say, and gives one answer.
            pub fn to_vote(&self) -> Vote<$tree> {
                Vote::new(self.0.trees.clone()).expect("a forest has a tree")
            }
        }
    };
}

forest!(ForestClassifier, TreeClassifier, usize, "error rate", |leaf, &label| f64::from(
    leaf.class() != label
));
forest!(ForestRegressor, TreeRegressor, f64, "mean squared error", |leaf, target| (leaf.value()
    - target)
    .powi(2));

impl ForestClassifier {
    /// The columns that a node draws by default.
    pub(super) const DRAWN: MaxFeatures = MaxFeatures::Sqrt;

    pub(super) fn new(
        trees: Trees<TreeClassifier>,
        scored_on: Option<&Sample<usize>>,
    ) -> Result<Self> {
        let mut forest = Self(trees);
        if let Some(sample) = scored_on {
            let votes = forest.0.out_of_bag(Casting::Shares, sample.features())?;
            forest.0.oob_error = error_of_votes(sample, &votes);
        }
        Ok(forest)
    }

    pub(super) fn require_to_suit(&self, sample: &Sample<usize>) -> Result<()> {
        self.0.require_columns(sample.features())?;
        require_classes(self, sample)
    }

    pub(crate) fn grove(&self) -> &Arc<Grove> {
        self.0.grove(Casting::Shares)
    }
}

impl ForestRegressor {
    /// The columns that a node draws by default.
    pub(super) const DRAWN: MaxFeatures = MaxFeatures::All;

    pub(super) fn new(
        trees: Trees<TreeRegressor>,
        scored_on: Option<&Sample<f64>>,
    ) -> Result<Self> {
        let mut forest = Self(trees);
        if let Some(sample) = scored_on {
            let mut sums = Array2::zeros((sample.n_rows(), 2));
            let unseen = forest.0.out_of_bag(Casting::Number, sample.features())?;
            sums.column_mut(0).assign(&unseen.column(0));
            forest.bags().iter().flat_map(Bag::left_out).for_each(|row| sums[(row, 1)] += 1.0);
            forest.0.oob_error = error_of_sums(sample, &sums);
        }
        Ok(forest)
    }

    pub(super) fn require_to_suit(&self, sample: &Sample<f64>) -> Result<()> {
        self.0.require_columns(sample.features())
    }

    pub(crate) fn grove(&self) -> &Arc<Grove> {
        self.0.grove(Casting::Number)
    }
}

impl Classifier for ForestClassifier {
    fn n_classes(&self) -> usize {
        self.0.trees[0].n_classes()
    }

    fn predict(&self, features: &Features) -> Result<Vec<usize>> {
        self.grove().classes(features)
    }

    fn as_divided_voter(&self) -> Option<&dyn Probabilities> {
        Some(self)
    }
}

impl Probabilities for ForestClassifier {
    fn probabilities(&self, features: &Features) -> Result<Array2<f64>> {
        self.grove().table(features)
    }
}

impl Scores for ForestClassifier {
    fn scores(&self, features: &Features) -> Result<Array2<f64>> {
        self.probabilities(features)
    }
}

impl Regressor for ForestRegressor {
    fn predict(&self, features: &Features) -> Result<Vec<f64>> {
        self.grove().outputs(features)
    }
}
