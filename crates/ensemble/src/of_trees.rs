//! Bagging and AdaBoost of trees, with flat settings that can be set by name.

use learnable_core::Tags;
use learnable_core::prelude::*;
use learnable_tree::{MaxFeatures, Tree, TreeClassifier};
use serde::{Deserialize, Serialize};

use crate::{AdaBoost, AdaBoosted, Bagging};

/// [`Bagging`] of a [`Tree`], with the settings of both side by side.
#[derive(Clone, Debug, Serialize, Deserialize, Settings)]
#[serde(default, deny_unknown_fields)]
#[settings(sklearn = ["BaggingClassifier", "BaggingRegressor"])]
pub struct BaggedTrees {
    /// The number of trees.
    #[setting(default = 10, domain = AtLeast(1))]
    n_estimators: usize,
    /// The draws for each bag, as a share of the rows.
    #[setting(default = 1.0, domain = Share, search = 0.3..=1.0)]
    max_samples: f64,
    /// Whether to compute the out-of-bag error.
    oob_score: bool,
    /// How many columns each node draws: a word, a count, or a share.
    #[setting(into, ours, search = 0.1..=1.0)]
    max_features: MaxFeatures,
    /// The most tests on the way to a leaf.
    #[setting(domain = AtLeast(1), ours)]
    max_depth: Option<usize>,
    /// The fewest rows in a leaf.
    #[setting(default = 1, domain = AtLeast(1), ours, search = 1..=20)]
    min_samples_leaf: usize,
}

impl BaggedTrees {
    fn bagging(&self) -> Bagging<Tree> {
        Bagging::new(tree(self.max_features, self.max_depth, self.min_samples_leaf))
            .n_estimators(self.n_estimators)
            .max_samples(self.max_samples)
            .oob_score(self.oob_score)
    }
}

impl Estimator for BaggedTrees {
    fn tags(&self) -> Tags {
        Tags::tables().probabilities()
    }
}

impl<T> Learner<T> for BaggedTrees
where
    Bagging<Tree>: Learner<T>,
{
    type Model = <Bagging<Tree> as Learner<T>>::Model;

    fn fit_with(&self, sample: &Sample<T>, context: &Context) -> Result<Self::Model> {
        self.bagging().fit_with(sample, context)
    }

    fn uses_weights(&self) -> bool {
        true
    }
}

impl<T> Resume<T> for BaggedTrees
where
    Bagging<Tree>: Resume<T>,
{
    fn resume_with(
        &self,
        model: &Self::Model,
        sample: &Sample<T>,
        context: &Context,
    ) -> Result<Self::Model> {
        self.bagging().resume_with(model, sample, context)
    }
}

/// [`AdaBoost`] over a [`Tree`], a stump by default, with the settings of both side by side.
#[derive(Clone, Debug, Serialize, Deserialize, Settings)]
#[serde(default, deny_unknown_fields)]
#[settings(sklearn = ["AdaBoostClassifier"])]
pub struct BoostedTrees {
    /// The most rounds.
    #[setting(default = 50, domain = AtLeast(1), search = 25..=400)]
    n_estimators: usize,
    /// A factor on every tree's say.
    #[setting(default = 1.0, domain = Positive, search = 0.1..=2.0)]
    learning_rate: f64,
    /// How many columns each node draws: a word, a count, or a share.
    #[setting(into, ours)]
    max_features: MaxFeatures,
    /// The most tests on the way to a leaf.
    #[setting(default = Some(1), domain = AtLeast(1), ours, search = 1..=8)]
    max_depth: Option<usize>,
    /// The fewest rows in a leaf.
    #[setting(default = 1, domain = AtLeast(1), ours)]
    min_samples_leaf: usize,
}

impl BoostedTrees {
    fn boosting(&self) -> AdaBoost<Tree> {
        AdaBoost::new(tree(self.max_features, self.max_depth, self.min_samples_leaf))
            .n_estimators(self.n_estimators)
            .learning_rate(self.learning_rate)
    }
}

impl Estimator for BoostedTrees {
    fn tags(&self) -> Tags {
        Tags::tables()
    }
}

impl Learner<usize> for BoostedTrees {
    type Model = AdaBoosted<TreeClassifier>;

    fn fit_with(&self, sample: &Sample<usize>, context: &Context) -> Result<Self::Model> {
        self.boosting().fit_with(sample, context)
    }

    fn uses_weights(&self) -> bool {
        true
    }
}

impl Resume<usize> for BoostedTrees {
    fn resume_with(
        &self,
        model: &Self::Model,
        sample: &Sample<usize>,
        context: &Context,
    ) -> Result<Self::Model> {
        self.boosting().resume_with(model, sample, context)
    }
}

fn tree(max_features: MaxFeatures, max_depth: Option<usize>, min_samples_leaf: usize) -> Tree {
    Tree::new().max_features(max_features).max_depth(max_depth).min_samples_leaf(min_samples_leaf)
}
